import { shortAge } from "../core/duration.ts";
import { inert } from "../core/escape.ts";
import { largestFirst } from "../core/measured.ts";
import { counted, shortened, someOf } from "../core/words.ts";
import { inReadingOrder } from "../mail/inbox.ts";
import { type Mailbox, namesOf, type Scan } from "../mailbox/inboxes.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import { fence, lengthOf } from "./fence.ts";

// The host cuts each string at 10,000 characters.
const CAP = 9500;
const LONGEST_LINE = 700;
const MOST_NAMES = 8;

/** What could be measured at the start of a session. */
export interface Situation {
  /** How an agent's shell starts coord. */
  program: string;
  /** Absent outside a repository. */
  mailbox?: string;
  mail?: Scan;
  broadcasts: Message[];
  pendingOrders: number;
  draftsWaiting: number;
  /** For the person as well as the agent: what is wrong, and what could not be measured. */
  alerts: string[];
}

export interface Briefing {
  /** The hook's whole stdout; empty when there is nothing to say. */
  output: string;
  /** The messages that are in it, each whole. */
  shown: Message[];
}

/** The hook's own sentences that apply, each inert and bounded. */
function lines(texts: (string | false)[]): string[] {
  return texts.filter((text) => text !== false).map((text) => shortened(inert(text), LONGEST_LINE));
}

/** A folder's name is somebody's text too; in quotes it cannot read as part of the sentence. */
function quotedName(name: string): string {
  return /^[\w.-]{1,40}$/.test(name) ? name : JSON.stringify(name.slice(0, 40));
}

function waitsLine(others: Mailbox[], { mail, mailbox }: Situation): string | false {
  const names = mail && namesOf(mail);
  const waits = others.map(({ name, messages }) => ({
    name,
    owed: messages.filter((message) =>
      isDebt(message) && names?.same(message.header.from, mailbox)
    ),
  })).filter(({ owed }) => owed.length > 0).sort((a, b) =>
    largestFirst(a.owed[0].age, b.owed[0].age)
  )
    .map(({ name, owed }) => `${quotedName(name)} ${owed.length} (${shortAge(owed[0].age)})`);
  return waits.length > 0 && `This mailbox waits for replies from: ${someOf(waits, MOST_NAMES)}.`;
}

function othersLine(others: Mailbox[]): string | false {
  const owing = others.map(({ name, messages }) => ({ name, debt: messages.filter(isDebt).length }))
    .filter(({ debt }) => debt > 0).sort((a, b) => b.debt - a.debt)
    .map(({ name, debt }) => `${quotedName(name)} ${debt}`);
  return owing.length > 0 && `Replies owed by other mailboxes: ${someOf(owing, MOST_NAMES)}.`;
}

function greeting({ mailbox, mail }: Situation): string | false {
  if (mailbox === undefined) return mail !== undefined && "coord: this session has no mailbox.";
  return `coord: this repository's mailbox is ${quotedName(mailbox)}. ` +
    "Send: coord send --to NAME --subject TEXT --message TEXT. " +
    "Reply: coord send --reply-to ID --message TEXT. Close without a reply: coord done ID.";
}

/** The news for an agent, in the host's JSON and within its cap. */
export function briefing(
  situation: Situation,
  { summaryOnly, nonce }: { summaryOnly: boolean; nonce: string },
): Briefing {
  const { program, mailbox, mail, broadcasts, pendingOrders, draftsWaiting } = situation;
  const own = mail?.mailboxes.find(({ name }) => name === mailbox)?.messages ?? [];
  const others = mail?.mailboxes.filter(({ name }) => name !== mailbox) ?? [];
  const debt = own.filter(isDebt).length;
  const forPerson = lines([
    draftsWaiting > 0 &&
    `${counted(draftsWaiting, "draft waits", "drafts wait")} for a person to run "coord review".`,
    ...situation.alerts.slice(0, 4),
  ]);
  const head = summaryOnly ? [] : lines([
    greeting(situation),
    mailbox !== undefined && program !== "coord" && `Here, "coord" is typed as: ${program}`,
  ]);
  const tail = lines([
    debt > 0 && `This mailbox owes ${counted(debt, "reply", "replies")}.`,
    pendingOrders > 0 && `It has ${counted(pendingOrders, "pending order")}: coord order list`,
    waitsLine(others, situation),
    othersLine(others),
  ]).concat(forPerson);

  const messages = summaryOnly || !mail ? [] : [...inReadingOrder(own), ...broadcasts];
  const pointer = (left: number): string =>
    `${counted(left, "more message")} could not be shown here: coord inbox --deliver`;
  const room = CAP - lengthOf([...head, ...tail, pointer(messages.length)]);
  const { lines: fenced, shown } = fence(messages, { root: mail?.root ?? "", room, nonce });
  const left = messages.length - shown.length;
  const context = [...head, ...fenced, ...(left > 0 ? [pointer(left)] : []), ...tail].join("\n");
  if (context === "") return { output: "", shown };
  const answer = {
    hookSpecificOutput: {
      hookEventName: "SessionStart",
      additionalContext: head.length > 0 ? context : `coord: ${context}`,
    },
    systemMessage: forPerson.length > 0 ? `coord: ${forPerson.join(" ")}` : undefined,
  };
  return { output: `${JSON.stringify(answer)}\n`, shown };
}

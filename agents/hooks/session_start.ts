import type { Client } from "../../core/clients.ts";
import { asCoordError, type CoordError, sentenceOf } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { countStaged, countWritten, standingProposals } from "../../drafts/summary.ts";
import { receive } from "../../mail/handle/receive.ts";
import { type Acting, type Actor, repositoryName } from "../../mail/who/actor.ts";
import { projectAt } from "../../mail/who/identify.ts";
import { isStranger } from "../../mail/who/strangers.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST } from "../../mailbox/kinds.ts";
import { isQuestion, isRequest, type Message, relativePath } from "../../mailbox/message.ts";
import { ordersOf } from "../../mailbox/order_queue.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { inboxesIn, namesOf } from "../../mailbox/scan.ts";
import { unseenAmong } from "../../mailbox/seen.ts";
import { type Scan, scan, threadsIn } from "../../questions/from_inboxes.ts";
import { endingsIn } from "../../questions/recorded.ts";
import { inReadingOrder } from "../../questions/urgency.ts";
import { alarmOf, workspaceLiveness } from "../../sweeper/liveness.ts";
import { holdsAny } from "../../workspace/settings/hold.ts";
import { settingsOrDefaults } from "../../workspace/settings/settings.ts";
import { checkState } from "../../workspace/state/check_state.ts";
import { logStamp, type Told } from "../../workspace/state/told.ts";
import { requireRoot, scanOptionsOf, type Workspace } from "../../workspace/workspace.ts";
import type { AgentCommand } from "../teaching.ts";
import { briefing, type BriefingFacts, noMailboxBriefing } from "./briefing.ts";

/** One call of the session-start hook. */
export interface SessionRequest {
  /**
   * Whether to give only counts: the briefing then names no message, and writes nothing under the
   * root.
   */
  summaryOnly: boolean;
  command: AgentCommand;
  host: Client;
  /** Records what the session is told of, so that the news hook can tell what is new. */
  remember: (told: Told) => void;
  /** The faults that the caller has found already. */
  alerts: string[];
  /** Writes the hook's output, and returns only once every byte is written. */
  write: (output: string) => void;
}

/** Runs one measurement. If it throws, the briefing gets an alert, and the result is undefined. */
type Measure = <T>(what: string, measure: () => T) => T | undefined;

function alertFor(what: string, thrown: unknown): string {
  return `Could not ${what}: ${asCoordError(thrown).message}.`;
}

function measurerFor(alerts: string[]): Measure {
  return (what, measure) => {
    try {
      return measure();
    } catch (thrown) {
      alerts.push(alertFor(what, thrown));
    }
  };
}

/** What is wrong with the mail as a whole, or with this repository's claim to its mailbox. */
function mailAlerts(mail: Scan | undefined, acting: Acting | undefined): string[] {
  const gaps = mail?.skipped.filter(({ unreadable }) => unreadable).length ?? 0;
  const places = counted(gaps, "folder or file", "folders or files");
  return [
    gaps > 0 && `Could not measure all mail: ${places} cannot be read. Run "coord doctor".`,
    // The other repository's path is left out: it comes from the root, where anybody can write.
    acting?.otherOwner !== undefined &&
    `No mail is shown, since another repository has this name. "coord init --as NAME" gives it its own.`,
    acting?.doubt !== undefined && `No mail is shown, since ${sentenceOf(acting.doubt)}.`,
  ].filter((alert) => alert !== false);
}

function countDrafts({ state, settings }: Workspace, mail: Scan): number {
  const { answers, held } = countWritten(mail, state);
  return answers + held + countStaged(mail, state, settingsOrDefaults(settings).policy);
}

function unseenBroadcastsIn(mail: Scan, mailbox: string): Message[] {
  const gap = mail.skipped.find(({ path, unreadable }) =>
    unreadable && path === `${BROADCAST}/inbox`
  );
  if (gap) throw new GapError(gap);
  return unseenAmong(mail.broadcasts, { root: mail.root, names: namesOf(mail), mailbox });
}

type OwnMail = Pick<
  BriefingFacts,
  "own" | "orders" | "claimed" | "broadcasts" | "drafted" | "isHeld"
>;

/** What waits in the session's own mailbox. */
function measureOwnMail(
  workspace: Workspace,
  mail: Scan,
  { mailbox, hasState, measure }: { mailbox: string; hasState: boolean; measure: Measure },
): OwnMail {
  const { root, state } = workspace;
  const inbox = inboxesIn(mail).find(({ name }) => name === mailbox)?.messages ?? [];
  const own = inReadingOrder(inbox, threadsIn(mail));
  const proposals = hasState && measure("read the drafts", () => standingProposals(mail, state)) ||
    [];
  const held = measure("read the outbox", () => readStillHeld(root, mailbox, mail.now)) ?? [];
  const drafted = new Set([
    ...proposals.filter(({ outcome }) => !outcome).map(({ question }) => question),
    ...held.map(({ header }) => header.inReplyTo),
  ]);
  const orders = measure("count the orders", () => ordersOf(root, mailbox, mail.now));
  return {
    own,
    orders: orders?.pending ?? [],
    claimed: orders?.claimed,
    broadcasts: measure("read the broadcasts", () => unseenBroadcastsIn(mail, mailbox)) ?? [],
    drafted: drafted.size > 0
      ? own.filter(isQuestion).map(messageId).filter((id) => drafted.has(id))
      : [],
    isHeld: holdsAny(workspace, [mailbox]),
  };
}

/** What a session has been told once it has had its briefing. */
function toldBy(mail: Scan, mailbox: string, { own, orders, claimed = [] }: OwnMail): Told {
  const messages = [...own, ...orders, ...claimed.map(({ order }) => order)]
    .filter((one) => one.mailbox === mailbox);
  const { threadOf } = threadsIn(mail);
  const approved = messages.filter((one) => isRequest(one) && threadOf(one).isAuthorised);
  return {
    mailbox,
    files: [...messages, ...mail.broadcasts].map(relativePath),
    approved: approved.map(relativePath),
    taken: approved.filter((one) => threadOf(one).owner).map(relativePath),
    endings: endingsIn(mail).length,
  };
}

/**
 * Runs the session-start hook. Each part is measured separately, so that a fault in one does not
 * hide the others.
 */
export async function briefSession(
  workspace: Workspace,
  actor: Actor,
  request: SessionRequest,
): Promise<void> {
  const { summaryOnly, command, host, remember, write } = request;
  const alerts = [...request.alerts];
  const measure = measurerFor(alerts);

  const hasState =
    measure("check the sweeper", () => checkState(workspace.state, workspace.root)) !== undefined;
  const alarm = hasState && alarmOf(workspaceLiveness(workspace));
  if (alarm) alerts.unshift(alarm);

  const names = measure("measure the mail", () => requireRoot(workspace));
  const acting = names && measure<Acting | undefined>(
    "open this repository's mailbox",
    () =>
      "mailbox" in actor
        ? { mailbox: repositoryName(names, actor.mailbox) }
        : projectAt(workspace, actor.folder, names),
  );
  const mayBeStranger = acting && !acting.doubt &&
    measure("place this repository", () => isStranger(workspace, acting)) !== false;
  if (mayBeStranger) return write(noMailboxBriefing(host));

  const mailbox = acting?.otherOwner || acting?.doubt ? undefined : acting?.mailbox;
  // The log's stamp is taken before the scan, so that a change in between is noticed by the news
  // hook.
  const stamp = names && hasState ? logStamp(workspace) : undefined;
  const mail = names &&
    measure(
      "measure the mail",
      () => scan(workspace.root, { ...scanOptionsOf(workspace), threads: false }),
    );
  const draftsWaiting =
    mail && hasState && measure("count the drafts", () => countDrafts(workspace, mail)) || 0;
  alerts.push(...mailAlerts(mail, acting));
  const facts = { command, host, mailbox, mail, draftsWaiting, alerts };
  if (!mail || !acting || mailbox === undefined) {
    return write(briefing({ ...facts, own: [], broadcasts: [], orders: [] }, request));
  }

  const ownMail = measureOwnMail(workspace, mail, { mailbox, hasState, measure });
  measure("watch for new mail", () => remember({ ...toldBy(mail, mailbox, ownMail), stamp }));
  const show = (openFailure?: CoordError): Message[] => {
    if (openFailure) alerts.push(alertFor("open this repository's mailbox", openFailure));
    write(briefing({ ...facts, ...ownMail }, request));
    return [];
  };
  if (summaryOnly) show();
  else await receive(workspace, acting, show);
}

// What triage's keys do. Each action calls the `Session`, and may change the screen's mode.
import { type Opening, openingOf } from "../../agents/open_agent.ts";
import { inert, isInert } from "../../core/escape.ts";
import { baseName } from "../../core/paths.ts";
import { start } from "../../core/process.ts";
import { SECOND } from "../../core/time.ts";
import { counted, shortened } from "../../core/words.ts";
import { LONGEST_REASON } from "../../drafts/decide.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import { isHeld } from "../../drafts/written/examine.ts";
import { goesAlong } from "../../drafts/written/findings.ts";
import type { Work } from "../../mail/board/work.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN_ADDRESS } from "../../mailbox/kinds.ts";
import type { Message } from "../../mailbox/message.ts";
import { isInTmuxPane, openWindow } from "../terminal/tmux_window.ts";
import { passedOverText, planSentences, planSummary } from "../views/propose_view.ts";
import { keep, keyOf, replyInLine, sayKept } from "./compose.ts";
import { type Confirming, LIST } from "./mode.ts";
import { likelyMeant, stepFor, threadKeyOf } from "./preview.ts";
import { type ScreenControls, startTyping } from "./screen_controls.ts";
import { takeUpUnsent } from "./unsent.ts";

// A client that cannot resume a session exits within this time.
const FAILS_WITHIN = 5 * SECOND;

/**
 * Whether the whole page has been on the screen. If not, it scrolls on and tells the person, so
 * that nothing is sent unread.
 */
function isSeen({ frame, session }: ScreenControls): boolean {
  if (frame.seen.isWhole) return true;
  frame.seen.showMore();
  session.say("Nothing is done yet, since there was more to read.");
  return false;
}

/**
 * False, having shown more of it, while a thread with a follow-up among some rows has not been on
 * the screen.
 */
export function hasSeenFollowUps(ui: ScreenControls, rows: Row[]): boolean {
  const { session, frame } = ui;
  const row = rows.find((row) =>
    row.thread?.lastFollowUp && !frame.seen.hasThread(threadKeyOf(session.workspace, row))
  );
  if (row === undefined) return true;
  if (row.id === session.list.current?.id) frame.seen.showMore();
  else session.list.goTo(row.id);
  session.say("It has been followed up. Read that to its end first.", true);
  return false;
}

/**
 * Whether y sends a draft for this row. An acknowledgement counts only in "coord review". Triage
 * has a separate key for it, so that a habitual y sends none.
 */
function hasDraftFor({ session }: ScreenControls, { written, acknowledgement }: Row): boolean {
  return Boolean(written ?? (session.list.scope.onlyDrafts && acknowledgement));
}

/** The y key: sends the row's draft, or does what its verdict says. */
export async function sendShown(ui: ScreenControls, row: Row): Promise<void> {
  if (hasDraftFor(ui, row)) return await sendDraft(ui, row);
  if (stepFor(row)) return await takeStep(ui, row);
  if (!isSeen(ui)) return;
  if (row.unlanded) {
    return ui.session.say("There is nothing to send; r sends it back, and d accepts it.");
  }
  if (row.notice) return ui.session.say("It is a notice; d archives it.");
  ui.session.say(
    `There is no draft to send; r replies${
      row.acknowledgement ? ", and a sends the acknowledgement" : ""
    }.`,
  );
}

/** Does what a verdict recommends, once the whole page has been on the screen. */
async function takeStep(ui: ScreenControls, row: Row): Promise<void> {
  const { session } = ui;
  if (session.list.selected.size > 0) {
    return session.say("y is for one question. Esc clears the selection.", true);
  }
  if (isSeen(ui)) await actUnlessDoubted(ui, row);
}

/** Sends a row's draft, or else does what its verdict says. */
function act({ session }: ScreenControls, row: Row): Promise<boolean> {
  if (row.written) return session.release(row);
  if (!stepFor(row)) return session.acknowledge(row);
  return row.finding!.to ? session.forward([row], row.finding!.to) : session.approve([row]);
}

/** `act`, unless the page has a reason to ask for a second y. */
async function actUnlessDoubted(ui: ScreenControls, row: Row): Promise<void> {
  const { doubt } = ui.frame.seen.page!;
  if (doubt && row.written?.status !== "stale") {
    ui.mode = { name: "confirming", row, what: "doubted", body: "" };
    return ui.session.say(`${doubt}. ${row.written ? "Send it" : "Follow it"} anyway?`, true);
  }
  ui.mode = LIST;
  await act(ui, row);
}

async function sendDraft(ui: ScreenControls, row: Row): Promise<void> {
  const { session } = ui;
  if (session.list.selected.size > 0) {
    return session.say("A draft is sent singly. Esc clears the selection.", true);
  }
  if (isSeen(ui)) await actUnlessDoubted(ui, row);
}

/** The y key on a confirmation: sends the reply or the edit, or gives the approval. */
export async function sendConfirmed(
  ui: ScreenControls,
  mode: Confirming,
): Promise<void> {
  const { row, what, body, choice } = mode;
  const { session } = ui;
  if (!isSeen(ui)) return;
  ui.mode = LIST;
  if (what === "approval") return void await session.approve(mode.rows ?? [row]);
  if (what === "doubted") return void await act(ui, row);
  const isSent =
    await (what === "edit"
      ? session.release(row, body)
      : row.unlanded
      ? session.sendBack(row, body)
      : session.reply(row, { body, choice }));
  if (!isSent && choice === undefined) sayKept(session, keyOf(mode));
}

export function rejectShown(ui: ScreenControls, row: Row): unknown {
  const { session } = ui;
  if (!row.written && !row.acknowledgement) return session.say("There is no draft to reject.");
  if (!row.written || !isHeld(row.written.file)) return session.reject(row);
  const key = `${row.written.id}-reason`;
  startTyping(ui, "Reason, for its agent: ", {
    row,
    verb: "reject",
    onChange: (text) => keep(session, key, text),
    submit: (text) => session.reject(row, shortened(text.trim(), LONGEST_REASON) || undefined),
  }, takeUpUnsent(session.workspace, key).trimEnd());
}

export function acknowledge(ui: ScreenControls, row: Row): unknown {
  if (!row.acknowledgement) return ui.session.say("No acknowledgement is shown for it.");
  return sendDraft(ui, row);
}

export function snoozeUntil(ui: ScreenControls, rows: Row[]): void {
  startTyping(ui, "Snooze until (3d, fri) [1d]: ", {
    row: rows[0],
    verb: "snooze",
    submit: (text) => ui.session.snooze(rows, text),
  });
}

export function forwardTo(ui: ScreenControls, rows: Row[]): void {
  const { session } = ui;
  // A verdict's findings are sent with the forwarded question, so the person must read them first.
  if (rows.some(({ finding }) => goesAlong(finding))) {
    if (rows.length > 1) {
      return session.say("One with findings is forwarded singly. Esc clears the selection.", true);
    }
    if (session.list.current?.id !== rows[0].id) {
      session.list.goTo(rows[0].id);
      return session.say("Its findings go along. Read them, and press f again.");
    }
    if (!isSeen(ui)) return;
  }
  const likely = rows[0].finding?.to ?? likelyMeant(session, rows[0]);
  const words = [
    ...session.list.listed.mail.mailboxes.filter(({ retired }) => !retired).map(({ name }) => name)
      .filter(isInert),
    HUMAN_ADDRESS,
  ];
  startTyping(ui, likely ? `Forward to [${inert(likely)}]: ` : "Forward to: ", {
    row: rows[0],
    verb: "forward",
    words,
    submit: (text) => (text.trim() || likely) && session.forward(rows, text.trim() || likely!),
  });
}

export async function propose(ui: ScreenControls, rows: Row[]): Promise<void> {
  const { session } = ui;
  const plan = await session.plan(rows);
  session.say(planSummary(plan));
  startTyping(ui, "Hint, if any (Enter runs it): ", {
    row: rows[0],
    verb: "propose",
    submit: (hint) => session.propose(plan, hint),
  });
}

export async function proposeAll(ui: ScreenControls): Promise<void> {
  const plan = await ui.session.planAll();
  const runs = plan.runs.filter(({ question }) =>
    !ui.session.drafting.busy.has(messageId(question))
  );
  if (runs.length === 0) {
    return ui.session.say(`No answer needs drafting. ${passedOverText(plan) ?? ""}`);
  }
  const left = { ...plan, runs };
  const sentences = await planSentences(left);
  ui.mode = { name: "planning", plan: left, sentences };
}

/**
 * Runs an agent on this terminal, or under tmux in a window of its own. Returns its exit code,
 * unless it is still running.
 */
async function runAgent(
  ui: ScreenControls,
  mailbox: string,
  opening: Opening,
): Promise<{ code?: number; isAtOnce: boolean }> {
  if (await isInTmuxPane()) return { code: await openWindow(mailbox, opening), isAtOnce: true };
  const { command, cwd, env } = opening;
  const started = performance.now();
  const { code } = await ui.lendTerminal(() => start(command, { cwd, env }).status);
  ui.session.follow(true);
  return { code, isAtOnce: performance.now() - started < FAILS_WITHIN };
}

export async function openAgent(
  ui: ScreenControls,
  about: Message | Work,
  isNew: boolean,
): Promise<void> {
  const { session } = ui;
  const opening = await openingOf(session.workspace, session.account, {
    about,
    isNew,
    command: ui.agentCommand,
  });
  const { code, isAtOnce } = await runAgent(ui, about.mailbox, opening);
  // The client no longer has that session.
  if (code && isAtOnce && opening.isResumed) return await openAgent(ui, about, true);
  if (code === undefined) session.say(`The agent of ${about.mailbox} has a window of its own.`);
  else if (code !== 0 || (isAtOnce && await isInTmuxPane())) {
    session.say(
      `${baseName(opening.command[0])} exited ${code}${isAtOnce ? " at once" : ""}.`,
      true,
    );
  } else if ("file" in about && session.remarks.length === 0) {
    session.say(`${messageId(about)} is still owed.`);
  }
}

export function quit(ui: ScreenControls): void {
  const { session } = ui;
  const { size } = session.drafting.busy;
  if (size === 0) return ui.quit();
  session.say(
    `${counted(size, "answer is", "answers are")} still being drafted. Quit, and lose ${
      size > 1 ? "them" : "it"
    }?`,
    true,
  );
  ui.mode = { name: "quitting" };
}

export function filter(ui: ScreenControls): void {
  const { list } = ui.session;
  const onChange = (text: string): void => list.setFilter(text);
  startTyping(ui, "Filter: ", {
    verb: "keep",
    submit: onChange,
    onChange,
    onEscape: () => list.setFilter(""),
  }, list.filter);
}

/** A digit key: picks one of a question's or a verdict's options. */
export function choose(ui: ScreenControls, row: Row, choice: number): unknown {
  const { options } = row.thread?.request.header ?? {};
  const suggested = options || row.written ? undefined : row.finding?.options[choice - 1];
  if (suggested) return replyInLine(ui, row, inert(suggested));
  if (options?.[choice - 1] === undefined) {
    return ui.session.say(`It has no option ${choice}.`);
  }
  ui.mode = { name: "confirming", row, what: "reply", body: "", choice };
}

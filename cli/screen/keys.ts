import { openingOf } from "../../agents/open_agent.ts";
import { chooseAgent } from "../../agents/proposing/choose_agent.ts";
import type { AgentCommand } from "../../agents/teaching.ts";
import { asCoordError } from "../../core/errors.ts";
import { inert, isInert } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import { SECOND } from "../../core/time.ts";
import { counted, shortened } from "../../core/words.ts";
import { LONGEST_REASON } from "../../drafts/reject.ts";
import { isHeld } from "../../drafts/written/examine.ts";
import { HUMAN_ADDRESS } from "../../mailbox/kinds.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Row } from "../../triage/rows.ts";
import type { Session } from "../../triage/session.ts";
import { dropUnsent, keepUnsent, readUnsent, unsentPath, withNotes } from "../../triage/unsent.ts";
import { childEnvironment } from "../environment.ts";
import { runEditor, withModelines, withoutModelines } from "../terminal/editor.ts";
import { confinementText } from "../views/propose_view.ts";
import type { Frame } from "./frame.ts";
import { fitsALine, Line } from "./line.ts";
import type { Confirming, Mode, Typing } from "./modes.ts";
import { Pane } from "./pane.ts";
import { likelyMeant, threadDocument } from "./preview.ts";

// What each key does. It asks the session, and changes the mode.

/** What the keys need of the terminal. */
export interface Stage {
  mode: Mode;
  readonly session: Session;
  readonly frame: Frame;
  readonly agentCommand: AgentCommand;
  /** Lets another program have the terminal. */
  lend<T>(use: () => Promise<T>): Promise<T>;
  quit(): void;
}

export const LIST: Mode = { name: "list" };

// An editor that is back sooner has only handed the file to a window.
const AT_ONCE = SECOND;

function type(
  stage: Stage,
  label: string,
  typing: Omit<Typing, "name" | "line">,
  initial?: string,
): void {
  stage.mode = { name: "typing", line: new Line(label, initial), ...typing };
}

/** The same row as the disk has it now, if it still does. */
export function latest({ session }: Stage, row: Row): Row {
  return session.list.listed.rows.find(({ id }) => id === row.id) ?? row;
}

function sayKept(session: Session, id: string): void {
  const path = unsentPath(session.workspace, id);
  if (exists(path)) session.say(`Your text was not sent. It is kept in ${path}`, true);
}

function keep({ workspace }: Session, id: string, text: string): void {
  if (text.trim() === "") dropUnsent(workspace, id);
  else keepUnsent(workspace, id, text.replace(/\n?$/, "\n"));
}

function replyInLine(stage: Stage, row: Row): Promise<void> | void {
  const { session } = stage;
  session.addresseeOf(row);
  const begun = readUnsent(session.workspace, row.id).replace(/\n$/, "");
  if (!fitsALine(begun)) return edit(stage, row, "reply");
  type(stage, "Reply: ", {
    row,
    verb: "see it",
    onChange: (text) => keep(session, row.id, text),
    onLeave: () => sayKept(session, row.id),
    submit(body) {
      if (body.trim() !== "") {
        stage.mode = { name: "confirming", row: latest(stage, row), what: "reply", body };
      }
    },
  }, begun);
}

/** The file is in the state, so that nothing loses it. No line in it can be a modeline but the person's own. */
async function edit(stage: Stage, row: Row, what: "reply" | "edit"): Promise<void> {
  const { session } = stage;
  const { workspace } = session;
  const { id, body: drafted } = what === "edit" ? row.written! : { id: row.id, body: "" };
  if (what === "reply") session.addresseeOf(row);
  const original = withoutModelines(drafted);
  const before = readUnsent(workspace, id) || original;
  const notes = threadDocument(workspace.root, row, { width: 76, height: Infinity, colour: false })
    .lines.slice(0, -1);
  const path = keepUnsent(workspace, id, withNotes(before, notes.map(withoutModelines)));
  const started = performance.now();
  stage.mode = LIST;
  try {
    await stage.lend(() => runEditor(path));
  } catch (thrown) {
    session.warn(asCoordError(thrown));
    return sayKept(session, id);
  }
  const text = readUnsent(workspace, id);
  if (text.trimEnd() === before.trimEnd() && performance.now() - started < AT_ONCE) {
    return session.say(
      `The editor returned at once. If it opens a window, make it wait, as in EDITOR="code --wait". Press e once you have saved.`,
      true,
    );
  }
  keep(session, id, text);
  if (text.trim() === "") return session.say("The text is empty, so there is nothing to send.");
  session.follow();
  stage.mode = {
    name: "confirming",
    row: what === "edit" ? row : latest(stage, row),
    what,
    body: what === "edit" ? withModelines(text) : text,
  };
}

/** False, having shown more of it, while some of what would be sent has not been on the screen. */
function isSeen({ frame, session, mode }: Stage): boolean {
  if (frame.seen.isWhole) return true;
  if ("pane" in mode) mode.pane.scrollBy(mode.pane.viewportHeight);
  else frame.seen.showMore();
  session.say("Read it to its end; then y sends it.");
  return false;
}

async function sendShown(stage: Stage, row: Row): Promise<void> {
  const { session } = stage;
  if (session.list.selected.size > 0) {
    return session.say("A draft is sent singly. Esc clears the selection.", true);
  }
  if (!row.written && !row.acknowledgement) {
    return session.say("There is no draft to send; r replies.");
  }
  if (!isSeen(stage)) return;
  stage.mode = LIST;
  await (row.written ? session.release(row) : session.acknowledge(row));
}

function rejectShown(stage: Stage, row: Row): unknown {
  const { session } = stage;
  if (!row.written && !row.acknowledgement) return session.say("There is no draft to reject.");
  if (!row.written || !isHeld(row.written.file)) return session.reject(row);
  type(stage, "Reason, for its agent: ", {
    row,
    verb: "reject",
    submit: (text) => session.reject(row, shortened(text.trim(), LONGEST_REASON) || undefined),
  });
}

function acknowledge(stage: Stage, row: Row): unknown {
  if (!row.acknowledgement) return stage.session.say("It has no acknowledgement.");
  if (!row.written) return sendShown(stage, row);
  stage.mode = { name: "confirming", row, what: "acknowledgement", body: "" };
}

function forwardTo(stage: Stage, rows: Row[]): void {
  const { session } = stage;
  const likely = likelyMeant(session, rows[0]);
  const words = [
    ...session.list.listed.mail.mailboxes.filter(({ retired }) => !retired).map(({ name }) => name)
      .filter(isInert),
    HUMAN_ADDRESS,
  ];
  type(stage, likely ? `Forward to [${inert(likely)}]: ` : "Forward to: ", {
    row: rows[0],
    verb: "forward",
    words,
    submit: (text) => (text.trim() || likely) && session.forward(rows, text.trim() || likely!),
  });
}

function propose(stage: Stage, rows: Row[]): void {
  const { session } = stage;
  const agent = chooseAgent(loadSettings(session.workspace), session.drafting.account);
  session.say(`${counted(rows.length, "run")} at your cost. ${confinementText(agent)}`);
  type(stage, "Hint, if any: ", {
    row: rows[0],
    verb: "propose",
    submit: (hint) => session.propose(rows, hint),
  });
}

async function openAgent(stage: Stage, { id, question }: Row): Promise<void> {
  const { session } = stage;
  const { command: [program, ...args], cwd } = openingOf(
    session.workspace,
    session.drafting.account,
    { question: question!, command: stage.agentCommand },
  );
  const options = { args, cwd, env: { ...childEnvironment(), PWD: cwd }, clearEnv: true };
  const { success, code } = await stage.lend(() =>
    new Deno.Command(program, options).spawn().status
  );
  session.follow(true);
  if (!success) session.say(`${baseName(program)} exited ${code}.`, true);
  else if (session.remarks.length === 0) session.say(`${id} is still owed.`);
}

function quit(stage: Stage): void {
  const { session } = stage;
  const { size } = session.drafting.busy;
  if (size === 0) return stage.quit();
  session.say(
    `${counted(size, "answer is", "answers are")} still being drafted. Quit, and lose ${
      size > 1 ? "them" : "it"
    }?`,
    true,
  );
  stage.mode = { name: "quitting" };
}

function filter(stage: Stage): void {
  const { list } = stage.session;
  const onChange = (text: string): void => list.setFilter(text);
  type(stage, "Filter: ", {
    verb: "keep",
    submit: onChange,
    onChange,
    onLeave: () => list.setFilter(""),
  }, list.filter);
}

function choose(stage: Stage, row: Row, choice: number): void {
  if (row.question?.header.options?.[choice - 1] === undefined) {
    return stage.session.say(`It has no option ${choice}.`);
  }
  stage.mode = { name: "confirming", row, what: "reply", body: "", choice };
}

export interface KeyCommand {
  /** It only opens a line or a view, so it counts at once, and typing can go on. */
  isEager?: boolean;
  /** It is about the current row, so it must have been meant for the row as it is. */
  isAimed?: boolean;
  run(stage: Stage): unknown;
}

function onRow(run: (stage: Stage, row: Row) => unknown, isEager?: boolean): KeyCommand {
  return {
    isEager,
    isAimed: true,
    run: (stage) => stage.session.list.current && run(stage, stage.session.list.current),
  };
}

function onQuestion(run: (stage: Stage, row: Row) => unknown, isEager?: boolean): KeyCommand {
  return onRow(
    (stage, row) =>
      row.question ? run(stage, row) : stage.session.say("This is a draft, and no question."),
    isEager,
  );
}

function onTargets(run: (stage: Stage, rows: Row[]) => unknown, isEager?: boolean): KeyCommand {
  return onRow((stage) => {
    const { targets } = stage.session.list;
    stage.mode = LIST;
    return targets.length > 0
      ? run(stage, targets)
      : stage.session.say("This is a draft, and no question.");
  }, isEager);
}

const read: KeyCommand = {
  isEager: true,
  run: (stage) =>
    stage.session.list.current && (stage.mode = { name: "reading", pane: new Pane() }),
};
const back: KeyCommand = { isEager: true, run: (stage) => stage.mode = LIST };
const CHOICES = Object.fromEntries(
  [1, 2, 3, 4, 5, 6, 7, 8, 9].map((
    n,
  ) => [n, onQuestion((stage, row) => choose(stage, row, n), true)]),
);

const LIST_KEYS: Record<string, KeyCommand> = {
  ...CHOICES,
  "v": read,
  "enter": read,
  "?": { isEager: true, run: (stage) => stage.mode = { name: "help", pane: new Pane() } },
  "/": { isEager: true, run: filter },
  "escape": {
    isEager: true,
    run: ({ session: { list } }) =>
      list.selected.size > 0 ? list.selected.clear() : list.setFilter(""),
  },
  "r": onQuestion(replyInLine, true),
  "e": onRow((stage, row) =>
    row.written && row.written.status !== "stale"
      ? edit(stage, row, "edit")
      : row.question && edit(stage, row, "reply")
  ),
  "y": onRow(sendShown),
  "x": onRow(rejectShown),
  "a": onRow(acknowledge),
  "p": onTargets(propose, true),
  "o": onQuestion(openAgent),
  "d": onTargets(({ session }, rows) => session.close(rows)),
  "z": onTargets(
    (stage, rows) =>
      type(stage, "Snooze for days, or until [1]: ", {
        row: rows[0],
        verb: "snooze",
        submit: (text) => stage.session.snooze(rows, text),
      }),
    true,
  ),
  "f": onTargets(forwardTo, true),
  "u": { run: ({ session }) => session.undo() },
  "t": {
    run({ session: { list } }) {
      list.scope = { ...list.scope, onlyDrafts: !list.scope.onlyDrafts };
      list.refresh();
    },
  },
  "q": { run: quit },
};

async function sendConfirmed(stage: Stage, { row, what, body, choice }: Confirming): Promise<void> {
  const { session } = stage;
  if (!isSeen(stage)) return;
  stage.mode = LIST;
  if (what === "acknowledgement") return void await session.acknowledge(row);
  const isSent =
    await (what === "edit" ? session.release(row, body) : session.reply(row, { body, choice }));
  if (!isSent && choice === undefined) sayKept(session, what === "edit" ? row.written!.id : row.id);
}

function confirmingKeys(mode: Confirming): Record<string, KeyCommand> {
  const { row, what, choice } = mode;
  const isText = what !== "acknowledgement" && choice === undefined;
  const leave: KeyCommand = {
    run(stage) {
      stage.mode = LIST;
      if (isText) sayKept(stage.session, what === "edit" ? row.written!.id : row.id);
    },
  };
  return {
    ...choice !== undefined &&
      Object.fromEntries(
        Object.keys(CHOICES).map((n) => [n, {
          isEager: true,
          run: (stage: Stage) => choose(stage, row, Number(n)),
        }]),
      ),
    ...isText && { e: { run: (stage: Stage) => edit(stage, row, what) } },
    y: { isAimed: true, run: (stage) => sendConfirmed(stage, mode) },
    n: leave,
    q: leave,
    escape: leave,
  };
}

/** The keys of a mode that is not taking text. */
export function keysOf(mode: Mode): Record<string, KeyCommand> {
  switch (mode.name) {
    case "confirming":
      return confirmingKeys(mode);
    case "quitting":
      return { y: { run: (stage) => stage.quit() }, n: back, escape: back };
    case "help":
      return { "q": back, "?": back, "escape": back, "enter": back };
    case "reading":
      return { ...LIST_KEYS, q: back, v: back, escape: back, enter: back };
    default:
      return LIST_KEYS;
  }
}

const STEPS: Record<string, number> = {
  j: 1,
  down: 1,
  s: 1,
  n: 1,
  k: -1,
  up: -1,
  end: Infinity,
  home: -Infinity,
};
const PAGES: Record<string, number> = { pagedown: 1, pageup: -1, b: -1, space: 1 };

/** Moves or scrolls, which may be done by a key that is held. False if this is no such key. */
export function move({ mode, session: { list }, frame }: Stage, key: string): boolean {
  const pane = "pane" in mode
    ? mode.pane
    : mode.name === "confirming" && key !== "n"
    ? frame.seen.pane
    : undefined;
  if (
    (!pane && mode.name !== "list") || !(Object.hasOwn(STEPS, key) || Object.hasOwn(PAGES, key))
  ) return false;
  const step = STEPS[key] ?? PAGES[key] * (pane?.viewportHeight ?? frame.listHeight);
  if (pane) pane.scrollBy(Math.max(-1e9, Math.min(step, 1e9)));
  else if (key === "space") list.toggle();
  else list.moveTo(list.at + step);
  return true;
}

import { hanging, pad } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import { onlyUnlanded } from "../../mail/board/work.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import {
  acknowledge,
  choose,
  filter,
  forwardTo,
  hasSeenFollowUps,
  openAgent,
  propose,
  proposeAll,
  quit,
  rejectShown,
  sendConfirmed,
  sendShown,
  snoozeUntil,
} from "./actions.ts";
import { edit, keyOf, replyInLine, sayKept } from "./compose.ts";
import { type Confirming, isTyped, LIST, type Mode } from "./mode.ts";
import { Pane, type Seen } from "./pane.ts";
import { mailboxOf, stepFor } from "./preview.ts";
import type { Session } from "./session.ts";
import type { ScreenControls } from "./screen_controls.ts";

// Triage's key bindings for each mode, with their help and hints.

/** What one key does. */
export interface KeyCommand {
  /**
   * Whether the key acts at once. Other keys wait a moment, and are ignored if more input follows,
   * so that pasted text cannot send anything. A key is immediate only if it changes nothing but the
   * screen.
   */
  isImmediate?: boolean;
  /**
   * Whether the key acts on the current row. It is then ignored if that row has only just changed.
   */
  isForRow?: boolean;
  run(ui: ScreenControls, key: string): unknown;
}

type RowAct = (ui: ScreenControls, row: Row, key: string) => unknown;

function onRow(run: RowAct, isImmediate?: boolean): KeyCommand {
  return {
    isImmediate,
    isForRow: true,
    run: (ui, key) => ui.session.list.current && run(ui, ui.session.list.current, key),
  };
}

function onQuestion(run: RowAct, isImmediate?: boolean): KeyCommand {
  return onRow(
    (ui, row, key) =>
      row.thread ? run(ui, row, key) : ui.session.say(
        `This is no question.${
          row.notice ? ` To reply, run "coord send --reply-to ${row.id}".` : ""
        }`,
      ),
    isImmediate,
  );
}

function onTargets(
  run: (ui: ScreenControls, rows: Row[]) => unknown,
  isImmediate?: boolean,
): KeyCommand {
  return onRow((ui) => {
    const { targets } = ui.session.list;
    ui.mode = LIST;
    return targets.length > 0 ? run(ui, targets) : ui.session.say("This is no question.");
  }, isImmediate);
}

const back: KeyCommand = { isImmediate: true, run: (ui) => ui.mode = LIST };
const replyToQuestion = onQuestion((ui, row) => replyInLine(ui, row));
const closeQuestions = onTargets((ui, rows) =>
  hasSeenFollowUps(ui, rows) && ui.session.close(rows)
);

function isOnBoard({ mode, session }: ScreenControls): boolean {
  return mode.name === "board" || (mode.name === "list" && session.list.isEmptied);
}

const DIGITS = [..."123456789"];

/** The facts about the current row that decide which keys get a hint. */
interface View extends Partial<Row> {
  /** Whether the row's mailbox has its checkout on this machine. */
  hasCheckoutHere: boolean;
  /** Whether everything that y would send has been on the screen. */
  isSeen: boolean;
  /** Whether sending takes a second y. */
  needsSecondKey: boolean;
  onlyDrafts?: boolean;
  /** Whether the list is empty, and the board is shown in its place with at least one row. */
  hasBoard: boolean;
}

/** A key in the list: its action, its line in the help, and its hint at the foot of the screen. */
interface Key {
  keys: string[];
  /** How the help and the hints spell the keys. The default is the first key. */
  label?: string;
  help: string;
  hint?(view: View): string | Hint | false | undefined;
  /** The hint to show while rows are selected. */
  forSeveral?: string;
  /** Undefined for the movement keys, which `move` handles, since they may be held down. */
  command?: KeyCommand;
}

// The keys, in the order of their hints: the most likely first.
const KEYS: Key[] = [{
  keys: ["y"],
  help: "take the step that is shown: send the draft, approve the request, or forward it",
  hint(view) {
    const { written, acknowledgement, onlyDrafts, isSeen, needsSecondKey } = view;
    const { status } = written ?? (onlyDrafts ? acknowledgement : undefined) ?? {};
    const step = status === "ready" || status === "outdated" ? "send" : stepFor(view);
    return step && (!isSeen ? "read on" : needsSecondKey ? ["y y", `${step} anyway`] : step);
  },
  command: onRow(sendShown),
}, {
  keys: ["a"],
  help: "send the acknowledgement; the question stays owed",
  hint: ({ acknowledgement, onlyDrafts }) =>
    !onlyDrafts && acknowledgement?.status === "ready" && "acknowledge",
  command: onRow(acknowledge),
}, {
  keys: DIGITS,
  label: "1-9",
  help: "choose an option, and y sends it; a drafter's option goes in the reply line",
  hint({ thread, finding }) {
    const { length } = thread?.request.header.options ?? finding?.options ?? [];
    return length > 0 && [length === 1 ? "1" : `1-${length}`, "choose"];
  },
  command: onQuestion((ui, row, key) => choose(ui, row, Number(key)), true),
}, {
  keys: ["r"],
  help: "reply in a line, or send work back with your words; you see it, and y sends it",
  hint: ({ thread, unlanded }) => unlanded ? "send back" : thread && "reply",
  command: onRow(
    (ui, row, key) => row.unlanded ? replyInLine(ui, row) : replyToQuestion.run(ui, key),
    true,
  ),
}, {
  keys: ["e"],
  help: "reply in your editor, or edit the drafted answer",
  hint: ({ thread, written }) =>
    written ? written.status !== "stale" && "edit" : thread && "editor",
  command: onRow((ui, row) =>
    row.written && row.written.status !== "stale"
      ? edit(ui, row, "edit")
      : (row.thread ?? row.unlanded) && edit(ui, row, "reply")
  ),
}, {
  keys: ["x"],
  help: "reject the draft, for good",
  hint: ({ written, acknowledgement }) => (written ?? acknowledgement) && "reject",
  command: onRow(rejectShown),
}, {
  keys: ["w"],
  help: "approve: have the repository's agent do what it asks; you see it whole, and y approves",
  hint: (view) => view.thread && view.mailbox !== HUMAN && stepFor(view) !== "approve" && "approve",
  forSeveral: "approve",
  command: onTargets(
    (ui, rows) => ui.mode = { name: "confirming", row: rows[0], rows, what: "approval", body: "" },
    true,
  ),
}, {
  keys: ["p"],
  help: "have the repository's agent draft an answer, with a hint if you like",
  hint: ({ hasCheckoutHere, thread, written, finding }) =>
    hasCheckoutHere && thread?.kind === "question" && (written || finding ? "redraft" : "propose"),
  forSeveral: "propose",
  command: onTargets(propose, true),
}, {
  keys: ["P"],
  help: "have every missing answer drafted, after one plan and one y",
  hint: ({ hasCheckoutHere, thread, written, finding }) =>
    hasCheckoutHere && thread && !written && !finding && "all",
  command: { run: proposeAll },
}, {
  keys: ["d"],
  help: "close it: archive it without an answer, or accept work as it is",
  hint: ({ thread, notice, unlanded }) => unlanded ? "accept" : (thread ?? notice) && "close",
  forSeveral: "close",
  command: onRow((ui, row, key) =>
    row.thread || ui.session.list.selected.size > 0 || !(row.notice ?? row.unlanded)
      ? closeQuestions.run(ui, key)
      : row.unlanded
      ? ui.session.accept(row)
      : ui.session.close([row])
  ),
}, {
  keys: ["z"],
  help: "snooze it",
  hint: ({ thread }) => thread && "snooze",
  forSeveral: "snooze",
  command: onTargets(snoozeUntil, true),
}, {
  keys: ["f"],
  help: "forward it to another mailbox",
  hint: ({ thread }) => thread && "forward",
  forSeveral: "forward",
  command: onTargets(forwardTo, true),
}, {
  keys: ["v", "enter"],
  help: "read each cited file or the diff, and the whole thread; Enter starts at the thread",
  hint: ({ id, unlanded }) => unlanded?.landing.base ? "diff" : id && "read",
  command: {
    isImmediate: true,
    run: (ui, key) =>
      ui.session.list.current && (ui.mode = { name: "reading", startsAtCode: key === "v" }),
  },
}, {
  keys: ["o", "O"],
  label: "o",
  help: "open the repository's agent, in the session that was waiting; O opens a new session",
  hint: ({ hasCheckoutHere, hasBoard }) => hasBoard ? "open its agent" : hasCheckoutHere && "open",
  command: {
    isForRow: true,
    run(ui, key) {
      const { list } = ui.session;
      const { thread, unlanded } = list.current ?? {};
      const about = isOnBoard(ui)
        ? list.board[list.onBoard]
        : unlanded
        ? onlyUnlanded(unlanded.thread)
        : thread?.request;
      return about && openAgent(ui, about, key === "O");
    },
  },
}, {
  keys: ["tab"],
  label: "Tab",
  help: "show the board: where agents have approved work, orders or answers",
  hint: ({ id }) => id && "board",
  command: { isImmediate: true, run: (ui) => ui.mode = { name: "board" } },
}, {
  keys: ["u"],
  help: "undo the last close, snooze, approval or acceptance",
  hint: () => "undo",
  command: { run: ({ session }) => session.undo() },
}, {
  keys: ["/"],
  help: "filter by names and subject",
  hint: ({ id }) => id && "filter",
  command: { isImmediate: true, run: filter },
}, {
  keys: ["space"],
  help: "select, for w, d, z, f and p",
  hint: ({ thread }) => thread && "select",
  forSeveral: "select",
}, {
  keys: ["escape"],
  label: "Esc",
  help: "clear the selection, or else the filter",
  forSeveral: "clear",
  command: {
    isImmediate: true,
    run: ({ session: { list } }) =>
      list.selected.size > 0 ? list.selected.clear() : list.setFilter(""),
  },
}, {
  keys: ["j k"],
  help: "move, as the arrows, PgUp, PgDn, Home and End do; s and n skip too",
}, {
  keys: ["t"],
  help: "switch between all questions and those with a draft",
  command: {
    run({ session: { list } }) {
      list.scope = { ...list.scope, onlyDrafts: !list.scope.onlyDrafts };
      list.refresh();
    },
  },
}, {
  keys: ["?"],
  help: "list the keys",
  command: { isImmediate: true, run: (ui) => ui.mode = { name: "help", pane: new Pane() } },
}, { keys: ["q"], help: "quit", command: { run: quit } }];

const LIST_KEYS = Object.fromEntries(
  KEYS.flatMap(({ keys, command }) => command ? keys.map((key) => [key, command]) : []),
);

export function helpLines(screen: Screen): string[] {
  return KEYS.flatMap(({ keys: [key], label = key, help }) =>
    hanging(pad(label, 9), help, screen.width)
  );
}

/** The hints for the keys that apply to the current row. */
export function listHints(session: Session, { isWhole: isSeen, page }: Seen): Hint[] {
  const needsSecondKey = page?.doubt !== undefined;
  const { current: row, selected, scope } = session.list;
  const hasCheckoutHere = (row?.thread ?? row?.unlanded) !== undefined &&
    mailboxOf(session, row!)?.checkout === "present";
  const hasBoard = session.list.isEmptied && session.list.board.length > 0;
  return KEYS.flatMap(({ keys: [key], label = key, hint, forSeveral }): Hint[] => {
    const words = selected.size > 0 ? forSeveral : hint?.({
      ...row,
      onlyDrafts: scope.onlyDrafts,
      hasCheckoutHere,
      hasBoard,
      isSeen,
      needsSecondKey,
    });
    return !words ? [] : [typeof words === "string" ? [label, words] : words];
  });
}

function confirmingKeys(mode: Confirming): Record<string, KeyCommand> {
  const { row, choice } = mode;
  const leave: KeyCommand = {
    run(ui) {
      ui.mode = LIST;
      if (isTyped(mode)) sayKept(ui.session, keyOf(mode));
    },
  };
  return {
    ...choice !== undefined &&
      Object.fromEntries(
        DIGITS.map((n) => [n, {
          isImmediate: true,
          run: (ui: ScreenControls) => choose(ui, row, Number(n)),
        }]),
      ),
    ...isTyped(mode) && { e: { run: (ui: ScreenControls) => edit(ui, row, mode.what) } },
    y: { isForRow: true, run: (ui) => sendConfirmed(ui, mode) },
    n: leave,
    q: leave,
    escape: leave,
  };
}

/** The key bindings of a mode other than typing. */
export function keysOf(mode: Mode): Record<string, KeyCommand> {
  switch (mode.name) {
    case "confirming":
      return confirmingKeys(mode);
    case "planning": {
      const run = (ui: ScreenControls): void => {
        ui.mode = LIST;
        ui.session.propose(mode.plan, "");
      };
      return { y: { run }, n: back, q: back, escape: back };
    }
    case "board":
      return { o: LIST_KEYS.o, O: LIST_KEYS.o, q: LIST_KEYS.q, tab: back, escape: back };
    case "quitting":
      return { y: { run: (ui) => ui.quit() }, n: back, escape: back };
    case "help":
      return { "q": back, "?": back, "escape": back, "enter": back };
    case "reading": {
      const tab: KeyCommand = {
        isImmediate: true,
        run: ({ frame }) => frame.seen.showNextLandmark(),
      };
      return { ...LIST_KEYS, tab, q: back, v: back, escape: back, enter: back };
    }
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

/** Moves the cursor or scrolls, if `key` is a movement key. Returns whether it was one. */
export function move(ui: ScreenControls, key: string): boolean {
  const { mode, session: { list }, frame } = ui;
  if (isOnBoard(ui) && Object.hasOwn(STEPS, key)) {
    list.onBoard += STEPS[key];
    return true;
  }
  const pane = "pane" in mode
    ? mode.pane
    : mode.name === "reading" || (mode.name === "confirming" && key !== "n")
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

export type Hint = [key: string, meaning: string];

/** Lays out as many hints as fit in `rows` lines. The hints in `always` end the last line. */
export function hintLines(hints: Hint[], always: Hint[], rows: number, screen: Screen): string[] {
  const lengthOf = (line: Hint[]): number => line.map((hint) => hint.join(" ")).join("  ").length;
  const left = [...hints];
  return Array.from({ length: rows }, (_, i) => {
    const end = i === rows - 1 ? always : [];
    const line: Hint[] = [];
    while (left.length > 0 && lengthOf([...line, left[0], ...end]) <= screen.width) {
      line.push(left.shift()!);
    }
    return [...line, ...end].map(([key, meaning]) => `${paint(screen, "cyan", key)} ${meaning}`)
      .join("  ");
  });
}

import type { ProposalPlan } from "../../agents/proposing/plan.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import type { Line } from "./line.ts";
import type { Pane } from "./pane.ts";

/** What the screen is doing, and so what a key means. */
export type Mode =
  | { name: "list" | "board" }
  | { name: "planning"; plan: ProposalPlan; sentences: string[] }
  | { name: "help"; pane: Pane }
  | { name: "reading"; startsAtCode: boolean }
  | Typing
  | Confirming
  | { name: "quitting" };

/** The mode in which the person types a line of text. */
export interface Typing {
  name: "typing";
  line: Line;
  /**
   * The row to show while the person types. It stays even if it leaves the list, so that the next
   * keys are still taken as text.
   */
  row?: Row;
  /** What Enter does, in a word. */
  verb: string;
  /** Throwing keeps the line open. */
  submit(text: string): unknown;
  onChange?(text: string): void;
  onEscape?(): void;
  /** What Tab completes. */
  words?: string[];
}

/** Something is shown that y sends. */
export interface Confirming {
  name: "confirming";
  row: Row;
  /** "doubted" is the second y for a draft or a verdict. */
  what: "reply" | "edit" | "doubted" | "approval";
  body: string;
  /** The rows of an approval, if several are selected. */
  rows?: Row[];
  choice?: number;
}

/** Whether the person has written what would be sent. */
export function isTyped(mode: Confirming): mode is Confirming & { what: "reply" | "edit" } {
  return mode.what === "edit" || (mode.what === "reply" && mode.choice === undefined);
}

export const LIST: Mode = { name: "list" };

import type { AgentCommand } from "../../agents/teaching.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import { Line } from "./line.ts";
import type { Mode, Typing } from "./mode.ts";
import type { Seen } from "./pane.ts";
import type { Session } from "./session.ts";

/** The parts of the screen that the keys' actions use. */
export interface ScreenControls {
  mode: Mode;
  readonly session: Session;
  /** What the last drawing has shown, and how many rows a page of the list has. */
  readonly frame: { seen: Seen; listHeight: number };
  readonly agentCommand: AgentCommand;
  /** Leaves the screen while `use` runs another program on the terminal. */
  lendTerminal<T>(use: () => Promise<T>): Promise<T>;
  quit(): void;
}

export function startTyping(
  ui: ScreenControls,
  label: string,
  typing: Omit<Typing, "name" | "line">,
  initial?: string,
): void {
  ui.mode = { name: "typing", line: new Line(label, initial), ...typing };
}

/** The current version of a row, or the row itself if it is no longer listed. */
export function latest({ session }: ScreenControls, row: Row): Row {
  return session.list.listed.rows.find(({ id }) => id === row.id) ?? row;
}

import { inert } from "../../core/escape.ts";
import type { Board, BoardRow } from "./board.ts";

/**
 * How soon a repository should be opened. A higher number is sooner, and 0 means that it has no
 * work.
 */
function workRank({ urgency, claims, status }: BoardRow): number {
  return [status === "planned", status === "in-progress", claims, urgency].findLastIndex(
    Boolean,
  ) + 1;
}

/** Sorts the repositories that have work first, the most urgent at the top. */
export function inBoardOrder(a: BoardRow, b: BoardRow): number {
  return (a.urgency ?? Number.MAX_VALUE) - (b.urgency ?? Number.MAX_VALUE);
}

/**
 * The board as a plan, for a program that opens a terminal tab for each block of lines. A
 * free repository gets one line and no block, so that it cannot be opened by accident. The keys are
 * Norwegian, as such programs expect: "ledig" is free, "ukjent" unknown, and "antall" a count.
 */
export function planLines({ repositories }: Board): string[] {
  const free = repositories.filter(({ free }) => free);
  const working = repositories.filter((row) => workRank(row) > 0 && row.path !== null)
    .sort((a, b) => workRank(b) - workRank(a) || inBoardOrder(a, b));
  return [
    `ledig_antall=${free.length}`,
    ...free.map(({ name, status }) => `ledig=${name} (${status})`),
    `ukjent_antall=${repositories.filter(({ unknowns }) => unknowns.length > 0).length}`,
    ...working.flatMap(({ name, path, claims }, i) => [
      "",
      `tab=${i + 1}`,
      `repo=${name}`,
      `dir=${path}`,
      ...(claims ? [`fly=${claims}`] : []),
    ]),
  ].map(inert);
}

import { inert } from "../../core/escape.ts";
import type { Board, BoardRow } from "./board.ts";

/** Higher is sooner; 0 is no work. */
function workRank({ urgency, claims, status }: BoardRow): number {
  return [status === "planned", status === "in-progress", claims, urgency].findLastIndex(
    Boolean,
  ) + 1;
}

/** Those with work come first, by the most urgent question behind it. */
export function inBoardOrder(a: BoardRow, b: BoardRow): number {
  return (a.urgency ?? Number.MAX_VALUE) - (b.urgency ?? Number.MAX_VALUE);
}

/**
 * The plan for a program that opens a terminal tab per block. Free repositories are lines, never
 * blocks, so that none can be opened by accident; and the counts print even at zero.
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

import type { Board, BoardRow } from "../../board/board.ts";
import { claimAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { someOf } from "../../core/words.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";

const COLUMNS = [
  { title: "REPO", elastic: true },
  { title: "STATUS" },
  ...["PENDING", "DEBT", "ORDRE", "FLY"].map((title) => ({ title, align: "right" as const })),
  { title: "TREE" },
  { title: "NOTE", elastic: true },
];

function cellsOf(row: BoardRow): string[] {
  const { name, status, pending, debt, orders, claims, oldest_claim_seconds, tree, free } = row;
  const note = claims ? `claimed ${claimAge(oldest_claim_seconds)} ago` : free ? "free" : "";
  return [
    name,
    status,
    ...[pending, debt, orders, claims].map((count) => `${count ?? "?"}`),
    tree,
    note,
  ];
}

function explainUnknowns(repositories: BoardRow[]): void {
  const pairs = repositories.flatMap(({ name, unknowns }) =>
    unknowns.map((reason) => ({ name, reason }))
  );
  for (const [reason, rows] of Map.groupBy(pairs, ({ reason }) => reason)) {
    say(`Unknown for ${someOf(rows.map(({ name }) => name), 5)}: ${reason}.`, "yellow");
  }
}

export function printBoard({ repositories, unclaimed }: Board): void {
  if (repositories.length === 0) {
    return say(`No repository is known. "coord init" or the repos setting adds them.`);
  }
  print([...table(COLUMNS, repositories.map(cellsOf), stdoutScreen()), ""]);
  say("ORDRE: pending orders. FLY: claimed orders; a claim, not a live process.", "dim");
  explainUnknowns(repositories);
  if (unclaimed.length > 0) say(`No repository has claimed ${someOf(unclaimed, 5)}.`, "dim");
}

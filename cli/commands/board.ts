import { board, type BoardRow } from "../../board/board.ts";
import { planLines } from "../../board/tabs.ts";
import { claimAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { someOf } from "../../core/words.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne } from "../arguments/values.ts";
import { childEnvironment } from "../environment.ts";
import { print, printJson, stdoutScreen, warn } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";
import { mailRoot } from "../workspace.ts";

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

export async function run(call: Call): Promise<void> {
  atMostOne(call, ["--plan", "--json"]);
  const { repos } = loadSettings(call);
  using asking = progress("Asking git");
  const result = await board(mailRoot(call), {
    ...asking,
    now: Date.now(),
    repos,
    env: childEnvironment(),
  });
  const { repositories, unclaimed, skipped } = result;
  for (const { path, reason } of skipped) {
    warn(`skipped ${path}: ${reason}; correct the repos setting`);
  }
  if (call.switches.json) return printJson({ version: 1, ...result });
  if (call.switches.plan) return print(planLines(result));
  if (repositories.length === 0) {
    return say(`No repository is known. "coord init" or the repos setting adds them.`);
  }
  print([...table(COLUMNS, repositories.map(cellsOf), stdoutScreen()), ""]);
  say("ORDRE: pending orders. FLY: claimed orders; a claim, not a live process.", "dim");
  explainUnknowns(repositories);
  if (unclaimed.length > 0) say(`No repository has claimed ${someOf(unclaimed, 5)}.`, "dim");
}

import { claimAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { counted, someOf } from "../../core/words.ts";
import type { Board, BoardRow } from "../../mail/board/board.ts";
import { inBoardOrder } from "../../mail/board/tabs.ts";
import { waitsText } from "../../mail/board/work.ts";
import { shortDue } from "../../questions/wording.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";

/**
 * The column headings. A pipe gets the older shell scripts' ORDRE and FLY, since programs may look
 * for those.
 */
function titles(isPiped: boolean): string[] {
  const orders = isPiped ? ["ORDRE", "FLY"] : ["ORDERS", "TAKEN"];
  return ["REPO", "STATUS", "PENDING", "DEBT", ...orders, "TREE", "NOTE"];
}

function cellsOf(row: BoardRow): string[] {
  const { name, status, pending, debt, orders, claims, oldest_claim_seconds, tree, free } = row;
  const note = [
    row.unlanded && `${row.unlanded} not landed`,
    row.approved && `${row.approved} approved`,
    row.answers && counted(row.answers, "answer"),
    waitsText(row.waits_for),
    row.machine && `on ${row.machine}`,
    row.due && shortDue(Date.parse(row.due), Date.now()),
    claims && `taken ${claimAge(oldest_claim_seconds)} ago`,
    free && "free",
  ].filter(Boolean).join(", ");
  return [
    name,
    status,
    ...[pending, debt, orders, claims].map((count) => `${count ?? "?"}`),
    tree,
    note,
  ];
}

function explainUnknowns(repositories: BoardRow[], hasStatus: boolean): void {
  const pairs = repositories.flatMap(({ name, unknowns }) =>
    unknowns.filter((reason) => hasStatus || !reason.includes("no STATE.md")).map((reason) => ({
      name,
      reason,
    }))
  );
  for (const [reason, rows] of Map.groupBy(pairs, ({ reason }) => reason)) {
    say(`Unknown for ${someOf(rows.map(({ name }) => name), 5)}: ${reason}.`, "yellow");
  }
}

export function printBoard({ repositories, unclaimed, for_you }: Board): void {
  if (for_you > 0) say(`Needs you: ${counted(for_you, "question")} (coord triage).`, "bold");
  if (repositories.length === 0) {
    return say(`No repository is known. "coord setup FOLDER" or the repos setting adds them.`);
  }
  const isPiped = !Deno.stdout.isTerminal();
  // The STATUS column is left out if no repository has a STATE.md, as most do not.
  const hasStatus = isPiped || repositories.some(({ status }) => status !== "unknown");
  const wanted = <T>(cells: T[]): T[] => hasStatus ? cells : cells.toSpliced(1, 1);
  print([
    ...table(
      wanted(titles(isPiped)),
      repositories.toSorted(inBoardOrder).map(cellsOf).map(wanted),
      stdoutScreen(),
    ),
    "",
  ]);
  if (isPiped) {
    say("ORDRE: pending orders. FLY: taken orders, whether or not an agent still runs.", "dim");
  }
  explainUnknowns(repositories, hasStatus);
  if (unclaimed.length > 0) say(`No repository has claimed ${someOf(unclaimed, 5)}.`, "dim");
}

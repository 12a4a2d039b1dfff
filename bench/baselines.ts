// coord against other programs that do the same work, or none.
import { exists, findOnPath, listIfPresent } from "../core/files.ts";
import { type Contender, medians, peakMegabytes } from "./measure.ts";
import { aside, atMost, ratio, verdict } from "./report.ts";
import { generateCheckouts, LARGE, SMALL } from "./roots.ts";
import {
  asInstalled,
  BASE_ENV,
  CHECKOUT,
  firstSweep,
  idsIn,
  program,
  rootOf,
  SCRATCH,
} from "./scratch.ts";

const SCRIPT = `${CHECKOUT}/../shared/reference/coord-count.sh`;
const NOTICE = "^reply-expected: no$";

async function script(): Promise<void> {
  if (!exists(SCRIPT)) return console.log("skipped count against coord-count.sh: it is not here");
  const root = rootOf(SMALL);
  // The script takes so long that each of its turns is followed by nine of coord's.
  const counts = Array<Contender>(9).fill(asInstalled(root, "count"));
  const [theirs, ...times] = await medians(3, [program(root, "bash", SCRIPT), ...counts]);
  const ours = times.sort((a, b) => a - b)[4];
  const figures = `${ours.toFixed(0)} ms, ${(theirs / ours).toFixed(0)} x faster than the script (${
    theirs.toFixed(0)
  } ms)`;
  verdict("count, 2,000 messages", figures, "at least 130 x", theirs / ours >= 130);
}

async function large(): Promise<void> {
  const root = rootOf(LARGE);
  const others = Object.entries({
    ripgrep: program(root, "rg", "-c", "-m1", NOTICE, root),
    mhdr: program(root, "sh", "-c", `find "$0" -name '*.md' | mhdr -h reply-expected`, root),
  }).filter(([name]) => {
    const isThere = findOnPath(name === "ripgrep" ? "rg" : name, BASE_ENV.PATH);
    if (!isThere) console.log(`skipped ${name}: it is not installed`);
    return isThere;
  });
  const sweep = firstSweep(root);
  const [grepped, counted, swept, ...times] = await medians(11, [
    program(root, "grep", "-rc", "-m1", NOTICE, root),
    asInstalled(root, "count"),
    sweep,
    ...others.map(([, contender]) => contender),
  ]);
  atMost(1.15, "count, 100,000 messages", [counted, grepped], "grep");
  others.forEach(([name], i) => aside(name, [times[i], grepped], "grep"));
  atMost(3, "sweep, 100,000 messages", [swept, grepped], "grep");
  const peak = await peakMegabytes(sweep);
  verdict("sweep's largest process", `${peak.toFixed(0)} MB`, "under 300 MB", peak < 300);

  const { command: [coord, ...args], env } = asInstalled(root, "digest");
  const { stdout } = new Deno.Command(coord, { args, env }).outputSync();
  const lines = new TextDecoder().decode(stdout).trimEnd().split("\n");
  const width = Math.max(...lines.map(({ length }) => length));
  verdict(
    "its digest",
    `${width} by ${lines.length}`,
    "80 by 24",
    width <= 80 && lines.length > 1 && lines.length < 24,
  );
}

async function history(): Promise<void> {
  const root = rootOf({ mailboxes: 100, messages: 200, archived: 20_000 });
  const [grepped, searched, threaded] = await medians(21, [
    program(root, "grep", "-ril", "number 19999", root),
    asInstalled(root, "search NUMBER 19999"),
    asInstalled(root, `thread ${idsIn(root, "repo-99", "archive")[0]}`),
  ]);
  atMost(3, "search, 20,000 archived", [searched, grepped], "grep -ril");
  atMost(3, "thread, 20,000 archived", [threaded, grepped], "grep -ril");
}

async function repositories(): Promise<void> {
  const root = rootOf({ mailboxes: 50, messages: 200 });
  const checkouts = `${SCRATCH}/src`;
  generateCheckouts(checkouts, 50, BASE_ENV);
  for (const { name } of listIfPresent(checkouts)) {
    Deno.writeTextFileSync(`${root}/${name}/.origin`, `${checkouts}/${name}\n`);
  }
  const loop = 'for repo in "$0"/*; do cd "$repo" && git status --porcelain; done';
  const times = await medians(21, [
    asInstalled(root, "board"),
    program(root, "sh", "-c", loop, checkouts),
  ]);
  verdict(
    "board, 50 repositories",
    ratio(times, "git status in turn"),
    "at most 150 ms more",
    times[0] <= times[1] + 150,
  );
}

export const BASELINES = { script, large, history, board: repositories };

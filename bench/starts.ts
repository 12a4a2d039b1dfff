// How long the commands take that run at every prompt, tool call and session.
import { exists } from "../core/files.ts";
import { type Contender, medians, timeOnce } from "./measure.ts";
import { aside, atMost } from "./report.ts";
import { generateCheckouts } from "./roots.ts";
import {
  asInstalled,
  BASE_ENV,
  CHECKOUT,
  emptyScript,
  fromSource,
  rootOf,
  SCRATCH,
} from "./scratch.ts";

const LAST_RELEASE = "0f1a8ee";
// Two copies of one program differ by about this much.
const NO_SLOWER = 1.02;

const INPUT = JSON.stringify({
  cwd: `${SCRATCH}/one/repo-0`,
  tool_name: "Bash",
  tool_input: { command: "git status && npm test" },
});

/** As after "schedule install", so that the session hook judges liveness. */
async function sweptRoot(): Promise<string> {
  const root = rootOf({ mailboxes: 20, messages: 200 }, "start");
  if (!exists(`${SCRATCH}/one`)) generateCheckouts(`${SCRATCH}/one`, 1, BASE_ENV);
  await timeOnce(fromSource(root, "sweep --scheduled"));
  return root;
}

/** The median of an empty script, and then those of the contenders. */
function timeStarts(rounds: number, contenders: Contender[]): Promise<number[]> {
  return medians(rounds, [emptyScript(), ...contenders.map((one) => ({ ...one, input: INPUT }))]);
}

async function start(): Promise<void> {
  const root = await sweptRoot();
  const limits: [line: string, limit: number][] = [
    ["count", 2.2],
    [`count --root ${root}`, 2.2],
    ["prompt", 2.2],
    [`prompt --root=${root}`, 2.2],
    ["hook pre-tool-use", 2],
    ["hook news --host claude", 2],
    ["hook session-start", 3],
    ["hook session-start --host claude", 3],
  ];
  const [empty, ...times] = await timeStarts(61, limits.map(([line]) => asInstalled(root, line)));
  for (const [i, [line, limit]] of limits.entries()) {
    const work = `${line.replace(root, "DIR")}, 200 messages`;
    atMost(limit, work, [times[i], empty], "an empty script");
  }
}

/** Both from their source, as the release's own bench ran it. */
async function released(): Promise<void> {
  const older = `${SCRATCH}/${LAST_RELEASE}`;
  const unpack = `mkdir "$1" && git archive -o "$1.tar" "$0" && tar -xf "$1.tar" -C "$1"`;
  const args = ["-c", unpack, LAST_RELEASE, older];
  if (!new Deno.Command("sh", { args, cwd: CHECKOUT }).outputSync().success) {
    return console.log(`skipped the start against ${LAST_RELEASE}: that commit is not here`);
  }
  const root = await sweptRoot();
  for (const line of ["count", "prompt", "hook pre-tool-use", "hook session-start"]) {
    const both = [fromSource(root, line), fromSource(root, line, older)];
    const [empty, ours, theirs] = await timeStarts(201, both);
    atMost(NO_SLOWER, `${line}, from the source`, [ours, theirs], LAST_RELEASE);
    aside("this code", [ours, empty], "an empty script");
    aside(LAST_RELEASE, [theirs, empty], "an empty script");
  }
}

export const STARTS = { start, released };

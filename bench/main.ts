// `deno task bench [PART...]`: coord against baselines in the same run, on generated roots.
import { listIfPresent, removeIfPresent, statIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { messageId } from "../mailbox/id.ts";
import { type Contender, medians, peakMegabytes } from "./measure.ts";
import { generateCheckouts, generateRoot, type Shape } from "./roots.ts";

const CHECKOUT = parentOf(import.meta.dirname!);
const SCRIPT = `${CHECKOUT}/../shared/reference/coord-count.sh`;
// Runs of one command differ by about this much on a shared machine.
const NO_CHANGE = 1.2;

const scratch = Deno.makeTempDirSync({ prefix: "coord-bench-" });
const state = `${scratch}/state`;
const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
const baseEnv = {
  DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir as string,
  HOME: scratch,
  PATH: Deno.env.get("PATH")!,
  DENO_NO_UPDATE_CHECK: "1",
  COORD_STATE_DIR: state,
};
let missed = 0;

function rootOf(shape: Shape, name: string = Object.values(shape).join("-")): string {
  const root = `${scratch}/${name}`;
  if (!statIfPresent(root)) generateRoot(root, shape);
  return root;
}

function program(root: string, ...command: string[]): Contender {
  return { command, env: { ...baseEnv, CLAUDE_COORD_DIR: root } };
}

/** From the source, which is how a checkout runs it; the npm package's bundle starts faster. */
function coord(root: string, line: string): Contender {
  const entry = ["--config", `${CHECKOUT}/deno.json`, `${CHECKOUT}/cli/main.ts`];
  const contender = program(root, Deno.execPath(), "run", "-A", ...entry, ...line.split(" "));
  return { ...contender, prepare: () => removeIfPresent(state, { recursive: true }) };
}

function report(work: string, figures: string, target: string, isMet: boolean): void {
  if (!isMet) missed++;
  console.log(`${isMet ? "met   " : "MISSED"} ${work}: ${figures} (target: ${target})`);
}

function ratio(ours: number, theirs: number, baseline: string): string {
  return `${ours.toFixed(0)} ms, ${(ours / theirs).toFixed(2)} x ${baseline} (${
    theirs.toFixed(0)
  } ms)`;
}

function atMost(limit: number, work: string, [ours, theirs]: number[], baseline: string): void {
  report(work, ratio(ours, theirs, baseline), `at most ${limit} x`, ours / theirs <= limit);
}

function isInstalled(name: string): boolean {
  return baseEnv.PATH.split(":").some((folder) => statIfPresent(`${folder}/${name}`));
}

const SMALL = { mailboxes: 100, messages: 2000 };
const MEDIUM = { mailboxes: 1000, messages: 10_000 };
const LARGE = { mailboxes: 1000, messages: 100_000 };

const BENCHES: Record<string, () => Promise<void>> = {
  async script() {
    if (!statIfPresent(SCRIPT)) {
      return console.log("skipped count against coord-count.sh: it is not here");
    }
    const root = rootOf(SMALL);
    const [theirs] = await medians(3, [program(root, "bash", SCRIPT)]);
    const [ours] = await medians(31, [coord(root, "count")]);
    const figures = `${ours.toFixed(0)} ms, ${
      (theirs / ours).toFixed(0)
    } x faster than the script (${theirs.toFixed(0)} ms)`;
    report("count, 2,000 messages", figures, "at least 150 x", theirs / ours >= 150);
  },

  async start() {
    const root = rootOf({ mailboxes: 20, messages: 200 });
    generateCheckouts(`${scratch}/one`, 1, baseEnv);
    const cwd = `${scratch}/one/repo-0`;
    Deno.writeTextFileSync(`${scratch}/empty.ts`, "");
    // As after "schedule install", so that the session hook reads settings and judges liveness.
    Deno.mkdirSync(`${scratch}/.config/coord`, { recursive: true });
    Deno.writeTextFileSync(`${scratch}/.config/coord/config.yaml`, `schedule: "0 9,14 * * *"\n`);
    await medians(1, [coord(root, "sweep --scheduled")]);
    const input = JSON.stringify({
      cwd,
      tool_name: "Bash",
      tool_input: { command: "git status && npm test" },
    });
    const limits = { "count": 2, "prompt": 2, "hook pre-tool-use": 2, "hook session-start": 3 };
    const [empty, ...times] = await medians(61, [
      program(root, Deno.execPath(), "run", "-A", `${scratch}/empty.ts`),
      ...Object.keys(limits).map((line) => ({ ...coord(root, line), input, prepare: undefined })),
    ]);
    for (const [i, [line, limit]] of Object.entries(limits).entries()) {
      atMost(limit, `${line}, 200 messages`, [times[i], empty], "an empty script");
    }
  },

  async news() {
    generateCheckouts(`${scratch}/news`, 1, baseEnv);
    const input = JSON.stringify({ cwd: `${scratch}/news/repo-0`, session_id: "bench" });
    Deno.writeTextFileSync(`${scratch}/empty.ts`, "");
    // A hundred messages in its own inbox each time, which the first round tells of.
    const roots = [rootOf({ mailboxes: 1, messages: 100 }), rootOf(LARGE)];
    const [empty, alone, crowded] = await medians(61, [
      program(roots[0], Deno.execPath(), "run", "-A", `${scratch}/empty.ts`),
      ...roots.map((root) => ({
        ...coord(root, `hook news --host claude --state ${root}-state`),
        input,
        prepare: undefined,
      })),
    ]);
    atMost(2, "hook news, nothing new", [alone, empty], "an empty script");
    atMost(NO_CHANGE, "hook news, 100,000 elsewhere", [crowded, alone], "without");
  },

  async large() {
    const root = rootOf(LARGE);
    const grep = program(root, "grep", "-rc", "-m1", "^reply-expected: no$", root);
    const mhdr = program(root, "sh", "-c", `find "$0" -name '*.md' | mhdr -h reply-expected`, root);
    const contenders = [
      grep,
      coord(root, "count"),
      coord(root, "sweep"),
      ...(isInstalled("mhdr") ? [mhdr] : []),
    ];
    const [grepped, counted, swept, headers] = await medians(7, contenders);
    atMost(2, "count, 100,000 messages", [counted, grepped], "grep");
    console.log(
      headers ? `       and ${ratio(counted, headers, "mhdr")}` : "skipped mhdr: install mblaze",
    );
    atMost(5, "sweep, 100,000 messages", [swept, grepped], "grep");
    const peak = await peakMegabytes(coord(root, "sweep"));
    report("sweep's largest process", `${peak.toFixed(0)} MB`, "under 300 MB", peak < 300);
    const { command: [deno, ...args], env } = coord(root, "digest");
    const lines = new TextDecoder().decode(
      new Deno.Command(deno, { args, env }).outputSync().stdout,
    ).trimEnd().split("\n");
    const width = Math.max(...lines.map(({ length }) => length));
    report(
      "its digest",
      `${width} by ${lines.length}`,
      "80 by 24",
      width <= 80 && lines.length > 1 && lines.length < 24,
    );
  },

  async growth() {
    const huge = `${scratch}/huge`;
    // Sparse: if it were read at all, it would cost a second.
    Deno.truncateSync(generateRoot(huge, SMALL), 2 ** 30);
    const archives = rootOf({ ...SMALL, archived: 100_000 });
    for (const line of ["count", "sweep"]) {
      const tenfold = await medians(5, [coord(rootOf(LARGE), line), coord(rootOf(MEDIUM), line)]);
      atMost(12, `${line}, ten times the mail`, tenfold, "10,000 messages");
      const [plain, body, archived] = await medians(
        21,
        [rootOf(SMALL), huge, archives].map((root) => coord(root, line)),
      );
      atMost(NO_CHANGE, `${line}, a 1 GB body`, [body, plain], "without");
      atMost(NO_CHANGE, `${line}, 100,000 archived`, [archived, plain], "without");
    }
  },

  async history() {
    const root = rootOf({ mailboxes: 100, messages: 200, archived: 20_000 });
    const [file] = listIfPresent(`${root}/repo-99/archive`).map(({ name }) => name);
    const id = messageId({ mailbox: "repo-99", file });
    const [grepped, searched, threaded] = await medians(21, [
      program(root, "grep", "-ril", "number 19999", root),
      coord(root, "search NUMBER 19999"),
      coord(root, `thread ${id}`),
    ]);
    atMost(3, "search, 20,000 archived", [searched, grepped], "grep -ril");
    atMost(3, "thread, 20,000 archived", [threaded, grepped], "grep -ril");
  },

  async board() {
    const [root, checkouts] = [rootOf({ mailboxes: 50, messages: 200 }), `${scratch}/src`];
    generateCheckouts(checkouts, 50, baseEnv);
    for (const { name } of listIfPresent(checkouts)) {
      Deno.writeTextFileSync(`${root}/${name}/.origin`, `${checkouts}/${name}\n`);
    }
    const inTurn = program(
      root,
      "sh",
      "-c",
      'for repo in "$0"/*; do cd "$repo" && git status --porcelain; done',
      checkouts,
    );
    const [theirs, ours] = await medians(21, [inTurn, coord(root, "board")]);
    report(
      "board, 50 repositories",
      ratio(ours, theirs, "git status in turn"),
      "at most 150 ms more",
      ours <= theirs + 150,
    );
  },
};

try {
  for (const [name, run] of Object.entries(BENCHES)) {
    if (Deno.args.length === 0 || Deno.args.includes(name)) await run();
  }
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
Deno.exit(missed === 0 ? 0 : 1);

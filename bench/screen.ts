import { makeFolder, namesIn } from "../core/files.ts";
import { MINUTE, sleep, within } from "../core/time.ts";
import { approve } from "../mail/handle/approve.ts";
import { reply } from "../mail/send/reply.ts";
import { messageId } from "../mailbox/id.ts";
import { stampOf } from "../mailbox/names.ts";
import { renderMessage } from "../mailbox/render.ts";
import { medians, peakOf, timeOnce } from "./measure.ts";
import { largeRepository } from "./proposing.ts";
import { atMost, verdict } from "./report.ts";
import { asInstalled, program, SCRATCH, withPerson } from "./scratch.ts";

// Triage with many open questions: its first screen, its memory, and a key.

const KEYS = 30;

/** Questions between two mailboxes, each of which may reply to the one before. */
function rootWith(count: number, isOneThread: boolean): string {
  const root = `${SCRATCH}/screen-${count}-${isOneThread}`;
  let earlier = "";
  for (let i = 0; i < count; i++) {
    const file = `${stampOf(Date.now() - (count - i) * MINUTE)}-${i}.md`;
    const fields = {
      from: "web",
      to: "api",
      subject: `Question ${i}`,
      "in-reply-to": isOneThread && earlier || undefined,
    };
    for (const name of ["api", "web"]) makeFolder(`${root}/${name}/inbox`);
    Deno.writeTextFileSync(
      `${root}/api/inbox/${file}`,
      renderMessage(fields, "Which port?\n".repeat(10)),
    );
    earlier = messageId({ mailbox: "api", file });
  }
  return root;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export interface Sitting extends AsyncDisposable {
  pid: number;
  /** Types some keys, and waits until a text has been drawn. */
  press(keys: string, text: string): Promise<void>;
}

export async function openTriage(root: string): Promise<Sitting> {
  const { command: [program, ...args], env } = withPerson(asInstalled(root, "triage"), "", "");
  const child = new Deno.Command(program, {
    args,
    env: { ...env, TERM: "xterm" },
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keyboard = child.stdin.getWriter();
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const press = async (keys: string, text: string): Promise<void> => {
    await keyboard.write(new TextEncoder().encode(keys));
    for (let shown = ""; !shown.includes(text);) {
      const { value } = await within(MINUTE, output.read()) ?? {};
      if (value === undefined) throw new Error(`triage did not show "${text}": ${shown}`);
      shown += value;
    }
  };
  await press("", "quit");
  return {
    pid: child.pid,
    press,
    async [Symbol.asyncDispose](): Promise<void> {
      await press("\x03", "left.");
      await Promise.all([child.status, keyboard.close()]);
    },
  };
}

interface Figures {
  /** Milliseconds until the first screen, and for a key. */
  first: number;
  key: number;
  megabytes: number;
}

async function sitting(root: string): Promise<Figures> {
  // The first use makes the bundle.
  asInstalled(root, "triage");
  const started = performance.now();
  await using triage = await openTriage(root);
  const first = performance.now() - started;
  const keys: number[] = [];
  for (let i = 2; i < KEYS + 2; i++) {
    await sleep(20);
    const pressed = performance.now();
    await triage.press("j", `(${i}/`);
    keys.push(performance.now() - pressed);
  }
  return { first, key: median(keys), megabytes: peakOf(triage.pid) };
}

/** The medians of five sittings on each root, taken in turns. */
export async function typicalSittings(roots: string[]): Promise<Figures[]> {
  const all = roots.map((): Figures[] => []);
  for (let round = 0; round < 5; round++) {
    for (const [i, root] of roots.entries()) all[i].push(await sitting(root));
  }
  return all.map((runs) => ({
    first: median(runs.map(({ first }) => first)),
    key: median(runs.map(({ key }) => key)),
    megabytes: median(runs.map(({ megabytes }) => megabytes)),
  }));
}

/** Questions to a large repository, each with a draft that cites two files of its own. */
async function rootWithEvidence(): Promise<string> {
  const root = rootWith(49, false);
  await timeOnce(asInstalled(root, `init ${await largeRepository()}`));
  const agent = "echo It is set in file-$(($$ % 9000)).ts:3-6 and file-$(($$ % 9000 + 1)).ts:9.";
  const settings = `${SCRATCH}/evidence.yaml`;
  Deno.writeTextFileSync(settings, `agent_command: [sh, -c, "${agent}"]\n`);
  await timeOnce(asInstalled(root, `propose --all --yes --limit 49 --config ${settings}`));
  return root;
}

/**
 * 50 open questions, and 50 pieces of answered work that branch off all along a history of 20,000
 * commits.
 */
async function rootWithWork(): Promise<string> {
  const root = rootWith(100, false);
  const folder = `${SCRATCH}/history/api`;
  makeFolder(folder);
  const git = (script: string, input?: string): Promise<number> =>
    timeOnce({ ...program(SCRATCH, "sh", "-c", script), cwd: folder, input });
  const commits = Array.from(
    { length: 20_000 },
    (_, i) =>
      `commit refs/heads/main\ncommitter b <b@example.invalid> ${1.7e9 + i} +0000\ndata 0\n` +
      `M 100644 inline file-${i % 500}\ndata ${`${i}`.length}\n${i}\n`,
  );
  await git(
    "git init -q -b main && git fast-import --quiet && git reset -q --hard",
    commits.join(""),
  );
  await timeOnce(asInstalled(root, `init ${folder}`));
  const { env } = asInstalled(root, "triage");
  const workspace = {
    root,
    state: env.COORD_STATE_DIR,
    searchPath: env.PATH,
    settings: {},
    clock: Date.now,
    warn() {},
  };
  for (const [i, file] of namesIn(`${root}/api/inbox`).slice(0, 50).entries()) {
    const reference = messageId({ mailbox: "api", file });
    await approve({ ...workspace, hasTerminal: true, confirm: () => true }, undefined, {
      reference,
    });
    await git(`git checkout -qb work-${i} main~${i * 390} && echo work >>file-${i} &&
      git -c user.name=b -c user.email=b@example.invalid commit -qam work`);
    await reply(workspace, { folder }, { reference, body: "Done." });
  }
  return root;
}

export async function landing(): Promise<void> {
  const root = await rootWithWork();
  const [none, some] = await typicalSittings([rootWith(50, false), root]);
  atMost(
    2,
    "the first screen, with 50 pieces of answered work",
    [some.first, none.first],
    "one with none",
  );
  const started = performance.now();
  await using triage = await openTriage(root);
  await triage.press("", "50 not landed");
  const megabytes = peakOf(triage.pid);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  verdict(
    "its memory, once git has judged them all",
    `${megabytes.toFixed(0)} MB after ${seconds} s`,
    "under 300 MB",
    megabytes < 300,
  );
}

export async function screen(): Promise<void> {
  const [few, cited] = await typicalSittings([rootWith(50, false), await rootWithEvidence()]);
  atMost(2, "a move to a question with evidence", [cited.key, few.key], "one without");
  atMost(2, "the first screen, with 49 such drafts", [cited.first, few.first], "one with none");
  for (const isOneThread of [false, true]) {
    const root = rootWith(5000, isOneThread);
    const what = `5,000 questions${isOneThread ? " in one thread" : ""}`;
    const runs = [await sitting(root), await sitting(root), await sitting(root)];
    const [search] = await medians(3, [asInstalled(root, "search --owed")]);
    const megabytes = Math.max(...runs.map(({ megabytes }) => megabytes));
    atMost(
      2,
      `the first screen, ${what}`,
      [median(runs.map(({ first }) => first)), search],
      "search --owed",
    );
    verdict(`its memory`, `${megabytes.toFixed(0)} MB`, "under 300 MB", megabytes < 300);
    atMost(2, "a key that moves", [median(runs.map(({ key }) => key)), few.key], "one with 50");
  }
}

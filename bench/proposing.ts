import { DEFAULT_JOBS } from "../agents/proposing/drafting.ts";
import { exists, makeFolder, removeIfPresent } from "../core/files.ts";
import { medians, peakMegabytes, timeOnce } from "./measure.ts";
import { atMost, verdict } from "./report.ts";
import { generateCheckouts } from "./roots.ts";
import { asInstalled, BASE_ENV, CHECKOUT, program, SCRATCH, stateOf } from "./scratch.ts";

// Whether `propose` keeps its agents busy. The agent is a script that takes a fixed time.

const QUESTIONS = 12;
const DELAY_SECONDS = 3;

const FILES = 20_000;

/** A packed repository of files like source code, 50 to a folder. */
export async function largeRepository(): Promise<string> {
  const top = `${SCRATCH}/large/api`;
  if (exists(top)) return top;
  for (let i = 0; i < FILES; i++) {
    const folder = `${top}/src/part-${Math.floor(i / 50)}`;
    if (i % 50 === 0) makeFolder(folder);
    const lines = Array.from(
      { length: 10 + i % 150 },
      (_, j) => `export const value${j} = compute(${i}, ${i * j});\n`,
    );
    Deno.writeTextFileSync(`${folder}/file-${i}.ts`, lines.join(""));
  }
  const script =
    "git init -q && git add -A && git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid " +
    "commit -qm start && git gc -q";
  await timeOnce({ ...program(SCRATCH, "sh", "-c", script), cwd: top });
  return top;
}

/** What `propose` does before it starts an agent. The copies are removed outside the timing. */
async function snapshotOfLarge(): Promise<void> {
  const top = await largeRepository();
  const copy = `${SCRATCH}/large-copy`;
  const prepare = (): void => {
    removeIfPresent(copy, { recursive: true });
    makeFolder(copy);
  };
  const archive = {
    ...program(SCRATCH, "sh", "-c", `git archive HEAD | tar x -C ${copy}`),
    cwd: top,
    prepare,
  };
  const script = `${CHECKOUT}/bench/one_snapshot.ts`;
  const ours = program(
    SCRATCH,
    Deno.execPath(),
    "run",
    "-A",
    "--config",
    `${CHECKOUT}/deno.json`,
    script,
    top,
    copy,
  );
  atMost(
    2,
    "a snapshot of 20,000 files",
    await medians(5, [{ ...ours, prepare }, archive]),
    "git archive | tar x",
  );

  const root = `${SCRATCH}/large-mail`;
  await timeOnce(asInstalled(root, `init ${top}`));
  for (let i = 0; i < QUESTIONS; i++) {
    await timeOnce(asInstalled(root, `send --from asker --to api --subject s${i} --message m`));
  }
  const settings = `${SCRATCH}/large.yaml`;
  Deno.writeTextFileSync(settings, `agent_command: [sh, -c, "pwd | tee -a ${SCRATCH}/folders"]\n`);
  await timeOnce(asInstalled(root, `propose --all --yes --config ${settings}`));
  const folders = Deno.readTextFileSync(`${SCRATCH}/folders`).trim().split("\n");
  const { size } = new Set(folders);
  verdict(
    `snapshots for ${folders.length} runs`,
    `${size}`,
    "1",
    size === 1 && folders.length === 2 * QUESTIONS,
  );
}

/** 50 held messages, each from another commit of a repository with 60,000 files. */
async function heldAtManyCommits(): Promise<void> {
  const top = `${SCRATCH}/huge/api`;
  const root = `${SCRATCH}/huge-mail`;
  makeFolder(top);
  const commit = (paths: string[], text: string): string =>
    "commit refs/heads/main\ncommitter bench <bench@example.invalid> 1 +0000\ndata 0\n" +
    paths.map((path) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`).join("");
  const paths = Array.from(
    { length: 60_000 },
    (_, i) => `src/part-${Math.floor(i / 50)}/file-${i}.ts`,
  );
  const git = (script: string, input?: string): Promise<number> =>
    timeOnce({ ...program(SCRATCH, "sh", "-c", script), cwd: top, input });
  const history = [paths, ...paths.slice(0, 49).map((path) => [path])].map((some, i) =>
    commit(some, `${i}\n`)
  );
  await git("git init -q -b main && git fast-import --quiet", history.join(""));
  await timeOnce(asInstalled(root, `init ${top}`));
  for (let i = 0; i < 50; i++) {
    await git(`git update-ref --no-deref HEAD main~${i}`);
    const send = `send --draft --to api --subject s${i} --message file-${i}.ts:1`;
    await timeOnce({ ...asInstalled(root, send), cwd: top });
  }
  for (const command of ["drafts", "drafts --json"]) {
    const started = performance.now();
    const peak = await peakMegabytes(asInstalled(root, command));
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    verdict(
      `${command}, 50 held at 50 commits`,
      `${peak.toFixed(0)} MB in ${seconds} s`,
      "under 300 MB",
      peak < 300,
    );
  }
}

export async function proposing(): Promise<void> {
  await heldAtManyCommits();
  await snapshotOfLarge();
  const root = `${SCRATCH}/proposing`;
  const checkouts = `${SCRATCH}/proposing-src`;
  generateCheckouts(checkouts, QUESTIONS, BASE_ENV);
  for (let i = 0; i < QUESTIONS; i++) {
    await timeOnce(asInstalled(root, `init ${checkouts}/repo-${i}`));
    await timeOnce(asInstalled(root, `send --from asker --to repo-${i} --subject s --message m`));
  }
  const agent = `sleep ${DELAY_SECONDS}; echo yes`;
  const settings = `${SCRATCH}/proposing.yaml`;
  Deno.writeTextFileSync(settings, `agent_command: [sh, -c, "${agent}"]\n`);
  const prepare = (): void => removeIfPresent(stateOf(root), { recursive: true });
  const ideal = program(
    root,
    "sh",
    "-c",
    Array(2 * QUESTIONS / DEFAULT_JOBS).fill(agent).join("; "),
  );
  const times = await medians(1, [{
    ...asInstalled(root, `propose --all --yes --config ${settings}`),
    prepare,
  }, ideal]);
  atMost(
    1.25,
    `propose, ${QUESTIONS} questions of two runs of ${DELAY_SECONDS} s`,
    times,
    "six such runs in turn",
  );
}

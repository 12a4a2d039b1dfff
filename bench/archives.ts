import { namesIn } from "../core/files.ts";
import { start } from "../core/process.ts";
import { DAY, HOUR, SECOND, sleep } from "../core/time.ts";
import { messageId } from "../mailbox/id.ts";
import { stampOf } from "../mailbox/names.ts";
import { renderMessage } from "../mailbox/render.ts";
import { timeOnce } from "./measure.ts";
import { atMost, verdict } from "./report.ts";
import { asInstalled, rootOf } from "./scratch.ts";
import { openTriage } from "./screen.ts";

// What old mail costs the work that is not about it, and what an idle screen costs. Linux only.

const ACTS = 20;
const IDLE = 6 * SECOND;

/** The CPU time of a process and those below it so far, in milliseconds. */
function cpuOf(pid: number | string): number {
  return namesIn(`/proc/${pid}/task`).reduce((sum, task) => {
    const read = (file: string): string[] =>
      Deno.readTextFileSync(`/proc/${pid}/task/${task}/${file}`).match(/\d+/g) ?? [];
    return read("children").reduce(
      (sum, child) => sum + cpuOf(child),
      sum + Number(read("schedstat")[0]) / 1e6,
    );
  }, 0);
}

async function cpuDuring(pid: number, work: () => Promise<unknown>): Promise<number> {
  const before = cpuOf(pid);
  await work();
  return cpuOf(pid) - before;
}

/** That of the children of this process that have ended. */
function endedCpu(): number {
  const [user, system] = Deno.readTextFileSync("/proc/self/stat").split(") ")[1].split(" ").slice(
    13,
  );
  return (Number(user) + Number(system)) * 10;
}

function ask(root: string, age: number, n: number): string {
  const file = `${stampOf(Date.now() - age)}-asked-${n}.md`;
  const fields = { from: "repo-2", to: "repo-1", subject: "Which port?" };
  Deno.writeTextFileSync(`${root}/repo-1/inbox/${file}`, renderMessage(fields, ""));
  return messageId({ mailbox: "repo-1", file });
}

async function reply(root: string): Promise<number> {
  const replies = Array.from(
    { length: ACTS },
    (_, n) =>
      asInstalled(root, `send --from repo-1 --reply-to ${ask(root, HOUR, n)} --message 8443`),
  );
  const before = endedCpu();
  for (const one of replies) await timeOnce(one);
  return (endedCpu() - before) / ACTS;
}

/** One question of 900 days stays open meanwhile. */
async function done(root: string): Promise<number> {
  ask(root, 900 * DAY, 0);
  await using triage = await openTriage(root);
  await triage.press("j", "(2/");
  return await cpuDuring(triage.pid, async () => {
    for (let i = 0; i < ACTS; i++) await sleep(600).then(() => triage.press("d", "Closed"));
  }) / ACTS;
}

async function idleWait(root: string): Promise<number> {
  const line = "send --from repo-1 --to repo-2 --subject s --message m --draft --wait";
  const { command, env } = asInstalled(root, line);
  await using child = start(command, { env, stdout: "null", stderr: "null" });
  await sleep(3 * SECOND);
  return await cpuDuring(child.pid, () => sleep(IDLE));
}

export async function archives(): Promise<void> {
  const roots = [50_000, 0].map((archived) => rootOf({ mailboxes: 20, messages: 100, archived }));
  for (
    const [work, cpu] of Object.entries({
      "a reply": reply,
      "triage's d": done,
      "an idle wait": idleWait,
    })
  ) {
    atMost(
      1.5,
      `the CPU of ${work}, 50,000 archived`,
      [await cpu(roots[0]), await cpu(roots[1])],
      "none",
    );
  }
  await using triage = await openTriage(rootOf({ mailboxes: 2000, messages: 2000 }));
  // V8 collects the garbage of the start once, some eight seconds later.
  await sleep(12 * SECOND);
  const percent = await cpuDuring(triage.pid, () => sleep(2 * IDLE)) / (2 * IDLE) * 100;
  verdict(
    "an idle triage, 2,000 mailboxes",
    `${percent.toFixed(1)}% of a core`,
    "under 3%",
    percent < 3,
  );
}

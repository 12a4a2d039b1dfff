// What sharing the root costs: another machine's long log, and the time that `wait` takes to notice
// a file.

import { replaceFile } from "../core/atomic.ts";
import { exists } from "../core/files.ts";
import { sleep } from "../core/time.ts";
import { HUMAN } from "../mailbox/kinds.ts";
import { machineFolder } from "../mailbox/sync/machines.ts";
import { MACHINE_LOG } from "../mailbox/sync/sharing.ts";
import { type Contender, medians, timeOnce } from "./measure.ts";
import { aside, atMost, verdict } from "./report.ts";
import { SMALL } from "./roots.ts";
import { asInstalled, firstSweep, idsIn, rootOf, SCRATCH } from "./scratch.ts";

function withLog(lines: number): Contender {
  const root = rootOf(SMALL, `machines-${lines}`);
  const folder = machineFolder(root, "server");
  const entry = (i: number): string =>
    JSON.stringify({
      at: "2026-01-05T09:00:00Z",
      event: "closed",
      message: `${i}`.padStart(12, "0"),
      to: "repo-0",
      turn: `${i + 1}`,
    });
  Deno.mkdirSync(folder, { recursive: true });
  Deno.writeTextFileSync(`${folder}/machine.json`, `{"version":1,"checkouts":{},"renamed":{}}`);
  Deno.writeTextFileSync(
    `${folder}/${MACHINE_LOG}`,
    Array.from({ length: lines }, (_, i) => `${entry(i)}\n`).join(""),
  );
  return firstSweep(root);
}

/**
 * Milliseconds from the arrival of an answer's file, before anything else of that act, to the end
 * of `wait`.
 */
async function noticing(): Promise<number> {
  const root = rootOf(SMALL, "machines-wait");
  const settings = `${SCRATCH}/synced.yaml`;
  Deno.writeTextFileSync(settings, "machine: server\nsync: syncthing\n");
  await timeOnce(asInstalled(root, "send --from repo-1 --to @human --subject s --message m"));
  const id = idsIn(root, HUMAN).find((id) => !exists(`${root}/repo-1/inbox/${id}.md`));
  const waiting = timeOnce(asInstalled(root, `wait ${id} --config ${settings}`));
  await sleep(3000 + Math.random() * 500);
  const arrived = performance.now();
  replaceFile(
    `${root}/repo-1/inbox/${id}.md`,
    `---\nfrom: "@human"\nsubject: "Re: s"\nin-reply-to: ${id}\nreply-expected: no\n---\nyes\n`,
  );
  await waiting;
  return performance.now() - arrived;
}

export async function machines(): Promise<void> {
  const [long, usual, none] = await medians(7, [100_000, 10_000, 0].map(withLog));
  const work = "sweep, 100,000 lines in another machine's log";
  // As much as `growth` allows a sweep for our own log.
  atMost(12, work, [long, usual], "10,000");
  aside(work, [long, none], "none");
  const times: number[] = [];
  while (times.length < 5) times.push(await noticing());
  const worst = Math.max(...times);
  verdict(
    "wait, the worst of five arrivals",
    `${worst.toFixed(0)} ms`,
    "under a second",
    worst < 1000,
  );
}

import { DAY, MINUTE } from "../core/time.ts";
import { messageId } from "../mailbox/id.ts";
import { stampOf } from "../mailbox/names.ts";
import { recordSettlings } from "../workspace/state/settlings.ts";
import { appendToLog } from "../workspace/state/log.ts";

export interface Shape {
  mailboxes: number;
  messages: number;
  archived?: number;
  /** Lines in the log. */
  history?: number;
  unclaimedEvery?: number;
}

export const SMALL = { mailboxes: 100, messages: 2000 };
export const LARGE = { mailboxes: 1000, messages: 100_000 };

const BODY = "A few lines of ordinary text, about as long as agents write them.\n".repeat(8);

/**
 * Mail of 40 days, from 50 senders a mailbox, a quarter of it notices. Returns one message's path.
 */
export function generateRoot(root: string, shape: Shape): string {
  const { mailboxes, messages, archived = 0, unclaimedEvery = 20 } = shape;
  const name = (i: number): string => `repo-${i % mailboxes}`;
  for (let i = 0; i < mailboxes; i++) {
    for (const folder of ["inbox", "archive"]) {
      Deno.mkdirSync(`${root}/${name(i)}/${folder}`, { recursive: true });
    }
    if ((i + 1) % unclaimedEvery !== 0) {
      Deno.writeTextFileSync(`${root}/${name(i)}/.origin`, `/src/${name(i)}\n`);
    }
  }
  const now = Date.now();
  // Every second archived message is a reply.
  const ids: string[] = [];
  const paths = Array.from({ length: messages + archived }, (_, i) => {
    const round = Math.floor(i / mailboxes);
    const from = name(i + 1 + round % 50);
    const to = name(i);
    const file = `${stampOf(now - i * 7919 * MINUTE % (40 * DAY))}-${i}-from-${from}.md`;
    if (archived > 0) ids[i] = messageId({ mailbox: to, file });
    const path = `${root}/${to}/${i < messages ? "inbox" : "archive"}/${file}`;
    const header = `from: ${from}\nto: ${to}\nsubject: Question number ${i} about the schema\n` +
      (i >= messages && round % 2 === 1 ? `in-reply-to: ${ids[i - mailboxes]}\n` : "") +
      `date: 2026-01-01T00:00:00Z\nreply-expected: ${(i + round) % 4 === 0 ? "no" : "yes"}`;
    Deno.writeTextFileSync(path, `---\n${header}\n---\n${BODY}`);
    return path;
  });
  return paths[0];
}

/** A state with years behind it: a log, and if asked, the decisions that it tells of. */
export function generateHistory(
  state: string,
  { mailboxes, history = 0 }: Shape,
  { decisions }: { decisions: boolean },
): void {
  const at = "2020-01-01T00:00:00Z";
  const releases = Array.from({ length: history }, (_, i) => {
    const [draft, message, delivered] = [1, 2, 3].map((kind) => `${kind}${i}`.padStart(12, "f"));
    const from = `repo-${i % mailboxes}`;
    const to = `repo-${(i + 1 + i % 7) % mailboxes}`;
    return {
      at,
      event: "released" as const,
      draft,
      from,
      to,
      action: "queued",
      message,
      delivered,
    };
  });
  Deno.mkdirSync(state, { recursive: true, mode: 0o700 });
  appendToLog(state, releases);
  if (!decisions) return;
  const pairs = Map.groupBy(releases, ({ from, to }) => `${from}/${to}`).values().toArray();
  recordSettlings(
    state,
    pairs.map((all) => (
      {
        mailbox: all[0].from,
        sender: all[0].to,
        action: "queued",
        at,
        ids: all.map(({ message }) => message),
      }
    )),
  );
}

export function generateCheckouts(
  folder: string,
  count: number,
  env: Record<string, string>,
): void {
  for (let i = 0; i < count; i++) {
    const cwd = `${folder}/repo-${i}`;
    Deno.mkdirSync(cwd, { recursive: true });
    for (let file = 0; file < 100; file++) Deno.writeTextFileSync(`${cwd}/${file}.txt`, BODY);
    Deno.writeTextFileSync(`${cwd}/STATE.md`, "<!-- status: done -->\n");
    const script =
      "git init -q && git add -A && git -c user.name=b -c user.email=b@example.invalid commit -qm b";
    new Deno.Command("sh", { args: ["-c", script], cwd, env, clearEnv: true }).outputSync();
  }
}

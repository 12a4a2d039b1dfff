// Every command at a usual size, and with ten times as much of each thing that grows.
import { commandsOf } from "../cli/arguments/command_table.ts";
import { listStaged } from "../drafts/acknowledgements/staging.ts";
import { readMailbox } from "../mailbox/inboxes.ts";
import { type Folder, isDebt } from "../mailbox/message.ts";
import { timeOnce } from "./measure.ts";
import { verdict } from "./report.ts";
import { generateCheckouts, generateHistory, type Shape } from "./roots.ts";
import { asInstalled, BASE_ENV, idsIn, rootOf, SCRATCH, stateOf, withPerson } from "./scratch.ts";

const USUAL = {
  mailboxes: 200,
  messages: 2000,
  archived: 2000,
  history: 10_000,
  unclaimedEvery: 2,
};
const TENFOLD = {
  mail: { messages: 20_000 },
  mailboxes: { mailboxes: 2000 },
  archive: { archived: 20_000 },
  history: { history: 100_000 },
  all: { messages: 20_000, mailboxes: 2000, archived: 20_000, history: 100_000 },
};
const MOST_GROWTH = 12;
const LETTER = "--from repo-2 --to repo-0 --subject s --message m";
const JOB = "--scheduler cron --no-healthcheck";
const MCP_CALL = {
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "sent", arguments: {} },
};

/**
 * What each command is given, in an order in which each finds its work. The bulk moves come last.
 */
function linesFor(root: string): Record<string, () => string> {
  const owed = (): string => idsIn(root, "repo-0")[0];
  const own = "--repo repo-0";
  const many = (folder: Folder): string => idsIn(root, "repo-2", folder).join(" ");
  const order = (): string => idsIn(root, "repo-0", "orders/claimed")[0];
  const draft = (): string => listStaged(stateOf(root))[0];
  let answered = "";
  const lines = {
    "init": "",
    "setup": `${JOB} --yes`,
    "config set": "max_hops 9",
    "config unset": "max_hops",
    "sweep": "",
    "digest": "--all",
    "count": "",
    "prompt": "",
    "board": "",
    "stats": "",
    "doctor": "",
    "log": "",
    "config": "",
    "mailbox list": "",
    "help": "",
    "version": "",
    "demo": "",
    "completions": "bash",
    "complete": "messages 0",
    "search": "schema",
    "triage": "",
    "propose": "--all --check --host claude",
    "inbox": own,
    "sent": `--all ${own}`,
    "show": owed,
    "thread": owed,
    "drafts list": "",
    "drafts show": draft,
    "drafts explain": owed,
    "drafts reject": draft,
    "review": "",
    "drafts release": "--all",
    "schedule show": JOB,
    "schedule install": JOB,
    "schedule uninstall": "--scheduler cron",
    "hook install": "--host claude",
    "hook session-start": "--host claude",
    "hook news": "",
    "hook pre-tool-use": "",
    "hook uninstall": "--host claude",
    "mcp": "",
    "order send": LETTER,
    "order list": "--everywhere",
    "order claim": own,
    "order return": () => `${order()} ${own}`,
    "order done": () => `${idsIn(root, "repo-0", "orders")[0]} ${own}`,
    "approve": owed,
    "send": () => `--reply-to ${(answered = owed())} --message m ${own}`,
    "wait": () => answered,
    "retract": () => `${idsIn(root, "repo-1")[0]} --from ${senderOf(root, "repo-1")}`,
    "snooze": () => `${many("inbox")} --until 3d`,
    "reopen": () => many("archive"),
    "forward": () => `${idsIn(root, "repo-5")[0]} --to repo-0`,
    "mailbox retire": "repo-3 --to repo-0",
    "tidy": "",
    "done": "--older-than 1d --everywhere --yes",
  };
  return Object.fromEntries(
    Object.entries(lines)
      .map(([name, rest]) => [name, typeof rest === "string" ? () => rest : rest]),
  );
}

function senderOf(root: string, mailbox: string): string {
  return readMailbox(root, mailbox, { now: Date.now() }).messages.find(isDebt)!.header.from!;
}

/**
 * One run of each command on a root of its own, which they change. Twelve is far beyond the noise.
 */
async function timesOn(label: string, shape: Shape): Promise<Map<string, number>> {
  const root = rootOf(shape, `growth-${label}`);
  const home = `${SCRATCH}/home-${label}`;
  generateHistory(stateOf(root), shape, { decisions: true });
  generateCheckouts(home, 1, BASE_ENV);
  // With one message to a mailbox, that of repo-0 would be a notice.
  await timeOnce(asInstalled(root, `send ${LETTER}`));
  const times = new Map<string, number>();
  for (const [name, rest] of Object.entries(linesFor(root))) {
    let contender = asInstalled(root, `${name} ${rest()}`.trim());
    contender = { ...contender, cwd: `${home}/repo-0`, env: { ...contender.env, HOME: home } };
    if (name === "mcp") contender.input = `${JSON.stringify(MCP_CALL)}\n`;
    if (name === "triage" || name === "review") contender = withPerson(contender, "quit", "q");
    if (name === "drafts release" || name === "approve") {
      contender = withPerson(contender, "[y/N]", "y\n");
    }
    times.set(name, await timeOnce(contender));
  }
  const missing = commandsOf().filter(({ name }) => !times.has(name));
  if (missing.length > 0) throw new Error(`bench/growth.ts does not run "${missing[0].name}"`);
  return times;
}

export async function growthOfEveryCommand(): Promise<void> {
  await timesOn("warm-up", USUAL);
  const usual = await timesOn("usual", USUAL);
  const larger: [string, Map<string, number>][] = [];
  for (const [label, more] of Object.entries(TENFOLD)) {
    larger.push([label, await timesOn(label, { ...USUAL, ...more })]);
  }
  for (const [name, time] of usual) {
    const growths = larger.map(([, times]) => times.get(name)! / time);
    const figures = larger.map(([label], i) => `${label} ${growths[i].toFixed(1)}`).join(", ");
    verdict(
      name,
      `${time.toFixed(0)} ms; ${figures}`,
      `at most ${MOST_GROWTH} x`,
      Math.max(...growths) <= MOST_GROWTH,
    );
  }
}

import type { Command, Flag } from "./call.ts";

/** Flags that every command takes, before or after its name. */
export const PLACE_FLAGS: Record<string, Flag> = {
  root: { value: "DIR", help: "the mailbox root (CLAUDE_COORD_DIR; ~/.claude/coord)" },
  state: { value: "DIR", help: "the state folder (COORD_STATE_DIR)" },
  config: { value: "FILE", help: "the settings file (COORD_CONFIG)" },
};

const json: Flag = { help: "print JSON" };

const SEE: Command[] = [{
  name: "digest",
  summary: "who waits on whom, on one screen",
  about: "Measures the mail now and writes nothing.",
  flags: {
    since: { value: "DURATION", help: "how recent mail must be to be new (1d)" },
    all: { help: "list everything, not only what fits the screen" },
    json,
  },
  examples: [["", "what to open first"], ["--since 3d", "what is new after a weekend"]],
  load: () => import("./commands/digest.ts"),
}, {
  name: "count",
  summary: "pending mail and debt per mailbox, as TSV",
  about: "A line per mailbox with mail: name, pending, debt, and the oldest message's age in " +
    "days (- once a repository has claimed the mailbox, ? when unknown).",
  flags: { exclude: { value: "MAILBOX", help: "leave one mailbox out" }, json },
  examples: [["--exclude api", "everybody else's mail"]],
  ownsUsageErrors: true,
  load: () => import("./commands/count.ts"),
}];

const ACKNOWLEDGE: Command[] = [{
  name: "sweep",
  summary: "stage drafts and save the digest",
  about: "Reads every mailbox in a confined process, and changes none. It exits 1 if it failed, " +
    "2 on wrong settings, 3 without a root, 4 if partial, 5 if the ping was not accepted, and 6 " +
    "if another sweep is running.",
  flags: {
    check: { help: "print the plan and write nothing" },
    scheduled: { help: "ping the healthcheck and count as a sign of life" },
    quiet: { short: "q", help: "print only what went wrong" },
    json,
  },
  examples: [["", "sweep now"], ["--check", "see what a sweep would stage"]],
  ownsUsageErrors: true,
  load: () => import("./commands/sweep.ts"),
}, {
  name: "drafts list",
  summary: "the drafts that wait for your yes",
  flags: { json },
  examples: [["", "list them"]],
  load: () => import("./commands/drafts_list.ts"),
}, {
  name: "drafts show",
  summary: "the original, and the exact text to be sent",
  operands: "ID",
  examples: [["3f2a", "any unique start of an id will do"]],
  load: () => import("./commands/drafts_show.ts"),
}, {
  name: "drafts explain",
  summary: "why a message has a draft, or has none",
  operands: "MESSAGE",
  examples: [["9c1b", "by id, start of an id, or file name"]],
  load: () => import("./commands/drafts_explain.ts"),
}, {
  name: "drafts release",
  summary: "show drafts, ask once, and send them",
  about: "Needs a person at a terminal. No flag, variable or setting bypasses that.",
  operands: "[ID...]",
  flags: { all: { help: "every waiting draft" } },
  examples: [["3f2a", "release one"], ["--all", "release them all"]],
  load: () => import("./commands/drafts_release.ts"),
}, {
  name: "drafts reject",
  summary: "drop drafts for good",
  operands: "[ID...]",
  flags: { all: { help: "every waiting draft" } },
  examples: [["3f2a", "reject one"]],
  load: () => import("./commands/drafts_reject.ts"),
}, {
  name: "log",
  summary: "the audit trail",
  flags: { json },
  examples: [["| tail", "the latest events"]],
  load: () => import("./commands/log.ts"),
}];

const scheduler: Flag = {
  value: "NAME",
  help: "launchd, cron or systemd (this machine's usual one)",
};
const cron: Flag = { value: "EXPR", help: "five-field cron expression (the schedule setting)" };

const SET_UP: Command[] = [{
  name: "schedule install",
  summary: "sweep on a schedule, with an alarm if it stops",
  about: "Saves the schedule and the ping URL in the settings file, sets up the job, and runs it " +
    "once. It can be repeated, keeps other jobs, and changes nothing if it fails.",
  flags: {
    healthcheck: { value: "URL", help: "the ping URL; - reads it from stdin" },
    "no-healthcheck": { help: "install although nothing would notice its death" },
    cron,
    scheduler,
  },
  examples: [
    ["--healthcheck -", "at 9:00 and 14:00; paste the URL"],
    ["--cron '0 * * * *'", "change it to hourly"],
  ],
  load: () => import("./commands/schedule_install.ts"),
}, {
  name: "schedule show",
  summary: "print the job, and change nothing",
  flags: { cron, scheduler },
  examples: [["--scheduler launchd", "the plist that a Mac would get"]],
  load: () => import("./commands/schedule_show.ts"),
}, {
  name: "schedule uninstall",
  summary: "remove the job",
  flags: { scheduler },
  examples: [["", "other jobs and the settings stay"]],
  load: () => import("./commands/schedule_uninstall.ts"),
}, {
  name: "doctor",
  summary: "check the settings, the job and the mail",
  about: "Exits 1 on a fault. Every fault and warning comes with its remedy.",
  flags: { json },
  examples: [["", "is the sweeper alive?"]],
  load: () => import("./commands/doctor.ts"),
}, {
  name: "demo",
  summary: "try coord on sample mail in a temporary folder",
  examples: [["", "touches nothing else, and pings nothing"]],
  load: () => import("./commands/demo.ts"),
}, {
  name: "help",
  unlisted: true,
  summary: "help on a command",
  operands: "[COMMAND...]",
  examples: [["drafts release", "the same as drafts release --help"]],
  load: () => import("./commands/help.ts"),
}, {
  name: "version",
  unlisted: true,
  summary: "coord's version",
  examples: [["", "the same as --version"]],
  load: () => import("./commands/version.ts"),
}];

export const GROUPS: Record<string, Command[]> = {
  "See": SEE,
  "Acknowledge": ACKNOWLEDGE,
  "Set up": SET_UP,
};

export const COMMANDS: Command[] = Object.values(GROUPS).flat();

export function commandNamed(name: string): Command | undefined {
  return COMMANDS.find((command) => command.name === name);
}

export function subcommandsOf(word: string): Command[] {
  return COMMANDS.filter(({ name }) => name.startsWith(`${word} `));
}

export function flagsOf({ flags }: Command): Record<string, Flag> {
  return { ...flags, ...PLACE_FLAGS, help: { short: "h", help: "show this help" } };
}

import type { Command, Flag } from "../call.ts";
import { json, repo, SHELLS } from "../flags.ts";

const scheduler: Flag = {
  value: "NAME",
  choices: ["launchd", "cron", "systemd"],
  help: "launchd, cron or systemd (this machine's usual one)",
};
const JOB_FLAGS: Record<string, Flag> = {
  healthcheck: { value: "URL", help: "the ping URL; - reads it from stdin" },
  "no-healthcheck": { help: "install although nothing would notice its death" },
  cron: { value: "EXPR", help: "five-field cron expression (the schedule setting)" },
  scheduler,
};
const settings: Flag = { value: "FILE", help: "the agent's settings (~/.claude/settings.json)" };
const host: Flag = {
  value: "NAME",
  choices: ["claude", "codex", "gemini"],
  help: "claude, codex or gemini",
};
const preview: Flag = { help: "print the resulting file and write nothing" };

export const SET_UP: Command[] = [{
  name: "init",
  acts: true,
  summary: "create the root, and a mailbox per repository",
  about:
    "Without REPO, it claims the repository around this folder. It can be repeated. With --as, this " +
    "very folder answers to that mailbox, wherever it moves: for a renamed repository, a second one of a name, or a package.",
  operands: "[REPO...]",
  flags: { as: { value: "MAILBOX", help: "the mailbox that the folder answers to" } },
  examples: [["~/src/*", "a mailbox for each checkout"], ["--as api", "after mv api api-v2"]],
}, {
  name: "mailbox list",
  summary: "each mailbox, with its checkout",
  flags: { json },
  examples: [["", "claimed, unclaimed, gone or retired"]],
}, {
  name: "mailbox retire",
  acts: true,
  summary: "end a mailbox, such as a typo",
  about:
    `Only a person may. Later sends are refused. The archive stays, and "coord init --as" revives it.`,
  operands: "MAILBOX",
  flags: { to: { value: "MAILBOX", help: "its successor, which gets the pending mail" } },
  examples: [["biling --to billing", "forward its mail, and end it"]],
}, {
  name: "hook install",
  summary: "tell an agent of its mail",
  about: "Adds hooks and permissions to the agent's settings, and keeps everything else in them. " +
    "Without --host, Claude Code gets the mail's text in its system context.",
  flags: {
    host,
    "allow-send": { help: "let the agent send and archive without asking" },
    check: preview,
    "summary-only": { help: "leave showing the mail to the shell engine" },
    settings,
  },
  examples: [["--host claude", "for every repository"], [
    "--host codex --allow-send",
    "it may answer unasked",
  ]],
}, {
  name: "hook uninstall",
  summary: "remove what install added",
  flags: { host, check: preview, settings },
  examples: [["--host codex", "other hooks stay"]],
}, {
  name: "hook session-start",
  summary: "the hook that tells an agent of its mail",
  flags: {
    host,
    "summary-only": { help: "omit the mail, and write nothing under the root" },
    repo,
  },
  examples: [["--host claude", "see what an agent would be told"]],
  ownsUsageErrors: true,
}, {
  name: "hook news",
  summary: "the hook that tells of each new message once",
  flags: { host, repo },
  examples: [["< event.json", "silent unless there is any"]],
  ownsUsageErrors: true,
}, {
  name: "hook pre-tool-use",
  summary: "the hook that keeps an agent from deciding on drafts",
  about: "A guard against accidents, not a boundary.",
  flags: { host },
  examples: [["< call.json", "judge one tool call"]],
  ownsUsageErrors: true,
}, {
  name: "mcp",
  acts: true,
  summary: "serve this repository's mail to an agent over MCP",
  about:
    `A server on stdin and stdout. "coord hook install --host" prints the command that registers it.`,
  examples: [["", "an agent's client starts it"]],
}, {
  name: "schedule install",
  summary: "sweep on a schedule, with an alarm if it stops",
  about: "Saves the schedule and the ping URL in the settings file, sets up the job, and runs it " +
    "once. It can be repeated, keeps other jobs, and changes nothing if the job cannot run. " +
    "A URL that is not accepted never replaces an earlier one.",
  flags: JOB_FLAGS,
  examples: [
    ["--healthcheck -", "at 9:00 and 14:00; paste the URL"],
    ["--cron '0 * * * *'", "change it to hourly"],
  ],
}, {
  name: "schedule show",
  summary: "print the job, and change nothing",
  about: "It takes the flags of install. The ping URL is never part of the job.",
  flags: JOB_FLAGS,
  examples: [["--scheduler launchd", "the plist that a Mac would get"]],
}, {
  name: "schedule uninstall",
  summary: "remove the job",
  flags: { scheduler },
  examples: [["", "other jobs and the settings stay"]],
}, {
  name: "doctor",
  summary: "check the settings, the job and the mail",
  about: "Exits 1 on a fault. Every fault and warning comes with its remedy.",
  flags: { json },
  examples: [["", "is the sweeper alive?"]],
}, {
  name: "config",
  summary: "each effective setting, and where it comes from",
  about: `"coord config set" and "coord config unset" change one.`,
  flags: { json },
  examples: [["", "the ping URL is masked"]],
}, {
  name: "config set",
  acts: true,
  summary: "change a setting, keeping the file's comments",
  about:
    "A list is given as several values. A value of - is read from stdin, which keeps a secret out of your history.",
  operands: "KEY VALUE...",
  examples: [["ack_after 12h", "acknowledge sooner"], ["repos ~/src ~/work", "a list"]],
}, {
  name: "config unset",
  acts: true,
  summary: "give a setting its default again",
  operands: "KEY",
  examples: [["ack_after", "back to 1d"]],
}, {
  name: "complete",
  unlisted: true,
  summary: "the words that the completion scripts offer",
  operands: "KIND [PREFIX...]",
  examples: [["mailboxes", "or messages, archived, orders, drafts, keys"]],
}, {
  name: "completions",
  summary: "print a completion script for bash, zsh or fish",
  operands: "SHELL",
  choices: SHELLS,
  examples: [["bash >> ~/.bashrc", "for bash"], ["zsh >> ~/.zshrc", "for zsh, after compinit"]],
}, {
  name: "demo",
  summary: "try coord on sample mail in a temporary folder",
  examples: [["", "touches nothing else, and pings nothing"]],
}, {
  name: "help",
  unlisted: true,
  summary: "help on a command",
  operands: "[COMMAND...]",
  examples: [["drafts release", "the same as drafts release --help"]],
}, {
  name: "version",
  unlisted: true,
  summary: "coord's version",
  examples: [["", "the same as --version"]],
}];

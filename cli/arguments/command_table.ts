// Every command, with its flags and its help.
import { CLIENT_NAMES } from "../../core/clients.ts";
import type { Command, Flag } from "./call.ts";

type Rows = Record<string, Omit<Command, "name">>;

/** Flags that every command takes, before or after its name. */
export const PLACE_FLAGS: Record<string, Flag> = {
  root: { value: "DIR", help: "the mailbox root (CLAUDE_COORD_DIR; ~/.claude/coord)" },
  state: { value: "DIR", help: "the state folder (COORD_STATE_DIR)" },
  config: { value: "FILE", help: "the settings file (COORD_CONFIG)" },
};

const SHELLS = ["bash", "zsh", "fish"];

const json: Flag = { help: "print JSON" };
const check: Flag = { help: "print what would move, and move nothing" };
const repo: Flag = { value: "MAILBOX", help: "act as this mailbox; . is this repository" };
const onlyRepo: Flag = { value: "MAILBOX", help: "only this mailbox's; . is this repository" };
const from: Flag = { value: "MAILBOX", help: "the same as --repo" };

const host: Flag = {
  value: "NAME",
  choices: CLIENT_NAMES,
  help: CLIENT_NAMES.join(", "),
};

const hosts: Flag = {
  ...host,
  repeats: true,
  help: `${host.help}; several with commas`,
};

/** The flags that "send" and "order send" share. */
const LETTER_FLAGS: Record<string, Flag> = {
  to: {
    value: "MAILBOX",
    repeats: true,
    help: "the addressee, or @human; repeat it for a copy each",
  },
  subject: { value: "TEXT", help: "one line" },
  message: { value: "TEXT", help: "the body; with - or without it, stdin is read" },
  "message-file": { value: "FILE", help: "the body, from a file" },
  due: { value: "WHEN", help: "a deadline, such as 2h, fri or tomorrow 9am; now means blocked" },
  repo,
  from,
  create: { help: "create the addressee's mailbox if there is none" },
  draft: { help: "do not send it, but leave it for a person to release" },
};

const SEE: Rows = {
  digest: {
    summary: "who waits on whom, on one screen",
    about: "Measures the mail now and writes nothing.",
    flags: {
      since: { value: "WHEN", help: "what counts as new, such as 3d or yesterday (1d)" },
      all: { help: "list everything, not only what fits the screen" },
      open: { help: "show the page in your browser" },
      html: { help: "print a page for a browser" },
      json,
    },
    examples: [["", "what to open first"], ["--since 3d", "what is new after a weekend"]],
  },
  count: {
    summary: "pending mail and debt per mailbox, as TSV",
    about: "A line per mailbox with mail: name, pending, debt, and the oldest message's age in " +
      "days (- once a repository has claimed the mailbox, ? when unknown).",
    flags: { exclude: { value: "MAILBOX", help: "leave one mailbox out" }, json },
    examples: [["--exclude api", "everybody else's mail"]],
    isForPrograms: true,
    ownsUsageErrors: true,
  },
  prompt: {
    summary: "the debt as one integer, for a shell prompt",
    about: "Prints nothing at zero, and ? when the debt cannot be measured.",
    flags: {
      repo: { value: "MAILBOX", help: "only this mailbox's debt; . is this repository" },
      init: { value: "SHELL", choices: SHELLS, help: "print the snippet for zsh, bash or fish" },
    },
    examples: [["", "the replies owed"], ["--init zsh >> ~/.zshrc", "put it in the prompt"]],
  },
};

const DECIDE: Rows = {
  triage: {
    summary: "every open request on one screen; settle each with a key",
    about:
      "r replies, 1 to 9 choose an option, p has an answer drafted, y sends a draft, d closes, z snoozes, " +
      "f forwards, o opens the agent, and ? lists the rest. It works from any folder, and needs a person at a terminal.",
    operands: "[MESSAGE]",
    flags: { repo: onlyRepo },
    examples: [["", "the most urgent comes first"], ["3f2a", "start at this one"]],
  },
  propose: {
    summary: "have each repository's agent draft the answer",
    about:
      "Runs the agent at your cost, on a snapshot: a private copy of the mailbox's branch, which it can only read. The agent drafts an answer, or gives a verdict " +
      "on what the question needs instead. A second run tries to refute that. coord lists what it will run, " +
      `and asks once. Nothing is sent until you release it in "coord triage". It exits 1 if any run failed.`,
    operands: "[MESSAGE...]",
    flags: {
      all: { help: "the most urgent questions that have not been tried" },
      repo: onlyRepo,
      host,
      hint: { value: "TEXT", help: "tell the agent where to look, or what you want" },
      ref: { value: "REF", help: "read this branch, tag or commit instead" },
      model: { value: "NAME", help: "use this model instead of your usual one" },
      limit: { value: "N", help: "the most questions in one run (20)" },
      jobs: { value: "N", help: "how many run at once (4)" },
      yes: { help: "do not ask" },
      check: { help: "list what would run, and run nothing" },
      json,
    },
    examples: [["--all", "draft what can be drafted"], [
      "3f2a --hint 'see deploy/'",
      "try one again",
    ]],
  },
  approve: {
    code: "handle runApprove",
    acts: true,
    summary: "say yes to a request, so that its repository's agent does it",
    about:
      "A request is a question or an order. Only a person may approve one, after seeing its thread. It stays open until that agent replies, or says that the order is done.",
    operands: "MESSAGE",
    flags: {
      message: { value: "TEXT", help: "add your own words for that agent" },
      clear: { help: "take the approval back" },
      repo,
    },
    examples: [["3f2a", "show it, and ask"], ["3f2a --clear", "no longer"]],
  },
  snooze: {
    code: "handle runSnooze",
    acts: true,
    summary: "put a question or an order off; it stays open",
    about:
      "Only a person may do this. The request leaves triage until that time, or until a follow-up comes.",
    operands: "MESSAGE...",
    flags: {
      until: { value: "WHEN", help: "such as 3d, fri, tomorrow 9am or 2027-01-05" },
      clear: { help: "bring it back now" },
      repo,
    },
    examples: [["3f2a --until 3d", "for three days"], ["3f2a --clear", "no longer"]],
  },
  forward: {
    code: "handle runForward",
    acts: true,
    summary: "move a question or an order to another mailbox",
    about:
      "Only a person may do this. Its sender, text and age go with it, and the answer reaches the first sender.",
    operands: "MESSAGE",
    flags: {
      to: { value: "MAILBOX", help: "the new addressee" },
      message: { value: "TEXT", help: "add a note for them" },
      repo,
    },
    examples: [["3f2a --to billing", "the original is archived"]],
  },
  reopen: {
    code: "handle runReopen",
    acts: true,
    summary: "bring mail or an order back from the archive",
    about: "The answers that it had no longer count.",
    operands: "MESSAGE...",
    flags: { repo },
    examples: [["3f2a", "it is owed again"]],
  },
};

const DRAFTS: Rows = {
  sweep: {
    summary: "stage acknowledgements and save the digest",
    about:
      "Reads every mailbox, in a process that may neither change mail nor use the network. It exits 1 if it failed, " +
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
  },
  review: {
    code: "triage runReview",
    summary: "triage, with only what has a draft",
    about:
      "y sends the draft that is shown, e edits an agent's, x rejects it for good, and s skips. Needs a person at a terminal.",
    flags: { repo: onlyRepo },
    examples: [["", "the most urgent comes first"]],
  },
  "drafts list": {
    summary: "the drafts that wait for your yes",
    flags: { json },
    examples: [["", "list them"]],
  },
  "drafts show": {
    summary: "the exact text to be sent, its question and its evidence",
    operands: "ID",
    examples: [["3f2a", "any unique start of an id will do"]],
  },
  "drafts explain": {
    summary: "why a message has an acknowledgement, or has none",
    operands: "MESSAGE",
    examples: [["9c1b", "by id, start of an id, or file name"]],
  },
  "drafts release": {
    acts: true,
    summary: "show drafts, ask once, and send them",
    about: "Needs a person at a terminal. No flag, variable or setting bypasses that.",
    operands: "[ID...]",
    flags: { all: { help: "every acknowledgement; an agent's words must be read one by one" } },
    examples: [["3f2a", "release one"], ["--all", "release the acknowledgements"]],
  },
  "drafts reject": {
    acts: true,
    summary: "drop drafts for good",
    operands: "[ID...]",
    flags: {
      all: { help: "every waiting draft" },
      reason: { value: "TEXT", help: "why; an agent whose mail was held is told" },
    },
    examples: [["3f2a", "reject one"], ["3f2a --reason 'ask ops'", "and say why"]],
  },
  log: {
    summary: "who sent, released or moved what, and when",
    flags: { json },
    examples: [["| tail", "the latest events"]],
  },
};

const MAIL: Rows = {
  send: {
    acts: true,
    summary: "send a message, a reply or a broadcast",
    about: "The sender is the git repository around this folder. It prints the new message's id. " +
      "An answer ends its question. Whatever you write in the open thread of your own request is a follow-up. " +
      "Once that thread has ended, say whether you ask again or send a notice.",
    flags: {
      ...LETTER_FLAGS,
      "reply-to": { value: "MESSAGE", help: "answer this message" },
      broadcast: { help: "tell every repository" },
      "no-reply-expected": { help: "send a notice, which is no debt" },
      "reply-expected": { help: "with --reply-to: ask again, or with --keep-open ask back" },
      option: { value: "TEXT", repeats: true, help: "an answer to choose from; up to nine" },
      wait: { help: "wait for the answer, and print it" },
      timeout: { value: "DURATION", help: "with --wait: how long (for ever)" },
      choice: {
        value: "N",
        help: "with --reply-to: answer with this option, by its number or its text",
      },
      "keep-open": {
        help: "with --reply-to: an interim reply, after which the question is still owed",
      },
    },
    examples: [
      ["--to api --subject 'Which port?' < body.md", "ask"],
      ["--reply-to 3f2a --message 8443", "answer"],
      ["--to @human --subject 'Ship?' --option yes --option no --wait", "ask the person"],
    ],
  },
  inbox: {
    summary: "this repository's mail, debt first",
    flags: { repo, deliver: { help: "mark broadcasts seen and archive acknowledgements" }, json },
    examples: [["", "look, and change nothing"], ["--repo api", "look at another mailbox"]],
  },
  show: {
    code: "read runShow",
    summary: "one message, wherever it lies",
    operands: "MESSAGE",
    flags: { repo, json },
    examples: [["3f2a", "by id, start of an id, or file name"]],
  },
  thread: {
    code: "read runThread",
    summary: "a message with its replies and forwards",
    about:
      "It looks in every mailbox and archive. A reply from the shell engine, the older shell scripts that can share the mail, names no message. It is joined by its subject, and marked as a guess.",
    operands: "MESSAGE",
    flags: { repo, json },
    examples: [["3f2a", "oldest first"]],
  },
  search: {
    summary: "find mail by its words, archives included",
    about: "Every word must be in the subject or the body, in any case. Without words, it lists.",
    operands: "[WORD...]",
    flags: {
      from: { value: "MAILBOX", help: "only from this sender" },
      to: { value: "MAILBOX", help: "only to this mailbox" },
      repo: { value: "MAILBOX", help: "only from or to this mailbox; . is this repository" },
      owed: { help: "only questions that are still owed" },
      since: { value: "WHEN", help: "only mail this recent, such as 3d or yesterday" },
      json,
    },
    examples: [["staging port", "newest first"], ["--owed --to api", "all that api owes"]],
  },
  sent: {
    code: "read runSent",
    summary: "what became of this repository's questions",
    flags: { all: { help: "also those that have ended" }, repo, from, json },
    examples: [["", "what it still waits for"]],
  },
  wait: {
    code: "read runWait",
    summary: "wait for the answer to a question, and print it",
    about:
      "It follows a forward, and of several questions prints each answer as it comes. It exits 1 on a time-out, or if a question ends without an answer.",
    operands: "MESSAGE...",
    flags: { timeout: { value: "DURATION", help: "how long to wait (for ever)" }, repo, json },
    examples: [["3f2a --timeout 10m", "for ten minutes at the most"]],
  },
  done: {
    acts: true,
    summary: "close mail or an order without answering it",
    about:
      "It moves to the archive. --older-than spares what is snoozed or approved or has a deadline, and unread answers.",
    operands: "[MESSAGE...]",
    flags: {
      all: { help: "everything in this inbox, debt too" },
      "older-than": { value: "DURATION", help: "threads that have been idle this long; asks once" },
      everywhere: { help: "with --older-than: in every mailbox" },
      yes: { help: "with --older-than: do not ask" },
      check,
      repo,
    },
    examples: [["3f2a", "close one"], ["--older-than 30d --everywhere", "clear the backlog"]],
  },
  retract: {
    code: "handle runRetract",
    acts: true,
    summary: "un-send your own pending message or broadcast",
    about:
      "An agent's open session is told. If the message was a question's only answer, that question is owed again.",
    operands: "MESSAGE",
    flags: { repo, from },
    examples: [["3f2a", "it moves to the archive"]],
  },
};

const WORK: Rows = {
  board: {
    summary: "each repository's status, mail, orders and tree",
    about:
      "A repository is free with no debt, no unread answer, no order, no unlanded work, a clean tree, and a STATE.md " +
      `that holds "<!-- status: done -->" or deferred; the others are planned, in-progress and ` +
      "blocked. Unknown is never free. A blocker is listed before those who wait for it. In a pipe, the headings are those that the older shell scripts print.",
    flags: { plan: { help: "print key=value lines for a program that opens tabs" }, json },
    examples: [["", "who can take more work?"]],
  },
  "order send": {
    acts: true,
    summary: "queue work for a repository",
    flags: LETTER_FLAGS,
    examples: [["--to api --subject 'Add paging' < task.md", "prints its id"]],
  },
  "order list": {
    summary: "pending and taken orders, with their ages",
    flags: { repo, everywhere: { help: "in every mailbox" }, json },
    examples: [["--everywhere", "the whole queue"]],
  },
  "order claim": {
    acts: true,
    summary: "take an order or an approved question, and show it",
    about:
      "It then belongs to this worktree, until it is done or returned. If several agents try to take it, exactly one wins.",
    operands: "[ID]",
    flags: { repo },
    examples: [["", "the oldest pending one"]],
  },
  "order done": {
    acts: true,
    summary: "say that an order is done, and archive it",
    operands: "ID",
    flags: { message: { value: "TEXT", help: "tell the order's sender" }, repo },
    examples: [["3f2a", "it is finished"], ["3f2a --message 'In 2.4'", "and its sender is told"]],
  },
  "order return": {
    acts: true,
    summary: "give back an order or a question that was taken",
    operands: "ID",
    flags: { repo },
    examples: [["3f2a", "it is pending again"]],
  },
  tidy: {
    code: "done runTidy",
    acts: true,
    summary: "archive old notices and acknowledgements",
    about:
      "It never archives a question, an order, an answer, or anything in a mailbox that no repository has claimed.",
    flags: { "older-than": { value: "DURATION", help: "how old they must be (14d)" }, check },
    examples: [["--check", "see what would go"]],
  },
  stats: {
    summary: "how much mail there is, and how long answers take",
    about: "It also counts the drafted answers that you sent as they were, edited or rejected.",
    flags: { json },
    examples: [["", "is unanswered mail a real problem?"]],
  },
};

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
const settings: Flag = {
  value: "FILE",
  help: "the file for the hooks; the client's other files lie beside it",
};
const preview: Flag = { help: "print the resulting file and write nothing" };

const SET_UP: Rows = {
  setup: {
    acts: true,
    summary: "set up mailboxes, agents and the schedule in one go",
    about:
      "Finds the repositories under the folders and the installed agents, shows its plan, and asks. " +
      "It can be repeated, and a step that fails leaves the others standing.",
    operands: "[FOLDER...]",
    flags: {
      host: { ...hosts, help: `only these agents: ${host.help}` },
      sending: {
        value: "HOW",
        choices: ["free", "ask", "hold"],
        help: "agents send mail: free, ask or hold",
      },
      healthcheck: JOB_FLAGS.healthcheck,
      "no-healthcheck": JOB_FLAGS["no-healthcheck"],
      scheduler,
      yes: { help: "ask nothing" },
      check: { help: "show the plan, and change nothing" },
      undo: { help: "take back all but mail, state and settings" },
    },
    examples: [["~/src", "for every repository in there"], ["--undo", "before you remove coord"]],
  },
  init: {
    acts: true,
    summary: "create the root, and a mailbox per repository",
    about:
      "It claims each repository that you name, or all in a folder such as ~/src, or else this one. It can be repeated. With --as, the " +
      "folder gets the mailbox of that name, and keeps it if it is moved. Use that for a renamed repository, for two repositories of one name, or for a package in a monorepo.",
    operands: "[REPO...]",
    flags: {
      as: { value: "MAILBOX", help: "the mailbox that the folder answers to" },
      about: { value: "TEXT", help: "one line on what this repository knows, for those who ask" },
      branch: {
        value: "BRANCH",
        mayBeEmpty: true,
        help: `the branch that drafts read and work lands in; "" for the default`,
      },
      "orders-on": { value: "MACHINE", help: "with sync: the one machine that takes its orders" },
      force: { help: "with --orders-on: take them from a machine that is gone" },
    },
    examples: [["~/src", "a mailbox for each checkout"], ["--as api", "after mv api api-v2"]],
  },
  "mailbox list": {
    summary: "each mailbox, with its checkout",
    flags: { json },
    examples: [["", "claimed, unclaimed, gone or retired"]],
  },
  "mailbox retire": {
    acts: true,
    summary: "end a mailbox, such as a typo",
    about:
      `Only a person may do this. Later sends are refused. The archive stays, and "coord init --as" revives it.`,
    operands: "MAILBOX",
    flags: { to: { value: "MAILBOX", help: "its successor, which gets the pending mail" } },
    examples: [["biling --to billing", "forward its mail, and end it"]],
  },
  "hook install": {
    summary: "tell an agent of its mail",
    about:
      "Adds hooks and permissions to the agent's settings, and keeps everything else in them. " +
      "Without --host, that is Claude Code.",
    flags: {
      host: hosts,
      "allow-send": { help: "let the agent send and archive without asking" },
      check: preview,
      "summary-only": { help: "give only counts, since another hook lists the mail" },
      settings,
    },
    examples: [["--host claude", "for every repository"], [
      "--host codex --allow-send",
      "it may answer unasked",
    ]],
  },
  "hook uninstall": {
    summary: "remove what install added",
    flags: { host: hosts, check: preview, settings },
    examples: [["--host codex", "other hooks stay"]],
  },
  "hook session-start": {
    code: "hook_session_start",
    summary: "the hook that tells an agent of its mail",
    flags: {
      host,
      "summary-only": { help: "name no message, and write nothing under the root" },
      repo,
    },
    examples: [["--host claude", "see what an agent would be told"]],
    ownsUsageErrors: true,
  },
  "hook news": {
    code: "hook_news",
    summary: "the hook that tells of each new message once",
    flags: { host, repo },
    examples: [["< event.json", "silent unless there is any"]],
    ownsUsageErrors: true,
  },
  "hook pre-tool-use": {
    code: "hook_pre_tool_use",
    summary: "the hook that keeps an agent from deciding on drafts",
    about: "It stops accidents. It does not stop an agent that sets out to get past it.",
    flags: { host },
    examples: [["< call.json", "judge one tool call"]],
    ownsUsageErrors: true,
  },
  mcp: {
    acts: true,
    summary: "serve this repository's mail to an agent over MCP",
    about: `A server on stdin and stdout. "coord setup" registers it with each agent.`,
    examples: [["", "an agent's client starts it"]],
  },
  "schedule install": {
    summary: "sweep on a schedule, with an alarm if it stops",
    about:
      "Saves the schedule and the ping URL in the settings file, sets up the job, and runs it " +
      "once. It can be repeated, keeps other jobs, and changes nothing if the job cannot run. " +
      "A URL that is not accepted never replaces an earlier one.",
    flags: JOB_FLAGS,
    examples: [
      ["--healthcheck -", "at 9:00 and 14:00; paste the URL"],
      ["--cron '0 * * * *'", "change it to hourly"],
    ],
  },
  "schedule show": {
    summary: "print the job, and change nothing",
    about: "It takes the flags of install. The ping URL is never part of the job.",
    flags: JOB_FLAGS,
    examples: [["--scheduler launchd", "the plist that a Mac would get"]],
  },
  "schedule uninstall": {
    summary: "remove the job",
    flags: { scheduler },
    examples: [["", "other jobs and the settings stay"]],
  },
  doctor: {
    summary: "check the settings, the job and the mail",
    about: "Exits 1 on a fault. Every fault and warning comes with its remedy.",
    flags: { json },
    examples: [["", "is the sweeper alive?"]],
  },
  config: {
    summary: "each effective setting, and where it comes from",
    about: `"coord config set" and "coord config unset" change one.`,
    flags: { json },
    examples: [["", "secret URLs are masked"]],
  },
  "config set": {
    acts: true,
    summary: "change a setting, keeping the file's comments",
    about:
      "A list is given as several values, with -- before any that looks like a flag. A value of - is read from stdin, which keeps a secret out of your history.",
    operands: "KEY VALUE...",
    examples: [["ack_after 12h", "acknowledge sooner"], ["repos ~/src ~/work", "a list"]],
  },
  "config unset": {
    acts: true,
    summary: "give a setting its default again",
    operands: "KEY",
    examples: [["ack_after", "back to 1d"]],
  },
  complete: {
    code: "completions runComplete",
    isForPrograms: true,
    unlisted: true,
    summary: "the words that the completion scripts offer",
    operands: "KIND [PREFIX...]",
    examples: [["mailboxes", "or messages, archived, orders, drafts, keys"], [
      "line -- send --to a",
      "what Tab offers there",
    ]],
  },
  completions: {
    summary: "print a completion script for bash, zsh or fish",
    operands: "SHELL",
    choices: SHELLS,
    examples: [["bash >> ~/.bashrc", "for bash"], ["zsh >> ~/.zshrc", "for zsh, after compinit"]],
  },
  demo: {
    summary: "try coord on sample mail in a temporary folder",
    examples: [["", "touches nothing else, and pings nothing"]],
  },
  help: {
    unlisted: true,
    summary: "help on a command",
    operands: "[COMMAND...]",
    flags: { all: { help: "list every command" } },
    examples: [["drafts release", "the same as drafts release --help"], ["--all", "every command"]],
  },
  version: {
    code: "help runVersion",
    unlisted: true,
    summary: "coord's version",
    examples: [["", "the same as --version"]],
  },
};

export const GROUPS: Record<string, Rows> = {
  "See": SEE,
  "Decide": { ...DECIDE, ...DRAFTS },
  "Mail": MAIL,
  "Plan work": WORK,
  "Set up": SET_UP,
};

const ROWS: Rows = Object.assign({}, ...Object.values(GROUPS));

export function commandNamed(name: string): Command | undefined {
  return Object.hasOwn(ROWS, name) ? { name, ...ROWS[name] } : undefined;
}

export function commandsOf(rows: Rows = ROWS): Command[] {
  return Object.entries(rows).map(([name, row]) => ({ name, ...row }));
}

export function subcommandsOf(word: string): Command[] {
  return commandsOf().filter(({ name }) => name.startsWith(`${word} `));
}

const page: Flag = { value: "N", help: "inside an agent, which page of a long output" };

export function flagsOf({ flags, acts, isForPrograms }: Command): Record<string, Flag> {
  const paging: Record<string, Flag> = acts || isForPrograms ? {} : { page };
  return { ...flags, ...PLACE_FLAGS, ...paging, help: { short: "h", help: "show this help" } };
}

/**
 * Each command's first word with its summary. A word with subcommands has their names as its
 * summary.
 */
export function firstWords(commands: Command[]): [word: string, summary: string][] {
  return [...Map.groupBy(commands, ({ name }) => name.split(" ")[0])].map(([word, members]) => [
    word,
    members.map(({ name, summary }) => name === word ? `${summary};` : `${name.split(" ")[1]},`)
      .join(" ").slice(0, -1),
  ]);
}

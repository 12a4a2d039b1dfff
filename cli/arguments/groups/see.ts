import type { Command } from "../call.ts";
import { json, SHELLS } from "../flags.ts";

export const SEE: Command[] = [{
  name: "digest",
  summary: "who waits on whom, on one screen",
  about: "Measures the mail now and writes nothing.",
  flags: {
    since: { value: "DURATION", help: "how recent mail must be to be new (1d)" },
    all: { help: "list everything, not only what fits the screen" },
    open: { help: "show the page in your browser" },
    html: { help: "print a page for a browser" },
    json,
  },
  examples: [["", "what to open first"], ["--since 3d", "what is new after a weekend"]],
}, {
  name: "count",
  summary: "pending mail and debt per mailbox, as TSV",
  about: "A line per mailbox with mail: name, pending, debt, and the oldest message's age in " +
    "days (- once a repository has claimed the mailbox, ? when unknown).",
  flags: { exclude: { value: "MAILBOX", help: "leave one mailbox out" }, json },
  examples: [["--exclude api", "everybody else's mail"]],
  ownsUsageErrors: true,
}, {
  name: "prompt",
  summary: "the debt as one integer, for a shell prompt",
  about: "Prints nothing at zero, and ? when the debt cannot be measured.",
  flags: {
    repo: { value: "MAILBOX", help: "only this mailbox's debt; . is this repository" },
    init: { value: "SHELL", choices: SHELLS, help: "print the snippet for zsh, bash or fish" },
  },
  examples: [["", "the replies owed"], ["--init zsh >> ~/.zshrc", "put it in the prompt"]],
}];

import type { Command } from "../call.ts";
import { repo } from "../flags.ts";

export const DECIDE: Command[] = [{
  name: "triage",
  summary: "answer, close, snooze or forward each owed question",
  about:
    "r replies (e in your editor), d closes, z snoozes, f forwards, a releases its draft, u undoes, " +
    "s skips, q quits. It works from any folder, and needs a person at a terminal.",
  flags: { repo: { value: "MAILBOX", help: "only this mailbox's; . is this repository" } },
  examples: [["", "the longest wait comes first"]],
}, {
  name: "snooze",
  acts: true,
  summary: "put a question off; it stays owed",
  about: "Only a person may. The digest folds it until its time, and then shows it as returned.",
  operands: "MESSAGE...",
  flags: {
    until: { value: "WHEN", help: "a duration, or a date as YYYY-MM-DD" },
    clear: { help: "bring it back now" },
    repo,
  },
  examples: [["3f2a --until 3d", "for three days"], ["3f2a --clear", "no longer"]],
}, {
  name: "forward",
  acts: true,
  summary: "move a question to the mailbox that can answer it",
  about:
    "Only a person may. Its sender, text and age go with it, and the answer reaches the first sender.",
  operands: "MESSAGE",
  flags: { to: { value: "MAILBOX", help: "the new addressee" }, repo },
  examples: [["3f2a --to billing", "the original is archived"]],
}, {
  name: "reopen",
  acts: true,
  summary: "move mail from the archive back to its inbox",
  operands: "MESSAGE...",
  flags: { repo },
  examples: [["3f2a", "it is owed again"]],
}];

import type { Command } from "../call.ts";
import { check, from, json, LETTER_FLAGS, repo } from "../flags.ts";

export const MAIL: Command[] = [{
  name: "send",
  acts: true,
  summary: "send a message, a reply or a broadcast",
  about: "The sender is the git repository around this folder. It prints the new message's id. " +
    "A reply archives the original. On your own message, --reply-to sends a follow-up.",
  flags: {
    ...LETTER_FLAGS,
    "reply-to": { value: "MESSAGE", help: "answer this message" },
    broadcast: { help: "tell every repository" },
    "no-reply-expected": { help: "send a notice, which is no debt" },
    "reply-expected": { help: "make a reply ask for an answer in turn" },
  },
  examples: [
    ["--to api --subject 'Which port?' < body.md", "ask"],
    ["--reply-to 3f2a --message 8443", "answer"],
  ],
}, {
  name: "inbox",
  summary: "this repository's mail, debt first",
  flags: { repo, deliver: { help: "mark broadcasts seen and archive acknowledgements" }, json },
  examples: [["", "look, and change nothing"], ["--repo api", "look at another mailbox"]],
}, {
  name: "show",
  summary: "one message, wherever it lies",
  operands: "MESSAGE",
  flags: { repo, json },
  examples: [["3f2a", "by id, start of an id, or file name"]],
}, {
  name: "thread",
  summary: "a message with its replies and forwards",
  about:
    "It looks in every mailbox and archive. A reply of the shell engine's is joined by its subject, and marked as a guess.",
  operands: "MESSAGE",
  flags: { repo, json },
  examples: [["3f2a", "oldest first"]],
}, {
  name: "search",
  summary: "find mail by its words, archives included",
  about: "Every word must be in the subject or the body, in any case. Without words, it lists.",
  operands: "[WORD...]",
  flags: {
    from: { value: "MAILBOX", help: "only from this sender" },
    to: { value: "MAILBOX", help: "only to this mailbox" },
    repo: { value: "MAILBOX", help: "only from or to this mailbox; . is this repository" },
    owed: { help: "only questions that are still owed" },
    since: { value: "DURATION", help: "only mail this recent" },
    json,
  },
  examples: [["staging port", "newest first"], ["--owed --to api", "all that api owes"]],
}, {
  name: "sent",
  summary: "what became of this repository's questions",
  flags: { all: { help: "also those that have ended" }, repo, from, json },
  examples: [["", "what it still waits for"]],
}, {
  name: "wait",
  summary: "wait for the answer to a question, and print it",
  about:
    "It follows a forward. It exits 1 on a time-out, or if the question ends without an answer.",
  operands: "MESSAGE",
  flags: { timeout: { value: "DURATION", help: "how long to wait (for ever)" }, repo, json },
  examples: [["3f2a --timeout 10m", "for ten minutes at the most"]],
}, {
  name: "done",
  acts: true,
  summary: "archive mail without answering it",
  operands: "[MESSAGE...]",
  flags: {
    all: { help: "everything in this inbox, debt too; does not ask" },
    "older-than": { value: "DURATION", help: "everything this old, debt too; asks once" },
    everywhere: { help: "with --older-than: in every mailbox" },
    yes: { help: "with --older-than: do not ask" },
    check,
    repo,
  },
  examples: [["3f2a", "close one"], ["--older-than 30d --everywhere", "clear the backlog"]],
}, {
  name: "retract",
  acts: true,
  summary: "un-send your own pending message or broadcast",
  operands: "MESSAGE",
  flags: { repo, from },
  examples: [["3f2a", "it moves to the archive"]],
}];

import type { Command } from "../call.ts";
import { check, from, json, LETTER_FLAGS, repo } from "../flags.ts";

export const MAIL: Command[] = [{
  name: "send",
  summary: "send a message, a reply or a broadcast",
  about: "The sender is the git repository around this folder. It prints the new message's id. " +
    "A reply archives the original.",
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
  flags: { json },
  examples: [["3f2a", "by id, start of an id, or file name"]],
}, {
  name: "done",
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
  summary: "un-send your own pending message or broadcast",
  operands: "MESSAGE",
  flags: { from },
  examples: [["3f2a", "it moves to the archive"]],
}];

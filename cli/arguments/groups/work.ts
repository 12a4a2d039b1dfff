import type { Command } from "../call.ts";
import { check, json, LETTER_FLAGS, repo } from "../flags.ts";

export const WORK: Command[] = [{
  name: "board",
  summary: "each repository's status, mail, orders and tree",
  about: "ORDRE is pending orders, and FLY claimed ones. A repository is free with no debt, no " +
    `order, no claim, a clean tree, and a STATE.md that holds "<!-- status: done -->" or deferred; ` +
    "the others are planned, in-progress and blocked. Unknown is never free. In the plan, " +
    "ledig is free, ukjent is unknown, and antall is their number.",
  flags: { plan: { help: "print key=value lines for a program that opens tabs" }, json },
  examples: [["", "who can take more work?"]],
}, {
  name: "order send",
  acts: true,
  summary: "queue work for a repository",
  flags: LETTER_FLAGS,
  examples: [["--to api --subject 'Add paging' < task.md", "prints its id"]],
}, {
  name: "order list",
  summary: "pending and claimed orders, with their ages",
  flags: { repo, everywhere: { help: "in every mailbox" }, json },
  examples: [["--everywhere", "the whole queue"]],
}, {
  name: "order claim",
  acts: true,
  summary: "take an order, and show it",
  about: "Of several that claim one order, exactly one wins. Nothing expires a claim.",
  operands: "[ID]",
  flags: { repo },
  examples: [["", "the oldest pending one"]],
}, {
  name: "order done",
  acts: true,
  summary: "archive an order",
  operands: "ID",
  flags: { message: { value: "TEXT", help: "tell the order's sender" }, repo },
  examples: [["3f2a", "it is finished"], ["3f2a --message 'In 2.4'", "and its sender is told"]],
}, {
  name: "order return",
  acts: true,
  summary: "give a claimed order back",
  operands: "ID",
  flags: { repo },
  examples: [["3f2a", "it is pending again"]],
}, {
  name: "tidy",
  acts: true,
  summary: "archive old notices and acknowledgements",
  about: "Never debt, orders, answers, or anything in a mailbox that no repository has claimed.",
  flags: { "older-than": { value: "DURATION", help: "how old they must be (14d)" }, check },
  examples: [["--check", "see what would go"]],
}, {
  name: "stats",
  summary: "how much mail there is, and how long answers take",
  flags: { json },
  examples: [["", "is unanswered mail a real problem?"]],
}];

import type { Command } from "../call.ts";
import { json } from "../flags.ts";

export const ACKNOWLEDGE: Command[] = [{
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
}, {
  name: "review",
  summary: "release, reject or skip each draft, with one key",
  about:
    "y releases, x rejects for good, s skips, t triages its question, v shows the whole original, q quits. " +
    "Needs a person at a terminal.",
  examples: [["", "the longest wait comes first"]],
}, {
  name: "drafts list",
  summary: "the drafts that wait for your yes",
  flags: { json },
  examples: [["", "list them"]],
}, {
  name: "drafts show",
  summary: "the original, and the exact text to be sent",
  operands: "ID",
  examples: [["3f2a", "any unique start of an id will do"]],
}, {
  name: "drafts explain",
  summary: "why a message has a draft, or has none",
  operands: "MESSAGE",
  examples: [["9c1b", "by id, start of an id, or file name"]],
}, {
  name: "drafts release",
  acts: true,
  summary: "show drafts, ask once, and send them",
  about: "Needs a person at a terminal. No flag, variable or setting bypasses that.",
  operands: "[ID...]",
  flags: { all: { help: "every waiting draft" } },
  examples: [["3f2a", "release one"], ["--all", "release them all"]],
}, {
  name: "drafts reject",
  acts: true,
  summary: "drop drafts for good",
  operands: "[ID...]",
  flags: { all: { help: "every waiting draft" } },
  examples: [["3f2a", "reject one"]],
}, {
  name: "log",
  summary: "the audit trail",
  flags: { json },
  examples: [["| tail", "the latest events"]],
}];

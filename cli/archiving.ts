// What "done", "tidy" and "retract" share.
import { exactDuration, shortAge } from "../core/duration.ts";
import { EXIT } from "../core/errors.ts";
import { table } from "../core/table.ts";
import { counted } from "../core/words.ts";
import type { Aged } from "../mail/aged.ts";
import { close, type CloseOptions } from "../mail/close.ts";
import { roleOf } from "../mail/inbox.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import { print, stdoutScreen, warn } from "./terminal/output.ts";
import { progress } from "./terminal/progress.ts";
import { say } from "./terminal/say.ts";
import type { Workspace } from "./workspace.ts";

export function listCandidates(messages: Message[]): void {
  if (messages.length === 0) return;
  const columns = [
    { title: "ID" },
    { title: "AGE", align: "right" as const },
    { title: "MAILBOX", elastic: true },
    { title: "KIND" },
    { title: "SUBJECT", elastic: true },
  ];
  const rows = messages.map((message) => [
    messageId(message),
    shortAge(message.age),
    message.mailbox,
    roleOf(message),
    message.header.subject ?? "",
  ]);
  print(table(columns, rows, stdoutScreen()));
}

/** Prints the measured age of every candidate, and what was skipped. Returns the exit code so far. */
export function announceAged(
  { candidates, unmeasurable, unreadable }: Aged,
  olderThan: number,
): number {
  listCandidates(candidates);
  say(
    `${counted(candidates.length, "message")} older than ${exactDuration(olderThan)}; ` +
      `${unmeasurable} skipped as unmeasurable.`,
  );
  for (const { path, reason, remedy } of unreadable) {
    warn(`skipped ${path}: ${reason}; ${remedy}`);
  }
  return unreadable.length > 0 ? EXIT.partial : EXIT.ok;
}

export interface ArchiveOptions extends Workspace, Pick<CloseOptions, "event"> {
  check?: boolean;
}

/** Archives and reports, or with `check` only says that it did not. Returns the exit code. */
export function archive(messages: Message[], { check, ...options }: ArchiveOptions): number {
  if (check) {
    say("Nothing was moved (--check).");
    return EXIT.ok;
  }
  using moving = progress("Archiving");
  const { archived, failures, unrecorded } = close(messages, {
    ...options,
    ...moving,
    now: Date.now(),
  });
  const verb = options.event === "retracted" ? "Retracted" : "Archived";
  const owed = options.event === "closed" ? archived.filter(isDebt).length : 0;
  say(`${verb} ${counted(archived.length, "message")}${owed > 0 ? `, ${owed} unanswered` : ""}.`);
  failures.forEach(warn);
  if (unrecorded) warn(`the audit trail does not record this: ${unrecorded}`);
  return failures.length > 0 ? EXIT.failed : EXIT.ok;
}

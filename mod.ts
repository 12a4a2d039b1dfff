/**
 * The read-only surface of coord: measure a folder of agents' mail, and change nothing.
 *
 * Releasing a draft is not here. A library cannot tell that a person said yes, and a confirm
 * callback would be a way around the terminal.
 *
 * @example Count a root's debt, and see what a sweep would stage.
 * ```ts
 * import assert from "node:assert/strict";
 * import { buildDigest, count, DEFAULT_POLICY, planDrafts, scan, search, thread } from "@coord/coord";
 *
 * const root = Deno.makeTempDirSync();
 * for (const name of ["api", "web"]) Deno.mkdirSync(`${root}/${name}/inbox`, { recursive: true });
 * Deno.writeTextFileSync(`${root}/api/.origin`, "/src/api\n");
 * Deno.writeTextFileSync(
 *   `${root}/api/inbox/20261201T090000Z-port.md`,
 *   "---\nfrom: web\nto: api\nsubject: Which port?\n---\n",
 * );
 * const now = Date.parse("2026-12-10T09:00:00Z");
 *
 * assert.equal(count(root, { now }).mailboxes[0].debt, 1);
 *
 * const [question] = search(root, { now, words: ["PORT"] }).messages;
 * assert.equal(thread(root, question.file, { now }).messages.length, 1);
 *
 * const mail = scan(root, { now });
 * const { stage } = planDrafts(mail, { staged: [], intents: [], settlings: [] }, DEFAULT_POLICY);
 * assert.deepEqual(stage.map(({ to, action }) => [to, action]), [["web", "overdue"]]);
 *
 * const drafts = { staged: null, withdrawn: null, deferred: null, waiting: 0 };
 * const digest = buildDigest(mail, { policy: DEFAULT_POLICY, since: 86_400_000, drafts });
 * assert.equal(digest.mailboxes[0].waiting[0].age_seconds, 9 * 86_400);
 *
 * Deno.removeSync(root, { recursive: true });
 * ```
 *
 * @module
 */

export { type Complaint, CoordError, type ErrorFacts } from "./core/errors.ts";
export type { Measured } from "./core/measured.ts";

export type { Header, WrittenAt } from "./mailbox/front_matter.ts";
export { messageId } from "./mailbox/id.ts";
export { type Address, type Folder, type Kind, kindOf, type Message } from "./mailbox/message.ts";
export type { Mailbox, ScanOptions } from "./mailbox/inboxes.ts";
export type { Claim, Orders } from "./mailbox/order_queue.ts";
export type { PendingMail } from "./mailbox/scan.ts";
export type { Presence } from "./mailbox/presence.ts";
export type { Retirement } from "./mailbox/retirement.ts";
export type { Skipped } from "./mailbox/read_folder.ts";

export { type FullScanOptions, type Scan, scan } from "./questions/from_inboxes.ts";
export type { LogEntry } from "./workspace/state/log.ts";
export { type Found, search, type SearchQuery } from "./mail/read/search.ts";
export { type Conversation as Thread, thread, type ThreadMessage } from "./mail/read/thread.ts";

export { type Count, count, type CountOptions, type MailboxCount } from "./count/count.ts";

export { type Stats, stats, type StatsOptions } from "./count/stats.ts";

export type { StagedAcknowledgement as Examined } from "./drafts/acknowledgements/examine.ts";
export type { Intent } from "./drafts/acknowledgements/staging.ts";
export { type Plan, planDrafts } from "./drafts/acknowledgements/plan.ts";
export { type Queue, readQueue } from "./drafts/acknowledgements/queue.ts";
export { DEFAULT_POLICY, type Policy } from "./workspace/settings/policy.ts";
export type { AcknowledgementDraft as Draft } from "./drafts/acknowledgements/due.ts";
export type { Action } from "./drafts/acknowledgements/select.ts";
export type { StagedFile } from "./drafts/acknowledgements/staging.ts";
export type { Prepared } from "./workspace/state/prepared.ts";
export type { Snooze } from "./workspace/state/snoozes.ts";
export type { WrittenTally } from "./workspace/state/written_tally.ts";
export type { WrittenCounts } from "./drafts/summary.ts";
export type { Settling } from "./workspace/state/settlings.ts";

export { buildDigest, type DigestOptions } from "./sweeper/digest/build.ts";
export type * from "./sweeper/digest/types.ts";
export type { Liveness } from "./sweeper/liveness.ts";
export { liveness, type LivenessOptions } from "./sweeper/liveness.ts";

export { type Board, board, type BoardOptions, type BoardRow } from "./mail/board/board.ts";
export type { Status } from "./mail/board/status.ts";
export type { Tree } from "./mail/board/tree.ts";

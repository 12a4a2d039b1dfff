import { Drafting } from "../../agents/proposing/drafting.ts";
import { planProposals, type ProposalPlan } from "../../agents/proposing/plan.ts";
import {
  asCoordError,
  type Complaint,
  failure,
  failureAfter,
  sentenceOf,
} from "../../core/errors.ts";
import { required } from "../../core/measured.ts";
import { parseSnooze } from "../../core/moment.ts";
import type { Account } from "../../core/program.ts";
import { dayAndTime } from "../../core/time.ts";
import { counted, someOf } from "../../core/words.ts";
import { reject, release } from "../../drafts/decide.ts";
import type { Listed, Row, Scope } from "../../drafts/triage_rows.ts";
import { findingsToPass, recordIfTaken } from "../../drafts/written/findings.ts";
import { approve, unapprove } from "../../mail/handle/approve.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import type { GuardedWorkspace } from "../../mail/handle/lock_threads.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { acceptWork, sendBack } from "../../mail/handle/settle_work.ts";
import { snooze } from "../../mail/handle/snooze.ts";
import { reply } from "../../mail/send/reply.ts";
import { answeredMailbox } from "../../mail/send/route.ts";
import type { Attended } from "../../mail/who/consent.ts";
import { heldIn } from "../../mail/who/follow_ups.ts";
import { existingMailbox } from "../../mail/who/identify.ts";
import { requirePerson } from "../../mail/who/rights.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import type { Message } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { changedSince } from "../../questions/changes.ts";
import { statusesOf } from "../../questions/from_history.ts";
import { hasEnded } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { countedRequests, endingClause } from "../../questions/wording.ts";
import { notifyOfSent } from "../../sweeper/notify.ts";
import { type ProgressOptions, warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import { attemptText } from "../views/propose_view.ts";
import { List } from "./list.ts";
import { dropUnsent, editKeyFor, editKeysOf } from "./unsent.ts";

/** What a decision did, in the words of the closing summary. */
export type Outcome =
  | "replied"
  | "replied, but not archived"
  | "released"
  | "rejected"
  | "acknowledged"
  | "closed"
  | "snoozed"
  | "approved"
  | "accepted"
  | "sent back"
  | "forwarded";

/** A status message about the last thing that happened. */
export interface Remark {
  text: string;
  isWarning?: boolean;
}

// About how long a person needs to stop a key press that is already under way.
const REACTION_TIME = 500;
const MOST_AT_ONCE = 1000;

/**
 * Refuses an act on a request that has ended, or whose thread has changed, since its row was read.
 */
function requireAsShown(
  workspace: Workspace,
  shown: Pick<Listed, "threads" | "heldIds">,
  now: Threads,
  messages: Message[],
): void {
  const ended = messages.filter((one) => !hasEnded(shown.threads.statusOf(one))).map(now.statusOf)
    .find(hasEnded);
  if (ended) throw failure(`${messageId(ended.message)} was handled meanwhile`, "");
  const linked = now.linkedTo(messages);
  const isNewlyHeld = heldIn(workspace, now, linked).some(({ id }) => !shown.heldIds.has(id));
  if (isNewlyHeld || changedSince(shown.threads, now, linked).length > 0) {
    throw failure("its thread has just changed, so nothing was done", "look again");
  }
}

function countedRows(rows: Row[]): string {
  const requests = rows.flatMap(({ thread }) => thread?.request ?? []);
  return requests.length > 0 ? countedRequests(requests) : counted(rows.length, "notice");
}

/**
 * One triage session: the list, and the decisions that the person makes on it. Each decision takes
 * effect at once.
 */
export class Session {
  readonly list: List;
  readonly drafting: Drafting;
  readonly workspace: Attended;
  remarks: Remark[] = [];
  /** Whether any decision could not be carried out. */
  hasFailed = false;
  readonly #decisions: { outcome: Outcome; ids: string[] }[] = [];
  /** How many of the latest decisions could not be undone. The next undo skips them. */
  #notUndoable = 0;
  #changedAt = -Infinity;
  #isDue = false;

  constructor(
    workspace: Workspace,
    readonly account: Account,
    scope: Scope,
    watched?: ProgressOptions,
  ) {
    requirePerson(workspace, "triage");
    // `confirm` always says yes, since the screen has already shown everything, and the key was the
    // confirmation.
    this.workspace = {
      ...workspace,
      confirm: () => true,
      warn: (complaint) => this.warn(complaint),
    };
    this.list = new List(this.workspace, scope, watched);
    warnOfGaps(
      this.workspace,
      this.list.listed.mail.skipped.filter(({ unreadable }) => unreadable),
    );
    this.drafting = new Drafting(this.workspace, {
      onEnd: (attempt) => {
        const { question, outcome, reason, verdict } = attempt;
        const text = `${messageId(question)} in ${question.mailbox}: ${
          attemptText({ ...attempt, draft: undefined })
        }`;
        this.remarks = [{
          text: reason && !verdict ? `${text}: ${reason}` : text,
          isWarning: outcome === "failed",
        }];
        this.#isDue = true;
      },
    });
  }

  say(text: string, isWarning?: boolean): void {
    if (!this.remarks.some((remark) => remark.text === text)) {
      this.remarks.push({ text, isWarning });
    }
  }

  warn(complaint: Complaint): void {
    this.say(sentenceOf(complaint), true);
  }

  /** Whether the current row changed so recently that a key was probably meant for the old one. */
  get isUnsettled(): boolean {
    return Math.abs(this.workspace.clock() - this.#changedAt) < REACTION_TIME;
  }

  /**
   * Reads the mail again if it has changed, and tells the person what happened to the current row.
   * Returns whether anything was read or has changed.
   */
  follow(isDue: boolean = this.#isDue): boolean {
    const { list } = this;
    const before = list.current;
    try {
      const isOutOfDate = isDue || list.isOutOfDate();
      this.#isDue = false;
      const hasChanged = isOutOfDate ? list.refresh() : list.followLandings();
      if (!hasChanged || before === undefined) return isOutOfDate;
      this.#changedAt = this.workspace.clock();
      if (before.id !== list.current?.id) this.say(this.#fateOf(before), true);
      else if (before.written?.id === list.current.written?.id) {
        this.say("This has just changed.", true);
      }
    } catch (thrown) {
      this.warn(failureAfter("the list is as it was", thrown));
    }
    return true;
  }

  #fateOf({ id, thread, unlanded }: Row): string {
    if (unlanded) {
      const isMerged = this.list.landings.of(unlanded.thread)?.state === "merged";
      return isMerged ? `The work for ${id} has landed.` : `${id} was handled meanwhile.`;
    }
    const [status] = statusesOf(this.workspace, thread ? [thread.request] : []);
    if (status === undefined || status.state === "waiting") return `The draft of ${id} is gone.`;
    return status.state === "snoozed"
      ? `${id} was snoozed meanwhile.`
      : `${id} was handled meanwhile${endingClause(status)}.`;
  }

  /**
   * Carries out a decision, provided that the rows are still as they were shown. Returns whether it
   * succeeded.
   */
  async #act(
    rows: Row[],
    act: (workspace: GuardedWorkspace) => Promise<[Outcome, string]>,
  ): Promise<boolean> {
    const shown = { threads: rows[0].threads, heldIds: this.list.listed.heldIds };
    const beforeAct: GuardedWorkspace["beforeAct"] = (now, messages) =>
      requireAsShown(this.workspace, shown, now, messages);
    const ids = rows.map(({ id }) => id);
    try {
      const [outcome, text] = await act({ ...this.workspace, beforeAct });
      this.remarks.unshift({ text });
      this.#decisions.push({ outcome, ids });
      this.#notUndoable = 0;
      for (const id of ids) this.list.selected.delete(id);
    } catch (thrown) {
      this.hasFailed = true;
      this.follow(true);
      const error = asCoordError(thrown);
      if (!this.remarks.some(({ text }) => text.startsWith(error.problem))) this.warn(error);
      return false;
    }
    this.#showOwnAct();
    return true;
  }

  #showOwnAct(): void {
    try {
      this.list.refresh({ keepsHandled: true });
    } catch (thrown) {
      this.warn(asCoordError(thrown));
    }
  }

  /**
   * The mailbox that a reply would go to. It throws if no reply can be sent, so that the person
   * does not type one in vain.
   */
  addresseeOf({ thread, unlanded, mailbox }: Row): string {
    return unlanded ? mailbox : answeredMailbox(this.workspace, thread!.request);
  }

  reply(row: Row, { body, choice }: { body: string; choice?: number }): Promise<boolean> {
    return this.#act([row], async (workspace) => {
      const replied = await reply(workspace, { mailbox: row.mailbox }, {
        reference: row.id,
        body,
        choice,
        inPerson: true,
      });
      for (const key of choice === undefined ? [row.id, editKeyFor(row.id)] : []) {
        dropUnsent(workspace, key);
      }
      recordIfTaken(
        workspace,
        row.finding?.file,
        ({ options }) => options.some((one) => body.includes(one)),
      );
      const text = `Sent to ${mailboxTitle(replied.reply.mailbox)} as ${messageId(replied.reply)}.`;
      return [replied.isUnfinished ? "replied, but not archived" : "replied", text];
    });
  }

  sendBack(row: Row, words: string): Promise<boolean> {
    return this.#act([row], async (workspace) => {
      await sendBack(workspace, row.id, words);
      dropUnsent(workspace, row.id);
      return ["sent back", `Sent back to ${row.mailbox}; Tab shows where to go.`];
    });
  }

  accept(row: Row): Promise<boolean> {
    return this.#act([row], async (workspace) => {
      await acceptWork(workspace, row.id);
      return ["accepted", `Accepted ${row.id} as it is; u undoes that.`];
    });
  }

  /** Sends a row's drafted text, or with `body` the person's edit of it. */
  release(row: Row, body?: string): Promise<boolean> {
    return this.#act([row], async () => {
      const [{ reply, isUnfinished }] = await release(this.workspace, [row.written!], {
        edit: body,
      });
      // If the draft was sent unedited, a saved edit of it is kept.
      for (const key of body === undefined ? [] : editKeysOf(row.written!)) {
        dropUnsent(this.workspace, key);
      }
      return [
        isUnfinished ? "replied, but not archived" : "released",
        `Sent to ${mailboxTitle(reply.mailbox)} as ${messageId(reply)}.`,
      ];
    });
  }

  async acknowledge(row: Row): Promise<boolean> {
    const draft = row.acknowledgement!;
    const isDone = await this.#act([row], async () => {
      const [{ reply }] = await release(this.workspace, [draft]);
      const sent = `Acknowledged to ${draft.to} as ${messageId(reply)}.`;
      return ["acknowledged", `${sent} The question is still owed.`];
    });
    if (isDone && this.list.current?.id === row.id) this.list.moveTo(this.list.at + 1);
    return isDone;
  }

  /** Rejects the draft that a row shows. */
  reject(row: Row, reason?: string): Promise<boolean> {
    return this.#act([row], async () => {
      const draft = (row.written ?? row.acknowledgement)!;
      await reject(this.workspace, [draft], { reason });
      dropUnsent(this.workspace, `${draft.id}-reason`);
      const next = row.written && row.thread ? "; p has another drafted" : "";
      return ["rejected", `Rejected ${draft.id}${next}.`];
    });
  }

  /**
   * Carries out a decision on each group of rows in turn. If one fails, the earlier ones stand, and
   * can be undone.
   */
  async #actOnEach(
    rows: Row[],
    outcome: Outcome,
    groups: Row[][],
    act: (workspace: GuardedWorkspace, group: Row[]) => Promise<unknown>,
    text: string,
  ): Promise<boolean> {
    const done: Row[] = [];
    const isDone = await this.#act(rows, async (workspace) => {
      for (const group of groups) {
        await act(workspace, group);
        done.push(...group);
      }
      return [outcome, text];
    });
    if (!isDone && done.length > 0) {
      this.#decisions.push({
        outcome,
        ids: done.map(({ id }) => id),
      });
    }
    return isDone;
  }

  close(rows: Row[]): Promise<boolean> {
    const byMailbox = [...Map.groupBy(rows, ({ mailbox }) => mailbox).values()];
    return this.#actOnEach(rows, "closed", byMailbox, async (workspace, group) => {
      const complaints: Complaint[] = [];
      const closing = { references: group.map(({ id }) => id) };
      const watchful = {
        ...workspace,
        warn: (complaint: Complaint) => void complaints.push(complaint),
      };
      const { archived = [] } = await closeMail(watchful, { mailbox: group[0].mailbox }, {
        closing,
      });
      if (archived.length < group.length) {
        throw failure(
          complaints[0]?.problem ?? `${group[0].id} was handled meanwhile`,
          complaints[0]?.remedy ?? "",
        );
      }
      complaints.forEach(workspace.warn);
    }, `Closed ${countedRows(rows)}; u undoes that.`);
  }

  /**
   * Snoozes rows until a typed time. A bare number means days. It throws if the time is not
   * understood.
   */
  snooze(rows: Row[], typed: string): Promise<boolean> {
    const text = typed.trim();
    const when = /^\d*$/.test(text) ? `${text || 1}d` : text.replace(/^[dw]$/, "1$&");
    const until = required(
      parseSnooze(when, this.workspace.clock(), this.workspace.unknownZone),
      "nothing was snoozed",
    );
    return this.#act(rows, async (workspace) => {
      await snooze(workspace, undefined, { references: rows.map(({ id }) => id), until });
      return ["snoozed", `Snoozed ${countedRows(rows)} until ${dayAndTime(until)}.`];
    });
  }

  /** Forwards rows to a typed mailbox. It throws if there is no such mailbox. */
  forward(rows: Row[], typed: string): Promise<boolean> {
    const to = existingMailbox(readNames(this.workspace.root), typed.trim());
    const text = `Forwarded ${countedRows(rows)} to ${mailboxTitle(to)}.`;
    return this.#actOnEach(
      rows,
      "forwarded",
      rows.map((row) => [row]),
      async (workspace, [{ id, finding }]) => {
        const findings = findingsToPass(finding);
        const { copy } = await forward(workspace, undefined, { reference: id, to, findings });
        await notifyOfSent(workspace, [copy], this.account.env);
        recordIfTaken(workspace, finding?.file, (verdict) => verdict.to === to);
      },
      text,
    );
  }

  approve(rows: Row[]): Promise<boolean> {
    const mailboxes = someOf([...new Set(rows.map(({ mailbox }) => mailbox))], 3);
    const what = rows.length > 1 ? ` ${countedRows(rows)}` : "";
    return this.#actOnEach(
      rows,
      "approved",
      rows.map((row) => [row]),
      async (workspace, [{ id, finding }]) => {
        await approve(workspace, undefined, { reference: id });
        recordIfTaken(workspace, finding?.file, ({ kind }) => kind === "change");
      },
      `Approved${what} for ${mailboxes}; Tab shows where to go, and u undoes that.`,
    );
  }

  /** Plans a drafting run for every question that has no draft. */
  planAll(): Promise<ProposalPlan> {
    const { account, list: { scope: { mailbox } } } = this;
    const request = { references: [], account, limit: MOST_AT_ONCE };
    return planProposals(this.workspace, mailbox === undefined ? undefined : { mailbox }, request);
  }

  /** Plans a drafting run for each row. It throws if there is no agent, or no run can start. */
  async plan(rows: Row[]): Promise<ProposalPlan> {
    const references = rows.map(({ id }) => id);
    const plan = await planProposals(this.workspace, undefined, {
      references,
      account: this.account,
    });
    const [{ source }] = plan.runs;
    if (!plan.runs.some(({ source }) => source.known)) {
      required(source, "no agent can be started");
    }
    return plan;
  }

  propose({ agent, runs }: ProposalPlan, hint: string): void {
    const { drafting, list } = this;
    const begun = runs.filter(({ question }) => !drafting.busy.has(messageId(question)));
    drafting.run(begun, { agent: agent!, hint: hint.trim() || undefined });
    for (const { question } of runs) list.selected.delete(messageId(question));
    this.say(`${agent!.name} is drafting ${counted(begun.length, "answer")}; you can go on.`);
  }

  /** Undoes the last close, snooze, approval or acceptance, and moves the cursor to its row. */
  async undo(): Promise<void> {
    const last = this.#decisions.at(-1 - this.#notUndoable);
    if (last === undefined) return this.say("There is nothing to undo.");
    const { outcome, ids: references } = last;
    try {
      if (outcome === "closed") await reopen(this.workspace, undefined, references);
      else if (outcome === "snoozed") await snooze(this.workspace, undefined, { references });
      else if (outcome === "accepted") await acceptWork(this.workspace, references[0], false);
      else if (outcome === "approved") {
        for (const reference of references) await unapprove(this.workspace, undefined, reference);
      } else if (outcome === "rejected") throw failure("a rejection cannot be undone", "");
      else throw failure("sent mail cannot be recalled", "");
    } catch (thrown) {
      this.#notUndoable++;
      const { problem } = asCoordError(thrown);
      return this.warn({ problem, remedy: "another u undoes what came before it" });
    }
    this.#decisions.splice(-1 - this.#notUndoable, 1);
    this.#showOwnAct();
    this.list.goTo(references[0]);
    this.say(
      `Undone: ${someOf(references, 2)} ${
        references.length > 1 ? "are" : "is"
      } no longer ${outcome}.`,
    );
  }

  /** Whether a reply was sent but its question could not be archived. */
  get isUnfinished(): boolean {
    return this.#decisions.some(({ outcome }) => outcome === "replied, but not archived");
  }

  summary(): string {
    const counts = [...Map.groupBy(this.#decisions, ({ outcome }) => outcome)].map((
      [outcome, all],
    ) => `${all.flatMap(({ ids }) => ids).length} ${outcome}`);
    const { scope, all: rows } = this.list;
    const left = scope.onlyDrafts ? counted(rows.length, "draft") : rows.length;
    return `${[...counts, `${left} left`].join(", ")}.`;
  }
}

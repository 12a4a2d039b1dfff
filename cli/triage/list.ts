import { evidenceIn } from "../../drafts/code/evidence.ts";
import {
  type Listed,
  readRows,
  type Row,
  type Scope,
  threadMessagesOf,
} from "../../drafts/triage_rows.ts";
import { versionOf } from "../../drafts/written/examine.ts";
import { type Work, workIn } from "../../mail/board/work.ts";
import type { Unlanded } from "../../mail/landing/ended_work.ts";
import { folded } from "../../mail/read/search.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { isPending, pathOf } from "../../mailbox/message.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { changedSince } from "../../questions/changes.ts";
import { checked } from "../../workspace/state/check_state.ts";
import type { ProgressOptions, Workspace } from "../../workspace/workspace.ts";
import { diskMark, markOf } from "./disk_mark.ts";
import { Landings } from "./landings.ts";

/** Whether every word is in a row's names, its subject or its id. */
function fitsFilter(
  { id, mailbox, thread, unlanded, written, notice }: Row,
  words: string[],
): boolean {
  const { from = "", subject = "" } = ((thread ?? unlanded?.thread)?.request ?? notice)?.header ??
    { from: written?.to, subject: written?.subject };
  const text = folded(`${id} ${mailboxTitle(mailbox)} ${from} ${subject}`);
  return words.every((word) => text.includes(word));
}

/**
 * Triage's list: its rows, cursor, filter and selection. When the mail on disk changes, the cursor
 * stays on the same row.
 */
export class List {
  /** The rows that match the filter. */
  rows: Row[] = [];
  at = 0;
  filter = "";
  readonly selected = new Set<string>();
  /**
   * The ids of the rows that are new or changed since the list was opened, and that the cursor has
   * not visited since.
   */
  readonly unvisited = new Set<string>();
  listed: Listed;
  /** The rows of `listed`, and after them the work that has not landed. */
  all: Row[] = [];
  readonly landings: Landings;
  /** The mailbox under the board's cursor. The cursor stays on it when the order changes. */
  #chosen?: string;
  #board?: Work[];
  #mark: string;
  #fileMark = "";

  constructor(readonly workspace: Workspace, public scope: Scope, watched?: ProgressOptions) {
    this.#mark = diskMark(
      workspace,
      listMailboxes(checked(workspace).root).map((name) => ({ name })),
    );
    this.listed = readRows(workspace, scope, watched);
    this.landings = new Landings(workspace);
    this.landings.update(this.listed.work.ended);
    this.#gatherRows();
  }

  get #unlanded(): Unlanded[] {
    return this.listed.work.ended.flatMap((thread) => {
      const landing = this.landings.of(thread);
      return landing && landing.state !== "merged" ? [{ thread, landing }] : [];
    });
  }

  #gatherRows(): void {
    const { rows, work: { threads } } = this.listed;
    const work = this.scope.onlyDrafts ? [] : this.#unlanded.map((unlanded): Row => {
      const { request } = unlanded.thread;
      return { id: messageId(request), mailbox: request.mailbox, unlanded, threads };
    });
    this.all = [...rows, ...work];
    if (this.#board) this.#chosen = this.#board[this.onBoard]?.mailbox;
    this.#board = undefined;
    this.setFilter(this.filter);
  }

  /** Asks git about some more of the work. Returns whether the current row has changed by that. */
  followLandings(): boolean {
    const before = this.current;
    if (!this.landings.update(this.listed.work.ended)) return false;
    this.#gatherRows();
    return before?.id !== this.current?.id ||
      before?.unlanded?.landing !== this.current?.unlanded?.landing;
  }

  get current(): Row | undefined {
    return this.rows[this.at];
  }

  /** The board's rows. They are computed on first use, since ranking them reads archives. */
  get board(): Work[] {
    this.#board ??= workIn(
      this.listed.mail,
      this.listed.threads,
      this.#unlanded.map(({ thread }) => thread),
    ).filter(({ mailbox }) => (this.scope.mailbox ?? mailbox) === mailbox);
    return this.#board;
  }

  get onBoard(): number {
    return Math.max(0, this.board.findIndex(({ mailbox }) => mailbox === this.#chosen));
  }

  set onBoard(at: number) {
    this.#chosen = this.board[Math.max(0, Math.min(at, this.board.length - 1))]?.mailbox;
  }

  /** Whether nothing is left to decide. The board is then shown instead of the list. */
  get isEmptied(): boolean {
    return this.all.length === 0 && this.landings.waiting === 0 && !this.scope.onlyDrafts;
  }

  /**
   * The rows that a key such as d or z acts on: the selected questions, or else the current one.
   */
  get targets(): Row[] {
    const selected = this.rows.filter(({ id }) => this.selected.has(id));
    return selected.length > 0 ? selected : this.current?.thread ? [this.current] : [];
  }

  /**
   * The modification times of the current row's files. Editing a file in place does not change its
   * folder's time.
   */
  #currentFiles(): string {
    const { current: row, workspace: { root } } = this;
    return markOf([
      ...row ? threadMessagesOf(row).filter(isPending).map((one) => pathOf(root, one)) : [],
      ...row?.written ? [row.written.file.path] : [],
    ]);
  }

  moveTo(at: number): void {
    this.at = Math.max(0, Math.min(at, this.rows.length - 1));
    this.unvisited.delete(this.current?.id ?? "");
    this.#fileMark = this.#currentFiles();
  }

  /** Reads the files that the next row cites, so that moving there need not wait for git. */
  readAhead(): void {
    const next = this.rows[this.at + 1];
    const draft = next?.finding ?? next?.written;
    if (draft) evidenceIn(draft.file.body, draft.code);
  }

  /** Moves the cursor to a row. Returns false if the row is not listed. */
  goTo(id: string | undefined): boolean {
    const at = this.rows.findIndex((row) => row.id === id);
    if (at >= 0) this.moveTo(at);
    return at >= 0;
  }

  toggle(): void {
    const { id, thread } = this.current ?? {};
    if (thread && !this.selected.delete(id!)) this.selected.add(id!);
    this.moveTo(this.at + 1);
  }

  setFilter(filter: string): void {
    const later = this.rows.slice(this.at);
    const words = folded(filter).split(/\s+/).filter(Boolean);
    this.filter = filter;
    this.rows = words.length === 0 ? this.all : this.all.filter((row) => fitsFilter(row, words));
    const places = new Map(this.rows.map(({ id }, at) => [id, at]));
    // A row that the filter hides is deselected, so that no key acts on it unseen.
    for (const id of this.selected) if (!places.has(id)) this.selected.delete(id);
    const next = later.find(({ id }) => places.has(id));
    this.moveTo(next ? places.get(next.id)! : later.length > 0 ? Infinity : 0);
  }

  isOutOfDate(): boolean {
    const { workspace, listed: { mail, snoozeEnds } } = this;
    return snoozeEnds.some((end) => end <= workspace.clock()) ||
      this.#currentFiles() !== this.#fileMark ||
      diskMark(workspace, mail.mailboxes) !== this.#mark;
  }

  /**
   * Reads the mail again. Returns whether the cursor is now on another row, or its row has changed.
   */
  refresh({ keepsHandled }: { keepsHandled?: boolean } = {}): boolean {
    const { workspace, current: before, listed: { threads: earlier } } = this;
    const wasEdited = this.#currentFiles() !== this.#fileMark;
    // The mark is taken before the mail is read, so that no change is missed. A new mailbox or
    // outbox then causes one extra reading.
    this.#mark = diskMark(workspace, this.listed.mail.mailboxes);
    this.listed = readRows(workspace, this.scope, keepsHandled ? { earlier } : {});
    this.landings.update(this.listed.work.ended);
    const { threads } = this.listed;
    const listed = threads.linkedTo(
      this.listed.rows.flatMap(({ thread }) => thread?.request ?? []),
    );
    const changed = new Set(
      threads.linkedTo(changedSince(earlier, threads, listed)).map(messageId),
    );
    for (const id of changed) {
      this.unvisited.add(id);
      this.selected.delete(id);
    }
    this.#gatherRows();
    const draftsOf = (row?: Row): string =>
      `${row?.id} ${
        row?.written && versionOf(row.written)
      } ${row?.acknowledgement?.text} ${row?.finding?.file.id} ${row?.finding?.outdated} ${
        row?.unlanded && [row.unlanded.landing.commit, row.unlanded.thread.messages.length]
      }`;
    return wasEdited || changed.has(before?.id ?? "") ||
      draftsOf(before) !== draftsOf(this.current);
  }
}

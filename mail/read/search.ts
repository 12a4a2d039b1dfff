import { decodeText } from "../../core/decode.ts";
import { readInto, statIfPresent } from "../../core/files.ts";
import { atLeast } from "../../core/measured.ts";
import { didYouMean } from "../../core/nearest.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { ALL_FOLDERS, gapsOf, PENDING_FOLDERS, readHistory } from "../../mailbox/history.ts";
import type { ScanOptions } from "../../mailbox/inboxes.ts";
import { everyMailbox, isRepositoryMailbox } from "../../mailbox/kinds.ts";
import {
  isQuestion,
  latestFirst,
  MAX_MESSAGE_BYTES,
  type Message,
  pathOf,
  relativePath,
} from "../../mailbox/message.ts";
import { ageOf } from "../../mailbox/names.ts";
import type { ReadOptions, Skipped } from "../../mailbox/read_folder.ts";
import { readNames } from "../../mailbox/root.ts";
import { readAround, statusesOf } from "../../questions/from_history.ts";
import { readRecorded } from "../../questions/recorded.ts";
import { isOwedMessage, type MailStatus } from "../../questions/status.ts";
import {
  type ProgressOptions,
  requireRoot,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { existingMailbox, identify } from "../who/identify.ts";

// How much of each file the reading threads fetch in advance. Most messages are shorter than this.
const USUAL_BYTES = 8192;

/** What {@link search} looks for. Every part that is given must hold. */
export interface SearchQuery {
  /** Each must be in the subject or the body, in any case and any normal form. */
  words?: string[];
  /** The sender. */
  from?: string;
  /** The mailbox that holds it. */
  to?: string;
  /** A mailbox that is either the sender or the holder. */
  involving?: string;
  /** Only questions that are owed. */
  owed?: boolean;
  /** The greatest age, in milliseconds. */
  since?: number;
  /**
   * The state folder. Without its log, a question that is answered but not yet archived is owed.
   */
  state?: string;
}

/** The result of {@link search}. */
export interface Found {
  /** Newest first. */
  messages: Message[];
  /** The files that could not be read, or whose unknown age cannot be compared with `since`. */
  skipped: Skipped[];
}

// Combining marks that change with case, and are therefore ignored: the dot of an i in Turkish and
// Lithuanian, and Greek accents.
const MARKS_OF_CASE = /(?<=[IJ]\p{M}*)\u0307|(?<=\p{sc=Greek})\p{M}+/gu;

/**
 * A text in a form that ignores case and Unicode normal form. It ends in upper case, since Greek
 * has two lower-case sigmas.
 */
export function folded(text: string): string {
  const isAscii = !/[\u0080-\uffff]/.test(text);
  return isAscii
    ? text.toUpperCase()
    : text.normalize("NFKD").toLowerCase().toUpperCase().replace(MARKS_OF_CASE, "").normalize(
      "NFKC",
    );
}

/**
 * Returns a test for whether a file holds all the words. An unreadable file passes, so that the
 * caller reports it.
 */
function textFilter(root: string, words: string[]): ReadOptions["wanted"] {
  const buffer = new Uint8Array(MAX_MESSAGE_BYTES);
  const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
  return (address, { isFile, start }) => {
    const path = pathOf(root, address);
    try {
      // Opening a FIFO would block.
      if (!isFile && !statIfPresent(path)?.isFile) return false;
      const text = decodeText(start && start.length < USUAL_BYTES ? start : readInto(buffer, path));
      // Most files fail here, before their front matter is parsed.
      if (!holdsAll(folded(text))) return false;
      const { header: { subject = "" }, bodyStart } = parseFrontMatter(text);
      return holdsAll(folded(`${subject}\n${text.slice(bodyStart)}`));
    } catch {
      return true;
    }
  };
}

/** Finds mail in every inbox, archive and order queue. It changes nothing. */
export function search(root: string, options: SearchQuery & ScanOptions): Found {
  const { now, from, to, involving, owed, since, state } = options;
  const names = readNames(root);
  const words = (options.words ?? []).map(folded);
  const hasWords = words.length > 0 ? textFilter(root, words) : undefined;
  const history = readHistory(root, {
    ...options,
    mailboxes: everyMailbox(names.all).filter((name) => to === undefined || names.same(name, to)),
    folders: owed ? ["inbox"] : ALL_FOLDERS,
    bytes: hasWords && USUAL_BYTES,
    wanted: (address, entry) =>
      (since === undefined || !atLeast(ageOf(address.file, now), since + 1)) &&
      (hasWords?.(address, entry) ?? true),
  });
  const fitting = history.messages.concat(owed ? [] : history.copies).filter((message) => {
    const { unreadable, mailbox, header } = message;
    return !unreadable && (!owed || isQuestion(message)) &&
      (from === undefined || names.same(header.from, from)) &&
      (involving === undefined ||
        [header.from, mailbox].some((name) => names.same(name, involving)));
  });
  const recorded = owed ? readRecorded({ root, state }) : {};
  const { threads } = readAround(
    root,
    owed ? fitting : [],
    { now, ...recorded },
    PENDING_FOLDERS,
  );
  const matches = owed ? fitting.filter((one) => isOwedMessage(threads.statusOf(one))) : fitting;
  const undated = since === undefined
    ? []
    : matches.flatMap(({ age, ...address }) =>
      age.known ? [] : [{ path: relativePath(address), reason: age.reason }]
    );
  return {
    messages: matches.filter(({ age }) => since === undefined || age.known).sort(latestFirst),
    skipped: [...gapsOf(history), ...recorded.logGaps ?? [], ...undated],
  };
}

/** `search`, where a mistyped mailbox is an error rather than no match. */
export function searchMail(
  workspace: Workspace,
  actor: Actor | undefined,
  query: SearchQuery & ProgressOptions,
): { statuses: MailStatus[]; skipped: Skipped[] } {
  const names = requireRoot(workspace);
  if (query.to !== undefined && isRepositoryMailbox(query.to)) existingMailbox(names, query.to);
  const involving = actor && identify(workspace, actor).mailbox;
  const found = search(workspace.root, { ...query, ...scanOptionsOf(workspace, query), involving });
  // A sender need not have a mailbox, so an unknown name gets a warning only if nothing was found.
  if (
    query.from !== undefined && found.messages.length === 0 && names.find(query.from) === undefined
  ) {
    workspace.warn({
      problem: `there is no mailbox "${query.from}"`,
      remedy: didYouMean(query.from, names.all, "check its name"),
    });
  }
  warnOfGaps(workspace, found.skipped);
  return { statuses: statusesOf(workspace, found.messages), skipped: found.skipped };
}

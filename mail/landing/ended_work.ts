// Finding the work that was answered or done lately, and that the person has not accepted.

import { statTarget } from "../../core/files.ts";
import { HANDLED_FOLDERS, readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { inOrderSent, isOrder, type Message, pathOf } from "../../mailbox/message.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { readAround } from "../../questions/from_history.ts";
import { circumstancesIn, type Scan } from "../../questions/from_inboxes.ts";
import type { Landing } from "../../questions/status.ts";
import type { Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import type { GitPlaces } from "../../workspace/git/command.ts";
import { landingFinder } from "./landing.ts";

/** Work that is not in its mailbox's branch, as far as git shows. */
export interface Unlanded {
  thread: Thread;
  landing: Landing;
}

/** The archived requests that the log names as work, and that were archived after some time. */
function archivedWork({ root, now, log = [] }: Scan, since: number): Message[] {
  const entries = log.filter(({ event, shown }) =>
    shown && (event.endsWith("approved") || event === "confirmed")
  );
  const ids = new Set(entries.map(({ message }) => message));
  // An id is a hash of a file name. An approval records the name itself, which spares hashing every
  // name in a large archive.
  const names = new Set(
    entries.filter(({ event }) => event !== "confirmed").map(({ shown }) =>
      JSON.parse(shown!)[0][1]
    ),
  );
  const holders = new Set(entries.map(({ to }) => to));
  return readHistory(root, {
    now,
    mailboxes: listMailboxes(root).filter((name) => holders.has(name)),
    folders: names.size > 0 ? HANDLED_FOLDERS : ["orders/archive"],
    wanted: (address) =>
      (isOrder(address) || names.has(address.sentAs ?? address.file)) &&
      ids.has(messageId(address)) &&
      // A file's ctime changes when it is moved, and so tells when it was archived.
      (statTarget(pathOf(root, address))?.ctime?.getTime() ?? Infinity) >= since,
  }).messages;
}

/**
 * The threads whose landing is still of interest, with the reading that they come from. It runs no
 * git.
 */
export function endedWork(mail: Scan, backlogAfter: number): { threads: Threads; ended: Thread[] } {
  const since = mail.now - backlogAfter;
  const requests = archivedWork(mail, since);
  const { threads } = readAround(mail.root, requests, circumstancesIn(mail));
  const ended = [...new Set(requests.sort(inOrderSent).map(threads.threadOf))]
    .filter(({ work }) => work?.ended && work.ended.at >= since && !work.isAccepted);
  return { threads, ended };
}

/** Asks git about all of that work. */
export function unlandedWork(workspace: GitPlaces, mail: Scan, backlogAfter: number): Unlanded[] {
  const landingOf = landingFinder(workspace);
  return endedWork(mail, backlogAfter).ended.map((thread) => ({
    thread,
    landing: landingOf(thread)!,
  }))
    .filter(({ landing }) => landing.state !== "merged");
}

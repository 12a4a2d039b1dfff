// What git shows of the work that was called done. Asking takes a moment for each piece, so the
// screen asks a few at a time, and again only when a repository's refs have changed.

import { listIfPresent } from "../../core/files.ts";
import { landingFinder } from "../../mail/landing/landing.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Landing } from "../../questions/status.ts";
import type { Thread } from "../../questions/thread.ts";
import { gitOfMailbox } from "../../workspace/git/command.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { markOf } from "./disk_mark.ts";

/** The most milliseconds that one `update` may take, since no keys are read meanwhile. */
const LONGEST_TURN = 60;

function foldersBelow(folder: string): string[] {
  const inner = listIfPresent(folder).filter(({ isDirectory }) => isDirectory);
  return [folder, ...inner.flatMap(({ name }) => foldersBelow(`${folder}/${name}`))];
}

/**
 * A string that changes when any branch moves. git replaces a ref's file, which changes its
 * folder's time.
 */
function refsMark(workspace: Workspace, mailbox: string): string {
  const { gitDir } = gitOfMailbox(workspace, mailbox) ?? {};
  if (gitDir === undefined) return "";
  const folders = ["refs/heads", "refs/remotes"].flatMap((name) =>
    foldersBelow(`${gitDir}/${name}`)
  );
  return markOf([
    ...folders,
    `${gitDir}/packed-refs`,
    `${gitDir}/reftable`,
    statePaths(workspace.state).branches,
  ]);
}

/** A thread can be reopened and answered anew. */
function keyOf({ request, work }: Thread): string {
  return `${
    messageId(request)
  } ${work?.ended?.commit} ${work?.ended?.made} ${work?.ended?.uncommitted}`;
}

/** A cache of what git has said about each piece of finished work. */
export class Landings {
  readonly #known = new Map<string, { landing: Landing; mark: string }>();
  /** How many pieces of work have yet to be asked about. */
  waiting = 0;

  constructor(readonly workspace: Workspace) {}

  /** Undefined until git has been asked. */
  of(thread: Thread): Landing | undefined {
    return this.#known.get(keyOf(thread))?.landing;
  }

  /**
   * Asks git about as many of the threads as `LONGEST_TURN` allows. Returns whether any result is
   * new.
   */
  update(threads: Thread[]): boolean {
    const marks = new Map<string, string>();
    const markFor = ({ request: { mailbox } }: Thread): string =>
      marks.getOrInsertComputed(mailbox, () => refsMark(this.workspace, mailbox));
    const due = threads.filter((thread) =>
      this.#known.get(keyOf(thread))?.mark !== markFor(thread)
    );
    const landingOf = landingFinder(this.workspace);
    const end = performance.now() + LONGEST_TURN;
    let isNew = false;
    while (due.length > 0 && performance.now() < end) {
      const thread = due.shift()!;
      const found = landingOf(thread)!;
      const isSame = JSON.stringify(found) === JSON.stringify(this.of(thread));
      this.#known.set(keyOf(thread), {
        landing: isSame ? this.of(thread)! : found,
        mark: markFor(thread),
      });
      isNew ||= !isSame;
    }
    this.waiting = due.length;
    return isNew;
  }
}

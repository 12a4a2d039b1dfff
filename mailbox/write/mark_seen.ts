import { appendLines } from "../../core/atomic.ts";
import { makeFolder } from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { SECOND } from "../../core/time.ts";
import { readSeen, seenFolder, seenLine } from "../seen.ts";
import type { Site } from "../sync/machines.ts";

/**
 * Adds broadcasts to a mailbox's list of seen ones. Each is added once, even if several sessions
 * start together.
 */
export async function markSeen(site: Site, mailbox: string, files: string[]): Promise<void> {
  const folder = seenFolder(site);
  makeFolder(folder);
  using _lock = await lock(folder, { holder: "another start", patience: 5 * SECOND });
  const seen = readSeen(site.root, mailbox);
  appendLines(`${folder}/${mailbox}`, files.map(seenLine).filter((line) => !seen.has(line)));
}

import { link, syncFolder } from "../../core/atomic.ts";
import { attempt, errorCode, failure, isAbsent } from "../../core/errors.ts";
import { makeFolder, removeIfPresent } from "../../core/files.ts";
import { lockBriefly } from "../../core/lock.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import { type Address, type Folder, pathOf } from "../message.ts";

/** Gives the source a second name. False when another message has that name. */
function linkTo(source: string, target: string): boolean {
  try {
    // A folder cannot be linked, and a rename of one replaces nothing but an empty folder.
    if (Deno.lstatSync(source).isDirectory) Deno.renameSync(source, target);
    else link(source, target);
    return true;
  } catch (error) {
    if (!["EEXIST", "ENOTEMPTY"].includes(errorCode(error) ?? "")) throw error;
    // The same file under both names is a move that was interrupted, or is under way.
    return Deno.lstatSync(source).ino === Deno.lstatSync(target).ino;
  }
}

/**
 * Moves a message to another folder of its mailbox, and says where it lies; undefined when it was
 * gone already. It links and then unlinks, because a rename would silently replace a message of the
 * same name. A crash in between leaves both names, and the same move again finishes it.
 */
export function move(root: string, address: Address, folder: Folder): Address | undefined {
  const source = pathOf(root, address);
  const destination = `${root}/${address.mailbox}/${folder}`;
  if (realPath(destination) === realPath(parentOf(source))) {
    throw failure(`${destination} leads to ${parentOf(source)}`, "make it a folder of its own");
  }
  makeFolder(destination);
  // Mail moves both ways, and two moves that crossed could each remove the other's name.
  using _lock = lockBriefly(`${root}/${address.mailbox}`);
  return attempt(`move ${source}`, () => {
    for (let copy = 1;; copy++) {
      const file = copy === 1 ? address.file : address.file.replace(/\.md$/, `-${copy}.md`);
      try {
        if (!linkTo(source, `${destination}/${file}`)) continue;
      } catch (error) {
        if (!isAbsent(error)) throw error;
        if (!file.includes("\ufffd")) return undefined;
        throw failure(`cannot move ${source}: its name is not UTF-8`, "rename it");
      }
      syncFolder(destination);
      removeIfPresent(source);
      return { mailbox: address.mailbox, folder, file };
    }
  });
}

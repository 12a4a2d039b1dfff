import { appendLines, replaceFile } from "../../core/atomic.ts";
import { makeFolder, readTextIfPresent } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import {
  gitPlaceOf,
  NAME_FILE,
  namesPath,
  pathInCheckout,
  readFolderNames,
} from "../../mailbox/folder_names.ts";

/** Makes a folder, which has no link in its path, answer to a mailbox. Git's status stays clean. */
export function nameFolder(folder: string, name: string): void {
  const place = gitPlaceOf(folder);
  if (place !== undefined) {
    // A name is one folder's, so that an entry does not stay behind where a folder once was.
    const others = Object.entries(readFolderNames(place.gitDir)).filter(([, given]) =>
      given !== name
    );
    const names = Object.fromEntries([...others, [pathInCheckout(folder, place), name]]);
    replaceFile(namesPath(place.gitDir), `${JSON.stringify(names, null, 2)}\n`);
    if (folder === place.top) return;
    const exclude = `${place.gitDir}/info/exclude`;
    makeFolder(parentOf(exclude));
    if (!readTextIfPresent(exclude)?.split("\n").includes(NAME_FILE)) {
      appendLines(exclude, [NAME_FILE]);
    }
  }
  replaceFile(`${folder}/${NAME_FILE}`, `${name}\n`);
}

import { replaceFile } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { makeFolder, removeIfPresent, statIfPresent } from "../core/files.ts";
import { parentOf, realPath } from "../core/paths.ts";

/**
 * Replaces a file of the user's, through the symlink that a dotfile manager may have put there.
 * Without `mode` it keeps the file's own. Returns the function that puts the old file back.
 */
export function editFile(link: string, text: string, mode?: number): () => void {
  const path = realPath(link);
  const before = attempt(`read ${path}`, () => {
    const info = statIfPresent(path);
    return info && { bytes: Deno.readFileSync(path), mode: info.mode! & 0o777 };
  });
  makeFolder(parentOf(path));
  replaceFile(path, text, { mode: mode ?? before?.mode });
  return () =>
    before ? replaceFile(path, before.bytes, { mode: before.mode }) : removeIfPresent(path);
}

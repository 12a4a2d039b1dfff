import { CoordError, EXIT } from "../core/errors.ts";
import { listIfPresent, readTextIfPresent } from "../core/files.ts";
import { listMailboxes } from "../mailbox/root.ts";
import { statePaths } from "./state_paths.ts";

/** A sweep that fails keeps the last digest, so the evidence lasts for as long as the fault. */
function hadMailboxes(state: string): boolean {
  const { digestJson, staged, intents } = statePaths(state);
  try {
    return [staged, intents].some((folder) =>
      listIfPresent(folder).some(({ name }) => !name.startsWith("."))
    ) || JSON.parse(readTextIfPresent(digestJson) ?? "{}").mailboxes?.length > 0;
  } catch {
    // Whoever needs the state reports that it is damaged.
    return false;
  }
}

/** Refuses a root that is missing, or that has lost every mailbox, as an empty mount point has. */
export function requireRoot(root: string, state: string): void {
  if (listMailboxes(root).length > 0 || !hadMailboxes(state)) return;
  throw new CoordError(
    `mailbox root had mailboxes and has none: ${root} (not counted, not zero); ` +
      `mount its disk, or start it anew with "coord init" in a repository`,
    EXIT.noRoot,
  );
}

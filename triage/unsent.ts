// Replies that a person has typed and not sent. They are kept in the state, so that nothing loses them.
import { replaceFile } from "../core/atomic.ts";
import { attempt, attemptRead } from "../core/errors.ts";
import { makeFolder, readTextIfPresent, removeIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { openState } from "../state/open_state.ts";
import { statePaths } from "../state/state_paths.ts";
import type { Workspace } from "../state/workspace.ts";

export function unsentPath({ state }: Workspace, id: string): string {
  return `${statePaths(state).unsent}/${id}.md`;
}

const SCISSORS = "# ------------------------ >8 ------------------------";

/** Without the notes for an editor. What a person has typed below those is theirs too. */
export function readUnsent(workspace: Workspace, id: string): string {
  const path = unsentPath(workspace, id);
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "";
  const at = text.lastIndexOf(SCISSORS);
  if (at < 0) return text;
  const below = text.slice(at).replace(/^#.*(\r?\n|$)/gm, "");
  const above = text.slice(0, at).replace(
    /\r?\n(\r?\n)?$/,
    (end) => end.slice(0, end.indexOf("\n") + 1),
  );
  return [above, below].filter((part) => part.trim() !== "").join("");
}

/** A text for an editor, above some inert lines that help to write it. */
export function withNotes(text: string, notes: string[]): string {
  const comments = ["The lines that start with # below this one are not sent.", "", ...notes].map((
    line,
  ) => `# ${line}`.trimEnd());
  return `${text.replace(/\n?$/, "\n")}\n${[SCISSORS, ...comments].join("\n")}\n`;
}

/** Returns the file, which an editor can open. */
export function keepUnsent(workspace: Workspace, id: string, text: string): string {
  const path = unsentPath(workspace, id);
  openState(workspace.state, workspace.root);
  makeFolder(parentOf(path), 0o700);
  replaceFile(path, text, { mode: 0o600 });
  return path;
}

export function dropUnsent(workspace: Workspace, id: string): void {
  const path = unsentPath(workspace, id);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

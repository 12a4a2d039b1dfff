// Replies that a person has typed and not sent. They are kept in the state, so that nothing loses them.
import { replaceFile } from "../../core/atomic.ts";
import { attempt, attemptRead } from "../../core/errors.ts";
import { exists, makeFolder, readTextIfPresent, removeIfPresent } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { type AgentDraft, isHeld } from "../../drafts/written/examine.ts";
import { openState } from "../../workspace/state/open_state.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";

function unsentPath({ state }: Workspace, id: string): string {
  return `${statePaths(state).unsent}/${id}.md`;
}

/** By their paths, the texts that the disk has refused. */
const unkept = new Map<string, string>();

export function unkeptTexts(): string[] {
  return [...unkept.values()].map(withoutNotes);
}

/** An edit of a proposed answer outlives that draft, so it goes by the question. The second key is a draft's own. */
export function editKeysOf({ id, file }: AgentDraft): string[] {
  return isHeld(file) ? [id] : [editKeyFor(file.question), id];
}

export function editKeyFor(question: string): string {
  return `${question}-edit`;
}

export function hasUnsent(workspace: Workspace, id: string): boolean {
  const path = unsentPath(workspace, id);
  return unkept.has(path) || exists(path);
}

/** Where a text is kept, to follow "It is kept". */
export function placeOfUnsent(workspace: Workspace, id: string): string {
  const path = unsentPath(workspace, id);
  return unkept.has(path) ? "until you quit, and then printed" : `in ${path}`;
}

const SCISSORS = "# ------------------------ >8 ------------------------";

/** Without the notes for an editor. What a person has typed below those is theirs too. */
function withoutNotes(text: string): string {
  const at = text.lastIndexOf(SCISSORS);
  if (at < 0) return text;
  const below = text.slice(at).replace(/^#.*(\r?\n|$)/gm, "");
  const above = text.slice(0, at).replace(
    /\r?\n(\r?\n)?$/,
    (end) => end.slice(0, end.indexOf("\n") + 1),
  );
  return [above, below].filter((part) => part.trim() !== "").join("");
}

export function readUnsent(workspace: Workspace, id: string): string {
  const path = unsentPath(workspace, id);
  return withoutNotes(unkept.get(path) ?? attemptRead(path, () => readTextIfPresent(path)) ?? "");
}

/** A text for an editor, above some inert lines that help to write it. */
export function withNotes(text: string, notes: string[]): string {
  const comments = ["The lines that start with # below this one are not sent.", "", ...notes]
    .map((line) => `# ${line}`.trimEnd());
  return `${text.replace(/\n?$/, "\n")}\n${[SCISSORS, ...comments].join("\n")}\n`;
}

/** Returns the file, which an editor can open. */
export function keepUnsent(workspace: Workspace, id: string, text: string): string {
  const path = unsentPath(workspace, id);
  unkept.set(path, text);
  openState(workspace.state, workspace.root);
  makeFolder(parentOf(path), 0o700);
  replaceFile(path, text, { mode: 0o600 });
  unkept.delete(path);
  return path;
}

export function dropUnsent(workspace: Workspace, id: string): void {
  const path = unsentPath(workspace, id);
  unkept.delete(path);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

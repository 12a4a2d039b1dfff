// Replies that the person has typed and not sent. They are saved in the state folder, so that they
// survive a crash.
import { replaceFile } from "../../core/atomic.ts";
import { attempt, attemptRead } from "../../core/errors.ts";
import {
  exists,
  makeFolder,
  namesIn,
  readTextIfPresent,
  removeIfPresent,
} from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { type AgentDraft, isHeld } from "../../drafts/written/examine.ts";
import { openState } from "../../workspace/state/open_state.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/**
 * The file for this triage process's text. Each process has its own, so that two cannot overwrite
 * each other's.
 */
function unsentPath({ state }: Workspace, id: string): string {
  return `${statePaths(state).unsent}/${id}.${Deno.pid}.md`;
}

/** The files in which other triage processes, running or ended, have saved a text for this id. */
function othersPaths(workspace: Workspace, id: string): string[] {
  const folder = statePaths(workspace.state).unsent;
  return namesIn(folder).filter((name) => name.replace(/(\.\d+)?\.md$/, "") === id)
    .map((name) => `${folder}/${name}`).filter((path) => path !== unsentPath(workspace, id));
}

function textAt(path: string): string | undefined {
  return attemptRead(path, () => readTextIfPresent(path));
}

/**
 * The files of other triage processes that this one has loaded: each path, with the text that was
 * read.
 */
const takenUp = new Map<string, string | undefined>();

/**
 * Removes the files whose text is now part of this screen's. One that has changed since is left.
 */
function dropTakenUp(workspace: Workspace, id: string): void {
  for (const path of othersPaths(workspace, id).filter((path) => takenUp.has(path))) {
    if (textAt(path) === takenUp.get(path)) attempt(`remove ${path}`, () => removeIfPresent(path));
    takenUp.delete(path);
  }
}

/** The texts that could not be saved, by path. They are printed when triage ends. */
const unkept = new Map<string, string>();

/** The typed texts that could not be saved to disk. */
export function unkeptTexts(): string[] {
  return [...unkept.values()].map(withoutNotes);
}

/**
 * The keys under which an edit of a draft may be saved. An edit of a proposed answer goes by its
 * question, so that it outlives the draft.
 */
export function editKeysOf({ id, file }: AgentDraft): string[] {
  return isHeld(file) ? [id] : [editKeyFor(file.question), id];
}

export function editKeyFor(question: string): string {
  return `${question}-edit`;
}

export function hasUnsent(workspace: Workspace, id: string): boolean {
  const path = unsentPath(workspace, id);
  return unkept.has(path) || exists(path) || othersPaths(workspace, id).length > 0;
}

/** Where a text is saved, as words that follow "It is kept". */
export function placeOfUnsent(workspace: Workspace, id: string): string {
  const own = unsentPath(workspace, id);
  if (unkept.has(own)) return "until you quit, and then printed";
  return `in ${[own, ...othersPaths(workspace, id)].find(exists)}`;
}

const SCISSORS = "# ------------------------ >8 ------------------------";

/**
 * Removes the notes that `withNotes` added. Anything that the person typed below the notes is kept.
 */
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

/** The text that this screen has kept. */
export function readUnsent(workspace: Workspace, id: string): string {
  const path = unsentPath(workspace, id);
  return withoutNotes(unkept.get(path) ?? textAt(path) ?? "");
}

/**
 * Loads the texts that every triage process has saved for this id, joined, so that the person can
 * go on with them.
 */
export function takeUpUnsent(workspace: Workspace, id: string): string {
  const others = othersPaths(workspace, id).map((path) => {
    takenUp.set(path, textAt(path));
    return withoutNotes(takenUp.get(path) ?? "");
  });
  const texts = [...new Set([readUnsent(workspace, id), ...others])].filter((text) =>
    text.trim() !== ""
  );
  return texts.map((text) => text.replace(/\n?$/, "\n")).join("");
}

/**
 * A text for an editor, with some notes below it as # comments. The notes must already be escaped.
 */
export function withNotes(text: string, notes: string[]): string {
  const comments = ["The lines that start with # below this one are not sent.", "", ...notes]
    .map((line) => `# ${line}`.trimEnd());
  return `${text.replace(/\n?$/, "\n")}\n${[SCISSORS, ...comments].join("\n")}\n`;
}

/** Saves a text, and returns the path of its file. */
export function keepUnsent(workspace: Workspace, id: string, text: string): string {
  const path = unsentPath(workspace, id);
  unkept.set(path, text);
  openState(workspace.state, workspace.root);
  makeFolder(parentOf(path), 0o700);
  replaceFile(path, text, { mode: 0o600 });
  unkept.delete(path);
  dropTakenUp(workspace, id);
  return path;
}

export function dropUnsent(workspace: Workspace, id: string): void {
  const path = unsentPath(workspace, id);
  unkept.delete(path);
  attempt(`remove ${path}`, () => removeIfPresent(path));
  dropTakenUp(workspace, id);
}

import { relative } from "node:path";
import { absolute, foldersUpFrom, isWithin, realPath } from "../../core/paths.ts";
import { filesOf, textAt } from "../../drafts/code/commit_files.ts";
import { parseHostFile, readHostFile } from "../install/host_files.ts";
import { isRecord } from "../install/json_text.ts";
import type { ClientContext, UncheckedJson } from "./drafter.ts";
import ignore from "ignore";

// Reads a client's settings, and applies the client's rules about which files it may not read.

/** Whether a rule forbids reading the file at an absolute path. */
export type Rule = (path: string) => boolean;

/**
 * Parses a settings file. A missing file gives no settings. An invalid one throws, since it may
 * hold a rule that must be obeyed.
 */
export function settingsIn(path: string, text: string = readHostFile(path) ?? ""): UncheckedJson {
  return parseHostFile(path, text, "loose") ?? {};
}

/** Merges settings recursively. Later layers override earlier ones. */
export function mergeSettings(layers: UncheckedJson[]): UncheckedJson {
  const given = layers.filter((layer) => layer !== undefined);
  if (!given.every(isRecord)) return given.at(-1);
  const keys = new Set(given.flatMap(Object.keys));
  return Object.fromEntries(
    [...keys].map((key) => [key, mergeSettings(given.map((layer) => layer[key]))]),
  );
}

/**
 * A repository file's text in the working tree and in the commit. A rule in either version applies.
 */
export function versionsOf({ git, commit }: ClientContext, path: string): string[] {
  return [readHostFile(path), textAt(filesOf(git, commit), relative(git.top, path))]
    .filter((text) => text !== undefined);
}

/** The parsed settings of each version that `versionsOf` returns. */
export function settingsInVersions(place: ClientContext, path: string): UncheckedJson[] {
  return versionsOf(place, path).map((text) => settingsIn(path, text));
}

/** The folders from the repository's top down to the mailbox's folder. */
export function foldersDownTo({ git, checkout }: ClientContext): string[] {
  return foldersUpFrom(checkout).filter((folder) => isWithin(folder, git.top)).reverse();
}

/** A rule from patterns in `.gitignore` syntax, which are relative to `folder`. */
export function gitignoreRule(folder: string, lines: string): Rule {
  const patterns = ignore({ allowRelativePaths: true }).add(lines);
  const prefix = folder === "/" ? folder : `${folder}/`;
  return (path) => path.startsWith(prefix) && patterns.ignores(path.slice(prefix.length));
}

/**
 * A rule from one glob, which is relative to `folder`. The part before the first wildcard is
 * resolved first, since it may hold symbolic links or "..".
 */
export function globRule(folder: string, pattern: string): Rule {
  const parts = pattern.split("/");
  const at = parts.findIndex((part) => /[*?[\\]/.test(part));
  const base = realPath(absolute(`./${(at < 0 ? parts : parts.slice(0, at)).join("/")}`, folder));
  return at < 0
    ? (path) => isWithin(path, base)
    : gitignoreRule(base, `/${parts.slice(at).join("/")}`);
}

/** Combines rules into one test, which takes a path relative to the repository's top. */
export function combineRules({ git }: ClientContext, rules: Rule[]): (path: string) => boolean {
  return (path) => rules.some((rule) => rule(`${git.top}/${path}`));
}

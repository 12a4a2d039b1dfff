import { relative } from "node:path";
import { bytesOf } from "../../core/decode.ts";
import { exists, readExcerpt, statTarget } from "../../core/files.ts";
import { absolute, baseName, expandHome, isWithin, parentOf, realPath } from "../../core/paths.ts";
import { someOf } from "../../core/words.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Source } from "./source.ts";

// A guide is a file such as AGENTS.md, which tells an agent about a repository. A confined client
// loads few guides or none, so coord puts them in the prompt.

const MOST_BYTES = 48 * 1024;
const MOST_NAMED = 30;
const USUAL_NAMES = [
  ...["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"],
  ...[".github/copilot-instructions.md", ".cursorrules"],
];
const IMPORT = /(?<=^|\s)@([\w~./-]+\.(?:md|txt))\b/gm;

/** The folder that a guide applies to. Undefined if the file is not a guide. */
function guidedBy(path: string, names: string[]): string | undefined {
  const name = names.findLast((name) => path.endsWith(`/${name}`));
  return name
    ? path.slice(0, -name.length - 1)
    : path.match(/^(.*)\/\.claude\/rules\/.*\.md$/)?.[1];
}

/**
 * The guides for the prompt, as many as fit: those for `folder` and its parents, then the person's
 * own, then those for its subfolders. The rest are only named.
 */
export function guidesText(
  { top, paths }: Snapshot,
  folder: string,
  { git, setup: { guideNames = [], ownGuides = [] } }: Source,
  home: string,
): string {
  const names = [...USUAL_NAMES, ...guideNames];
  const guides = [...paths].map((path) => `${top}/${path}`).flatMap((path) => {
    const of = guidedBy(path, names);
    return of === undefined ? [] : [{ path, of }];
  }).sort((a, b) => a.of.length - b.of.length);
  const { above = [], below = [], aside = [] } = Object.groupBy(
    guides,
    ({ of }) => isWithin(folder, of) ? "above" : isWithin(of, folder) ? "below" : "aside",
  );

  const texts = new Map<string, string>();
  const named = aside.map(({ path }) => relative(folder, path));
  let room = MOST_BYTES;
  const add = (path: string): void => {
    const isOwn = !isWithin(path, top);
    const { text = "", whole } =
      exists(path) && statTarget(path)?.isFile && readExcerpt(path, MOST_BYTES) || {};
    if (text.trim() === "" || texts.has(text)) return;
    const name = isOwn ? `the person's own ${baseName(path)}` : relative(folder, path);
    // The first guide is included even if it must be cut short.
    if (bytesOf([text]) > room && texts.size > 0) return void (isOwn || named.unshift(name));
    room -= bytesOf([text]);
    texts.set(text, `--- ${name}\n${text.trimEnd()}${whole ? "" : "\n(It goes on.)"}`);
    for (const [, imported] of text.matchAll(IMPORT)) {
      const target = absolute(expandHome(imported, home), parentOf(path));
      // An import that points into the checkout is read from the snapshot, so that it cannot bring
      // in a file that the snapshot leaves out.
      const copied = isWithin(realPath(target), git.top)
        ? top + realPath(target).slice(git.top.length)
        : target;
      if (isOwn || isWithin(target, top)) add(copied);
    }
  };
  [...above.map(({ path }) => path), ...ownGuides, ...below.map(({ path }) => path)].forEach(add);

  return [
    ...texts.size > 0
      ? [
        "These guides describe the code. Each holds for its own folder.",
        ...texts.values(),
        "--- end of the guides",
      ]
      : [],
    ...named.length > 0
      ? [`Further guides, to read where they apply: ${someOf([...new Set(named)], MOST_NAMED)}`]
      : [],
  ].join("\n\n");
}

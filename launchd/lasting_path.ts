import { randomHex, TEMPORARY_PREFIX } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { listIfPresent, makeFolder, removeIfPresent, statIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";

// Package runners' caches, and the per-version folders of Homebrew and of version managers.
const FLEETING =
  /\/(_npx|dlx|\.pnpm|Cellar|\.nvm\/versions|node-versions|(\.asdf|mise)\/installs|\.volta\/tools)\//;

/** The same file by a path that survives an upgrade; undefined when only a copy will last. */
export function lastingPath(path: string): string | undefined {
  const linked = path.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return !FLEETING.test(linked) && statIfPresent(linked) ? linked : undefined;
}

function copyTree(source: string, target: string): void {
  if (!Deno.statSync(source).isDirectory) return Deno.copyFileSync(source, target);
  Deno.mkdirSync(target);
  for (const { name } of listIfPresent(source)) copyTree(`${source}/${name}`, `${target}/${name}`);
}

/** Copies a file or a folder, replacing an earlier copy only once the new one is whole. */
export function keepCopy(source: string, target: string): void {
  makeFolder(parentOf(target));
  const fresh = `${parentOf(target)}/${TEMPORARY_PREFIX}${randomHex(12)}`;
  const old = `${fresh}-old`;
  attempt(`copy ${source} to ${target}`, () => {
    try {
      copyTree(source, fresh);
      if (statIfPresent(target)?.isDirectory) Deno.renameSync(target, old);
      Deno.renameSync(fresh, target);
    } finally {
      for (const path of [fresh, old]) removeIfPresent(path, { recursive: true });
    }
  });
}

import { randomHex, TEMPORARY_PREFIX } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { listIfPresent, makeFolder, removeIfPresent, statTarget } from "../core/files.ts";
import { isWithin, parentOf, realPath } from "../core/paths.ts";

// Places whose installers upgrade in place: the system's, MacPorts', Homebrew's links, and the
// global packages of a Node that one of those installed.
const SHARED =
  /^((\/usr|\/usr\/local|\/opt\/local|\/opt\/homebrew)?\/(bin\/[^/]+$|lib\/node_modules\/))/;
// The same below HOME: Deno's installer, cargo and "npm --prefix ~/.local".
const PERSONAL = /^\.((deno|cargo|local)\/bin\/[^/]+$|local\/lib\/node_modules\/)/;

/** The same file by a path that is known to survive an upgrade; undefined when only a copy will. */
export function stablePath(path: string, home: string): string | undefined {
  const real = realPath(path);
  const linked = real.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  // A formula such as node@22 goes away with its version.
  if (linked !== real) {
    return !/\/opt\/[^/]+@/.test(linked) && statTarget(linked) ? linked : undefined;
  }
  const realHome = realPath(home);
  const isPersonal = isWithin(real, realHome) && PERSONAL.test(real.slice(realHome.length + 1));
  return isPersonal || SHARED.test(real) ? real : undefined;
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
      if (statTarget(target)?.isDirectory) Deno.renameSync(target, old);
      Deno.renameSync(fresh, target);
    } finally {
      for (const path of [fresh, old]) removeIfPresent(path, { recursive: true });
    }
  });
}

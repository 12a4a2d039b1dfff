import { cpSync } from "node:fs";
import { randomHex, TEMPORARY_PREFIX } from "./atomic.ts";
import { attempt } from "./errors.ts";
import { isSameFile, makeFolder, removeIfPresent, statTarget } from "./files.ts";
import { isWithin, parentOf, realPath } from "./paths.ts";
import type { Account, Program } from "./program.ts";

// Paths that stay the same across upgrades: system packages, MacPorts, Homebrew's links, and the
// global packages of a Node that one of those installed.
const SHARED =
  /^((\/usr|\/usr\/local|\/opt\/local|\/opt\/homebrew)?\/(bin\/[^/]+$|lib\/node_modules\/))/;
// Paths below HOME that stay the same across upgrades: Deno's installer, cargo, and npm with the
// prefix ~/.local.
const PERSONAL_BINS = [".deno/bin", ".cargo/bin", ".local/bin"];
const PERSONAL_PACKAGES = ".local/lib/node_modules";

/** A `Program` whose paths survive an upgrade. */
export interface StableProgram extends Program {
  /** The files that must be copied before `deno` and `folder` exist. */
  copies: [source: string, target: string][];
}

/**
 * A path to the same file that survives an upgrade. Undefined if there is none, and the file must
 * be copied.
 */
export function stablePath(path: string, home: string): string | undefined {
  const real = realPath(path);
  const linked = real.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  // Homebrew's /opt link is stable, unless its formula names a version, as node@22 does.
  if (linked !== real) {
    return !/\/opt\/[^/]+@/.test(linked) && statTarget(linked) ? linked : undefined;
  }
  const isPersonal = PERSONAL_BINS.some((bin) => parentOf(real) === realPath(`${home}/${bin}`)) ||
    isWithin(real, realPath(`${home}/${PERSONAL_PACKAGES}`));
  return isPersonal || SHARED.test(real) ? real : undefined;
}

/** Copies a file or a folder. An earlier copy is replaced only once the new one is complete. */
function keepCopy(source: string, target: string): void {
  makeFolder(parentOf(target));
  const fresh = `${parentOf(target)}/${TEMPORARY_PREFIX}${randomHex(12)}`;
  const old = `${fresh}-old`;
  attempt(`copy ${source} to ${target}`, () => {
    try {
      cpSync(source, fresh, { recursive: true, dereference: true });
      if (statTarget(target)?.isDirectory) Deno.renameSync(target, old);
      Deno.renameSync(fresh, target);
    } finally {
      for (const path of [fresh, old]) removeIfPresent(path, { recursive: true });
    }
  });
}

export function copiesFolder({ dataHome }: Account): string {
  return `${dataHome}/coord`;
}

/**
 * The running coord, by paths that a job or a hook can still use after an upgrade or after npm's
 * cache is cleared.
 */
export function stableProgram(program: Program, account: Account): StableProgram {
  const copies: StableProgram["copies"] = [];
  const stable = (path: string, name: string): string => {
    const copy = `${copiesFolder(account)}/${name}`;
    const found = isSameFile(path, copy) ? copy : stablePath(path, account.home);
    if (found === undefined) copies.push([path, copy]);
    return found ?? copy;
  };
  const { deno, folder, bundled } = program;
  return {
    ...program,
    deno: stable(deno, "deno"),
    folder: bundled ? stable(folder, "program") : folder,
    copies,
  };
}

export function copyProgram({ copies }: StableProgram): void {
  for (const [source, target] of copies) keepCopy(source, target);
}

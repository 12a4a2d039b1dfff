import { isSameFile } from "../core/files.ts";
import { keepCopy, stablePath } from "../launchd/stable_program.ts";
import { home, xdgFolder } from "./environment.ts";
import { type Program, thisProgram } from "./program.ts";

export interface StableProgram extends Program {
  /** What must be copied before these paths exist. */
  copies: [source: string, target: string][];
}

/** This coord, by paths that a job or a hook can still use after an upgrade or a cleaned cache. */
export function stableProgram(): StableProgram {
  const { deno, folder, bundled } = thisProgram();
  const copies: StableProgram["copies"] = [];
  const lasting = (path: string, name: string): string => {
    const copy = `${xdgFolder("XDG_DATA_HOME", ".local/share")}/coord/${name}`;
    const found = isSameFile(path, copy) ? copy : stablePath(path, home());
    if (found === undefined) copies.push([path, copy]);
    return found ?? copy;
  };
  return {
    deno: lasting(deno, "deno"),
    folder: bundled ? lasting(folder, "program") : folder,
    bundled,
    copies,
  };
}

/** Makes the copies, and returns a sentence about each. */
export function copyProgram({ copies }: StableProgram): string[] {
  return copies.map(([source, target]) => {
    keepCopy(source, target);
    return `Copied ${source}, which may not last, to ${target}.`;
  });
}

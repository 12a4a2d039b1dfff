import { isSameFile } from "../core/files.ts";
import { keepCopy, lastingPath } from "../launchd/lasting_path.ts";
import { home, xdgFolder } from "./environment.ts";
import { type Program, thisProgram } from "./program.ts";

export interface LastingProgram extends Program {
  /** What must be copied before these paths exist. */
  copies: [source: string, target: string][];
}

/** This coord, by paths that a job or a hook can still use after an upgrade or a cleaned cache. */
export function lastingProgram(): LastingProgram {
  const { deno, folder, bundled } = thisProgram();
  const copies: LastingProgram["copies"] = [];
  const lasting = (path: string, name: string): string => {
    const copy = `${xdgFolder("XDG_DATA_HOME", ".local/share")}/coord/${name}`;
    const found = isSameFile(path, copy) ? copy : lastingPath(path, home());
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
export function makeLasting({ copies }: LastingProgram): string[] {
  return copies.map(([source, target]) => {
    keepCopy(source, target);
    return `Copied ${source}, which may not last, to ${target}.`;
  });
}

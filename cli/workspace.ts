import { shellCommand, shellWord } from "../core/escape.ts";
import { checkState, stateNameFor } from "../state/folder.ts";
import type { Spelling } from "../sweeper/digest/wording.ts";
import {
  type Flags,
  type Place,
  place,
  rootPlace,
  settingsPlace,
  statesFolder,
  typedPath,
  variable,
} from "./environment.ts";

export interface Workspace {
  root: string;
  state: string;
}

function statePlace(call: Flags): Place {
  const fallback = (): string => `${statesFolder()}/${stateNameFor(rootPlace(call).path)}`;
  return place(call, "state", "COORD_STATE_DIR", fallback);
}

export function placesOf(call: Flags): Record<"root" | "state" | "config", Place> {
  return { root: rootPlace(call), state: statePlace(call), config: settingsPlace(call) };
}

/** The root and its state, unchecked: a damaged state must not stop the mail. */
export function mailWorkspace(call: Flags): Workspace {
  return { root: rootPlace(call).path, state: statePlace(call).path };
}

/** The root and its state, checked to belong together. Nothing is created. */
export function workspaceOf(call: Flags): Workspace {
  const workspace = mailWorkspace(call);
  checkState(workspace.state, workspace.root);
  return workspace;
}

/** How to spell coord so that a suggested command reaches the same root, state and settings. */
export function spellingOf(call: Flags, name: string = "coord"): Spelling {
  const home = variable("HOME");
  const flags = (["root", "state", "config"] as const).flatMap((flag) => {
    const given = call.values[flag];
    if (given === undefined) return [];
    const without = { values: { ...call.values, [flag]: undefined } };
    const isImplied = home !== undefined && placesOf(without)[flag].path === typedPath(given);
    return isImplied ? [] : [`--${flag}`, typedPath(given)];
  });
  const launcher = variable("COORD_PROGRAM");
  const program = `${launcher ? shellWord(launcher) : name} ${shellCommand(flags)}`.trimEnd();
  return { program, home };
}

import { shellCommand, shellWord } from "../core/escape.ts";
import { absolute, realPath } from "../core/paths.ts";
import type { CommandStyle } from "../digest/wording.ts";
import { checkState, stateNameFor } from "../state/folder.ts";
import { requireRoot } from "../state/workspace.ts";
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

/** The root and its state, unchecked. */
export function namedWorkspace(call: Flags): Workspace {
  return { root: rootPlace(call).path, state: statePlace(call).path };
}

/** The root, checked to be there, and its state, unchecked: a damaged state must not stop the mail. */
export function mailWorkspace(call: Flags): Workspace {
  const workspace = namedWorkspace(call);
  requireRoot(workspace.root, workspace.state);
  return workspace;
}

/** The root and its state, checked to belong together. Nothing is created. */
export function workspaceOf(call: Flags): Workspace {
  const workspace = namedWorkspace(call);
  checkState(workspace.state, workspace.root);
  return workspace;
}

/** Both checks, for a command that reads the mail and the state. */
export function wholeWorkspace(call: Flags): Workspace {
  workspaceOf(call);
  return mailWorkspace(call);
}

/** The root of a command that needs no state, and so works where none can be named. */
export function mailRoot(call: Flags): string {
  const hasState = call.values.state ||
    ["COORD_STATE_DIR", "XDG_STATE_HOME", "HOME"].some(variable);
  return hasState ? mailWorkspace(call).root : rootPlace(call).path;
}

/** How to spell coord so that a suggested command reaches the same root, state and settings. */
export function styleOf(call: Flags, name: string = "coord"): CommandStyle {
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
  return {
    program,
    homes: home?.startsWith("/") ? [absolute(home), realPath(absolute(home))] : [],
  };
}

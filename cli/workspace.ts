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
  variable,
} from "./environment.ts";

export interface Workspace {
  root: string;
  state: string;
}

export function statePlace(call: Flags): Place {
  const fallback = (): string => `${statesFolder()}/${stateNameFor(rootPlace(call).path)}`;
  return place(call, "state", "COORD_STATE_DIR", fallback);
}

/** The root and its state, checked to belong together. Nothing is created. */
export function workspaceOf(call: Flags): Workspace {
  const [root, state] = [rootPlace(call).path, statePlace(call).path];
  checkState(state, root);
  return { root, state };
}

/** How to spell coord so that a suggested command reaches the same root, state and settings. */
export function spellingOf(call: Flags): Spelling {
  const home = variable("HOME");
  const places = { root: rootPlace, state: statePlace, config: settingsPlace };
  const flags = Object.entries(places).flatMap(([flag, placeOf]) => {
    if (call.values[flag] === undefined) return [];
    const { path } = placeOf(call);
    const without = { values: { ...call.values, [flag]: undefined } };
    return home !== undefined && placeOf(without).path === path ? [] : [`--${flag}`, path];
  });
  const name = shellWord(variable("COORD_PROGRAM") ?? "coord");
  return { program: `${name} ${shellCommand(flags)}`.trimEnd(), home };
}

import { stateNameFor } from "../workspace/state/state_paths.ts";
import type { Call } from "./arguments/call.ts";
import { home, typedPath, variable, xdgFolder } from "./environment.ts";

// Resolves the paths of the mail root, the state folder and the settings file. The code calls these
// three the places.

export interface Place {
  path: string;
  /** Where the path came from: a flag, a variable's name, or "default". */
  source: string;
}

/** A path from its flag, else from its environment variable, else the default. */
function place(
  { values }: Pick<Call, "values">,
  flag: string,
  name: string,
  fallback: () => string,
): Place {
  const given = values[flag];
  const inherited = variable(name);
  if (given) return { path: typedPath(given), source: `--${flag}` };
  if (inherited) return { path: typedPath(inherited), source: name };
  return { path: fallback(), source: "default" };
}

export function rootPlace(call: Pick<Call, "values">): Place {
  return place(call, "root", "CLAUDE_COORD_DIR", () => `${home()}/.claude/coord`);
}

/** The parent of the default state folders. Each root has its own state folder in it. */
export function statesFolder(): string {
  return `${xdgFolder("XDG_STATE_HOME", ".local/state")}/coord`;
}

export type FlagValues = Pick<Call, "values">;

export const PLACES = {
  root: rootPlace,
  state: (call: FlagValues): Place =>
    place(
      call,
      "state",
      "COORD_STATE_DIR",
      () => `${statesFolder()}/${stateNameFor(rootPlace(call).path)}`,
    ),
  config: (call: FlagValues): Place =>
    place(
      call,
      "config",
      "COORD_CONFIG",
      () => `${xdgFolder("XDG_CONFIG_HOME", ".config")}/coord/config.yaml`,
    ),
};

export function placesOf(call: FlagValues): Record<keyof typeof PLACES, Place> {
  return { root: PLACES.root(call), state: PLACES.state(call), config: PLACES.config(call) };
}

import { AGENT_MARKERS } from "../core/clients.ts";
import { usageError } from "../core/errors.ts";
import { absolute, expandHome, realPath } from "../core/paths.ts";

/**
 * An environment variable's value. An empty one counts as unset, as it does for the older shell
 * scripts.
 */
export function variable(name: string): string | undefined {
  return Deno.env.get(name) || undefined;
}

/** The named environment variables that are set. */
export function variables(names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => variable(name) ? [[name, variable(name)!]] : []),
  );
}

export const URL_VARIABLE = "COORD_HEALTHCHECK_URL";
export const MACHINE_VARIABLE = "COORD_MACHINE";

/** The environment for a child process: coord's own, without the secret ping URL. */
export function childEnvironment(): Record<string, string> {
  const { [URL_VARIABLE]: _secret, COORD_NODE_OPTIONS, ...others } = Deno.env.toObject();
  // bin/coord renames NODE_OPTIONS, so that Deno does not obey it. It is restored here, since an
  // agent may need it.
  return COORD_NODE_OPTIONS ? { ...others, NODE_OPTIONS: COORD_NODE_OPTIONS } : others;
}

/**
 * The machine's own time zone, which its schedulers use. Undefined unless this shell sets TZ, and
 * so may have another.
 */
export function machineZone(): string | undefined {
  const shells = Deno.env.get("TZ");
  if (shells === undefined) return undefined;
  Deno.env.delete("TZ");
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  Deno.env.set("TZ", shells);
  return timeZone;
}

export function home(): string {
  const path = variable("HOME");
  if (path !== undefined) return absolute(path);
  throw usageError("HOME is not set", "set it, or give --root, --state and --config");
}

/** A path as a person typed it, made absolute. */
export function typedPath(path: string): string {
  return absolute(expandHome(path, variable("HOME")));
}

/** An XDG base folder. The specification says to ignore a relative one. */
export function xdgFolder(name: string, belowHome: string): string {
  const path = variable(name);
  return path?.startsWith("/") ? absolute(path) : `${home()}/${belowHome}`;
}

/**
 * The name of the environment variable that shows this to be an agent's shell. Undefined in a
 * person's shell.
 */
export function agentMarker(): string | undefined {
  return Object.keys(AGENT_MARKERS).find((name) => Deno.env.has(name));
}

/** The name of the client whose shell this is, if its environment tells. */
export function agentClientName(): string | undefined {
  return Object.entries(AGENT_MARKERS).find(([marker, name]) => name && Deno.env.has(marker))?.[1];
}

/**
 * If TZ is the path of a zone file, replaces it with that zone's name. From a file, Deno would take
 * only the current offset, and miss daylight saving changes.
 */
export function replaceZoneFileWithName(): void {
  const path = variable("TZ")?.match(/^:?(\/.*)/)?.[1];
  const name = path && realPath(path).match(/\/zoneinfo[^/]*\/(.+)/)?.[1];
  if (name) Deno.env.set("TZ", name);
}

/**
 * TZ, if Deno would silently ignore it, as it does a POSIX rule such as
 * `CET-1CEST,M3.5.0,M10.5.0/3`.
 */
export function unknownZone(): string | undefined {
  const timeZone = variable("TZ")?.replace(/^:/, "");
  if (timeZone === undefined || /^[A-Z]{3}[+-]?\d\d?$/.test(timeZone)) return undefined;
  try {
    Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return timeZone;
  }
}

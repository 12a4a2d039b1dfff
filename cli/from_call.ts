// Turns flags and environment variables into the two things that most operations take: a
// `Workspace` and an `Actor`.
import { usageError } from "../core/errors.ts";
import { shellCommand, shellWord } from "../core/escape.ts";
import { absolute, realPath } from "../core/paths.ts";
import type { Actor } from "../mail/who/actor.ts";
import type { CommandStyle } from "../sweeper/digest/wording.ts";
import { machineIn } from "../workspace/settings/settings.ts";
import type { SettingsSource, Workspace } from "../workspace/workspace.ts";
import type { Call } from "./arguments/call.ts";
import {
  agentClientName,
  agentMarker,
  MACHINE_VARIABLE,
  machineZone,
  typedPath,
  unknownZone,
  URL_VARIABLE,
  variable,
} from "./environment.ts";
import { type FlagValues, type Place, PLACES } from "./places.ts";
import { printComplaint } from "./terminal/output.ts";

function settingsSource(call: FlagValues): SettingsSource {
  const hasPlace = call.values.config || ["COORD_CONFIG", "XDG_CONFIG_HOME", "HOME"].some(variable);
  const { path, source = "default" }: Partial<Place> = hasPlace ? PLACES.config(call) : {};
  const override = (source: string): SettingsSource["url"] =>
    variable(source) === undefined ? undefined : { value: variable(source)!, source };
  return {
    path,
    namedBy: source === "default" ? undefined : source,
    home: variable("HOME"),
    zone: machineZone(),
    url: override(URL_VARIABLE),
    machine: override(MACHINE_VARIABLE),
  };
}

/**
 * The workspace of a command line. Each path is resolved only when it is first used, since some
 * have no default without HOME.
 */
export function workspaceOf(call: Call): Workspace {
  let root: string, state: string, settings: SettingsSource, own: ReturnType<typeof machineIn>;
  return {
    get root() {
      return root ??= PLACES.root(call).path;
    },
    get state() {
      return state ??= PLACES.state(call).path;
    },
    get settings() {
      return settings ??= settingsSource(call);
    },
    get machine() {
      return (own ??= machineIn(this.settings)).machine;
    },
    get isSynced() {
      return (own ??= machineIn(this.settings)).isSynced;
    },
    clock: Date.now,
    agentMarker: agentMarker(),
    agentName: agentClientName(),
    namedFrom: agentMarker() && (call.values.repo ?? call.values.from) && workingFolder(),
    hasTerminal: Deno.stdin.isTerminal() && Deno.stdout.isTerminal(),
    isAtKeyboard: Deno.stdin.isTerminal() && Deno.stderr.isTerminal(),
    get unknownZone() {
      return unknownZone();
    },
    home: variable("HOME"),
    searchPath: variable("PATH"),
    warn: (complaint) => printComplaint(complaint, call),
  };
}

/**
 * The folder that a command acts for. A drafting agent works in a snapshot, but acts for the
 * checkout that the snapshot was copied from.
 */
export function workingFolder(): string {
  return variable("COORD_PROPOSING")?.match(/^\/.*/s)?.[0] ?? Deno.cwd();
}

/**
 * Who a command acts as: the mailbox in --repo or --from, or else the repository around `folder`.
 */
export function actorOf({ values: { repo, from } }: FlagValues, folder?: string): Actor {
  if (repo !== undefined && from !== undefined && repo !== from) {
    throw usageError("--repo and --from name different mailboxes", "give one");
  }
  const mailbox = repo ?? from;
  if (mailbox === undefined || repo === ".") return { folder: folder ?? workingFolder() };
  // The folder is kept too, since it decides what an agent may change, and whether its mail is
  // held.
  return { mailbox, folder: folder ?? workingFolder() };
}

/** The actor in `--repo`, for a command that works without one. Undefined if the flag is absent. */
export function givenActor({ values: { repo } }: FlagValues): Actor | undefined {
  return repo === undefined ? undefined : actorOf({ values: { repo } });
}

/**
 * The --root, --state and --config flags that a suggested command needs in order to use the same
 * places as this one.
 */
export function placeFlags(call: FlagValues): string[] {
  return Object.entries(PLACES).flatMap(([flag, placeOf]) => {
    const given = call.values[flag];
    if (given === undefined) return [];
    const without = { values: { ...call.values, [flag]: undefined } };
    const isImplied = variable("HOME") !== undefined && placeOf(without).path === typedPath(given);
    return isImplied ? [] : [`--${flag}`, typedPath(given)];
  });
}

/**
 * The script that suggested commands name instead of "coord", if COORD_PROGRAM sets one. The demo
 * does.
 */
export function wrapperProgram(): string | undefined {
  const launcher = variable("COORD_PROGRAM");
  return launcher && shellWord(launcher);
}

/** How the commands that coord suggests must be spelled, given this command line. */
export function styleOf(call: FlagValues): CommandStyle {
  const home = variable("HOME");
  return {
    program: `${wrapperProgram() ?? "coord"} ${shellCommand(placeFlags(call))}`.trimEnd(),
    homes: home?.startsWith("/") ? [absolute(home), realPath(absolute(home))] : [],
  };
}

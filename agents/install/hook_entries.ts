// Finds and edits coord's own entries under "hooks" in a host's settings. All other entries are
// left as they are.
import { shellCommand } from "../../core/escape.ts";
import { CLEAN_START, isCoordScript } from "../../core/program.ts";
import type { HookEntry, HookName, Host, HostEvent } from "../hosts/host.ts";
import { type HostFiles, parseHostFile, refuseFile } from "./host_files.ts";
import { isRecord, type JsonPath, withReplaced } from "./json_text.ts";

interface Group {
  matcher?: unknown;
  hooks: { type?: unknown; command?: unknown; timeout?: unknown }[];
}

export interface HookSettings {
  hooks?: Record<string, Group[]>;
  enabledPlugins?: Record<string, unknown>;
}

const WORD = /(?:'[^']*'|\\.|[^\s'\\"$`;&|<>()])+/gs;
// Matches every hook command that an install has ever written: its words, starting with Deno's
// path, joined by NUL.
const INSTALLED = new RegExp(
  ("^/[^ ]+ run -A --quiet (--no-config|--config [^ ]+/deno\\.json) [^ ]+/cli/main\\.[jt]s " +
    "hook (session-start|news|pre-tool-use)( --summary-only| --(host|root|state|config) [^ ]+)*$")
    .replaceAll(" ", "\0"),
);

/** The arguments of an installed hook command. `INSTALLED` must match them. */
export function hookArguments(
  hook: HookName,
  { host, summaryOnly, placeFlags }: { host: Host; summaryOnly: boolean; placeFlags: string[] },
): string[] {
  return [
    ...["hook", hook, ...summaryOnly && hook === "session-start" ? ["--summary-only"] : []],
    ...["--host", host.name],
    ...placeFlags,
  ];
}

/** The path of coord's script in a hook's command. */
export function scriptIn({ words }: Pick<HookEntry, "words">): string {
  return words[words.indexOf("hook") - 1];
}

/** The hook that an entry runs, and the value of its --host flag, if it has one. */
export function purposeOf({ words }: HookEntry): { hook: string; host?: string } {
  const flag = words.indexOf("--host");
  return { hook: words[words.indexOf("hook") + 1], host: flag < 0 ? undefined : words[flag + 1] };
}

function installedWords(command: string): string[] | undefined {
  const words = (command.match(WORD) ?? []).map((word) =>
    word.replace(/'([^']*)'|\\(.)/gs, "$1$2")
  );
  if (shellCommand(words) !== command) return undefined;
  if (CLEAN_START.every((word, i) => word === words[i])) words.splice(0, CLEAN_START.length);
  if (!INSTALLED.test(words.join("\0"))) return undefined;
  return isCoordScript(scriptIn({ words })) === false ? undefined : words;
}

export function readHookSettings(host: Host, file: string, text: string): HookSettings {
  const settings = parseHostFile(
    file,
    text,
    host.allowsComments ? "jsonc" : "json",
  ) as HookSettings;
  const isGroup = (group: Group): boolean =>
    isRecord(group) && Array.isArray(group.hooks) && group.hooks.every(isRecord);
  const { hooks = {} } = isRecord(settings) ? settings : { hooks: null };
  const isSound = isRecord(hooks) && host.events.map(({ event }) => hooks![event] ?? [])
    .every((groups) => Array.isArray(groups) && groups.every(isGroup));
  if (!isSound) throw refuseFile(file, `does not have the layout of ${host.title}'s "hooks"`);
  return settings;
}

/**
 * Every hook in the settings that has a command. `words` is empty for those that coord did not
 * install.
 */
export function allEntries({ hooks = {} }: HookSettings): HookEntry[] {
  const listed = <T>(value: T[] | undefined): T[] => Array.isArray(value) ? value : [];
  return Object.entries(hooks).flatMap(([event, groups]) =>
    listed(groups).flatMap((group, i) =>
      listed(group?.hooks).flatMap((hook, j): HookEntry[] => {
        const { type, command, timeout } = hook ?? {};
        const { matcher } = group;
        if (typeof command !== "string") return [];
        return [{
          event,
          place: [i, j],
          type,
          matcher,
          command,
          timeout,
          words: installedWords(command) ?? [],
        }];
      })
    )
  );
}

export function ownEntries(settings: HookSettings): HookEntry[] {
  return allEntries(settings).filter(({ words }) => words.length > 0);
}

/**
 * Whether the settings also run the shell engine, the shell scripts whose mail folder coord shares.
 * Its hook then shows the mail.
 */
export function hasShellEngine(settings: HookSettings): boolean {
  return allEntries(settings).some(({ event, command, words }) =>
    event === "SessionStart" && words.length === 0 &&
    /coord-inbox|repo-mailbox|coord.*session-start\.mjs/.test(command)
  ) ||
    Object.entries(settings.enabledPlugins ?? {}).some(([name, on]) =>
      on === true && /^(repo-mailbox|coord)@/.test(name)
    );
}

/**
 * Why the host would not run an entry properly, as words that follow "The hooks". Undefined if it
 * would.
 */
export function entryFlaw(host: Host, entry: HookEntry): string | undefined {
  const { event, type, matcher, timeout = Infinity } = entry;
  const wanted = host.events.find((one) =>
    one.event === event && one.hook === purposeOf(entry).hook
  );
  if (wanted === undefined) return `use the event ${event}, which does not run them`;
  if (type !== "command") return `are not of the type "command", on ${event}`;
  if (!(Number(timeout) >= host.timeout / 10)) return `have under a second to run, on ${event}`;
  const [shellTool] = wanted.matcher?.split("|") ?? [];
  const missesShell = shellTool && matcher && !`${matcher}`.includes(shellTool) &&
    !`${matcher}`.includes("*");
  return missesShell ? `do not match the tool ${shellTool}` : undefined;
}

/**
 * Adds, updates and removes coord's entries until they match `wanted`. A working entry is updated
 * in place.
 */
export function setEntries(
  files: HostFiles,
  host: Host,
  wanted: (HostEvent & { command: string })[],
): void {
  const file = files.hooksFile;
  const settings = (): HookSettings => readHookSettings(host, file, files.text(file));
  const pathTo = ({ event, place: [i, j] }: HookEntry): JsonPath => ["hooks", event, i, "hooks", j];
  const entries = ownEntries(settings());
  const kept = wanted.map(({ event }) =>
    entries.find((entry) => entry.event === event && !entryFlaw(host, entry))
  );
  for (const [i, { event, matcher, command }] of wanted.entries()) {
    const entry = kept[i];
    if (entry === undefined) {
      const hooks = [{ type: "command", command, timeout: host.timeout }];
      files.add(file, ["hooks", event], { matcher, hooks });
      continue;
    }
    if (entry.command !== command) {
      files.set(file, withReplaced(files.text(file), [...pathTo(entry), "command"], command));
    }
  }
  for (const entry of entries.filter((one) => !kept.includes(one)).reverse()) {
    const isAlone = settings().hooks![entry.event][entry.place[0]].hooks.length === 1;
    files.remove(file, pathTo(entry).slice(0, isAlone ? 3 : 5));
  }
}

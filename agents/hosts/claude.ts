// coord's entries in Claude Code's settings.json. Everything else in that file is kept.
import { causeOf, usageError } from "../../core/errors.ts";

interface Hook {
  type?: string;
  command?: unknown;
  timeout?: unknown;
}

interface Group {
  matcher?: string;
  hooks: Hook[];
}

export interface AgentSettings {
  hooks?: Record<string, Group[]>;
  enabledPlugins?: Record<string, unknown>;
}

const EVENTS = ["SessionStart", "PreToolUse"] as const;
const OURS = /(coord|cli\/main\.[jt]s)'? hook (session-start|pre-tool-use)\b/;
const TIMEOUT_SECONDS = 10;

function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null &&
    Object.getPrototypeOf(value) === Object.prototype;
}

/** Numbers stay as they were written, since a round trip through a double can change them. */
function keepNumbers(_key: string, value: unknown, context?: { source: string }): unknown {
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  return typeof value === "number" ? rawJSON(context!.source) : value;
}

export function parseAgentSettings(path: string, text: string): AgentSettings {
  const refuse = (cause: string): Error =>
    usageError(`${path} ${cause}, so it was left as it is`, "mend it, and run the command again");
  let settings: AgentSettings;
  try {
    settings = JSON.parse(text.trim() === "" ? "{}" : text, keepNumbers);
  } catch (error) {
    // Only the place: the parser's message may quote the file, which can hold keys.
    throw refuse(`is not valid JSON${causeOf(error).match(/ \(line \d+ column \d+\)/)?.[0] ?? ""}`);
  }
  const isGroup = (group: Group): boolean =>
    isObject(group) && Array.isArray(group.hooks) && group.hooks.every(isObject);
  const { hooks = {} } = isObject(settings) ? settings : { hooks: null };
  const isSound = hooks !== null && isObject(hooks) &&
    EVENTS.map((event) => hooks[event] ?? []).every((groups) =>
      Array.isArray(groups) && groups.every(isGroup)
    );
  if (!isSound) throw refuse(`does not have the layout of Claude Code's "hooks"`);
  return settings;
}

/** In the indentation of the text that they were read from. */
export function renderAgentSettings(settings: AgentSettings, original: string): string {
  return `${JSON.stringify(settings, null, original.match(/^[ \t]+(?=")/m)?.[0] ?? 2)}\n`;
}

function isOurs({ command }: Hook): boolean {
  return typeof command === "string" && OURS.test(command);
}

export function hasShellEngine({ hooks, enabledPlugins }: AgentSettings): boolean {
  const commands = (hooks?.SessionStart ?? []).flatMap((group) => group.hooks).filter((hook) =>
    !isOurs(hook)
  );
  return commands.some(({ command }) =>
    /coord-inbox|repo-mailbox|coord.*session-start\.mjs/.test(`${command}`)
  ) ||
    Object.entries(enabledPlugins ?? {}).some(([name, on]) =>
      on === true && /^(repo-mailbox|coord)@/.test(name)
    );
}

/** Sets coord's command for each event, in the place of an earlier one; none removes it. */
export function withHooks(
  settings: AgentSettings,
  commands: Partial<Record<typeof EVENTS[number], string>>,
): AgentSettings {
  const hooks = { ...settings.hooks };
  for (const event of EVENTS) {
    const before = hooks[event] ?? [];
    const holdsOurs = (group: Group): boolean => group.hooks.some(isOurs);
    const groups = before.flatMap((group) => {
      const others = group.hooks.filter((hook) => !isOurs(hook));
      return holdsOurs(group) && others.length === 0 ? [] : [{ ...group, hooks: others }];
    });
    const command = commands[event];
    if (command !== undefined) {
      const matcher = event === "PreToolUse" ? "Bash|Write|Edit|MultiEdit|NotebookEdit" : undefined;
      const place = before.some(holdsOurs) ? before.findIndex(holdsOurs) : groups.length;
      groups.splice(place, 0, {
        matcher,
        hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS }],
      });
    }
    if (groups.length > 0) hooks[event] = groups;
    else if (before.length > 0) delete hooks[event];
  }
  if (Object.keys(hooks).length > 0) return { ...settings, hooks };
  const hadHooks = Object.keys(settings.hooks ?? {}).length > 0;
  return hadHooks ? { ...settings, hooks: undefined } : settings;
}

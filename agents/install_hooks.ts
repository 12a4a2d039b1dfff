import { editFile } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { shellCommand } from "../core/escape.ts";
import { readTextIfPresent } from "../core/files.ts";
import { commandLine } from "../launchd/program.ts";
import { copyProgram, type StableProgram } from "../launchd/stable_program.ts";
import {
  type AgentSettings,
  hasShellEngine,
  parseAgentSettings,
  renderAgentSettings,
  withHooks,
} from "./hosts/claude.ts";

export interface HooksRequest {
  /** The agent's settings file. */
  file: string;
  /** Work out the result, and write nothing. */
  check?: boolean;
}

export interface HooksChange {
  /** The file's whole new text. */
  text: string;
  changed: boolean;
}

function changeSettings(
  { file, check }: HooksRequest,
  change: (settings: AgentSettings) => AgentSettings,
): HooksChange {
  const original = attempt(`read ${file}`, () => readTextIfPresent(file)) ?? "";
  const before = parseAgentSettings(file, original);
  const after = change(before);
  const text = renderAgentSettings(after, original);
  const changed = JSON.stringify(after) !== JSON.stringify(before);
  if (changed && !check) editFile(file, text);
  return { text, changed };
}

export function installHooks(
  request: HooksRequest & {
    program: StableProgram;
    summaryOnly?: boolean;
    /** A hook's arguments. */
    args: (hook: "session-start" | "pre-tool-use", summaryOnly: boolean) => string[];
  },
): HooksChange & { besideShellEngine: boolean } {
  const { program, args } = request;
  let besideShellEngine = false;
  const change = changeSettings(request, (settings) => {
    besideShellEngine = hasShellEngine(settings);
    if (!request.check) copyProgram(program);
    const summaryOnly = besideShellEngine || request.summaryOnly === true;
    return withHooks(settings, {
      SessionStart: shellCommand([...commandLine(program), ...args("session-start", summaryOnly)]),
      PreToolUse: shellCommand([...commandLine(program), ...args("pre-tool-use", false)]),
    });
  });
  return { ...change, besideShellEngine };
}

export function uninstallHooks(request: HooksRequest): HooksChange {
  return changeSettings(request, (settings) => withHooks(settings, {}));
}

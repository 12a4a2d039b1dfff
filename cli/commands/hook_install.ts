import { hasShellEngine, withHooks } from "../../agents/hosts/claude.ts";
import { shellCommand } from "../../core/escape.ts";
import {
  previewAgentSettings,
  readAgentSettings,
  saveAgentSettings,
} from "../agent_settings_file.ts";
import type { Call } from "../arguments/call.ts";
import { copyProgram, stableProgram } from "../lasting_program.ts";
import { commandLine } from "../program.ts";
import { printAside } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { placesOf } from "../workspace.ts";

const SHARING =
  "Found the shell engine's hook, which shows the mail; coord's only adds a summary " +
  "(--summary-only).";

export function run(call: Call): void {
  const file = readAgentSettings(call);
  const program = stableProgram();
  // The agent may be started from somewhere that lacks this shell's variables.
  const places = Object.entries(placesOf(call)).filter(([, { source }]) => source !== "default")
    .flatMap(([flag, { path }]) => [`--${flag}`, path]);
  const command = (...words: string[]): string =>
    shellCommand([...commandLine(program), "hook", ...words, ...places]);
  const sharesFolder = hasShellEngine(file.settings);
  const summaryOnly = sharesFolder || call.switches["summary-only"] ? ["--summary-only"] : [];
  const settings = withHooks(file.settings, {
    SessionStart: command("session-start", ...summaryOnly),
    PreToolUse: command("pre-tool-use"),
  });
  if (call.switches.check) {
    if (sharesFolder) printAside([SHARING]);
    return previewAgentSettings(file, settings);
  }
  for (const line of copyProgram(program)) say(line);
  if (sharesFolder) say(SHARING);
  say(
    saveAgentSettings(file, settings)
      ? `Installed the SessionStart and PreToolUse hooks in ${file.path}. New sessions get them.`
      : `The hooks are in ${file.path} already.`,
  );
}

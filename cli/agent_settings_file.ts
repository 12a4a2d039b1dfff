// What "hook install" and "hook uninstall" share.
import {
  type AgentSettings,
  parseAgentSettings,
  renderAgentSettings,
} from "../agents/hosts/claude.ts";
import { editFile } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { inert } from "../core/escape.ts";
import { readTextIfPresent } from "../core/files.ts";
import type { Call } from "./arguments/call.ts";
import { home, typedPath, variable } from "./environment.ts";
import { printAside, write } from "./terminal/output.ts";

export interface AgentSettingsFile {
  path: string;
  text: string;
  settings: AgentSettings;
}

export function readAgentSettings({ values }: Call): AgentSettingsFile {
  const path = typedPath(
    values.settings ?? `${variable("CLAUDE_CONFIG_DIR") ?? `${home()}/.claude`}/settings.json`,
  );
  const text = attempt(`read ${path}`, () => readTextIfPresent(path)) ?? "";
  return { path, text, settings: parseAgentSettings(path, text) };
}

export function previewAgentSettings(
  { path, text }: AgentSettingsFile,
  settings: AgentSettings,
): void {
  printAside([`Nothing was written (--check). ${inert(path)} would hold:`]);
  write(renderAgentSettings(settings, text));
}

/** Returns false, and leaves the file alone, when nothing would change. */
export function saveAgentSettings(file: AgentSettingsFile, settings: AgentSettings): boolean {
  if (JSON.stringify(settings) === JSON.stringify(file.settings)) return false;
  editFile(file.path, renderAgentSettings(settings, file.text));
  return true;
}

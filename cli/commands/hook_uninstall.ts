import { withHooks } from "../../agents/hosts/claude.ts";
import {
  previewAgentSettings,
  readAgentSettings,
  saveAgentSettings,
} from "../agent_settings_file.ts";
import type { Call } from "../arguments/call.ts";
import { say } from "../terminal/say.ts";

export function run(call: Call): void {
  const file = readAgentSettings(call);
  const settings = withHooks(file.settings, {});
  if (call.switches.check) return previewAgentSettings(file, settings);
  const removed = saveAgentSettings(file, settings);
  say(
    removed ? `Removed coord's hooks from ${file.path}.` : `${file.path} has no hook of coord's.`,
  );
}

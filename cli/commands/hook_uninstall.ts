import { uninstallHooks } from "../../agents/install/install_hooks.ts";
import type { Call } from "../arguments/call.ts";
import { hooksRequestOf } from "../arguments/hooks_request.ts";
import { complain } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { previewHooks } from "../views/setup_view.ts";

export function run(call: Call): void {
  const request = hooksRequestOf(call);
  const removed = uninstallHooks(request);
  const { file, changes, warnings } = removed;
  for (const warning of warnings) complain(warning);
  if (request.check) return previewHooks(removed);
  say(
    changes.length > 0
      ? `Removed coord's hooks from ${changes.map(([path]) => path).join(", ")}.`
      : `${file} has no hook of coord's.`,
  );
}

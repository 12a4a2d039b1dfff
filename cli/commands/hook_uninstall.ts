import { uninstallHooks } from "../../agents/install_hooks.ts";
import type { Call } from "../arguments/call.ts";
import { hooksRequestOf } from "../arguments/hooks_request.ts";
import { say } from "../terminal/say.ts";
import { previewFile } from "../views/setup_view.ts";

export function run(call: Call): void {
  const request = hooksRequestOf(call);
  const { text, changed } = uninstallHooks(request);
  if (request.check) return previewFile(request.file, text);
  say(
    changed
      ? `Removed coord's hooks from ${request.file}.`
      : `${request.file} has no hook of coord's.`,
  );
}

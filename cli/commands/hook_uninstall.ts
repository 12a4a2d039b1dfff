import { type HooksRequest, uninstallHooks } from "../../agents/install/install_hooks.ts";
import { removeUnusedCopy } from "../../setup/unused_copy.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { forEachHost } from "../arguments/hooks_request.ts";
import { thisAccount } from "../machine.ts";
import { complain } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { previewHooks, reportRemovedCopies } from "../views/setup_view.ts";

function uninstall(request: HooksRequest): void {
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

export async function run(call: Call): Promise<Exit> {
  const exit = forEachHost(call, uninstall);
  if (!call.switches.check) reportRemovedCopies(await removeUnusedCopy(thisAccount()));
  return exit;
}

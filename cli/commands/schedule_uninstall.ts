import { uninstallJob } from "../../launchd/uninstall_job.ts";
import { removeUnusedCopy } from "../../setup/unused_copy.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { say } from "../terminal/say.ts";
import { reportRemovedCopies } from "../views/setup_view.ts";

export async function run(call: Call): Promise<void> {
  const request = { account: thisAccount(), scheduler: call.values.scheduler };
  const { kind, name, existed, staysWith } = await uninstallJob(workspaceOf(call), request);
  say(existed ? `Removed ${name} from ${kind}.` : `${kind} has no job for this root.`);
  if (staysWith) say(`Its job is with ${staysWith}, and stays.`);
  else if (existed) {
    say("The settings stay. If you have a healthcheck, pause it, or its alarm will fire.");
  }
  reportRemovedCopies(await removeUnusedCopy(request.account));
}

import { changeSetting } from "../../settings/change.ts";
import type { Call } from "../arguments/call.ts";
import { pastedLine } from "../arguments/stdin.ts";
import { workspaceOf } from "../from_call.ts";
import { reportSetting } from "../views/setup_view.ts";

export async function run(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const [key, ...given] = call.operands;
  const words = given.join() === "-" ? [await pastedLine("the value")] : given;
  const changed = await changeSetting(workspace, { key, words });
  reportSetting(call, workspace, changed ? `Set ${key} in` : `${key} has that value already in`);
}

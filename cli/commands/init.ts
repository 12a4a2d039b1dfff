import { CoordError, EXIT } from "../../core/errors.ts";
import { initialise } from "../../mail/init.ts";
import type { Call } from "../arguments/call.ts";
import { typedPath } from "../environment.ts";
import { say, suggest } from "../terminal/say.ts";
import { styleOf, workspaceOf } from "../workspace.ts";

export function run(call: Call): number {
  const workspace = workspaceOf(call);
  const folders = call.operands.map((path) => typedPath(path));
  const results = initialise(workspace, { folders, here: Deno.cwd() });
  say(`Mailbox root: ${workspace.root}`);
  let exit: number = EXIT.ok;
  for (const result of results) {
    if (result instanceof CoordError) {
      workspace.warn(result);
      exit = result.exitCode;
    } else say(`Mailbox ${result.name}: ${result.path}`);
  }
  const next = results.length === 0 ? "init PATH/TO/REPOSITORY" : "hook install";
  if (exit === EXIT.ok) suggest(`${styleOf(call).program} ${next}`);
  return exit;
}

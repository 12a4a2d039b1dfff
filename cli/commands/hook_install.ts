import { installHooks } from "../../agents/install_hooks.ts";
import { stableProgram } from "../../launchd/stable_program.ts";
import type { Call } from "../arguments/call.ts";
import { hooksRequestOf } from "../arguments/hooks_request.ts";
import { thisAccount, thisProgram } from "../machine.ts";
import { printAside } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { previewFile, reportCopies } from "../views/setup_view.ts";
import { placesOf } from "../workspace.ts";

const SHARING =
  "Found the shell engine's hook, which shows the mail; coord's only adds a summary " +
  "(--summary-only).";

export function run(call: Call): void {
  const request = hooksRequestOf(call);
  const program = stableProgram(thisProgram(), thisAccount());
  // The agent may be started from somewhere that lacks this shell's variables.
  const places = Object.entries(placesOf(call)).filter(([, { source }]) => source !== "default")
    .flatMap(([flag, { path }]) => [`--${flag}`, path]);
  const { text, changed, besideShellEngine } = installHooks({
    ...request,
    program,
    summaryOnly: call.switches["summary-only"],
    args: (
      hook,
      summaryOnly,
    ) => ["hook", hook, ...(summaryOnly ? ["--summary-only"] : []), ...places],
  });
  if (request.check) {
    if (besideShellEngine) printAside([SHARING]);
    return previewFile(request.file, text);
  }
  reportCopies(program);
  if (besideShellEngine) say(SHARING);
  say(
    changed
      ? `Installed the SessionStart and PreToolUse hooks in ${request.file}. New sessions get them.`
      : `The hooks are in ${request.file} already.`,
  );
}

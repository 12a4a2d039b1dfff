import {
  type HooksChange,
  installHooks,
  uninstallHooks,
} from "../../agents/install/install_hooks.ts";
import { inert } from "../../core/escape.ts";
import { copySteps, hostStep } from "../../setup/install_steps.ts";
import { copyUndoSteps, hostUndoStep } from "../../setup/undo.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { hooksRequestsOf, installRequestOf } from "../arguments/install_requests.ts";
import { thisAccount } from "../machine.ts";
import { printComplaint, printToStderr, write } from "../terminal/output.ts";
import { takeSteps } from "../terminal/take_steps.ts";

/**
 * Prints what --check would change. Only the hooks file goes to stdout, so that it can be compared
 * or parsed.
 */
function preview({ file, text, changes, warnings }: HooksChange): void {
  for (const warning of warnings) printComplaint(warning);
  for (const [path, other] of changes.filter(([path]) => path !== file)) {
    printToStderr([`${inert(path)} would ${other === undefined ? "be removed" : "change"} too.`]);
  }
  printToStderr([`Nothing was written (--check). ${inert(file)} would hold:`]);
  write(text);
}

export async function install(call: Call): Promise<Exit> {
  const { "allow-send": allowSend, "summary-only": summaryOnly, check } = call.switches;
  const common = { ...installRequestOf(call), allowSend, summaryOnly };
  const requests = hooksRequestsOf(call).map((request) => ({ ...common, ...request }));
  if (check) return requests.map(installHooks).forEach(preview);
  return (await takeSteps(call, [...copySteps(common), ...requests.map(hostStep)])).exit;
}

export async function uninstall(call: Call): Promise<Exit> {
  const requests = hooksRequestsOf(call);
  if (call.switches.check) return requests.map(uninstallHooks).forEach(preview);
  const steps = requests.map((request) => hostUndoStep(request));
  return (await takeSteps(call, [...steps, ...copyUndoSteps(thisAccount())])).exit;
}

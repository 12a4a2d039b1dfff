import { EXIT } from "../../core/errors.ts";
import { diagnose } from "../../setup/doctor/diagnose.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { thisAccount, thisProgram } from "../machine.ts";
import { print, printJson, remedyWithFlags, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { findingLines } from "../views/finding_view.ts";

export async function run(call: Call): Promise<number> {
  using checking = progress("Checking");
  const { liveness, ...diagnosis } = await diagnose(workspaceOf(call), {
    ...checking,
    account: thisAccount,
    program: thisProgram(),
  });
  const findings = diagnosis.findings.map(({ input, remedy, ...finding }) => (
    { ...finding, remedy: remedy && remedyWithFlags({ remedy, input }) }
  ));
  const ok = findings.every(({ level }) => level !== "fault");
  if (call.switches.json) printJson({ version: 1, ok, liveness: liveness ?? null, findings });
  else print(diagnosis.findings.flatMap((finding) => findingLines(finding, stdoutScreen())));
  return ok ? EXIT.ok : EXIT.failed;
}

import { EXIT } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { hanging } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { diagnose } from "../../doctor/diagnose.ts";
import type { Finding } from "../../doctor/finding.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { print, printJson, remedyWithFlags, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";

const INKS = { ok: "green", warning: "yellow", fault: "red" } as const;
const LABEL_WIDTH = 9;

function findingLines({ level, problem, remedy }: Finding, screen: Screen): string[] {
  const indent = " ".repeat(LABEL_WIDTH);
  const [first, ...rest] = hanging(indent, inert(problem), screen.width);
  return [
    paint(screen, INKS[level], level.padEnd(LABEL_WIDTH)) + first.slice(LABEL_WIDTH),
    ...rest,
    ...(remedy === null ? [] : hanging(`${indent}→ `, inert(remedy), screen.width)),
  ];
}

export async function run(call: Call): Promise<number> {
  using checking = progress("Checking");
  const { liveness, ...diagnosis } = await diagnose(workspaceOf(call), {
    ...checking,
    account: thisAccount,
  });
  const findings = diagnosis.findings.map(({ input, remedy, ...finding }) => (
    { ...finding, remedy: remedy && remedyWithFlags({ remedy, input }) }
  ));
  const ok = findings.every(({ level }) => level !== "fault");
  if (call.switches.json) printJson({ version: 1, ok, liveness: liveness ?? null, findings });
  else print(findings.flatMap((finding) => findingLines(finding, stdoutScreen())));
  return ok ? EXIT.ok : EXIT.failed;
}

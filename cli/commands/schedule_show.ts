import { inert } from "../../core/escape.ts";
import { planJob } from "../../launchd/plan_job.ts";
import type { Call } from "../arguments/call.ts";
import { jobRequestOf } from "../arguments/job_request.ts";
import { workspaceOf } from "../from_call.ts";
import { printAside, write } from "../terminal/output.ts";
import { timingNotes } from "../views/setup_view.ts";

export async function run(call: Call): Promise<void> {
  const planned = await planJob(workspaceOf(call), jobRequestOf(call));
  const { definition } = planned;
  // A single file stays a valid file on stdout; several need a line to tell them apart.
  if (definition.length === 1) printAside([`# ${inert(definition[0].place)}`]);
  write(
    definition.map(({ place, text }) =>
      definition.length === 1 ? text : `# ${inert(place)}\n${text}`
    )
      .join("\n"),
  );
  printAside(timingNotes(planned));
}

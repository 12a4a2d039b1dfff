import { inert } from "../../core/escape.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Call } from "../arguments/call.ts";
import { planJob, timingNotes } from "../scheduling.ts";
import { printAside, write } from "../terminal/output.ts";
import { workspaceOf } from "../workspace.ts";

export async function run(call: Call): Promise<void> {
  const { schedule } = loadSettings(call, { mayBeAbsent: true });
  const planned = await planJob(call, { ...workspaceOf(call), schedule });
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

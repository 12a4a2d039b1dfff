import { jobName } from "../../launchd/job.ts";
import { schedulerNamed } from "../../launchd/schedulers.ts";
import { readJobRecord, writeJobRecord } from "../../state/job_record.ts";
import { writeScheduledRuns } from "../../state/runs.ts";
import type { Call } from "../arguments/call.ts";
import { schedulerName, thisAccount } from "../scheduling.ts";
import { say } from "../terminal/say.ts";
import { workspaceOf } from "../workspace.ts";

export async function run(call: Call): Promise<void> {
  const { root, state } = workspaceOf(call);
  const record = readJobRecord(state);
  const kind = await schedulerName(call, state);
  const scheduler = await schedulerNamed(kind, thisAccount());
  const name = record?.name ?? jobName(root);
  const exists = (await scheduler.read(name)).length > 0 || await scheduler.isLoaded(name);
  if (exists) await scheduler.put(name, []);
  say(exists ? `Removed ${name} from ${kind}.` : `${kind} has no job for this root.`);
  if (record && record.scheduler !== kind) {
    return say(`Its job is with ${record.scheduler}, and stays.`);
  }
  writeJobRecord(state, undefined);
  writeScheduledRuns(state, {});
  if (exists) {
    say("The settings stay. If you have a healthcheck, pause it, or its alarm will fire.");
  }
}

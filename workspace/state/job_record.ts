import { removeIfPresent } from "../../core/files.ts";
import { isTime } from "../../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** What `schedule install` set up. */
export interface JobRecord {
  scheduler: string;
  name: string;
  schedule: string;
  installed_at: string;
  settings: string;
  /** Every file that the job needs in order to start. */
  needs: string[];
  /** The installing shell's PATH, on which a notifier is looked for: the job has none. */
  search_path?: string;
}

export function readJobRecord(state: string): JobRecord | undefined {
  return readRecord<JobRecord>(statePaths(state).job, {
    isValid: ({ scheduler, name, schedule, installed_at, settings, needs }) =>
      areStrings(scheduler, name, schedule, settings, ...needs) && isTime(installed_at),
    remedy: `remove it, and run "coord schedule install" again`,
  });
}

export function writeJobRecord(state: string, record: JobRecord | undefined): void {
  if (record) writeRecord(statePaths(state).job, record);
  else removeIfPresent(statePaths(state).job);
}

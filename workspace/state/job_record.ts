import { removeIfPresent } from "../../core/files.ts";
import { isTime } from "../../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** The record of the job that `schedule install` set up. */
export interface JobRecord {
  scheduler: string;
  name: string;
  schedule: string;
  installed_at: string;
  settings: string;
  /** Every file that the job needs in order to start. */
  needs: string[];
  /**
   * The PATH of the shell that installed the job. The job has none of its own, and finds the
   * desktop notifier on this one.
   */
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

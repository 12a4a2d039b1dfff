import { alarmOf, liveness } from "../sweeper/liveness.ts";
import type { Call } from "./call.ts";
import { DEFAULT_SETTINGS, readSettings } from "./settings.ts";

/** The line about a dead or failing sweeper. Wrong settings fail its runs, so it tells of those too. */
export function sweeperAlarm(call: Call, state: string, now: number): string | undefined {
  let settings = DEFAULT_SETTINGS;
  try {
    settings = readSettings(call);
  } catch {
    // The defaults are near enough to judge by.
  }
  return alarmOf(liveness(state, { ...settings, now }));
}

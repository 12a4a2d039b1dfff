import { defaultSettings, readSettings } from "../settings/settings.ts";
import type { Liveness } from "../sweeper/evidence.ts";
import { liveness } from "../sweeper/liveness.ts";
import type { Call } from "./arguments/call.ts";

/** Wrong settings fail the sweeper's runs, so they must not keep it from being judged. */
export function judgeWithSettings(call: Call, state: string, now: number): Liveness {
  let settings = defaultSettings();
  try {
    settings = readSettings(call);
  } catch {
    // The defaults are near enough to judge by.
  }
  return liveness(state, { ...settings, now });
}

import { type Liveness, liveness } from "../sweeper/liveness.ts";
import type { Call } from "./call.ts";
import { defaultSettings, readSettings } from "./settings.ts";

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

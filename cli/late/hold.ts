// Like liveness.ts, it brings the settings with it.
export { holdsAny } from "../../settings/hold.ts";

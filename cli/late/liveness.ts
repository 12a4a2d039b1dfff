// It brings the settings with it, which would take a third of a session's start.
export { workspaceLiveness } from "../../sweeper/liveness.ts";

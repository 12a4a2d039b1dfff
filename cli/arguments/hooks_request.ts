import type { HooksRequest } from "../../agents/install_hooks.ts";
import { home, typedPath, variable } from "../environment.ts";
import type { Call } from "./call.ts";

export function hooksRequestOf({ values, switches }: Call): HooksRequest {
  const usual = (): string =>
    `${variable("CLAUDE_CONFIG_DIR") ?? `${home()}/.claude`}/settings.json`;
  return { file: typedPath(values.settings ?? usual()), check: switches.check };
}

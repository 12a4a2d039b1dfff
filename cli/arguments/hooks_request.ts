import { hostNamed } from "../../agents/hosts/known_hosts.ts";
import type { HooksRequest } from "../../agents/install/install_hooks.ts";
import { typedPath } from "../environment.ts";
import { thisAccount } from "../machine.ts";
import type { Call } from "./call.ts";

export function hooksRequestOf({ values: { settings, host }, switches }: Call): HooksRequest {
  return {
    account: thisAccount(),
    host: host === undefined ? undefined : hostNamed(host),
    file: settings && typedPath(settings),
    check: switches.check,
  };
}

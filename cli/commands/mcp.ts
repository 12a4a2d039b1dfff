import manifest from "../../package.json" with { type: "json" };
import { CODEX } from "../../agents/hosts/codex.ts";
import { isSendingAllowed } from "../../agents/install/installed.ts";
import { serveMcp } from "../../agents/mcp/server.ts";
import type { Call } from "../arguments/call.ts";
import { childEnvironment } from "../environment.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { write } from "../terminal/output.ts";

function codexMaySend(): boolean {
  try {
    return isSendingAllowed(CODEX, thisAccount());
  } catch {
    return false;
  }
}

export function run(call: Call): Promise<void> {
  return serveMcp({
    version: manifest.version,
    open: () => ({ workspace: workspaceOf(call), actor: actorOf(call) }),
    env: childEnvironment(),
    maySend: codexMaySend(),
    input: Deno.stdin.readable,
    write,
  });
}

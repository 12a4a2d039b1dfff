import type { AgentCommand } from "../agents/teaching.ts";
import { shellCommand, shellWord } from "../core/escape.ts";
import { findOnPath } from "../core/files.ts";
import { absolute, parentOf } from "../core/paths.ts";
import { type Account, commandLine, type Program } from "../core/program.ts";
import type { Call } from "./arguments/call.ts";
import { childEnvironment, home, variable, variables, xdgFolder } from "./environment.ts";
import { placeFlags, wrapperProgram } from "./from_call.ts";

// Facts about this machine and this copy of coord, which are needed to start coord from a scheduled
// job, a hook or a worker.

const CERTIFICATE_FILES = ["DENO_CERT", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];

/** The named variables that are set, with their values made absolute paths. */
function pathVariables(names: string[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables(names)).map(([name, path]) => [name, absolute(path)]),
  );
}

export function thisProgram(): Program {
  const entry = decodeURIComponent(Deno.mainModule.slice("file://".length));
  const env = { ...variables(["HOME", "XDG_CACHE_HOME"]), ...pathVariables(["DENO_DIR"]) };
  return {
    deno: Deno.execPath(),
    folder: parentOf(parentOf(entry)),
    bundled: !entry.endsWith(".ts"),
    env: { ...env, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" },
  };
}

export function thisAccount(): Account {
  const dataHome = xdgFolder("XDG_DATA_HOME", ".local/share");
  return { home: home(), dataHome, uid: Deno.uid()!, env: childEnvironment() };
}

/** The variables that tell Deno which TLS certificates to trust. */
export function certificateSettings(): Record<string, string> {
  return { ...pathVariables(CERTIFICATE_FILES), ...variables(["DENO_TLS_CA_STORE"]) };
}

/**
 * How an agent is told to run coord: as `coord` if that is on PATH, and otherwise by its whole
 * command line.
 */
export function agentCommandOf(call: Call): AgentCommand {
  const name = findOnPath("coord", variable("PATH"))
    ? "coord"
    : shellCommand(commandLine(thisProgram()));
  const places = placeFlags(call).map((word) => ` ${shellWord(word)}`).join("");
  return { program: wrapperProgram() ?? name, places };
}

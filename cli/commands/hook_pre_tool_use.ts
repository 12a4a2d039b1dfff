import { denial, deniedActsOf, type ToolCall } from "../../agents/hooks/guard.ts";
import { asCoordError } from "../../core/errors.ts";
import type { Call } from "../arguments/call.ts";
import { typedPath, variable, variables } from "../environment.ts";
import { loadLate } from "../load_late.ts";
import { statesFolder } from "../places.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { printComplaint, write } from "../terminal/output.ts";

/**
 * The state folders that an agent may not write to. The parent of all default state folders is
 * used, since hashing the root to find its own would slow each tool call.
 */
function guardedFolders({ values }: Call): string[] {
  const named = [values.state, variable("COORD_STATE_DIR")].flatMap((path) =>
    path ? [typedPath(path)] : []
  );
  return variable("HOME") || variable("XDG_STATE_HOME") ? [...named, statesFolder()] : named;
}

/**
 * The hook that guards each tool call. It always exits 0: the client takes exit 2 to mean "block
 * this tool", so a fault would block every tool.
 */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput();
    const [denied] = deniedActsOf(input as ToolCall, {
      cwd: input.cwd,
      guarded: guardedFolders(call),
      variables: variables(["HOME", "XDG_STATE_HOME", "COORD_STATE_DIR"]),
    });
    if (denied === undefined) return;
    // The denial is written before it is logged, so that a failure to log it does not let the tool
    // run.
    write(denial(denied));
    const late = await loadLate<typeof import("../late/record_attempt.ts")>("late/record_attempt");
    late.recordAttempt(call, input.cwd, denied);
  } catch (thrown) {
    printComplaint(asCoordError(thrown));
  }
}

import { asCoordError } from "../../core/errors.ts";
import { deedsOf, denial, type ToolCall } from "../../hooks/pre_tool_use.ts";
import type { Call } from "../call.ts";
import { statesFolder, typedPath, variable, variables } from "../environment.ts";
import { readHookInput } from "../hook_input.ts";
import { warn, write } from "../output.ts";

/** Every state that is known here, found without the hashing that would slow each tool call. */
function guardedFolders({ values }: Call): string[] {
  const named = [values.state, variable("COORD_STATE_DIR")].flatMap((path) =>
    path ? [typedPath(path)] : []
  );
  return variable("HOME") || variable("XDG_STATE_HOME") ? [...named, statesFolder()] : named;
}

/** Always exits 0: to the host, exit 2 would mean "block this tool", for every tool. */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput();
    const deeds = deedsOf(input as ToolCall, {
      cwd: input.cwd,
      guarded: guardedFolders(call),
      variables: variables(["HOME", "XDG_STATE_HOME", "COORD_STATE_DIR"]),
    });
    if (deeds.length === 0) return;
    const denied = deeds.find((deed) => deed !== "send");
    // The denial goes first, so that a state that cannot be written does not let the tool through.
    if (denied) write(denial(denied));
    const { recordDeed } = await import("../record_deed.ts");
    recordDeed(call, input.cwd, denied);
  } catch (thrown) {
    warn(asCoordError(thrown).message);
  }
}

import { totalDebt } from "../../count/debt.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { loadLate } from "../load_late.ts";
import { write } from "../terminal/output.ts";

/** Loaded only here, since reading git's files would slow every other prompt. */
async function debtHere(workspace: Workspace): Promise<number | undefined> {
  const late = await loadLate<typeof import("../../count/debt_here.ts")>("count/debt_here");
  return late.repositoryDebt(workspace, Deno.cwd());
}

export async function run(call: Call): Promise<void> {
  const { init, repo } = call.values;
  if (init !== undefined) {
    const late = await loadLate<typeof import("../views/prompt_snippets.ts")>(
      "cli/views/prompt_snippets",
    );
    return write(late.promptSnippet(init));
  }
  const workspace = workspaceOf(call);
  const debt = repo === "." ? await debtHere(workspace) : totalDebt(workspace, repo);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}

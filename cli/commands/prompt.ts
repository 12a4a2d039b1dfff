import { totalDebt } from "../../count/debt.ts";
import type { Call } from "../arguments/call.ts";
import { write } from "../terminal/output.ts";
import { workspaceOf } from "../workspace.ts";

export async function run(call: Call): Promise<void> {
  const { init, repo } = call.values;
  if (init !== undefined) {
    return write((await import("../views/prompt_snippets.ts")).promptSnippet(init));
  }
  const debt = totalDebt(workspaceOf(call), repo);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}

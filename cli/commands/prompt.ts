import { repositoryDebt, totalDebt } from "../../count/debt.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { loadLate } from "../load_late.ts";
import { write } from "../terminal/output.ts";

export async function run(call: Call): Promise<void> {
  const { init, repo } = call.values;
  if (init !== undefined) {
    return (await loadLate<typeof import("../late/prompt_init.ts")>("late/prompt_init"))
      .printSnippet(init);
  }
  const workspace = workspaceOf(call);
  const debt = repo === "." ? repositoryDebt(workspace, Deno.cwd()) : totalDebt(workspace, repo);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}

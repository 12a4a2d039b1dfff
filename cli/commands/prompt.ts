import { repositoryDebt, totalDebt } from "../../count/debt.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { write } from "../terminal/output.ts";
import { promptSnippet } from "../views/prompt_snippets.ts";

export function run(call: Call): void {
  const { init, repo } = call.values;
  if (init !== undefined) return write(promptSnippet(init));
  const workspace = workspaceOf(call);
  const debt = repo === "." ? repositoryDebt(workspace, Deno.cwd()) : totalDebt(workspace, repo);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}

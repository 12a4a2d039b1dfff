import type { Call, Exit } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { awaitAnswers } from "../terminal/await_answers.ts";

export function run(call: Call): Promise<Exit> {
  return awaitAnswers(call, workspaceOf(call), call.operands);
}

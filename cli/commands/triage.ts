import { EXIT } from "../../core/errors.ts";
import { requirePerson } from "../../mail/who/rights.ts";
import { triageQueue } from "../../triage/queue.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { givenActor, workspaceOf } from "../from_call.ts";
import { CTRL_C, Keyboard } from "../terminal/keyboard.ts";
import { pauseProgress, progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";
import { Triage } from "../terminal/triage.ts";

export async function run(call: Call): Promise<Exit> {
  const workspace = workspaceOf(call);
  requirePerson(workspace, "triage");
  using reading = progress("Reading mailboxes");
  const queue = triageQueue(workspace, givenActor(call), reading);
  using _asking = pauseProgress();
  const exit = queue.complete ? EXIT.ok : EXIT.partial;
  if (queue.questions.length === 0) {
    const snoozed = queue.snoozed > 0 ? `, but for ${queue.snoozed} snoozed` : "";
    say(`No reply is owed${queue.complete ? "" : " in the mail that could be read"}${snoozed}.`);
    return exit;
  }
  using keyboard = new Keyboard();
  const triage = new Triage(workspace, keyboard, queue);
  await triage.run();
  say(triage.summary(), "bold");
  return keyboard.ended === CTRL_C ? EXIT.interrupted : exit;
}

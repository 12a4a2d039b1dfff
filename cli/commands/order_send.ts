import { send } from "../../mail/send/send.ts";
import type { Call } from "../arguments/call.ts";
import { bodyOf } from "../arguments/stdin.ts";
import { exactlyOne } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { reportDelivery } from "../terminal/say.ts";

export async function run(call: Call): Promise<void> {
  exactlyOne(call, ["--to"]);
  const { to, subject } = call.values;
  const request = {
    to,
    subject,
    create: call.switches.create,
    draft: call.switches.draft,
    body: bodyOf(call),
    kind: "order" as const,
  };
  reportDelivery(await send(workspaceOf(call), actorOf(call), request));
}

import { send } from "../../mail/send.ts";
import type { Call } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { addressee, bodyOf, reportSent, subjectOf } from "../compose.ts";
import { identityOf } from "../identity.ts";
import { mailRoot } from "../workspace.ts";

export async function run(call: Call): Promise<void> {
  exactlyOne(call, ["--to"]);
  const root = mailRoot(call);
  const me = identityOf(call, root, { flag: "from" });
  const to = addressee(call, root, call.values.to!);
  const letter = {
    from: me.mailbox,
    to,
    subject: subjectOf(call),
    replyExpected: false,
    body: await bodyOf(call),
  };
  reportSent(root, send(root, letter, { now: Date.now(), folder: "orders" }), me);
}

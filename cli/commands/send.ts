import { type Complaint, EXIT } from "../../core/errors.ts";
import type { Replied } from "../../mail/send/answer.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { bodyOf } from "../arguments/stdin.ts";
import { atMostOne, exactlyOne } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { reportDelivery } from "../terminal/say.ts";

function remarkOn({ outcome, original, first }: Replied): Complaint | undefined {
  const had = `${original} had a reply already`;
  return {
    "sent": undefined,
    "followed up": undefined,
    "sent another": {
      problem: `${had}: it was answered by ${first && messageId(first)}`,
      remedy: "this one was sent as a second reply",
    },
    "same text exists": {
      problem: "that reply had been delivered already, and was not sent twice",
      remedy: "",
    },
    "other text exists": {
      problem: `${had}, so it was only archived`,
      remedy: "run this again to send a second reply",
    },
  }[outcome];
}

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["--to", "--broadcast", "--reply-to"]);
  atMostOne(call, ["--reply-expected", "--no-reply-expected"]);
  atMostOne(call, ["--broadcast", "--reply-expected"]);
  const workspace = workspaceOf(call);
  const actor = actorOf(call);
  const { switches } = call;
  const { to, subject, "reply-to": reference } = call.values;
  const content = { subject, body: bodyOf(call), create: switches.create, draft: switches.draft };
  if (reference === undefined) {
    const kind = switches["no-reply-expected"] ? "notice" : "question";
    return reportDelivery(await send(workspace, actor, { ...content, to, kind }));
  }
  const replied = await reply(workspace, actor, {
    ...content,
    reference,
    replyExpected: switches["reply-expected"],
  });
  reportDelivery(replied.reply);
  if (replied.isUnfinished) return EXIT.failed;
  const remark = remarkOn(replied);
  if (remark) workspace.warn(remark);
}

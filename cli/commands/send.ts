import { type Complaint, EXIT, usageError } from "../../core/errors.ts";
import { dayAndTime } from "../../core/time.ts";
import type { Replied } from "../../mail/send/deliver_reply.ts";
import type { Asking } from "../../mail/send/letter.ts";
import { reply } from "../../mail/send/reply.ts";
import { sendToAll } from "../../mail/send/send.ts";
import { messageId } from "../../mailbox/id.ts";
import { notifyOfSent } from "../../sweeper/notify.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { bodyOf } from "../arguments/stdin.ts";
import { dueFlag } from "../arguments/times.ts";
import { atMostOne, durationFlag, exactlyOne, needs } from "../arguments/values.ts";
import { childEnvironment } from "../environment.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { actorFor, withConfirmation } from "../terminal/confirmation.ts";
import { awaitAnswers } from "../terminal/await_answers.ts";
import { printToStderr } from "../terminal/output.ts";
import { reportDelivery } from "../terminal/say.ts";

function remarkOn({ outcome, original, previous }: Replied): Complaint | undefined {
  const had = `${original} had a reply already`;
  return {
    "sent": undefined,
    "followed up": undefined,
    "sent another": {
      problem: `${had}: it was answered by ${previous && messageId(previous)}`,
      remedy: "this one was sent too, and counts in its place",
    },
    "same text exists": {
      problem: "that reply had been delivered already, and was not sent twice",
      remedy: "",
    },
  }[outcome];
}

function checkFlags(call: Call): void {
  exactlyOne(call, ["--to", "--broadcast", "--reply-to"]);
  atMostOne(call, ["--reply-expected", "--no-reply-expected"]);
  atMostOne(call, ["--broadcast", "--reply-expected"]);
  atMostOne(call, ["--choice", "--keep-open"]);
  for (const flag of ["--broadcast", "--no-reply-expected"]) atMostOne(call, [flag, "--wait"]);
  for (const flag of ["--choice", "--keep-open"]) needs(call, flag, "--reply-to");
  needs(call, "--timeout", "--wait");
  durationFlag(call, "timeout");
  if (call.values["reply-to"] && call.switches.wait && !call.switches["reply-expected"]) {
    throw usageError(
      "a reply gets no answer to wait for",
      `add --reply-expected, or use "coord wait" on the question`,
    );
  }
}

async function sendReply(
  call: Call,
  workspace: Workspace,
  reference: string,
  asking: Asking,
): Promise<Replied> {
  const { switches, values } = call;
  const { choice } = values;
  const { actor, inPerson } = actorFor(call, workspace, [reference], choice === undefined);
  const isBare = choice !== undefined && (values.message ?? values["message-file"]) === undefined;
  const request = {
    ...asking,
    reference,
    subject: values.subject,
    body: isBare ? "" : bodyOf(call),
    create: switches.create,
    draft: switches.draft,
    replyExpected: switches["no-reply-expected"] ? false : switches["reply-expected"] || undefined,
    keepOpen: switches["keep-open"],
    choice,
    inPerson: inPerson && !switches.draft,
  };
  const replied = await withConfirmation(
    workspace,
    (workspace) => reply(workspace, actor, request),
  );
  reportDelivery(replied.reply);
  const remark = !replied.isUnfinished && remarkOn(replied);
  if (remark) workspace.warn(remark);
  return replied;
}

export async function run(call: Call): Promise<Exit> {
  checkFlags(call);
  const workspace = workspaceOf(call);
  const { switches, values: { subject, "reply-to": reference } } = call;
  const asking = { options: call.lists.option, due: dueFlag(call, workspace.clock()) };
  const replied = reference === undefined
    ? undefined
    : await sendReply(call, workspace, reference, asking);
  const sent = replied
    ? [replied.reply]
    : await withConfirmation(workspace, (workspace) =>
      sendToAll(workspace, actorOf(call), {
        ...asking,
        to: call.lists.to ?? [],
        subject,
        body: bodyOf(call),
        kind: switches["no-reply-expected"] ? "notice" : "question",
        create: switches.create,
        draft: switches.draft,
        onSent: reportDelivery,
      }));
  if (asking.due !== undefined) printToStderr([`coord: due ${dayAndTime(asking.due)}`]);
  await notifyOfSent(workspace, sent, childEnvironment());
  if (replied?.isUnfinished) return EXIT.failed;
  if (switches.wait) return await awaitAnswers(call, workspace, sent.map(messageId));
}

import { usageError } from "../../core/errors.ts";
import { reply } from "../../mail/reply.ts";
import { send } from "../../mail/send.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import { messagesWith, readAudit } from "../../state/audit.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne, exactlyOne } from "../arguments/values.ts";
import { addressee, bodyOf, reportSent, subjectOf } from "../compose.ts";
import { identityOf, likelyMailbox, requireOwner } from "../identity.ts";
import { resolveMessage } from "../references.ts";
import { warn } from "../terminal/output.ts";
import { mailWorkspace } from "../workspace.ts";

/** A state that cannot be read must not stop a reply. */
function retractedIn(state: string): Set<string> {
  try {
    return messagesWith("retracted", readAudit(state));
  } catch {
    return new Set();
  }
}

async function sendReply(call: Call, reference: string): Promise<void> {
  const workspace = mailWorkspace(call);
  const { root } = workspace;
  const original = resolveMessage(workspace, reference, likelyMailbox(call, root));
  const isBroadcast = original.mailbox === BROADCAST;
  const likely = isBroadcast ? undefined : original.mailbox;
  const me = identityOf(call, root, { flag: "from", movesMail: true, likely });
  if (!isBroadcast) requireOwner(original, me, "from");
  const id = messageId(original);
  if (original.header.from === undefined) {
    throw usageError(`${id} names no one sender to answer; use --to NAME, then "coord done ${id}"`);
  }
  const to = addressee(call, root, original.header.from);
  const body = await bodyOf(call);
  const { subject } = call.values;
  if (body.trim() === "" && !subject) {
    throw usageError(
      `the reply is empty; give --message TEXT, or close it with "coord done ${id}"`,
    );
  }
  const replyExpected = call.switches["reply-expected"] ?? false;
  const answer = {
    from: me.mailbox,
    to,
    subject,
    body,
    replyExpected,
    now: Date.now(),
    retracted: retractedIn(workspace.state),
  };
  const { reply: sent, outcome } = await reply(root, original, answer);
  reportSent(root, sent, me);
  if (outcome === "follow-up") warn(`${id} had a reply already; this one was sent as a follow-up`);
  if (outcome === "same text exists") {
    warn("that reply had been delivered already, and was not sent twice");
  }
  if (outcome === "other text exists") {
    warn(`${id} had a reply already, so it was only archived; run this again to send a follow-up`);
  }
}

export async function run(call: Call): Promise<void> {
  exactlyOne(call, ["--to", "--broadcast", "--reply-to"]);
  atMostOne(call, ["--reply-expected", "--no-reply-expected"]);
  atMostOne(call, ["--broadcast", "--reply-expected"]);
  const { to: typed, "reply-to": reference } = call.values;
  if (reference !== undefined) return await sendReply(call, reference);
  const { root } = mailWorkspace(call);
  const me = identityOf(call, root, { flag: "from" });
  const to = typed === undefined ? BROADCAST : addressee(call, root, typed);
  const replyExpected = to !== BROADCAST && !call.switches["no-reply-expected"];
  const letter = {
    from: me.mailbox,
    to,
    subject: subjectOf(call),
    replyExpected,
    body: await bodyOf(call),
  };
  reportSent(root, send(root, letter, { now: Date.now() }), me);
}

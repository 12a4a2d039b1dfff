import { EXIT } from "../../core/errors.ts";
import { required } from "../../core/measured.ts";
import { parseSnooze } from "../../core/moment.ts";
import { localTime } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import { findingsOn, findingsToPass, recordIfTaken } from "../../drafts/written/findings.ts";
import { proposalFor } from "../../drafts/written/proposals.ts";
import { approve, unapprove } from "../../mail/handle/approve.ts";
import { forward } from "../../mail/handle/forward.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { retract } from "../../mail/handle/retract.ts";
import { snooze } from "../../mail/handle/snooze.ts";
import { resolveMessage } from "../../mail/who/resolve.ts";
import { refuseAgents } from "../../mail/who/rights.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { isOrder } from "../../mailbox/message.ts";
import { countedRequests } from "../../questions/wording.ts";
import { notifyOfSent } from "../../sweeper/notify.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { atMostOne, exactlyOne } from "../arguments/values.ts";
import { childEnvironment } from "../environment.ts";
import { actorOf, givenActor, workspaceOf } from "../from_call.ts";
import { withConfirmation } from "../terminal/confirmation.ts";
import { stdoutScreen } from "../terminal/output.ts";
import { printMail, reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

export async function runApprove(call: Call): Promise<void> {
  atMostOne(call, ["--message", "--clear"]);
  const workspace = workspaceOf(call);
  const { operands: [reference], values: { message: note } } = call;
  const actor = givenActor(call);
  if (call.switches.clear) {
    return reportAct(
      await unapprove(workspace, actor, reference)
        ? "It is no longer approved"
        : "It was not approved",
    );
  }
  const question = await withConfirmation(
    workspace,
    (workspace) => approve(workspace, actor, { reference, note }),
  );
  const id = messageId(question);
  recordIfTaken(workspace, proposalFor(workspace.state, id), ({ kind }) => kind === "change");
  reportAct(
    `Approved ${id}. The agent of ${question.mailbox} is told when it next starts or reads its mail`,
  );
}

export async function runForward(call: Call): Promise<void> {
  exactlyOne(call, ["--to"]);
  const workspace = workspaceOf(call);
  const { operands: [reference], values: { to = "", message: note } } = call;
  const actor = givenActor(call);
  refuseAgents(workspace, "forward");
  const found = findingsOn(workspace, resolveMessage(workspace, reference, actor));
  const request = { reference, to, note, findings: findingsToPass(found) };
  const { original, copy, wasDelivered } = await withConfirmation(
    workspace,
    (workspace) => forward(workspace, actor, request),
    found,
  );
  recordIfTaken(workspace, found?.file, (verdict) => verdict.to === copy.mailbox);
  const where = `${messageId(original)} to ${mailboxTitle(copy.mailbox)}, as ${messageId(copy)}`;
  reportAct(wasDelivered ? `Finished an earlier forward of ${where}` : `Forwarded ${where}`);
  await notifyOfSent(workspace, [copy], childEnvironment());
}

export async function runReopen(call: Call): Promise<Exit> {
  const { reopened, pending, failures } = await reopen(
    workspaceOf(call),
    givenActor(call),
    call.operands,
    Deno.cwd,
  );
  const fact = `Reopened ${counted(reopened.length, "message")}`;
  reportAct(fact, () => {
    for (const message of pending) say(`${messageId(message)} is pending already.`);
    printMail(messageTable(reopened, stdoutScreen()));
    say(`${fact}.`);
  });
  return failures > 0 ? EXIT.failed : EXIT.ok;
}

export async function runRetract(call: Call): Promise<void> {
  const { message, reopened, wasHeld } = await retract(
    workspaceOf(call),
    actorOf(call),
    call.operands[0],
  );
  if (wasHeld) return reportAct(`Retracted ${messageId(message)}, which was held and never sent`);
  if (isOrder(message)) return reportAct(`Retracted order ${messageId(message)}`);
  reportAct(`Retracted ${messageId(message)}`, () => {
    printMail(messageTable([message], stdoutScreen()));
    say("Retracted 1 message.");
    if (reopened) {
      say(`${mailboxTitle(reopened.mailbox)} owes an answer to ${messageId(reopened)} again.`);
    }
  });
}

export async function runSnooze(call: Call): Promise<void> {
  exactlyOne(call, ["--until", "--clear"]);
  const workspace = workspaceOf(call);
  const when = call.values.until;
  const until = when === undefined
    ? undefined
    : required(parseSnooze(when, workspace.clock(), workspace.unknownZone), "--until");
  const changed = await snooze(workspace, givenActor(call), {
    references: call.operands,
    until,
  });
  const questions = countedRequests(changed);
  reportAct(
    until === undefined
      ? `Brought back ${questions}`
      : `Snoozed ${questions} until ${localTime(until)}`,
  );
}

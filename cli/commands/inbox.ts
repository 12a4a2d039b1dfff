import { fencedInbox, SAFE_BYTES } from "../../agents/fence.ts";
import { ordersLines } from "../../agents/hooks/notice.ts";
import { bytesOf } from "../../core/decode.ts";
import { EXIT } from "../../core/errors.ts";
import { inertJson } from "../../core/escape.ts";
import { counted } from "../../core/words.ts";
import { answerChecker } from "../../drafts/check_answers.ts";
import { receive } from "../../mail/handle/receive.ts";
import { type Inbox, readInbox } from "../../mail/read/inbox.ts";
import { messageJson, type MessageWithBody, withBody } from "../../mail/read/show.ts";
import { identify } from "../../mail/who/identify.ts";
import { refuseStrangers } from "../../mail/who/strangers.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { isDebt, type Message } from "../../mailbox/message.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call } from "../arguments/call.ts";
import { agentMarker } from "../environment.ts";
import { actorOf, styleOf, workspaceOf } from "../from_call.ts";
import { agentCommandOf } from "../machine.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { suggestHandling } from "../terminal/suggest_handling.ts";
import { messageLines } from "../views/message_view.ts";

function summary({ acting, messages, broadcasts, complete }: Inbox): string {
  const mailbox = mailboxTitle(acting.mailbox);
  if (messages.length === 0 && broadcasts?.length === 0) {
    return complete ? `No mail for ${mailbox}.` : `No mail for ${mailbox} could be read.`;
  }
  const debt = messages.filter(isDebt).length;
  const news = broadcasts ? counted(broadcasts.length, "new broadcast") : "broadcasts unknown";
  return `${mailbox}: ${counted(debt, "reply", "replies")} owed, ${
    messages.length - debt
  } to read, ${news}.`;
}

/**
 * Prints only as much as an agent client passes on uncut, since the printed messages may then be
 * marked as seen. Returns those messages.
 */
function printForAgent(
  call: Call,
  workspace: Workspace,
  inbox: Inbox,
): Message[] {
  const { program, places } = agentCommandOf(call);
  const { lines, shown } = fencedInbox(workspace, inbox, {
    room: SAFE_BYTES - 500,
    more: `ask again, or run ${program} show ID${places}`,
  });
  print(lines);
  return shown;
}

/** Prints an inbox, and returns the messages that were printed in full. */
function printInbox(call: Call, workspace: Workspace, inbox: Inbox): Message[] {
  const { root } = workspace;
  const check = answerChecker(workspace);
  const { acting: { mailbox, repository }, messages, broadcasts, orders } = inbox;
  const whole: Message[] = [];
  // Bodies are read one at a time, so that a large inbox is never all in memory.
  const opened = (message: Message): MessageWithBody => {
    const one = withBody(root, check(inbox.statusOf(message)));
    if (one.body.known && one.body.value.whole) whole.push(message);
    return one;
  };
  if (call.switches.json) {
    const asJson = (list?: Message[]): unknown =>
      list?.map((one) => messageJson(root, opened(one))) ?? null;
    const json = {
      version: 1,
      mailbox,
      messages: asJson(messages),
      broadcasts: asJson(broadcasts),
    };
    printJson(json);
    // The JSON is printed in full. If an agent's client may cut it short, no message counts as
    // delivered.
    return agentMarker() && bytesOf([inertJson(json, 2)]) > SAFE_BYTES ? [] : whole;
  }
  say(summary(inbox), "bold");
  for (const line of ordersLines(orders, `"coord order list"`)) say(line);
  if (agentMarker()) return printForAgent(call, workspace, inbox);
  for (const message of [...messages, ...broadcasts ?? []]) {
    print(["", ...messageLines(opened(message), stdoutScreen())]);
  }
  if (messages.length > 0) {
    print([""]);
    suggestHandling(
      styleOf(call),
      inbox.statusOf(messages[0]).thread ?? { request: messages[0] },
      repository ? "addressee" : "bystander",
      inbox.threads.isAnswer(messages[0]),
    );
  }
  return whole;
}

export async function run(call: Call): Promise<number> {
  const workspace = workspaceOf(call);
  const actor = actorOf(call);
  if (call.switches.deliver && "mailbox" in actor) {
    identify(workspace, actor, { changesMail: true });
  }
  // A client without hooks begins its session with this command, so it gets the hooks' check that
  // the repository is one of the person's.
  if (call.switches.deliver && !workspace.hasTerminal && !("mailbox" in actor)) {
    refuseStrangers(workspace, actor.folder);
  }
  const inbox = readInbox(workspace, actor);
  const show = (): Message[] => printInbox(call, workspace, inbox);
  if (call.switches.deliver) await receive(workspace, inbox.acting, show);
  else show();
  return inbox.complete ? EXIT.ok : EXIT.partial;
}

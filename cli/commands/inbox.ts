import { asCoordError, EXIT } from "../../core/errors.ts";
import { orNull } from "../../core/measured.ts";
import { counted } from "../../core/words.ts";
import { inReadingOrder, markDelivered, pendingIn, unseenBroadcasts } from "../../mail/inbox.ts";
import { isDebt, type Message } from "../../mailbox/message.ts";
import { readOrders } from "../../mailbox/order_queue.ts";
import { claimMailbox } from "../../mailbox/write/claim.ts";
import type { Call } from "../arguments/call.ts";
import { identityOf } from "../identity.ts";
import { suggestHandling } from "../suggest_handling.ts";
import { print, printJson, stdoutScreen, warn } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { messageJson, messageLines, open, type WholeMessage } from "../views/message_view.ts";
import { mailRoot } from "../workspace.ts";

function summary(mailbox: string, messages: Message[], broadcasts?: Message[]): string {
  if (messages.length === 0 && broadcasts?.length === 0) return `No mail for ${mailbox}.`;
  const debt = messages.filter(isDebt).length;
  return `${mailbox}: ${counted(debt, "reply", "replies")} owed, ${
    messages.length - debt
  } to read, ` +
    `${broadcasts ? counted(broadcasts.length, "new broadcast") : "broadcasts unknown"}.`;
}

export async function run(call: Call): Promise<number> {
  const root = mailRoot(call);
  const { mailbox, repository, contested } = identityOf(call, root, { flag: "repo" });
  const now = Date.now();
  const { messages: pending, away } = pendingIn(root, mailbox, now);
  const messages = inReadingOrder(pending);
  let broadcasts: Message[] | undefined;
  try {
    const unseen = unseenBroadcasts(root, mailbox, now);
    broadcasts = unseen.messages;
    away.push(...unseen.away);
  } catch (thrown) {
    warn(`broadcasts are left out: ${asCoordError(thrown).message}`);
  }
  for (const { path, reason, remedy } of away) warn(`skipped ${path}: ${reason}; ${remedy}`);
  const all = [...messages, ...broadcasts ?? []];
  const whole: Message[] = [];
  // One at a time, so that an inbox of large bodies is never all in memory as text and lines.
  const opened = (message: Message): WholeMessage => {
    const one = open(root, message);
    if (one.body.known && one.body.value.whole) whole.push(message);
    return one;
  };
  if (call.switches.json) {
    const asJson = (list: Message[]): unknown[] =>
      list.map((one) => messageJson(root, opened(one)));
    printJson({
      version: 1,
      mailbox,
      messages: asJson(messages),
      broadcasts: broadcasts ? asJson(broadcasts) : null,
    });
  } else {
    say(
      away.length > 0 && all.length === 0
        ? `No mail for ${mailbox} could be read.`
        : summary(mailbox, messages, broadcasts),
      "bold",
    );
    const orders = orNull(readOrders(root, mailbox, now))?.pending.length;
    if (orders !== 0) say(`Pending orders: ${orders ?? "unknown"}; see "coord order list".`);
    for (const message of all) {
      print(["", ...messageLines(opened(message), stdoutScreen())]);
    }
    if (messages.length > 0) {
      suggestHandling(call, messages[0], { asOwner: repository !== undefined });
    }
  }
  if (call.switches.deliver && !contested) {
    if (repository) claimMailbox(root, repository);
    await markDelivered(root, mailbox, whole);
  }
  return !broadcasts || away.length > 0 || all.some(({ unreadable }) => unreadable)
    ? EXIT.partial
    : EXIT.ok;
}

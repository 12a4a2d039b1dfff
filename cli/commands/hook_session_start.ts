import { briefing, type Situation } from "../../agents/briefing.ts";
import { randomHex } from "../../core/atomic.ts";
import { asCoordError } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { listStaged } from "../../drafts/staging.ts";
import { mailboxName } from "../../mail/address.ts";
import { markDelivered, unseenBroadcasts } from "../../mail/inbox.ts";
import { ordersOf } from "../../mailbox/order_queue.ts";
import { findRepository, rivalOf, rivalryText } from "../../mailbox/repository.ts";
import { scan } from "../../mailbox/scan.ts";
import { claimMailbox } from "../../mailbox/write/claim.ts";
import { alarmOf, weighRecords } from "../../sweeper/evidence.ts";
import type { Call } from "../arguments/call.ts";
import { nameForAgents } from "../program.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { warn, write } from "../terminal/output.ts";
import { mailRoot, styleOf, workspaceOf } from "../workspace.ts";

/** Measures each part on its own, so that one fault is reported and hides nothing else. */
async function measure(call: Call, summaryOnly: boolean): Promise<Situation> {
  const alerts = call.problems.map((problem) => `The hook's command is wrong: ${problem}.`);
  const part = <T>(what: string, read: () => T): T | undefined => {
    try {
      return read();
    } catch (thrown) {
      alerts.push(`Could not ${what}: ${asCoordError(thrown).message}.`);
    }
  };
  const input = await readHookInput().catch(() => undefined);
  const now = Date.now();
  const situation: Situation = {
    program: "coord",
    broadcasts: [],
    pendingOrders: 0,
    draftsWaiting: 0,
    alerts,
  };
  const state = part("check the sweeper", () => {
    situation.program = styleOf(call, nameForAgents()).program;
    return workspaceOf(call).state;
  });
  if (state !== undefined) {
    situation.draftsWaiting = part("count the drafts", () => listStaged(state).length) ?? 0;
    const records = weighRecords(state, now);
    const alarm = alarmOf(
      "state" in records
        ? records
        : (await import("../sweeper_alarm.ts")).judgeWithSettings(call, state, now),
    );
    if (alarm) alerts.unshift(alarm);
  }
  const mail = situation.mail = part("measure the mail", () => scan(mailRoot(call), { now }));
  if (mail === undefined) return situation;
  const { root, skipped } = mail;
  const unreadable = skipped.filter(({ unreadable }) => unreadable).length;
  if (unreadable > 0) {
    const places = counted(unreadable, "folder or file", "folders or files");
    alerts.push(`Could not measure all mail: ${places} cannot be read. Run "coord doctor".`);
  }
  part("open this repository's mailbox", () => {
    const { repo } = call.values;
    const found = repo === undefined ? findRepository(root, input?.cwd ?? "/") : undefined;
    const name = repo ?? found?.name;
    if (name === undefined) return;
    const mailbox = mailboxName(root, name);
    const repository = found && { ...found, name: mailbox };
    const rival = repository && rivalOf(root, repository);
    if (rival) return alerts.push(`No mail is shown, since ${rivalryText(repository, rival)}.`);
    situation.mailbox = mailbox;
    situation.pendingOrders = part("count the orders", () =>
      ordersOf(root, mailbox, now).pending.length) ?? 0;
    if (summaryOnly) return;
    situation.broadcasts = part("read the broadcasts", () =>
      unseenBroadcasts(root, mailbox, now).messages) ?? [];
    if (repository) claimMailbox(root, repository);
  });
  return situation;
}

/** Always exits 0: nothing about mail may fail an agent's start. */
export async function run(call: Call): Promise<void> {
  try {
    const summaryOnly = call.switches["summary-only"] ?? false;
    const situation = await measure(call, summaryOnly);
    const { output, shown } = briefing(situation, { summaryOnly, nonce: randomHex(16) });
    write(output);
    const { mail, mailbox } = situation;
    if (mail && mailbox !== undefined) await markDelivered(mail.root, mailbox, shown);
  } catch (thrown) {
    warn(asCoordError(thrown).message);
  }
}

import { randomHex } from "../core/atomic.ts";
import { asCoordError, type CoordError, sentenceOf } from "../core/errors.ts";
import { counted } from "../core/words.ts";
import { listStaged } from "../drafts/staging.ts";
import { actingIn, type Actor, identify } from "../mail/actor.ts";
import { receive, unseenAmong } from "../mail/inbox.ts";
import { unreadIn } from "../mailbox/gaps.ts";
import { eachMailbox, readMailbox } from "../mailbox/inboxes.ts";
import { type Message, relativePath } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { ordersOf } from "../mailbox/order_queue.ts";
import { rivalry } from "../mailbox/repository.ts";
import { checkState } from "../state/folder.ts";
import { requireRoot, type Workspace } from "../state/workspace.ts";
import { alarmOf, weighRecords } from "../sweeper/evidence.ts";
import { briefing, type Inboxes, type Situation } from "./briefing.ts";
import type { Host } from "./hosts/host.ts";
import { beginSession } from "./sessions.ts";
import type { AgentCommand } from "./teaching.ts";

export interface SessionRequest {
  /** Omit the mail, and write nothing under the root. */
  summaryOnly: boolean;
  command: AgentCommand;
  /** Given one, the briefing holds no text from mail. */
  host?: Host;
  session: string;
  /** What is wrong already. */
  alerts: string[];
  /** Hands the host its output, and returns only once every byte was written. */
  write: (output: string) => void;
  /** It brings the settings with it, which would take a third of a start. */
  loadLiveness: () => Promise<typeof import("../sweeper/liveness.ts")>;
}

/** The settings are loaded only when the records alone give no verdict. */
async function sweeperAlarm(
  workspace: Workspace,
  { loadLiveness }: SessionRequest,
): Promise<string | undefined> {
  const records = weighRecords(workspace.state, workspace.clock());
  if ("state" in records) return alarmOf(records);
  return alarmOf((await loadLiveness()).workspaceLiveness(workspace));
}

function readInboxes(workspace: Workspace, now: number): Inboxes {
  const [{ root }, names] = [workspace, requireRoot(workspace)];
  const mailboxes = [...eachMailbox(root, names.all, { now, threads: true })];
  return { root, names, mailboxes, broadcast: readMailbox(root, BROADCAST, { now }) };
}

/** Briefs an agent. Each part is measured on its own, so that one fault hides nothing else. */
export async function briefSession(
  workspace: Workspace,
  actor: Actor,
  request: SessionRequest,
): Promise<void> {
  const { summaryOnly, command, host, write } = request;
  const alerts = [...request.alerts];
  const couldNot = (what: string, thrown: unknown): undefined =>
    void alerts.push(`Could not ${what}: ${asCoordError(thrown).message}.`);
  const part = <T>(what: string, measure: () => T): T | undefined => {
    try {
      return measure();
    } catch (thrown) {
      return couldNot(what, thrown);
    }
  };
  const now = workspace.clock();
  const situation: Situation = {
    command,
    host,
    broadcasts: [],
    orders: [],
    draftsWaiting: 0,
    alerts,
  };
  if (part("check the sweeper", () => checkState(workspace.state, workspace.root)) !== undefined) {
    situation.draftsWaiting = part("count the drafts", () => listStaged(workspace.state).length) ??
      0;
    const alarm = await sweeperAlarm(workspace, request);
    if (alarm) alerts.unshift(alarm);
  }
  const mail = situation.mail = part("measure the mail", () => readInboxes(workspace, now));
  const unreadable = mail && [...mail.mailboxes, mail.broadcast].flatMap(unreadIn).length;
  if (unreadable) {
    const places = counted(unreadable, "folder or file", "folders or files");
    alerts.push(`Could not measure all mail: ${places} cannot be read. Run "coord doctor".`);
  }
  const acting = mail && part(
    "open this repository's mailbox",
    () =>
      "folder" in actor
        ? actingIn(workspace, actor.folder, mail.names)
        : identify(workspace, actor, { mayBeNew: true }),
  );
  const show = (claimFailure?: CoordError): Message[] => {
    if (claimFailure) couldNot("open this repository's mailbox", claimFailure);
    const { output, shown } = briefing(situation, { summaryOnly, nonce: randomHex(16) });
    write(output);
    return shown;
  };
  if (acting?.rival) {
    // The rival's path is text from the root.
    alerts.push(
      host
        ? `No mail is shown, since another repository has this name. "coord init --as NAME" gives it its own.`
        : `No mail is shown, since ${sentenceOf(rivalry(acting.repository!, acting.rival))}.`,
    );
  }
  if (mail === undefined || acting === undefined || acting.rival) return void show();
  const mailbox = situation.mailbox = acting.mailbox;
  situation.orders =
    part("count the orders", () => ordersOf(workspace.root, mailbox, now).pending) ?? [];
  const broadcasts = summaryOnly && !host
    ? []
    : part("read the broadcasts", () =>
      unseenAmong(mail.broadcast.messages, { ...mail, mailbox })) ?? [];
  if (!summaryOnly) situation.broadcasts = broadcasts;
  if (host) {
    const own = mail.mailboxes.find(({ name }) => name === mailbox)?.messages ?? [];
    const files = [...own, ...situation.orders, ...broadcasts].map(relativePath);
    part("watch for new mail", () => beginSession(workspace, request.session, { mailbox, files }));
  }
  if (summaryOnly) return void show();
  await receive(workspace, acting, show);
}

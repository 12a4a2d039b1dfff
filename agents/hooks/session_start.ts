import type { Client } from "../../core/clients.ts";
import { asCoordError, type CoordError, sentenceOf } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { countStaged, countWritten, standingProposals } from "../../drafts/summary.ts";
import { receive } from "../../mail/handle/receive.ts";
import { type Acting, type Actor, repositoryName } from "../../mail/who/actor.ts";
import { projectAt } from "../../mail/who/identify.ts";
import { isStranger } from "../../mail/who/strangers.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST } from "../../mailbox/kinds.ts";
import { isQuestion, type Message, relativePath } from "../../mailbox/message.ts";
import { ordersOf } from "../../mailbox/order_queue.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { inboxesIn, namesOf } from "../../mailbox/scan.ts";
import { unseenAmong } from "../../mailbox/seen.ts";
import { scanQuestions } from "../../questions/from_inboxes.ts";
import { inReadingOrder } from "../../questions/urgency.ts";
import { alarmOf, workspaceLiveness } from "../../sweeper/liveness.ts";
import { holdsAny } from "../../workspace/settings/hold.ts";
import { settingsOrDefaults } from "../../workspace/settings/settings.ts";
import { checkState } from "../../workspace/state/check_state.ts";
import type { Told } from "../../workspace/state/told.ts";
import { requireRoot, walkOf, type Workspace } from "../../workspace/workspace.ts";
import type { AgentCommand } from "../teaching.ts";
import { briefing, type Situation, strangersBriefing } from "./briefing.ts";

export interface SessionRequest {
  /** Name no message, and write nothing under the root. */
  summaryOnly: boolean;
  command: AgentCommand;
  host: Client;
  /** Records what the session is told of, so that news can be told apart. */
  remember: (told: Told) => void;
  /** What is wrong already. */
  alerts: string[];
  /** Hands the host its output, and returns only once every byte was written. */
  write: (output: string) => void;
}

/** Briefs an agent. Each part is measured on its own, so that one fault hides nothing else. */
export async function briefSession(
  workspace: Workspace,
  actor: Actor,
  request: SessionRequest,
): Promise<void> {
  const { summaryOnly, command, host, remember, write } = request;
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
    own: [],
    broadcasts: [],
    orders: [],
    draftsWaiting: 0,
    alerts,
  };
  const hasState =
    part("check the sweeper", () => checkState(workspace.state, workspace.root)) !== undefined;
  const alarm = hasState && alarmOf(workspaceLiveness(workspace));
  if (alarm) alerts.unshift(alarm);
  const names = part("measure the mail", () => requireRoot(workspace));
  const acting = names && part<Acting | undefined>(
    "open this repository's mailbox",
    () =>
      "mailbox" in actor
        ? { mailbox: repositoryName(names, actor.mailbox) }
        : projectAt(workspace, actor.folder, names),
  );
  if (
    acting && !acting.doubt &&
    part("place this repository", () => isStranger(workspace, acting)) !== false
  ) {
    return write(strangersBriefing(host));
  }
  const mailbox = situation.mailbox = acting?.otherOwner || acting?.doubt
    ? undefined
    : acting?.mailbox;
  const { mail, questions } = names &&
      part(
        "measure the mail",
        () => scanQuestions(workspace.root, { ...walkOf(workspace), threads: false }),
      ) || {};
  Object.assign(situation, { mail, questions });
  if (mail && hasState) {
    situation.draftsWaiting = part("count the drafts", () => {
      const { answers, held } = countWritten(mail, workspace.state);
      return answers + held +
        countStaged(mail, workspace.state, settingsOrDefaults(workspace.settings).policy);
    }) ?? 0;
  }
  const gaps = mail?.skipped.filter(({ unreadable }) => unreadable) ?? [];
  if (gaps.length > 0) {
    const places = counted(gaps.length, "folder or file", "folders or files");
    alerts.push(`Could not measure all mail: ${places} cannot be read. Run "coord doctor".`);
  }
  const show = (openFailure?: CoordError): Message[] => {
    if (openFailure) couldNot("open this repository's mailbox", openFailure);
    write(briefing(situation, { summaryOnly }));
    return [];
  };
  if (acting?.otherOwner) {
    // The other's path is left out: it comes from the root, where anybody can write.
    alerts.push(
      `No mail is shown, since another repository has this name. "coord init --as NAME" gives it its own.`,
    );
  }
  if (acting?.doubt) alerts.push(`No mail is shown, since ${sentenceOf(acting.doubt)}.`);
  if (!mail || !acting || mailbox === undefined) return void show();
  const inbox = inboxesIn(mail).find(({ name }) => name === mailbox)?.messages ?? [];
  const own = situation.own = inReadingOrder(inbox, questions!);
  situation.isHeld = holdsAny(workspace, [mailbox]);
  const proposed =
    hasState && part("read the drafts", () => standingProposals(mail, workspace.state)) || [];
  const held = part("read the outbox", () => readStillHeld(workspace.root, mailbox, now)) ?? [];
  const drafted = new Set([
    ...proposed.filter(({ outcome }) => !outcome).map(({ question }) => question),
    ...held.map(({ header }) => header.inReplyTo),
  ]);
  situation.drafted = drafted.size > 0
    ? own.filter(isQuestion).map(messageId).filter((id) => drafted.has(id))
    : [];
  const orders = part("count the orders", () => ordersOf(workspace.root, mailbox, now));
  situation.orders = orders?.pending ?? [];
  situation.claimed = orders?.claimed;
  const unseen = (): Message[] => {
    const gap = gaps.find(({ path }) => path === `${BROADCAST}/inbox`);
    if (gap) throw new GapError(gap);
    return unseenAmong(mail.broadcasts, { root: mail.root, names: namesOf(mail), mailbox });
  };
  const broadcasts = part("read the broadcasts", unseen) ?? [];
  if (!summaryOnly) situation.broadcasts = broadcasts;
  const files = [...own, ...situation.orders, ...broadcasts].map(relativePath);
  const approved = own.filter(questions!.approvalOf).map(relativePath);
  part("watch for new mail", () => remember({ mailbox, files, approved }));
  if (summaryOnly) return void show();
  await receive(workspace, acting, show);
}

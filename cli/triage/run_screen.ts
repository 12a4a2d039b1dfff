import { asCoordError, usageError } from "../../core/errors.ts";
import { inertLines } from "../../core/escape.ts";
import { tidyDrafts } from "../../drafts/decide.ts";
import type { Scope } from "../../drafts/triage_rows.ts";
import { identify } from "../../mail/who/identify.ts";
import { idPrefix, resolveMessage } from "../../mail/who/resolve.ts";
import { messageId } from "../../mailbox/id.ts";
import { statusesOf } from "../../questions/from_history.ts";
import { endingClause } from "../../questions/wording.ts";
import { preparedText } from "../../sweeper/digest/wording.ts";
import { settingsOrDefaults } from "../../workspace/settings/settings.ts";
import { markPreparedSeen, readPrepared } from "../../workspace/state/prepared.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call } from "../arguments/call.ts";
import { givenActor, styleOf } from "../from_call.ts";
import { agentCommandOf, thisAccount } from "../machine.ts";
import { printToStderr } from "../terminal/output.ts";
import { pauseProgress, progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";
import { TriageScreen } from "./screen.ts";
import { Session } from "./session.ts";
import { unkeptTexts } from "./unsent.ts";

/**
 * Moves the cursor to the question that the person named, or throws an error that says why it is
 * not listed.
 */
function startAt(session: Session, reference: string): void {
  const { workspace, list } = session;
  if (list.goTo(list.rows.find(({ written }) => written?.id.startsWith(idPrefix(reference)))?.id)) {
    return;
  }
  const { threads } = list.listed;
  const named = resolveMessage(workspace, reference);
  const message = threads.meantBy(named)?.request ?? named;
  if (list.goTo(messageId(message))) return;
  const [status] = statusesOf(workspace, [message]);
  const id = messageId(message);
  throw status.state === "snoozed"
    ? usageError(`${id} is snoozed`, `"coord snooze ${id} --clear" brings it back`)
    : usageError(
      `${id} is not among the questions to settle${endingClause(status)}`,
      `"coord thread ${id}" shows it`,
    );
}

/** Tells the person what the scheduled job has drafted since triage was last opened. */
async function tellOfPrepared(session: Session): Promise<void> {
  const { workspace } = session;
  const prepared = readPrepared(
    workspace.state,
    settingsOrDefaults(workspace.settings).proposeDaily,
  );
  if (prepared === undefined) return;
  session.say(preparedText(prepared), prepared.failures.length > 0);
  try {
    markPreparedSeen(workspace.state, workspace.clock());
    // The job does not tidy the drafts, since tidying can complete an interrupted release, which
    // only a person may do.
    await tidyDrafts(workspace);
  } catch (thrown) {
    session.warn(asCoordError(thrown));
  }
}

/**
 * Runs `triage` or `review`, from the first screen to the closing summary. Returns undefined if it
 * was interrupted.
 */
export async function runScreen(
  call: Call,
  workspace: Workspace,
  { onlyDrafts }: Scope,
): Promise<Session | undefined> {
  const actor = givenActor(call);
  const scope = {
    onlyDrafts,
    mailbox: actor && identify(workspace, actor, { changesMail: true }).mailbox,
  };
  using reading = progress("Reading mailboxes");
  const session = new Session(workspace, thisAccount(), scope, reading);
  if (call.operands.length > 0) startAt(session, call.operands[0]);
  await tellOfPrepared(session);
  using _paused = pauseProgress();
  const screen = new TriageScreen(session, styleOf(call), agentCommandOf(call));
  try {
    const { isInterrupted } = await screen.run();
    say(session.summary(), "bold");
    return isInterrupted ? undefined : session;
  } finally {
    const unkept = unkeptTexts();
    const { unsentText } = screen;
    if (unkept.length > 0) {
      printToStderr([
        "coord: this was not sent, and could not be saved:",
        ...unkept.flatMap(inertLines),
      ]);
    } else if (unsentText) {
      printToStderr([
        "coord: this was not sent, and is offered again with its question:",
        ...inertLines(unsentText),
      ]);
    }
  }
}

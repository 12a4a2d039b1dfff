import { asCoordError, attemptRead, failure } from "../core/errors.ts";
import { lock } from "../core/lock.ts";
import { isoTime, MINUTE, SECOND, sleep } from "../core/time.ts";
import { messageId } from "../mailbox/id.ts";
import { HUMAN, isForPerson } from "../mailbox/kinds.ts";
import type { Address } from "../mailbox/message.ts";
import { listMessages } from "../mailbox/read_folder.ts";
import { settingsOrDefaults } from "../workspace/settings/settings.ts";
import {
  EVENT_WORDS,
  type EventKeys,
  type Notified,
  type NotifiedRecord,
  readNotified,
  writeNotified,
} from "../workspace/state/notified.ts";
import { openState } from "../workspace/state/open_state.ts";
import { statePaths } from "../workspace/state/state_paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Channel, type ChannelRefusal, channelsOf } from "./channels.ts";
import type { WorkerResult } from "./protocol.ts";

// Notifies the person of each event once, on each channel that they have turned on.

const BURST = 2 * MINUTE;
// The limits for a send or a hook. Together they stay under the two seconds for which one may be
// delayed.
const AT_ONCE = { patience: 500, timeout: 1200 };
const IN_A_SWEEP = { patience: 30 * SECOND, timeout: 10 * SECOND };
// The pauses before a sweep retries a notification. A laptop that has just woken has no network
// yet.
const RETRY_PAUSES = [5 * SECOND, 15 * SECOND];
const REST_AFTER_STALL = MINUTE;

/** The ids of the person's mail. They come from the file names, so no message is opened. */
function personsMail(root: string): string[] {
  return attemptRead(HUMAN, () => listMessages(`${root}/${HUMAN}/inbox`))
    .map(({ name: file }) => messageId({ mailbox: HUMAN, file }));
}

function isWithinLast(duration: number, time: string | undefined, now: number): boolean {
  return Math.abs(now - Date.parse(time ?? "")) < duration;
}

function newsIn(events: EventKeys, before: Notified, except: string[] = []): string | undefined {
  const news = (Object.keys(EVENT_WORDS) as (keyof EventKeys)[]).flatMap((kind) => {
    const { size } = new Set(events[kind]).difference(new Set([...before[kind] ?? [], ...except]));
    return size > 0 ? [`${size} ${EVENT_WORDS[kind]}`] : [];
  });
  return news.length > 0 ? `Mail: ${news.join(", ")}. Run coord triage.` : undefined;
}

/**
 * Locks a channel's record. It throws if the state cannot be written, as in a sandbox, since a
 * notification could then not be kept from repeating.
 */
function lockChannel(
  { root, state }: Workspace,
  { record }: Channel,
  patience: number,
): Promise<Disposable> {
  openState(state, root);
  return lock(statePaths(state)[`${record}Lock`], {
    holder: "another notification",
    patience,
    isLasting: true,
  });
}

/**
 * Raises a notification, unless the server has asked for a pause. It also returns what to record of
 * that.
 */
async function raiseUnlessPaused(
  { clock }: Workspace,
  channel: Channel,
  { paused_until, paused_server, failure = "" }: Notified,
  [text, timeout]: Parameters<Channel["raise"]>,
): Promise<{ refusal?: ChannelRefusal; pause: Pick<Notified, "paused_until" | "paused_server"> }> {
  if (paused_server === channel.server && Date.parse(paused_until ?? "") > clock()) {
    return { refusal: { problem: failure, retry: true }, pause: {} };
  }
  const refusal = await channel.raise(text, timeout);
  const end = refusal?.pause ? isoTime(clock() + refusal.pause + SECOND) : undefined;
  return { refusal, pause: { paused_until: end, paused_server: end && channel.server } };
}

/**
 * Raises the notification that tests a new setting. The person has asked for it, so it is sent even
 * during a pause.
 */
export async function raiseTest(
  workspace: Workspace,
  channel: Channel,
): Promise<ChannelRefusal | undefined> {
  const { state } = workspace;
  const { refusal, pause } = await raiseUnlessPaused(workspace, channel, {}, [
    "Notifications are on.",
    IN_A_SWEEP.timeout,
  ]);
  const before = readNotified(state, channel.record);
  if (pause.paused_until === before.paused_until) return refusal;
  using _lock = await lockChannel(workspace, channel, IN_A_SWEEP.patience);
  writeNotified(state, channel.record, { ...before, ...pause, failure: refusal?.problem });
  return refusal;
}

/**
 * Notifies one channel of a sweep's new events. They are recorded afterwards, since after a crash a
 * repeat is better than silence.
 */
async function tellOfSweep(
  workspace: Workspace,
  channel: Channel,
  { events: { snoozed, ...found }, digest }: Required<WorkerResult>,
): Promise<Awaited<ReturnType<Channel["raise"]>>> {
  const { root, state } = workspace;
  using _lock = await lockChannel(workspace, channel, IN_A_SWEEP.patience);
  const before = readNotified(state, channel.record);
  const events: EventKeys = { ...found, for_you: personsMail(root) };
  const news = newsIn(events, before, snoozed);
  const { refusal, pause } = news
    ? await raiseUnlessPaused(workspace, channel, before, [news, IN_A_SWEEP.timeout])
    : { pause: {}, refusal: undefined };
  // After a partial sweep the earlier events stay recorded, since they may still hold.
  const told = Object.entries(events)
    .map(([kind, keys]) => [
      kind,
      digest.complete ? keys : [...new Set([...before[kind as keyof EventKeys] ?? [], ...keys])],
    ]);
  writeNotified(state, channel.record, {
    ...before,
    ...!refusal && Object.fromEntries(told),
    ...pause,
    failure: refusal?.problem,
  });
  return refusal;
}

/**
 * Raises one notification on each channel for a sweep's new events. A failure is only a warning.
 */
export async function notifyOfSweep(
  workspace: Workspace,
  channels: Channel[],
  swept: Required<WorkerResult>,
): Promise<void> {
  await Promise.all(
    channels.map(async (channel) => {
      let refusal = await tellOfSweep(workspace, channel, swept);
      for (const pause of RETRY_PAUSES) {
        if (refusal?.retry) {
          refusal = await sleep(pause).then(() => tellOfSweep(workspace, channel, swept));
        }
      }
      if (refusal) {
        throw failure(
          failureText(channel.record, refusal.problem),
          "the next scheduled sweep tries again",
        );
      }
    }).map((telling) => telling.catch((thrown) => workspace.warn(asCoordError(thrown)))),
  );
}

export function failureText(record: NotifiedRecord, why: string): string {
  return `the last notification was not ${record === "pushed" ? "pushed" : "shown"}: ${why}`;
}

/** Notifies one channel of the person's new mail. Returns whether nothing is left to notify. */
async function tellAtOnce(
  workspace: Workspace,
  channel: Channel,
  isHook?: boolean,
): Promise<boolean> {
  const { root, state, clock } = workspace;
  using _lock = await lockChannel(workspace, channel, AT_ONCE.patience);
  const before = readNotified(state, channel.record);
  const keep = (changes: Notified): void =>
    writeNotified(state, channel.record, { ...before, ...changes });
  const for_you = personsMail(root);
  const news = newsIn({ for_you }, before);
  if (news === undefined) return true;
  const now = clock();
  // After a timeout, hooks leave the server alone for a while. Otherwise it would delay each of an
  // agent's tool calls.
  if (isHook && isWithinLast(REST_AFTER_STALL, before.stalled_at, now)) return false;
  const raised = isWithinLast(BURST, before.raised_at, now) ? before.raised ?? 1 : 0;
  if (raised >= channel.mostInBurst) {
    if (!channel.tellsRestLater) keep({ for_you });
    return !channel.tellsRestLater;
  }
  const { refusal, pause } = await raiseUnlessPaused(workspace, channel, before, [
    news,
    AT_ONCE.timeout,
  ]);
  const hasStalled = isHook && clock() - now >= AT_ONCE.timeout;
  keep(
    refusal
      ? {
        failure: refusal.problem,
        ...pause,
        stalled_at: hasStalled ? isoTime(now) : undefined,
      }
      : {
        for_you,
        ...pause,
        failure: undefined,
        raised: raised + 1,
        raised_at: raised ? before.raised_at : isoTime(now),
      },
  );
  return !refusal;
}

/**
 * Notifies the person at once of new mail for them. A failure is left to the next hook or sweep.
 * Returns false if a hook should try again.
 */
export async function notifyOfPersonsMail(
  workspace: Workspace,
  env: Record<string, string>,
  isHook?: boolean,
): Promise<boolean> {
  const channels = channelsOf(workspace.state, settingsOrDefaults(workspace.settings), env);
  const told = await Promise.all(
    channels.map((channel) => tellAtOnce(workspace, channel, isHook).catch(() => false)),
  );
  return channels.every(({ tellsRestLater }, i) => told[i] || !tellsRestLater);
}

export async function notifyOfSent(
  workspace: Workspace,
  sent: Address[],
  env: Record<string, string>,
): Promise<void> {
  if (sent.some(isForPerson)) await notifyOfPersonsMail(workspace, env);
}

import { asCoordError } from "../core/errors.ts";
import { findOnPath } from "../core/files.ts";
import { runProcess } from "../core/process.ts";
import { SECOND } from "../core/time.ts";
import { readJobRecord } from "../state/job_record.ts";
import { type Notified, readNotified, writeNotified } from "../state/notified.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Swept } from "./protocol.ts";

const KINDS = ["overdue", "dead", "returned"] as const;
const WORDS = { overdue: "newly overdue", dead: "newly dead", returned: "back from a snooze" };

/** The command for the first notifier on a PATH. The text is only ever fixed words and integers. */
function notifier(path: string, text: string): string[] | undefined {
  const commands = {
    "osascript": ["-e", `display notification "${text}" with title "coord"`],
    "notify-send": ["--app-name=coord", "coord", text],
  };
  return path.split(":").flatMap((folder) =>
    Object.entries(commands).flatMap(([name, args]) => {
      const program = findOnPath(name, folder);
      return program ? [[program, ...args]] : [];
    })
  )[0];
}

/** Why it was not shown; undefined if it was. */
async function raise(
  state: string,
  text: string,
  given: Record<string, string>,
): Promise<string | undefined> {
  // A job has next to no environment.
  const env = {
    DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${Deno.uid()}/bus`,
    ...given,
    PATH: [given.PATH, readJobRecord(state)?.search_path, "/usr/bin:/bin"].filter(Boolean).join(
      ":",
    ),
  };
  const command = notifier(env.PATH, text);
  if (command === undefined) return "neither osascript nor notify-send was found";
  const result = await runProcess(command, { env, timeout: 10 * SECOND });
  if (!result.known) return result.reason;
  const { code, stderr } = result.value;
  return code === 0
    ? undefined
    : `${command[0]} failed: ${stderr.split("\n")[0] || `exit ${code}`}`;
}

/** Raises one desktop notification for the events that are new. A failure is only a warning. */
export async function notifyOf(
  { state, warn }: Workspace,
  { events, digest }: Required<Swept>,
  env: Record<string, string>,
): Promise<void> {
  try {
    const before = readNotified(state);
    const snoozed = new Set(events.snoozed);
    const told: Notified = { ...before };
    const news = KINDS.flatMap((kind) => {
      const known = new Set(before[kind]);
      // What a partial sweep did not see may still hold.
      told[kind] = digest.complete ? events[kind] : [...known.union(new Set(events[kind]))];
      const { length } = events[kind].filter((key) => !known.has(key) && !snoozed.has(key));
      return length > 0 ? [`${length} ${WORDS[kind]}`] : [];
    });
    // Recorded first: after a crash, one notification too few is better than a repeat.
    writeNotified(state, news.length > 0 ? { ...told, failure: undefined } : told);
    const failure = news.length > 0 &&
      await raise(state, `Mail: ${news.join(", ")}. Run coord triage.`, env);
    if (!failure) return;
    writeNotified(state, { ...before, failure });
    warn({
      problem: `no notification was shown: ${failure}`,
      remedy: "the next scheduled sweep tries again",
    });
  } catch (thrown) {
    warn(asCoordError(thrown));
  }
}

import { findOnPath } from "../core/files.ts";
import { shortHash } from "../core/hash.ts";
import { runProcess, SYSTEM_PATH } from "../core/process.ts";
import { DAY, MINUTE, SECOND } from "../core/time.ts";
import type { Settings } from "../workspace/settings/settings.ts";
import { readJobRecord } from "../workspace/state/job_record.ts";
import type { NotifiedRecord } from "../workspace/state/notified.ts";
import { callService, networkRefusal, type Refusal } from "./call_service.ts";

// The two channels for notifications: the desktop, and a push through ntfy. A notification holds
// only fixed words and numbers.

export interface ChannelRefusal extends Omit<Refusal, "remedy"> {
  /** How many milliseconds the server has asked coord to wait before the next request. */
  pause?: number;
}

/** One way to notify the person. */
export interface Channel {
  record: NotifiedRecord;
  /** A hash that identifies the server, whose address may be a secret. */
  server?: string;
  /** The most notifications to raise for one burst of mail. */
  mostInBurst: number;
  /**
   * Whether the rest of a burst is notified later. On the desktop it is not, since the person has
   * seen the mail by then.
   */
  tellsRestLater: boolean;
  /** Raises a notification. Returns why it failed, or undefined if it succeeded. */
  raise(text: string, timeout: number): Promise<ChannelRefusal | undefined>;
}

/** The command that shows a notification, using the first notifier on a PATH. */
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

export function desktop(state: string, given: Record<string, string>): Channel {
  const failed = (problem: string): ChannelRefusal => ({ problem, retry: false });
  return {
    record: "notified",
    mostInBurst: 1,
    tellsRestLater: false,
    async raise(text, timeout) {
      // The scheduled job has almost no environment, so the PATH from its installation is added.
      const PATH = [given.PATH, readJobRecord(state)?.search_path, SYSTEM_PATH].filter(Boolean)
        .join(":");
      const env = {
        DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${Deno.uid()}/bus`,
        ...given,
        PATH,
      };
      const command = notifier(PATH, text);
      if (command === undefined) return failed("neither osascript nor notify-send was found");
      const result = await runProcess(command, { env, timeout });
      if (!result.known) return failed(result.reason);
      const { code, stderr } = result.value;
      if (code !== 0) {
        return failed(`${command[0]} failed: ${stderr.split("\n")[0] || `exit ${code}`}`);
      }
    },
  };
}

const MEANINGS: Record<number, string> = {
  401: "it wants a token",
  403: "it does not let this token write to the topic",
  429: "too many were sent",
};

const USUAL_PAUSE = 5 * MINUTE;

/** `Retry-After` holds seconds, or a time by the server's clock. */
function pauseAskedBy(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  const pause = /^\d+$/.test(value)
    ? Number(value) * SECOND
    : Date.parse(value) - Date.parse(headers.get("date") ?? "");
  return pause > 0 ? Math.min(pause, DAY) : USUAL_PAUSE;
}

/**
 * The channel that pushes to an ntfy topic. Its errors never quote the server, which may repeat the
 * secret URL.
 */
export function ntfy(url: string): Channel {
  return {
    record: "pushed",
    server: shortHash(new URL(url).origin),
    mostInBurst: 5,
    tellsRestLater: true,
    async raise(body, timeout) {
      try {
        const { status, headers, answer } = await callService(url, {
          body,
          headers: { Title: "coord" },
          timeout,
        });
        // The body is checked too, since a login page or a web app also answers 200.
        if (status === 200 && /"event"\s*:\s*"message"/.test(answer)) return undefined;
        const meaning = MEANINGS[status] ??
          (status < 300
            ? "it is no ntfy topic"
            : status < 400
            ? "coord follows no redirect"
            : "it has failed");
        return {
          problem: `the server answered ${status}: ${meaning}`,
          retry: status === 429 || status >= 500,
          pause: status === 429 ? pauseAskedBy(headers) : undefined,
        };
      } catch (error) {
        return networkRefusal(error);
      }
    },
  };
}

export function channelsOf(
  state: string,
  { notify, notifyUrl }: Settings,
  env: Record<string, string>,
): Channel[] {
  return [...notifyUrl ? [ntfy(notifyUrl)] : [], ...notify ? [desktop(state, env)] : []];
}

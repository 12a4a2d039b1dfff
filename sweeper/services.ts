// The requests that each kind of healthcheck service gets, and the responses that count as
// accepted.
import type { HealthcheckKind } from "../workspace/settings/healthcheck.ts";

/**
 * Everything that a ping may tell. It has only numbers, so that no name, path or subject leaves the
 * machine.
 */
export interface PingSummary {
  exit: number;
  figures: Record<string, number>;
}

export interface Ping {
  url: URL;
  body?: string;
}

interface Service {
  start?(url: URL, runId: string): Ping;
  /**
   * The ping for a sweep's result. `runId` is undefined unless the service accepted the start ping.
   */
  finish(url: URL, runId: string | undefined, summary: PingSummary): Ping | undefined;
  /** Whether the body of a 2xx response means that the ping was accepted. */
  accepts(answer: string): boolean;
}

const STATUS_WORDS = ["ok", "failed", "usage", "no-root", "partial"];

function summaryLine({ exit, figures }: PingSummary): string {
  const pairs = Object.entries({ exit, ...figures }).map(([name, value]) => `${name}=${value}`);
  return [`status=${STATUS_WORDS[exit] ?? "failed"}`, ...pairs].join(" ");
}

function withSuffix(url: URL, suffix: string, runId: string | undefined): URL {
  // Healthchecks answers 404 to "//fail" and to a trailing slash.
  url.pathname = url.pathname.replace(/\/+$/, "") + suffix;
  // A success with an id that the service never saw start would leave an earlier run open, and the
  // check would go down.
  if (runId === undefined) url.searchParams.delete("rid");
  else url.searchParams.set("rid", runId);
  return url;
}

export const SERVICES: Record<HealthcheckKind, Service> = {
  healthchecks: {
    // The body makes it a POST. A check can be set to ignore GET, and still answers OK.
    start: (url, runId) => ({ url: withSuffix(url, "/start", runId), body: "status=started" }),
    finish: (url, runId, summary) => ({
      url: withSuffix(url, summary.exit === 0 ? "" : "/fail", runId),
      body: summaryLine(summary),
    }),
    // The whole body is compared, since an unknown check gets "200 OK (not found)".
    accepts: (answer) => answer === "OK" || answer === "Created",
  },
  kuma: {
    finish(url, _runId, summary) {
      url.searchParams.set("status", summary.exit === 0 ? "up" : "down");
      url.searchParams.set("msg", summaryLine(summary));
      return { url };
    },
    accepts: (answer) => /^\{\s*"ok"\s*:\s*true\b/.test(answer),
  },
  plain: {
    finish: (url, _runId, { exit }) => exit === 0 ? { url } : undefined,
    accepts: () => true,
  },
};

export const HEALTHCHECK_KINDS = ["healthchecks", "kuma", "plain"] as const;

export type HealthcheckKind = typeof HEALTHCHECK_KINDS[number];

export interface Healthcheck {
  /** The ping URL. It is a secret, since whoever has it can silence the alarm. */
  url: string;
  kind: HealthcheckKind;
}

const UUID_PATH = /^\/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\/*$/i;
// Cronitor's URLs also have /ping/, but its key is 32 hex digits, where Healthchecks' has 22
// characters.
const CRONITOR_PATH = /\/ping\/[0-9a-f]{32}\//i;

export function kindFromUrl(url: string): HealthcheckKind {
  const { hostname, pathname } = new URL(url);
  if (/(^|\.)cronitor\.(link|io)$/.test(hostname) || CRONITOR_PATH.test(pathname)) return "plain";
  if (pathname.includes("/api/push/")) return "kuma";
  const isHealthchecks = hostname === "hc-ping.com" || pathname.includes("/ping/") ||
    UUID_PATH.test(pathname);
  return isHealthchecks ? "healthchecks" : "plain";
}

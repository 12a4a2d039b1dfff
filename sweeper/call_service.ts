// Makes HTTP requests to the healthcheck and ntfy services. A failure is described in coord's own
// words, since an error or a response may repeat the secret URL.
import type { Complaint } from "../core/errors.ts";

export interface Refusal extends Complaint {
  /** Whether the failure may be temporary, so that a retry is worthwhile. */
  retry: boolean;
}

export interface ServiceResponse extends Pick<Response, "ok" | "status" | "headers"> {
  /** The start of the response's body. */
  answer: string;
}

const MAX_ANSWER_BYTES = 1024;
const SET_URL = `"coord schedule install --healthcheck -"`;
const CHECK_NETWORK = "check the network and the service";
const NOT_SECRET = /^(ping|api|push|p|v1|heartbeat)$/;

/**
 * Sends a POST if there is a body, and otherwise a GET. It follows no redirect, since one could end
 * in a login page's 200, or turn the POST into a GET.
 */
export async function callService(
  url: URL | string,
  { timeout, ...request }: { body?: string; headers?: Record<string, string>; timeout: number },
): Promise<ServiceResponse> {
  const method = request.body === undefined ? "GET" : "POST";
  const signal = AbortSignal.timeout(timeout);
  const { ok, status, headers, body } = await fetch(url, {
    ...request,
    method,
    signal,
    redirect: "manual",
  });
  let answer = "";
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if ((answer += chunk).length > MAX_ANSWER_BYTES) break;
  }
  return { ok, status, headers, answer: answer.trim() };
}

export function networkRefusal(error: unknown): Refusal {
  const passing = (problem: string): Refusal => ({ problem, remedy: CHECK_NETWORK, retry: true });
  if (error instanceof DOMException) return passing("the service did not answer in time");
  const text = `${error} ${(error as Error).cause}`.replace(/https?:\/\/\S+/g, "");
  if (/dns error|lookup address/i.test(text)) {
    return passing("the service's host name was not found");
  }
  if (!/certificate/i.test(text)) return passing("the service could not be reached");
  return {
    problem: "the service's certificate was not trusted",
    remedy: "set DENO_CERT to its authority's PEM file, or DENO_TLS_CA_STORE=system (which reads " +
      `SSL_CERT_FILE), then run "coord schedule install" to give the job the same`,
    retry: false,
  };
}

/** A redirect's host and path, with every part that repeats a secret of the ping URL masked. */
function withoutSecrets(target: URL, ping: URL): string {
  const secrets = [
    ...ping.pathname.split("/").filter((part) => !NOT_SECRET.test(part)),
    ...ping.searchParams.values(),
    ping.username,
    ping.password,
    // Some services put the token in the host.
    ...ping.hostname.split(".").filter((label) => label.length >= 16),
  ].filter((secret) => secret.length >= 3).map((secret) => secret.toLowerCase());
  const masked = (part: string): string => {
    const plain = part.replace(/%(\w\w)/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
    return secrets.some((secret) => `${part} ${plain}`.toLowerCase().includes(secret)) ? "…" : part;
  };
  return (target.host.replace(/[^.:]+/g, masked) + target.pathname.replace(/[^/]+/g, masked))
    .slice(0, 120);
}

/** Explains a response that did not accept a ping. `ping` is the URL from the settings. */
export function answerRefusal(
  { ok, status, headers, answer }: ServiceResponse,
  ping: URL,
): Refusal {
  if (status >= 300 && status < 400) {
    const target = URL.parse(headers.get("location") ?? "//", ping);
    const where = target
      ? ` to ${withoutSecrets(target, ping)} over ${target.protocol.slice(0, -1)}`
      : "";
    return {
      problem: `the service answered ${status}, a redirect${where}`,
      remedy: `give its final address to ${SET_URL}, or let pings past its login`,
      retry: false,
    };
  }
  const remark = answer.match(/not found|rate.limited/i)?.[0].toLowerCase();
  const said = remark ? `, "${remark}"` : ok ? ", without accepting it" : "";
  const retry = status === 429 || status >= 500 || Boolean(remark?.startsWith("rate"));
  const remedy = retry ? CHECK_NETWORK : `check the healthcheck URL, which ${SET_URL} sets`;
  return { problem: `the service answered ${status}${said}`, remedy, retry };
}

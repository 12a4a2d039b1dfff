import { SECOND } from "../core/duration.ts";
import { sleep } from "../core/time.ts";
import { type Healthcheck, type Ping, type Pulse, SERVICES } from "./services.ts";

const RETRY_FOR = 30 * SECOND;
const TRY_TIMEOUT = 10 * SECOND;
const START_TIMEOUT = 5 * SECOND;
const MAX_ANSWER_BYTES = 1024;

/** `problem` is in coord's own words: an error or an answer might repeat the secret URL. */
export type PingResult =
  | { status: "accepted" | "not-sent" }
  | { status: "refused"; problem: string; retry: boolean };

function networkProblem(error: unknown): string {
  if (error instanceof DOMException) return "the service did not answer in time";
  const text = `${error} ${(error as Error).cause}`;
  if (/dns error|lookup address/i.test(text)) return "the service's host name was not found";
  if (/certificate/i.test(text)) return "the service's certificate was not trusted";
  return "the service could not be reached";
}

async function startOf(body: Response["body"]): Promise<string> {
  let text = "";
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.length > MAX_ANSWER_BYTES) break;
  }
  return text.trim();
}

/** One sweep's pings to a dead man's switch. */
export class Heartbeat {
  readonly #healthcheck: Healthcheck;
  readonly #runId: string = crypto.randomUUID();
  #started?: Promise<PingResult>;

  constructor(healthcheck: Healthcheck) {
    this.#healthcheck = healthcheck;
  }

  /** One try, beside the sweep: a slow service must not delay the work. */
  start(): void {
    const { kind, url } = this.#healthcheck;
    const ping = SERVICES[kind].start?.(new URL(url), this.#runId);
    this.#started = ping && this.#send(ping, START_TIMEOUT);
  }

  /** Retries for about 30 s, since a laptop that has just woken has no network yet. */
  async finish(pulse: Pulse): Promise<PingResult> {
    const { kind, url } = this.#healthcheck;
    const ping = SERVICES[kind].finish(new URL(url), this.#runId, pulse);
    // A start that arrived after the result would open a run that never ends.
    await this.#started;
    if (ping === undefined) return { status: "not-sent" };
    const deadline = performance.now() + RETRY_FOR;
    const left = (): number => Math.floor(deadline - performance.now());
    for (let pause = SECOND;; pause *= 2) {
      const result = await this.#send(ping, Math.min(TRY_TIMEOUT, Math.max(left(), 3 * SECOND)));
      if (result.status !== "refused" || !result.retry || left() < SECOND) return result;
      await sleep(Math.min(pause, left()));
    }
  }

  async #send({ url, body }: Ping, timeout: number): Promise<PingResult> {
    try {
      const signal = AbortSignal.timeout(timeout);
      const response = await fetch(url, {
        method: body === undefined ? "GET" : "POST",
        body,
        signal,
      });
      const { ok, status } = response;
      const answer = await startOf(response.body);
      if (ok && SERVICES[this.#healthcheck.kind].accepts(answer)) return { status: "accepted" };
      const remark = answer.match(/not found|rate.limited/i)?.[0].toLowerCase();
      const said = remark ? `, "${remark}"` : ok ? ", without accepting it" : "";
      const retry = status === 429 || status >= 500 || Boolean(remark?.startsWith("rate"));
      return { status: "refused", problem: `the service answered ${status}${said}`, retry };
    } catch (error) {
      return { status: "refused", problem: networkProblem(error), retry: true };
    }
  }
}

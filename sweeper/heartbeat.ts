import { SECOND, sleep } from "../core/time.ts";
import type { Healthcheck } from "../workspace/settings/healthcheck.ts";
import { answerRefusal, callService, networkRefusal, type Refusal } from "./call_service.ts";
import { type Ping, type PingSummary, SERVICES } from "./services.ts";

const RETRY_FOR = 30 * SECOND;
const TRY_TIMEOUT = 10 * SECOND;
const START_TIMEOUT = 5 * SECOND;

export type PingResult = { status: "accepted" | "not-sent" } | { status: "refused" } & Refusal;

/** One sweep's pings to the healthcheck service, which raises an alarm if they stop. */
export class Heartbeat {
  readonly #healthcheck: Healthcheck;
  readonly #runId: string = crypto.randomUUID();
  #started?: Promise<PingResult>;

  constructor(healthcheck: Healthcheck) {
    this.#healthcheck = healthcheck;
  }

  /**
   * Sends the start ping once, in the background, so that a slow service does not delay the sweep.
   */
  start(): void {
    const { kind, url } = this.#healthcheck;
    const ping = SERVICES[kind].start?.(new URL(url), this.#runId);
    this.#started = ping && this.#send(ping, START_TIMEOUT);
  }

  /**
   * Sends the result. It retries for about 30 seconds, since a laptop that has just woken has no
   * network yet.
   */
  async finish(summary: PingSummary): Promise<PingResult> {
    const { kind, url } = this.#healthcheck;
    // The start ping is awaited first. If it arrived after the result, the service would see a run
    // that never ends.
    const runId = (await this.#started)?.status === "accepted" ? this.#runId : undefined;
    const ping = SERVICES[kind].finish(new URL(url), runId, summary);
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
      const called = await callService(url, { body, timeout });
      const { kind, url: secret } = this.#healthcheck;
      if (called.ok && SERVICES[kind].accepts(called.answer)) return { status: "accepted" };
      return { status: "refused", ...answerRefusal(called, new URL(secret)) };
    } catch (error) {
      return { status: "refused", ...networkRefusal(error) };
    }
  }
}

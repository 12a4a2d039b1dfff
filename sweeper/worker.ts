// The worker process of a sweep, which is the only one of the two that opens mail. confinement.ts
// sets its permissions.
import { asCoordError, EXIT, factsOf } from "../core/errors.ts";
import { readLines, writeAll } from "../core/streams.ts";
import type { Report } from "./protocol.ts";
import { sweepMail } from "./sweep_mail.ts";

const input = readLines(Deno.stdin.readable);

/**
 * Reads the supervisor's next line. A closed stdin means that the supervisor has died, so the
 * worker exits too.
 */
async function nextLine(): Promise<string> {
  const { done, value } = await input.next();
  return done ? Deno.exit(EXIT.failed) : value;
}

function send(report: Report): void {
  writeAll(Deno.stdout, `${JSON.stringify(report)}\n`);
}

try {
  const assignment = JSON.parse(await nextLine());
  // The read starts now, so that a closed stdin is noticed even while the worker waits for the
  // lock.
  const go = nextLine();
  const swept = await sweepMail(assignment, (plan) => {
    send({ type: "plan", plan });
    return go;
  });
  send({ type: "done", ...swept });
} catch (thrown) {
  send({ type: "failed", error: factsOf(asCoordError(thrown)) });
}
Deno.exit(EXIT.ok);

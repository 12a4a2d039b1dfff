// The confined half of a sweep, and the only half that opens mail. See confinement.ts.
import { asCoordError, EXIT, factsOf } from "../core/errors.ts";
import { readLines, writeAll } from "../core/streams.ts";
import type { Report } from "./protocol.ts";
import { sweepMail } from "./sweep_mail.ts";

const input = readLines(Deno.stdin.readable);

/** The supervisor's next line. A closed stdin means that it is gone, and the worker goes too. */
async function nextLine(): Promise<string> {
  const { done, value } = await input.next();
  return done ? Deno.exit(EXIT.failed) : value;
}

function send(report: Report): void {
  writeAll(Deno.stdout, `${JSON.stringify(report)}\n`);
}

try {
  const assignment = JSON.parse(await nextLine());
  // Asked for now, so that a closed stdin is noticed while waiting for the lock too.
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

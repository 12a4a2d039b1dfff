import { failure } from "../../core/errors.ts";
import { known, type Measured, unknown } from "../../core/measured.ts";
import { paint } from "../../core/screen.ts";
import { SENDING, type Sending } from "../../setup/steps.ts";
import { pingUrl } from "../../workspace/settings/readers.ts";
import { print, stdoutScreen } from "./output.ts";
import { askLine } from "./person.ts";
import { say } from "./say.ts";

/** Explains a choice in a sentence, and repeats the question until `read` accepts the answer. */
async function choose<T>(
  sentence: string,
  question: string,
  read: (answer: string) => Measured<T>,
): Promise<T> {
  print([""]);
  say(sentence);
  while (true) {
    const answer = await askLine(paint(stdoutScreen(), "bold", question));
    if (answer === undefined) {
      throw failure("the input ended, so nothing was changed", "run the command again");
    }
    const result = read(answer);
    if (result.known) return result.value;
    say(`${result.reason}.`, "yellow");
  }
}

/**
 * Asks how agents should send mail. `now` has each client's current way. Returns undefined if the
 * person keeps those.
 */
export function askSending(now: Sending[]): Promise<Sending | undefined> {
  const usual = new Set(now).size === 1 ? now[0] : "as it is";
  return choose(
    "An agent can send its mail freely, ask you in its own window each time, or have it held until you release it in coord.",
    `Sending: free, ask or hold? [${usual}]`,
    (answer): Measured<Sending | undefined> => {
      if (answer === "") return known(undefined);
      const meant = (Object.keys(SENDING) as Sending[]).find((name) =>
        name.startsWith(answer.toLowerCase())
      );
      return meant ? known(meant) : unknown("Type f, a or h");
    },
  );
}

/** Asks for the healthcheck's ping URL. Returns false if the person wants none. */
export function askAlarm(): Promise<string | false> {
  return choose(
    "Each sweep can ping a service such as healthchecks.io, which raises an alarm when the pings stop, so that a dead coord never looks like quiet mail.",
    "Ping URL, or Enter for no alarm:",
    (answer): Measured<string | false> => {
      const url = pingUrl(answer);
      return answer === ""
        ? known(false)
        : url.known
        ? url
        : unknown(`That will not do: ${url.reason}`);
    },
  );
}

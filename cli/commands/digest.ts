import { DAY } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { listStaged } from "../../drafts/staging.ts";
import { scan } from "../../mailbox/scan.ts";
import { buildDigest } from "../../sweeper/digest/build.ts";
import { renderHtml } from "../../sweeper/digest/html.ts";
import { renderTerminal } from "../../sweeper/digest/terminal.ts";
import { alarmOf } from "../../sweeper/evidence.ts";
import { liveness } from "../../sweeper/liveness.ts";
import type { Call, Exit } from "../call.ts";
import { atMostOne, durationFlag } from "../flag_values.ts";
import { boundedScreen, print, printJson, write } from "../output.ts";
import { progress } from "../progress.ts";
import { loadSettings } from "../settings.ts";
import { spellingOf, wholeWorkspace } from "../workspace.ts";

export function run(call: Call): Exit {
  atMostOne(call, ["--json", "--html"]);
  const since = durationFlag(call, "since") ?? DAY;
  const settings = loadSettings(call);
  const { root, state } = wholeWorkspace(call);
  using reading = progress("Reading mailboxes");
  const now = Date.now();
  const mail = scan(root, { now, onProgress: reading.onProgress });
  const drafts = {
    staged: null,
    withdrawn: null,
    deferred: null,
    waiting: listStaged(state).length,
  };
  const digest = buildDigest(mail, { policy: settings.policy, since, drafts });
  const sweeper = liveness(state, { ...settings, now });
  const options = { spelling: spellingOf(call), alarm: alarmOf(sweeper) };
  const { all, html, json } = call.switches;
  if (json) printJson({ ...digest, sweeper });
  else if (html) write(renderHtml(digest, options.spelling, options.alarm));
  else print(renderTerminal(digest, { ...options, screen: boundedScreen(), all }));
  return digest.complete ? EXIT.ok : EXIT.partial;
}

import { DAY } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { buildDigest } from "../../digest/build.ts";
import { renderHtml } from "../../digest/html.ts";
import { renderTerminal } from "../../digest/terminal.ts";
import { listStaged } from "../../drafts/staging.ts";
import { scan } from "../../mailbox/scan.ts";
import { loadSettings } from "../../settings/settings.ts";
import { alarmOf } from "../../sweeper/evidence.ts";
import { liveness } from "../../sweeper/liveness.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { atMostOne, durationFlag } from "../arguments/values.ts";
import { boundedScreen, print, printJson, write } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { styleOf, wholeWorkspace } from "../workspace.ts";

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
  const options = { style: styleOf(call), alarm: alarmOf(sweeper) };
  const { all, html, json } = call.switches;
  if (json) printJson({ ...digest, sweeper });
  else if (html) write(renderHtml(digest, options.style, options.alarm));
  else print(renderTerminal(digest, { ...options, screen: boundedScreen(), all }));
  return digest.complete ? EXIT.ok : EXIT.partial;
}

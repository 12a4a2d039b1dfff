import { DAY } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { listStaged } from "../../drafts/staging.ts";
import { scan } from "../../mailbox/scan.ts";
import { buildDigest } from "../../sweeper/digest/build.ts";
import { renderTerminal } from "../../sweeper/digest/terminal.ts";
import { alarmOf, liveness } from "../../sweeper/liveness.ts";
import type { Call, Exit } from "../call.ts";
import { durationFlag } from "../flag_values.ts";
import { boundedScreen, print, printJson } from "../output.ts";
import { progress } from "../progress.ts";
import { loadSettings } from "../settings.ts";
import { spellingOf, workspaceOf } from "../workspace.ts";

export function run(call: Call): Exit {
  const since = durationFlag(call, "since") ?? DAY;
  const settings = loadSettings(call);
  const { root, state } = workspaceOf(call);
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
  const { all, json } = call.switches;
  if (json) printJson({ ...digest, sweeper });
  else print(renderTerminal(digest, { ...options, screen: boundedScreen(), all }));
  return digest.complete ? EXIT.ok : EXIT.partial;
}

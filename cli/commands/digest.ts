import { DAY } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { renderHtml } from "../../digest/html.ts";
import { renderTerminal } from "../../digest/terminal.ts";
import { alarmOf } from "../../sweeper/evidence.ts";
import { liveDigest } from "../../sweeper/live_digest.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { atMostOne, durationFlag } from "../arguments/values.ts";
import { boundedScreen, print, printJson, write } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { styleOf, workspaceOf } from "../workspace.ts";

export function run(call: Call): Exit {
  atMostOne(call, ["--json", "--html"]);
  const since = durationFlag(call, "since") ?? DAY;
  using reading = progress("Reading mailboxes");
  const digest = liveDigest(workspaceOf(call), { ...reading, since });
  const [style, alarm] = [styleOf(call), alarmOf(digest.sweeper)];
  const { all, html, json } = call.switches;
  if (json) printJson(digest);
  else if (html) write(renderHtml(digest, style, alarm));
  else print(renderTerminal(digest, { style, alarm, screen: boundedScreen(), all }));
  return digest.complete ? EXIT.ok : EXIT.partial;
}

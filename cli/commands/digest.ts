import { EXIT } from "../../core/errors.ts";
import { DAY } from "../../core/time.ts";
import { renderHtml } from "../../sweeper/digest/html.ts";
import { openPage } from "../../sweeper/digest/open_page.ts";
import { renderTerminal } from "../../sweeper/digest/terminal.ts";
import { liveDigest } from "../../sweeper/live_digest.ts";
import { alarmOf } from "../../sweeper/liveness.ts";
import { syncStatus } from "../../sweeper/sync.ts";
import { readSettings } from "../../workspace/settings/settings.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { sinceFlag } from "../arguments/times.ts";
import { atMostOne } from "../arguments/values.ts";
import { childEnvironment, variable } from "../environment.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { boundedScreen, print, printJson, write } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";

async function openInBrowser(page: string): Promise<void> {
  const opener = variable("BROWSER") ?? (Deno.build.os === "darwin" ? "open" : "xdg-open");
  say(`Opened ${await openPage(page, opener, childEnvironment())}`);
}

export async function run(call: Call): Promise<Exit> {
  atMostOne(call, ["--json", "--html", "--open"]);
  const { all, html, json, open } = call.switches;
  using reading = progress("Reading mailboxes");
  const workspace = workspaceOf(call);
  const digest = liveDigest(workspace, {
    ...reading,
    all,
    since: sinceFlag(call) ?? DAY,
  });
  digest.sync = await syncStatus(workspace, readSettings(workspace.settings));
  const style = styleOf(call);
  const alarm = alarmOf(digest.sweeper);
  if (json) printJson(digest);
  else if (html || open) {
    await (open ? openInBrowser : write)(renderHtml(digest, style, { alarm, all }));
  } else print(renderTerminal(digest, { style, alarm, screen: boundedScreen(), all }));
  return digest.complete ? EXIT.ok : EXIT.partial;
}

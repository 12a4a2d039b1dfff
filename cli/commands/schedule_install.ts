import { EXIT, usageError } from "../../core/errors.ts";
import { readLines } from "../../core/streams.ts";
import { alarmAdvice } from "../../launchd/advice.ts";
import { lingers } from "../../launchd/systemd.ts";
import { pingUrl } from "../../settings/readers.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { statePaths } from "../../state/state_paths.ts";
import { requireRoot } from "../../state/workspace.ts";
import { kindFromUrl } from "../../sweeper/services.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne } from "../arguments/values.ts";
import { settingsPlace } from "../environment.ts";
import { installJob } from "../job_install.ts";
import { copyProgram } from "../lasting_program.ts";
import { planJob, thisAccount, timingNotes } from "../scheduling.ts";
import { printAside, warn } from "../terminal/output.ts";
import { say, suggest } from "../terminal/say.ts";
import { styleOf, workspaceOf } from "../workspace.ts";

async function chosenUrl(call: Call, settings: Settings): Promise<string | undefined> {
  let given = call.values.healthcheck;
  if (given === "-") {
    if (Deno.stdin.isTerminal()) printAside(["Paste the ping URL, and press Enter:"]);
    given = (await readLines(Deno.stdin.readable, { unfinished: true }).next()).value ?? "";
  }
  if (given !== undefined) {
    const url = pingUrl(given);
    if (!url.known) throw usageError(`--healthcheck: ${url.reason}`);
    return url.value;
  }
  if (settings.healthcheck && call.switches["no-healthcheck"]) {
    warn(
      `the job will ping the healthcheck in ${
        settings.sources.get("healthcheck")
      }; remove it there to go without`,
    );
  }
  if (settings.healthcheck || call.switches["no-healthcheck"]) return settings.healthcheck?.url;
  throw usageError(
    "without a healthcheck, a job that dies sets off no alarm; give a ping URL with " +
      "--healthcheck URL (or - to paste it), or accept that with --no-healthcheck",
  );
}

export async function run(call: Call): Promise<number> {
  atMostOne(call, ["--healthcheck", "--no-healthcheck"]);
  const settings = loadSettings(call, { mayBeAbsent: true });
  const { root, state } = workspaceOf(call);
  const planned = await planJob(call, { root, state, schedule: settings.schedule });
  const { job: { name }, kind, schedule, program } = planned;
  const url = await chosenUrl(call, settings);
  requireRoot(root, state);
  const file = settingsPlace(call).path;
  const copied = copyProgram(program);
  const [exit, complaint] = await installJob(planned, { root, state, file, settings, url });

  for (const line of copied) say(line);
  say(`Scheduled "${schedule}" with ${kind}, as ${name}.`, "bold");
  say(`The settings are in ${file}, and the last run's output in ${statePaths(state).jobLog}.`);
  for (const line of timingNotes(planned)) say(line);
  if (kind === "systemd" && !await lingers(thisAccount())) {
    say(
      `The timer stops while you are logged out, unless you run "loginctl enable-linger".`,
      "yellow",
    );
  }
  if (url) {
    const { calendar } = planned.job;
    const options = { ...settings, schedule, calendar, now: Date.now() };
    say(alarmAdvice(settings.healthcheckKind ?? kindFromUrl(url), options));
  }
  if (exit !== EXIT.ok) {
    warn(`the job is installed and ran once, but ${complaint}`);
    return exit;
  }
  if (url) say("It ran once, and the ping was accepted.", "green");
  else say("It ran once. With no healthcheck, only digest, doctor and the hook show if it dies.");
  suggest(`${styleOf(call).program} doctor`);
  return exit;
}

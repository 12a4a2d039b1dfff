import { checkJobShell, jobAccount } from "../../agents/proposing/job_shell.ts";
import { asCoordError } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import type { Account } from "../../core/program.ts";
import { DAY, localTime } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import { channelsOf } from "../../sweeper/channels.ts";
import { failureText } from "../../sweeper/notify.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import { readNotified } from "../../workspace/state/notified.ts";
import { readLedger } from "../../workspace/state/prepared.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Finding, okFinding, warning } from "./finding.ts";

// Doctor's checks that notifications reach the person, and that the scheduled job can draft.

const REMEDIES = {
  notified:
    `install or allow a notifier and run "coord schedule install", or run "coord config unset notify"`,
  pushed:
    `the next sweep tries again; "coord config set notify_url -" takes another URL, and tests it`,
};

export function notifyFindings(
  { state, settings: { path = "" } }: Workspace,
  settings: Settings,
): Finding[] {
  const isExposed = settings.notifyUrl && ((statTarget(path)?.mode ?? 0) & 0o077) !== 0;
  return [
    ...isExposed
      ? [warning("notify", "others can read notify_url", `chmod 600 ${shellWord(path)}`)]
      : [],
    ...channelsOf(state, settings, {}).flatMap(({ record }) => {
      const { failure, paused_until } = readNotified(state, record);
      const remedy = paused_until
        ? `coord waits until ${
          localTime(Date.parse(paused_until))
        }, as the server has asked, and then tries again`
        : REMEDIES[record];
      if (failure) return [warning("notify", failureText(record, failure), remedy)];
      return record === "pushed"
        ? [okFinding("notify", "notifications are pushed to an ntfy topic")]
        : [];
    }),
  ];
}

export async function draftingFindings(
  workspace: Workspace,
  settings: Settings,
  account: () => Account,
): Promise<Finding[]> {
  const { state, clock } = workspace;
  const { proposeDaily } = settings;
  if (proposeDaily === 0) return [];
  const { runs, obstacles } = readLedger(state);
  const today = runs.filter(({ at }) => Date.parse(at) > clock() - DAY);
  const failures = new Set([...obstacles, ...today.flatMap(({ reason }) => reason ?? [])]);
  const findings = [...failures].map((reason) =>
    warning(
      "drafting",
      `the schedule could not draft: ${reason}`,
      `mend that; "coord propose --all" drafts now`,
    )
  );
  try {
    jobAccount(state, settings, account());
    // In an agent's shell this check is skipped, since that shell's variables are not the person's.
    if (!workspace.agentMarker) await checkJobShell(workspace, settings, account());
  } catch (thrown) {
    const { problem, remedy, message } = asCoordError(thrown);
    if (!failures.has(message)) findings.push(warning("drafting", problem, remedy));
  }
  return findings.length > 0 ? findings : [
    okFinding(
      "drafting",
      `the schedule has used ${today.length} of its ${counted(proposeDaily, "run")} in 24 hours`,
    ),
  ];
}

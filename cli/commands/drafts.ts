import { ageSeconds } from "../../core/duration.ts";
import { type CoordError, EXIT, usageError } from "../../core/errors.ts";
import { unknown } from "../../core/measured.ts";
import { counted } from "../../core/words.ts";
import type { StagedAcknowledgement } from "../../drafts/acknowledgements/examine.ts";
import { explain } from "../../drafts/acknowledgements/explain.ts";
import { stagedPath } from "../../drafts/acknowledgements/staging.ts";
import { beginReview, reject, release } from "../../drafts/decide.ts";
import { isAgentDraft, type WaitingDraft, waitingDrafts } from "../../drafts/waiting.ts";
import {
  type AgentDraft,
  type DraftWithEvidence,
  isHiddenFrom,
  waitingAgentDrafts,
} from "../../drafts/written/examine.ts";
import { type FoundVerdict, verdictMeantBy } from "../../drafts/written/findings.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { relativePath } from "../../mailbox/message.ts";
import { readSettings } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { actorOf, styleOf, workspaceOf } from "../from_call.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { progress } from "../terminal/progress.ts";
import { printMail, reportAct, say, suggest } from "../terminal/say.ts";
import { draftBatchLines, draftLines, draftTable, NO_DRAFTS } from "../views/draft_view.ts";
import { exchangeLines } from "../views/exchange_view.ts";
import { verdictCodeLines, verdictLines } from "../views/verdict_view.ts";
import { agentDraftJson, agentDraftLines, doubtAbout } from "../views/agent_draft_view.ts";

function acknowledgementJson(state: string, draft: StagedAcknowledgement): Record<string, unknown> {
  const { id, from, to, action, message, original, status, reason } = draft;
  return {
    id,
    from: from ?? null,
    to: to ?? null,
    action: action ?? null,
    message: message ?? null,
    age_seconds: original ? ageSeconds(original.age) : null,
    path: stagedPath(state, id),
    status,
    reason: reason ?? null,
  };
}

export function list(call: Call): void {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const drafts = waitingDrafts(workspace, reading);
  const isHidden = (draft: AgentDraft): boolean => isHiddenFrom(workspace, actorOf(call), draft);
  if (call.switches.json) {
    return printJson(
      drafts.map((draft) =>
        isAgentDraft(draft)
          ? agentDraftJson(draft, isHidden(draft))
          : acknowledgementJson(workspace.state, draft)
      ),
    );
  }
  if (drafts.length === 0) return say(NO_DRAFTS);
  const listed = drafts.map((draft) =>
    isAgentDraft(draft) && isHidden(draft) ? { ...draft, subject: "(not shown here)" } : draft
  );
  printMail([...draftTable(listed, stdoutScreen()), ""]);
  const hasWork = drafts.some((draft) => isAgentDraft(draft) || draft.status === "ready");
  suggest(`${styleOf(call).program} ${hasWork ? "review" : "sweep"}`);
}

function onlyForAPerson(id: string): CoordError {
  return usageError(
    `only a person may read draft ${id} before it is sent`,
    `"coord review" shows it in their own terminal`,
  );
}

function showVerdict(
  call: Call,
  workspace: Workspace,
  { finding, question, threads }: FoundVerdict,
): void {
  const { file } = finding;
  if (
    isHiddenFrom(workspace, actorOf(call), {
      file,
      from: question.mailbox,
      to: file.header.to ?? "?",
    })
  ) {
    throw onlyForAPerson(file.id);
  }
  const options = { root: workspace.root, threads, screen: stdoutScreen(), isExact: true };
  say(
    `Verdict ${file.id} of ${question.mailbox}, on ${file.question} from ${
      question.header.from ?? "?"
    }:`,
    "bold",
  );
  printMail([
    ...exchangeLines(question, options),
    ...verdictLines(finding, { ...options, hasOwnOptions: question.header.options !== undefined }),
    ...verdictCodeLines(finding, options),
  ]);
}

export function show(call: Call): void {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const verdict = verdictMeantBy(workspace, call.operands[0]);
  if (verdict) return showVerdict(call, workspace, verdict);
  const [draft] = waitingDrafts(workspace, { ...reading, references: call.operands });
  const { root } = workspace;
  const screen = stdoutScreen();
  if (!isAgentDraft(draft)) {
    const { policy } = readSettings(workspace.settings);
    return printMail(draftLines(draft, { root, policy, screen, originalRows: 200 }));
  }
  if (isHiddenFrom(workspace, actorOf(call), draft)) throw onlyForAPerson(draft.id);
  // An agent is not shown the cited lines. Otherwise it could read another repository's files by
  // citing them in a held message.
  const code = workspace.agentMarker ? unknown("only a person is shown that") : draft.code;
  printMail(agentDraftLines(root, { ...draft, code }, { screen }));
}

const OUTLOOK = {
  staged: "is staged",
  due: "will be staged by the next sweep",
  deferred: "is due, but deferred by drafts_per_sweep or max_staged",
};

function explainDraft(call: Call): void {
  using reading = progress("Reading mailboxes");
  const result = explain(workspaceOf(call), call.operands[0], reading);
  const { message } = result;
  say(`Message ${messageId(message)}: ${relativePath(message)}`, "bold");
  if (result.status === "none") return say(`No acknowledgement: ${result.reason}.`);
  const { id, action, to } = result.draft;
  say(`Draft ${id} ("${action}", to ${to}) ${OUTLOOK[result.status]}: ${result.reason}.`);
}

/** Asks the person, and releases the drafts on a yes. Returns whether all of them were sent. */
async function releaseIfWanted(
  workspace: Workspace,
  question: string,
  drafts: WaitingDraft[],
): Promise<boolean> {
  const isWanted = await confirm(question);
  if (!isWanted) say("Nothing was sent.");
  const sent = isWanted ? await release(workspace, drafts, { onFailed: workspace.warn }) : [];
  if (isWanted && drafts.length > 1) {
    reportAct(`Released ${counted(sent.length, "draft")}; "coord log" lists each`);
  } else if (sent.length > 0) {
    const [{ reply }] = sent;
    reportAct(
      `Released ${drafts[0].id}: sent to ${mailboxTitle(reply.mailbox)} as ${messageId(reply)}`,
    );
  }
  return sent.filter(({ isUnfinished }) => !isUnfinished).length === drafts.length;
}

async function offerAcknowledgements(
  workspace: Workspace,
  drafts: StagedAcknowledgement[],
): Promise<boolean> {
  const ready = drafts.filter(({ status }) => status === "ready");
  const { policy } = readSettings(workspace.settings);
  const options = { root: workspace.root, policy, screen: stdoutScreen(), originalRows: 6 };
  print(
    ready.length > 1
      ? draftBatchLines(ready, options)
      : ready.flatMap((draft) => [...draftLines(draft, options), ""]),
  );
  for (const { id, reason } of drafts.filter((draft) => !ready.includes(draft))) {
    const remedy = `"coord sweep" brings the drafts up to date`;
    workspace.warn({ problem: `draft ${id} was not released: ${reason}`, remedy });
  }
  const question = `Release ${counted(ready.length, "draft")}?`;
  return ready.length > 0 && await releaseIfWanted(workspace, question, ready) &&
    ready.length === drafts.length;
}

async function offerAgentDraft(workspace: Workspace, draft: DraftWithEvidence): Promise<boolean> {
  const more = `coord drafts show ${draft.id}`;
  print(agentDraftLines(workspace.root, draft, { screen: stdoutScreen(), more }));
  const doubt = doubtAbout(draft)?.replace(/^\w/, (first) => first.toLowerCase());
  const question = doubt ? `Send it, though ${doubt}?` : "Send it?";
  return draft.status !== "stale" && await releaseIfWanted(workspace, question, [draft]);
}

async function releaseDrafts(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const workspace = workspaceOf(call);
  const { operands: references, switches: { all } } = call;
  // Drafts for ended questions are dropped first only with --all. A person who names such a draft
  // is told why it cannot be sent.
  for (const { draft, to } of await beginReview(workspace, { dropsEnded: Boolean(all) })) {
    say(
      `Draft ${draft} had reached ${to} before its release was interrupted; that is now recorded.`,
    );
  }
  using reading = progress("Reading mailboxes");
  const drafts = waitingDrafts(workspace, { ...reading, references });
  if (drafts.length === 0) return say("No drafts are waiting.");
  const written = drafts.filter(isAgentDraft);
  const acknowledgements = drafts.filter((draft): draft is StagedAcknowledgement =>
    !isAgentDraft(draft)
  );
  if (all && written.length > 0) {
    const some = counted(written.length, "draft");
    say(
      `--all leaves out ${some}: an agent's words must be read first, in "coord review".`,
      "yellow",
    );
  }
  const outcomes = acknowledgements.length > 0
    ? [await offerAcknowledgements(workspace, acknowledgements)]
    : [];
  for (const [i, draft] of all ? [] : written.entries()) {
    // Each draft is read again, since sending the previous one may have changed its thread.
    const now = i === 0 ? draft : waitingAgentDrafts(workspace).find(({ id }) => id === draft.id);
    outcomes.push(await offerAgentDraft(workspace, now ?? draft));
  }
  return outcomes.every(Boolean) ? EXIT.ok : EXIT.failed;
}

async function rejectDrafts(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const workspace = workspaceOf(call);
  const drafts = waitingDrafts(workspace, { references: call.operands });
  const { length } = await reject(workspace, drafts, {
    reason: call.values.reason?.trim() || undefined,
    onDone: ({ id }) => reportAct(`Rejected ${id}`),
    onFailed: workspace.warn,
  });
  if (drafts.length === 0) say("No drafts are waiting.");
  return length === drafts.length ? EXIT.ok : EXIT.failed;
}

export { explainDraft as explain, rejectDrafts as reject, releaseDrafts as release };

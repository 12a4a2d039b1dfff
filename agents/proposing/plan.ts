import { usageError } from "../../core/errors.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { outdatedReason } from "../../drafts/code/changes.ts";
import {
  type AgentDraftFile,
  draftChecker,
  type DraftChecks,
} from "../../drafts/written/examine.ts";
import { type Proposal, readProposals } from "../../drafts/written/proposals.ts";
import type { Actor } from "../../mail/who/actor.ts";
import { identify } from "../../mail/who/identify.ts";
import { notACopy, openThreadMeantBy, resolveAddressed } from "../../mail/who/resolve.ts";
import { refuseAgents } from "../../mail/who/rights.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { isQuestion, type Message } from "../../mailbox/message.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { newsSince } from "../../questions/changes.ts";
import { circumstancesOf, readAround, threadsOf } from "../../questions/from_history.ts";
import { scan } from "../../questions/from_inboxes.ts";
import { hasApproval, needsAnswer } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { inOrderOfUrgency } from "../../questions/urgency.ts";
import { loadSettings } from "../../workspace/settings/settings.ts";
import { checked } from "../../workspace/state/check_state.ts";
import {
  type ProgressOptions,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";
import { type Agent, chooseAgent } from "./choose_agent.ts";
import { type Source, sourceOf, type SourceRequest } from "./source.ts";

const USUAL_LIMIT = 20;

export interface PlanRequest extends ProgressOptions, Omit<SourceRequest, "agent"> {
  /**
   * The ids of the questions to draft. If there are none, the most urgent questions without a draft
   * are chosen.
   */
  references: string[];
  limit?: number;
  host?: string;
  model?: string;
  /** The ids of questions to leave out. */
  except?: Set<string>;
  /** Is told of each mailbox before its checkout is read. */
  onCheckout?(mailbox: string): void;
}

/** One question to put to an agent, and the code that the agent will read. */
export interface PlannedRun {
  question: Message;
  source: Measured<Source>;
  /** The draft or verdict that the question had when this run was planned. */
  earlier?: Proposal;
}

/** The drafting runs that `propose` would start. */
export interface ProposalPlan {
  /** Undefined if no run is planned. */
  agent?: Agent;
  runs: PlannedRun[];
  /** The number of questions that were left out, for each reason. */
  passedOver: Map<string, number>;
}

/** Why a question is skipped unless the person names it. Undefined if it needs a run. */
async function reasonToPass(
  workspace: Workspace,
  threads: Threads,
  { question, earlier, holder }: Omit<PlannedRun, "source"> & { holder: Mailbox },
  check: (file: AgentDraftFile) => DraftChecks,
  findSource: () => Promise<Measured<Source>>,
): Promise<string | undefined> {
  const id = messageId(question);
  if (holder.machine) return `with a checkout on ${holder.machine}`;
  if (holder.origin === undefined) return "in a mailbox with no checkout";
  if (question.header.from === undefined) return "from no sender";
  const thread = threads.threadOf(question);
  if (!needsAnswer(thread)) {
    return thread.state === "waiting" ? "waiting for the asker" : thread.state;
  }
  const drafts = [
    ...earlier ? [earlier] : [],
    ...(holder.hasOutbox ? readStillHeld(workspace.root, holder.name, threads.now) : [])
      .filter(({ header }) => header.inReplyTo === id),
  ];
  for (const file of drafts) {
    if (newsSince(threads, question, file.fields["drafted-after"]).length > 0) continue;
    // In a partial clone, a new run might read the same commit again, so the draft is kept then.
    const isCurrent = file.fields.outcome === "rejected" || !outdatedReason(check(file).changes) ||
      (file.fields.commit && file.fields.commit === orNull(await findSource())?.commit);
    if (isCurrent) return "outcome" in file && file.outcome || "drafted already";
  }
  return undefined;
}

function namedQuestions(
  workspace: Workspace,
  actor: Actor | undefined,
  references: string[],
): Message[] {
  const named = resolveAddressed(workspace, references, actor).map(notACopy).map(readable);
  const threads = threadsOf(workspace, named);
  const remedy = `"coord search --owed" lists those that are owed`;
  const meant = new Set(named.map((one) => openThreadMeantBy(threads, one, remedy).request));
  for (const thread of [...meant].map(threads.threadOf)) {
    const id = messageId(thread.request);
    if (thread.kind === "order") throw usageError(`${id} is an order, and no question`, remedy);
    if (!hasApproval(thread)) continue;
    throw usageError(
      `${id} is approved, so its own agent will reply`,
      `"coord approve ${id} --clear" takes that back`,
    );
  }
  return [...meant];
}

function scannedMailboxes(
  workspace: Workspace,
  actor: Actor | undefined,
  watched: ProgressOptions,
): Map<string, Mailbox> {
  const own = actor && identify(workspace, actor).mailbox;
  const { mailboxes, skipped } = scan(workspace.root, scanOptionsOf(workspace, watched));
  warnOfGaps(workspace, skipped.filter(({ unreadable }) => unreadable));
  return new Map(
    mailboxes.filter(({ name }) => (own ?? name) === name).map((one) => [one.name, one]),
  );
}

/** Chooses the questions to draft, and the commit to read for each. It writes nothing. */
export async function planProposals(
  workspace: Workspace,
  actor: Actor | undefined,
  request: PlanRequest,
): Promise<ProposalPlan> {
  refuseAgents(workspace, "propose");
  const { root, state } = checked(workspace);
  const { references, account } = request;
  const isNamed = references.length > 0;
  const holders = isNamed ? undefined : scannedMailboxes(workspace, actor, request);
  const owed = holders
    ? [...holders.values()].flatMap(({ messages }) => messages).filter((one) =>
      isQuestion(one) && !one.unreadable
    )
    : namedQuestions(workspace, actor, references);
  const proposed = new Map(readProposals(state).map((one) => [one.question, one]));
  const sources = new Map<string, Measured<Source>>();
  const check = draftChecker(workspace);
  const { threads } = readAround(root, isNamed ? [] : owed, circumstancesOf(workspace));
  const { limit = isNamed ? Infinity : USUAL_LIMIT } = request;

  const plan: ProposalPlan = { runs: [], passedOver: new Map() };
  let agent: Agent | undefined;
  const findSource = async (mailbox: string): Promise<Measured<Source>> => {
    agent ??= chooseAgent(loadSettings(workspace), account, request);
    request.onCheckout?.(mailbox);
    const source = sources.get(mailbox) ??
      await sourceOf(workspace, mailbox, { ...request, agent });
    sources.set(mailbox, source);
    return source;
  };
  let paid = 0;
  for (
    const question of owed.filter((one) => !request.except?.has(messageId(one))).sort(
      inOrderOfUrgency(threads),
    )
  ) {
    const { mailbox } = question;
    const earlier = proposed.get(messageId(question));
    const reason = paid >= limit ? "over the limit" : holders &&
      await reasonToPass(
        workspace,
        threads,
        { question, earlier, holder: holders.get(mailbox)! },
        check,
        () => findSource(mailbox),
      );
    if (reason) {
      plan.passedOver.set(reason, (plan.passedOver.get(reason) ?? 0) + 1);
      continue;
    }
    const source = await findSource(mailbox);
    plan.agent = agent;
    plan.runs.push({ question, earlier, source });
    // A run that cannot start costs nothing, so it does not count towards the limit.
    if (source.known) paid++;
  }
  return plan;
}

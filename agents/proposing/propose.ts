import { randomHex } from "../../core/atomic.ts";
import { asCoordError, attempt, failure } from "../../core/errors.ts";
import { exists, makeFolder } from "../../core/files.ts";
import { HASH_DIGITS, shortHash } from "../../core/hash.ts";
import { baseNameFinder } from "../../drafts/code/file_names.ts";
import { checkRoomForProposal, proposalFor, saveProposal } from "../../drafts/written/proposals.ts";
import {
  objectionOf,
  type SecondReading,
  secondReadingFields,
  secondReadingIn,
} from "../../drafts/written/second_reading.ts";
import { reasonOf, type Verdict, verdictIn } from "../../drafts/written/verdict.ts";
import { threadNotes } from "../../mail/send/hold.ts";
import { type Letter, renderLetter } from "../../mail/send/letter.ts";
import { replyLetter } from "../../mail/send/reply_letter.ts";
import { routeOf } from "../../mail/send/route.ts";
import { isSender } from "../../mail/who/identify.ts";
import { refuseAgents } from "../../mail/who/rights.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Message, pathOf } from "../../mailbox/message.ts";
import { readRetirement } from "../../mailbox/retirement.ts";
import { readAbout } from "../../mailbox/root.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import { hasApproval, isOwed } from "../../questions/thread.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Act } from "../../workspace/state/log.ts";
import { lockQueue, openState } from "../../workspace/state/open_state.ts";
import { record } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Cost } from "../hosts/drafter.ts";
import { askAgent, type AskOptions, CommonFailure, commonFailure } from "./ask_agent.ts";
import { saveFolderCheck } from "./checked_folders.ts";
import type { Agent } from "./choose_agent.ts";
import { guidesText } from "./guides.ts";
import type { PlannedRun } from "./plan.ts";
import { draftingPrompt, secondReaderPrompt } from "./prompt.ts";
import type { SharedSnapshot, Snapshot } from "./snapshot.ts";
import { sourceNotes } from "./source.ts";

/** The outcome of drafting for one question. */
export interface Attempt extends Cost {
  question: Message;
  outcome: "drafted" | "declined" | "skipped" | "failed" | "interrupted" | "not started";
  /** What the question needs instead of an answer, if the agent gave none. */
  verdict?: Verdict;
  /** The id of the draft. */
  draft?: string;
  /** What the second reader has said of the draft or the verdict. */
  secondReading?: SecondReading;
  /** Why there is no draft. */
  reason?: string;
  /** A failure that every other question for that account would meet too. */
  commonFailure?: string;
  /** Milliseconds that the agent ran, in both runs; absent if it never did. */
  time?: number;
  /** Whether anything was spent or received. Absent if the agent never ran. */
  hasReachedModel?: boolean;
}

export interface ProposeOptions {
  agent: Agent;
  hint?: string;
  signal: AbortSignal;
  snapshot: SharedSnapshot;
}

type Result = Omit<Attempt, "question">;

/**
 * Locks a question, so that only one run drafts it. The lock is on the message file, and so writes
 * nothing. Returns undefined if another run holds it.
 */
function lockQuestion(root: string, question: Message): Disposable | undefined {
  const path = pathOf(root, question);
  const file = attempt(`lock ${path}`, () => Deno.openSync(path));
  if (file.tryLockSync(true)) return file;
  file.close();
}

/** Saves a draft or a verdict in the state, in the place of any earlier one. */
async function keep(
  workspace: Workspace,
  letter: Letter,
  question: string,
  act: Act,
): Promise<void> {
  const { state, root, clock } = workspace;
  openState(state, root);
  using _lock = await lockQueue(state);
  const earlier = proposalFor(state, question);
  const text = renderLetter(root, letter, clock());
  writingState(() => saveProposal(state, question, text));
  const about = { from: letter.from, to: letter.to, message: question, action: "written" };
  if (earlier && !earlier.outcome) {
    const reason = "its question was put to an agent again";
    record(workspace, [{ event: "withdrawn", draft: earlier.id, ...about, reason }]);
  }
  record(workspace, [{ ...act, ...about }]);
}

/**
 * Runs a write to the state folder. A failure stops all runs, since no further draft could be saved
 * either.
 */
function writingState(write: () => void): void {
  try {
    write();
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    throw commonFailure(problem, remedy);
  }
}

/**
 * The hashes of the files that some text names and the agent was not given, so that coord does not
 * print them either.
 */
function withheldIn(text: string, { omitted }: Snapshot): string | undefined {
  const { find } = baseNameFinder(text);
  const withheld = [...omitted.keys()].filter((path) => find(path).length > 0);
  return withheld.map((path) => shortHash(path)).join(" ") || undefined;
}

/** Adds one run's cost to a question's. A figure that no run has reported stays absent. */
function addCost(total: Partial<Result>, cost: Omit<Result, "outcome">): void {
  total.hasReachedModel ||= cost.hasReachedModel;
  for (const figure of ["usd", "tokens", "time"] as const) {
    if (cost[figure] !== undefined) total[figure] = (total[figure] ?? 0) + cost[figure];
  }
}

/**
 * Has a fresh run try to refute a draft. It never throws, since the draft is paid for and must be
 * kept.
 */
async function readAgain(
  agent: Agent,
  run: AskOptions,
  spent: Partial<Result>,
): Promise<SecondReading> {
  const budget = agent.budget - (spent.usd ?? 0);
  if (budget <= 0) return { result: "failed", reason: "the draft has used up agent_budget" };
  try {
    return secondReadingIn(await askAgent(agent, { ...run, budget, isSecondReader: true }));
  } catch (thrown) {
    if (thrown === run.signal.reason) return { result: "failed", reason: "it was interrupted" };
    const { message: reason } = asCoordError(thrown);
    if (thrown instanceof CommonFailure) spent.commonFailure = reason;
    return { result: "failed", reason };
  }
}

async function draftAnswer(
  workspace: Workspace,
  planned: PlannedRun,
  options: ProposeOptions,
  spent: Partial<Result>,
): Promise<Result> {
  const { root, state } = workspace;
  const { agent, hint, signal } = options;
  const id = messageId(planned.question);
  if (!planned.source.known) throw failure(planned.source.reason, planned.source.remedy ?? "");
  const source = planned.source.value;

  const mail = readAround(root, [planned.question], circumstancesOf(workspace));
  const { threads } = mail;
  const status = threads.statusOf(planned.question);
  const { message: question, thread } = status;
  if (!thread || !isOwed(thread)) {
    return { outcome: "skipped", reason: `it was handled meanwhile${endingClause(status)}` };
  }
  if (hasApproval(thread)) return { outcome: "skipped", reason: "it was approved meanwhile" };
  using lock = lockQuestion(root, question);
  if (lock === undefined) return { outcome: "skipped", reason: "another run is drafting it" };
  const latest = proposalFor(state, id);
  if (latest && latest.id !== planned.earlier?.id) {
    return { outcome: "skipped", reason: "another run has seen to it" };
  }

  // The reply's header is built before the run, so that no run is paid for whose reply could not be
  // addressed.
  const acting = { mailbox: question.mailbox };
  const route = routeOf(workspace, mail, { acting, named: question }, { create: true });
  const envelope = replyLetter(route, { body: "" });
  writingState(() => checkRoomForProposal(state));
  saveFolderCheck(workspace, source.checkout, source.folderCheck);
  const snapshot = await options.snapshot.open(signal);
  const noted = sourceNotes(source, snapshot);
  const { top } = snapshot;
  const folder = top + source.checkout.slice(source.git.top.length);
  makeFolder(folder);
  const guides = guidesText(snapshot, folder, source, source.account.home);
  const others = threads.names.all.filter((name) =>
    name !== question.mailbox && !isSender(workspace, name, question, threads.names) &&
    exists(`${root}/${name}/.origin`) && !readRetirement(root, name)
  ).map((name) => ({ name, about: readAbout(root, name) }));
  const input = { folder, snapshot, guides, question, threads, others, hint, earlier: latest };
  const run: AskOptions = {
    ...{ top, folder, signal, source },
    prompt: draftingPrompt(root, input),
    budget: agent.budget,
    onSpent: (cost) => addCost(spent, cost),
  };
  const body = await askAgent(agent, run);
  const secondReading = agent.hasSecondReader
    ? await readAgain(agent, { ...run, prompt: secondReaderPrompt(root, input, body) }, spent)
    : undefined;
  const draft = randomHex(HASH_DIGITS);
  const notes = {
    "draft-id": draft,
    "drafted-by": agent.name,
    ...await noted,
    withheld: withheldIn(`${body}\n${objectionOf(secondReading) ?? ""}`, snapshot),
    ...secondReadingFields(secondReading),
    ...threadNotes(threads, question),
  };
  const verdict = verdictIn(
    body,
    (typed) => others.find(({ name }) => name.toLowerCase() === typed.toLowerCase())?.name,
  );
  const logged = { draft, second_reader: secondReading?.result };
  if (verdict === undefined) {
    await keep(workspace, { ...envelope, body, notes }, id, { event: "drafted", ...logged });
    return { outcome: "drafted", draft, secondReading };
  }
  const judged = { outcome: "declined", verdict: verdict.kind, "verdict-to": verdict.to };
  const act: Act = { event: "declined", ...logged, verdict: verdict.kind };
  await keep(workspace, { ...envelope, body, notes: { ...notes, ...judged } }, id, act);
  return { outcome: "declined", verdict, reason: reasonOf(verdict), secondReading };
}

/** Has an agent draft one answer. It never throws, and it sends nothing. */
export async function proposeOne(
  workspace: Workspace,
  planned: PlannedRun,
  options: ProposeOptions,
): Promise<Attempt> {
  const { question } = planned;
  const spent: Partial<Result> = {};
  try {
    refuseAgents(workspace, "propose");
    return { ...await draftAnswer(workspace, planned, options, spent), ...spent, question };
  } catch (thrown) {
    if (thrown === options.signal.reason) return { ...spent, question, outcome: "interrupted" };
    const reason = asCoordError(thrown).message;
    return {
      ...spent,
      question,
      outcome: "failed",
      reason,
      commonFailure: thrown instanceof CommonFailure ? reason : undefined,
    };
  }
}

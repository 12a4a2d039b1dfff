import { randomHex } from "../../core/atomic.ts";
import { asCoordError, attempt, failure } from "../../core/errors.ts";
import { exists, makeFolder } from "../../core/files.ts";
import { HASH_DIGITS, shortHash } from "../../core/hash.ts";
import type { Account } from "../../core/program.ts";
import { someOf } from "../../core/words.ts";
import { citedIn, surroundingsOf } from "../../drafts/code/citations.ts";
import { filesOf } from "../../drafts/code/commit_files.ts";
import { proposalFor, saveProposal } from "../../drafts/written/proposals.ts";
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
import { askAgent, CommonFailure } from "./ask_agent.ts";
import type { Agent } from "./choose_agent.ts";
import { guidesText } from "./guides.ts";
import type { Errand } from "./plan.ts";
import { promptFor } from "./prompt.ts";
import type { SharedSnapshot, Snapshot } from "./snapshot.ts";
import { type Source, sourceNotes } from "./source.ts";

export interface Attempt extends Cost {
  question: Message;
  outcome: "drafted" | "declined" | "skipped" | "failed" | "interrupted" | "not started";
  /** What the agent has found the question to need, if that is not an answer. */
  verdict?: Verdict;
  /** The id of the draft. */
  draft?: string;
  /** Why there is none. */
  reason?: string;
  /** Every other question for that account would fail in the same way. */
  failsOthers?: boolean;
  /** Milliseconds that the agent ran; absent if it never did. */
  time?: number;
}

export interface ProposeOptions {
  agent: Agent;
  account: Account;
  hint?: string;
  signal: AbortSignal;
  snapshot: SharedSnapshot;
}

type Result = Omit<Attempt, "question">;

/** A lock on the question's own file, which leaves no trace; undefined when another run has it. */
function lockQuestion(root: string, question: Message): Disposable | undefined {
  const path = pathOf(root, question);
  const file = attempt(`lock ${path}`, () => Deno.openSync(path));
  if (file.tryLockSync(true)) return file;
  file.close();
}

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
  saveProposal(state, question, renderLetter(root, letter, clock()));
  const about = { from: letter.from, to: letter.to, message: question, action: "written" };
  if (earlier && !earlier.outcome) {
    const reason = "its question was put to an agent again";
    record(workspace, [{ event: "withdrawn", draft: earlier.id, ...about, reason }]);
  }
  record(workspace, [{ ...act, ...about }]);
}

/** The cited files that the agent was not given, so that coord does not print them either. */
function withheldIn(
  body: string,
  { git, checkout, commit }: Source,
  { paths }: Snapshot,
): string | undefined {
  const { citations } = citedIn(body, surroundingsOf(git, checkout, filesOf(git, commit)));
  const withheld = citations.filter(({ path, fits }) => fits === 1 && !paths.has(path));
  return [...new Set(withheld.map(({ path }) => shortHash(path)))].join(" ") || undefined;
}

async function draftAnswer(
  workspace: Workspace,
  errand: Errand,
  options: ProposeOptions,
  spent: Partial<Result>,
): Promise<Result> {
  const { root, state } = workspace;
  const { agent, account, hint, signal } = options;
  const id = messageId(errand.question);
  if (!errand.source.known) throw failure(errand.source.reason, errand.source.remedy ?? "");
  const source = errand.source.value;

  const mail = readAround(root, [errand.question], circumstancesOf(workspace));
  const { threads } = mail;
  const status = threads.statusOf(errand.question);
  const { message: question, thread } = status;
  if (!thread || !isOwed(thread)) {
    return { outcome: "skipped", reason: `it was handled meanwhile${endingClause(status)}` };
  }
  if (hasApproval(thread)) return { outcome: "skipped", reason: "it was approved meanwhile" };
  using lock = lockQuestion(root, question);
  if (lock === undefined) return { outcome: "skipped", reason: "another run is drafting it" };
  const latest = proposalFor(state, id);
  if (latest && latest.id !== errand.earlier?.id) {
    return { outcome: "skipped", reason: "another run has seen to it" };
  }

  // coord writes the envelope, and does so first: one that cannot be written is not worth paying for.
  const acting = { mailbox: question.mailbox };
  const route = routeOf(workspace, mail, { acting, named: question }, { create: true });
  const envelope = replyLetter(route, { body: "" });
  const noted = sourceNotes(source, account);
  const snapshot = await options.snapshot.open(signal);
  const { top } = snapshot;
  const folder = top + source.checkout.slice(source.git.top.length);
  makeFolder(folder);
  const guides = guidesText(snapshot, folder, source, account.home);
  const others = threads.names.all.filter((name) =>
    name !== question.mailbox && !isSender(workspace, name, question, threads.names) &&
    exists(`${root}/${name}/.origin`) && !readRetirement(root, name)
  ).map((name) => ({ name, about: readAbout(root, name) }));
  const prompt = promptFor(root, { folder, snapshot, guides, question, threads, others, hint });
  const body = await askAgent(agent, {
    ...{ top, folder, prompt, account, signal, source },
    onSpent: (cost) => Object.assign(spent, cost),
  });

  const draft = randomHex(HASH_DIGITS);
  const notes = {
    "draft-id": draft,
    "drafted-by": agent.name,
    ...await noted,
    absent: someOf(snapshot.absent, 5) || undefined,
    withheld: withheldIn(body, source, snapshot),
    ...threadNotes(threads, question),
  };
  const verdict = verdictIn(
    body,
    (typed) => others.find(({ name }) => name.toLowerCase() === typed.toLowerCase())?.name,
  );
  if (verdict === undefined) {
    await keep(workspace, { ...envelope, body, notes }, id, { event: "drafted", draft });
    return { outcome: "drafted", draft };
  }
  const judged = { outcome: "declined", verdict: verdict.kind, "verdict-to": verdict.to };
  const act: Act = { event: "declined", draft, verdict: verdict.kind };
  await keep(workspace, { ...envelope, body, notes: { ...notes, ...judged } }, id, act);
  return { outcome: "declined", verdict, reason: reasonOf(verdict) };
}

/** Has an agent draft one answer. It never throws, and nothing is sent. */
export async function proposeOne(
  workspace: Workspace,
  errand: Errand,
  options: ProposeOptions,
): Promise<Attempt> {
  const { question } = errand;
  const spent: Partial<Result> = {};
  try {
    refuseAgents(workspace, "propose");
    return { ...await draftAnswer(workspace, errand, options, spent), ...spent, question };
  } catch (thrown) {
    if (thrown === options.signal.reason) return { ...spent, question, outcome: "interrupted" };
    const reason = asCoordError(thrown).message;
    return {
      ...spent,
      question,
      outcome: "failed",
      reason,
      failsOthers: thrown instanceof CommonFailure,
    };
  }
}

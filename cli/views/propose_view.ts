import pLimit from "p-limit";
import type { Cost } from "../../agents/hosts/drafter.ts";
import type { Agent } from "../../agents/proposing/choose_agent.ts";
import { contentsOf } from "../../agents/proposing/contents.ts";
import { DEFAULT_JOBS } from "../../agents/proposing/drafting.ts";
import type { PlannedRun, ProposalPlan } from "../../agents/proposing/plan.ts";
import type { Attempt } from "../../agents/proposing/propose.ts";
import { type Source, sourceNotes } from "../../agents/proposing/source.ts";
import { exactDuration, shortAge, shortDuration } from "../../core/duration.ts";
import { asCoordError, sentenceOf } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { fit, hanging, pad, paragraph } from "../../core/layout.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { baseName } from "../../core/paths.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { SECOND } from "../../core/time.ts";
import { counted, someOf } from "../../core/words.ts";
import { filesOf } from "../../drafts/code/commit_files.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import { verdictText } from "../../drafts/written/verdict.ts";
import { messageId } from "../../mailbox/id.ts";
import { sourceText } from "../../mailbox/message.ts";
import { type CommandStyle, costText, shortPath } from "../../sweeper/digest/wording.ts";
import { withShortPaths } from "../terminal/say.ts";
import { unreadText } from "./evidence_view.ts";
import { verdictWords } from "./verdict_view.ts";

function confinementText({ name, isConfined, drafter: { unconfined = "" } }: Agent): string {
  return isConfined
    ? `${name} reads a copy of that commit, and cannot write, fetch or send. ${unconfined}`
      .trimEnd()
    : unconfined;
}

function sessionsText({ hasSecondReader }: Agent): string {
  return hasSecondReader
    ? "Each question takes two sessions: one drafts, and one tries to refute that."
    : "";
}

/** `main at 3ed748a5 (2d old)`. */
function commitText(source: Source): string {
  return `${sourceText(source)} (${shortDuration(Math.max(0, source.age))} old)`;
}

/**
 * What a run would not read of a checkout. If that cannot be told, the run will fail, and say why.
 */
async function unreadIn(source: Source): Promise<string | undefined> {
  try {
    const contents = await contentsOf(filesOf(source.git, source.commit), source.setup.forbids);
    return unreadText(await sourceNotes(source, contents));
  } catch (thrown) {
    return `Its files cannot be listed: ${asCoordError(thrown).problem}.`;
  }
}

function billingText({ setup }: Source, { model }: Agent): string {
  return `${model ? `The model is ${model}, billed` : "Billed"} to ${setup.billing}.`;
}

/** A drafting plan in a few sentences, for triage. */
export function planSummary({ agent, runs }: ProposalPlan): string {
  const sources = runs.flatMap(({ source }) => orNull(source) ?? []);
  const each = (text: (source: Source) => string): string[] => [...new Set(sources.map(text))];
  return [
    `${counted(sources.length, "question")} at your cost, on ${
      someOf(each((source) => `${baseName(source.checkout)}'s ${commitText(source)}`), 2)
    }.`,
    ...each((source) => billingText(source, agent!)),
    sessionsText(agent!),
    confinementText(agent!),
  ].filter(Boolean).join(" ");
}

/** A sentence on the questions that a plan skips. Undefined if it skips none. */
export function passedOverText({ passedOver }: ProposalPlan): string | undefined {
  const parts = [...passedOver].map(([reason, count]) => `${count} ${reason}`);
  return parts.length > 0 ? `Passed over: ${parts.join(", ")}.` : undefined;
}

/** A drafting plan's summary, followed by a sentence for each repository. */
export async function planSentences(plan: ProposalPlan): Promise<string[]> {
  const byMailbox = Map.groupBy(plan.runs, ({ question }) => question.mailbox);
  const each = await pLimit(DEFAULT_JOBS).map(byMailbox, async ([name, runs]) => {
    const [{ source }] = runs;
    if (!source.known) return `${name}: no run, since ${source.reason}`;
    const unread = await unreadIn(source.value) ?? "";
    return `${name}: ${counted(runs.length, "question")}, on ${
      commitText(source.value)
    }. ${unread}`;
  });
  return [planSummary(plan), passedOverText(plan) ?? "", ...each].filter(Boolean);
}

/** A drafting plan in full: each repository that the agent would read, with its questions. */
export async function proposalLines(
  plan: ProposalPlan,
  screen: Screen,
  style: CommandStyle,
): Promise<string[]> {
  const agent = plan.agent!;
  const sentence = (text?: string, ink?: Ink): string[] =>
    text ? paragraph(screen, withShortPaths(text), ink) : [];
  const bills = new Set(
    plan.runs.flatMap(({ source }) => source.known ? billingText(source.value, agent) : []),
  );
  const heading = async (mailbox: string, source: Measured<Source>): Promise<string[]> => {
    if (!source.known) {
      return sentence(
        `${mailbox}: cannot be run, since ${
          sentenceOf({ problem: source.reason, remedy: source.remedy ?? "" })
        }`,
        "yellow",
      );
    }
    const { value } = source;
    return [
      ...sentence(
        `${mailbox}: ${agent.name} on ${commitText(value)} of ${shortPath(value.checkout, style)}`,
        "bold",
      ),
      ...sentence(await unreadIn(value), "yellow"),
      ...bills.size > 1 ? sentence(billingText(value, agent)) : [],
    ];
  };
  const byMailbox = Map.groupBy(plan.runs, ({ question }) => question.mailbox);
  const sections = await pLimit(DEFAULT_JOBS).map(byMailbox, async ([mailbox, runs]) => {
    return [
      ...await heading(mailbox, runs[0].source),
      ...runs.map(({ question, earlier }) => {
        const { from = "?", subject = "" } = question.header;
        const again = earlier
          ? `(${earlier.outcome ? `was ${earlier.outcome}` : "replaces its draft"}) `
          : "";
        const age = pad(shortAge(question.age), 4, "right");
        return fit(
          inert(`  ${messageId(question)} ${age}  ${again}${from}: ${subject}`),
          screen.width,
        );
      }),
    ];
  });
  const notes = [
    passedOverText(plan),
    ...bills.size > 0 ? [confinementText(agent), sessionsText(agent)] : [],
    ...bills.size > 1 ? [] : bills,
  ];
  return [...sections.flat(), "", ...notes.flatMap((note) => sentence(note))];
}

/** A run's time and cost, as in `12s, $0.04`. */
function spentText({ time, ...cost }: Pick<Attempt, "time" | "usd" | "tokens">): string {
  return [time !== undefined && exactDuration(time), costText(cost)].filter(Boolean).join(", ");
}

const INKS: Partial<Record<Attempt["outcome"], Ink>> = {
  drafted: "green",
  declined: "yellow",
  failed: "red",
};

/** The outcome for one question, as a short phrase. */
export function attemptText({ outcome, verdict, draft, secondReading }: Attempt): string {
  const second = {
    "objects": ", disputed",
    "failed": ", but its second reading failed",
    "no-objection": "",
  };
  return `${verdict ? verdictText(verdict) : outcome}${draft ? ` ${draft}` : ""}${
    secondReading ? second[secondReading.result] : ""
  }`;
}

export function attemptLines(attempt: Attempt, place: string, screen: Screen): string[] {
  const { question, outcome, reason, verdict } = attempt;
  const spent = spentText(attempt);
  const text = `${messageId(question)} ${question.mailbox}: ${attemptText(attempt)}` +
    `${spent && ` (${spent})`}${reason && !verdict ? `: ${reason}` : ""}`;
  return [
    ...hanging(`${place} `, inert(text), screen.width).map((line) =>
      paint(screen, INKS[outcome], line)
    ),
    ...verdict ? verdictWords(verdict, screen) : [],
  ];
}

/** The sum of one cost figure over some runs, and how many of them did not report it. */
export function totalOf(
  attempts: Attempt[],
  figure: keyof Cost,
): { sum?: number; unreported: number } {
  const runs = attempts.filter(({ time }) => time !== undefined).map((one) => one[figure]);
  const reported = runs.filter((value) => value !== undefined);
  return {
    sum: reported.length > 0 ? reported.reduce((a, b) => a + b) : undefined,
    unreported: runs.length - reported.length,
  };
}

export function totalText(attempts: Attempt[], time: number): string {
  const outcomes = [...Map.groupBy(attempts, ({ outcome }) => outcome)]
    .map(([outcome, { length }]) => `${length} ${outcome}`);
  const usd = totalOf(attempts, "usd");
  const tokens = totalOf(attempts, "tokens");
  const unreported = Math.min(usd.unreported, tokens.unreported);
  const caveat = unreported > 0 ? `; ${counted(unreported, "run")} reported no cost` : "";
  return `${outcomes.join(", ")} (${
    spentText({ time, usd: usd.sum, tokens: tokens.sum })
  }${caveat}).`;
}

export function attemptJson(
  { question, source }: PlannedRun,
  attempt?: Attempt,
): Record<string, unknown> {
  return {
    message: messageId(question),
    mailbox: question.mailbox,
    checkout: orNull(source)?.checkout ?? null,
    branch: orNull(source)?.branch ?? null,
    commit: orNull(source)?.commit ?? null,
    billing: orNull(source)?.setup.billing ?? null,
    outcome: attempt?.outcome ?? "planned",
    verdict: attempt?.verdict?.kind ?? (attempt?.draft ? "answer" : null),
    to: attempt?.verdict?.to ?? null,
    draft: attempt?.draft ?? null,
    reason: attempt?.reason ?? (source.known ? null : source.reason),
    second_reader: attempt?.secondReading?.result ?? null,
    objection: objectionOf(attempt?.secondReading) ?? null,
    seconds: attempt?.time === undefined ? null : Math.round(attempt.time) / SECOND,
    usd: attempt?.usd ?? null,
    tokens: attempt?.tokens ?? null,
  };
}

import type { Cost } from "../../agents/hosts/drafter.ts";
import type { Agent } from "../../agents/proposing/choose_agent.ts";
import type { Errand, ProposalPlan } from "../../agents/proposing/plan.ts";
import type { Attempt } from "../../agents/proposing/propose.ts";
import { exactDuration, shortAge } from "../../core/duration.ts";
import { inert } from "../../core/escape.ts";
import { fit, hanging, pad, paragraph } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { SECOND } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import { type CommandStyle, shortPath } from "../../digest/wording.ts";
import { messageId } from "../../mailbox/id.ts";

export function confinementText({ name, isConfined, drafter }: Agent): string {
  return isConfined
    ? `${name} can read only the checkout, and cannot write, fetch or send. ${drafter.unconfined}`
    : drafter.unconfined;
}

export function passedOverText({ passedOver }: ProposalPlan): string | undefined {
  const parts = [...passedOver].map(([reason, count]) => `${count} ${reason}`);
  return parts.length > 0 ? `Passed over: ${parts.join(", ")}.` : undefined;
}

/** Each folder in which the agent would start, with the questions that it would be given there. */
export function proposalLines(
  plan: ProposalPlan,
  agent: Agent,
  screen: Screen,
  style: CommandStyle,
): string[] {
  const byMailbox = Map.groupBy(plan.errands, ({ question }) => question.mailbox);
  const lines = [...byMailbox].flatMap(([mailbox, errands]) => {
    const [{ checkout }] = errands;
    return [
      ...checkout.known
        ? paragraph(
          screen,
          `${mailbox}: ${agent.name} in ${shortPath(checkout.value, style)}`,
          "bold",
        )
        : paragraph(screen, `${mailbox}: cannot be run, since ${checkout.reason}`, "yellow"),
      ...errands.map(({ question, earlier }) => {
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
  const notes = [passedOverText(plan), confinementText(agent)].flatMap((note) =>
    note ? paragraph(screen, note) : []
  );
  return [...lines, "", ...notes];
}

/** `12s, $0.04`. A figure that the client did not report is left out. */
function spentText({ time, usd, tokens }: Pick<Attempt, "time" | "usd" | "tokens">): string {
  return [
    time !== undefined && exactDuration(time),
    usd !== undefined && (usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`),
    tokens !== undefined && counted(tokens, "token"),
  ].filter(Boolean).join(", ");
}

const INKS: Partial<Record<Attempt["outcome"], Ink>> = {
  drafted: "green",
  declined: "yellow",
  failed: "red",
};

export function attemptLines(attempt: Attempt, place: string, screen: Screen): string[] {
  const { question, outcome, draft, reason } = attempt;
  const spent = spentText(attempt);
  const text = `${messageId(question)} ${question.mailbox}: ${outcome}${draft ? ` ${draft}` : ""}` +
    `${spent && ` (${spent})`}${reason ? `: ${reason}` : ""}`;
  return hanging(`${place} `, inert(text), screen.width).map((line) =>
    paint(screen, INKS[outcome], line)
  );
}

/** The sum of a figure, and how many runs did not report it. */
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
  const outcomes = [...Map.groupBy(attempts, ({ outcome }) => outcome)].map((
    [outcome, { length }],
  ) => `${length} ${outcome}`);
  const usd = totalOf(attempts, "usd");
  const tokens = totalOf(attempts, "tokens");
  const unreported = Math.min(usd.unreported, tokens.unreported);
  const caveat = unreported > 0 ? `; ${counted(unreported, "run")} reported no cost` : "";
  return `${outcomes.join(", ")} (${
    spentText({ time, usd: usd.sum, tokens: tokens.sum })
  }${caveat}).`;
}

export function attemptJson(
  { question, checkout }: Errand,
  attempt?: Attempt,
): Record<string, unknown> {
  return {
    message: messageId(question),
    mailbox: question.mailbox,
    checkout: orNull(checkout),
    outcome: attempt?.outcome ?? "planned",
    draft: attempt?.draft ?? null,
    reason: attempt?.reason ?? (checkout.known ? null : checkout.reason),
    seconds: attempt?.time === undefined ? null : Math.round(attempt.time) / SECOND,
    usd: attempt?.usd ?? null,
    tokens: attempt?.tokens ?? null,
  };
}

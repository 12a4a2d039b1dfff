import { longDuration } from "../../core/duration.ts";
import { hanging, pad } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { SECOND } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import type { Stats } from "../../count/stats.ts";
import type { WrittenTally } from "../../workspace/state/written_tally.ts";
import { boundedScreen, print } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";

const LONGEST_BAR = 40;

function chart({ weeks }: Stats, screen: Screen): string[] {
  const most = Math.max(1, ...weeks.map(({ messages }) => messages));
  const digits = String(most).length;
  const scale = Math.min(1, Math.min(LONGEST_BAR, screen.width - 15 - digits) / most);
  return weeks.map(({ start, messages }) => {
    // Rounded up, so that one message never looks like none.
    const bar = "█".repeat(Math.max(0, Math.ceil(messages * scale)));
    return `  ${start} ${pad(String(messages), digits, "right")}  ${paint(screen, "cyan", bar)}`
      .trimEnd();
  });
}

function fateLines(figures: Stats, { width }: Screen): string[] {
  const wait = (seconds: number | null): string =>
    seconds === null ? "not measured" : longDuration(seconds * SECOND);
  const { answered, open, median_wait_seconds, worst_wait_seconds, longest_open_seconds } = figures;
  const waits = `; median wait ${wait(median_wait_seconds)}, worst ${wait(worst_wait_seconds)}`;
  const rows: [number, string][] = [
    [answered, `answered${answered > 0 ? waits : ""}`],
    [open, `still open${open > 0 ? `; longest ${wait(longest_open_seconds)}` : ""}`],
    [figures.closed_unanswered, "closed unanswered"],
    [figures.retracted, "retracted"],
    [figures.unknown, "unknown: archived, and no reply can be traced"],
  ];
  const digits = String(figures.expected_reply).length;
  return rows.flatMap(([count, text]) =>
    hanging(`  ${pad(String(count), digits, "right")} `, text, width)
  );
}

export function printStats(figures: Stats): void {
  const { messages, per_week, undated, acknowledgements, expected_reply, complete } = figures;
  if (messages === 0) {
    return say(complete ? "No mail has been sent yet." : "No mail could be read.");
  }
  const screen = boundedScreen();
  const rate = per_week === null ? "" : `, ${per_week} a week`;
  say(`${complete ? "" : "Incomplete: at least "}${counted(messages, "message")}${rate}`, "bold");
  print([...chart(figures, screen), ""]);
  say(`${expected_reply} expected a reply`, "bold");
  print(fateLines(figures, screen));
  if (figures.written_drafts) say(tallyText(figures.written_drafts));
  const verdicts = Object.entries(figures.written_drafts?.verdicts ?? {})
    .map(([kind, { given, taken }]) => `${kind} ${taken} of ${given}`);
  if (verdicts.length > 0) say(`Verdicts followed so far: ${verdicts.join(", ")}.`);
  const second = figures.written_drafts?.second_reader;
  if (second) {
    say(
      `The second reader objected to ${second.objections} of ${
        counted(second.read, "draft")
      }, and you sent ${second.sent_unchanged} of those unchanged.`,
    );
  }
  if (undated > 0) say(`${undated} undated, and in no week or wait.`, "dim");
  if (acknowledgements > 0) {
    say(`${counted(acknowledgements, "acknowledgement")} not counted.`, "dim");
  }
}

export function tallyText({ sent, edited, rejected, declined }: WrittenTally): string {
  return `Agents' drafts: ${sent} sent as they were, ${edited} edited, ${rejected} rejected, ${declined} declined.`;
}

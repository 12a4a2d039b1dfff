// A verdict is a drafting agent's statement of what a question needs, when that is not an answer.
// It is one of four kinds, and only a person's key acts on it.
import { shortened } from "../../core/words.ts";
import { MOST_OPTIONS } from "../../mailbox/front_matter.ts";

const LONGEST_LINE = 500;

/** A parsed verdict. Every string in it was written by the agent, and is untrusted. */
export interface Verdict {
  kind: "change" | "decision" | "elsewhere" | "unknown";
  /** What is needed, or why. */
  text: string;
  /** The mailbox to ask instead. */
  to?: string;
  options: string[];
  /** The rest of the agent's message. */
  findings: string;
}

// The Markdown that may surround a verdict's keyword: models put it in bold, in a list, under a
// heading or behind a label.
const MARKS = String.raw`[^\p{L}/|]{0,8}`;
const LABEL = String.raw`(?:[A-Z]\w+ )?(?:[Vv]erdict|VERDICT)${MARKS}`;
const START = String.raw`^${MARKS}(?:${LABEL})?|(?<=[.!] )\**(?=(?:NEEDS|CANNOT) \w+:)`;
// A looser spelling needs its colon, or it could be a name in the code.
const WORD = String.raw`(?:NEEDS CHANGE|NEEDS DECISION|CANNOT ANSWER)\b|` +
  String
    .raw`(?:NEEDS[ _](?:CHANGES?|DECISION)|CANNOT_ANSWER|[Cc]annot [Aa]nswer)(?=[*_]*:)`;
const MAILBOX = String.raw`(?:mailbox +|the +)?(?<to>[^\s:]+)(?: (?:mailbox|repo|repository)\b)?`;
const ASK = String.raw`ASK[*_:]* +${MAILBOX}(?=(?<colon>:)|\s*$| \(| [–—-] | or \S+:)`;
const VERDICT = new RegExp(String.raw`(?:${START})(?<keyword>${WORD}|${ASK}).*`, "u");
const OPTION = new RegExp(String.raw`^${MARKS}(OPTION(?: \w)?)[*_]*:`, "u");
// Some models write "NEEDS CHANGE: none" after a complete answer.
const NOTHING = /^(none( needed)?|n\/a|not applicable)\W*$/i;
const NO_NEED = /^(no|nothing)\W*$/i;

/**
 * The text that follows a keyword, without the end of any emphasis that began before the keyword.
 */
function textAfter(line: string, keyword: string): string {
  const at = line.indexOf(keyword);
  const [emphasis] = line.slice(0, at).match(/[*_`]*$/)!;
  const rest = line.slice(at + keyword.length);
  const [gap] = rest.match(/^[*_`]*(?::[*_`]*(?=\s|$)|:| [–—-](?= ))?/)!;
  const text = rest.slice(gap.length).trim();
  const isAwaited = emphasis !== "" && !(keyword + gap).includes(emphasis) &&
    text.endsWith(emphasis);
  return shortened(isAwaited ? text.slice(0, -emphasis.length) : text, LONGEST_LINE);
}

function unquoted(name: string): string {
  return name.replace(/^[`"'*@]+|[`"'*.,]+$/g, "");
}

/** Joins each option that was wrapped onto indented lines. */
function unwrapped(lines: string[]): string[] {
  return lines.reduce<string[]>((joined, line) => {
    const goesOn = /^\s+(?![-*•] )\S/.test(line) && !OPTION.test(line) &&
      OPTION.test(joined.at(-1) ?? "");
    joined.push(goesOn ? `${joined.pop()} ${line.trim()}` : line);
    return joined;
  }, []);
}

/**
 * Parses the verdict in an agent's last message. Undefined if the message is an answer.
 * `mailboxNamed` resolves the mailbox in an ASK line.
 */
export function verdictIn(
  message: string,
  mailboxNamed: (name: string) => string | undefined,
): Verdict | undefined {
  const lines = message.split("\n");
  let isInCode = false;
  const isProse = lines.map((line) => !(isInCode = isInCode !== /^\s*```/.test(line)));
  const keywords = lines.map((line, i) => {
    const { keyword, to, colon } = line.match(VERDICT)?.groups ?? {};
    // Inside a code block the keyword could be a code comment, so there it counts only at the start
    // of a line.
    if (keyword === undefined || !(isProse[i] || line.startsWith(keyword))) return "";
    if (to && !colon && mailboxNamed(unquoted(to)) === undefined) return "";
    const text = textAfter(line, keyword);
    return NOTHING.test(text) || (keyword.startsWith("NEEDS") && NO_NEED.test(text)) ? "" : keyword;
  });
  // After CANNOT ANSWER, an agent may go on with a more useful verdict, which then counts.
  const step = keywords.findIndex((keyword) => /^(NEEDS|ASK)/.test(keyword));
  const at = step >= 0 ? step : keywords.findIndex(Boolean);
  if (at < 0) return undefined;
  const found = lines[at].match(VERDICT)!;
  const { keyword, to: typed } = found.groups!;
  const name = typed && unquoted(typed);
  const to = name && mailboxNamed(name);
  const needed = typed ? undefined : keyword.toLowerCase().match(/change|decision/)?.[0];
  const kind = (to ? "elsewhere" : needed ?? "unknown") as Verdict["kind"];
  const text = textAfter(found[0], keyword);
  const rest = unwrapped(lines.toSpliced(
    at,
    1,
    ...found.index ? [lines[at].slice(0, found.index).trimEnd()] : [],
  ));
  const isOption = (line: string): boolean => kind === "decision" && OPTION.test(line);
  return {
    kind,
    text: !typed || to ? text : `ask ${name}, which is no other mailbox: ${text}`,
    to,
    options: rest.filter(isOption).map((line) => textAfter(line, line.match(OPTION)![1])).filter(
      Boolean,
    ).slice(
      0,
      MOST_OPTIONS,
    ),
    findings: rest.filter((line) => !isOption(line)).join("\n").trim(),
  };
}

/** A verdict as words that complete "The question…". They hold no text of the agent's. */
export function verdictText({ kind, to }: Verdict): string {
  return {
    change: "needs a change",
    decision: "needs a decision",
    elsewhere: `is for ${to}`,
    unknown: "cannot be answered",
  }[kind];
}

/** The verdict's reason and findings on one line. */
export function reasonOf({ text, findings }: Verdict): string {
  return shortened(
    `${text} ${findings}`.replace(/\s+/g, " ").trim() || "it gave no reason",
    LONGEST_LINE,
  );
}

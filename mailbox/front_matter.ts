/**
 * The front matter keys that coord reads. A key that is missing, empty or given twice with
 * different values is undefined.
 */
export interface Header {
  /** The sender, as the message spells it. */
  from?: string;
  /** The addressee, as the message spells it. */
  to?: string;
  /** The subject. It is untrusted text. */
  subject?: string;
  /** `yes` or `no`, normalised from other spellings. Any other value makes the message flawed. */
  replyExpected?: string;
  /** The RFC 3834 keyword in lower case, without comments and parameters. */
  autoSubmitted?: string;
  /** The id of the message that this one answers. */
  inReplyTo?: string;
  /** The number of replies before this one in its chain, as written. */
  hop?: string;
  /** `yes` if the message adds to its sender's own request, rather than answering one. */
  followUp?: string;
  /** The mailbox that the message was forwarded from. */
  forwardedFrom?: string;
  /** The id that the message had in that mailbox. */
  forwardedId?: string;
  /** For an answer whose sender did not hold the question: the mailbox that did. */
  onBehalfOf?: string;
  /** The agent that drafted the message, for a person to release. */
  draftedBy?: string;
  /** `yes` if a person edited that draft. */
  edited?: string;
  /** The id that the message had as a draft. */
  draftId?: string;
  /** When the sender needs the answer, as written. */
  due?: string;
  /** The answers that the sender offers to choose from. They are untrusted text. */
  options?: string[];
  /** The number of the option that this answer picks, as written. */
  choice?: string;
  /** `yes` for an interim reply, after which the question is still owed. */
  keepOpen?: string;
  /** The top of the checkout or worktree that it was written in. */
  worktree?: string;
  /** The branch that was checked out there. */
  branch?: string;
  /** The commit that was checked out there. */
  commit?: string;
  /** On an answer to work: the commits that were made there for it, the newest first. */
  made?: string;
  /** On an answer to work: `yes` if tracked files had uncommitted changes. */
  uncommitted?: string;
}

/** Where a message was written, or an order was ended. Like every header, it is only a claim. */
export type WrittenAt = Pick<Header, "worktree" | "branch" | "commit" | "made" | "uncommitted">;

export interface FrontMatter {
  header: Header;
  /** Why the header cannot be trusted, if it cannot. */
  flaw?: string;
  /** The offset in the text at which the body starts. */
  bodyStart: number;
}

/** The most options that a question can offer, since the person picks one with a digit. */
export const MOST_OPTIONS = 9;

type TextField = Exclude<keyof Header, "options">;

const FIELDS = new Map<string, TextField>([
  ["from", "from"],
  ["to", "to"],
  ["subject", "subject"],
  ["reply-expected", "replyExpected"],
  ["auto-submitted", "autoSubmitted"],
  ["in-reply-to", "inReplyTo"],
  ["hop", "hop"],
]);
// The keys that only describe a message. A contradiction in these does not make it flawed.
const NOTES = new Map<string, TextField>([
  ["follow-up", "followUp"],
  ["forwarded-from", "forwardedFrom"],
  ["forwarded-id", "forwardedId"],
  ["on-behalf-of", "onBehalfOf"],
  ["drafted-by", "draftedBy"],
  ["edited", "edited"],
  ["draft-id", "draftId"],
  ["choice", "choice"],
  ["keep-open", "keepOpen"],
  ["worktree", "worktree"],
  ["branch", "branch"],
  ["commit", "commit"],
  ["made", "made"],
  ["uncommitted", "uncommitted"],
]);
// The keys that most messages have, indexed by their first letter for `keyOf`.
const USUAL_KEYS = new Map([...FIELDS.keys(), "date"].map((key) => [key[0], key]));
export const QUOTES = new Map([['"', '"'], ["'", "'"], ["“", "”"], ["‘", "’"]]);
// These two keys prevent loops of automatic replies, and their absence permits one. So an empty or
// contradicted value is kept as "", and does not count as absent.
const LOOP_GUARDS: TextField[] = ["autoSubmitted", "hop"];
const BLOCK_OPENERS = ["", "|", "|+", "|-", ">", ">+", ">-"];

function withoutHeader(flaw: string): FrontMatter {
  return { header: {}, flaw, bodyStart: 0 };
}

export function unquote(value: string): string {
  const close = QUOTES.get(value[0]);
  const isQuoted = close !== undefined && value.indexOf(close, 1) === value.length - 1;
  return isQuoted && value.length > 1 ? value.slice(1, -1) : value;
}

/**
 * A line's key in lower case. The usual keys are recognised without building a new string, which
 * would take most of the parsing time.
 */
function keyOf(line: string, colon: number): string {
  const usual = USUAL_KEYS.get(line[0]);
  if (usual?.length === colon && line.startsWith(usual)) return usual;
  return line.slice(0, colon).trim().toLowerCase();
}

function canonical(field: keyof Header, value: string): string {
  switch (field) {
    case "replyExpected": {
      if (value === "yes" || value === "no") return value;
      const word = value.trim().toLowerCase();
      return word === "false" ? "no" : word === "true" ? "yes" : word;
    }
    case "autoSubmitted":
      // A value that is only a comment is kept, so that it does not count as "no".
      return value.replace(/\([^()]*\)/g, "").split(";")[0].trim().toLowerCase() || value;
    case "inReplyTo":
      return value.toLowerCase();
    default:
      return value;
  }
}

/**
 * Options count only if they are numbered in order, so that a number means the same option to the
 * asker and to the person.
 */
function isNextOption({ options = [] }: Header, key: string): boolean {
  return options.length < MOST_OPTIONS && key === `option-${options.length + 1}`;
}

function takeNote(header: Header, key: string, value: string): void {
  if (NOTES.has(key)) header[NOTES.get(key)!] = value;
  // Two different deadlines are joined into a value that cannot be parsed, so that the conflict is
  // reported.
  else if (key === "due" && value) {
    header.due = (header.due ?? value) === value ? value : `${header.due}, ${value}`;
  } else if (value && isNextOption(header, key)) (header.options ??= []).push(value);
}

/**
 * Parses the `key: value` lines between two `---` lines. They are not YAML, which would reject
 * `subject: Re: port` and cut a value at `#`. If `whole` is false, the text is only the start of a
 * file, and undefined means that more is needed.
 */
export function parseFrontMatter(text: string): FrontMatter;
export function parseFrontMatter(text: string, whole: boolean): FrontMatter | undefined;
export function parseFrontMatter(text: string, whole: boolean = true): FrontMatter | undefined {
  const header: Header = {};
  const contradicted: TextField[] = [];
  // A lone CR ends lines only if the file's first line ends with one. Otherwise a CR in a subject
  // could add a key.
  const newline = text[3] !== "\n" && /^\s*--- *\r[^\n\r]/.test(text) ? "\r" : "\n";
  let flaw: string | undefined;
  let opened = false;
  let inBlock = false;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf(newline, start);
    if (end === -1 && !whole) return undefined;
    if (end === -1) end = text.length;
    const line = text.slice(start, end).trimEnd();
    if (line === "") continue;
    if (!opened) {
      if (line !== "---") return withoutHeader("it has no front matter");
      opened = true;
      continue;
    }
    if (line === "---") {
      for (const field of contradicted) {
        header[field] = LOOP_GUARDS.includes(field) ? "" : undefined;
      }
      return { header, flaw: flaw ?? valueFlaw(header), bodyStart: end + 1 };
    }
    const colon = line.indexOf(":");
    if (colon === -1) continue;
    const key = keyOf(line, colon);
    const field = FIELDS.get(key);
    const written = line.slice(colon + 1).trimStart();
    if (line[0] === " " || line[0] === "\t") {
      if (field && !inBlock) flaw ??= `its "${key}" line is indented, so it may not be a key`;
      continue;
    }
    inBlock = written.length < 3 && BLOCK_OPENERS.includes(written);
    if (field === undefined) {
      takeNote(header, key, unquote(written));
      continue;
    }
    const value = canonical(field, unquote(written));
    if (value === "" && !LOOP_GUARDS.includes(field)) continue;
    const earlier = header[field];
    if (earlier === undefined) header[field] = value;
    else if (earlier.normalize() !== value.normalize()) {
      flaw ??= `its "${key}" lines contradict each other`;
      contradicted.push(field);
    }
  }
  if (!whole) return undefined;
  return withoutHeader(opened ? "its front matter has no closing ---" : "it is empty");
}

function valueFlaw({ replyExpected }: Header): string | undefined {
  const isClear = replyExpected === undefined || replyExpected === "yes" || replyExpected === "no";
  return isClear ? undefined : `its "reply-expected" is neither yes nor no`;
}

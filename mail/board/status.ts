import { causeOf } from "../../core/errors.ts";
import { readExcerpt } from "../../core/files.ts";
import { known, type Measured, unknown } from "../../core/measured.ts";
import { unquote } from "../../mailbox/front_matter.ts";

/** What a repository's `STATE.md` says of its plan. */
export type Status = "planned" | "in-progress" | "blocked" | "done" | "deferred";

const STATUSES: Status[] = ["planned", "in-progress", "blocked", "done", "deferred"];
const HOW = `give it a line such as "<!-- status: in-progress -->"`;
const MAX_STATE_BYTES = 1024 * 1024;

function inFrontMatter(text: string): string[] {
  const [first, ...lines] = text.trimStart().split("\n").map((line) => line.trimEnd());
  const end = first === "---" ? lines.indexOf("---") : -1;
  return lines.slice(0, Math.max(0, end)).flatMap((line) =>
    line.match(/^status\s*[:=](.*)/i)?.[1] ?? []
  );
}

function inComments(text: string): string[] {
  // An HTML comment inside a code block is only an example, and is ignored.
  const prose = text.split(/^(?:```|~~~).*$/m).filter((_, i) => i % 2 === 0).join("\n");
  // A comment inside a sentence is an example too. It counts only on lines of its own, or after a
  // heading.
  const comments = prose.split(/^(?:#[^`<\n]{0,200}| {0,3})<!--/m).slice(1)
    .map((part) => part.split("-->", 2))
    .flatMap(([comment, after]) =>
      after !== undefined && /^[ \t]*(\n|<!--|$)/.test(after) ? [comment] : []
    );
  // "status" may follow a label such as "board:", or other key=value pairs. After an ordinary word,
  // as in "build status: done", it means something else.
  const pair = /^\s*(?:[\w-]+(?::\s*|=\S*\s+))*status\s*[:=](.*?)(?:\s[\w-]+=.*)?$/i;
  return comments.flatMap((comment) => comment.split(/[;,\n]/))
    .flatMap((segment) => segment.length > 200 ? [] : segment.match(pair)?.[1] ?? []);
}

/** Reads `status: X` or `status=X` in the front matter or an HTML comment. */
export function parseStatus(saved: string): Measured<Status> {
  const text = saved.replace(/\r\n?/g, "\n");
  const values = new Set(
    [...inFrontMatter(text), ...inComments(text)].map((value) =>
      unquote(value.split(/\s#/)[0].trim()).toLowerCase().replace(/[\s_]+/g, "-")
    ),
  );
  if (values.size === 0) return unknown(`STATE.md has no status; ${HOW}`);
  if (values.size > 1) return unknown("STATE.md gives two different statuses");
  const status = STATUSES.find((status) => values.has(status));
  return status ? known(status) : unknown(`STATE.md's status is none of ${STATUSES.join(", ")}`);
}

export function readStatus(checkout: string): Measured<Status> {
  try {
    const excerpt = readExcerpt(`${checkout}/STATE.md`, MAX_STATE_BYTES);
    if (excerpt === undefined) return unknown(`there is no STATE.md; ${HOW}`);
    return excerpt.whole ? parseStatus(excerpt.text) : unknown("STATE.md is over 1 MiB");
  } catch (error) {
    return unknown(`STATE.md cannot be read: ${causeOf(error)}`);
  }
}

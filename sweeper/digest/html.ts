import { counted } from "../../core/words.ts";
import { markupText } from "./escape_markup.ts";
import { type Note, noteEntries, notes } from "./notes.ts";
import { waitsPicture } from "./picture.ts";
import { STYLE } from "./style.ts";
import type { Digest, Item, MailboxDigest, Wait } from "./types.ts";
import {
  ageText,
  cdCommand,
  type CommandStyle,
  dateline,
  headline,
  liveDebt,
  longestSeconds,
  MOST_SAVED,
  nextCommand,
  noCheckoutText,
  owingMailboxes,
  preparedText,
  readyText,
  senderText,
  subjectText,
  type UrgentList,
  urgentLists,
} from "./wording.ts";

const UNFOLDED = 10;
// A Content Security Policy: even if some text were not escaped, the browser would run and fetch
// nothing.
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/**
 * Escapes a text and isolates it, so that right-to-left text cannot reorder the words around it.
 */
function isolated(text: string): string {
  return `<bdi>${markupText(text)}</bdi>`;
}

function questionItem(item: Item, remark: string = "", excerpt?: string): string {
  const lines = excerpt?.split("\n").map(isolated).join("<br>");
  return `<li>${isolated(senderText(item))}: ${isolated(subjectText(item))} ` +
    `<span class="quiet">${
      ageText(item.age_seconds)
    }${remark}</span> <code class="quiet">${item.id}</code>` +
    `${lines ? `<blockquote class="quiet">${lines}</blockquote>` : ""}</li>`;
}

function waitItem(wait: Wait): string {
  const { count, returned, excerpt, others } = wait;
  const remark = (returned ? ", returned" : "") +
    (count > 1 && !others ? `, and ${count - 1} more` : "");
  return questionItem(wait, remark, excerpt) +
    (others ?? []).map((item) => questionItem(item)).join("");
}

function mailboxItem(mailbox: MailboxDigest, longest: number, style: CommandStyle): string {
  const { name, path, senders, waiting: [first, ...others] } = mailbox;
  const tone = first.overdue ? "overdue" : "recent";
  // An unknown age gets no bar, since a short bar would look like a short wait.
  const bar = first.age_seconds === null
    ? ""
    : `<div class="bar ${tone}" style="width:${
      (100 * first.age_seconds / longest).toFixed(1)
    }%"></div>`;
  const unlisted = senders - 1 - others.length;
  const rest = others.length === 0 ? "" : `<details><summary class="quiet">` +
    `${counted(senders - 1, "more sender")}</summary><ul>${others.map(waitItem).join("")}` +
    `${unlisted > 0 ? `<li>and ${unlisted} more</li>` : ""}</ul></details>`;
  const where = path !== null
    ? `<code>${markupText(cdCommand(path, style))}</code>`
    : noCheckoutText(mailbox);
  return `<li><div class="name"><b>${isolated(name)}</b> <span class="quiet">owes ${
    liveDebt(mailbox)
  }</span>` +
    `<span class="age ${tone}">${first.overdue ? "overdue · " : ""}${ageText(first.age_seconds)}` +
    "</span></div>" +
    `${bar}<ul>${waitItem(first)}</ul>${rest}<p class="quiet">${where}</p></li>`;
}

function mailboxList(mailboxes: MailboxDigest[], style: CommandStyle, most: number): string {
  const longest = Math.max(1, longestSeconds(mailboxes) ?? 1);
  const items = mailboxes.slice(0, most).map((one) => mailboxItem(one, longest, style));
  const left = mailboxes.length - items.length;
  if (left > 0) items.push(`<li>and ${counted(left, "more mailbox", "more mailboxes")}</li>`);
  const list = (part: string[]): string => `<ol>\n${part.join("\n")}\n</ol>`;
  // The rest are collapsed, so that on a phone the picture and the notes are not far down the page.
  const folded = mailboxes.length - UNFOLDED;
  const rest = folded <= 0
    ? ""
    : `<details><summary>${counted(folded, "more mailbox", "more mailboxes")}` +
      `</summary>${list(items.slice(UNFOLDED))}</details>`;
  return `<section><h2>Open first</h2>${list(items.slice(0, UNFOLDED))}${rest}</section>`;
}

function urgentSection({ title, count, rows }: UrgentList): string {
  const items = rows.map(({ item, when, isLate, text }) =>
    `<li><b class="${isLate ? "overdue" : "recent"}">${when}</b> ${
      isolated(text)
    } <code class="quiet">${item.id}</code></li>`
  );
  if (count > rows.length) items.push(`<li>and ${count - rows.length} more</li>`);
  return `<section><h2>${title}</h2><ul>${items.join("\n")}</ul></section>\n`;
}

function noteBlock(note: Note, most: number): string {
  const items = noteEntries(note, most).map(({ text, command }) =>
    `<li>${markupText(text)}${command ? `<br><code>${markupText(command)}</code>` : ""}</li>`
  );
  return `<h2>${note.label}</h2><ul>${items.join("\n")}</ul>`;
}

/** Renders the digest as one HTML page that needs no script and no network. */
export function renderHtml(
  digest: Digest,
  style: CommandStyle,
  { alarm, all }: { alarm?: string; all?: boolean } = {},
): string {
  const most = all ? Infinity : MOST_SAVED;
  const mailboxes = owingMailboxes(digest);
  const topics = notes(digest, style);
  const next = nextCommand(digest, style);
  const ready = readyText(digest);
  const prepared = digest.prepared ? `<p>${markupText(preparedText(digest.prepared))}</p>\n` : "";
  const side = [
    mailboxes.length > 0 &&
    `<section><h2>Who waits on whom</h2>\n${waitsPicture(digest)}</section>`,
    topics.length > 0 &&
    `<section>${topics.map((note) => noteBlock(note, most)).join("\n")}</section>`,
  ].filter(Boolean).join("\n");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>coord: ${headline(digest)}</title>
<style>${STYLE}</style>
<header>
<p class="quiet">coord digest. ${dateline(digest)}</p>
${alarm ? `<p class="overdue"><b>${markupText(alarm)}</b></p>\n` : ""}<h1>${headline(digest)}</h1>
${ready ? `<p class="recent"><b>${ready}</b></p>\n` : ""}${
    next ? `<p>Next: <code>${markupText(next)}</code></p>\n` : ""
  }${prepared}${urgentLists(digest).map(urgentSection).join("")}</header>
<main${mailboxes.length > 0 ? ' class="two"' : ""}>
${
    mailboxes.length > 0
      ? `<div>${mailboxList(mailboxes, style, most)}</div>\n`
      : ""
  }<div>${side}</div>
</main>
</html>
`;
}

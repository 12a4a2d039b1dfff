// Draws who waits on whom as an SVG of two columns joined by lines. Unlike a free graph layout,
// that fits a phone, and its labels never overlap.
import { counted } from "../../core/words.ts";
import { markupText } from "./escape_markup.ts";
import type { Digest, Wait } from "./types.ts";
import { ageText, owingMailboxes, senderText } from "./wording.ts";

const MOST_LINES = 40;
const ROW = 22;
const TOP = 40;
const LEFT = 118;
const RIGHT = 242;
const WIDTH = 360;
const LABEL_CELLS = 15;

/** Shortens a long name in the middle, since names tend to differ at their start or end. */
function label(name: string): string {
  const letters = [...name];
  const isWide = letters.some((letter) => letter.codePointAt(0)! >= 0x1100);
  const room = isWide ? Math.floor(LABEL_CELLS / 2) + 1 : LABEL_CELLS;
  if (letters.length <= room) return name;
  const end = Math.floor(room / 3);
  return `${letters.slice(0, room - end - 1).join("")}…${letters.slice(-end).join("")}`;
}

/** Orders both columns by following the lines, so that related names stay together. */
function columnsOf(waits: Wait[]): [senders: string[], mailboxes: string[]] {
  const senders = new Set<string>();
  const mailboxes = new Set<string>();
  for (const first of waits) {
    const connected = new Set([first]);
    for (const wait of connected) {
      senders.add(senderText(wait));
      mailboxes.add(wait.mailbox);
      for (const other of waits) {
        if (other.mailbox === wait.mailbox || other.from === wait.from) connected.add(other);
      }
    }
  }
  return [[...senders], [...mailboxes]];
}

export function waitsPicture(digest: Digest): string {
  const mailboxes = owingMailboxes(digest);
  const waits = mailboxes.flatMap(({ waiting }) => waiting)
    .sort((a, b) => (b.age_seconds ?? -1) - (a.age_seconds ?? -1)).slice(0, MOST_LINES);
  const [left, right] = columnsOf(waits);
  const rows = Math.max(left.length, right.length);
  const y = (column: string[], name: string): number =>
    Math.round(TOP + ROW * ((column.indexOf(name) + 0.5) * rows / column.length - 0.5));
  const middle = (LEFT + RIGHT) / 2;
  const lines = waits.toReversed().map((wait) => {
    const from = y(left, senderText(wait));
    const to = y(right, wait.mailbox);
    const title = `${senderText(wait)} waits on ${wait.mailbox}: ${ageText(wait.age_seconds)}`;
    return `<path class="${wait.overdue ? "overdue" : "recent"}" ` +
      `d="M${LEFT} ${from}C${middle} ${from} ${middle} ${to} ${RIGHT} ${to}">` +
      `<title>${markupText(title)}</title></path>`;
  });
  const names = (column: string[], x: number, side: -1 | 1): string[] =>
    column.map((name) =>
      `<circle cx="${x}" cy="${y(column, name)}" r="3"/>` +
      `<text x="${x + side * 8}" y="${y(column, name) + 4}" text-anchor="${
        side < 0 ? "end" : "start"
      }">` +
      `${markupText(label(name))}</text>`
    );
  const total = mailboxes.reduce((sum, { senders }) => sum + senders, 0);
  const caption = total > waits.length
    ? `The ${waits.length} longest of ${counted(total, "wait")}. `
    : "";
  return [
    `<svg viewBox="0 0 ${WIDTH} ${
      TOP + rows * ROW - 8
    }" role="img" aria-label="Who waits on whom">`,
    `<text class="quiet" x="${LEFT - 8}" y="14" text-anchor="end">waits</text>`,
    `<text class="quiet" x="${RIGHT + 8}" y="14">owes</text>`,
    ...lines,
    ...names(left, LEFT, -1),
    ...names(right, RIGHT, 1),
    "</svg>",
    `<p class="quiet">${caption}A solid line is overdue.</p>`,
  ].join("\n");
}

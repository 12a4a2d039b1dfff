import { inert } from "./escape.ts";
import { fit, pad, widthOf } from "./layout.ts";
import { paint, type Screen } from "./screen.ts";

// The headings of right-aligned columns. A heading means the same in every table.
const NUMBERS = /^(AGE|WAIT|PENDING|DEBT|ORDERS|TAKEN|ORDRE|FLY)$/;
// The headings of columns that may be shortened to fit the screen. Ids, states and numbers never
// are.
const TEXTS = /^(FROM|TO|SUBJECT|ABOUT|MAILBOX|REPO|WHERE|NOTE)$/;
const GAP = "  ";
const NARROWEST = 4;

/** Formats rows as aligned columns under a heading. Control characters in cells are escaped. */
export function table(titles: string[], rows: string[][], screen: Screen): string[] {
  const cells = [titles, ...rows.map((row) => row.map(inert))];
  const widths = titles.map((_, i) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[i])), 0)
  );
  const elastic = [...titles.keys()].filter((i) => TEXTS.test(titles[i]));
  let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - screen.width;
  for (; excess > 0; excess--) {
    const [widest] = elastic.toSorted((a, b) => widths[b] - widths[a]);
    if (widest === undefined || widths[widest] <= NARROWEST) break;
    widths[widest]--;
  }
  const [heading, ...body] = cells.map((row) =>
    row.map((cell, i) =>
      pad(fit(cell, widths[i]), widths[i], NUMBERS.test(titles[i]) ? "right" : "left")
    ).join(GAP).trimEnd()
  ).map((line) => fit(line, screen.width));
  return [paint(screen, "dim", heading), ...body];
}

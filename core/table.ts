import { inert } from "./escape.ts";
import { fit, pad, widthOf } from "./layout.ts";
import { paint, type Screen } from "./screen.ts";

export interface Column {
  title: string;
  align?: "left" | "right";
  /** May be shortened to fit the screen. Ids and numbers never are. */
  elastic?: boolean;
}

const GAP = "  ";
const NARROWEST = 4;

/** Aligned lines under a heading. Every cell is made inert. */
export function table(columns: Column[], rows: string[][], screen: Screen): string[] {
  const cells = [columns.map(({ title }) => title), ...rows.map((row) => row.map(inert))];
  const widths = columns.map((_, i) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[i])), 0)
  );
  const elastic = [...columns.keys()].filter((i) => columns[i].elastic);
  let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - screen.width;
  for (; excess > 0; excess--) {
    const [widest] = elastic.toSorted((a, b) => widths[b] - widths[a]);
    if (widest === undefined || widths[widest] <= NARROWEST) break;
    widths[widest]--;
  }
  const [heading, ...body] = cells.map((row) =>
    row.map((cell, i) => pad(fit(cell, widths[i]), widths[i], columns[i].align)).join(GAP).trimEnd()
  ).map((line) => fit(line, screen.width));
  return [paint(screen, "dim", heading), ...body];
}

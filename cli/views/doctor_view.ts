import { inert } from "../../core/escape.ts";
import { hanging } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import type { CommandStyle } from "../../digest/wording.ts";
import type { Finding } from "../../doctor/finding.ts";
import { remedyWithFlags } from "../terminal/output.ts";

const INKS = { ok: "green", warning: "yellow", fault: "red" } as const;
const LABEL_WIDTH = 9;

export function findingLines(
  { level, problem, remedy, input }: Finding,
  screen: Screen,
  { homes = [] }: CommandStyle,
): string[] {
  const indent = " ".repeat(LABEL_WIDTH);
  // A remedy keeps whole paths, since it may be a command that quotes them.
  const short = homes.reduce((text, home) => text.replaceAll(` ${home}/`, " ~/"), ` ${problem}`);
  const [first, ...rest] = hanging(indent, inert(short.slice(1)), screen.width);
  return [
    paint(screen, INKS[level], level.padEnd(LABEL_WIDTH)) + first.slice(LABEL_WIDTH),
    ...rest,
    ...(remedy === null
      ? []
      : hanging(`${indent}→ `, inert(remedyWithFlags({ remedy, input })), screen.width)),
  ];
}

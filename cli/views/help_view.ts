import { hanging, pad, wrap } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import type { Command, Flag } from "../arguments/call.ts";
import { commandsOf, firstWords, GROUPS, PLACE_FLAGS } from "../arguments/command_table.ts";

type Entry = [term: string, meaning: string];

/** The commands in the overview, in the order of docs/guide.md. */
const PATH: Record<string, Entry[]> = {
  "Once": [
    ["coord demo", "try it on sample mail"],
    ["coord setup ~/src", "set it up for your repositories"],
    ["coord config set notify_url -", "be told on your phone, through ntfy"],
  ],
  "Every day": [
    ["coord digest", "see who waits on whom"],
    [
      "coord triage",
      "settle each question with a key: P has answers drafted, y sends one, and o opens the next repository's agent",
    ],
  ],
  "Now and then": [
    ["coord search WORD", "find mail again"],
    ["coord doctor", "check that all is in order"],
  ],
};

const HEADLINE = "coord: see who waits on whom in your coding agents' mail, and get it answered.";

/** A titled list of terms. Each meaning stands beside its term, or below it on a narrow screen. */
function section(title: string, rows: Entry[], screen: Screen, column?: number): string[] {
  column ??= Math.max(...rows.map(([term]) => term.length));
  const lines = rows.flatMap(([term, meaning]) =>
    screen.width - column >= 30
      ? hanging(`  ${pad(term, column)}  `, meaning, screen.width)
      : [...hanging("  ", term, screen.width), ...hanging("      ", meaning, screen.width)]
  );
  return rows.length === 0 ? [] : ["", paint(screen, "bold", title), ...lines];
}

export function overview(screen: Screen): string[] {
  const column = Math.max(...Object.values(PATH).flat().map(([line]) => line.length));
  return [
    ...wrap(HEADLINE, screen.width),
    ...Object.entries(PATH).flatMap(([title, rows]) => section(title, rows, screen, column)),
    "",
    ...wrap(
      `"coord help COMMAND" tells more; "coord help --all" lists every command.`,
      screen.width,
    ),
  ];
}

export function everyCommand(screen: Screen): string[] {
  const groups = Object.entries(GROUPS).map(([title, rows]) =>
    [title, firstWords(commandsOf(rows).filter(({ unlisted }) => !unlisted))] as const
  );
  const column = Math.max(...groups.flatMap(([, rows]) => rows.map(([term]) => term.length)));
  return [
    ...wrap(HEADLINE, screen.width),
    ...groups.flatMap(([title, rows]) => section(title, rows, screen, column)),
    "",
    ...wrap(`"coord help COMMAND" tells more; "coord --version" prints the version.`, screen.width),
  ];
}

function exampleRows({ name, examples }: Command): Entry[] {
  return examples.map(([line, meaning]) => [`coord ${name} ${line}`.trimEnd(), meaning]);
}

function flagRows(flags: Record<string, Flag>): Entry[] {
  return Object.entries(flags).map(([name, { short, value, help }]) => [
    `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
    help,
  ]);
}

export function commandHelp(command: Command, screen: Screen): string[] {
  const { name, summary, operands, flags = {}, about } = command;
  const usage = ["coord", name, "[flags]", operands].filter(Boolean).join(" ");
  return [
    ...wrap(`coord ${name}: ${summary}.`, screen.width),
    ...section("Examples", exampleRows(command), screen),
    "",
    paint(screen, "bold", "Usage"),
    ...hanging("  ", usage, screen.width),
    ...(about ? ["", ...hanging("  ", about, screen.width)] : []),
    ...section("Flags", flagRows({ ...flags, ...PLACE_FLAGS }), screen),
  ];
}

export function familyHelp(word: string, members: Command[], screen: Screen): string[] {
  return [
    `coord ${word} SUBCOMMAND`,
    ...section("Examples", members.map((member) => exampleRows(member)[0]), screen),
    ...section("Subcommands", members.map(({ name, summary }) => [name, summary]), screen),
  ];
}

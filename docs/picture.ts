// `deno task picture`: draws the README's picture of triage, from the demo's mail.
import { runDemo } from "../cli/demo/demo.ts";
import { Frame } from "../cli/triage/frame.ts";
import { LIST } from "../cli/triage/mode.ts";
import { Session } from "../cli/triage/session.ts";
import { markupText } from "../sweeper/digest/escape_markup.ts";

const SCREEN = { width: 88, height: 24, colour: true };
const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const PAPER = "#1b1d23";
const INK = "#dcdfe4";
const COLOURS: Record<string, string> = {
  2: "#8b929e",
  7: PAPER,
  31: "#f07178",
  32: "#98c379",
  35: "#c678dd",
  36: "#56b6c2",
};

/** Each run of one colour is pinned to its columns, so that any font lines up. */
function rowOf(line: string, row: number): string {
  const y = MARGIN + row * CELL.height;
  const [first, ...coloured] = line.split("\x1b[");
  let column = 0;
  return [`0m${first}`, ...coloured].map((part) => {
    const [, code, text] = part.match(/^(\d+)m(.*)/)!;
    const x = (MARGIN + column * CELL.width).toFixed(1);
    const width = (text.length * CELL.width).toFixed(1);
    column += text.length;
    const bar = code === "7"
      ? `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${INK}"/>`
      : "";
    return text.trim() === ""
      ? ""
      : `${bar}<text x="${x}" y="${y + 14}" textLength="${width}" fill="${COLOURS[code] ?? INK}"` +
        `${code === "1" ? ' font-weight="bold"' : ""}>${
          markupText(text.replaceAll(" ", "\u00a0"))
        }</text>`;
  }).join("");
}

const env = { PATH: Deno.env.get("PATH")! };
const program = { deno: Deno.execPath(), folder: `${import.meta.dirname}/..`, bundled: false, env };
const { folder, drafts: [draft] } = await runDemo({
  program,
  path: env.PATH,
  launcher: () => "",
  clock: Date.now,
});
const workspace = {
  root: `${folder}/mail`,
  state: `${folder}/state`,
  settings: {},
  searchPath: env.PATH,
  hasTerminal: true,
  clock: Date.now,
  warn(): void {},
};
const session = new Session(workspace, { home: folder, dataHome: folder, uid: 0, env }, {});
session.list.moveTo(session.list.rows.findIndex(({ written }) => written?.id === draft.id));
const lines = new Frame(session, { program: "coord", homes: [folder] }).lines(LIST, SCREEN)
  .filter((line, i, all) => line !== "" || all[i - 1] !== "");
Deno.removeSync(folder, { recursive: true });

const size = `width="${Math.ceil(SCREEN.width * CELL.width) + 2 * MARGIN}" height="${
  lines.length * CELL.height + 2 * MARGIN
}"`;
Deno.writeTextFileSync(
  `${import.meta.dirname}/triage.svg`,
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">
<rect ${size} rx="8" fill="${PAPER}"/>
${lines.map(rowOf).filter(Boolean).join("\n")}
</svg>
`,
);

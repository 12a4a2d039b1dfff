import { inert } from "../../core/escape.ts";
import { fit, fold, paragraph, widthOf, wrap } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { counted } from "../../core/words.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import type { CommandStyle } from "../../sweeper/digest/wording.ts";
import { helpLines, type Hint, hintLines, listHints } from "./keys.ts";
import { boardLines, countsText, emptyText, headLine, rowLines } from "./list_view.ts";
import { isTyped, type Mode } from "./mode.ts";
import { type Page, Pane, Seen } from "./pane.ts";
import { pageOf, stepFor, titleLine } from "./preview.ts";
import { readerPage } from "./reader.ts";
import type { Session } from "./session.ts";

// Renders triage's session and mode as one screen of lines.

// From this width on, the list and the preview stand side by side.
const TWO_COLUMNS = 140;
/**
 * The share of a narrower screen that the list has. It is fixed, so that the text below does not
 * jump.
 */
const SHARE_OF_THE_LIST = 0.2;

/** Returns a cache of one value, which is computed again only when one of its inputs changes. */
function lastValueCache<T>(): (inputs: unknown[], make: () => T) => T {
  let last: { inputs: unknown[]; value: T } | undefined;
  return (inputs, make) => {
    if (!last || inputs.some((input, i) => input !== last!.inputs[i])) {
      last = { inputs, value: make() };
    }
    return last.value;
  };
}

/** Whether the screen is too small to show a question. No key acts on a question then. */
export function isTooSmall({ width, height }: Screen): boolean {
  return width < 20 || height < 7;
}

function filled(lines: string[], height: number): string[] {
  return Array.from({ length: Math.max(0, height) }, (_, i) => lines[i] ?? "");
}

/** Part of a long text, below a horizontal line that says which part it is. */
function windowOn(
  lines: string[],
  [top, end]: [number, number],
  screen: Screen,
  path?: string,
): string[] {
  const place = `── lines ${top + 1}-${end} of ${lines.length}${
    path ? `, in ${inert(path)}` : ""
  } `;
  const rule = fit(place, screen.width);
  return [
    paint(screen, "dim", rule + "─".repeat(screen.width - widthOf(rule))),
    ...lines.slice(top, end),
  ];
}

/** Renders triage's screen, and remembers its scroll positions. */
export class Frame {
  readonly seen = new Seen();
  readonly #listPane = new Pane();
  readonly #counts = lastValueCache<string[]>();
  readonly #page = lastValueCache<Page>();
  /** How many rows a page of the list has. */
  listHeight = 1;

  constructor(readonly session: Session, readonly style: CommandStyle) {}

  #pageOf(row: Row, mode: Mode, height: number, screen: Screen): Page {
    const confirming = mode.name === "confirming" ? mode : undefined;
    const { session } = this;
    const page = this.#page(
      [row, mode, screen.width, session.drafting.failures.get(row.id)],
      () =>
        mode.name === "reading"
          ? readerPage(session, row, screen, mode.startsAtCode)
          : pageOf(session, row, {
            screen,
            confirming,
            more: "v shows all",
            isWriting: "row" in mode,
          }),
    );
    this.seen.turnTo(page, height);
    return page;
  }

  #preview(row: Row, mode: Mode, height: number, screen: Screen): string[] {
    const room = height - 1;
    const { lines } = this.#pageOf(row, mode, room, screen);
    const isCut = lines.length > room && room > 1;
    const [top, bottom] = this.seen.pane.fitTo(lines.length, room - Number(isCut));
    // Without this note, the first line that shows would pass for the start of the question.
    const above = top > 0 && room > 2 ? [`… ${counted(top, "line")} above`] : [];
    const end = bottom < lines.length ? bottom - above.length : bottom;
    if (room > 0) this.seen.saw(top, end);
    const key = this.seen.isWhole ? "v shows all" : "y reads on";
    const below = isCut && end < lines.length
      ? [`… ${counted(lines.length - end, "more line")}: ${key}`]
      : [];
    const dim = (note: string): string => paint(screen, "dim", note);
    const title = titleLine(this.session, row, screen, this.style);
    return [title, ...above.map(dim), ...lines.slice(top, end), ...below.map(dim)];
  }

  #list(height: number, screen: Screen): string[] {
    const { rows, at } = this.session.list;
    const [top, end] = this.#listPane.fitTo(rows.length, this.listHeight = height);
    // The list scrolls to keep one row beyond the cursor in view, if there is room.
    const margin = Number(height > 2);
    this.#listPane.scrollBy(Math.min(0, at - margin - top) || Math.max(0, at + margin + 1 - end));
    return filled(
      rowLines(this.session, this.#listPane.fitTo(rows.length, height), screen),
      height,
    );
  }

  #overview(row: Row | undefined, mode: Mode, height: number, screen: Screen): string[] {
    const { list } = this.session;
    if (mode.name === "planning") {
      return ["", ...mode.sentences.flatMap((sentence) => paragraph(screen, sentence))];
    }
    if (mode.name === "board" || (list.isEmptied && row === undefined)) {
      const lead = [
        "",
        ...paragraph(screen, list.isEmptied ? emptyText(list) : "Where the agents have work:"),
        "",
      ];
      return [...lead, ...boardLines(list, Math.max(1, height - lead.length), screen)];
    }
    if (row === undefined) return ["", ...paragraph(screen, emptyText(list))];
    if (screen.width < TWO_COLUMNS) {
      const share = Math.floor(screen.height * SHARE_OF_THE_LIST);
      const listHeight = Math.max(1, Math.min(list.rows.length, share));
      return [
        ...this.#list(listHeight, screen),
        ...this.#preview(row, mode, height - listHeight, screen),
      ];
    }
    const width = Math.floor(screen.width / 2) - 1;
    const beside = { ...screen, width: screen.width - width - 3 };
    const preview = this.#preview(row, mode, height, beside);
    return this.#list(height, { ...screen, width }).map((line, i) =>
      `${line || " ".repeat(width)}   ${preview[i] ?? ""}`
    );
  }

  #reader(row: Row, mode: Mode, height: number, screen: Screen): string[] {
    const { lines, files } = this.#pageOf(row, mode, height, screen);
    const [top, end] = this.seen.pane.fitTo(lines.length, height - 1);
    this.seen.saw(top, end);
    return windowOn(lines, [top, end], screen, files?.findLast(({ line }) => line <= top)?.path);
  }

  #body(row: Row | undefined, mode: Mode, height: number, screen: Screen): string[] {
    if (mode.name === "help") {
      const lines = helpLines(screen);
      return windowOn(lines, mode.pane.fitTo(lines.length, height - 1), screen);
    }
    return mode.name === "reading" && row
      ? this.#reader(row, mode, height, screen)
      : this.#overview(row, mode, height, screen);
  }

  #hints(mode: Mode, rows: number, screen: Screen): string[] {
    const send: Hint = ["y", this.seen.isWhole ? "send" : "read on"];
    const only = (...hints: Hint[]): string[] =>
      filled(hintLines(hints, [], 1, screen), rows).reverse();
    switch (mode.name) {
      case "typing":
        return only(
          ["Enter", mode.verb],
          ["Esc", "back"],
          ...mode.words ? [["Tab", "complete"] as Hint] : [],
        );
      case "confirming":
        if (mode.what === "doubted") {
          const step = `${stepFor(mode.row) ?? "send it"} anyway`;
          return only(["y", this.seen.isWhole ? step : "read on"], ["n", "not now"]);
        }
        if (mode.what === "approval") {
          return only(["y", this.seen.isWhole ? "approve" : "read on"], ["n", "not now"]);
        }
        return only(
          send,
          ...isTyped(mode) ? [["e", "edit"] as Hint] : [],
          ["n", "not now"],
        );
      case "planning":
        return only(["y", "run them"], ["n", "not now"]);
      case "board":
        return only(["o", "open its agent"], ["j k", "move"], ["Tab", "back"], ["q", "quit"]);
      case "quitting":
        return only(["y", "stop them and quit"], ["n", "stay"]);
      case "help":
        return only(["j k", "scroll"], ["q", "back"]);
      case "reading":
        return hintLines(
          [
            ["j k", "scroll"],
            ...listHints(this.session, this.seen).filter(([key]) => key.startsWith("y")),
            ...this.seen.page?.landmarks?.[1] !== undefined
              ? [["Tab", "next citation"] as Hint]
              : [],
            ...listHints(this.session, this.seen).filter(([key]) => /^([^yv/]|1-\d)$/.test(key)),
          ],
          [["q", "back"]],
          rows,
          screen,
        );
      default:
        return hintLines(
          listHints(this.session, this.seen),
          [["?", "help"], ["q", "quit"]],
          rows,
          screen,
        );
    }
  }

  /**
   * Renders the screen. It also records which lines the person has seen, so the caller must display
   * the result.
   */
  lines(mode: Mode, screen: Screen): string[] {
    if (isTooSmall(screen)) return filled([fit("Too small; q quits", screen.width)], screen.height);
    const { session } = this;
    const { list, remarks } = session;
    const row = "row" in mode && mode.row || list.current;
    const said = remarks.flatMap(({ text, isWarning }) =>
      wrap(inert(text), screen.width).flatMap((line) => fold(line, screen.width)).map((line) =>
        paint(screen, isWarning ? "red" : "green", line)
      )
    ).slice(0, Math.max(2, Math.floor(screen.height / 5)));
    const typed = mode.name === "typing" ? [mode.line.render(screen.width)] : [];
    const hintRows = screen.height >= 20 && screen.width < TWO_COLUMNS && mode.name !== "typing"
      ? 2
      : 1;
    // One row is always reserved for status messages, so that a message does not shift the screen.
    const status = filled(said, Math.max(said.length, Number(screen.height >= 16)));
    const height = screen.height - 1 - status.length - hintRows - typed.length;
    const body = this.#body(row, mode, height, screen);
    const head = headLine(
      session,
      this.#counts([list.listed], () => countsText(list.listed)),
      screen,
    );
    return [
      head,
      ...filled(body, height),
      ...status,
      ...this.#hints(mode, hintRows, screen),
      ...typed,
    ];
  }
}

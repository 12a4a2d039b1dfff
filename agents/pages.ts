import { bytesOf } from "../core/decode.ts";

// Splits long output into pages. Otherwise a client would cut the middle out, and could cut a
// fence's markers with it.

/**
 * Claude Code passes on 30,000 characters of a command's output, and the other clients pass on
 * more.
 */
const PAGE_BYTES = 24_000;
const LONGEST_ROW = 4000;

/**
 * Splits a long line. Each continuation starts with the quote mark, so that no text from mail
 * begins a line.
 */
function rowsOf(line: string): string[] {
  if (line.length <= LONGEST_ROW) return [line];
  const mark = line.match(/^[>│] /)?.[0] ?? "> ";
  const rest = line.startsWith(mark) ? line.slice(mark.length) : line;
  return rest.match(new RegExp(`.{1,${LONGEST_ROW}}`, "gsu"))!.map((part, i) =>
    i === 0 && rest === line ? part : mark + part
  );
}

/**
 * A filter that is given all lines of some output, and returns those of one page. A fence that
 * crosses a page break is closed and opened again.
 */
export class Pages {
  #page = 1;
  #used = 0;
  #previous = "";
  /** The caution and the opening marker of the current fence. Empty outside a fence. */
  #opening: string[] = [];

  constructor(readonly wanted: number = 1) {}

  take(lines: string[]): string[] {
    const taken: string[] = [];
    const emit = (...rows: string[]): unknown => this.#page === this.wanted && taken.push(...rows);
    for (const row of lines.flatMap(rowsOf)) {
      const bytes = bytesOf([row]);
      if (this.#used + bytes > PAGE_BYTES && !/^<\/?untrusted-mail /.test(row)) {
        emit(...this.#opening.slice(1).map((marker) => marker.replace("<", "</")));
        this.#page++;
        this.#used = 0;
        emit(...this.#opening);
      }
      this.#used += bytes;
      emit(row);
      if (row.startsWith("<untrusted-mail ")) this.#opening = [this.#previous, row];
      if (row.startsWith("</untrusted-mail ")) this.#opening = [];
      this.#previous = row;
    }
    return taken;
  }

  /**
   * The closing line, which says which page was shown. `next` gives the words for how to get
   * another page.
   */
  ending(next: (page: number) => string): string[] {
    const { wanted } = this;
    if (wanted > this.#page) return [`There is no page ${wanted}; the last is ${this.#page}.`];
    if (this.#page === 1) return [];
    return [
      `That was page ${wanted} of ${this.#page}.${
        wanted < this.#page ? ` ${next(wanted + 1)}` : ""
      }`,
    ];
  }
}

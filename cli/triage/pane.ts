import { ScrollView } from "@earendil-works/pi-tui";

/** A window on some lines. */
export class Pane extends ScrollView {
  constructor() {
    super({ render: () => [], invalidate() {} });
  }

  /** The first line that shows, and the one after the last. */
  fitTo(length: number, height: number): [top: number, end: number] {
    this.updateLayout(length, height, () => {});
    return [this.scrollTop, Math.min(length, this.scrollTop + height)];
  }
}

/** A row as it is shown: its thread, and below that whatever a key would send or approve. */
export interface Page {
  /** It changes whenever the text does, but not when the text is wrapped anew. */
  key: string;
  lines: string[];
  /** Like `key`, for the thread alone. */
  threadKey: string;
  /** How many of the lines are the thread. */
  threadLength: number;
  /** The thread is shown for an approval, and must be read even if it has been before. */
  isApproving?: boolean;
}

/** How much of the current page has been on the screen, with no line skipped. */
export class Seen {
  readonly pane = new Pane();
  isWhole = false;
  /** The threads that have been on the screen whole, on any page. */
  readonly #threads = new Set<string>();
  #page?: Page;
  #lines = 0;

  /** Starts over for another page. With `skipsThread`, a thread that has been read is scrolled out of the way. */
  about(page: Page, height: number, skipsThread: boolean): void {
    const { key, lines } = page;
    const isNew = key !== this.#page?.key;
    const isRewrapped = lines.length !== this.#page?.lines.length;
    this.#page = page;
    if (isNew) this.isWhole = false;
    if (!isNew && !isRewrapped) return;
    this.pane.fitTo(lines.length, Math.max(1, height - 1));
    this.#lines = !page.isApproving && this.hasThread(page.threadKey) ? page.threadLength : 0;
    this.pane.scrollTo(skipsThread ? this.#lines : 0);
  }

  hasThread(threadKey: string): boolean {
    return this.#threads.has(threadKey);
  }

  /** Notes that the lines from `top` up to `end` are on the screen. */
  saw(top: number, end: number): void {
    const { lines, threadKey, threadLength } = this.#page!;
    if (top <= this.#lines) this.#lines = Math.max(this.#lines, end);
    if (this.#lines >= threadLength) this.#threads.add(threadKey);
    this.isWhole ||= this.#lines >= lines.length;
  }

  showMore(): void {
    this.pane.scrollTo(this.#lines);
  }
}

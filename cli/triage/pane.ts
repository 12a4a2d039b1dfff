import { ScrollView } from "@earendil-works/pi-tui";

/** A scrolling viewport over some lines. */
export class Pane extends ScrollView {
  constructor() {
    super({ render: () => [], invalidate() {} });
  }

  /** Sets the size, and returns the index of the first visible line and the one after the last. */
  fitTo(length: number, height: number): [top: number, end: number] {
    this.updateLayout(length, height, () => {});
    return [this.scrollTop, Math.min(length, this.scrollTop + height)];
  }
}

/** A row as it is shown: its thread, and below that whatever a key would send or approve. */
export interface Page {
  /**
   * Identifies the page's content. It changes whenever the text does, but not when the text is laid
   * out anew.
   */
  key: string;
  lines: string[];
  /** Like `key`, for the thread alone. */
  threadKey: string;
  /** The lines up to this one are the thread. */
  threadEnd: number;
  /** The lines that must have been on the screen before y acts: from `start` up to `end`. */
  required: { start: number; end: number };
  /** The thread is shown for an approval, and must be read even if it has been before. */
  isApproving?: boolean;
  /** Why acting on the page takes a second y, as a sentence without its full stop. */
  doubt?: string;
  /**
   * The lines that Tab jumps to in the full view that v opens: the question, and each citation in
   * its whole file.
   */
  landmarks?: number[];
  /** The line at which each whole file begins, in that full view. */
  files?: { path: string; line: number }[];
  /** The line to show first. Without it, that is the first line that has not been read. */
  opensAt?: number;
}

/** How much of the current page has been on the screen, with no line skipped. */
export class Seen {
  readonly pane = new Pane();
  /** All the lines that the page requires have been on the screen. */
  isWhole = false;
  page?: Page;
  /** The threads that have been on the screen whole, on any page. */
  readonly #threads = new Set<string>();
  #firstUnseen = 0;

  /** Starts over if this is another page, or another layout of it. */
  turnTo(page: Page, height: number): void {
    const { key, lines, opensAt } = page;
    const before = this.page;
    this.page = page;
    if (key !== before?.key) this.isWhole = false;
    else if (lines.length === before.lines.length && opensAt === before.opensAt) return;
    const skipsThread = !page.isApproving && this.hasThread(page.threadKey);
    this.#firstUnseen = skipsThread ? page.threadEnd : page.required.start;
    this.pane.fitTo(lines.length, Math.max(1, height - 1));
    this.pane.scrollTo(opensAt ?? this.#firstUnseen);
  }

  hasThread(threadKey: string): boolean {
    return this.#threads.has(threadKey);
  }

  /** Notes that the lines from `top` up to `end` are on the screen. */
  saw(top: number, end: number): void {
    const { required, threadKey, threadEnd } = this.page!;
    if (top <= this.#firstUnseen) this.#firstUnseen = Math.max(this.#firstUnseen, end);
    if (this.#firstUnseen >= threadEnd) this.#threads.add(threadKey);
    this.isWhole ||= this.#firstUnseen >= required.end;
  }

  showMore(): void {
    this.pane.scrollTo(this.#firstUnseen);
  }

  /** Scrolls to the next landmark that is not on the screen yet, or from the last to the first. */
  showNextLandmark(): void {
    const { landmarks = [] } = this.page ?? {};
    const bottom = this.pane.scrollTop + this.pane.viewportHeight;
    this.pane.scrollTo(landmarks.find((line) => line >= bottom - 2) ?? landmarks[0] ?? 0);
  }
}

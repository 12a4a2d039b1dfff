import { inert } from "../../core/escape.ts";
import { clearProgress, showProgress } from "./output.ts";

const QUIET_FOR_MS = 1000;
const REDRAW_MS = 250;

let isPaused = false;

/** Hides progress lines until the result is disposed of, so that none overwrites a question. */
export function pauseProgress(): Disposable {
  clearProgress();
  isPaused = true;
  return { [Symbol.dispose]: () => isPaused = false };
}

export interface Progress extends Disposable {
  /** Reports progress from synchronous work, during which the timer cannot fire. */
  onProgress(done: number, total: number): void;
}

/** Shows a progress line on stderr, if that is a terminal and the work takes more than a second. */
export function progress(label: string | (() => string)): Progress {
  if (!Deno.stderr.isTerminal()) return { onProgress() {}, [Symbol.dispose]() {} };
  const started = performance.now();
  let due = started + QUIET_FOR_MS;
  let share = "";
  const draw = (): void => {
    if (isPaused || performance.now() < due) return;
    due = performance.now() + REDRAW_MS;
    const seconds = Math.floor((performance.now() - started) / 1000);
    const text = inert(typeof label === "string" ? label : label());
    showProgress(`${text.slice(0, 60)}${share}, ${seconds}s`);
  };
  const timer = setInterval(draw, REDRAW_MS);
  return {
    onProgress(done, total) {
      share = ` ${done}/${total}`;
      draw();
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      clearProgress();
    },
  };
}

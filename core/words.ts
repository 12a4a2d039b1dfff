import { usageError } from "./errors.ts";

let segmenter: Intl.Segmenter | undefined;

/** `1 draft`, `2 drafts`. */
export function counted(amount: number, one: string, many: string = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

/** `a, b and 3 more`. `total` is larger than the list when the list is already a sample. */
export function someOf(items: string[], most: number, total: number = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** The first characters of a text, as a reader counts them: an emoji or a flag is one. */
export function firstCharacters(text: string, most: number): string {
  if (text.length <= most) return text;
  // Making a segmenter costs as much as the rest of a short command.
  if (!/[^ -~]/.test(text)) return text.slice(0, most);
  segmenter ??= new Intl.Segmenter();
  return text.slice(0, segmenter.segment(text)[Symbol.iterator]().drop(most).next().value?.index);
}

/** At most `length` characters and an ellipsis. */
export function shortened(text: string, length: number): string {
  const start = firstCharacters(text, length);
  return start === text ? text : `${start}…`;
}

/** The candidate that `word` is most likely a slip for, if any is close enough. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  const allowed = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  let best: string | undefined;
  let bestDistance = Infinity;
  for (const candidate of candidates) {
    const name = candidate.toLowerCase();
    const edits = Math.abs(name.length - typed.length) > allowed
      ? Infinity
      : editDistance(typed, name);
    const sharesStem = Math.min(name.length, typed.length) >= 3 &&
      (name.startsWith(typed) || typed.startsWith(name));
    const distance = edits <= allowed ? edits : sharesStem ? allowed + 1 : Infinity;
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** `did you mean X?`, or the fallback when nothing is close. */
export function didYouMean(word: string, candidates: Iterable<string>, fallback: string): string {
  const guess = nearest(word, candidates);
  return guess === undefined ? fallback : `did you mean ${guess}?`;
}

/** The entry that a typed word names, or an error with the nearest word. */
export function chosen<T>(word: string, choices: Record<string, T>, what: string): T {
  if (Object.hasOwn(choices, word)) return choices[word];
  const names = Object.keys(choices);
  throw usageError(
    `unknown ${what} "${word}"`,
    `${didYouMean(word, names, `give one of ${names.join(", ")}`)}`,
  );
}

// Swapped neighbours count as one edit. Written out because the sweep's worker loads no package.
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = previous[j - 1] + Number(a[i - 1] !== b[j - 1]);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, replaced);
      if (swapped) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

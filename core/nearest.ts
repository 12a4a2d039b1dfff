// "Did you mean?" Written out because the sweep's worker loads no package.
import { usageError } from "./errors.ts";

/** Whether so many edits turn the rest of `a` into the rest of `b`. Swapped neighbours are one. */
function isNear(a: string, b: string, edits: number, i: number = 0, j: number = 0): boolean {
  if (Math.abs(a.length - i - (b.length - j)) > edits) return false;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(j)) i++, j++;
  if (i >= a.length || j >= b.length) return true;
  const isSwap = edits > 0 && a[i] === b[j + 1] && a[i + 1] === b[j];
  return edits-- > 0 &&
    (isNear(a, b, edits, i + 1, j + 1) || isNear(a, b, edits, i + 1, j) ||
      isNear(a, b, edits, i, j + 1) || (isSwap && isNear(a, b, edits, i + 2, j + 2)));
}

/** A bit for each letter. An edit adds one at most, which rules out most pairs at no cost. */
function lettersOf(word: string): number {
  return word.split("").reduce((bits, letter) => bits | 1 << letter.charCodeAt(0) % 31, 0);
}

function hasAtMost(bits: number, most: number): boolean {
  for (; most > 0; most--) bits &= bits - 1;
  return bits === 0;
}

/** A function from a word to the candidate that it is most likely a slip for, if any is close. */
export function nearestOf(candidates: Iterable<string>): (typed: string) => string | undefined {
  const names = [...candidates];
  const folded = names.map((name) => name.toLowerCase());
  const letters = folded.map(lettersOf);
  return (typed) => {
    const word = typed.toLowerCase();
    const own = lettersOf(word);
    let best = -1;
    let edits = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
    for (let i = 0; i < folded.length && edits >= 0; i++) {
      if (!hasAtMost(own & ~letters[i], edits) || !hasAtMost(letters[i] & ~own, edits)) continue;
      // After a match, only a nearer candidate can replace it.
      for (; edits >= 0 && isNear(word, folded[i], edits); edits--) best = i;
    }
    const sharesStem = (name: string): boolean =>
      Math.min(name.length, word.length) >= 3 && (name.startsWith(word) || word.startsWith(name));
    return names[best >= 0 ? best : folded.findIndex(sharesStem)];
  };
}

/** `did you mean X?`, or the fallback when nothing is close. */
export function didYouMean(word: string, candidates: Iterable<string>, fallback: string): string {
  const guess = nearestOf(candidates)(word);
  return guess === undefined ? fallback : `did you mean ${guess}?`;
}

/** The entry that a typed word names, or an error with the nearest word. */
export function chosen<T>(word: string, choices: Record<string, T>, what: string): T {
  if (Object.hasOwn(choices, word)) return choices[word];
  const names = Object.keys(choices);
  throw usageError(
    `unknown ${what} "${word}"`,
    didYouMean(word, names, `give one of ${names.join(", ")}`),
  );
}

import leven from "leven";
import { usageError } from "./errors.ts";

/**
 * The edit distance between two words. Distances above `most` are not exact. Two swapped letters
 * count as one edit.
 */
function editsBetween(a: string, b: string, most: number): number {
  const edits = leven(a, b, { maxDistance: most + 2 });
  const letters = (word: string): string => [...word].sort().join("");
  return edits === 2 && letters(a) === letters(b) ? 1 : edits;
}

/**
 * Returns a function that finds the candidate which a typed word is most likely a typo of, if any
 * is close.
 */
export function nearestOf(candidates: Iterable<string>): (typed: string) => string | undefined {
  const names = [...candidates];
  const folded = names.map((name) => name.toLowerCase());
  return (typed) => {
    const word = typed.toLowerCase();
    const most = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
    const edits = folded.map((name) => editsBetween(word, name, most));
    const fewest = edits.reduce((a, b) => Math.min(a, b), Infinity);
    const sharesStem = (name: string): boolean =>
      Math.min(name.length, word.length) >= 3 && (name.startsWith(word) || word.startsWith(name));
    return names[fewest <= most ? edits.indexOf(fewest) : folded.findIndex(sharesStem)];
  };
}

/** `did you mean X?`, or the fallback when nothing is close. */
export function didYouMean(word: string, candidates: Iterable<string>, fallback: string): string {
  const guess = nearestOf(candidates)(word);
  return guess === undefined ? fallback : `did you mean ${guess}?`;
}

/**
 * The entry for a typed word. If there is none, it throws an error that suggests the nearest word.
 */
export function chooseByName<T>(word: string, choices: Record<string, T>, what: string): T {
  if (Object.hasOwn(choices, word)) return choices[word];
  const names = Object.keys(choices);
  throw usageError(
    `unknown ${what} "${word}"`,
    didYouMean(word, names, `give one of ${names.join(", ")}`),
  );
}

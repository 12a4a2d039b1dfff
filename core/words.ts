let segmenter: Intl.Segmenter | undefined;

/** A number with its noun: `1 draft`, `2 drafts`. */
export function counted(amount: number, one: string, many: string = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

/**
 * A list cut to `most` items: `a, b and 3 more`. Give `total` if the list is already only a sample.
 */
export function someOf(items: string[], most: number, total: number = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/**
 * A text's grapheme clusters, so that an emoji or a flag counts as one character. The first call is
 * slow.
 */
export function charactersOf(
  text: string,
): Iterator<Intl.SegmentData> & Iterable<Intl.SegmentData> {
  return (segmenter ??= new Intl.Segmenter()).segment(text)[Symbol.iterator]();
}

export function firstCharacters(text: string, most: number): string {
  if (text.length <= most || !/[^ -~]/.test(text)) return text.slice(0, most);
  return text.slice(0, Iterator.from(charactersOf(text)).drop(most).next().value?.index);
}

/** Cuts a text after `length` characters, and adds an ellipsis if anything was cut. */
export function shortened(text: string, length: number): string {
  const start = firstCharacters(text, length);
  return start === text ? text : `${start}…`;
}

/** The line of a program's stderr that most likely says what went wrong. */
export function lastWords(stderr: string): string {
  const lines = stderr.split("\n").map((line) => line.trim()).filter(Boolean);
  return shortened(
    lines.find((line) => /^(\w*error\b|unknown )/i.test(line)) ?? lines.at(-1) ?? "",
    200,
  );
}

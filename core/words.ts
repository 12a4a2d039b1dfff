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

/** Characters as a reader counts them: an emoji or a flag is one. The first call is slow. */
export function charactersOf(
  text: string,
): Iterator<Intl.SegmentData> & Iterable<Intl.SegmentData> {
  return (segmenter ??= new Intl.Segmenter()).segment(text)[Symbol.iterator]();
}

export function firstCharacters(text: string, most: number): string {
  if (text.length <= most || !/[^ -~]/.test(text)) return text.slice(0, most);
  return text.slice(0, Iterator.from(charactersOf(text)).drop(most).next().value?.index);
}

/** At most `length` characters and an ellipsis. */
export function shortened(text: string, length: number): string {
  const start = firstCharacters(text, length);
  return start === text ? text : `${start}…`;
}

/** The line of a program's complaint that most likely says what went wrong. */
export function lastWords(stderr: string): string {
  const lines = stderr.split("\n").map((line) => line.trim()).filter(Boolean);
  return shortened(
    lines.find((line) => /^(\w*error\b|unknown )/i.test(line)) ?? lines.at(-1) ?? "",
    200,
  );
}

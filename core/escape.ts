// Makes untrusted text safe to print. Text is called inert when it holds no character that a
// terminal would obey.
// Control characters, bidirectional marks and overrides, line separators, and the invisible tag
// characters.
const ACTIVE =
  // deno-lint-ignore no-control-regex
  /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const NAMED: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/**
 * Escapes control characters, so that the text is one line which a terminal shows and does not
 * obey. The result is also a safe TSV field.
 */
export function inert(text: string): string {
  // Plain ASCII skips the full pattern, which takes a noticeable time to compile.
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(ACTIVE, (character) => {
    const code = character.codePointAt(0)!;
    const hex = code.toString(16);
    return NAMED[character] ?? (code < 0x100 ? `\\x${hex.padStart(2, "0")}` : `\\u{${hex}}`);
  });
}

export function isInert(text: string): boolean {
  return inert(text) === text;
}

/** Splits a text into lines and escapes each with `inert`. Tabs become spaces. */
export function inertLines(text: string): string[] {
  return text.trimEnd().split(/\r\n|\n|\r/).map((line) => inert(line.replaceAll("\t", "    ")));
}

/** JSON in which the characters that a terminal would obey are escaped too. */
export function inertJson(value: unknown, indent?: number): string {
  // JSON.stringify has already escaped newlines inside strings, so any that remain are indentation.
  return JSON.stringify(value, null, indent).replace(
    ACTIVE,
    (found) =>
      found === "\n" ? found : found.split("").map(
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      ).join(""),
  );
}

/** Quotes one word for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@+:,./-][\w@+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellCommand(words: string[]): string {
  return words.map(shellWord).join(" ");
}

/**
 * Like `inert`, but invisible characters are spelled out too. It is for text that a person is about
 * to approve.
 */
export function revealed(text: string): string {
  return inert(text).replace(
    /(?! )[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Co}\p{Zs}\u2800]/gu,
    (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

export function revealedLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/).map((line) =>
    revealed(line.replaceAll("\t", "    "))
  );
}

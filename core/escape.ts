// Controls, bidi marks and overrides, line separators, and the invisible tag characters.
const ACTIVE =
  // deno-lint-ignore no-control-regex
  /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const NAMED: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** One line that a terminal shows and does not obey. It is also a safe TSV field. */
export function inert(text: string): string {
  // Compiling the full pattern takes a noticeable part of a short command.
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

/** Text of many lines as inert lines, with tabs as spaces. */
export function inertLines(text: string): string[] {
  return text.trimEnd().split(/\r\n|\n|\r/).map((line) => inert(line.replaceAll("\t", "    ")));
}

/** JSON that is as safe on a terminal as it is in a parser. */
export function inertJson(value: unknown, indent?: number): string {
  // JSON.stringify has escaped the C0 controls already; a newline that is left is layout.
  return JSON.stringify(value, null, indent).replace(
    ACTIVE,
    (found) =>
      found === "\n" ? found : found.split("").map(
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      ).join(""),
  );
}

/** One word for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@+:,./-][\w@+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellCommand(words: string[]): string {
  return words.map(shellWord).join(" ");
}

/** Like `inert`, for text that a person is to approve: what would draw nothing is spelled out too. */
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

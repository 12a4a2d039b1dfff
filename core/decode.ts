/** UTF-16 if the bytes start with its byte order mark, and otherwise UTF-8. */
function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff && second === 0xfe
    ? "utf-16le"
    : first === 0xfe && second === 0xff
    ? "utf-16be"
    : "utf-8";
}

const utf8 = new TextDecoder();

/** Decodes a file's bytes. Invalid bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return (bytes[0] < 0xfe ? utf8 : new TextDecoder(encodingOf(bytes))).decode(bytes);
}

/** Like `decodeText`, but returns undefined if any byte is invalid. */
export function decodeValidText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The bytes that some lines take when they are printed. */
export function bytesOf(lines: string[]): number {
  return new TextEncoder().encode(lines.join("\n")).length + 1;
}

export const SAVE_AS_UTF8 = "save it as UTF-8, or convert it with iconv";

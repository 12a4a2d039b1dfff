const utf8 = new TextDecoder();

/** Text as people save it: UTF-8 or UTF-16, with or without a BOM, or Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const first = bytes[0];
  const second = bytes[1];
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  const text = utf8.decode(bytes);
  if (!text.includes("\ufffd") || /[\x80-\ufffc]/.test(text) || first === 0xef) return text;
  // Invalid bytes and not one valid sequence mean a legacy code page. "ï¿½" is a valid one: U+FFFD.
  const legacy = new TextDecoder("windows-1252").decode(bytes);
  return legacy.includes("ï¿½") ? text : legacy;
}

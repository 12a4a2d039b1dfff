import { Buffer } from "node:buffer";

/**
 * Encodes an edited text as UTF-8, and gives it back the bytes that `decodeText` could not decode
 * in its original. They are matched from the end, since an edit may have replaced an early line.
 */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const runs = (Buffer.from(original).toString("latin1").match(/[\x80-\xff]+/g) ?? [])
    .map((run) => Buffer.from(run, "latin1"));
  const byText = Map.groupBy(runs, (run) => run.toString());
  const parts = text.split(/(\P{ASCII}+)/u).reverse().map((part) =>
    part.includes("\ufffd") && byText.get(part)?.pop() || Buffer.from(part)
  );
  return Buffer.concat(parts.reverse());
}

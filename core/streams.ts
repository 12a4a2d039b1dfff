/** Sleeps synchronously, so that no other JavaScript runs meanwhile. */
export function block(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/**
 * Writes every byte, or throws. A single write may be partial, and `console.log` would hide a
 * broken pipe.
 */
export function writeAll(
  target: { writeSync(bytes: Uint8Array): number },
  content: string | Uint8Array,
): void {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  for (let written = 0; written < bytes.length;) {
    try {
      written += target.writeSync(bytes.subarray(written));
    } catch (error) {
      // Another process that shares the pipe or terminal may have made it non-blocking.
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      block(5);
    }
  }
}

/** Reads a stream to its end. Returns undefined as soon as it has more than `limit` bytes. */
export async function readAll(
  source: { read(buffer: Uint8Array): Promise<number | null> },
  limit: number,
): Promise<Uint8Array | undefined> {
  let buffer = new Uint8Array(4096);
  for (let filled = 0; filled <= limit;) {
    if (filled === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(filled * 4));
    const read = await source.read(buffer.subarray(filled));
    if (read === null) return buffer.subarray(0, filled);
    filled += read;
  }
  return undefined;
}

/**
 * Yields the lines of a stream. A last line without a newline is dropped, unless `unfinished` is
 * set. A line far over `longest` loses its middle to bound memory, but stays longer than `longest`.
 */
export async function* readLines(
  stream: ReadableStream<Uint8Array>,
  { unfinished = false, longest = Infinity }: { unfinished?: boolean; longest?: number } = {},
): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder();
  let begun = "";
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop()!;
    if (begun.length > 2 * longest) begun = begun.slice(0, longest) + begun.slice(-1024);
    yield* lines;
  }
  if (unfinished && begun !== "") yield begun;
}

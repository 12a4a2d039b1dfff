import { decodeText } from "../../core/decode.ts";
import { readAll, readLines } from "../../core/streams.ts";
import { type Body, bodyTooLarge } from "../../mail/letter.ts";
import { MAX_BODY_BYTES } from "../../mailbox/message.ts";
import { printAside } from "../terminal/output.ts";
import { pauseProgress } from "../terminal/progress.ts";
import type { Call } from "./call.ts";

/** `--message`, or else stdin. */
export function bodyOf({ values: { message } }: Call): Body {
  return message ?? (async () => {
    if (Deno.stdin.isTerminal()) printAside(["Type the message, and end it with Ctrl-D:"]);
    const bytes = await readAll(Deno.stdin, MAX_BODY_BYTES);
    if (bytes === undefined) throw bodyTooLarge();
    return decodeText(bytes);
  });
}

/** A line from stdin, for a value that should stay out of the shell's history. */
export async function pastedLine(what: string): Promise<string> {
  using _paused = pauseProgress();
  if (Deno.stdin.isTerminal()) printAside([`Paste ${what}, and press Enter:`]);
  return (await readLines(Deno.stdin.readable, { unfinished: true }).next()).value ?? "";
}

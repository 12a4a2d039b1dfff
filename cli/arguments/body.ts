import { decodeText } from "../../core/decode.ts";
import { readAll } from "../../core/streams.ts";
import { type Body, bodyTooLarge } from "../../mail/letter.ts";
import { MAX_BODY_BYTES } from "../../mailbox/message.ts";
import { printAside } from "../terminal/output.ts";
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

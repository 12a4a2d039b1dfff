import { decodeText, decodeValidText, SAVE_AS_UTF8 } from "../../core/decode.ts";
import { cannotRead, usageError } from "../../core/errors.ts";
import { readAll, readLines } from "../../core/streams.ts";
import { type Body, bodyTooLarge } from "../../mail/send/letter.ts";
import { MAX_BODY_BYTES } from "../../mailbox/message.ts";
import { typedPath } from "../environment.ts";
import { printToStderr } from "../terminal/output.ts";
import { pauseProgress } from "../terminal/progress.ts";
import type { Call } from "./call.ts";
import { atMostOne } from "./values.ts";

const PATIENCE_MS = 2000;

async function readBodyFrom(source: Parameters<typeof readAll>[0]): Promise<string> {
  const bytes = await readAll(source, MAX_BODY_BYTES);
  if (bytes === undefined) throw bodyTooLarge();
  const text = decodeText(bytes);
  // A log is cut at its start, or at the end of a line. Damage anywhere else would lose letters of
  // the message.
  const uncut = text.replace(/^\ufffd{1,3}/, "").replace(/\ufffd$/gm, "");
  const isDamaged = uncut.includes("\ufffd") && decodeValidText(bytes) === undefined;
  if (isDamaged || text.includes("\0")) {
    throw usageError("the body is not UTF-8 text", SAVE_AS_UTF8);
  }
  return text;
}

async function bodyOnStdin(): Promise<string> {
  if (Deno.stdin.isTerminal()) {
    printToStderr(["Type the message, and end it with Ctrl-D:"]);
    return await readBodyFrom(Deno.stdin);
  }
  const late = AbortSignal.timeout(PATIENCE_MS);
  late.onabort = () =>
    printToStderr(["coord: waiting for the body on stdin; close it, or give --message TEXT"]);
  return await readBodyFrom(Deno.stdin).finally(() => late.onabort = null);
}

async function bodyInFile(path: string): Promise<string> {
  try {
    using file = await Deno.open(path);
    return await readBodyFrom(file);
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/**
 * A message's body, from `--message`, `--message-file` or stdin. A file or stdin is read only when
 * the body is needed.
 */
export function bodyOf(call: Call): Body {
  atMostOne(call, ["--message", "--message-file"]);
  const { message = "-", "message-file": file = "-" } = call.values;
  if (file !== "-") return () => bodyInFile(typedPath(file));
  return message === "-" ? bodyOnStdin : message;
}

/** A line from stdin, for a value that should stay out of the shell's history. */
export async function pastedLine(what: string): Promise<string> {
  using _paused = pauseProgress();
  if (Deno.stdin.isTerminal()) printToStderr([`Paste ${what}, and press Enter:`]);
  return (await readLines(Deno.stdin.readable, { unfinished: true }).next()).value ?? "";
}

// What a second run of the agent has said about a draft or a verdict, and how a proposal stores
// that.
import { inertJson } from "../../core/escape.ts";
import type { Fields } from "../../mailbox/render.ts";
import type { Proposal } from "./proposals.ts";

/** The result of the second run, which tries to refute a draft. */
export type SecondReading =
  | { result: "objects"; objection: string }
  | { result: "no-objection" }
  | { result: "failed"; reason: string };

// Models put their last line in bold, in a list or under a heading.
const NO_OBJECTION = /(^|\n)[^\p{L}\n]{0,8}NO OBJECTION[^\p{L}\p{N}]*$/u;
const OBJECTION = /^[^\p{L}\n]{0,8}OBJECTION[*_`]*:(?:[*_`]+(?=\s))?/gmu;

/** What the second reader's last message means. */
export function secondReadingIn(message: string): SecondReading {
  if (NO_OBJECTION.test(message)) return { result: "no-objection" };
  const [first] = message.matchAll(OBJECTION);
  const objection = first ? message.slice(first.index + first[0].length).trim() : "";
  return /^(none\W*)?$/i.test(objection)
    ? { result: "failed", reason: "it ended with neither NO OBJECTION nor OBJECTION and a reason" }
    : { result: "objects", objection };
}

/**
 * The header keys in which a proposal stores a second reading. A header value has one line, so the
 * objection is stored as JSON.
 */
export function secondReadingFields(reading: SecondReading | undefined): Fields {
  return {
    "second-reader": reading?.result,
    "objection": reading?.result === "objects"
      ? inertJson(reading.objection.split("\n"))
      : undefined,
    "second-reader-failure": reading?.result === "failed" ? reading.reason : undefined,
  };
}

/**
 * A draft's second reading. Undefined if there was none. Held mail never has one, since any agent
 * could forge it there.
 */
export function secondReadingOf({ fields }: Proposal): SecondReading | undefined {
  const { "second-reader": result, objection = "", "second-reader-failure": reason = "" } = fields;
  if (result === "failed") return { result, reason };
  if (result !== "objects") return result === "no-objection" ? { result } : undefined;
  try {
    return { result, objection: JSON.parse(objection).join("\n") };
  } catch {
    // Somebody has edited the file. The draft must stay disputed.
    return { result, objection };
  }
}

export function objectionOf(reading: SecondReading | undefined): string | undefined {
  return reading?.result === "objects" ? reading.objection : undefined;
}

import { shellWord } from "../core/escape.ts";
import { exists, statIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { listMailboxes, originPath } from "./root.ts";

/** Whether the checkout that a mailbox names is there. */
export type Presence = "present" | "gone" | "unknown";

/** Gone only when its parent folder is there. Else it may be on another disk, or another machine. */
export function presenceOf(checkout: string): Presence {
  if (exists(checkout)) return "present";
  return exists(parentOf(checkout)) && hasLeft(checkout) ? "gone" : "unknown";
}

/** A checkout behind a dead link has not left: its disk is only away. */
export function hasLeft(checkout: string): boolean {
  try {
    return statIfPresent(checkout) === undefined;
  } catch {
    return false;
  }
}

/** Measures, by path, each checkout that a mailbox names. */
export function measureCheckouts(root: string): Record<string, Presence> {
  const origins = listMailboxes(root).flatMap((name) => originPath(root, name) ?? []);
  return Object.fromEntries(origins.map((origin) => [origin, presenceOf(origin)]));
}

export function goneRemedy(mailbox: string): string {
  const name = shellWord(mailbox);
  return `run "coord init --as ${name}" where it is now, or end it with "coord mailbox retire ${name}"`;
}

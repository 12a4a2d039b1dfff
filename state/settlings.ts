import { DAY, isTime } from "../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** What releases and rejections have decided for one mailbox, sender and action. */
export interface Settling {
  /** The mailbox that owes. */
  mailbox: string;
  /** The mailbox that waits. */
  sender: string;
  /** What the draft said. */
  action: string;
  /** The time of the latest decision. */
  at: string;
  /** The messages that never get this action again. */
  ids: string[];
}

/** Neither name can hold a slash. */
export function pairKey({ mailbox, sender }: { mailbox: string; sender: string }): string {
  return `${mailbox}/${sender}`.normalize();
}

export function settlingKey(settling: Pick<Settling, "mailbox" | "sender" | "action">): string {
  return `${pairKey(settling)}/${settling.action}`;
}

export function isSettling({ mailbox, sender, action, at, ids }: Settling): boolean {
  return areStrings(mailbox, sender, action) && isTime(at) && ids.every((id) => areStrings(id));
}

export function readSettlings(state: string): Settling[] {
  return readRecord<Settling[]>(statePaths(state).settlings, {
    isValid: (settlings) => settlings.every(isSettling),
    remedy: "restore it from a backup, or remove it and accept that drafts which you have " +
      "released or rejected may be proposed again",
  }) ?? [];
}

/** One that was made under a wrong clock. Its messages stay settled, but it pauses no other draft. */
export function isAhead({ at }: Settling, now: number): boolean {
  return Date.parse(at) - now >= DAY;
}

/** Merges new decisions into the earlier ones, whose times they replace. Twice is as good as once. */
function mergeSettlings(earlier: Settling[], added: Settling[]): Settling[] {
  const merged = new Map<string, Settling>();
  for (const settling of [...earlier, ...added]) {
    const key = settlingKey(settling);
    const ids = new Set([...merged.get(key)?.ids ?? [], ...settling.ids]);
    merged.set(key, { ...settling, ids: [...ids] });
  }
  return [...merged.values()];
}

/** The caller holds the queue lock. */
export function settle(state: string, added: Settling[]): void {
  writeRecord(statePaths(state).settlings, mergeSettlings(readSettlings(state), added));
}

import { shellWord } from "../core/escape.ts";
import { exists, statIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { listMailboxes, originPath } from "./root.ts";
import { conflictCopiesOf } from "./sync/copies.ts";
import { type Machine, readMachines, type Site } from "./sync/machines.ts";
import { isSharedRoot } from "./sync/sharing.ts";

/** Whether a mailbox's checkout exists on this machine. */
export type Presence = "present" | "gone" | "unknown";

/**
 * A missing checkout is "gone" only if its parent folder exists and is not /. Otherwise its disk
 * may just be unmounted.
 */
function presenceOf(checkout: string): Presence {
  if (exists(checkout)) return "present";
  return parentOf(checkout) !== "/" && exists(parentOf(checkout)) && isRemoved(checkout)
    ? "gone"
    : "unknown";
}

/**
 * Whether a checkout has really been removed. One behind a broken link has not, since its disk may
 * just be unmounted.
 */
export function isRemoved(checkout: string): boolean {
  try {
    return statIfPresent(checkout) === undefined;
  } catch {
    return false;
  }
}

/** Where a mailbox's checkout is: at a path on this machine, or on another machine. */
export type Whereabouts =
  | { presence: Presence; path: string; machine?: undefined }
  | { presence: "unknown"; path?: undefined; machine: string };

/** Finds each mailbox's checkout, from this machine's point of view. */
export class Checkouts {
  readonly #site: Site;
  readonly #own?: Machine;
  readonly #others: Machine[];
  readonly #measured?: Record<string, Presence>;
  #isShared?: boolean;

  /**
   * `measured` gives each checkout's presence in advance, for a process that may not look outside
   * the root.
   */
  constructor(site: Site, measured?: Record<string, Presence>) {
    const machines = readMachines(site.root);
    this.#site = site;
    this.#own = machines.find(({ name }) => name === site.machine);
    this.#others = machines.filter((one) => one !== this.#own);
    this.#measured = measured;
  }

  /** The paths at which a mailbox's checkout may be on this machine, most likely first. */
  #paths(mailbox: string): string[] {
    const { root, machine } = this.#site;
    const own = this.#own?.checkouts.get(mailbox);
    if (own !== undefined) return [own];
    const copies = this.#isSharedRoot() ? conflictCopiesOf(`${root}/${mailbox}`, ".origin") : [];
    // A path that another machine has listed is skipped, since two containers can both have an
    // /app.
    const isAnothers = (path: string): boolean =>
      machine !== undefined &&
      this.#others.some(({ checkouts }) => checkouts.get(mailbox) === path);
    return [".origin", ...copies].flatMap((file) => originPath(root, mailbox, file) ?? [])
      .filter((path) => !isAnothers(path));
  }

  #isSharedRoot(): boolean {
    return this.#isShared ??= isSharedRoot(this.#site.root);
  }

  /**
   * If machines share the root, a machine calls a checkout gone only if it has listed that checkout
   * as its own.
   */
  #presence(mailbox: string, path: string): Presence {
    if (this.#measured) return this.#measured[path] ?? "unknown";
    if (this.#own?.checkouts.has(mailbox) || !this.#isSharedRoot()) return presenceOf(path);
    return exists(path) ? "present" : "unknown";
  }

  /** Where a mailbox's checkout is. Undefined if nothing records a path. */
  of(mailbox: string): Whereabouts | undefined {
    const here = this.#paths(mailbox).map((path) => ({
      path,
      presence: this.#presence(mailbox, path),
    }));
    const machine = this.#others.find(({ checkouts }) => checkouts.has(mailbox))?.name;
    return here.find(({ presence }) => presence === "present") ??
      (machine ? { presence: "unknown", machine } : here[0]);
  }

  newNameOf(mailbox: string): string | undefined {
    return [this.#own, ...this.#others].map((one) => one?.renamed.get(mailbox)).find(Boolean);
  }

  /** The presence of every checkout that may be on this machine, by path. */
  measure(): Record<string, Presence> {
    return Object.fromEntries(
      listMailboxes(this.#site.root).flatMap((name) =>
        this.#paths(name).map((path) => [path, this.#presence(name, path)])
      ),
    );
  }
}

/**
 * Where one mailbox's checkout is. Undefined if the mailbox is unclaimed, or its claim records no
 * path.
 */
export function whereIs(site: Site, mailbox: string): Whereabouts | undefined {
  return exists(`${site.root}/${mailbox}/.origin`) ? new Checkouts(site).of(mailbox) : undefined;
}

/** What to do about a mailbox whose checkout no longer exists. */
export function goneRemedy(mailbox: string): string {
  const name = shellWord(mailbox);
  return `run "coord init --as ${name}" where it is now, or end it with "coord mailbox retire ${name}"`;
}

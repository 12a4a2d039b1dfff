// The board, which shows each repository's work. Every column is a fact on disk. It looks at no
// processes, since a running session does not prove that work is being done.
import pLimit from "p-limit";
import { ageSeconds } from "../../core/duration.ts";
import { causeOf } from "../../core/errors.ts";
import { statIfPresent } from "../../core/files.ts";
import { known, largestFirst, type Measured, orNull, unknown } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { gitDirAt, isBare, isMainCheckout, worktreesOf } from "../../mailbox/git.ts";
import type { Mailbox, ScanOptions } from "../../mailbox/inboxes.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { isDebt, isQuestion, type Message } from "../../mailbox/message.ts";
import { inShellOrder } from "../../mailbox/names.ts";
import { readOrders } from "../../mailbox/order_queue.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import { scan, threadsIn } from "../../questions/from_inboxes.ts";
import { DEFAULT_POLICY } from "../../workspace/settings/policy.ts";
import { loadSettings } from "../../workspace/settings/settings.ts";
import type { Snooze } from "../../workspace/state/snoozes.ts";
import {
  requireRoot,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";
import { unlandedWork } from "../landing/ended_work.ts";
import { type Checkout, findCheckouts } from "./checkouts.ts";
import { readStatus, type Status } from "./status.ts";
import { readTree, type Tree } from "./tree.ts";
import { workIn } from "./work.ts";

const GITS_AT_ONCE = 8;

/** One repository. A count is null when it could not be measured. */
export interface BoardRow {
  /** The repository's and the mailbox's name. */
  name: string;
  /** Its checkout, or a bare repository's first worktree; null when `.origin` holds no path. */
  path: string | null;
  /** The other machine that has its checkout, if this one has none. */
  machine?: string;
  /** The status in its `STATE.md`. */
  status: Status | "unknown";
  /** Messages in its inbox. */
  pending: number | null;
  /** Those that expect a reply. */
  debt: number | null;
  /** The questions and pending orders whose approval is in force. */
  approved: number | null;
  /** Answers that its agent has not dealt with. */
  answers: number | null;
  /**
   * The pieces of work that its agent has called done, and that have not landed. Null without a
   * state folder.
   */
  unlanded: number | null;
  /** The mailboxes that it waits for. `@human` is the person. */
  waits_for: string[];
  /** Pending orders. In a pipe, their column's heading is ORDRE. */
  orders: number | null;
  /**
   * Claimed orders. In a pipe, their heading is FLY. A claim does not prove that an agent is still
   * running.
   */
  claims: number | null;
  /** How long the oldest claim has been held; null without one. */
  oldest_claim_seconds: number | null;
  /** Whether `git status` shows uncommitted changes. */
  tree: Tree | "unknown";
  /**
   * True if it has no work, its tree is clean, and its status is done or deferred. Any entry in
   * `unknowns` makes it false.
   */
  free: boolean;
  /**
   * Its rank among the repositories that have work, where 1 is the most urgent; null if it has
   * none.
   */
  urgency: number | null;
  /** The earliest deadline among its open questions and pending orders. */
  due: string | null;
  /** The reason for each value that coord tried to measure and could not. */
  unknowns: string[];
}

/** The result of {@link board}. */
export interface Board {
  /** In the order of their names. */
  repositories: BoardRow[];
  /** Mailboxes that have no row, since no checkout is known for them. */
  unclaimed: string[];
  /** How many questions the person owes. */
  for_you: number;
  /** `repos` folders that could not be read. */
  skipped: Skipped[];
}

/** The options of {@link board}. */
export interface BoardOptions extends ScanOptions {
  /** Folders that hold checkouts, besides those that mailboxes name. */
  repos?: string[];
  /**
   * The state folder. Without its log, a question that is answered but not yet archived is debt.
   */
  state?: string;
  /** The requests that a person has snoozed, in place of those in the state folder. */
  snoozes?: Snooze[];
  /** Milliseconds after which work that has not landed is no longer counted. Default: 30 days. */
  backlogAfter?: number;
  /** The environment for git, which needs at least a PATH. */
  env: Record<string, string>;
}

/** The folders that hold a repository's work: its checkout, or a bare one's worktrees. */
function workingTrees({ path, machine }: Checkout): Measured<string[]> {
  if (machine) return unknown(`its checkout is on ${machine}`);
  if (path === undefined) return unknown("its .origin holds no path");
  try {
    if (!statIfPresent(path)?.isDirectory) return unknown("its checkout is missing");
    const gitDir = gitDirAt(path) ?? (statIfPresent(`${path}/.bare`) && `${path}/.bare`);
    const isOwnTree = !gitDir || (statIfPresent(`${path}/.git`) &&
      !(isBare(gitDir) && isMainCheckout(path, gitDir)));
    const trees = isOwnTree ? [path] : worktreesOf(gitDir);
    return trees.length > 0 ? known(trees) : unknown("it is a bare repository with no worktree");
  } catch (error) {
    return unknown(`its checkout cannot be read: ${causeOf(error)}`);
  }
}

/** The state of several worktrees: dirty if any is dirty, and clean only if all are clean. */
async function readTrees(folders: string[], env: BoardOptions["env"]): Promise<Measured<Tree>> {
  const trees = await Promise.all(folders.map((folder) => readTree(folder, env)));
  return trees.find((tree) => orNull(tree) === "dirty") ?? trees.find(({ known }) => !known) ??
    trees[0];
}

function pendingOf(mailbox?: Mailbox): Measured<Message[]> {
  return mailbox?.gaps
    ? unknown(`its inbox: ${mailbox.gaps[0].reason}`)
    : known(mailbox?.messages ?? []);
}

async function rowOf(
  root: string,
  checkout: Checkout,
  mailbox: Mailbox | undefined,
  { now, env }: BoardOptions,
): Promise<Omit<BoardRow, "urgency" | "due" | "answers" | "approved" | "unlanded" | "waits_for">> {
  const { name, machine, otherOwner } = checkout;
  const folders = workingTrees(checkout);
  const path = orNull(folders)?.[0] ?? checkout.path ?? null;
  const tree = folders.known ? await readTrees(folders.value, env) : folders;
  const status = folders.known ? readStatus(folders.value[0]) : folders;
  const shared = otherOwner === undefined ? undefined : unknown(`${otherOwner} has the same name`);
  const inbox = shared ?? pendingOf(mailbox);
  const orders = shared ?? (mailbox?.orders ? known(mailbox.orders) : readOrders(root, name, now));
  const [oldestClaim] = orNull(orders)?.claimed.map(({ heldFor }) => heldFor).sort(largestFirst) ??
    [];
  const row = {
    name,
    path,
    ...machine && { machine },
    status: orNull(status) ?? "unknown",
    pending: orNull(inbox)?.length ?? null,
    debt: orNull(inbox)?.filter(isDebt).length ?? null,
    orders: orNull(orders)?.pending.length ?? null,
    claims: orNull(orders)?.claimed.length ?? null,
    oldest_claim_seconds: oldestClaim ? ageSeconds(oldestClaim) : null,
    tree: orNull(tree) ?? "unknown",
  } as const;
  const free = row.debt === 0 && row.orders === 0 && row.claims === 0 && row.tree === "clean" &&
    (row.status === "done" || row.status === "deferred");
  const reasons = [status, tree, inbox, orders].flatMap((part) => part.known ? [] : [part.reason]);
  return { ...row, free, unknowns: [...new Set(reasons)] };
}

/** A row per repository. It runs `git status` in each, and changes neither mail nor checkout. */
export async function board(root: string, options: BoardOptions): Promise<Board> {
  const { now, repos = [], onProgress, threads, state, machine, snoozes } = options;
  const mail = scan(root, { now, threads, state, machine });
  const mailboxes = new Map(mail.mailboxes.map((mailbox) => [mailbox.name, mailbox]));
  const [checkouts, skipped] = findCheckouts(mail, repos, machine);
  const { env: { PATH: searchPath, HOME: home }, backlogAfter = DEFAULT_POLICY.backlogAfter } =
    options;
  const unlanded = state === undefined
    ? []
    : unlandedWork({ root, state, machine, searchPath, home }, mail, backlogAfter);
  const ranked = new Map(
    workIn(mail, threadsIn(mail, snoozes), unlanded.map(({ thread }) => thread))
      .map((work, i) => [work.mailbox, { ...work, urgency: i + 1 }]),
  );
  const repositories = await pLimit(GITS_AT_ONCE).map(checkouts, async (checkout, i) => {
    onProgress?.(i, checkouts.length);
    const row = await rowOf(root, checkout, mailboxes.get(checkout.name), options);
    const work = checkout.otherOwner === undefined ? ranked.get(row.name) : undefined;
    const count = (items: unknown[] = []): number | null => row.debt === null ? null : items.length;
    return {
      ...row,
      free: row.free && !work,
      answers: count(work?.answers),
      approved: count(work?.requests.filter(({ approval }) => approval)),
      unlanded: mail.log ? count(work?.unlanded) : null,
      waits_for: work?.waitsFor.map(mailboxTitle) ?? [],
      urgency: work?.urgency ?? null,
      due: work?.due === undefined ? null : isoTime(work.due),
    };
  });
  const listed = new Set(checkouts.map(({ name }) => name));
  return {
    repositories: repositories.sort((a, b) => inShellOrder(a.name, b.name)),
    unclaimed: mail.mailboxes.filter(({ retired, messages }) => !retired || messages.length > 0)
      .map(({ name }) => name).filter((name) => !listed.has(name)),
    for_you: mail.person?.messages.filter(isQuestion).length ?? 0,
    skipped,
  };
}

/** `board`, with the checkouts that the settings add. */
export async function workspaceBoard(
  workspace: Workspace,
  options: Pick<BoardOptions, "env" | "onProgress">,
): Promise<Board> {
  const { repos, backlogAfter } = loadSettings(workspace);
  requireRoot(workspace);
  const walk = scanOptionsOf(workspace, options);
  const result = await board(workspace.root, { ...options, ...walk, repos, backlogAfter });
  warnOfGaps(
    workspace,
    result.skipped.map((gap) => ({ ...gap, remedy: "correct the repos setting" })),
  );
  return result;
}

import { EXIT, usageError } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { selectAged } from "../../mail/aged.ts";
import { pendingIn } from "../../mail/inbox.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, type Message } from "../../mailbox/message.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import { readMailbox, scan } from "../../mailbox/scan.ts";
import { announceAged, archive, type ArchiveOptions, listCandidates } from "../archiving.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne, durationFlag, exactlyOne } from "../arguments/values.ts";
import { type Identity, identityOf, likelyMailbox, requireOwner } from "../identity.ts";
import { resolveMessage } from "../references.ts";
import { warn } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { say } from "../terminal/say.ts";
import { mailWorkspace } from "../workspace.ts";

function owner(call: Call, root: string, likely?: string): Identity {
  return identityOf(call, root, { flag: "repo", movesMail: true, likely });
}

/** The named messages that are still pending. Nothing moves unless every name is right. */
function named(call: Call, options: ArchiveOptions): Message[] {
  const here = likelyMailbox(call, options.root);
  const found = call.operands.map((reference) => resolveMessage(options, reference, here));
  const messages = new Map(found.map((message) => [messageId(message), message]));
  for (const [id, { mailbox, folder }] of messages) {
    if (mailbox === BROADCAST) {
      throw usageError(
        `${id} is a broadcast, which others still need; "coord inbox --deliver" marks it seen`,
      );
    }
    if (folder.startsWith("orders")) {
      throw usageError(`${id} is an order; use "coord order done ${id}"`);
    }
  }
  const me = owner(call, options.root, found[0].mailbox);
  for (const message of found) requireOwner(message, me, "repo");
  for (const [id, { folder }] of messages) {
    if (folder === "archive") say(`${id} is archived already.`);
  }
  return [...messages.values()].filter(({ folder }) => folder === "inbox");
}

async function clearBacklog(
  call: Call,
  olderThan: number,
  options: ArchiveOptions,
): Promise<number> {
  const { root, check } = options;
  const now = Date.now();
  const mailboxes = call.switches.everywhere
    ? scan(root, { now }).mailboxes
    : [readMailbox(root, owner(call, root).mailbox, now)];
  const aged = selectAged(mailboxes, olderThan);
  const exit = announceAged(aged, olderThan);
  const { candidates } = aged;
  if (candidates.length === 0) return exit;
  if (!check && !call.switches.yes) {
    if (!Deno.stdin.isTerminal()) {
      throw usageError("nothing was archived, since there is no terminal to confirm at; add --yes");
    }
    const debt = candidates.filter(isDebt).length;
    if (!await confirm(`Archive ${counted(candidates.length, "message")}, ${debt} unanswered?`)) {
      say("Nothing was archived.");
      return EXIT.failed;
    }
  }
  return archive(candidates, options) || exit;
}

export async function run(call: Call): Promise<number> {
  exactlyOne(call, ["MESSAGE", "--all", "--older-than"]);
  atMostOne(call, ["--everywhere", "--repo"]);
  const options = { ...mailWorkspace(call), event: "closed" as const, check: call.switches.check };
  const olderThan = durationFlag(call, "older-than");
  if (olderThan !== undefined) return await clearBacklog(call, olderThan, options);
  if (call.switches.everywhere) throw usageError("--everywhere needs an age; add --older-than 30d");
  const { root } = options;
  const { messages, away } = call.switches.all
    ? pendingIn(root, owner(call, root).mailbox, Date.now())
    : { messages: named(call, options), away: [] };
  listCandidates(messages);
  for (const { path, reason, remedy } of away) warn(`skipped ${path}: ${reason}; ${remedy}`);
  return archive(messages, options) || (away.length > 0 ? EXIT.partial : EXIT.ok);
}

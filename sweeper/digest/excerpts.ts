import { orNull } from "../../core/measured.ts";
import { shortened } from "../../core/words.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Message, readBody } from "../../mailbox/message.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import type { Digest } from "./types.ts";
import { MOST_SAVED, owingMailboxes } from "./wording.ts";

const EXCERPT_LINES = 3;
const EXCERPT_LENGTH = 240;
// Enough bytes for a typical front matter and the first lines of the body.
const BYTES_READ = 4096;

function excerptOf(root: string, message: Message): string | undefined {
  const lines = orNull(readBody(root, message, BYTES_READ))?.text.split(/[\r\n]+/)
    .map((line) => line.trim()).filter(Boolean) ?? [];
  const more = lines.length > EXCERPT_LINES ? " …" : "";
  return shortened(lines.slice(0, EXCERPT_LINES).join("\n") + more, EXCERPT_LENGTH) || undefined;
}

/** Adds the first lines of each listed question's body to a digest. */
export function addExcerpts(
  digest: Digest,
  { root, mailboxes }: Scan,
  most: number = MOST_SAVED,
): void {
  const inboxes = new Map(mailboxes.map(({ name, messages }) => [name, messages]));
  for (const { name, waiting } of owingMailboxes(digest).slice(0, most)) {
    const byId = new Map(inboxes.get(name)!.map((message) => [messageId(message), message]));
    for (const wait of waiting) wait.excerpt = excerptOf(root, byId.get(wait.id)!);
  }
}

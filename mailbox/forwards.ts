import { attempt } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { readHistory } from "./history.ts";
import { messageId } from "./id.ts";
import { type Address, type Folder, isOrder, type Message, pathOf } from "./message.ts";
import { hasStamp } from "./names.ts";
import { listMailboxes } from "./root.ts";

/** It keeps the original's time, and is the same at each try, so that a retry finds it. */
export function forwardedName(original: Address): string {
  const stamp = hasStamp(original.file)
    ? original.file.slice(0, original.file.indexOf("-") + 1)
    : "";
  return `${stamp}${messageId(original)}-forwarded.md`;
}

/** The id of the message that this one was forwarded from, if its name bears that out. */
export function forwardedId({ file, header: { forwardedId } }: Message): string | undefined {
  return forwardedId && file.endsWith(`${forwardedId}-forwarded.md`) ? forwardedId : undefined;
}

/** Where a message was forwarded to, if anywhere. A place that is away is an error, not a no. */
export function findForward(root: string, original: Address, now: number): Message | undefined {
  const file = forwardedName(original);
  const folders: Folder[] = isOrder(original)
    ? ["orders", "orders/claimed", "orders/archive"]
    : ["inbox", "archive"];
  const mailboxes = listMailboxes(root).filter((mailbox) =>
    folders.some((folder) => {
      const path = pathOf(root, { mailbox, folder, file });
      return attempt(`tell whether ${messageId(original)} was forwarded to ${mailbox}`, () =>
        statIfPresent(path));
    })
  );
  const wanted = (address: Address): boolean => address.file === file;
  return readHistory(root, { now, mailboxes, folders, wanted }).messages[0];
}

/** The message as it stands now, after every forward. */
export function latestForward(root: string, message: Message, now: number): Message {
  const next = findForward(root, message, now);
  return next ? latestForward(root, next, now) : message;
}

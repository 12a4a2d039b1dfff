import { usageError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { existingMailbox, mailboxName } from "../mail/address.ts";
import { messageId } from "../mailbox/id.ts";
import type { Message } from "../mailbox/message.ts";
import { findRepository, type Repository, rivalOf, rivalryText } from "../mailbox/repository.ts";
import type { Call } from "./arguments/call.ts";
import { warn } from "./terminal/output.ts";

export interface Identity {
  mailbox: string;
  /** Absent when a flag gave the name. */
  repository?: Repository;
  /** Another repository of this name owns the mailbox. */
  contested: boolean;
}

export interface IdentityOptions {
  flag: "from" | "repo";
  /** The command takes mail out of the inbox, which a mere namesake must not do. */
  movesMail?: boolean;
  /** For the remedy, when the command already knows whose mail it was asked to touch. */
  likely?: string;
}

/** Who is acting: the flag's name, else the repository around the working folder. */
export function identityOf(call: Call, root: string, options: IdentityOptions): Identity {
  const { flag, movesMail, likely } = options;
  const given = call.values[flag];
  if (given !== undefined) {
    const mailbox = flag === "repo"
      ? existingMailbox(root, given, `"coord init" in a repository creates its mailbox`)
      : mailboxName(root, given);
    return { mailbox, contested: false };
  }
  const found = findRepository(root, Deno.cwd());
  if (found === undefined) {
    throw usageError(
      `${Deno.cwd()} is in no git repository, so it has no mailbox; ` +
        `run this in a repository, or give --${flag} ${likely ? shellWord(likely) : "NAME"}`,
    );
  }
  const repository = { ...found, name: mailboxName(root, found.name) };
  const rival = rivalOf(root, repository);
  if (rival !== undefined) {
    const message = `${rivalryText(repository, rival)}; rename one, or choose with --${flag}`;
    if (movesMail) throw usageError(message);
    warn(message);
  }
  return { mailbox: repository.name, repository, contested: rival !== undefined };
}

/** The name of the repository around the working folder, to settle an ambiguous file name. */
export function likelyMailbox({ values }: Call, root: string): string | undefined {
  try {
    return values.repo ?? values.from ?? findRepository(root, Deno.cwd())?.name;
  } catch {
    return undefined;
  }
}

export function requireOwner(message: Message, { mailbox }: Identity, flag: string): void {
  if (message.mailbox === mailbox) return;
  throw usageError(
    `${messageId(message)} is addressed to ${message.mailbox}, not ${mailbox}; ` +
      `run this in that repository, or give --${flag} ${shellWord(message.mailbox)}`,
  );
}

/** The folder that holds mail to everyone. */
export const BROADCAST = "_broadcast";

/** What sets one sort of mailbox apart from the others. */
export interface MailboxKind {
  name: "repository" | "broadcast";
  /** A message in it can be a question, and so be owed. */
  takesQuestions: boolean;
  /** A checkout answers to it, and without one its mail is a dead letter. */
  hasCheckout: boolean;
  /** Each of its messages is for many readers, so that none of them may archive it. */
  isShared: boolean;
  /** What a view calls it, if not by its folder's name. */
  title?: string;
}

const REPOSITORY: MailboxKind = {
  name: "repository",
  takesQuestions: true,
  hasCheckout: true,
  isShared: false,
};

const BY_FOLDER = new Map<string, MailboxKind>([
  [BROADCAST, {
    name: "broadcast",
    takesQuestions: false,
    hasCheckout: false,
    isShared: true,
    title: "everyone",
  }],
]);

export function mailboxKind(mailbox: string): MailboxKind {
  return BY_FOLDER.get(mailbox) ?? REPOSITORY;
}

export function isShared({ mailbox }: { mailbox: string }): boolean {
  return mailboxKind(mailbox).isShared;
}

export function mailboxTitle(mailbox: string): string {
  return mailboxKind(mailbox).title ?? mailbox;
}

/** Every folder that holds mail, given those of the repositories. */
export function everyMailbox(repositories: string[]): string[] {
  return [...repositories, ...BY_FOLDER.keys()];
}

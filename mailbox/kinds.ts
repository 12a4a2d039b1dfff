/** The folder that holds mail to everyone. */
export const BROADCAST = "_broadcast";

/** The folder that holds mail to the person. */
export const HUMAN = "_human";

/** The address by which agents write to the person, unless a mailbox has that name. */
export const HUMAN_ADDRESS = "@human";

/**
 * Whether a mailbox is of the kind that belongs to a repository, as opposed to the person's or the
 * broadcasts'.
 */
export function isRepositoryMailbox(mailbox: string): boolean {
  return mailbox !== BROADCAST && mailbox !== HUMAN;
}

export function isBroadcast({ mailbox }: { mailbox: string }): boolean {
  return mailbox === BROADCAST;
}

export function isForPerson({ mailbox }: { mailbox: string }): boolean {
  return mailbox === HUMAN;
}

/** A mailbox's name as it is shown: "everyone" for broadcasts, and "@human" for the person. */
export function mailboxTitle(mailbox: string): string {
  return mailbox === BROADCAST ? "everyone" : mailbox === HUMAN ? HUMAN_ADDRESS : mailbox;
}

/** The repositories' mailboxes, plus the broadcasts' and the person's. */
export function everyMailbox(repositories: string[]): string[] {
  return [...repositories, BROADCAST, HUMAN];
}

/** The repositories' mailboxes, plus the person's. These are the ones that can hold a question. */
export function withPersonsMailbox(repositories: string[]): string[] {
  return [...repositories, HUMAN];
}

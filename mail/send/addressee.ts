import { shellWord } from "../../core/escape.ts";
import { HUMAN_ADDRESS, isRepositoryMailbox } from "../../mailbox/kinds.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { goneRemedy, whereIs } from "../../mailbox/presence.ts";
import { livingSuccessor, readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { hasOrigin, readNames } from "../../mailbox/root.ts";
import { renameOf } from "../../mailbox/sync/machines.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { mailboxName } from "../who/actor.ts";
import { existingMailbox } from "../who/identify.ts";

/**
 * The mailbox that a name means. It must not be retired, and must exist unless it is to be created.
 */
export function addresseeOf(
  { root }: Workspace,
  typed: string,
  create?: boolean,
  names: MailboxNames = readNames(root),
): string {
  // "human" is never created as a mailbox. It would look like the person's, and nobody would read
  // it.
  const name = create && !/^@?human$/i.test(typed)
    ? mailboxName(names, typed)
    : existingMailbox(names, typed, (nearest) => {
      if (nearest === HUMAN_ADDRESS) return { remedy: `the person is ${HUMAN_ADDRESS}` };
      const guess = nearest && livingSuccessor(root, nearest);
      return {
        remedy: guess ? `did you mean ${guess}?` : "check its name",
        input: { name: "create", value: guess },
      };
    });
  if (readRetirement(root, name)) throw retiredError(root, name);
  return name;
}

function isSurelyUnclaimed(root: string, mailbox: string): boolean {
  try {
    return !hasOrigin(root, mailbox);
  } catch {
    return false;
  }
}

/** Warns when mail has gone to a mailbox that nobody is likely to open. It never throws. */
export function warnIfUnattended(workspace: Workspace, to: string, done: string): void {
  const { root, warn } = workspace;
  if (!isRepositoryMailbox(to)) return;
  const where = whereIs(workspace, to);
  if (where?.presence === "gone") {
    warn({
      problem: `${done}, but the checkout of ${to} is gone: ${where.path}`,
      remedy: goneRemedy(to),
    });
  } else if (where === undefined && isSurelyUnclaimed(root, to)) {
    const rename = renameOf(root, to);
    warn(
      rename
        ? {
          problem: `${done}, but ${to} was renamed ${rename.to} on ${rename.on}`,
          remedy: `"coord mailbox retire ${shellWord(to)} --to ${
            shellWord(rename.to)
          }" passes its mail on`,
        }
        : {
          problem: `${done}, but no repository has claimed ${to} yet`,
          remedy: `run "coord init" in it`,
        },
    );
  }
}

import { asCoordError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { known, type Measured, unknown } from "../../core/measured.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { actingIn } from "../../mail/who/actor.ts";
import { gitDirAt, isBare, worktreesOf } from "../../mailbox/git.ts";
import { isRepositoryMailbox } from "../../mailbox/kinds.ts";
import { goneRemedy, whereIs } from "../../mailbox/presence.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Workspace } from "../../workspace/workspace.ts";

function workingTree(path: string): string | undefined {
  const gitDir = gitDirAt(path) ?? (exists(`${path}/.bare`) ? `${path}/.bare` : undefined);
  return gitDir && isBare(gitDir) ? worktreesOf(gitDir)[0] : path;
}

/**
 * The checkout in which a mailbox's agent may be started. Any agent can write a `.origin` file, so
 * its path is checked: the folder must map back to the mailbox, and must not contain the home, mail
 * or state folder.
 */
export function checkoutOf(
  workspace: Workspace,
  mailbox: string,
  home: string,
): Measured<string> {
  if (!isRepositoryMailbox(mailbox)) {
    return unknown("only you can answer it", `see "coord triage"`);
  }
  const { root, state } = workspace;
  const { path: origin, presence, machine } = whereIs(workspace, mailbox) ?? {};
  if (machine) return unknown(`the checkout of ${mailbox} is on ${machine}`, "run this there");
  if (origin === undefined) {
    return unknown(`no checkout of ${mailbox} is known`, `run "coord init" in it`);
  }

  if (presence === "gone") {
    return unknown(`the checkout of ${mailbox} is gone: ${origin}`, goneRemedy(mailbox));
  }
  if (presence === "unknown") {
    return unknown(`the checkout of ${mailbox} is not on this machine, or not mounted: ${origin}`);
  }
  const mend = `run "coord init" in the real checkout`;
  try {
    const folder = workingTree(realPath(origin));
    if (folder === undefined) {
      return unknown(`${origin} is a bare repository with no worktree`, "add one");
    }
    if (
      [home, root, state].some((place) => isWithin(realPath(place), folder)) ||
      isWithin(folder, realPath(root))
    ) {
      return unknown(
        `no agent is started in ${folder}, which is or holds your home, the mail or the state`,
        mend,
      );
    }
    const { repository } = actingIn(workspace, folder) ?? {};
    const isOwn = repository && readNames(root).same(repository.name, mailbox) &&
      realPath(repository.path) === realPath(origin);
    return isOwn
      ? known(folder)
      : unknown(`${origin} does not answer to the mailbox ${mailbox}`, mend);
  } catch (error) {
    return unknown(asCoordError(error).problem);
  }
}

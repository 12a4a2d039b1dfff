import { exists } from "../../core/files.ts";
import type { Repository } from "../../mailbox/repository.ts";
import { setOrigin } from "../../mailbox/write/origin.ts";
import { changeMachine } from "../../workspace/machine.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { takeOrdersIfFree } from "../handle/order_machine.ts";
import { refuseRetired } from "../who/identify.ts";

/**
 * Claims a mailbox for a repository, and records that for the other machines. `isAsked` is true if
 * a command asked for the claim, and false for a hook.
 */
export function claimMailbox(
  workspace: Workspace,
  repository: Repository,
  isAsked?: boolean,
): void {
  const { name, path } = repository;
  refuseRetired(workspace, name);
  setOrigin(workspace, repository, isAsked);
  changeMachine(workspace, ({ checkouts, renamed }) => {
    if (!exists(checkouts.get(name) ?? "")) checkouts.set(name, path);
    renamed.delete(name);
  });
  takeOrdersIfFree(workspace, name, isAsked);
}

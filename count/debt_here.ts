import { actingIn } from "../mail/who/actor.ts";
import { requireRoot, type Workspace } from "../state/workspace.ts";
import { totalDebt } from "./debt.ts";

/** The debt of the repository around a folder. Outside one, or with no mailbox of its own, it is 0. */
export function repositoryDebt(workspace: Workspace, folder: string): number | undefined {
  try {
    const names = requireRoot(workspace);
    const acting = actingIn(workspace, folder, names);
    const hasMailbox = acting && acting.otherOwner === undefined && names.find(acting.mailbox);
    return hasMailbox ? totalDebt(workspace, acting.mailbox) : 0;
  } catch {
    return undefined;
  }
}

import { buildDigest } from "../digest/build.ts";
import type { Digest } from "../digest/types.ts";
import { listStaged } from "../drafts/staging.ts";
import { scan } from "../mailbox/scan.ts";
import { loadSettings } from "../settings/settings.ts";
import { checked } from "../state/folder.ts";
import type { Watched, Workspace } from "../state/workspace.ts";
import type { Liveness } from "./evidence.ts";
import { liveness } from "./liveness.ts";

/** The digest of the mail as it is now, with the verdict on the sweeper. It writes nothing. */
export function liveDigest(
  workspace: Workspace,
  { since, onProgress }: Watched & { since: number },
): Digest & { sweeper: Liveness } {
  const settings = loadSettings(workspace);
  const { root, state, clock } = checked(workspace);
  const now = clock();
  const drafts = {
    staged: null,
    withdrawn: null,
    deferred: null,
    waiting: listStaged(state).length,
  };
  const digest = buildDigest(scan(root, { now, onProgress }), {
    policy: settings.policy,
    since,
    drafts,
  });
  return { ...digest, sweeper: liveness(state, { ...settings, now }) };
}

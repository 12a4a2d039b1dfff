import { countStaged, countWritten } from "../drafts/summary.ts";
import { unlandedWork } from "../mail/landing/ended_work.ts";
import { scan } from "../questions/from_inboxes.ts";
import { loadSettings } from "../workspace/settings/settings.ts";
import { checked } from "../workspace/state/check_state.ts";
import { readPrepared } from "../workspace/state/prepared.ts";
import { readSnoozes } from "../workspace/state/snoozes.ts";
import { type ProgressOptions, scanOptionsOf, type Workspace } from "../workspace/workspace.ts";
import { buildDigest, type DigestOptions } from "./digest/build.ts";
import { addExcerpts } from "./digest/excerpts.ts";
import type { Digest } from "./digest/types.ts";
import { type Liveness, liveness } from "./liveness.ts";

/**
 * The digest of the mail as it is now, with whether the scheduled sweep is alive. It writes
 * nothing.
 */
export function liveDigest(
  workspace: Workspace,
  { since, all, onProgress }: ProgressOptions & Pick<DigestOptions, "since" | "all">,
): Digest & { sweeper: Liveness } {
  const settings = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const mail = scan(root, scanOptionsOf(workspace, { onProgress }));
  const waiting = countStaged(mail, state, settings.policy);
  const drafts = { staged: null, withdrawn: null, deferred: null, waiting };
  const snoozes = readSnoozes(state);
  const digest = buildDigest(mail, {
    policy: settings.policy,
    since,
    all,
    drafts,
    snoozes,
    written: countWritten(mail, state),
    unlanded: unlandedWork(workspace, mail, settings.backlogAfter).map(({ thread, landing }) => ({
      request: thread.request,
      state: landing.state,
    })),
  });
  addExcerpts(digest, mail, all ? Infinity : undefined);
  return {
    ...digest,
    prepared: readPrepared(state, settings.proposeDaily),
    sweeper: liveness(state, { ...settings, now: mail.now }),
  };
}

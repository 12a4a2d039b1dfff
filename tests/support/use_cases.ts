// Use cases called in the test's own process, for set-up and for rules that need no command line.
import assert from "node:assert/strict";
import { CoordError } from "../../core/errors.ts";
import { stagedPath } from "../../drafts/acknowledgements/staging.ts";
import { beginReview, release } from "../../drafts/decide.ts";
import { readRows } from "../../drafts/triage_rows.ts";
import { isAgentDraft, waitingDrafts } from "../../drafts/waiting.ts";
import { waitingAgentDrafts } from "../../drafts/written/examine.ts";
import { waitForEach } from "../../mail/read/wait.ts";
import { sweep } from "../../sweeper/supervisor.ts";
import { DEFAULT_POLICY } from "../../workspace/settings/policy.ts";
import { inPerson } from "./person.ts";
import { BUNDLE, DENO_DIR, inTime, World } from "./world.ts";

const PROGRAM = {
  deno: Deno.execPath(),
  folder: BUNDLE,
  bundled: true,
  env: { DENO_DIR, DENO_NO_UPDATE_CHECK: "1" },
};

export const SWEEP_REQUEST = { program: PROGRAM, style: { program: "coord" }, announce() {} };

/** What a supervisor would tell the worker, for a test that runs the worker alone. */
export function assignmentFor({ root, state }) {
  return { now: Date.now(), root, state, policy: DEFAULT_POLICY, staleAfter: 0, checkouts: {} };
}

/** A whole sweep. Its worker is still a process of its own. */
export async function sweepHere(world, { workspace = world.workspace, ...options } = {}) {
  const { digest, errors } = await sweep(workspace, { ...SWEEP_REQUEST, ...options });
  assert.deepEqual(errors, []);
  return digest;
}

export async function releaseAll(world) {
  const workspace = inPerson(world);
  await beginReview(workspace);
  await release(
    workspace,
    waitingDrafts(workspace).filter((draft) => !isAgentDraft(draft) && draft.status === "ready"),
    {
      onFailed(error) {
        if (!/was not released/.test(error.problem)) throw error;
      },
    },
  );
}

/** As a person would, it stops if the listing comes with a warning. */
export async function releaseAllWritten(world) {
  const [workspace, { warnings }] = [inPerson(world), world];
  await beginReview(workspace);
  const { length } = warnings;
  const drafts = waitingAgentDrafts(workspace);
  for (const draft of warnings.length > length ? [] : drafts) {
    await release(workspace, [draft]);
  }
}

/** The error that a use case throws, as data. */
export async function refusalOf(useCase) {
  try {
    await inTime("the use case", useCase());
  } catch (error) {
    assert.ok(error instanceof CoordError, error);
    return error;
  }
  assert.fail("it was not refused");
}

/** A world in which api has owed web an answer for two days, and a sweep has staged the draft. */
export async function worldWithDraft(mail = {}) {
  const world = new World().claim("api", "web");
  world.message = world.mail("api", mail);
  await sweepHere(world);
  const [{ original, ...draft }] = waitingDrafts(world.workspace);
  world.draft = {
    ...draft,
    path: stagedPath(world.state, draft.id),
    age_seconds: original.age.value / 1000,
  };
  return world;
}

/** The requests that triage lists, in its order. */
export function triageQuestions(workspace) {
  return readRows(workspace).rows.flatMap(({ thread, threads }) =>
    thread ? [threads.statusOf(thread.request)] : []
  );
}

export async function waitFor(workspace, actor, { reference, timeout }) {
  const waits = waitForEach(workspace, actor, { references: [reference], timeout });
  return (await Array.fromAsync(waits))[0].status;
}

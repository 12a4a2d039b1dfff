import { randomHex, replaceFile } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { HASH_DIGITS } from "../../core/hash.ts";
import { runProcess } from "../../core/process.ts";
import type { Program } from "../../core/program.ts";
import { DAY, SECOND } from "../../core/time.ts";
import { type DraftWithEvidence, waitingAgentDrafts } from "../../drafts/written/examine.ts";
import { saveProposal } from "../../drafts/written/proposals.ts";
import { secondReadingFields } from "../../drafts/written/second_reading.ts";
import { verdictIn } from "../../drafts/written/verdict.ts";
import { approve } from "../../mail/handle/approve.ts";
import { writtenAt } from "../../mail/landing/written_at.ts";
import { search } from "../../mail/read/search.ts";
import { type ConversationStatuses, showThread } from "../../mail/read/thread.ts";
import { renderLetter, replyKeys } from "../../mail/send/letter.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Digest } from "../../sweeper/digest/types.ts";
import type { CommandStyle } from "../../sweeper/digest/wording.ts";
import { liveDigest } from "../../sweeper/live_digest.ts";
import { sweep } from "../../sweeper/supervisor.ts";
import { gitIfAny } from "../../workspace/git/command.ts";
import { openState } from "../../workspace/state/open_state.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { writeSampleMail } from "./sample_mail.ts";

export interface DemoRequest {
  program: Program;
  /** The PATH on which to find git. */
  path?: string;
  /** Returns the text of a script that runs coord on the demo in `folder`. */
  launcher: (folder: string) => string;
  clock: () => number;
}

/** Runs some commands of git. Without git, the board shows the trees as unknown. */
async function runScript(folder: string, script: string, path: string = ""): Promise<void> {
  const commit =
    `commit() { git add -A && git -c user.name=demo -c user.email=demo@example.invalid commit -qm "$1"; }`;
  const env = { PATH: path, GIT_CONFIG_NOSYSTEM: "1" };
  await runProcess(["/bin/sh", "-c", `${commit}; ${script}`], {
    cwd: folder,
    env,
    timeout: 10 * SECOND,
  });
}

const START_EACH = `for repo in *; do (cd "$repo" && git init -q -b main && commit Start); done`;
const WORK_ON_A_BRANCH =
  `git checkout -qb refund-page && echo "Refunds take 5 days." >refunds.md && commit "Add a page on refunds"`;

/** A request that is approved, and then answered "Done" from a branch that nobody merges. */
async function playUnlandedWork(workspace: Workspace, docs: string): Promise<void> {
  const reference = messageId(
    await send(workspace, { mailbox: "billing" }, {
      to: "docs",
      kind: "question",
      subject: "Please add a page on refunds",
      body: "Support answers this by hand each day.",
    }),
  );
  await approve({ ...workspace, hasTerminal: true, confirm: () => true }, undefined, { reference });
  await runScript(docs, WORK_ON_A_BRANCH, workspace.searchPath);
  await reply(workspace, { folder: docs }, { reference, body: "Done, and published." });
  await runScript(docs, "git checkout -q main", workspace.searchPath);
}

const SAMPLE_ANSWER = "By cursor. Pass one response's next_cursor as ?cursor= in the next. " +
  "A page holds 50 orders unless you give ?limit= (orders.ts:1-3).";

const SAMPLE_VERDICT = "Orders are served as pages, and nothing exports them (orders.ts:1).\n" +
  "NEEDS CHANGE: add GET /v2/orders.csv";

const DISPUTED_ANSWER =
  "They already do. Each webhook has an Idempotency-Key, which is the event's id (webhooks.ts:2).";
const SAMPLE_OBJECTION =
  "The asker's case is a retry, and retry() makes a new key each time (webhooks.ts:6).";

/**
 * Saves a sample draft, as `propose` would, for the question that contains `word`. No agent is run.
 */
function draftSample(
  workspace: Workspace,
  checkout: string,
  word: string,
  body: string,
  objection?: string,
): void {
  const { root, state, clock } = workspace;
  const [question] = search(root, { now: clock(), words: [word] }).messages;
  const verdict = verdictIn(body, () => undefined)?.kind;
  const notes = {
    ...verdict && { outcome: "declined", verdict },
    "draft-id": randomHex(HASH_DIGITS),
    "drafted-by": "nobody (a sample)",
    checkout,
    ...writtenAt(gitIfAny(workspace, checkout)),
    ...secondReadingFields(objection ? { result: "objects", objection } : undefined),
  };
  const letter = {
    ...replyKeys(question),
    from: "api",
    to: question.header.from!,
    body,
    replyExpected: false,
    notes,
  };
  openState(state, root);
  saveProposal(state, messageId(question), renderLetter(root, letter, clock()));
}

/**
 * Writes sample mail to a temporary folder, and sweeps it. The folder is kept, so that the person
 * can try commands on it.
 */
export async function runDemo(
  request: DemoRequest,
): Promise<
  {
    folder: string;
    digest: Digest;
    style: CommandStyle;
    thread: ConversationStatuses;
    drafts: DraftWithEvidence[];
  }
> {
  const { program, path, launcher, clock } = request;
  const folder = attempt(
    "create a temporary folder",
    () => Deno.makeTempDirSync({ prefix: "coord-" }),
  );
  const workspace = {
    root: `${folder}/mail`,
    state: `${folder}/state`,
    settings: {},
    searchPath: path,
    clock,
    warn() {},
  };
  writeSampleMail(workspace.root, { checkouts: `${folder}/src`, now: clock() });
  await runScript(`${folder}/src`, START_EACH, path);
  await playUnlandedWork(workspace, `${folder}/src/docs`);
  draftSample(workspace, `${folder}/src/api`, "paginated", SAMPLE_ANSWER);
  draftSample(workspace, `${folder}/src/api`, "CSV", SAMPLE_VERDICT);
  draftSample(workspace, `${folder}/src/api`, "idempotency", DISPUTED_ANSWER, SAMPLE_OBJECTION);
  replaceFile(`${folder}/config.yaml`, "# The demo runs on the default settings.\n");
  replaceFile(`${folder}/coord`, launcher(folder), { mode: 0o700 });
  const style = { program: shellWord(`${folder}/coord`) };
  const { digest, errors } = await sweep(workspace, { program, style, announce() {} });
  if (digest === undefined) throw errors[0];
  const thread = showThread(workspace, { folder }, { reference: digest.answers.items[0].id });
  const { unlanded } = liveDigest(workspace, { since: DAY });
  return {
    folder,
    digest: { ...digest, unlanded },
    style,
    thread,
    drafts: waitingAgentDrafts(workspace),
  };
}

import { randomHex, replaceFile } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { HASH_DIGITS } from "../../core/hash.ts";
import { runProcess } from "../../core/process.ts";
import type { Program } from "../../core/program.ts";
import { SECOND } from "../../core/time.ts";
import { type DraftWithEvidence, waitingAgentDrafts } from "../../drafts/written/examine.ts";
import { saveProposal } from "../../drafts/written/proposals.ts";
import { secondReadingFields } from "../../drafts/written/second_reading.ts";
import { verdictIn } from "../../drafts/written/verdict.ts";
import { search } from "../../mail/read/search.ts";
import { type ConversationStatuses, showThread } from "../../mail/read/thread.ts";
import { renderLetter, replyKeys } from "../../mail/send/letter.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Digest } from "../../sweeper/digest/types.ts";
import type { CommandStyle } from "../../sweeper/digest/wording.ts";
import { sweep } from "../../sweeper/supervisor.ts";
import { headAround } from "../../workspace/git/head.ts";
import { openState } from "../../workspace/state/open_state.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { writeSampleMail } from "./sample_mail.ts";

export interface DemoRequest {
  program: Program;
  /** Where git is found. */
  path?: string;
  /** A script that runs coord on the demo in this folder. */
  launcher: (folder: string) => string;
  clock: () => number;
}

/** Makes the sample checkouts real, for the board. Without git, it shows their trees as unknown. */
async function commitCheckouts(folder: string, path: string = ""): Promise<void> {
  const script = `for repo in *; do (cd "$repo" && git init -q -b main && git add -A &&
    git -c user.name=demo -c user.email=demo@example.invalid commit -qm Start); done`;
  const env = { PATH: path, GIT_CONFIG_NOSYSTEM: "1" };
  await runProcess(["/bin/sh", "-c", script], { cwd: folder, env, timeout: 10 * SECOND });
}

const SAMPLE_ANSWER = "By cursor. Pass one response's next_cursor as ?cursor= in the next. " +
  "A page holds 50 orders unless you give ?limit= (orders.ts:1-3).";

const SAMPLE_VERDICT = "Orders are served as pages, and nothing exports them (orders.ts:1).\n" +
  "NEEDS CHANGE: add GET /v2/orders.csv";

const DISPUTED_ANSWER =
  "They already do. Each webhook has an Idempotency-Key, which is the event's id (webhooks.ts:2).";
const SAMPLE_OBJECTION =
  "The asker's case is a retry, and retry() makes a new key each time (webhooks.ts:6).";

/** Leaves what `propose` would for the question that holds a word. No agent is run. */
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
    ...headAround(workspace, checkout),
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

/** A real sweep of sample mail, in a temporary folder that stays. */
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
  await commitCheckouts(`${folder}/src`, path);
  draftSample(workspace, `${folder}/src/api`, "paginated", SAMPLE_ANSWER);
  draftSample(workspace, `${folder}/src/api`, "CSV", SAMPLE_VERDICT);
  draftSample(workspace, `${folder}/src/api`, "idempotency", DISPUTED_ANSWER, SAMPLE_OBJECTION);
  replaceFile(`${folder}/config.yaml`, "# The demo runs on the default settings.\n");
  replaceFile(`${folder}/coord`, launcher(folder), { mode: 0o700 });
  const style = { program: shellWord(`${folder}/coord`) };
  const { digest, errors } = await sweep(workspace, { program, style, announce() {} });
  if (digest === undefined) throw errors[0];
  const thread = showThread(workspace, { folder }, { reference: digest.answers.items[0].id });
  return { folder, digest, style, thread, drafts: waitingAgentDrafts(workspace) };
}

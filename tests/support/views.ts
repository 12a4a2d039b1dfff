// What each view says of the questions, in words that can be held against a model.
import assert from "node:assert/strict";
import { MCP_TOOLS } from "../../agents/mcp/tools.ts";
import { workspaceStats } from "../../count/stats.ts";
import { planDrafts } from "../../drafts/acknowledgements/plan.ts";
import { readQueue } from "../../drafts/acknowledgements/queue.ts";
import { workspaceBoard } from "../../mail/board/board.ts";
import { readInbox } from "../../mail/read/inbox.ts";
import { searchMail } from "../../mail/read/search.ts";
import { listSent } from "../../mail/read/sent.ts";
import { showMessage } from "../../mail/read/show.ts";
import { showThread } from "../../mail/read/thread.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, readBody } from "../../mailbox/message.ts";
import { inboxesIn } from "../../mailbox/scan.ts";
import { circumstancesOf, readAllMail } from "../../questions/from_history.ts";
import { scan, threadsIn } from "../../questions/from_inboxes.ts";
import { stateWord } from "../../questions/wording.ts";
import { liveDigest } from "../../sweeper/live_digest.ts";
import { DEFAULT_POLICY } from "../../workspace/settings/policy.ts";
import { triageQuestions, waitFor } from "./use_cases.ts";
import { DAY } from "./world.ts";

const idsOf = (messages) => messages.map(messageId).sort();
const tool = async (world, name, mailbox, input = {}) =>
  (await MCP_TOOLS[name].run(world.workspace, { mailbox }, input, {})).join("\n");

/** By `show`: the id that a message has now, its holder, and the facts of its thread. */
export function observed(world, firstId) {
  let shown = showMessage(world.workspace, {}, firstId);
  while (shown.copy) shown = showMessage(world.workspace, {}, messageId(shown.copy));
  const { message, state, waitsOn, thread } = shown;
  const textOf = (one) => one && readBody(world.root, one).value.text.trim();
  return {
    id: messageId(message),
    holder: message.mailbox,
    folder: message.folder,
    state,
    waitsOn,
    isAuthorised: thread?.isAuthorised === true,
    isApproved: thread?.approval !== undefined,
    answer: state === "answered" ? textOf(thread.answer) : undefined,
    followUpTexts: thread?.followUps.filter((one) => !isDebt(one)).map(textOf),
    due: thread?.due,
  };
}

function assertDepthsAgree({ root, workspace }, open) {
  const circumstances = circumstancesOf(workspace);
  const quick = threadsIn(scan(root, { now: circumstances.now, state: workspace.state }));
  const deep = readAllMail(root, circumstances).threads;
  for (const { id, wasCut } of open) {
    const [first, second] = [quick, deep].map((threads) => {
      const { state, waitsOn, isAuthorised, lastFollowUp, due } = threads.threadOf(
        threads.find(id),
      );
      // A follow-up that a crash has parted from its request is not seen from the inboxes:
      // docs/formats.md.
      return [state, waitsOn, Boolean(isAuthorised), !wasCut && [lastFollowUp?.file, due]];
    });
    assert.deepEqual(first, second, "the two depths of reading");
  }
}

/**
 * Holds every other view to `requests`, each of which is an `observed` with its `firstId` and
 * `asker`.
 */
export async function assertViewsAgree(world, requests, mailboxes) {
  const questions = requests.filter(({ kind }) => kind === "question");
  const open = requests.filter(({ isOpen }) => isOpen);
  assertDepthsAgree(world, open);
  const { workspace, root, state } = world;
  const inState = (...states) => questions.filter((one) => states.includes(one.state));
  const owed = inState("waiting", "snoozed", "approved");
  const ids = (some) => some.map(({ id }) => id).sort();
  const heldBy = (mailbox) => owed.filter(({ holder }) => holder === mailbox);

  const digest = liveDigest(workspace, { since: DAY, all: true });
  const waits = digest.mailboxes.flatMap(({ waiting }) =>
    waiting.flatMap((one) => [one, ...one.others])
  );
  assert.deepEqual(ids([...waits, ...digest.for_you.items]), ids(inState("waiting")), "digest");
  const late = open.filter(({ due }) => due < Date.now());
  // A follow-up that a crash has parted from its question is not seen from the inboxes:
  // docs/formats.md.
  if (!open.some(({ wasCut }) => wasCut)) {
    assert.equal(digest.totals.past_due, late.length, "the digest's deadlines");
  }
  assert.deepEqual(
    ids(digest.approved.items),
    ids(open.filter(({ isApproved }) => isApproved)),
    "digest's approvals",
  );
  assert.deepEqual(
    ids(digest.snoozed.items),
    ids(open.filter(({ state }) => state === "snoozed")),
    "digest's snoozes",
  );
  assert.deepEqual(
    idsOf(triageQuestions(workspace).map(({ message }) => message)),
    ids(open.filter(({ waitsOn }) => waitsOn === "person" || waitsOn === "asker")),
    "triage",
  );
  const found = searchMail(workspace, undefined, { owed: true }).statuses;
  assert.deepEqual(idsOf(found.map(({ message }) => message)), ids(owed), "search --owed");

  const figures = workspaceStats(workspace);
  assert.deepEqual(
    [figures.open, figures.answered, figures.closed_unanswered, figures.retracted, figures.unknown],
    [owed, ...["answered", "closed", "retracted", "unknown"].map((one) => inState(one))]
      .map(({ length }) => length),
    "stats",
  );

  const mail = scan(root, { now: Date.now(), state });
  const { stage } = planDrafts(mail, readQueue(state), {
    ...DEFAULT_POLICY,
    ackAfter: 0,
    deadLetterAfter: 0,
  });
  for (const { message, action } of stage) {
    const about = owed.find(({ id }) => id === message);
    assert.equal(action === "snoozed" ? "snoozed" : "waiting", about?.state, "the draft plan");
  }

  for (const { name, debt } of (await workspaceBoard(workspace, { env: {} })).repositories) {
    assert.equal(debt, heldBy(name).length, "board");
  }
  for (const mailbox of mailboxes) {
    const expected = ids(heldBy(mailbox));
    assert.deepEqual(
      idsOf(readInbox(workspace, { mailbox }).messages.filter(isDebt)),
      expected,
      "inbox",
    );
    const listed =
      (await tool(world, "inbox", mailbox)).match(/(?<=^\[)\w+(?=\] reply expected)/gm) ?? [];
    assert.deepEqual(listed.sort(), expected, "MCP's inbox");
    const own = inboxesIn(mail).find(({ name }) => name === mailbox)?.messages ?? [];
    assert.deepEqual(idsOf(own.filter(isDebt)), expected, "the briefing");
  }

  const searched = searchMail(workspace, undefined, {}).statuses;
  for (const { id, firstId, asker, state, waitsOn, answer, kind } of requests) {
    const stateIn = (statuses) => statuses.find(({ message }) => messageId(message) === id)?.state;
    const answerOf = ({ thread }) =>
      kind === "question" && thread.answer
        ? readBody(root, thread.answer).value.text.trim()
        : undefined;
    const sent = listSent(workspace, { mailbox: asker }, { all: true }).statuses
      .find(({ message }) => messageId(message) === id);
    assert.deepEqual(
      [sent.state, sent.waitsOn, answerOf(sent)],
      [state, waitsOn, answer],
      "sent",
    );
    assert.match(
      await tool(world, "sent", asker, { all: true }),
      new RegExp(`^\\[${id}\\].*, ${stateWord(state)}`, "m"),
    );
    assert.equal(stateIn(searched), state, "search");
    const { statuses } = showThread(workspace, {}, { reference: firstId });
    assert.equal(stateIn(statuses), state, "thread");
    const waited = await waitFor(workspace, {}, { reference: firstId, timeout: 0 });
    assert.deepEqual(
      [waited.state, answerOf(waited)],
      [state, answer],
      "wait",
    );
  }
}

// The life of a question from web to api, through the real command line.
import assert from "node:assert/strict";
import { release } from "../drafts/decide.ts";
import { waitingDrafts } from "../drafts/waiting.ts";
import { forward } from "../mail/handle/forward.ts";
import { retire } from "../mail/mailboxes/retire.ts";
import { reply } from "../mail/send/reply.ts";
import { send } from "../mail/send/send.ts";
import { scan } from "../questions/from_inboxes.ts";
import { contextOf } from "./support/hooks.ts";
import { waitFor, worldWithDraft } from "./support/use_cases.ts";
import { assertRefused, DAY, sleep, World } from "./support/world.ts";

function asked() {
  const world = new World().claim("api", "web", "docs");
  const say = async (from, id, text) =>
    (await world.ok(`send --from ${from} --reply-to ${id} --message ${text}`)).trim();
  const stateOf = async (id, from = "web") =>
    (await world.json(`sent --all --from ${from}`)).find((one) => one.id === id)?.state;
  const forwardTo = async (id, to) =>
    (await world.ok(`forward ${id} --to ${to}`)).match(/, as (\w+)/)[1];
  const question = world.mail("api");
  return Object.assign(world, { question, q: question.id, say, stateOf, forwardTo });
}

Deno.test("after a reopening, wait and sent look for the next answer, even in the same words", async () => {
  using world = asked();
  const { q } = world;
  await world.say("api", q, "wrong");
  for (const _ of ["new words", "the same again"]) {
    await world.ok(`reopen ${q}`);
    assertRefused(await world.run(`wait ${q} --timeout 1s`), 1, /still waiting/);
    const right = await world.say("api", q, "right");
    assert.equal((await world.json(`wait ${q}`)).id, right);
    assert.equal((await world.json("sent --all --from web"))[0].answer, right);
  }
});

for (const isForwarded of [false, true]) {
  Deno.test(`retracting an answer${isForwarded ? " that was forwarded" : ""} makes its question owed again`, async () => {
    using world = asked();
    const { q } = world;
    const answer = await world.say("api", q, "wrong");
    if (isForwarded) await world.forwardTo(answer, "docs");
    assert.match(
      await world.ok(`retract ${answer} --from api`),
      new RegExp(`api owes an answer to ${q} again`),
    );
    assert.match(await world.ok("digest"), /1 reply owed/);
    assert.match(
      await world.ok(`thread ${q}`),
      new RegExp(`^${answer} +answer to web.*retracted`, "m"),
    );
    assert.match(await world.ok("search wrong"), new RegExp(`^${answer}.*retracted`, "m"));
    assert.equal((await world.json(`show ${answer}`)).retracted, true);
    assertRefused(await world.run(`wait ${q} --timeout 1s`), 1, /still waiting/);
  });
}

Deno.test("a follow-up is shown with its question, goes with it, ends with it and returns with it", async () => {
  using world = asked();
  const { q } = world;
  world.mail("api", { age: DAY, subject: "Another" });
  await world.say("web", q, "CORRECTION");
  const last = async () => (await world.json(`show ${copy}`)).reply_to;
  assert.match(await world.ok("inbox --repo api"), /A question.*CORRECTION.*Another/s);
  assert.match(await world.ok(`show ${q}`), /CORRECTION/);
  const copy = await world.forwardTo(q, "docs");
  assert.match(await world.ok("inbox --repo docs"), /A question.*follow-up.*CORRECTION/s);
  assert.equal(world.files("api").length, 1);
  for (
    const end of [
      `done ${await last()} --repo docs`,
      `retract ${q} --from web`,
      `send --from docs --reply-to ${await last()} --message yes`,
    ]
  ) {
    await world.ok(end);
    assert.deepEqual(world.files("docs"), [], end);
    await world.ok(`reopen ${copy}`);
    assert.equal(world.files("docs").length, 2);
  }
});

Deno.test("a reply to a follow-up, or to a question that was forwarded, answers the question", async () => {
  for (const route of ["follow-up", "forward"]) {
    using world = asked();
    const { q } = world;
    const followUp = await world.say("web", q, "more");
    if (route === "forward") await world.forwardTo(q, "docs");
    const { err } = await world.run(`send --from api --reply-to ${followUp} --message 8443`);
    assert.match(err, route === "forward" ? /had been forwarded to docs/ : /^$/);
    assert.equal((await world.json(`wait ${q} --timeout 1s`)).body, "8443\n");
    assert.equal(await world.ok("count"), "web\t1\t0\t-\n");
  }
});

Deno.test("whichever of a reply and a forward comes first, the question ends answered", async () => {
  for (const delay of [0, 0, 15, 15]) {
    using world = asked();
    const { q, workspace } = world;
    const [, forwarded] = await Promise.allSettled([
      sleep(delay).then(() => reply(workspace, { mailbox: "api" }, { reference: q, body: "8443" })),
      sleep(5).then(() => forward(workspace, undefined, { reference: q, to: "docs" })),
    ]);
    if (forwarded.reason) assert.match(forwarded.reason.message, /it was answered by/);
    assert.equal(await world.ok("count"), "web\t1\t0\t-\n");
    assert.equal((await waitFor(workspace, {}, { reference: q, timeout: 0 })).state, "answered");
  }
});

Deno.test("a snooze shows in every view, gives way to a follow-up, and ends with its question", async () => {
  using world = asked();
  const { q } = world;
  const snoozeIt = () => world.ok(`snooze ${q} --until 3d`);
  await world.say("web", q, "before");
  await snoozeIt();
  for (const view of ["inbox --repo api", `show ${q}`, `thread ${q}`]) {
    assert.match(await world.ok(view), /snoozed until 20/);
  }
  const urgent = await world.say("web", q, "urgent");
  assert.deepEqual((await world.json("digest")).returned.items.map(({ id }) => id), [q]);
  await snoozeIt();
  assert.equal(await world.stateOf(q), "snoozed");
  // As an agent in a sandbox does it, with no way to change the snoozes.
  const sandbox = { env: { COORD_STATE_DIR: "/proc/none" } };
  await sleep(1100);
  await world.ok(`done ${urgent} --repo api`, sandbox);
  await world.ok(`reopen ${q}`, sandbox);
  assert.equal(await world.stateOf(q), "waiting");
});

Deno.test("a question that is answered and not yet archived is owed nowhere, and gets no draft", async () => {
  using world = asked();
  const { q, question } = world;
  const answer = await world.say("api", q, "8443");
  Deno.renameSync(`${world.root}/api/archive/${question.file}`, question.path);
  const { totals, drafts, skipped } = await world.json("sweep");
  assert.deepEqual([totals.debt, drafts.staged, await world.stateOf(q)], [0, 0, "answered"]);
  assert.match(skipped[0].reason, new RegExp(`"coord done ${q} --repo api" finishes`));
  assert.deepEqual((await world.json("inbox --repo api")).messages, []);
  await world.ok(`done ${answer} --repo web`);
  assert.deepEqual(world.files("api"), [], "reading the answer finishes that first");
});

Deno.test("sent and stats agree on a Re: reply, and on a question retracted and then answered", async () => {
  using world = asked();
  world.archive(world.question);
  world.mail("web", { from: "api", subject: "Re: A question", age: DAY, "reply-expected": "no" });
  const second = world.mail("api", { subject: "Second" }).id;
  await world.ok(`retract ${second} --from web`);
  await world.say("api", second, "late");
  const { answered, retracted, unknown } = await world.json("stats");
  assert.deepEqual([await world.stateOf(world.q), await world.stateOf(second)], [
    "answered",
    "retracted",
  ]);
  assert.deepEqual([answered, retracted, unknown], [1, 1, 0]);
});

const ENDINGS = {
  "answered by": (q) => `send --from api --reply-to ${q} --message first`,
  "closed without an answer": (q) => `done ${q} --repo api`,
  "retracted": (q) => `retract ${q} --from web`,
};

for (const [words, end] of Object.entries(ENDINGS)) {
  Deno.test(`every act on a question that was ${words} says so`, async () => {
    using world = asked();
    const { q } = world;
    await world.ok(end(q));
    assert.doesNotMatch(await world.ok(`show ${q}`), /reply expected|Reply:/);
    const acts = [
      `show ${q}`,
      `done ${q} --repo api`,
      `forward ${q} --to docs`,
      `snooze ${q} --until 1d`,
      `snooze ${q} --clear`,
      `retract ${q} --from web`,
      `send --from web --reply-to ${q} --message more`,
      `send --from api --reply-to ${q} --message second`,
    ];
    for (const act of acts) {
      const { out, err } = await world.run(act);
      assert.ok((out + err).includes(words), `${act}: ${out}${err}`);
    }
  });
}

Deno.test("mail whose addressee is retired while its body is read goes to the successor", async () => {
  using world = asked();
  const body = async () => (await world.ok("mailbox retire api --to docs"), "slow");
  const { mailbox } = await send(world.workspace, { mailbox: "web" }, {
    to: "api",
    subject: "s",
    body,
    kind: "question",
  });
  assert.deepEqual([mailbox, world.files("api")], ["docs", []]);
  assert.match(world.warnings[0], /api was retired meanwhile/);
});

Deno.test("a successor never owes itself, and of two crossing retirements one is refused", async () => {
  using world = asked();
  assert.match(
    await world.ok("mailbox retire api --to web"),
    new RegExp(`Closed what web itself had asked.*${world.q}`, "s"),
  );
  assert.equal(await world.ok("count"), "");
  const outcomes = await Promise.allSettled(
    [["web", "docs"], ["docs", "web"]].map(([mailbox, to]) =>
      retire(world.workspace, { mailbox, to })
    ),
  );
  assert.deepEqual(outcomes.map(({ status }) => status), ["fulfilled", "rejected"]);
});

Deno.test("a successor lists, follows up and retracts the retired mailbox's questions", async () => {
  using world = asked();
  const { q } = world;
  await world.ok("mailbox retire web --to docs");
  assert.equal(await world.stateOf(q, "docs"), "waiting");
  await world.say("docs", q, "more");
  assert.equal(world.files("api").length, 2);
  await world.ok(`retract ${q} --from docs`);
  assert.deepEqual([world.files("api"), await world.stateOf(q, "docs")], [[], "retracted"]);
});

Deno.test("a stale draft waits for nobody's yes, and no_drafts stops one that is on the screen", async () => {
  using world = await worldWithDraft();
  const drafts = waitingDrafts(world.workspace);
  world.settings("no_drafts: [api]\n");
  await assert.rejects(
    release({ ...world.workspace, hasTerminal: true }, drafts),
    /no_drafts lists the mailbox or the sender/,
  );
  assert.deepEqual(world.files("web"), []);
  assert.doesNotMatch(await contextOf(world, await world.repo("api")), /draft/);
  world.settings("");
  const told = async () =>
    await world.ok("digest") + await world.ok("hook session-start --summary-only");
  assert.match(await told(), /1 waiting for your yes.*1 draft waits/s);
  world.archive(world.message);
  assert.doesNotMatch(await told(), /your yes|draft wait/);
});

Deno.test("a scan lists each folder once", () => {
  using world = new World().claim("api", "web");
  for (const folder of ["inbox", "orders", "orders/claimed"]) world.mail("api", { folder });
  const listed = [];
  const { readDirSync } = Deno;
  Deno.readDirSync = (path) => (listed.push(path), readDirSync(path));
  try {
    scan(world.root, { now: Date.now(), state: world.state });
  } finally {
    Deno.readDirSync = readDirSync;
  }
  assert.ok(listed.includes(`${world.root}/api/orders/claimed`));
  assert.deepEqual(listed, [...new Set(listed)]);
});

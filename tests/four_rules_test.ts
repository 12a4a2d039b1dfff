// The four rules of a thread, each through the command line. tests/slow/model_test.ts plays them at
// random.
import assert from "node:assert/strict";
import { MCP_TOOLS } from "../agents/mcp/tools.ts";
import { openingOf } from "../agents/open_agent.ts";
import { Frame } from "../cli/triage/frame.ts";
import { Session } from "../cli/triage/session.ts";
import { reject, release } from "../drafts/decide.ts";
import { readRows } from "../drafts/triage_rows.ts";
import { waitingDrafts } from "../drafts/waiting.ts";
import { workIn } from "../mail/board/work.ts";
import { approve } from "../mail/handle/approve.ts";
import { forward } from "../mail/handle/forward.ts";
import { reply } from "../mail/send/reply.ts";
import { messageId } from "../mailbox/id.ts";
import { scan, threadsIn } from "../questions/from_inboxes.ts";
import { openState } from "../workspace/state/open_state.ts";
import { readLog } from "../workspace/state/read_log.ts";
import { mayHaveNews, readTold, sessionPath } from "../workspace/state/told.ts";
import { cutShort } from "./support/failing_calls.ts";
import { contextOf, fetched } from "./support/hooks.ts";
import { AGENT, askPerson, inPerson } from "./support/person.ts";
import { proposingWorld, writtenDrafts } from "./support/proposing.ts";
import { answering, onTerminal, Terminal } from "./support/terminal.ts";
import { assertRefused, DAY, read, snapshot, World, write } from "./support/world.ts";

const mailboxes = () => new World().claim("api", "web", "docs");
const say = async (world, from, id, text, ...flags) =>
  (await world.ok(["send", "--from", from, "--reply-to", id, "--message", text, ...flags])).trim();
const askBack = (world, id) =>
  say(world, "api", id, "Which table?", "--keep-open", "--reply-expected");
const order = async (world, ...flags) =>
  (await world.ok([
    "order",
    "send",
    "--from=web",
    "--to=api",
    "--subject=s",
    "--message=m",
    ...flags,
  ])).trim();
const approveHere = (world, reference) => approve(inPerson(world), undefined, { reference });
const rowIds = (world) => readRows(world.workspace).rows.map(({ id }) => id);

async function standing(world, id) {
  const { state, waits_on } = await world.json(`show ${id}`);
  return `${state} ${waits_on}`;
}

/** A session of a mailbox that has had its briefing. Calling it gives what the news hook says. */
async function session(world, mailbox, session_id) {
  const hook = async (name, more) => {
    const out = await world.ok(`hook ${name} --repo ${mailbox}`, {
      input: JSON.stringify({ session_id, ...more }),
    });
    return out && JSON.parse(out).hookSpecificOutput.additionalContext;
  };
  await hook("session-start");
  return (more) => hook("news", more);
}

Deno.test("1: the answer to a question back is a follow-up: it is shown, ends an approval, and must be named", async () => {
  using world = mailboxes();
  const { id } = world.mail("api", { body: "Drop the table" });
  await approveHere(world, id);
  const back = await askBack(world, id);
  assert.equal(await standing(world, id), "approved asker");
  assert.match(await world.ok("sent --from web"), new RegExp(`${id}.*asked back: ${back}`));
  const stop = await world.run([
    "send",
    "--from=web",
    "--reply-to",
    back,
    "--message",
    "STOP, drop nothing",
  ]);
  assert.match(stop.err, new RegExp(`has ended the approval of ${id}`));
  assert.deepEqual([await standing(world, id), await standing(world, back)], [
    "waiting person",
    "answered nobody",
  ]);
  const { totals, approved, answers } = await world.json("digest");
  assert.deepEqual([totals.follow_ups, totals.notices, approved.count, answers.count], [
    1,
    0,
    0,
    0,
  ]);

  const dropped = await world.run(`send --from api --reply-to ${id} --message Dropped.`);
  assert.deepEqual([dropped.code, /STOP, drop nothing/.test(dropped.out)], [1, true]);
  assert.match(
    (await answering(world, `approve ${id}`, { answer: "n\n" })).flat,
    /Drop the table.*Which table\?.*STOP, drop nothing.*Tell the agent/,
  );
  await say(world, "api", stop.out.trim(), "Kept.");
  assert.deepEqual([(await world.json(`wait ${id}`)).body, world.files("api")], ["Kept.\n", []]);
});

Deno.test("1: the person who has asked back is shown the answer, which has no row of its own", async () => {
  using world = mailboxes();
  const id = await askPerson(world);
  const request = { reference: id, body: "Which table?", keepOpen: true, replyExpected: true };
  const back = messageId((await reply(inPerson(world), { mailbox: "@human" }, request)).reply);
  assert.deepEqual(rowIds(world), [id, back]);
  await say(world, "web", back, "STOP, it is production");
  assert.deepEqual([rowIds(world), (await world.json("digest")).to_read.count], [[id], 0]);
  assert.match(
    (await answering(world, `send --reply-to ${id} --choice 2`)).flat,
    /Ship\?.*Which table\?.*STOP, it is production.*Send it\?/,
  );
  assert.deepEqual([(await world.json(`wait ${id}`)).confirmed, world.files("_human")], [true, []]);
});

Deno.test("1: the answer to a question back goes to whoever holds the request now, and ends a snooze", async () => {
  using world = mailboxes();
  const { id } = world.mail("api");
  const back = await askBack(world, id);
  await world.ok(`forward ${id} --to docs`);
  const [{ id: copy }] = (await world.json("inbox --repo docs")).messages;
  assert.equal(await standing(world, copy), "waiting asker");
  await world.ok(`snooze ${copy} --until 3d`);
  await say(world, "web", back, "scratch", "--reply-expected");
  assert.deepEqual(
    (await world.json("inbox --repo docs")).messages.map(({ role, waits_on }) => [role, waits_on]),
    [
      ["reply expected", "person"],
      ["follow-up", "person"],
    ],
  );
  assert.equal((await world.json(`wait ${back}`)).body, "scratch\n");
});

Deno.test("1: whatever the asker writes outdates a draft, even a file of another program", async () => {
  for (const header of [{ "reply-expected": "no" }, {}]) {
    using world = await proposingWorld();
    const { id } = world.question;
    const interim = await say(world, "api", id, "Looking", "--keep-open");
    await world.ok("propose --all --yes");
    await approveHere(world, id);
    world.mail("api", { age: 0, "in-reply-to": interim, body: "STOP", ...header });
    assert.deepEqual([await standing(world, id), (await writtenDrafts(world))[0].status], [
      "waiting person",
      "outdated",
    ]);
    assert.equal((await world.json("digest")).approved.count, 0);
  }
});

Deno.test("1: a yes is refused if any message has joined the thread meanwhile, even a held one", async () => {
  const arrivals = {
    "held follow-up": (world, id) => say(world, "web", id, "STOP", "--draft"),
    "held answer": (world, id) => say(world, "api", id, "Done", "--draft"),
    "question back": askBack,
  };
  const acts = [
    (id) => `approve ${id}`,
    (id) => `send --reply-to ${id} --message yes`,
    (id) => `done ${id}`,
  ];
  for (const [name, arrive] of Object.entries(arrivals)) {
    for (const act of acts) {
      using world = mailboxes();
      const { id } = world.mail("api");
      const last = await say(world, "web", id, "more");
      const { flat, code } = await answering(world, act(id), {
        meanwhile: () => arrive(world, last),
      });
      assert.match(flat, /changed since it was shown/, `${name}, ${act(id)}`);
      assert.deepEqual([code, (await world.json(`show ${id}`)).state], [1, "waiting"]);
    }
  }
});

Deno.test("1: a held answer to a question back keeps the request from being answered", async () => {
  using world = mailboxes();
  const { id } = world.mail("api");
  const held = await say(world, "web", await askBack(world, id), "STOP", "--draft");
  assertRefused(
    await world.run(`send --from api --reply-to ${id} --message Dropped`),
    1,
    new RegExp(`is held.*${held}`),
  );
  await answering(world, `drafts release ${held}`);
  assert.equal((await world.json(`show ${id}`)).reply_to, held);
});

Deno.test("2: in an ended thread, a program must say whether it asks again or sends a notice", async () => {
  using world = mailboxes();
  const { id } = world.mail("api", { body: "Enforce the limit" });
  const done = await say(world, "api", id, "Done");
  const before = snapshot(world.root);
  for (const named of [done, id]) {
    const refused = await world.run(`send --from web --reply-to ${named} --message wrong`, {
      env: AGENT,
    });
    assertRefused(
      refused,
      2,
      /has ended.*--reply-expected.*--no-reply-expected.*thanks need no message.*coord done/,
    );
  }
  await assert.rejects(
    async () =>
      await MCP_TOOLS.reply.run(
        world.workspace,
        { mailbox: "web" },
        { id: done, message: "wrong" },
        {},
      ),
    /has ended/,
  );
  assertRefused(
    await world.run(`send --from web --reply-to ${done} --message m --no-reply-expected --due 2h`),
    2,
    /deadline/,
  );
  assert.deepEqual(snapshot(world.root), before);

  const notice = await say(world, "web", done, "For the record", "--no-reply-expected");
  assert.deepEqual([(await world.json(`show ${notice}`)).role, rowIds(world), world.files("web")], [
    "notice",
    [],
    [],
  ]);
  const again = await say(world, "web", done, "This is NOT done", "--reply-expected");
  assert.deepEqual([await standing(world, again), rowIds(world)], ["waiting person", [again]]);
  assert.match(await world.ok("digest"), /^1 reply owed/);
  const screen = new Frame(new Session(inPerson(world), {}, {}), { program: "coord" })
    .lines({ name: "list" }, { width: 80, height: 30, colour: false }).join("\n");
  assert.match(
    screen,
    /Earlier question from web.*Enforce the limit.*Earlier answer from api.*Done.*This is NOT done/s,
  );
  await say(world, "api", again, "Now it is");
  assert.equal((await world.json(`wait ${again}`)).body, "Now it is\n");
  assert.match(await world.ok(`wait ${id}`), /gone on.*This is NOT done.*Now it is/s);
});

Deno.test("2: a person is asked what their message means, and two noes send nothing", async () => {
  for (const [answers, roles] of [["y", ["reply expected"]], ["ny", ["notice"]], ["nn", []]]) {
    using world = mailboxes();
    const done = await say(world, "api", world.mail("api").id, "Done");
    const terminal = new Terminal(world, `send --from web --reply-to ${done} --message wrong`);
    for (const [i, answer] of [...answers].entries()) {
      await terminal.expect([/Done.*wrong.*Ask again.*\[y\/N\] /s, /as a notice.*\[y\/N\] /s][i]);
      await terminal.type(`${answer}\n`);
    }
    await terminal.finish();
    assert.deepEqual(
      (await world.json("inbox --repo api")).messages.map(({ role }) => role),
      roles,
    );
  }
});

Deno.test("2: the asker's reopen advises asking again, and that works", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await say(world, "api", id, "Done");
  const { err } = await world.run(`reopen ${id}`, { cwd: world.web, env: AGENT });
  await world.ok(`${err.match(/"coord (send [^"]*)"/)[1]} --message wrong`, {
    cwd: world.web,
    env: AGENT,
  });
  assert.equal((await world.json("digest")).totals.debt, 1);
});

Deno.test("3: a session is told of a retracted answer, whether a hook or a wait had shown it", async () => {
  using world = mailboxes();
  const id = await askPerson(world);
  const [told, waited] = [await session(world, "web", "a"), await session(world, "web", "b")];
  const yes = messageId(
    (await reply(inPerson(world), { mailbox: "@human" }, { reference: id, body: "", choice: 1 }))
      .reply,
  );
  assert.match(await told(), new RegExp(`${yes}: answer from the user, confirmed`));
  await onTerminal(world, `retract ${yes}`);
  for (const news of [told, waited]) {
    assert.deepEqual([await news(), await news()], [
      `coord: ${yes} has been retracted, so do not act on that answer.`,
      "",
    ]);
  }
  world.mail("web", { from: "@human", "in-reply-to": id, "reply-expected": "no" });
  assert.match(await told(), /answer from @human, unconfirmed/);
});

Deno.test("3: of two sessions, the one that did not act is told", async () => {
  const cases = {
    answered: (
      id,
    ) => [
      `send --from api --reply-to ${id} --message Done`,
      /was answered by \w+, so stop any work on it/,
    ],
    closed: (
      id,
    ) => [`done ${id} --repo api`, /no longer approved, so stop that work: it was closed/],
  };
  for (const act of Object.values(cases)) {
    using world = mailboxes();
    const { id } = world.mail("api");
    await approveHere(world, id);
    const [first, second] = [await session(world, "api", "a"), await session(world, "api", "b")];
    const [line, expected] = act(id);
    const call = {
      tool_name: "Bash",
      tool_input: { command: `coord ${line}` },
      tool_response: await world.ok(line),
    };
    assert.equal(await first(call), "");
    assert.match(
      await second({ tool_name: "Bash", tool_input: { command: `echo ${id} done` } }),
      expected,
    );
  }
});

Deno.test("3: a session is told of an archived answer, a taken order, a retraction and its own closed question", async () => {
  using world = mailboxes();
  const [answered, closed] = [1, 2].map(() => world.mail("web", { from: "api" }).id);
  const answer = await say(world, "web", answered, "8443");
  const [asked, ordered] = [world.mail("api").id, await order(world)];
  const news = await session(world, "api", "a");
  for (
    const [line, expected] of [
      [`done ${answer} --repo api`, `${answer} has been archived`],
      [`order claim --repo api`, `${ordered} has been taken by another session`],
      [`retract ${asked} --from web`, `${asked} needs nothing more from you: it was retracted`],
      [`done ${closed} --repo web`, `your request ${closed} was closed without an answer`],
    ]
  ) {
    await world.ok(line);
    assert.match(await news(), new RegExp(`^coord: ${expected}[^\\n]*$`));
    assert.equal(await news(), "");
  }
});

Deno.test("3: the news hook opens no message while nothing changes", async () => {
  using world = mailboxes();
  const asked = world.mail("api");
  await approveHere(world, asked.id);
  await session(world, "api", "a");
  const { workspace } = world;
  const told = readTold(sessionPath(world.state, "a"));
  const opened = [];
  const { openSync } = Deno;
  Deno.openSync = (path, ...more) => (opened.push(path), openSync(path, ...more));
  try {
    assert.equal(mayHaveNews(workspace, told), false);
  } finally {
    Deno.openSync = openSync;
  }
  assert.deepEqual(opened, []);
  await world.ok(`snooze ${asked.id} --until 1d`);
  assert.equal(mayHaveNews(workspace, told), true);
});

Deno.test("a snooze suspends an approval in every view, and its end brings that back", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await approveHere(world, id);
  const news = await session(world, "api", "a");
  const views = async () => [
    await standing(world, id),
    (await world.json("board")).repositories[0].approved,
    (await world.json("digest")).approved.count,
    /Do it/.test(await fetched(world, world.api)),
  ];
  await world.ok(`snooze ${id} --until 3d`);
  assert.deepEqual(await views(), ["snoozed nobody", 0, 0, false]);
  assert.match(await news(), /no longer approved, so stop that work/);
  await world.ok(`snooze ${id} --clear`);
  assert.deepEqual(await views(), ["approved agent", 1, 1, true]);
  assert.match(await news(), /approved by the user/);
  await world.ok(`snooze ${id} --until 3d`);
  assert.match(await world.ok(`approve ${id} --clear`), /no longer approved/);
  assert.equal(await standing(world, id), "snoozed nobody");
  await world.ok(`snooze ${id} --clear`);
  assert.equal(await standing(world, id), "waiting person");
});

Deno.test("4: an agent's order waits on the person, and no agent is told to carry it out before their yes", async () => {
  using world = await proposingWorld();
  const id = await order(world);
  write(`${world.home}/bin/claude`, "", 0o755);
  const prompt = async () => {
    const mail = scan(world.root, { now: Date.now(), state: world.state });
    const [about] = workIn(mail, threadsIn(mail));
    const account = { home: world.home, env: { PATH: `${world.home}/bin` } };
    return (await openingOf(world.workspace, account, {
      about,
      command: { program: "coord", places: "" },
    }))
      .command.at(-1);
  };
  await world.ok(`done ${world.question.id} --repo api`);
  assert.deepEqual([await standing(world, id), rowIds(world)], ["waiting person", [id]]);
  assert.match(await world.ok("digest"), /^1 order waits for your decision.*Next: coord triage/s);
  assert.match(await prompt(), new RegExp(`\`coord inbox --deliver\`.*Leave ${id} alone`));
  assert.doesNotMatch(await prompt(), /order claim/);
  assert.match(
    await contextOf(world, world.api),
    new RegExp(`${id}: order from web.*not approved`),
  );
  assert.match(await world.ok("order claim --repo api"), /Nobody has approved this order/);
  await world.ok(`order return ${id} --repo api`);

  await answering(world, `approve ${id}`);
  assert.deepEqual([await standing(world, id), rowIds(world)], ["approved agent", []]);
  assert.match(await prompt(), new RegExp(`order claim.*${id}`));
  const claimed = await world.ok("order claim", { cwd: world.api, env: AGENT });
  assert.deepEqual([/Nobody/.test(claimed), /^Approved: .*order done/m.test(claimed)], [
    false,
    true,
  ]);
  assert.equal(await standing(world, id), "claimed agent");
  await say(world, "web", id, "Not the users table");
  assert.equal(await standing(world, id), "claimed person");
});

Deno.test("4: the person's order waits on its agent, until its file is edited or an agent follows it up", async () => {
  const changes = [
    (world, { id }) => say(world, "web", id, "And more"),
    (_, { path }) => write(path, `${read(path)}More\n`),
  ];
  for (const change of changes) {
    using world = mailboxes();
    await answering(world, "order send --from web --to api --subject s --message m");
    const [{ id }] = await world.json("order list --repo api");
    assert.deepEqual([await standing(world, id), rowIds(world)], ["waiting agent", []]);
    await change(world, await world.json(`show ${id}`));
    assert.deepEqual([await standing(world, id), rowIds(world)], ["waiting person", [id]]);
    assert.doesNotMatch(await world.ok(`show ${id}`, { env: AGENT }), /^Confirmed/m);
  }
});

Deno.test("4: an order has a deadline, is snoozed, closed, reopened and forwarded, and is never debt", async () => {
  using world = mailboxes();
  const id = await order(world, "--due=now");
  const { totals, due } = await world.json("digest");
  assert.deepEqual([totals.debt, totals.past_due, due.items[0].id], [0, 1, id]);
  for (
    const [line, expected] of [
      [`snooze ${id} --until 1d`, "snoozed nobody"],
      [`done ${id} --repo api`, "closed nobody"],
      [`reopen ${id}`, "waiting person"],
      [`order done ${id} --repo api`, "done nobody"],
      [`reopen ${id}`, "waiting person"],
      [`forward ${id} --to docs`, "forwarded person"],
    ]
  ) {
    await world.ok(line);
    assert.deepEqual([await standing(world, id), await world.ok("count")], [expected, ""], line);
  }
});

Deno.test("a question that was answered in time is not late on the board", async () => {
  using world = await proposingWorld();
  const { id } = world.mail("api", {
    age: 7 * DAY,
    due: new Date(Date.now() - 6 * DAY).toISOString(),
  });
  await say(world, "api", id, "8443");
  assert.deepEqual((await world.json("board")).repositories.map(({ due }) => due), [null, null]);
  assert.doesNotMatch(await world.ok("board"), /late/);
});

Deno.test("a rejection that is cut short at any step keeps its reason, and the draft is never sent", async () => {
  for (let cut = 1, wasCut = true; wasCut; cut++) {
    using world = mailboxes();
    const id = (await world.ok("send --from web --to api --subject s --message m --draft")).trim();
    const person = inPerson(world);
    openState(world.state, world.root);
    const rejecting = () => reject(person, waitingDrafts(person), { reason: "REASON" });
    ({ wasCut } = await cutShort(cut, rejecting));
    if (world.files("web").length > 0 && waitingDrafts(person).length > 0) {
      await assert.rejects(release(person, waitingDrafts(person)), /is rejected/);
    }
    await rejecting();
    assert.deepEqual(
      world.texts("web").map((text) => text.includes("REASON")),
      [true],
      `cut ${cut}`,
    );
    const { entries } = readLog(world);
    assert.deepEqual(
      entries.filter(({ event }) => event === "rejected").map(({ reason }) => reason),
      ["REASON"],
    );
    assert.deepEqual([world.files("api"), (await world.json("sent --all --from web"))[0].id], [
      [],
      id,
    ]);
  }
});

Deno.test("after a forward that is cut short at any step, the new addressee reads the follow-up with the question", async () => {
  let arrivals = 0;
  for (let cut = 1, wasCut = true; wasCut; cut++) {
    using world = mailboxes();
    const { id } = world.mail("api");
    await reply(world.workspace, { mailbox: "web" }, { reference: id, body: "CORRECTION" });
    ({ wasCut } = await cutShort(
      cut,
      () => forward(world.workspace, undefined, { reference: id, to: "docs" }),
    ));
    if (world.files("docs").length === 0) continue;
    arrivals++;
    assert.match(
      await world.ok("inbox --repo docs", { env: AGENT }),
      /> body.*> CORRECTION/s,
      `cut ${cut}`,
    );
  }
  assert.ok(arrivals > 3);
});

Deno.test("an inbox shows that a request was kept open, and how to ask again under an answer", async () => {
  using world = mailboxes();
  const { id } = world.mail("api");
  const interim = await say(world, "api", id, "Half done.", "--keep-open");
  assert.match(await world.ok("inbox --repo api"), new RegExp(`kept open by the reply ${interim}`));
  await world.ok(`retract ${interim} --repo api`);
  assert.doesNotMatch(await world.ok("inbox --repo api"), /kept open/);
  const answer = await say(world, "api", id, "Done.");
  assert.match(
    await world.ok("inbox --repo web"),
    new RegExp(`Ask again: .* ${answer} .*--reply-expected`),
  );
});

Deno.test("an order ends as its last act says, after a claim or a closing that was cut short", async () => {
  using world = new World().claim("api", "web");
  const order = async (subject) => {
    const id = (await world.ok(`order send --from web --to api --subject ${subject} --message m`))
      .trim();
    const { path } = await world.json(`show ${id}`);
    const linkInto = (folder) => {
      Deno.mkdirSync(`${world.root}/api/orders/${folder}`, { recursive: true });
      Deno.linkSync(path, path.replace("/orders/", `/orders/${folder}/`));
    };
    return { id, path, linkInto };
  };
  const stateOf = async ({ id }) => (await world.json(`show ${id}`)).state;

  const halfClaimed = await order("one");
  halfClaimed.linkInto("claimed");
  await world.ok(`done ${halfClaimed.id} --repo api`);
  assert.equal(await stateOf(halfClaimed), "closed");

  const halfClosed = await order("two");
  await world.ok(`done ${halfClosed.id} --repo api`);
  Deno.linkSync(halfClosed.path.replace("/orders/", "/orders/archive/"), halfClosed.path);
  await world.ok(`order done ${halfClosed.id} --repo api`);
  assert.equal(await stateOf(halfClosed), "done");
  assert.deepEqual(await world.json("order list --repo api"), []);
});

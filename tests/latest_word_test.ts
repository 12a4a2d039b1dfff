// Corrections, second answers and repeats. tests/slow/model_test.ts plays them at random.
import assert from "node:assert/strict";
import { MCP_TOOLS } from "../agents/mcp/tools.ts";
import { release } from "../drafts/decide.ts";
import { readRows } from "../drafts/triage_rows.ts";
import { approve } from "../mail/handle/approve.ts";
import { closeMail } from "../mail/handle/close.ts";
import { reply } from "../mail/send/reply.ts";
import { messageId } from "../mailbox/id.ts";
import { AGENT, askPerson, inPerson } from "./support/person.ts";
import { proposeHere } from "./support/proposing.ts";
import { answering, onTerminal } from "./support/terminal.ts";
import { refusalOf } from "./support/use_cases.ts";
import { assertRefused, DAY, MINUTE, read, snapshot, World, write } from "./support/world.ts";

const twoMailboxes = () => new World().claim("api", "web");
const say = async (world, from, id, ...more) =>
  (await world.ok(["send", "--from", from, "--reply-to", id, ...more])).trim();
const tool = async (world, name, mailbox, input) =>
  (await MCP_TOOLS[name].run({ ...world.workspace, agentMarker: "MCP" }, { mailbox }, input, {}))
    .join("\n");
const choose = (world, reference, choice) =>
  reply(inPerson(world), { mailbox: "@human" }, { reference, body: "", choice });

Deno.test("a person is shown the correction before their choice is sent, and may say no", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world, { subject: "Drop the table?", body: "The scratch one." });
  await say(world, "web", id, "--message", "Correction: it is production.");
  const before = snapshot(world.root);
  const line = `send --reply-to ${id} --choice 1`;
  const refused = await answering(world, line, { answer: "n\n" });
  assert.match(
    refused.flat,
    /scratch one.*it is production.*option 1.*Send it\?.*nothing was sent/,
  );
  assert.deepEqual([refused.code, snapshot(world.root)], [1, before]);

  const meanwhile = () => say(world, "web", id, "--message", "And it has no backup.");
  assert.match((await answering(world, line, { meanwhile })).flat, /changed since it was shown/);
  assert.deepEqual(world.files("web"), []);
  assert.match((await answering(world, line)).flat, /no backup/);
  assert.deepEqual([(await world.json(`wait ${id}`)).confirmed, world.files("_human")], [true, []]);
});

Deno.test("a program ends a question only by its last follow-up's id, which every view gives", async () => {
  const acts = {
    reply: (world, id) => world.run(`send --from api --reply-to ${id} --message 8080`),
    done: (world, id) => world.run(`done ${id} --repo api`),
  };
  for (const [name, act] of Object.entries(acts)) {
    using world = twoMailboxes();
    const { id } = world.mail("api");
    const first = await say(world, "web", id, "--message", "FIRST");
    const last = await say(world, "web", id, "--message", "SECOND");
    const before = snapshot(world.root);
    for (const [named, news] of [[id, /FIRST.*SECOND/s], [first, /^(?!.*FIRST).*SECOND/s]]) {
      const { code, out, err } = await act(world, named);
      assert.match(out, news);
      assert.deepEqual([code, err.includes(`name ${last} instead`)], [1, true]);
    }
    await assert.rejects(
      async () => await tool(world, name, "api", { id, message: "8080" }),
      new RegExp(last),
    );
    for (const line of ["done --all --repo api", "done --all --repo api --check"]) {
      assertRefused(await world.run(line), 1, new RegExp(`name ${last} instead`));
    }
    assert.deepEqual(snapshot(world.root), before);

    for (const view of [`show ${id}`, "inbox --repo api", "digest"]) {
      const suggested = [...(await world.ok(view)).matchAll(/--reply-to (\w{12})/g)];
      assert.deepEqual(suggested.filter(([, one]) => one !== last), [], view);
    }
    assert.equal((await world.json(`show ${id}`)).reply_to, last);
    assert.deepEqual([(await act(world, last)).code, world.files("api")], [0, []]);
  }
});

Deno.test("the latest choice counts in wait, sent and MCP, also when it was the first one too", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world);
  await choose(world, id, 1);
  for (const [earlier, choice] of [[1, 2], [2, 1]]) {
    await choose(world, id, choice);
    const answer = await world.json(`wait ${id}`);
    const [sent] = await world.json("sent --all --from web");
    assert.deepEqual([answer.choice, answer.confirmed], [choice, true]);
    assert.deepEqual([sent.answer, sent.earlier_answers.length], [answer.id, earlier]);
    for (
      const text of [
        await world.ok(`wait ${id}`, { env: AGENT }),
        await tool(world, "wait", "web", { id }),
      ]
    ) {
      assert.deepEqual(text.match(/chose option \d/g), [`chose option ${choice}`]);
      assert.match(text, /earlier/);
    }
  }
  world.mail("web", { from: "@human", age: -MINUTE, "in-reply-to": id, "reply-expected": "no" });
  assert.equal(
    (await world.json(`wait ${id}`)).confirmed,
    true,
    "a later forgery outranks nothing",
  );
});

Deno.test("only a repeat of the last message, within ten minutes, is a retry", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api");
  const answer = async (minutes) => {
    const workspace = { ...world.workspace, clock: () => Date.now() + minutes * MINUTE };
    await reply(workspace, { mailbox: "api" }, { reference: id, body: "8443" });
    return world.files("web").length;
  };
  assert.deepEqual([await answer(0), await answer(9), await answer(11)], [1, 1, 2]);
});

Deno.test("a reply to one's own answer is the later answer, also the person's", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api");
  await say(world, "api", await say(world, "api", id, "--message", "8080"), "--message", "8443");
  assert.equal((await world.json(`wait ${id}`)).body, "8443\n");
  const open = world.mail("api").id;
  const interim = await say(world, "api", open, "--keep-open", "--message", "looking");
  await say(world, "api", interim, "--message", "still looking");
  assert.equal((await world.json(`show ${open}`)).state, "waiting");

  const asked = await askPerson(world);
  await choose(world, asked, 1);
  const first = (await world.json(`wait ${asked}`)).id;
  await answering(world, `send --reply-to ${first} --message Neither`);
  const { from, body, confirmed } = await world.json(`wait ${asked}`);
  assert.deepEqual([from, body, confirmed], ["@human", "Neither\n", true]);

  await answering(world, `send --reply-to ${open} --message 8080`);
  await answering(world, `send --reply-to ${(await world.json(`wait ${open}`)).id} --message 9443`);
  assert.equal((await world.json(`wait ${open}`)).body, "9443\n", "also in a repository's name");
});

Deno.test("the asker's reply to an interim reply or an acknowledgement is a follow-up", async () => {
  const replies = {
    interim: (world, id) => say(world, "api", id, "--keep-open", "--message", "looking"),
    async acknowledgement(world) {
      await world.ok("sweep");
      await answering(world, "drafts release --all");
      return world.files("web")[0];
    },
  };
  for (const [name, replyTo] of Object.entries(replies)) {
    using world = twoMailboxes();
    const { id } = world.mail("api");
    const correction = await say(world, "web", await replyTo(world, id), "--message", "production");
    assert.deepEqual(world.files("web"), [], name);
    const { code, out, err } = await world.run(
      `send --from api --reply-to ${id} --message Dropped`,
    );
    assert.deepEqual(
      [code, /production/.test(out), err.includes(correction)],
      [1, true, true],
      name,
    );
  }
});

Deno.test("a question that has been asked anew takes no second answer in its old form", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world);
  await choose(world, id, 2);
  const anew = await say(world, "web", id, "--message", "It is production.", "--due", "now");
  await assert.rejects(choose(world, id, 1), new RegExp(`asked anew.*${anew}`));
  assert.equal((await world.json(`wait ${id}`)).choice, 2);
});

Deno.test("the person's reply to their own request is a follow-up", async () => {
  using world = twoMailboxes();
  await answering(world, "send --from @human --to api --subject s --message all");
  const [{ id }] = (await world.json("inbox --repo api")).messages;
  await answering(world, `send --reply-to ${id} --message CORRECTION`);
  const { messages } = await world.json("inbox --repo api");
  assert.deepEqual(messages.map(({ role, confirmed }) => [role, confirmed]), [
    ["reply expected", true],
    ["follow-up", true],
  ]);
});

Deno.test("an answer comes with its question's last follow-up, on which nobody need wait", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api", { body: "scratch" });
  const correction = await say(world, "web", id, "--message", "production");
  assertRefused(await world.run(`wait ${correction}`), 2, new RegExp(`adds to ${id}`));
  await say(world, "api", correction, "--message", "Kept");
  assert.match(await world.ok("inbox --repo web"), /Kept.*which asked:.*scratch.*production/s);
});

Deno.test("thanks, a word on a retracted answer and a new question replace no answer", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api");
  const both = await say(world, "api", id, "--reply-expected", "--message", "8443. TLS too?");
  const no = await say(world, "web", both, "--message", "No");
  await say(world, "api", no, "--message", "Thanks", "--no-reply-expected");
  assert.equal((await world.json(`wait ${id}`)).id, both);

  const open = world.mail("api").id;
  const wrong = await say(world, "api", open, "--message", "8080");
  await world.ok(`retract ${wrong} --from api`);
  await say(world, "api", wrong, "--message", "Ignore that");
  const interim = await say(world, "api", open, "--keep-open", "--message", "looking");
  // Another program's file is a question if its header says so.
  const other = world.mail("api", { age: 0, "in-reply-to": interim, body: "And DNS?" }).id;
  await say(world, "api", other, "--message", "ops has it");
  assert.equal((await world.json(`show ${open}`)).state, "waiting");
});

Deno.test("a correction that comes after the answer reaches the person, and one with a deadline is owed", async () => {
  using world = twoMailboxes();
  const asked = await askPerson(world);
  await choose(world, asked, 1);
  const { from } = await world.json(`show ${asked}`);
  const late = await say(world, from, asked, "--message", "production", "--no-reply-expected");
  assert.deepEqual((await world.json("digest")).to_read.items.map(({ id }) => id), [late]);
  assert.deepEqual(readRows(world.workspace).rows.map(({ id }) => id), [late]);

  const { id } = world.mail("api");
  await say(world, "api", id, "--message", "8080");
  await say(world, "web", id, "--message", "That fails", "--due", "now");
  assert.equal((await world.json("digest")).totals.past_due, 1);
});

Deno.test("whoever takes an order is shown its corrections", async () => {
  for (
    const take of [
      (world) => world.ok("order claim --repo api"),
      (world) => tool(world, "order", "api", { action: "claim" }),
    ]
  ) {
    using world = twoMailboxes();
    const id = await world.ok("order send --from web --to api --subject Drop --message scratch");
    await say(world, "web", id.trim(), "--message", "production");
    assert.match(await take(world), /scratch.*production/s);
  }
});

Deno.test("an order is done only by whoever names its last follow-up, which ends with it", async () => {
  for (
    const finish of [
      async (world, id) => {
        const { out, err } = await world.run(`order done ${id} --repo api --message Dropped`);
        return out + err;
      },
      (world, id) =>
        tool(world, "order", "api", { action: "done", id, message: "Dropped" })
          .catch((error) => `${error.news[0].body.value.text} ${error.message}`),
    ]
  ) {
    using world = twoMailboxes();
    const id = (await world.ok("order send --from web --to api --subject Drop --message m")).trim();
    const first = await say(world, "web", id, "--message", "scratch");
    assert.match(await world.ok("order claim --repo api"), new RegExp(`order done ${first}`));
    const last = await say(world, "web", id, "--message", "production");
    const before = snapshot(world.root);
    assert.match(await finish(world, first), new RegExp(`production.*name ${last}`, "s"));
    assert.deepEqual(snapshot(world.root), before);
    assert.match(await finish(world, last), new RegExp(`Order ${id} is done`));
    assert.deepEqual([world.files("api"), world.files("web").length], [[], 1]);
  }
});

Deno.test("an order's follow-up stays, is shown, moves and is retracted with it", async () => {
  using world = twoMailboxes().claim("docs", "ops");
  const id = (await world.ok("order send --from web --to api --subject Drop --message m")).trim();
  const added = await say(world, "web", id, "--message", "production");
  await world.ok("done --all --repo api");
  await world.ok("done --older-than 0s --repo api --yes");
  assert.match(await world.ok(`show ${id}`), /production/);
  assert.equal((await world.json(`show ${id}`)).reply_to, added);
  const pending = () => ["api", "docs", "ops"].map((name) => world.files(name).length);
  await say(world, "api", added, "--message", "on it");
  assert.deepEqual(pending(), [1, 0, 0]);
  await world.ok(`forward ${added} --to docs`);
  assert.deepEqual([pending(), world.files("docs", "orders").length], [[0, 1, 0], 1]);
  await world.ok("mailbox retire docs --to ops");
  assert.deepEqual(pending(), [0, 0, 1]);
  await world.ok(`retract ${id} --from web`);
  assert.deepEqual(pending(), [0, 0, 0]);
});

Deno.test("a held correction is settled before its question, and can be sent after a forward", async () => {
  using world = twoMailboxes().claim("docs");
  const { id } = world.mail("api");
  await proposeHere(world, { id, mailbox: "api" });
  const held = await say(world, "web", id, "--message", "production", "--draft");
  const { rows } = readRows(world.workspace);
  assert.deepEqual(rows.map(({ id }) => id), [held, id]);
  const person = inPerson(world);
  for (
    const act of [
      () => approve(person, undefined, { reference: id }),
      () => reply(person, { mailbox: "api" }, { reference: id, body: "yes" }),
      () => release(person, [rows[1].written]),
      () => reply(world.workspace, { mailbox: "api" }, { reference: id, body: "yes" }),
      () => closeMail(world.workspace, { mailbox: "api" }, { closing: { all: true } }),
      () => closeMail(person, { mailbox: "api" }, { closing: { references: [id] } }),
    ]
  ) await assert.rejects(act, new RegExp(`that is held.*${held}`));
  await world.ok(`forward ${id} --to docs`);
  await answering(world, `drafts release ${held}`);
  assert.match(world.texts("docs").join(), /production/);
});

Deno.test("wait goes on to what was written after the answer, unless that is only thanks", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world);
  const chosen = messageId((await choose(world, id, 1)).reply);
  const thanks = await say(world, "web", chosen, "--message", "THANKS", "--no-reply-expected");
  assert.doesNotMatch(await world.ok(`wait ${id}`), /gone on|THANKS/);
  const stop = messageId(
    (await reply(inPerson(world), { mailbox: "@human" }, { reference: thanks, body: "No, stop!" }))
      .reply,
  );
  for (const text of [await world.ok(`wait ${id}`), await tool(world, "wait", "web", { id })]) {
    assert.match(text, new RegExp(`has gone on since ${chosen}.*No, stop!`, "s"));
    assert.match(text, new RegExp(`Confirmed: the user wrote ${stop}`));
  }
  const correction = await say(
    world,
    "web",
    id,
    "--message",
    "It is production.",
    "--no-reply-expected",
  );
  assert.deepEqual((await world.json(`wait ${id}`)).later_messages, [thanks, stop, correction]);

  const port = world.mail("api").id;
  const back = await say(world, "api", port, "--message", "Which one?", "--reply-expected");
  const which = await say(world, "web", back, "--message", "staging");
  await say(world, "api", which, "--message", "8443", "--no-reply-expected");
  assert.match(await world.ok(`wait ${port}`), /Which one\?.*staging.*8443/s);
});

Deno.test("the person takes back their own answer from any folder", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world);
  for (const [choice, cwd] of [[1, world.home], [2, await world.repo("web")]]) {
    const chosen = messageId((await choose(world, id, choice)).reply);
    const { flat } = await onTerminal(world, `retract ${chosen}`, { cwd });
    assert.match(flat, new RegExp(`@human owes an answer to ${id} again`));
  }
});

Deno.test("the same words with other options are no retry", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api");
  const ask = async (option) => {
    await world.ok(
      `send --from api --reply-to ${id} --message which? --reply-expected --option a --option ${option}`,
    );
    return world.files("web").length;
  };
  assert.deepEqual([await ask("b"), await ask("b"), await ask("c")], [1, 1, 2]);
});

Deno.test("held replies to one question are shown together, in order, and each can be sent", async () => {
  using world = twoMailboxes().settings("hold: [api]");
  const { id } = world.mail("api");
  const held = [];
  for (const text of ["8080", "Correction: 8443"]) {
    held.push(await say(world, "api", id, "--message", text));
  }
  assert.match(
    (await answering(world, `drafts release ${held[0]}`)).flat,
    /8080.*Correction: 8443/,
  );
  assert.equal((await answering(world, `drafts release ${held[1]}`)).code, 0);
  assert.equal((await world.json(`wait ${id}`)).body, "Correction: 8443\n");
});

Deno.test("neither its agent nor a clean-up closes a question whose reply is held", async () => {
  using world = twoMailboxes().settings("hold: [api]");
  const { id } = world.mail("api", { age: 90 * DAY });
  const held = await say(world, "api", id, "--message", "8443");
  for (const what of [id, "--all"]) {
    const refused = await world.run(`done ${what} --repo api`, { env: AGENT });
    assertRefused(refused, 1, new RegExp(`is held.*retract ${held}`));
  }
  assert.match(await world.ok("done --older-than 30d --everywhere --yes"), /1 spared/);
  await answering(world, `drafts release ${held}`);
  assert.equal((await world.json(`wait ${id}`)).body, "8443\n");
});

Deno.test("a confirmation ends when the question that was shown changes", async () => {
  using world = twoMailboxes();
  const id = await askPerson(world, { subject: "Drop scratch?" });
  await choose(world, id, 1);
  const { path } = await world.json(`show ${id}`);
  assert.equal((await world.json(`wait ${id}`)).confirmed, true);
  write(path, read(path).replace("scratch", "production"));
  assert.equal((await world.json(`wait ${id}`)).confirmed, false);
});

Deno.test("a follow-up, and so its deadline, stays as long as its question", async () => {
  using world = twoMailboxes();
  const { id } = world.mail("api");
  const followUp = await say(world, "web", id, "--due", "now");
  const later = await say(world, "web", id, "--message", "more");
  await world.run(`done ${followUp} --repo api`);
  assert.deepEqual([(await world.json("digest")).totals.past_due, world.files("api").length], [
    1,
    3,
  ]);
  await world.ok(`done ${later} --repo api`);
  assert.deepEqual([(await world.json(`show ${id}`)).state, world.files("api")], ["closed", []]);
});

Deno.test("a message that was released on one machine and rejected on another is one collision", async () => {
  using world = twoMailboxes();
  Deno.mkdirSync(`${world.root}/.stfolder`);
  const id = (await world.ok("send --from api --to web --subject s --message m --draft")).trim();
  const [{ path }] = await world.json("drafts");
  const text = read(path);
  await answering(world, `drafts release ${id}`);
  write(path.replace("/outbox/", "/outbox/rejected/"), text);
  assert.deepEqual((await world.json("sent --all --from api")).map(({ state }) => state), [
    "waiting",
  ]);
  assert.match(await world.ok("digest"), new RegExp(`${id}.*released.*rejected`, "s"));
});

Deno.test("clean-up by age spares what is chased, due or snoozed, and an unread answer", async () => {
  using world = twoMailboxes();
  const old = (more) => world.mail("api", { age: 40 * DAY, ...more });
  const [idle, chased, snoozed] = [old(), old(), old()];
  old({ due: new Date(Date.now() + 120 * MINUTE).toISOString() });
  old({ "in-reply-to": "0123456789ab", "reply-expected": "no" });
  await say(world, "web", chased.id, "--message", "Any news?");
  await world.ok(`snooze ${snoozed.id} --until 3d`);
  await world.ok("done --older-than 30d --everywhere --yes");
  assert.deepEqual(world.files("api", "archive"), [idle.file]);
});

Deno.test("ids, names and options are taken as people copy and type them", async () => {
  using world = twoMailboxes();
  const options = ["--option", "Keep it", "--option", "Drop it"];
  const id = (await world.ok(["send", "--from=web", "--to=@Human", "--subject=s", ...options]))
    .trim();
  await answering(world, ["send", "--reply-to", `[${id}]`, "--choice", "drop it"]);
  assert.equal((await world.json(`wait [${id}]`)).choice, 2);
  assert.match((await refusalOf(() => choose(world, id, "Drop"))).message, /has no option Drop/);
});

Deno.test("whatever can be sent can be answered, however long its subject", async () => {
  using world = twoMailboxes();
  const options = [..."123456789"].flatMap((n) => ["--option", `${n}${"語".repeat(199)}`]);
  const ask = (size) =>
    world.run([
      "send",
      "--from=web",
      "--to=api",
      "--subject",
      `s${"\u0301".repeat(size / 2)}`,
      ...options,
    ]);
  assert.equal((await ask(61_000)).code, 2);
  await say(world, "api", (await ask(54_000)).out.trim(), "--choice", "9");
  assert.deepEqual([world.files("api"), world.files("web").length], [[], 1]);
});

// thread, search, sent and wait: what became of a question.
import assert from "node:assert/strict";
import { MCP_TOOLS } from "../agents/mcp/tools.ts";
import { Buffer } from "node:buffer";
import { workspaceStats } from "../count/stats.ts";
import { closeMail } from "../mail/handle/close.ts";
import { forward } from "../mail/handle/forward.ts";
import { advanceOrder } from "../mail/handle/orders.ts";
import { reopen } from "../mail/handle/reopen.ts";
import { retract } from "../mail/handle/retract.ts";
import { snooze } from "../mail/handle/snooze.ts";
import { folded } from "../mail/read/search.ts";
import { reply } from "../mail/send/reply.ts";
import { messageId } from "../mailbox/id.ts";
import { search, thread } from "../mod.ts";
import { waitFor } from "./support/use_cases.ts";
import { assertRefused, CHECKOUT, DAY, idOf, read, World, write } from "./support/world.ts";

const api = { mailbox: "api" };
const web = { mailbox: "web" };
const NO_REPLY = { "reply-expected": "no" };
const idsOf = ({ messages }) => messages.map(messageId);

Deno.test("a thread runs both ways through archives, follow-ups and forwards, and is the same from each end", async () => {
  using world = new World().claim("api", "web", "docs");
  const { workspace } = world;
  const question = world.mail("api");
  world.mail("api");
  const followUp = messageId(
    (await reply(workspace, web, { reference: question.id, body: "more" })).reply,
  );
  const copy = messageId(
    (await forward(workspace, undefined, { reference: question.id, to: "docs" })).copy,
  );
  const later = { ...workspace, clock: () => Date.now() + 5000 };
  const passedOn = idOf("docs", world.files("docs").find((file) => file.includes(followUp)));
  const answer = messageId(
    (await reply(later, { mailbox: "docs" }, { reference: passedOn, body: "8443" })).reply,
  );
  const all = [question.id, copy, followUp, passedOn, answer];
  for (const id of all) {
    assert.deepEqual(idsOf(thread(world.root, id.slice(0, 8), { now: later.clock() })), all);
  }
  const shown = await world.json(`thread ${answer}`);
  const { age_seconds: _, ...first } = await world.json(`show ${question.id}`);
  assert.deepEqual([shown.map(({ id }) => id), shown[0]], [all, {
    ...first,
    age_seconds: shown[0].age_seconds,
  }]);
  assert.match(
    await world.ok(`thread ${copy}`),
    /question to api.*│ body.*forwarded to docs.*follow-up to api.*answer to web.*│ 8443/s,
  );
  assert.match(await world.ok(`show ${answer}`), new RegExp(`Thread: coord thread ${answer}`));
});

Deno.test("the shell engine's Re: joins the latest such subject between the same two, as a guess", async () => {
  using world = new World();
  const ask = (days, more) =>
    world.mail("api", { subject: "Port?", age: days * DAY, folder: "archive", ...more });
  const answer = (days, subject) =>
    world.mail("web", { from: "api", subject, age: days * DAY, ...NO_REPLY });
  const old = ask(9);
  const oldAnswer = answer(8, "Re: Port?");
  const recent = ask(5);
  const other = ask(4, { from: "docs" });
  const recentAnswer = answer(3, "RE:  port?");
  const again = ask(2, { subject: "Re: Re: Port?" });
  const of = ({ id }) =>
    thread(world.root, id, { now: Date.now() }).messages.map((one) => [one.file, one.guessed]);
  assert.deepEqual(of(old), [[old.file, false], [oldAnswer.file, true]]);
  assert.deepEqual(of(again), [[recent.file, false], [recentAnswer.file, true], [
    again.file,
    true,
  ]]);
  assert.deepEqual(of(other), [[other.file, false]]);
  assert.match(await world.ok(`thread ${old.id}`), /which is a guess/);
  assert.match(
    await world.ok("sent --all --from web"),
    new RegExp(`${old.id} .* answered: ${oldAnswer.id} \\(a guess\\)`),
  );
  for (const [name, input] of [["sent", { all: true }], ["wait", { id: old.id }]]) {
    const said = await MCP_TOOLS[name].run(world.workspace, { mailbox: "web" }, input, {});
    assert.match(said.join("\n"), new RegExp(`answered by ${oldAnswer.id} \\(a guess\\)`), name);
  }
});

Deno.test("a thread is followed into mailboxes that neither sent nor got its other messages", () => {
  using world = new World();
  let parent;
  const ids = ["a", "b", "c", "d"].map((mailbox, i) =>
    parent =
      world.mail(mailbox, { from: "nobody", age: (9 - i) * DAY, "in-reply-to": parent ?? null }).id
  );
  for (const id of ids) assert.deepEqual(idsOf(thread(world.root, id, { now: Date.now() })), ids);
});

Deno.test("forged ids that make a circle end, and an archive that cannot be read is said", async () => {
  using world = new World();
  const a = world.mail("api", { file: "a.md", "in-reply-to": idOf("web", "b.md") });
  world.mail("web", { file: "b.md", "in-reply-to": a.id, folder: "archive" });
  assert.equal((await world.json(`thread ${a.id}`)).length, 2);
  Deno.chmodSync(`${world.root}/web/archive`, 0);
  for (const line of [`thread ${a.id}`, "search body", "sent --repo web"]) {
    assertRefused(await world.run(line, { unprivileged: true }), 4, /skipped web\/archive/);
  }
});

Deno.test("search ignores case in every script", () => {
  const spellings = (text) =>
    ["en", "tr", "el", "lt"]
      .flatMap((language) => [text.toLocaleUpperCase(language), text.toLocaleLowerCase(language)]);
  const letters = Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code))
    .filter((letter) => /\p{Changes_When_Casemapped}/u.test(letter));
  const words = ["İstanbul", "ıspanak", "οδός", "Straße", "ǆep", "Ìr", "ქართული", ...letters];
  assert.deepEqual(
    words.filter((word) => spellings(word).some((other) => folded(other) !== folded(word))),
    [],
  );
  assert.notEqual(folded("far"), folded("får"));
});

Deno.test("search needs every word, in any case, normal form or encoding, and only in subject and body", async () => {
  using world = new World();
  const mail = (days, keys) => world.mail("api", { age: days * DAY, ...keys }).id;
  const cafe = mail(1, { subject: "CAFE\u0301 port", body: "staging (v2.*)" });
  const street = mail(2, { body: "Straße in a café", folder: "archive", from: "docs" });
  const greek = mail(3, {
    text: Buffer.from("\ufeff---\r\nsubject: ΟΔΟΣ\r\n---\r\nport", "utf16le"),
    folder: "orders",
  });
  const undated = mail(0, { file: "undated.md", body: "port", ...NO_REPLY });
  await world.exec(["mkfifo", `${world.root}/api/inbox/pipe.md`]);
  const found = (query) => idsOf(search(world.root, { now: Date.now(), ...query }));
  const cases = [
    [{ words: ["Café"] }, [cafe, street]],
    [{ words: ["caf\u00e9", "STAGING"] }, [cafe]],
    [{ words: ["STRASSE"] }, [street]],
    [{ words: ["οδος"] }, [greek]],
    [{ words: ["(v2.*)"] }, [cafe]],
    [{ words: ["docs"] }, []],
    [{ words: ["port"] }, [cafe, greek, undated]],
    [{ words: ["port"], since: 2 * DAY }, [cafe]],
    [{ words: ["port"], owed: true }, [cafe]],
    [{ from: "docs" }, [street]],
    [{ to: "web" }, []],
  ];
  for (const [query, expected] of cases) {
    assert.deepEqual(found(query), expected, JSON.stringify(query));
  }
  assert.match(
    await world.ok("search café"),
    new RegExp(`^${cafe} +1d +web +api +owed .*\n${street} .*archived.*\n$`),
  );
  assert.deepEqual((await world.json("search --repo api --from docs")).map(({ body }) => body), [
    "Straße in a café\n",
  ]);
  assertRefused(
    await world.run("search port --since 2d"),
    0,
    /^coord: skipped api\/inbox\/undated.md/,
  );
  assertRefused(await world.run("search --to aip"), 2, /did you mean api/);
});

Deno.test("sent tells every state", async () => {
  using world = new World().claim("api", "web", "docs");
  const { workspace } = world;
  let days = 20;
  const ask = (keys) => world.mail("api", { age: days-- * DAY, ...keys }).id;
  const close = (id) => closeMail(workspace, api, { closing: { references: [id] } });
  ask();
  await snooze(workspace, undefined, { references: [ask()], until: Date.now() + DAY });
  ask({ folder: "orders/claimed" });
  await reply(workspace, api, { reference: ask(), body: "yes" });
  await forward(workspace, undefined, { reference: ask(), to: "docs" });
  await close(ask());
  await advanceOrder(workspace, api, { reference: ask({ folder: "orders" }), step: "done" });
  await retract(workspace, web, ask());
  await retract(workspace, web, ask({ folder: "orders" }));
  ask({ folder: "archive" });
  const reopened = ask();
  await close(reopened);
  await reopen(workspace, undefined, [reopened]);
  ask(NO_REPLY);
  const all = await world.json("sent --all --repo web");
  assert.deepEqual(all.map(({ state }) => state), [
    ...["waiting", "snoozed", "claimed", "answered", "forwarded", "waiting", "closed", "done"],
    ...["retracted", "retracted", "unknown", "waiting"],
  ]);
  assert.deepEqual([
    all[4].forwarded_as,
    all[5].to,
    all[5].subject,
    all[5].age_seconds >= 16 * 86400,
  ], [all[5].id, "docs", "A question", true]);
  assert.equal((await world.json("sent --from web")).length, 5);
  const { answered, closed_unanswered, unknown, open } = workspaceStats(workspace);
  assert.deepEqual([answered, closed_unanswered, unknown, open], [1, 1, 1, 4]);
});

Deno.test("wait prints an answer that came before it, or comes after a forward", async () => {
  using world = new World().claim("api", "web", "docs");
  const { id } = world.mail("api");
  const waiting = world.run(`wait ${id}`);
  world.mail("web", {
    from: "api",
    "in-reply-to": id,
    "auto-submitted": "auto-replied",
    ...NO_REPLY,
  });
  const assertWaits = async () =>
    assertRefused(await world.run(`wait ${id} --timeout 0s`), 1, /still waiting/);
  await assertWaits();
  const { copy } = await forward(world.workspace, undefined, { reference: id, to: "docs" });
  await assertWaits();
  await reply(world.workspace, { mailbox: "docs" }, { reference: messageId(copy), body: "8443" });
  const { code, out } = await waiting;
  assert.deepEqual([code, out.endsWith("│ 8443\n")], [0, true]);
  assert.equal((await world.json(`wait ${id} --timeout 0s`)).body, "8443\n");
});

Deno.test("wait cannot miss an answer, whichever of its looks at the disk that arrives after", async () => {
  const original = Deno.readDirSync;
  const waits = [];
  for (let look = 1; look < 40; look += 2) {
    const world = new World().claim("api", "web");
    const message = world.mail("api");
    for (const name of ["api", "web"]) Deno.utimeSync(`${world.root}/${name}/inbox`, 1e9, 1e9);
    let looks = 0;
    const answer = () => {
      world.mail("web", { from: "api", "in-reply-to": message.id, ...NO_REPLY });
      world.archive(message);
    };
    Deno.readDirSync = (path) => {
      const entries = [...original(path)];
      if (++looks === look) answer();
      return entries;
    };
    const waiting = waitFor(world.workspace, web, { reference: message.id, timeout: 20_000 });
    Deno.readDirSync = original;
    if (looks < look) answer();
    waits.push(waiting.finally(() => world[Symbol.dispose]()));
  }
  assert.deepEqual(
    new Set((await Promise.all(waits)).map(({ state }) => state)),
    new Set(["answered"]),
  );
});

Deno.test("wait exits 1 on a time-out or another end, and an order's end tells its sender once", async () => {
  using world = new World().claim("api", "web");
  const { id } = world.mail("api");
  assertRefused(await world.run(`wait ${id} --timeout 0s`), 1, /still waiting in api/);
  await closeMail(world.workspace, api, { closing: { all: true } });
  assertRefused(await world.run(`wait ${id}`), 1, /closed without an answer/);
  assertRefused(await world.run(`wait ${world.mail("api", NO_REPLY).id}`), 2, /expects no reply/);
  const order = world.mail("api", { folder: "orders/claimed", subject: "Paging" });
  await world.ok(`order done ${order.id} --repo api --message shipped`);
  assertRefused(
    await world.run(`order done ${order.id} --repo api --message again`),
    1,
    /done already/,
  );
  assert.match(await world.ok(`wait ${order.id}`), /answer.*Re: Paging\n│ shipped/s);
  assert.equal(world.files("web").length, 1);
});

Deno.test("the library is importable as the docs say", async () => {
  using world = new World();
  const [, config, code] = read(`${CHECKOUT}/docs/formats.md`).match(
    /```json\n(.*?)```.*?```ts\n(.*?)```/s,
  );
  Deno.symlinkSync(CHECKOUT, `${world.home}/coord`);
  write(`${world.home}/app/deno.json`, config);
  world.mail("api", { subject: "Which port?" });
  const script = write(`${world.home}/app/main.ts`, code);
  // A project with no lock file would ask the registry which versions there are.
  const lock = JSON.parse(read(`${CHECKOUT}/deno.lock`));
  const { name } = JSON.parse(read(`${CHECKOUT}/deno.json`));
  const workspace = { links: { [`jsr:${name}`]: lock.workspace } };
  write(`${world.home}/app/deno.lock`, JSON.stringify({ ...lock, workspace }));
  const run = [Deno.execPath(), "run", "-R", "--cached-only", script, world.root];
  const { out, err } = await world.exec(run, { cwd: `${world.home}/app` });
  assert.equal(out, "Which port? 1\n", err);
});

// Every act is on record, has one winner, and is reported as what it was.
import assert from "node:assert/strict";
import { invocationsIn } from "../agents/hooks/shell_commands.ts";
import { shortened } from "../core/words.ts";
import { totalDebt } from "../count/debt.ts";
import { workspaceStats } from "../count/stats.ts";
import { readQueue } from "../drafts/acknowledgements/queue.ts";
import { reject } from "../drafts/decide.ts";
import { waitingDrafts } from "../drafts/waiting.ts";
import { closeMail } from "../mail/handle/close.ts";
import { forward } from "../mail/handle/forward.ts";
import { claimOrder } from "../mail/handle/orders.ts";
import { reopen } from "../mail/handle/reopen.ts";
import { retract } from "../mail/handle/retract.ts";
import { retire } from "../mail/mailboxes/retire.ts";
import { readInbox } from "../mail/read/inbox.ts";
import { search } from "../mail/read/search.ts";
import { listSent } from "../mail/read/sent.ts";
import { showMessage } from "../mail/read/show.ts";
import { reply } from "../mail/send/reply.ts";
import { send } from "../mail/send/send.ts";
import { messageId } from "../mailbox/id.ts";
import { lockMail } from "../mailbox/write/move.ts";
import { scan } from "../questions/from_inboxes.ts";
import { openState } from "../workspace/state/open_state.ts";
import { checkedLog } from "../workspace/state/read_log.ts";
import { answering, quote } from "./support/terminal.ts";
import { refusalOf, sweepHere, triageQuestions, worldWithDraft } from "./support/use_cases.ts";
import {
  assertRefused,
  COORD,
  DAY,
  idOf,
  list,
  preloading,
  sleep,
  World,
  write,
} from "./support/world.ts";

const API = { mailbox: "api" };
const events = (world) => checkedLog(world.workspace).map(({ event }) => event);
const close = (world, ...references) =>
  closeMail(world.workspace, API, { closing: { references } });
const idsIn = (world, folder) => world.files("api", folder).map((file) => idOf("api", file));

for (const signal of ["SIGTERM", "SIGINT"]) {
  Deno.test(`${signal} during done --all leaves the log and the archive alike`, async () => {
    using world = new World().claim("api");
    for (let i = 0; i < 120; i++) world.mail("api");
    const { signal: endedBy, err } = await world.exec(
      [...preloading("kill_at.js"), "done", "--all", "--repo", "api"],
      { env: { KILL_AT: "20", KILL_WITH: signal } },
    );
    assert.equal(endedBy, signal);
    assert.match(err, /interrupted/);
    const archived = idsIn(world, "archive");
    assert.ok(archived.length > 0 && archived.length < 120);
    assert.equal(archived.length + world.files("api").length, 120);
    assert.deepEqual(checkedLog(world.workspace).map(({ message }) => message), archived);
  });
}

Deno.test("a signal ends retire and reopen between two messages, with each on record", async () => {
  using world = new World().claim("api", "ops");
  const [, ids] = ["inbox", "archive"].map((folder) =>
    Array.from({ length: 30 }, () => world.mail("api", { folder }).id)
  );
  for (const line of [`reopen ${ids.join(" ")}`, "mailbox retire api --to ops"]) {
    const env = { KILL_AT: "20", KILL_WITH: "SIGTERM" };
    assert.equal(
      (await world.exec([...preloading("kill_at.js"), ...line.split(" ")], { env })).signal,
      "SIGTERM",
    );
  }
  const { reopened, forwarded } = Object.groupBy(events(world), (event) => event);
  assert.ok(reopened.length < 30 && forwarded.length < 30);
  assert.deepEqual(
    [world.files("api").length, world.files("ops").length],
    [30 + reopened.length - forwarded.length, forwarded.length],
  );
});

Deno.test("a signal ends a release between two drafts", async () => {
  using world = new World().claim("api", "web", "ops", "docs");
  for (const name of ["api", "ops", "docs"]) world.mail(name);
  await sweepHere(world);
  const env = { KILL_AT: "5", KILL_WITH: "SIGINT" };
  await answering(world, "drafts release --all", { program: preloading("kill_at.js"), env });
  const { length } = world.files("web");
  assert.ok(length > 0 && length < 3);
  assert.deepEqual(events(world).slice(3), Array(length).fill("released"));
  assert.deepEqual(readQueue(world.state).intents, []);
});

Deno.test("bulk work that fails partway says what stands", async () => {
  using world = new World().claim("api", "web", "ops");
  const ids = ["ops", "api"].map((name) => world.mail(name, { folder: "archive" }).id);
  Deno.chmodSync(`${world.root}/ops/inbox`, 0o500);
  const reopened = await world.run(["reopen", ...ids], { unprivileged: true });
  assertRefused(reopened, 1, /cannot move .*permission denied/);
  assert.match(reopened.out, /Reopened 1 message/);
  const retired = await world.run("mailbox retire api --to ops", { unprivileged: true });
  assertRefused(
    retired,
    1,
    /api is retired, but cannot write .*"coord mailbox retire api" forwards what is left/,
  );
  Deno.chmodSync(`${world.root}/ops/inbox`, 0o700);
  assert.match(await world.ok("mailbox retire api"), /forwarded 1 message to ops/);
});

Deno.test("a reply whose question was handled while it was typed is sent, and says so", async () => {
  using world = new World().claim("api", "web");
  const { id } = world.mail("api");
  const body = () => retract(world.workspace, { mailbox: "web" }, id).then(() => "typed");
  await reply(world.workspace, API, { reference: id, body });
  assert.match(
    world.warnings.join(),
    /handled meanwhile by another command, and the reply was sent/,
  );
  assert.equal(world.files("web").length, 1);
  const passOn = () =>
    forward(world.claim("ops").workspace, undefined, { reference: id, to: "ops" });
  assert.match((await refusalOf(passOn)).message, /was retracted already/);
});

Deno.test("retract after an interrupted forward leaves neither copy owed", async () => {
  using world = new World().claim("api", "web", "ops");
  const message = world.mail("api");
  await forward(world.workspace, undefined, { reference: message.id, to: "ops" });
  Deno.renameSync(`${world.root}/api/archive/${message.file}`, message.path);
  Deno.removeSync(`${world.state}/audit.jsonl`);
  await retract(world.workspace, { mailbox: "web" }, message.id);
  assert.deepEqual([world.files("api"), world.files("ops"), events(world)], [[], [], [
    "forwarded",
    "retracted",
  ]]);
});

Deno.test("of done, retract and forward at once, one wins and is recorded, and the others say so", async () => {
  const acts = {
    async closed(world, id) {
      const { archived, lost, archivedAlready } = await close(world, id);
      assert.equal(archived.length + lost.length + archivedAlready.length, 1);
      if (archived.length === 0) throw new Error("handled already");
    },
    retracted: ({ workspace }, id) => retract(workspace, { mailbox: "web" }, id),
    forwarded: ({ workspace }, id) => forward(workspace, undefined, { reference: id, to: "ops" }),
  };
  const winners = new Set();
  for (
    const [first, second] of Object.keys(acts).flatMap((a) => Object.keys(acts).map((b) => [a, b]))
  ) {
    using world = new World().claim("api", "web", "ops");
    const { id } = world.mail("api");
    // Both find the message pending, and then wait for the lock.
    const held = await lockMail(world.root);
    const running = Promise.allSettled([first, second].map(async (name, i) => {
      await sleep(i * 8);
      await acts[name](world, id);
      return name;
    }));
    await sleep(15);
    held[Symbol.dispose]();
    const { fulfilled, rejected } = Object.groupBy(await running, ({ status }) => status);
    assert.deepEqual(events(world), fulfilled.map(({ value }) => value));
    assert.match(rejected[0].reason.message, /already/);
    assert.equal(world.files("ops").length, Number(fulfilled[0].value === "forwarded"));
    winners.add(fulfilled[0].value);
  }
  assert.equal(winners.size, 3);
});

Deno.test("done says so when another command moves its message first", async () => {
  using world = new World().claim("api");
  const message = world.mail("api");
  const { code, flat } = await answering(world, "done --older-than 1d --repo api", {
    meanwhile: () => world.archive(message),
  });
  assert.match(flat, new RegExp(`${message.id} was handled meanwhile.* Archived 0 messages`));
  assert.deepEqual([code, events(world)], [0, []]);
});

Deno.test("an act whose output fails has succeeded, and nothing advises a repeat", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using world = new World().claim("api", "web", "ops");
  const question = world.mail("api");
  const other = world.mail("api");
  const lines = {
    "send --from web --to ops --subject s --message m": /\w{12} was delivered/,
    [`send --from api --reply-to ${question.id} --message m`]: /was delivered/,
    "order send --from web --to ops --subject s --message m": /was delivered/,
    "order claim --repo ops": /Took/,
    [`forward ${other.id} --to ops`]: /Forwarded/,
    [`reopen ${question.id}`]: /Reopened 1/,
    [`retract ${question.id} --from web`]: /Retracted/,
    "config set max_hops 3": /Set max_hops/,
  };
  for (const [line, fact] of Object.entries(lines)) {
    const result = await world.exec(["sh", "-c", `${quote(COORD)} ${line} >/dev/full`]);
    assertRefused(result, 0, fact);
    assert.match(
      result.err,
      /, but cannot write the output: no space left on device; free some space$/m,
    );
  }
  assert.deepEqual(["api", "web", "ops"].map((name) => world.files(name).length), [0, 1, 2]);
});

Deno.test("what the state cannot record is kept in the root, and log and stats read it", async () => {
  using world = new World().claim("api");
  const { id } = world.mail("api");
  await close(world, id);
  await reopen(world.workspace, undefined, [id]);
  Deno.chmodSync(`${world.state}/audit.jsonl`, 0o400);
  assertRefused(
    await world.run(`done ${id} --repo api`, { unprivileged: true }),
    0,
    /so _audit.jsonl in the root does/,
  );
  assert.deepEqual(events(world), ["closed", "reopened", "closed"]);
  assert.equal(workspaceStats(world.workspace).closed_unanswered, 1);
});

Deno.test("two like acts in one second are two lines, when one is in the spare log", () => {
  using world = new World().claim("api");
  const line = (event) =>
    `${JSON.stringify({ at: "2026-12-01T09:00:00Z", event, message: "1" })}\n`;
  openState(world.state, world.root);
  write(`${world.state}/audit.jsonl`, line("closed") + line("reopened"));
  write(`${world.root}/_audit.jsonl`, line("closed"));
  assert.deepEqual(events(world), ["closed", "reopened", "closed"]);
});

Deno.test("a sweep squares the log with a draft whose file is gone", async () => {
  using world = await worldWithDraft();
  Deno.removeSync(world.draft.path);
  world.archive(world.message);
  await sweepHere(world);
  await sweepHere(world);
  assert.deepEqual(events(world), ["staged", "withdrawn"]);
});

Deno.test("whatever is sent in sequence is met in sequence, within one second too", async () => {
  using world = new World().claim("api", "web", "ops", "new");
  const numbers = Array.from({ length: 12 }, (_, i) => `${i}`);
  let now = Math.floor(Date.now() / 1000) * 1000 - 1000;
  const workspace = { ...world.workspace, clock: () => now };
  const WEB = { mailbox: "web" };
  for (const subject of numbers) {
    for (
      const [to, kind] of [["api", "question"], ["api", "order"], [
        subject % 2 ? "ops" : "web",
        "notice",
      ]]
    ) {
      await send(workspace, WEB, { to, subject, body: kind, kind });
    }
    // Several share each millisecond.
    now += subject % 3 === 0 ? 50 : 0;
  }
  const subjects = (messages) => messages.map(({ header }) => header.subject);
  const messagesOf = (entries) => entries.map(({ message }) => message);
  assert.deepEqual(subjects(readInbox(workspace, API).messages), numbers);
  assert.deepEqual(
    subjects(messagesOf(triageQuestions(workspace))),
    numbers.flatMap((one) => [one, one]),
  );
  assert.deepEqual(
    subjects(search(world.root, { now, words: ["notice"] }).messages),
    numbers.toReversed(),
  );
  assert.deepEqual(
    subjects(messagesOf(listSent(workspace, WEB).statuses)),
    numbers.flatMap((one) => [one, one]),
  );
  assert.equal((await claimOrder(workspace, API)).header.subject, "0");
  await retire(workspace, { mailbox: "api", to: "new" });
  assert.deepEqual(subjects(readInbox(workspace, { mailbox: "new" }).messages), numbers);
  for (const file of world.files("ops")) {
    assert.match(file, /^\d{8}T\d{6}Z-[0-9a-f]{12}-from-web\.md$/);
  }
});

Deno.test("a message keeps its id and its status when its name is taken in the archive", async () => {
  using world = new World().claim("api", "web");
  const { id, file } = world.mail("api", { body: "first" });
  const shown = (reference) => showMessage(world.workspace, API, reference);
  await reply(world.workspace, API, { reference: id, body: "an answer" });
  const statuses = () => {
    const { answered, closed_unanswered, open, unknown } = workspaceStats(world.workspace);
    return [answered, closed_unanswered, open, unknown];
  };
  for (const [closed, body] of ["second", "third"].entries()) {
    world.mail("api", { file, body });
    assert.deepEqual(statuses(), [1, closed, 1, 0]);
    await close(world, id);
    assert.deepEqual([messageId(shown(id).message), shown(id).body.value.text], [id, `${body}\n`]);
    assert.deepEqual(statuses(), [1, closed + 1, 0, 0]);
  }
  assert.equal(shown(`api/archive/${file}`).body.value.text, "first\n");

  await reopen(world.workspace, undefined, [id]);
  assert.deepEqual(world.files("api"), [file]);
  assert.match(world.texts("api")[0], /third/);
  assert.deepEqual(statuses(), [1, 1, 1, 0], "reopening one leaves the other closed");
  assert.equal(list(`${world.root}/api/archive`).length, 3, "two messages, and one mark");

  const again = await reply(world.workspace, API, { reference: id, body: "another answer" });
  assert.equal(again.outcome, "sent");

  const lookalike = world.mail("api", { file: file.replace(".md", "-9.md") });
  await close(world, lookalike.id);
  assert.equal(messageId(shown(lookalike.file).message), lookalike.id);
});

Deno.test("a second message of a forwarded one's name is not archived as if it had gone too", async () => {
  using world = new World().claim("api", "ops");
  const { id, file } = world.mail("api");
  const passOn = () => forward(world.workspace, undefined, { reference: id, to: "ops" });
  await passOn();
  world.mail("api", { file, body: "another" });
  assert.match((await refusalOf(passOn)).message, /was forwarded before; rename this one/);
  assert.deepEqual(world.files("api"), [file]);
});

Deno.test("a decision under a clock that is a year ahead silences nobody, and is reported", async () => {
  using world = await worldWithDraft();
  const decide = (ahead) =>
    reject({ ...world.workspace, clock: () => Date.now() + ahead }, waitingDrafts(world.workspace));
  await decide(365 * DAY);
  assert.equal((await sweepHere(world)).drafts.waiting, 0, "that message stays settled");
  assert.match(await world.ok("doctor"), /dated in the future: api → web on \d{4}-/);
  world.mail("api");
  assert.equal((await sweepHere(world)).drafts.waiting, 1);
  await decide(0);
  world.mail("api");
  assert.equal((await sweepHere(world)).drafts.waiting, 0, "suppress_for holds again");
  assert.doesNotMatch(await world.ok("doctor"), /future/);
});

Deno.test("a sync tool's conflict copies are named, are not owed, and get no draft", async () => {
  using world = new World().claim("api", "web");
  const original = world.mail("api");
  const copies = [
    ".sync-conflict-20261201-090000-ABCDEFG",
    " (laptop's conflicted copy 2026-12-01)",
    " (conflicted copy 2026-12-01 090000)",
  ].map((mark) => world.mail("api", { file: original.file.replace(".md", `${mark}.md`) }));
  const owed = async () => {
    const { totals, skipped } = await sweepHere(world);
    assert.deepEqual(
      skipped.map(({ path }) => path.split("/")[2]).sort(),
      copies.map(({ file }) => file).sort(),
    );
    const others = [totalDebt(world.workspace), triageQuestions(world.workspace).length];
    assert.deepEqual([...others, workspaceStats(world.workspace).open], Array(3).fill(totals.debt));
    return [totals.debt, waitingDrafts(world.workspace).map(({ message }) => message)];
  };
  assert.deepEqual(await owed(), [1, [original.id]]);
  assert.equal(await world.ok("count"), "api\t4\t4\t-\n");
  assert.match(await world.ok("digest"), /Skipped +3 in all/);
  assert.match(
    await world.ok("doctor"),
    /left 3 conflict copies: .*conflicted copy.*sync-conflict/,
  );

  const passOn = () =>
    forward(world.claim("ops").workspace, undefined, { reference: copies[0].id, to: "ops" });
  assert.match((await refusalOf(passOn)).message, new RegExp(`conflict copy; use ${original.id}`));

  await close(world, original.id);
  assert.deepEqual(await owed(), [0, []]);
  Deno.removeSync(`${world.root}/api/archive/${original.file}`);
  assert.deepEqual(await owed(), [1, []], "all that is left of a question is still owed");
  await close(world, messageId(triageQuestions(world.workspace)[0].message));
  assert.equal(totalDebt(world.workspace), 0, "and handling it brings no other back");
  assert.match(await world.ok("done --all --repo api"), /Archived 2 messages\.$/m);
});

Deno.test("a conflict copy of an order is named, and cannot be claimed as a second", async () => {
  using world = new World().claim("api");
  const { file } = world.mail("api", { folder: "orders" });
  world.mail("api", { folder: "orders", file: file.replace(".md", " (conflicted copy).md") });
  assert.equal((await claimOrder(world.workspace, API)).file, file);
  assert.match(
    (await refusalOf(() => claimOrder(world.workspace, API))).message,
    /no pending order/,
  );
  const { skipped: [{ remedy }], complete } = scan(world.root, { now: Date.now() });
  assert.ok(complete);
  await world.ok(invocationsIn(remedy.split('"')[1])[0].words.slice(1));
  assert.deepEqual(scan(world.root, { now: Date.now() }).skipped, []);
});

Deno.test("a subject's limit is in characters as a reader counts them", async () => {
  using world = new World().claim("api", "web");
  const ask = (subject) =>
    send(world.workspace, { mailbox: "web" }, { to: "api", subject, body: "b", kind: "question" });
  for (const character of ["😀", "🇳🇴", "👨‍👩‍👧‍👦", "e\u0301"]) {
    const id = messageId(await ask(character.repeat(1000)));
    const answer = await reply(world.workspace, API, { reference: id, body: "b" });
    const { header, flaw } = showMessage(world.workspace, API, messageId(answer.reply)).message;
    assert.deepEqual([header.subject, flaw], [`Re: ${character.repeat(996)}`, undefined]);
    assert.match(
      (await refusalOf(() => ask(character.repeat(1001)))).message,
      /over 1000 characters/,
    );
    assert.equal(shortened(character.repeat(9), 2), `${character.repeat(2)}…`);
  }
  await ask("\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}".repeat(1000));
  assert.match((await refusalOf(() => ask(`e${"\u0301".repeat(100_000)}`))).message, /over 60 KiB/);
});

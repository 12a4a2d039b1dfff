// Follow-ups, snooze, forward and reopen.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { commandsOf } from "../cli/arguments/command_table.ts";
import { parseSnooze } from "../core/moment.ts";
import { totalDebt } from "../count/debt.ts";
import { forward } from "../mail/handle/forward.ts";
import { reopen } from "../mail/handle/reopen.ts";
import { retract } from "../mail/handle/retract.ts";
import { listSent } from "../mail/read/sent.ts";
import { showMessage } from "../mail/read/show.ts";
import { reply } from "../mail/send/reply.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt } from "../mailbox/message.ts";
import { liveDigest } from "../sweeper/live_digest.ts";
import { checkedLog } from "../workspace/state/read_log.ts";
import { readSnoozes } from "../workspace/state/snoozes.ts";
import { releaseAll, sweepHere, triageQuestions, worldWithDraft } from "./support/use_cases.ts";
import {
  assertRefused,
  CHECKOUT,
  DAY,
  FROM_SOURCE,
  HOUR,
  snapshot,
  World,
  write,
} from "./support/world.ts";

const api = { mailbox: "api" };
const web = { mailbox: "web" };
const after = ({ workspace }, ms) => ({ ...workspace, clock: () => Date.now() + ms });
const digestOf = (workspace) => liveDigest(workspace, { since: DAY });

Deno.test("a reply to one's own question is a follow-up: no archive, no second debt, no advice to answer oneself", async () => {
  using world = new World().claim("api");
  const cwd = await world.repo("web");
  await world.ok("init", { cwd });
  const { id, file } = world.mail("api");
  const { out, err } = await world.run(`send --reply-to ${id} --message more --reply-expected`, {
    cwd,
  });
  assert.deepEqual([err, await world.ok("count"), world.files("api")[0]], [
    "",
    "api\t2\t1\t-\n",
    file,
  ]);
  const { role, in_reply_to } = await world.json(`show ${out.trim()}`);
  assert.deepEqual([role, in_reply_to, digestOf(world.workspace).answers.count], [
    "follow-up",
    id,
    0,
  ]);
  assertRefused(
    await world.run(`done ${id}`, { cwd }),
    2,
    /web's own message to api; "coord retract \w+" takes it back$/m,
  );
  const shown = await world.ok(`show ${id}`, { cwd });
  assert.deepEqual([/Follow up: .*Take back: /s.test(shown), /--(from|repo) api/.test(shown)], [
    true,
    false,
  ]);
  await reply(world.workspace, api, { reference: out.trim(), body: "answer" });
  await reply(world.workspace, web, { reference: id, body: "a new question", replyExpected: true });
  assert.equal(totalDebt(world.workspace), 1);
});

Deno.test("a snoozed question stays owed, is folded, has only its own draft, and returns", async () => {
  using world = await worldWithDraft({ age: 9 * DAY, subject: "MARKER" });
  const { id } = world.message;
  const count = await world.ok("count");
  const before = snapshot(world.root);
  assert.match(await world.ok(`snooze ${id} --until 40d`), /Snoozed 1 question until/);
  const { totals, drafts, snoozed } = await sweepHere(world);
  assert.deepEqual([totals.debt, totals.snoozed, drafts.withdrawn, drafts.staged], [1, 1, 1, 1]);
  assert.deepEqual([await world.ok("count"), snapshot(world.root)], [count, before]);
  assert.match(
    await world.ok("digest"),
    /^Every reply that is owed is snoozed.\n\nSnoozed +1 put off; the first until/,
  );
  assert.deepEqual(triageQuestions(world.workspace), []);
  await releaseAll(world);
  assert.ok(
    world.texts("web")[0].includes(
      `was seen by a person, who has put it off until ${snoozed.items[0].until}.`,
    ),
  );
  assert.doesNotMatch(world.texts("web")[0], /MARKER/);

  const later = after(world, 41 * DAY);
  const { totals: { snoozed: none, backlog }, returned, mailboxes } = digestOf(later);
  assert.deepEqual([none, backlog, returned.items[0].id, mailboxes[0].waiting[0].returned], [
    0,
    0,
    id,
    true,
  ]);
  assert.ok(triageQuestions(later)[0].thread.returnedAt < later.clock());
  assert.match(await world.ok(`snooze ${id} --clear`), /Brought back 1 question/);
  assert.deepEqual([digestOf(world.workspace).totals.snoozed, digestOf(later).returned.count], [
    0,
    0,
  ]);
});

Deno.test("a snooze takes a duration or a real date to come, and only questions that are owed", async () => {
  const now = new Date(2027, 0, 10, 12).getTime();
  const read = (text) => parseSnooze(text, now);
  const meant = {
    " 36 hours": now + 36 * HOUR,
    "tomorrow": new Date(2027, 0, 11).getTime(),
    "sun": new Date(2027, 0, 17).getTime(),
    "in 1 day": now + DAY,
    "2027-02-28": new Date(2027, 1, 28).getTime(),
    "2027-02-28 09:30": new Date(2027, 1, 28, 9, 30).getTime(),
    "2027-02-28T09:30+02:00": Date.UTC(2027, 1, 28, 7, 30),
  };
  assert.deepEqual(Object.keys(meant).map((text) => read(text).value), Object.values(meant));
  const wrong = {
    "3": /no unit/,
    "99999d": /over the limit/,
    "02/03/2027": /ambiguous/,
    "2027-02-30": /not a real/,
    "2027-13-01": /not a real/,
    "2027-01-10": /not in the future/,
    "0s": /not in the future/,
  };
  for (const [text, reason] of Object.entries(wrong)) assert.match(read(text).reason, reason);
  using world = new World().claim("api");
  const owed = world.mail("api");
  const notice = world.mail("api", { "reply-expected": "no" });
  assertRefused(
    await world.run(`snooze ${owed.id} ${notice.id} --until 1d`),
    2,
    /expects no reply/,
  );
  assert.deepEqual(readSnoozes(world.state), []);
  write(`${world.state}/snoozes.json`, "{");
  assertRefused(await world.run("digest"), 1, /snoozes.json is damaged; .*remove it/);
});

Deno.test("a forward moves the debt with its sender, text and age, and the answer reaches the first sender", async () => {
  using world = new World().claim("api", "web", "docs");
  const original = world.mail("api", {
    age: 5 * DAY,
    hop: 2,
    "x-ticket": "7",
    body: "  two\n---\nlines",
  });
  const [, id] = (await world.ok(`forward ${original.id} --to docs`)).match(/, as (\w+)/);
  assert.equal(
    world.texts("docs")[0],
    `---\nfrom: web\nsubject: A question\nx-ticket: 7\nto: docs\nhop: 3\nforwarded-from: api\nforwarded-id: ${original.id}\n---\n  two\n---\nlines\n`,
  );
  assert.deepEqual([await world.ok("count"), world.files("api", "archive")], ["docs\t1\t1\t-\n", [
    original.file,
  ]]);
  assert.equal(Math.floor((await world.json(`show ${id}`)).age_seconds / 86400), 5);
  assertRefused(
    await world.run(`forward ${original.id} --to docs`),
    1,
    /forwarded to docs already/,
  );
  assertRefused(await world.run(`reopen ${original.id}`), 2, /would be owed twice/);
  assertRefused(await world.run(`forward ${id} --to web`), 2, /came from web/);
  await reply(world.workspace, web, { reference: original.id, body: "a follow-up goes along" });
  const [, { id: reference }] = (await world.json("inbox --repo docs")).messages;
  await reply(world.workspace, { mailbox: "docs" }, { reference, body: "8443" });
  assert.deepEqual([world.files("docs").length, world.texts("web")[0].slice(-5)], [0, "8443\n"]);
  assert.deepEqual(checkedLog(world.workspace).map(({ event, delivered }) => [event, delivered]), [[
    "forwarded",
    id,
  ]]);
});

Deno.test("a forward keeps the kind and the words of mail however it was saved, and an unknown age", async () => {
  using world = new World().claim("api", "docs");
  const notice = "---\nfrom: web\nTo : api\nreply-expected: no\n---\ncafé\n";
  const saved = [
    notice.replaceAll("\n", "\r\n"),
    notice.replaceAll("\n", "\r"),
    Buffer.from(`\ufeff\n${notice}`, "utf16le"),
    "café, with no front matter",
  ];
  for (const [i, text] of saved.entries()) {
    const { id } = world.mail("api", { text, file: `undated-${i}.md` });
    const { copy } = await forward(world.workspace, undefined, { reference: id, to: "docs" });
    const { message, body } = showMessage(world.workspace, api, messageId(copy));
    assert.deepEqual([
      isDebt(message),
      message.header.to,
      message.age.known,
      body.value.text.slice(0, 4),
    ], [i === 3, "docs", false, "café"]);
  }
});

Deno.test("an interrupted forward is owed once, gets one draft, and is finished wherever the retry points", async () => {
  using world = new World().claim("api", "web", "docs", "ops");
  const original = world.mail("api");
  await forward(world.workspace, undefined, { reference: original.id, to: "docs" });
  Deno.renameSync(`${world.root}/api/archive/${original.file}`, original.path);
  const { totals, drafts, skipped } = await sweepHere(world);
  assert.deepEqual([totals.debt, drafts.staged], [1, 1]);
  assert.match(skipped[0].reason, new RegExp(`"coord forward ${original.id} --to docs" finishes`));
  assert.match(
    await world.ok(`forward ${original.id} --to ops`),
    /Finished an earlier forward of \w+ to docs/,
  );
  assert.equal(await world.ok("count"), "docs\t1\t1\t-\n");
  await retract(world.workspace, web, original.id);
  assert.equal(totalDebt(world.workspace), 0);
});

Deno.test("a reopened question is owed again under its id, and a new reply to it is sent", async () => {
  using world = new World().claim("api", "web");
  const { id, file } = world.mail("api");
  await reply(world.workspace, api, { reference: id, body: "wrong" });
  const agent = { cwd: await world.repo("web"), env: { CODEX_THREAD_ID: "1" } };
  assertRefused(await world.run(`reopen ${id}`, agent), 2, /web's own message/);
  assert.match(await world.ok(`reopen ${id}`), /Reopened 1 message/);
  assert.deepEqual([world.files("api"), listSent(world.workspace, web).statuses[0].state], [
    [file],
    "waiting",
  ]);
  assert.equal((await reopen(world.workspace, undefined, [id])).pending.length, 1);
  assert.equal(
    (await reply(world.workspace, api, { reference: id, body: "right" })).outcome,
    "sent",
  );
  assert.deepEqual([world.files("api"), world.files("web").length], [[], 2]);
});

Deno.test("done and reopen that race one another lose no message", async () => {
  using world = new World().claim("api");
  const { file } = world.mail("api");
  const mover = write(
    `${world.top}/mover.ts`,
    `import { lockMail, move } from "${CHECKOUT}/mailbox/write/move.ts";
     const [root, file, folder, to] = Deno.args;
     for (let i = 0; i < 400; i++) {
       using _lock = await lockMail(root);
       move(root, { mailbox: "api", folder, file }, to);
     }`,
  );
  const ways = [["inbox", "archive"], ["archive", "inbox"]];
  const results = await Promise.all(
    [...ways, ...ways].map((way) =>
      world.exec([...FROM_SOURCE.slice(0, -1), mover, world.root, file, ...way])
    ),
  );
  assert.deepEqual([results.map(({ err }) => err).join(""), [
    ...world.files("api"),
    ...world.files("api", "archive"),
  ]], ["", [file]]);
});

Deno.test("--repo says who acts in every command, and . is this repository", async () => {
  using world = new World().claim("web");
  const cwd = await world.repo("api");
  await world.ok("init", { cwd });
  const id = (await world.ok("send --repo web --to api --subject s")).trim();
  world.mail("web", { from: "api" });
  await world.ok("order send --repo . --to web --subject s", { cwd });
  assert.deepEqual([
    await world.ok("prompt --repo .", { cwd }),
    await world.ok("prompt --repo ."),
    await world.ok("prompt"),
  ], ["1\n", "", "2\n"]);
  assert.equal((await world.json("inbox --repo .", { cwd })).mailbox, "api");
  assertRefused(
    await world.run(`retract ${id} --repo web --from api`),
    2,
    /name different mailboxes/,
  );
  await world.ok(`retract ${id} --repo web`);
  assert.deepEqual(commandsOf().filter(({ flags }) => flags?.from && !flags.repo), []);
});

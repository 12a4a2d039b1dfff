// Each limit in docs/settings.md, at its edge and just past it. cron's is in schedule_test.ts, and
// the draft caps are in drafts_test.ts.
import assert from "node:assert/strict";
import { count, scan } from "../mod.ts";
import { AGENT } from "./support/person.ts";
import { quote } from "./support/terminal.ts";
import { assertRefused, COORD, DAY, read, stamp, World, write } from "./support/world.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
const padded = (start, size, end = "") => start.padEnd(size - end.length, "x") + end;

Deno.test("front matter: 64 KiB", async () => {
  using world = new World();
  for (const [name, size] of [["at", 64 * KIB], ["past", 64 * KIB + 1]]) {
    world.mail(name, { text: `${padded("---\nreply-expected: no\nx: ", size, "\n---\n")}body` });
  }
  const { mailboxes, flawed } = await world.json("count");
  assert.deepEqual(mailboxes.map(({ debt }) => debt), [0, 1]);
  assert.match(flawed[0].reason, /within 64 KiB/);
});

Deno.test("a file name's time: less than a day ahead", () => {
  using world = new World();
  const now = Date.UTC(2027, 0, 1);
  for (const ahead of [DAY - 1000, DAY]) {
    world.mail(`${ahead}`, { file: `${stamp(now + ahead)}-a.md` });
  }
  assert.deepEqual(count(world.root, { now }).mailboxes.map(({ oldest_days }) => oldest_days), [
    0,
    null,
  ]);
  assert.equal(scan(world.root, { now }).skipped.length, 1);
});

Deno.test("a body: 1 MiB, and an endless one is refused at once", async () => {
  using world = new World().claim("api");
  const line = "send --from web --to api --subject s";
  const id = (await world.ok(line, { input: "x".repeat(MIB) })).trim();
  assert.equal((await world.json(`show ${id}`)).whole, true);
  assertRefused(await world.run(line, { input: "x".repeat(MIB + 1) }), 2, /over 1 MiB/);
  assertRefused(
    await world.exec(["sh", "-c", `yes 2>/dev/null | ${quote(COORD)} ${line}`]),
    2,
    /over 1 MiB/,
  );
  assert.equal(world.files("api").length, 1);
});

Deno.test("a file that is shown: 1 MiB and 64 KiB", async () => {
  using world = new World();
  const show = (size) =>
    world.json(`show ${world.mail("api", { text: padded("---\n---\n", size) }).id}`);
  assert.deepEqual([(await show(MIB + 64 * KIB)).whole, (await show(MIB + 64 * KIB + 1)).whole], [
    true,
    false,
  ]);
});

Deno.test("a subject: 1,000 characters; a mailbox's name: 255 bytes", async () => {
  using world = new World();
  const send = (to, subject) =>
    world.run(["send", "--from", "web", "--create", "--to", to, "--subject", subject]);
  assert.equal((await send(`${"é".repeat(127)}x`, "s".repeat(1000))).code, 0);
  assertRefused(await send("api", "s".repeat(1001)), 2, /over 1000 characters/);
  assertRefused(await send("é".repeat(128), "s"), 2, /longer than 255 bytes/);
});

Deno.test("settings: 256 KiB, 36500d, a timeout of 1d, and counts up to 999999", async () => {
  using world = new World();
  const edges = [
    [padded("#", 256 * KIB), padded("#", 256 * KIB + 1), /over 256 KiB/],
    ["backlog_after: 36500d", "backlog_after: 36500d1s", /36500d or less/],
    ["sweep_timeout: 1d", "sweep_timeout: 1d1s", /at most 1d/],
    ["max_staged: 999999", "max_staged: 1000000", /from 0 to 999999/],
  ];
  for (const [at, past, message] of edges) {
    await world.settings(at).ok("sweep");
    assertRefused(await world.settings(past).run("sweep"), 2, message);
  }
});

Deno.test("STATE.md: 1 MiB", async () => {
  using world = new World().claim("at", "past");
  write(`${world.home}/src/at/STATE.md`, padded("<!-- status: done -->\n", MIB));
  write(`${world.home}/src/past/STATE.md`, padded("<!-- status: done -->\n", MIB + 1));
  assert.deepEqual((await world.json("board")).repositories.map(({ status }) => status), [
    "done",
    "unknown",
  ]);
});

Deno.test("launchd: 2,000 calendar entries", async () => {
  using world = new World();
  const show = (pattern) =>
    world.run(["schedule", "show", "--scheduler", "launchd", "--cron", pattern]);
  assert.equal((await show("0-49 0-19 1,2 * *")).out.match(/<key>Minute/g).length, 2000);
  assertRefused(await show("0-28 0-22 1-3 * *"), 2, /2001 calendar entries/);
});

Deno.test("a digest lists 8 senders, 20 new messages, 50 mailboxes and 200 characters, and counts all", async () => {
  using world = new World();
  for (let i = 0; i < 9; i++) {
    world.mail("api", { from: `s${i}`, age: 3 * DAY - i * 1000, subject: "s".repeat(200 + i) });
  }
  for (let i = 0; i < 50; i++) world.mail(`m${i}`, { age: i < 21 ? 1000 : 2 * DAY });
  const { mailboxes: [{ senders, waiting }], new: fresh } = await world.json("sweep");
  assert.deepEqual([senders, waiting.length, fresh.count, fresh.items.length], [9, 8, 21, 20]);
  assert.deepEqual(waiting.slice(0, 2).map(({ subject }) => subject.slice(198)), ["ss", "ss…"]);
  assert.match(
    read(`${world.state}/digest.md`),
    /and 1 more sender.*and 1 more mailbox\n.*- and 1 more\n/s,
  );
  assert.match(read(`${world.state}/digest.html`), /The 40 longest of 59 waits/);
});

Deno.test("mail shown to an agent at once: 9,500 bytes", async () => {
  using world = new World().claim("api");
  const shownWith = (size) => {
    world.mail("api", { file: "a.md", body: "x".repeat(size) });
    return world.ok("inbox --repo api", { env: AGENT });
  };
  assert.match(await shownWith(8000), /> xxx/);
  assert.match(await shownWith(9500), /1 more message could not be shown/);
});

import assert from "node:assert/strict";
import { stats } from "../mod.ts";
import { DAY, HOUR, World } from "./support/world.ts";

/** Eight questions whose statuses are known, four answers, a notice and two acknowledgements. */
async function history(world, now) {
  world.claim("api", "web");
  const question = (days, folder = "archive") =>
    world.mail("api", { now, age: days * DAY, folder });
  const reply = ({ id }, age, more) =>
    world.mail("web", {
      now,
      age,
      from: "api",
      "in-reply-to": id,
      "reply-expected": "no",
      ...more,
    });
  reply(question(20), 20 * DAY - HOUR, { folder: "archive" });
  reply(question(15), 15 * DAY - 3 * HOUR);
  const slow = question(14);
  reply(slow, 10 * DAY);
  reply(slow, 2 * DAY);
  const automatic = { "auto-submitted": "auto-replied" };
  reply(question(9, "inbox"), 8 * DAY, automatic);
  reply(question(8), 7 * DAY, automatic);
  await world.ok(`done --repo api ${question(6, "inbox").id}`);
  await world.ok(`retract --from web ${question(5, "inbox").id}`);
  world.mail("api", { file: "undated.md" });
  world.mail("api", { now, age: DAY, "reply-expected": "no" });
  world.mail("_broadcast", { now });
}

Deno.test("stats gives the known figures, and an acknowledgement answers nothing", async () => {
  using world = new World();
  const now = Date.parse("2026-06-24T12:00:00Z");
  await history(world, now);
  assert.deepEqual(stats(world.root, { now, state: world.state }), {
    complete: true,
    messages: 13,
    acknowledgements: 2,
    per_week: 4.2,
    weeks: [
      { start: "2026-06-01", messages: 2 },
      { start: "2026-06-08", messages: 4 },
      { start: "2026-06-15", messages: 4 },
      { start: "2026-06-22", messages: 2 },
    ],
    undated: 1,
    expected_reply: 8,
    answered: 3,
    closed_unanswered: 1,
    retracted: 1,
    open: 2,
    unknown: 1,
    median_wait_seconds: 3 * 3600,
    worst_wait_seconds: 4 * 86400,
    longest_open_seconds: 9 * 86400,
    skipped: [],
  });
  const { closed_unanswered, unknown } = stats(world.root, { now });
  assert.deepEqual([closed_unanswered, unknown], [0, 3], "with no record, it is unknown");
});

Deno.test("stats draws the weeks, and tells none from not measured", async () => {
  using world = new World();
  assert.equal(await world.ok("stats"), "No mail has been sent yet.\n");
  assert.equal((await world.json("stats")).median_wait_seconds, null);
  await history(world, Date.now());
  const text = await world.ok("stats");
  const bars = [...text.matchAll(/^ {2}\d{4}-\d\d-\d\d (\d) *(█*)$/gm)];
  assert.ok(bars.length >= 3 && bars.every(([, count, bar]) => bar.length === Number(count)));
  assert.match(text, /3 answered; median wait 3 hours, worst 4 days/);
  Deno.chmodSync(`${world.root}/web/archive`, 0);
  const { code, out } = await world.run("stats", { unprivileged: true });
  assert.deepEqual([code, out.startsWith("Incomplete")], [4, true]);
});

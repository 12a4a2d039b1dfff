import assert from "node:assert/strict";
import { widthOf } from "../core/layout.ts";
import { workspaceStats } from "../count/stats.ts";
import { snooze } from "../mail/handle/snooze.ts";
import { reply } from "../mail/send/reply.ts";
import { checkedLog } from "../state/read_log.ts";
import { answering, Terminal } from "./support/terminal.ts";
import { sweepHere, triageQuestions, worldWithDraft } from "./support/use_cases.ts";
import { DAY, read, sleep, World, write } from "./support/world.ts";

const PROMPT = /\[q\]uit \[\?\] $/;
const CONFIRM = /\[n\] not now\? $/;

/** Waits for each pattern, and then types what follows it. */
async function dialogue(terminal, ...turns) {
  for (let i = 0; i < turns.length; i += 2) {
    await terminal.expect(turns[i]);
    await terminal.type(turns[i + 1]);
  }
}

const events = (world) => checkedLog(world.workspace).map(({ event }) => event);

Deno.test("triage clears 20 mixed questions in 6 mailboxes, from no repository and with no id", async () => {
  const names = ["api", "web", "docs", "billing", "auth"];
  using world = new World().claim(...names);
  const boxes = [...names, "biling"];
  const questions = Array.from({ length: 20 }, (_, i) =>
    world.mail(boxes[i % 6], {
      from: names[(i % 6 + 1) % 5],
      age: (40 - i) * DAY,
      subject: `Question ${i}`,
      body: `\x1b[2J\x1b]0;x\x07first\n${"a long line ".repeat(20 * i)}`,
    }));
  world.mail("api", { "reply-expected": "no" });
  await sweepHere(world);
  const terminal = new Terminal(world, "triage");
  for (const [i, { id, mailbox }] of questions.entries()) {
    await terminal.expect(
      new RegExp(`\\(${i + 1}/20\\) ${mailbox} owes \\w+, ${40 - i}d {2}${id}`),
    );
    await terminal.expect(PROMPT);
    const screen = terminal.text.slice(terminal.text.lastIndexOf(`(${i + 1}/20)`)).split("\n");
    assert.ok(screen.length <= 22 && screen.every((row) => widthOf(row) <= 80), screen.join("\n"));
    await terminal.type(mailbox === "biling" ? "f" : "drz"[i % 3]);
    if (mailbox === "biling") await dialogue(terminal, /Forward to \[billing\]: /, "\r");
    else if (i % 3 === 1) await dialogue(terminal, /Reply: /, `Answer ${i}\r`, CONFIRM, "y");
    else if (i % 3 === 2) await dialogue(terminal, /\[1\]: /, "3\r");
  }
  const { code, flat, raw } = await terminal.finish();
  assert.match(flat, /7 done, 7 replied, 3 snoozed, 3 forwarded, 0 left\. $/);
  assert.deepEqual([code, raw.includes("\x1b[2J"), raw.includes("\x07")], [0, false, false]);
  const { totals } = await world.json("digest");
  assert.deepEqual([totals.debt, totals.snoozed, workspaceStats(world.workspace).answered], [
    6,
    3,
    7,
  ]);
  assert.match(
    world.texts("docs").join(),
    new RegExp(`in-reply-to: ${questions[1].id}\nhop: 1\n---\nAnswer 1\n`),
  );
});

Deno.test("u takes back done and snooze, in turn, and says that a reply is gone", async () => {
  using world = new World().claim("api", "web");
  const [first, second] = [4, 3, 2, 1].map((days) => world.mail("api", { age: days * DAY }));
  const terminal = new Terminal(world, "triage");
  await dialogue(
    terminal,
    PROMPT,
    "u",
    /nothing to undo.*\] $/s,
    "d",
    PROMPT,
    "z",
    /\[1\]: /,
    "w\r",
  );
  await dialogue(terminal, PROMPT, "r", /Reply: /, "yes\r", CONFIRM, "y", PROMPT, "u");
  await dialogue(
    terminal,
    /cannot be recalled.*\] $/s,
    "u",
    /\(2\/4\).*\] $/s,
    "u",
    /\(1\/4\).*\] $/s,
    "s",
  );
  await dialogue(terminal, /\(2\/4\).*\] $/s, "s", /\(4\/4\).*\] $/s, "q");
  assert.match((await terminal.finish()).flat, /1 replied, 3 left/);
  assert.deepEqual(events(world), ["closed", "snoozed", "confirmed", "unsnoozed", "reopened"]);
  assert.deepEqual(
    triageQuestions(world.workspace).slice(0, 2).map(({ message }) => message.file),
    [first.file, second.file],
  );
});

Deno.test("Ctrl-C, a failing editor and a message handled meanwhile keep what was typed", async () => {
  using world = new World().claim("api", "web");
  const message = world.mail("api");
  const unsent = () => read(`${world.state}/unsent/${message.id}.md`);
  const shell = (line) => `stty -g; ${line}; echo "exit $?"; stty -g`;
  let terminal = new Terminal(world, "triage", { shell });
  await dialogue(terminal, PROMPT, "r", /Reply: /, "Hald\x7ff a", /a$/, "\x03");
  const lines = (await terminal.finish()).text.trim().split("\n");
  assert.deepEqual([unsent(), ...lines.slice(-2)], ["Half a\n", "exit 130", lines[0]]);

  const editor = write(
    `${world.home}/my editor`,
    `#!/bin/sh\nread line; echo "$line" >>"$1"; [ "$line" = good ]\n`,
    0o755,
  );
  terminal = new Terminal(world, "triage", { env: { EDITOR: `echo EDITING; '${editor}'` } });
  await dialogue(
    terminal,
    PROMPT,
    "r",
    /Reply: \S*Half a/,
    " thought\r",
    CONFIRM,
    "e",
    /EDITING/,
    "bad\n",
  );
  await dialogue(terminal, /exited 1.*is kept in.*\] $/s, "e", /EDITING/, "good\n");
  await terminal.expect(/│ good\n.*not now\? $/);
  world.archive(message);
  await terminal.type("y");
  assert.match((await terminal.finish()).flat, /not sent. It is kept in .* was handled meanwhile/);
  assert.deepEqual([unsent(), world.files("web")], ["Half a thought\nbad\ngood\n", []]);
});

Deno.test("a held or pasted key decides nothing, and pasted lines are one reply", async () => {
  using world = new World().claim("api", "web");
  for (const days of [3, 2]) world.mail("api", { age: days * DAY });
  const terminal = new Terminal(world, "triage");
  await terminal.expect(PROMPT);
  for (const paste of ["done", "z\r\r", "r\nsure\ny", "\x1b[A"]) {
    await terminal.type(paste).then(() => sleep(250));
  }
  await terminal.type("dd");
  for (let repeat = 0; repeat < 30; repeat++) await terminal.type("d").then(() => sleep(5));
  await sleep(400);
  await terminal.type("r");
  await dialogue(terminal, /Reply: /, "one\ry\rd\r");
  await terminal.expect(/│ one\n│ y\n│ d\n.*not now\? $/);
  assert.deepEqual([world.files("api").length, world.files("web")], [2, []]);
  await dialogue(terminal, /$/, "y", PROMPT, "q");
  await terminal.finish();
  assert.match(world.texts("web")[0], /---\none\ny\nd\n$/);
});

Deno.test("triage shows the thread and the draft, a releases it, and a wrong answer asks again", async () => {
  using world = new World().claim("api", "web");
  const first = world.mail("web", {
    from: "api",
    folder: "archive",
    age: 4 * DAY,
    body: "the opening",
  });
  const question = world.mail("api", { "in-reply-to": first.id, age: 3 * DAY });
  await reply(world.workspace, { mailbox: "web" }, {
    reference: question.id,
    body: "one more thing",
  });
  await sweepHere(world);
  const terminal = new Terminal(world, "triage --repo api");
  await dialogue(
    terminal,
    /Earlier:\n.*the opening.*Since:\n.*one more thing.*queued for a person.*\] $/s,
    "z",
  );
  await dialogue(terminal, /\[1\]: /, "01/02/2027\r", /neither a duration nor a date.*\] $/s, "f");
  await dialogue(
    terminal,
    /Forward to: /,
    "wbe\r",
    /did you mean web.*\] $/s,
    "v",
    /question to web.*follow-up.*\] $/s,
    "a",
  );
  assert.match((await terminal.finish()).flat, /Released .* 1 acknowledged, 1 left/);
  assert.match(world.texts("web")[0], /Auto: your message is queued/);
});

Deno.test("review hands a question to triage, and points to its thread", async () => {
  using world = await worldWithDraft();
  const terminal = new Terminal(world, "review");
  await dialogue(
    terminal,
    new RegExp(`coord thread ${world.message.id}.*quit\\? $`, "s"),
    "t",
    PROMPT,
    "r",
  );
  await dialogue(terminal, /Reply: /, "8443\r", CONFIRM, "y");
  assert.match((await terminal.finish()).flat, /0 released, 0 rejected, 1 triaged, 0 left/);
  assert.deepEqual([
    world.files("api").filter((file) => !file.endsWith("coord.md")),
    world.texts("web").map((text) => text.slice(-5)),
  ], [[], [
    "8443\n",
  ]]);
});

Deno.test("releasing 50 drafts takes under 90 lines, with each wording once", async () => {
  const senders = Array.from({ length: 50 }, (_, i) => `s${i}`);
  using world = new World().claim("api", ...senders).settings("drafts_per_sweep: 50");
  const ids = senders.map((from, i) =>
    world.mail(i % 3 ? "api" : "nobody", { from, age: (4 + i % 7) * DAY }).id
  );
  await snooze(world.workspace, undefined, { references: [ids[1]], until: Date.now() + DAY });
  await sweepHere(world);
  const { code, text } = await answering(world, "drafts release --all");
  assert.ok(text.split("\n").length < 90, text);
  assert.deepEqual([
    code,
    text.match(/^\w{12} /gm).length,
    text.match(/It is not an answer/g).length,
  ], [0, 50, 4]);
  assert.ok(senders.every((name) => world.files(name).length === 1));
});

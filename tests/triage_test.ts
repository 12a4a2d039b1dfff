// The session, with no terminal. tests/outside/screen_test.ts has the screen.
import assert from "node:assert/strict";
import { visibleWidth } from "@earendil-works/pi-tui";
import { Frame } from "../cli/triage/frame.ts";
import { Line } from "../cli/triage/line.ts";
import { Pane } from "../cli/triage/pane.ts";
import { Session } from "../cli/triage/session.ts";
import { keepUnsent, readUnsent, withNotes } from "../cli/triage/unsent.ts";
import { planSentences } from "../cli/views/propose_view.ts";
import { reply } from "../mail/send/reply.ts";
import { pathOf } from "../mailbox/message.ts";
import { checkedLog } from "../workspace/state/read_log.ts";
import { askPerson, inPerson } from "./support/person.ts";
import { holdLock } from "./support/processes.ts";
import { proposeHere, proposingWorld, scriptAgent, writtenDrafts } from "./support/proposing.ts";
import { answering, onTerminal, Terminal } from "./support/terminal.ts";
import { sweepHere, worldWithDraft } from "./support/use_cases.ts";
import { assertRefused, DAY, HOUR, read, sleep, until, World, write } from "./support/world.ts";

const open = (world, scope = {}) =>
  new Session(inPerson(world), { home: world.home, env: world.env }, scope);
const ids = ({ list }) => list.rows.map(({ id }) => id);
const said = ({ remarks }) => remarks.map(({ text }) => text).join("\n");
const events = (world) => checkedLog(world.workspace).map(({ event }) => event);
const followUp = (world, reference, body = "CORRECTION") =>
  reply(world.workspace, { mailbox: "web" }, { reference, body });

function worldWith(count) {
  const world = new World().claim("api", "web", "docs");
  world.asked = Array.from(
    { length: count },
    (_, i) => world.mail("api", { age: (count - i) * DAY, subject: `Number #${i}` }).id,
  );
  return world;
}

Deno.test("the list follows the disk, and the cursor stays on its question", async () => {
  using world = worldWith(3);
  const session = open(world);
  session.list.moveTo(1);
  assert.equal(session.follow(), false);
  const urgent = await askPerson(world);
  assert.equal(session.follow(), true);
  assert.deepEqual([ids(session), session.list.current.id, session.isUnsettled], [
    [urgent, ...world.asked],
    world.asked[1],
    false,
  ]);
  assert.deepEqual([...session.list.unvisited], [urgent]);

  await world.ok(`done ${world.asked[1]} --repo api`);
  session.follow();
  assert.deepEqual([session.list.current.id, session.isUnsettled], [world.asked[2], true]);
  assert.match(said(session), /handled meanwhile: it was closed/);
});

Deno.test("the board's cursor stays on its mailbox when the ranking changes", () => {
  using world = worldWith(1);
  world.mail("docs", { age: HOUR });
  const session = open(world);
  const { list } = session;
  list.onBoard += 1;
  world.mail("web", { from: "api", age: 9 * DAY });
  session.follow(true);
  assert.deepEqual([list.board.length, list.board[list.onBoard].mailbox], [3, "docs"]);
});

Deno.test("no act is carried out on a thread that has changed since it was shown", async () => {
  const acts = {
    reply: (session, row) => session.reply(row, { body: "ANSWER" }),
    done: (session, row) => session.close([row]),
    snooze: (session, row) => session.snooze([row], "1"),
    forward: (session, row) => session.forward([row], "docs"),
  };
  for (const [name, act] of Object.entries(acts)) {
    using world = worldWith(1);
    const session = open(world);
    const shown = session.list.current;
    await followUp(world, shown.id);
    assert.equal(await act(session, shown), false, name);
    assert.deepEqual([events(world), world.files("api").length], [[], 2]);
    assert.match(said(session), /just changed/);
    assert.equal(await act(session, session.list.current), true, name);
  }
});

Deno.test("an option is not sent if the question's options were changed on disk", async () => {
  using world = new World().claim("web");
  await askPerson(world);
  const session = open(world);
  const shown = session.list.current;
  const path = pathOf(world.root, shown.thread.request);
  write(path, read(path).replace("option-1: Yes", "option-1: Delete it all"));
  assert.deepEqual([await session.reply(shown, { body: "", choice: 1 }), world.files("web")], [
    false,
    [],
  ]);
});

Deno.test("of two sessions that answer at once, one sends, and the other says so and keeps its text", async () => {
  using world = worldWith(1);
  const sessions = [open(world), open(world)];
  const sent = await Promise.all(
    sessions.map((session, i) => session.reply(session.list.current, { body: `From ${i}` })),
  );
  assert.deepEqual([sent.toSorted(), world.files("web").length], [[false, true], 1]);
  assert.match(said(sessions[sent.indexOf(false)]), /handled meanwhile: it was answered by/);
});

Deno.test("a reply whose question could not be archived is not counted as done", async () => {
  using world = worldWith(1);
  write(`${world.root}/api/archive`, "a file in the way");
  const session = open(world);
  await session.reply(session.list.current, { body: "ANSWER" });
  assert.match(said(session), /was delivered as .*, but/);
  assert.deepEqual([session.summary(), session.isUnfinished], [
    "1 replied, but not archived, 0 left.",
    true,
  ]);
});

Deno.test("a selection is settled at once and undone at once, and a changed or hidden row leaves it", async () => {
  using world = worldWith(5);
  const session = open(world);
  const { list } = session;
  for (let i = 0; i < 4; i++) list.toggle();
  await followUp(world, world.asked[3]);
  session.follow();
  assert.deepEqual([...list.selected], world.asked.slice(0, 3));
  list.setFilter("NUMBER  #1");
  assert.deepEqual([ids(session), [...list.selected]], [[world.asked[1]], [world.asked[1]]]);
  list.setFilter("");
  list.moveTo(0);
  list.toggle();
  await session.close(list.targets);
  assert.deepEqual(ids(session), world.asked.slice(2));
  await session.undo();
  assert.deepEqual([ids(session), list.current.id], [world.asked, world.asked[0]]);
});

Deno.test("u takes back done and snooze, in turn, and says that a reply is gone", async () => {
  using world = worldWith(4);
  const session = open(world);
  await session.undo();
  assert.match(said(session), /nothing to undo/);
  await session.close(session.list.targets);
  await session.snooze(session.list.targets, "w");
  await session.reply(session.list.current, { body: "yes" });
  await session.undo();
  assert.match(said(session), /cannot be recalled/);
  for (let i = 0; i < 2; i++) await session.undo();
  assert.deepEqual(events(world), ["closed", "snoozed", "confirmed", "unsnoozed", "reopened"]);
  assert.deepEqual([ids(session), session.summary()], [
    world.asked.toSpliced(2, 1),
    "1 replied, 3 left.",
  ]);
});

Deno.test("review lists only what has a draft, held mail too, and a draft that was changed is not sent", async () => {
  using world = await worldWithDraft();
  const drafted = world.mail("api", { age: DAY });
  world.mail("api", { age: HOUR });
  await proposeHere(world, drafted);
  const held = (await world.ok("send --from api --to web --subject s --message m --draft")).trim();
  const session = open(world, { onlyDrafts: true });
  assert.deepEqual(ids(session), [world.message.id, drafted.id, held]);
  const [first, second] = session.list.rows;
  write(world.draft.path, "other words");
  write(second.written.file.path, `${second.written.file.text}more\n`);
  assert.deepEqual([
    await session.acknowledge(first),
    await session.release(second),
    world.files("web"),
  ], [false, false, []]);
  assert.match(said(session), /not released: it was edited.*not what was shown/s);
});

Deno.test("what a person saves in an editor is kept whole, wherever they typed it", () => {
  using world = new World();
  const saved = (text) =>
    readUnsent(world.workspace, keepUnsent(world.workspace, "id", text) && "id");
  for (const text of ["  indented\n\n# a heading\n\ttab  \n", "two\n\n"]) {
    assert.equal(saved(withNotes(text, ["a note"])), text);
  }
  assert.equal(saved(`${withNotes("", ["a note"])}below\n`), "below\n");
});

const DUMB = { env: { TERM: "dumb" } };

Deno.test("where the cursor cannot move, the same view is printed in turn, and an idle one writes nothing", async () => {
  using world = worldWith(2);
  const terminal = new Terminal(world, `triage ${world.asked[1]}`, DUMB);
  await terminal.expect(/\(2\/2\)[^]*q quit/);
  const { length } = terminal.raw;
  await sleep(700);
  assert.equal(terminal.raw.length, length);
  await terminal.type("d");
  await terminal.expect(/\(1\/1\)[^]*Closed 1 question[^]*q quit/);
  await sleep(200);
  await terminal.type("q");
  const { code, raw } = await terminal.finish();
  assert.deepEqual([code, raw.includes("\x1b"), raw.trim().endsWith("1 closed, 1 left.")], [
    0,
    false,
    true,
  ]);
});

Deno.test("review has release's gate, and a key that is typed ahead, held or pasted sends nothing", async () => {
  using world = new World().claim("api", "a", "b", "c");
  for (const from of "abc") world.mail("api", { from });
  await sweepHere(world);
  assertRefused(await world.run("review", { input: "y" }), 2, /not a terminal/);
  assert.match(
    (await onTerminal(world, "review", { env: { CODEX_THREAD_ID: "1" } })).text,
    /CODEX_THREAD_ID/,
  );

  const terminal = new Terminal(world, "review", DUMB);
  await terminal.expect(/y send/);
  const lock = holdLock(world, "queue");
  await terminal.type("y");
  await terminal.expect(/Working/);
  await terminal.type("y");
  await sleep(300);
  lock.close();
  await terminal.expect(/Acknowledged/);
  for (const paste of ["yes, yesterday", "done", "z\r\r", "r\nsure\ny", "\x1b[200~y\x1b[201~"]) {
    await sleep(250).then(() => terminal.type(paste));
  }
  await sleep(250);
  await terminal.type("yy");
  for (let repeat = 0; repeat < 30; repeat++) await terminal.type("y").then(() => sleep(5));
  await sleep(400);
  await terminal.type("\x03");
  const { code, flat } = await terminal.finish();
  assert.deepEqual([code, /1 acknowledged, 2 drafts left/.test(flat), world.staged().length], [
    130,
    true,
    2,
  ]);
});

Deno.test("review says that a drafted question is snoozed", async () => {
  using world = worldWith(1);
  await proposeHere(world, { id: world.asked[0], mailbox: "api" });
  await world.ok(`snooze ${world.asked[0]} --until 3d`);
  const terminal = new Terminal(world, "review", DUMB);
  await terminal.expect(/draft snoozed[^]*q quit/);
  await terminal.type("\x03");
  assert.match((await terminal.finish()).flat, /1 draft left/);
});

Deno.test("after a failure that all would share, triage starts no more runs, until it is asked again", async () => {
  using world = await proposingWorld(`echo "Not logged in" >&2; exit 1`);
  for (let i = 1; i < 12; i++) world.mail("api");
  const session = open(world);
  const plans = await Promise.all(session.list.rows.map((row) => session.plan([row])));
  for (const plan of plans) session.propose(plan, "");
  await until("the runs", () => session.drafting.busy.size === 0);
  assert.equal(world.runs().length, 4);
  assert.equal(
    [...session.drafting.failures.values()].join().match(/is not logged in/g).length,
    12,
  );

  scriptAgent(world, "echo yes");
  session.propose(await session.plan(session.list.rows), "");
  await until("the runs", () => session.drafting.busy.size === 0);
  assert.equal((await writtenDrafts(world)).length, 12);
});

Deno.test("after an act, the other rows keep the archived parts of their threads", async () => {
  using world = await proposingWorld();
  world.claim("docs", "ops");
  for (const from of ["web", "ops", "web"]) {
    await world.ok(`forward ${world.mail("docs", { from }).id} --to api`);
  }
  await world.ok("propose --all --yes");
  const session = open(world);
  while (session.list.current) {
    assert.ok(await session.release(session.list.current), said(session));
  }
  assert.equal(world.files("api", "archive").length, 4);
});

Deno.test("a verdict is shown inert and as the agent's words, and is outdated by a follow-up", async () => {
  using world = await proposingWorld(`printf 'NEEDS CHANGE: fix\\033]0;x\\007 it\\n'`);
  await world.ok("propose --all --yes");
  const shown = () =>
    new Frame(open(world), { program: "coord" })
      .lines({ name: "list" }, { width: 80, height: 24, colour: false }).join("\n");
  assert.match(shown(), /agent.sh says that this needs a change.*\n│ fix\\x1b.*y approve/s);
  await followUp(world, world.question.id);
  assert.deepEqual([/That is outdated/.test(shown()), /y approve/.test(shown())], [true, false]);
});

Deno.test("a row shows a verdict or an acknowledgement, so that y does what its hint says", async () => {
  using world = await proposingWorld(`echo "NEEDS CHANGE: fix it"`);
  await sweepHere(world);
  write(`${world.api}/port.conf`, "uncommitted\n");
  await world.ok("propose --all --yes");
  const shown = (session) =>
    new Frame(session, { program: "coord" })
      .lines({ name: "list" }, { width: 80, height: 24, colour: false }).join("\n");
  const triage = open(world);
  assert.match(shown(triage), /fix it\nNot read: uncommitted changes.*y approve/s);
  assert.equal(triage.list.current.acknowledgement, undefined);
  const review = shown(open(world, { onlyDrafts: true }));
  assert.match(review, /an acknowledgement, in fixed words.*y send/s);
  assert.doesNotMatch(review, /fix it|y approve/);
});

Deno.test("an approval hides its drafted answer, and not its agent's held reply", async () => {
  for (const isDrafted of [true, false]) {
    using world = await proposingWorld();
    if (isDrafted) await proposeHere(world, world.question);
    const session = open(world);
    await session.approve([session.list.current]);
    const bodies = () =>
      [{}, { onlyDrafts: true }].map((scope) =>
        open(world, scope).list.rows.map(({ written }) => written.body)
      );
    assert.deepEqual(bodies(), [[], []]);
    await world.ok(`send --from api --reply-to ${world.question.id} --message Done --draft`);
    assert.deepEqual(bodies(), [["Done\n"], ["Done\n"]]);
  }
});

Deno.test("a question is shown with what its asker has answered when it was asked back", async () => {
  using world = worldWith(1);
  const back = await world.ok(
    `send --from api --reply-to ${world.asked[0]} --keep-open --reply-expected --message Which?`,
  );
  await world.ok(`send --from web --reply-to ${back.trim()} --message production`);
  const lines = new Frame(open(world), { program: "coord" })
    .lines({ name: "list" }, { width: 80, height: 24, colour: false });
  assert.match(
    lines.join("\n"),
    /Question back from api.*Which\?.*Follow-up from web.*production/s,
  );
});

Deno.test("the plan under P says what of a checkout is not read, and propose takes a typed yes", async () => {
  using world = await proposingWorld();
  write(`${world.api}/port.conf`, "uncommitted\n");
  const session = open(world);
  const sentences = await planSentences(await session.planAll());
  assert.match(
    sentences.at(-1),
    /^api: 1 question, on main at \w+ \(\w+ old\)\. Not read: uncommitted changes/,
  );
  assert.equal((await answering(world, "propose --all", { answer: "yes\n" })).code, 0);
  assert.equal((await writtenDrafts(world)).length, 1);
});

Deno.test("an undo that is refused lets the next one reach further back", async () => {
  using world = worldWith(2);
  const session = open(world);
  await session.close([session.list.current]);
  await session.approve([session.list.current]);
  await world.ok(`send --from api --reply-to ${world.asked[1]} --message done`);
  await session.undo();
  assert.match(said(session), /was handled already.*another u undoes/);
  await session.undo();
  assert.deepEqual(ids(session), [world.asked[0]]);
});

Deno.test("the screen fits any window, whatever it is showing", async () => {
  using world = await proposingWorld();
  await proposeHere(world, world.question);
  await askPerson(world, { subject: "語".repeat(90) });
  await followUp(world, world.question.id);
  const session = open(world);
  session.say("A remark that is longer than a small window is wide.", true);
  const frame = new Frame(session, { program: "coord", places: "" });
  for (const [at, row] of session.list.rows.entries()) {
    session.list.moveTo(at);
    const modes = [
      { name: "list" },
      { name: "quitting" },
      { name: "help", pane: new Pane() },
      { name: "reading", pane: new Pane() },
      { name: "confirming", row, what: "reply", body: "Yes" },
      { name: "typing", row, verb: "send", line: new Line("Reply: ", "語".repeat(30)) },
    ];
    for (const width of [1, 2, 7, 19, 20, 21, 25, 33, 79, 140, 400]) {
      for (const height of [1, 2, 6, 7, 8, 9, 16, 20, 200]) {
        for (const mode of modes) {
          const lines = frame.lines(mode, { width, height, colour: false });
          // The display clips a line, which must not happen to what a person has to read.
          const fits = lines.length === height &&
            lines.every((line) => !line.startsWith("│") || visibleWidth(line) <= width);
          assert.ok(fits, `${mode.name} at ${width} by ${height}:\n${lines.join("\n")}`);
        }
      }
    }
  }
});

Deno.test("an agent's order and a thread that waits on its asker are listed, each with its mark", async () => {
  using world = worldWith(1);
  await world.ok(
    `send --from api --reply-to ${world.asked[0]} --keep-open --reply-expected --message Which?`,
  );
  await world.ok("order send --from web --to api --subject Paging --message m");
  const lines = new Frame(open(world), { program: "coord" })
    .lines({ name: "list" }, { width: 80, height: 24, colour: false });
  assert.match(
    lines.join("\n"),
    /Number #0 +asked back\n.*api → web.*\n.*Paging +order\n.*waits for web to answer/s,
  );
});

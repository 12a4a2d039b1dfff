import assert from "node:assert/strict";
import { holdLock } from "./support/processes.ts";
import { onTerminal, Terminal } from "./support/terminal.ts";
import { worldWithDraft } from "./support/use_cases.ts";
import { assertRefused, DAY, read, sleep, World, write } from "./support/world.ts";

const PROMPT = /\[q\] quit\? /;

async function worldWithQueue() {
  const world = new World().claim("api", "a", "b", "c", "d");
  for (const [i, from] of ["a", "b", "c", "d"].entries()) {
    world.mail("api", {
      from,
      age: (6 - i) * DAY,
      body: `\x1b[2Jfirst\n${"line\n".repeat(40)}last`,
    });
  }
  await world.ok("sweep");
  return world;
}

const delivered = (world) => ["a", "b", "c", "d"].map((name) => world.files(name).length);

async function press(terminal, ...keys) {
  for (const key of keys) {
    await terminal.expect(PROMPT);
    await terminal.type(key);
  }
}

Deno.test("review shows one draft on one screen, and single keys release, reject, skip and quit", async () => {
  using world = await worldWithQueue();
  const [first] = await world.json("drafts");
  const exactText = read(first.path);
  const terminal = new Terminal(world, "review");
  await terminal.expect(PROMPT);
  const screen = terminal.text;
  assert.ok(screen.split("\n").length <= 24, screen);
  assert.match(
    screen,
    /^\(1\/4\) Draft \w{12}: api → a, queued.*│ \\x1b\[2Jfirst.*more lines.*Why: .*waited 6d/s,
  );
  assert.ok(screen.replace(/^│ ?/gm, "").includes(exactText));
  await terminal.type("y");
  await press(terminal, "x", "v", "s", "q");
  const { code, text, raw } = await terminal.finish();
  assert.match(text, /\(3\/4\).*│ last.*\(4\/4\).*1 released, 1 rejected, 2 left/s);
  assert.ok(!raw.includes("\x1b[2J"));
  assert.deepEqual([code, world.texts("a"), delivered(world)], [0, [exactText], [1, 0, 0, 0]]);
  await world.ok("sweep");
  assert.deepEqual((await world.json("drafts")).map(({ to }) => to), ["c", "d"]);
});

Deno.test("Ctrl-C restores the terminal, and keeps what was decided and what was not", async () => {
  using world = await worldWithQueue();
  const terminal = new Terminal(world, "review", {
    shell: (line) => `stty -g; ${line}; echo "exit $?"; stty -g`,
  });
  await press(terminal, "y", "\x03");
  const lines = (await terminal.finish()).text.trim().split("\n");
  assert.deepEqual(lines.slice(-3), ["1 released, 0 rejected, 3 left.", "exit 130", lines[0]]);
  assert.deepEqual([delivered(world), world.staged().length], [[1, 0, 0, 0], 3]);
});

Deno.test("a key typed ahead, a paste and an arrow key decide nothing", async () => {
  using world = await worldWithQueue();
  const terminal = new Terminal(world, "review");
  const lock = holdLock(world, "queue");
  await press(terminal, "y");
  await terminal.expect(/Releasing/);
  await terminal.type("y");
  await sleep(300);
  lock.close();
  await press(terminal, "yes, yesterday");
  await sleep(300);
  await terminal.type("\x1b[A");
  await sleep(300);
  await terminal.type("q");
  await terminal.finish();
  assert.deepEqual(delivered(world), [1, 0, 0, 0]);
});

Deno.test("review has release's gate and release's checks", async () => {
  using world = await worldWithDraft();
  assertRefused(await world.run("review", { input: "y" }), 2, /not a terminal/);
  assert.match(
    (await onTerminal(world, "review", { env: { CODEX_THREAD_ID: "1" } })).text,
    /CODEX_THREAD_ID/,
  );

  const terminal = new Terminal(world, "review");
  await terminal.expect(PROMPT);
  write(world.draft.path, "other words");
  await terminal.type("y");
  const { code, flat } = await terminal.finish();
  assert.match(flat, /not released: it was edited/);

  const again = new Terminal(world, "review");
  await press(again, "q");
  assert.match(
    (await again.finish()).flat,
    /Cannot be released: it was edited.*words \[x\] reject/,
  );
  assert.deepEqual([code, world.files("web")], [1, []]);
});

Deno.test("a key that is held down decides one draft at the most", async () => {
  using world = await worldWithQueue();
  const terminal = new Terminal(world, "review");
  await press(terminal, "y");
  await terminal.expect(/\(2\/4\)/);
  for (let repeat = 0; repeat < 40; repeat++) await terminal.type("y").then(() => sleep(10));
  await sleep(400);
  await terminal.type("\x03");
  await terminal.finish();
  assert.deepEqual(delivered(world), [1, 0, 0, 0]);
});

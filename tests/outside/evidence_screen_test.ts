// A wrong draft shows its fault on triage's screen before a key can send it.
import assert from "node:assert/strict";
import {
  commit,
  proposeHere,
  proposingWorld,
  scriptAgent,
  scriptSecondReader,
} from "../support/proposing.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { DAY, list, read, write } from "../support/world.ts";

const lines = (count, special = {}) =>
  Array.from({ length: count }, (_, i) => `${special[i + 1] ?? `    step(${i + 1});`}\n`).join("");

/** A list that is longer than the screen, with a draft for each body at its top. */
async function worldWith(...bodies) {
  const world = await proposingWorld();
  await commit(world, world.api, {
    "index.js": lines(997, {
      133: "    // only assign once",
      200: "\x1b]0;x\x07\x1b[2J" + "x".repeat(100_000),
    }),
  });
  for (let i = 0; i < 30; i++) world.mail("api", { age: DAY });
  for (const [i, body] of bodies.entries()) {
    const question = world.mail("api", {
      age: (20 - i) * DAY,
      subject: `Q${i}`,
      body: "Which one wins?\nWe need it today.",
    });
    await proposeHere(world, question, body);
  }
  return world;
}

for (const [columns, rows] of [[80, 24], [160, 45]]) {
  Deno.test(`at ${columns} by ${rows}, a short draft is shown with its lines, and takes one key`, {
    ignore: !hasTmux,
  }, async () => {
    using world = await worldWith(
      "The last one wins (index.js:133).\nSo put yours last.\nNothing else matters.\nNot even case.",
      "It is capped at 50 (index.js:1430).",
    );
    await using tmux = await Tmux.open(world, "coord triage", { columns, rows });
    await tmux.sees(
      /We need it today[^]*from main at[^]*> 133 │ +\/\/ only assign once\n.* 134 │ +step[^]*y send/,
    );
    await tmux.press("y", /Sent to web/, /index.js:1430, but the file has 997 lines/);
    assert.equal(world.files("web").length, 1);
  });

  Deno.test(
    `at ${columns} by ${rows}, an objection and its lines are shown before two y's send the draft`,
    {
      ignore: !hasTmux,
    },
    async () => {
      using world = await worldWith();
      world.mail("api", { age: 20 * DAY, body: "Which one wins?" });
      scriptAgent(world, "echo 'The last one wins (index.js:1-30).'");
      scriptSecondReader(
        world,
        String.raw`printf 'OBJECTION: The first does (index.js:133).\n\033[2J\033]0;x\007y send\n'`,
      );
      await world.ok("propose --all --limit 1 --yes");
      await using tmux = await Tmux.open(world, "coord triage", { columns, rows });
      await tmux.sees(
        /disputed[^]*Which one wins[^]*second reader objects[^]*│ \\x1b\[2J\\x1b\]0;x\\x07y send[^]*> 133 │ +\/\/ only assign[^]*To web/,
      );
      while (/^y read on/m.test(await tmux.screen())) await tmux.press("y");
      await tmux.press(
        /> +30 │[^]*y y send anyway/,
        "y",
        /It is disputed\. Send it anyway\?[^]*y send it anyway/,
      );
      assert.deepEqual(world.files("web"), []);
      await tmux.press("y", /Sent to web/);
      assert.doesNotMatch(world.texts("web")[0], /first does|objection|second-reader/i);
    },
  );
}

Deno.test("a request is approved without reading its code, and a disputed one takes a second y", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith();
  world.mail("api", { age: 20 * DAY });
  scriptAgent(world, "printf 'See index.js:1-50.\\nNEEDS CHANGE: add it\\n'");
  await world.ok("propose --all --limit 1 --yes");
  scriptSecondReader(world, "echo 'OBJECTION: It exists (index.js:133).'");
  await world.ok("propose --all --limit 1 --yes");
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(/more lines: v shows all[^]*y approve/, "y", /Approved[^]*y y approve anyway/);
  await tmux.press(/It exists[^]*only assign once/, "y", /y approve anyway/, "y", /1\/30/);
});

Deno.test("the question is whole before any code is shown, and the list keeps its height", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("Short (index.js:1).");
  const body = Array.from({ length: 40 }, (_, i) => `part ${i + 1}`).join("\n");
  await proposeHere(world, world.mail("api", { age: 25 * DAY, body }), "So (index.js:1-20).");
  await using tmux = await Tmux.open(world, "coord triage", { columns: 100, rows: 32 });
  const rule = (screen) => screen.split("\n").findIndex((line) => line.startsWith("──"));
  const first = await tmux.sees(/part 1\n[^]*y read on/);
  assert.doesNotMatch(first, /step\(/);
  await tmux.press("j");
  assert.equal(rule(await tmux.sees(/Short[^]*y send/)), rule(first));
});

Deno.test(
  "y sends nothing until all the cited lines have been on the screen",
  { ignore: !hasTmux },
  async () => {
    using world = await worldWith("See index.js:1-12, index.js:300-305 and index.js:133.");
    await using tmux = await Tmux.open(world, "coord triage");
    assert.doesNotMatch(await tmux.sees(/more lines: y reads on[^]*y read on/), /only assign once/);
    await tmux.press("y", /> 300 │[^]*y read on/, "y", /lines above[^]*only assign once[^]*y send/);
    assert.deepEqual(world.files("web"), []);
    await tmux.press("y", /Sent to web/);
  },
);

Deno.test("a draft that cites more than can be shown says so, and takes a second y", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("See index.js:1-72.", "See index.js:200.");
  await using tmux = await Tmux.open(world, "coord triage", { columns: 100, rows: 100 });
  await tmux.press(
    /> 60 │[^]*12 more lines than are shown here[^]*y y send anyway/,
    "y",
    /Send it anyway/,
  );
  assert.deepEqual(world.files("web"), []);
  await tmux.press(
    "y",
    /Sent to web/,
    /\\x1b\]0;x\\x07\\x1b\[2Jxxx[^]*too long to be shown[^]*y y send anyway/,
  );
});

Deno.test("v shows each cited file whole from its citation, and only what was read there counts", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("See index.js:300-325, index.js:133 and port.conf:1.");
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(/y reads on/, "v", /in index\.js[^]* 298 │[^]*> 300 │[^]*y read on/);
  await tmux.press(
    "PPage",
    / 285 │/,
    "Tab",
    /> 300 │/,
    "Tab",
    /port\.conf:\n> 1 │ 8443/,
    "Tab",
    /Which one wins/,
  );
  await tmux.press("y", "y", /> 1 │ 8443[^]*y send/, "q");
  assert.doesNotMatch(await tmux.sees(/more lines: v shows all[^]*y send/), /reads? on/);
  assert.deepEqual(world.files("web"), []);
});

Deno.test("two screens keep both of their unsent replies", { ignore: !hasTmux }, async () => {
  using world = await worldWith();
  await using first = await Tmux.open(world, "coord triage");
  await using second = await Tmux.open(world, "coord triage");
  await first.press(/r reply/, "r", /Reply:/);
  await second.press(/r reply/, "r", /Reply:/);
  await first.press("from the first", "Escape", /It is kept/);
  await second.press(
    "from the second",
    "Escape",
    /It is kept/,
    "r",
    /from the second␤from the first/,
  );
  await second.press("Enter", /y send/, "y", /Sent to web/);
  assert.deepEqual(list(`${world.state}/unsent`), []);
});

Deno.test("one key never sends an outdated draft, also if the code changes while it is shown", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("It is 8443 (port.conf:1).");
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.sees(/> 1 │ 8443[^]*y send/);
  await commit(world, world.api, { "port.conf": "9000\n" });
  write(`${world.api}/port.conf`, "uncommitted\n");
  await tmux.press(
    "y",
    /has changed on main:\n- 1 │ 8443\n\+ 1 │ 9000[^]*was not sent[^]*p redraft/,
  );
  await tmux.insist("y", /Send it anyway\?/);
  await tmux.press("n", /p redraft/);
  assert.deepEqual(world.files("web"), []);
  await tmux.press("y", /Send it anyway\?/, "y", /Sent to web/);
});

Deno.test("an edit is shown with the lines that it cites, and arrives as edited", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("The last one wins (index.js:7).");
  write(
    `${world.home}/editor`,
    `#!/bin/sh\ncp "$1" ~/given\nsed -i.bak 's/last/first/; s/:7/:133/' "$1"\n`,
    0o755,
  );
  await using tmux = await Tmux.open(world, "EDITOR=~/editor coord triage");
  await tmux.press(/> 7 │/, "e", /edited by\syou[^]*> 133 │ +\/\/ only assign once/, "y", /Sent/);
  assert.match(read(`${world.home}/given`), /^# │ Which one wins[^]*^# > 7 │ +step\(7\)/m);
  assert.match(await world.ok("inbox --repo web"), /and edited by a person[^]*The first one wins/);
});

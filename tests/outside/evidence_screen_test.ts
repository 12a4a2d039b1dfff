// A wrong draft shows its fault on triage's screen before a key can send it.
import assert from "node:assert/strict";
import { commit, proposeHere, proposingWorld } from "../support/proposing.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { DAY, sleep, write } from "../support/world.ts";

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
      /We need it today[^]*from main at[^]*> 133 │ \/\/ only assign once\n.* 134 │ step[^]*y send/,
    );
    await tmux.press("y", /Sent to web/, /index.js:1430, but the file has 997 lines/);
    assert.equal(world.files("web").length, 1);
  });
}

Deno.test(
  "y sends nothing until all the cited lines have been on the screen, and v shows them uncut",
  { ignore: !hasTmux },
  async () => {
    using world = await worldWith(
      "See index.js:1-60, index.js:200, index.js:300-305 and index.js:133.",
    );
    await using tmux = await Tmux.open(world, "coord triage");
    const first = await tmux.sees(/more lines: y reads on[^]*y read on/);
    assert.doesNotMatch(first, /only assign once/);
    await tmux.press(
      "v",
      /> +9 │ step\(9\)/,
      "q",
      /y read on/,
      "y",
      /\\x1b\]0;x\\x07\\x1b\[2Jxxx[^]*the line goes on/,
    );
    assert.deepEqual(world.files("web"), []);
    await tmux.press("y", /lines above[^]*only assign once[^]*y send/);
    assert.deepEqual(world.files("web"), []);
    await tmux.press("y", /Sent to web/);
  },
);

Deno.test(
  "once a draft has been read in v, no line says that y reads on",
  { ignore: !hasTmux },
  async () => {
    using world = await worldWith("See index.js:1-5, index.js:300-305 and index.js:133.");
    await using tmux = await Tmux.open(world, "coord triage");
    await tmux.press(/y reads on/, "v", /── lines/, "End", /only assign once/, "q");
    assert.doesNotMatch(await tmux.sees(/more lines: v shows all[^]*y send/), /reads? on/);
  },
);

Deno.test("one key never sends an outdated draft, also if the code changes while it is shown", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("It is 8443 (port.conf:1).");
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.sees(/> 1 │ 8443[^]*y send/);
  await commit(world, world.api, { "port.conf": "9000\n" });
  write(`${world.api}/port.conf`, "uncommitted\n");
  await tmux.press("y", /now reads:\n> 1 │ 9000[^]*was not sent[^]*p redraft/);
  await sleep(600);
  await tmux.press("y", /Send it anyway\?/);
  await tmux.press("n", /p redraft/);
  assert.deepEqual(world.files("web"), []);
  await tmux.press("y", /Send it anyway\?/, "y", /Sent to web/);
});

Deno.test("an edit is shown with the lines that it cites, and arrives as edited", {
  ignore: !hasTmux,
}, async () => {
  using world = await worldWith("The last one wins (index.js:7).");
  write(`${world.home}/editor`, `#!/bin/sh\nsed -i.bak 's/last/first/; s/:7/:133/' "$1"\n`, 0o755);
  await using tmux = await Tmux.open(world, "EDITOR=~/editor coord triage");
  await tmux.press(/> 7 │/, "e", /edited by you[^]*> 133 │ \/\/ only assign once/, "y", /Sent/);
  assert.match(await world.ok("inbox --repo web"), /and edited by a person[^]*The first one wins/);
});

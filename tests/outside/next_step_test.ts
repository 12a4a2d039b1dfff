// A whole day in one "coord triage": every question has a next step.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { proposingWorld, scriptAgent } from "../support/proposing.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { DAY, HOUR, read, until, World, write } from "../support/world.ts";

const current = (subject) => new RegExp(`^>.*${subject}\\b`, "m");
const KINDS = ["LOOKUP", "CHANGE", "LOOKUP", "DECIDE", "LOOKUP", "ASTRAY"];
const DRAFTER = `case "$PROMPT" in
  *"repository ops,"*HALF*) echo "Both halves (README:1).";;
  *"repository ops,"*) echo "Here it is (README:1).";;
  *TWOREPOS*) echo "HALF of it is here (README:1)."; echo "ASK ops: the other half";;
  *ASTRAY*) echo "ASK ops: it is theirs";;
  *CHANGE-*) echo "It is missing (README:1)."; echo "NEEDS CHANGE: add it";;
  *DECIDE*) printf 'NEEDS DECISION: which\\nOPTION: Keep it\\nOPTION: Drop it\\n';;
  *) echo "It is so (README:1).";;
esac`;

Deno.test(
  "30 questions are cleared from one triage, which ends on the board",
  { ignore: !hasTmux },
  async () => {
    using world = new World();
    const names = ["api", "auth", "billing", "docs"];
    for (const name of [...names, "ops", "web"]) await world.ok(["init", await world.repo(name)]);
    scriptAgent(world, DRAFTER, "agent: claude");
    write(
      `${world.home}/bin/claude`,
      `#!/bin/sh\necho "$CLAUDE_CONFIG_DIR $PWD $2" >"$HOME/opened"; sleep 60\n`,
      0o755,
    );
    const asked = Array.from({ length: 30 }, (_, i) => {
      const kind = i === 28 ? "TWOREPOS" : KINDS[i % 6];
      const [from, due] = i === 0
        ? ["web", new Date(Date.now() + HOUR).toISOString()]
        : [names[(i + 1) % 4], null];
      return {
        kind,
        ...world.mail(names[i % 4], {
          from,
          due,
          age: (29 - i / 2) * DAY,
          subject: `${kind}-${i}`,
        }),
      };
    });
    world.mail("_human", { subject: "NOTICE", "reply-expected": "no" });
    const PATH = `${world.home}/bin:${world.env.PATH}`;
    await using tmux = await Tmux.open(world, "coord triage", {
      env: { PATH, CLAUDE_CONFIG_DIR: "work" },
      isKnown: true,
    });
    await tmux.press(
      current("NOTICE"),
      "d",
      current("LOOKUP-0"),
      "P",
      /30 questions at your cost/,
      "y",
      /drafting/,
    );
    await tmux.sees(/\(1\/30\) +14 drafted/);

    const keys = {
      LOOKUP: [/y send/, "y"],
      CHANGE: [/y approve/, "y"],
      DECIDE: [/2: Drop it/, "2", /Reply: Drop it/, "Enter", /your reply/, "y"],
    };
    for (const [i, { kind }] of asked.entries()) {
      const [hint, ...steps] = keys[kind] ?? [/y forward to ops/, "y", /Forwarded/];
      await tmux.press(current(`${kind}-${i}`), hint);
      await tmux.insist(...steps);
    }
    await tmux.sees(/\/6\)/);
    await tmux.insist("P", /6 questions/, "y", /6 drafted/);
    await tmux.press("Home");
    for (let left = 6; left > 0; left--) {
      await tmux.sees(new RegExp(`\\(1/${left}\\)[^]*y send`));
      await tmux.insist("y");
    }

    await tmux.sees(/Nothing needs a decision[^]*^> web +1 answer\n.*approved/m);
    await tmux.press("o");
    assert.match(
      await until(
        "the agent",
        () => existsSync(`${world.home}/opened`) && read(`${world.home}/opened`),
      ),
      /^work .*src\/web See to .* its answers/,
    );
    assert.match(await tmux.run("list-windows"), /^1: web/m);
    const states = await Promise.all(
      asked.map(async ({ id, kind }) =>
        kind === "CHANGE"
          ? (await world.json(`show ${id}`)).state
          : (await world.json(`wait ${id}`)).body.split(/ \(|\n/)[0]
      ),
    );
    const expected = {
      LOOKUP: "It is so",
      CHANGE: "approved",
      DECIDE: "Drop it",
      ASTRAY: "Here it is",
      TWOREPOS: "Both halves",
    };
    assert.deepEqual(states, asked.map(({ kind }) => expected[kind]));
    assert.deepEqual((await world.json("stats")).written_drafts.verdicts, {
      answer: { given: 20, taken: 20 },
      change: { given: 5, taken: 5 },
      decision: { given: 5, taken: 5 },
      elsewhere: { given: 6, taken: 6 },
    });
  },
);

Deno.test("findings are forwarded only once they have been read, also from a selection", {
  ignore: !hasTmux,
}, async () => {
  using world = await proposingWorld(`seq 40; echo "CANNOT ANSWER: why"`);
  world.claim("docs").mail("api", { age: HOUR, subject: "Short" });
  await world.ok(`propose ${world.question.id} --yes`);
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(
    /y reads on/,
    "Space",
    current("Short"),
    "Space",
    /2 selected/,
    "f",
    /forwarded singly/,
    "Space",
    /1 selected/,
    "f",
    /Its findings go along/,
    "f",
    /there was more to read/,
    "y",
    "y",
    /lines above/,
  );
  assert.deepEqual(world.files("docs"), []);
  await tmux.press("f", /Forward to/, "docs", "Enter", /Forwarded/, "Home", /drafted by agent.sh/);
});

// Each client's settings and output, with scripts for clients. tests/slow/ has the real ones.
import assert from "node:assert/strict";
import { commit, proposingWorld, SAYS_VERSION, writtenDrafts } from "./support/proposing.ts";
import { quote } from "./support/terminal.ts";
import { assertRefused, read, write } from "./support/world.ts";

async function worldWith(client, script, start = SAYS_VERSION) {
  const world = await proposingWorld();
  world.settings(`agent: ${client}\n`).env.PATH = `${world.home}/bin:/usr/bin:/bin`;
  world.client = (script) =>
    write(
      `${world.home}/bin/${client}`,
      `${start}case "$*" in *"mcp list"*) exec echo '[]';; "auth list"*) exec echo 0 credentials;; esac\n${script}`,
      0o755,
    );
  world.client(script);
  world.attempt = async (flags = "", options) =>
    JSON.parse((await world.run(`propose ${world.question.id} --yes --json ${flags}`, options)).out)
      .questions[0];
  return world;
}

const printing = (...lines) => `printf '%s\\n' ${quote(lines)}`;
const result = (text, more) =>
  JSON.stringify({ type: "result", result: text, total_cost_usd: 0.5, ...more });
const item = (type, text) => JSON.stringify({ type: "item.completed", item: { type, text } });
const COMPLETED = JSON.stringify({
  type: "turn.completed",
  usage: { input_tokens: 1, output_tokens: 1 },
});
const response = (more) =>
  JSON.stringify({ response: "8443 {\n}", stats: { models: {} }, ...more }, null, 2);

const ENDINGS = {
  claude: [
    [
      printing(
        "Now using node v22 {x}",
        "[mise] ok",
        `\x1b]0;claude\x07${result("8443")}`,
        `{"level":"info"}`,
        "Bye",
      ),
      "8443",
    ],
    [printing(`[{"type":"system"},${result("8443")}]`), "8443"],
    [`${printing(result("8443"))}; exit 1`, "8443"],
    [printing(result("<think>CANNOT ANSWER: hm</think>\n8443")), "8443"],
    [printing(result("OAuth tokens expire after an hour.")), "OAuth tokens expire after an hour."],
    [printing(result("\x1b[36m8443\x1b[0m")), "8443"],
    [printing(result("The page shows \ufffd for é.")), "The page shows \ufffd for é."],
    [
      printing(result("Now using node v22\n5-hour limit reached ∙ resets 3pm")),
      /^failed: .*allowance/,
    ],
    [printing(result("I found no port. CANNOT ANSWER: no.")), /^declined: no. I found no port.$/],
    [printing(result("1. CANNOT ANSWER: no")), /^declined: no$/],
    [printing(result("I cannot answer the second part.")), "I cannot answer the second part."],
    [
      printing(result("I found no port.\n\nCANNOT ANSWER: it is set elsewhere.")),
      /^declined: it is set elsewhere. I found no port.$/,
    ],
    [
      printing(result("Looked.\n- **Cannot answer:**\nno such code")),
      /^declined: Looked. no such code$/,
    ],
    [printing(result("The port is", { stop_reason: "max_tokens" })), /^failed: .*cut off/],
    [printing(result(undefined, { subtype: "error_max_budget_usd" })), /^failed: .*agent_budget/],
    [printing("<html>502</html>"), /^failed: .*not in the form that coord knows: <html>502/],
  ],
  codex: [
    [
      printing(
        "Now using node v22",
        `{"type":"error","message":"Reconnecting"}`,
        item("agent_message", "8443"),
        COMPLETED,
      ),
      "8443",
    ],
    [
      printing(item("agent_message", "I will look."), item("command_execution"), COMPLETED),
      /^failed: .*is empty/,
    ],
    [
      printing(item("agent_message", "I will look."), `{"type":"error","message":"stream closed"}`),
      /^failed: .*stream closed/,
    ],
  ],
  gemini: [
    [
      printing("Loaded cached credentials.", `[STARTUP] {"a":1}`, response(), "Update available {"),
      "8443 {\n}",
    ],
    [
      printing(response({ warnings: ["Loop detected, stopping execution"] })),
      /^failed: .*Loop detected/,
    ],
  ],
};

for (const [client, endings] of Object.entries(ENDINGS)) {
  Deno.test(`${client}: an answer is found among what is printed around it, and nothing else is taken for one`, async () => {
    using world = await worldWith(client, "");
    for (const [script, expected] of endings) {
      world.client(script);
      const { outcome, reason } = await world.attempt();
      if (expected instanceof RegExp) assert.match(`${outcome}: ${reason}`, expected);
      else {assert.deepEqual([reason, (await writtenDrafts(world))[0].body], [
          null,
          `${expected}\n`,
        ]);}
    }
  });
}

Deno.test("a client that hangs after its answer has still answered", async () => {
  using world = await worldWith("claude", `${printing(result("8443"))}; sleep 984`);
  world.settings("agent: claude\nagent_timeout: 2s\n");
  assert.equal((await world.attempt()).outcome, "drafted");
});

Deno.test("a used-up allowance, a lost login or a wrong model stops the runs of that account, and no others", async () => {
  using world = await worldWith("claude", "");
  write(`${world.web}/.claude/settings.local.json`, `{"env":{"ANTHROPIC_API_KEY":"work"}}`);
  for (const mailbox of ["api", "web"]) world.mail(mailbox, { from: "docs", age: 1000 });
  for (
    const [words, is_error = true] of [
      ["You've hit your 5-hour limit · resets 3pm"],
      ["You’ve hit your weekly limit", false],
      ["Credit balance is too low"],
      ["OAuth token revoked"],
      ["There's an issue with the selected model (x)."],
      ["API Error: Could not load AWS credentials"],
    ]
  ) {
    world.client(printing(result(words, { is_error })));
    const { questions } = JSON.parse((await world.run("propose --all --yes --json --jobs 1")).out);
    assert.deepEqual(questions.map(({ mailbox, outcome }) => `${mailbox} ${outcome}`).sort(), [
      "api failed",
      "api not started",
      "web failed",
    ], words);
  }
});

Deno.test("a client that is too old, or does not say its version, is not given the question", async () => {
  for (
    const [version, reason] of [["0.47.0", /is 0.47.0.*only 0.51.0 and later/], [
      "hello",
      /does not say its version: .*hello/,
    ]]
  ) {
    const start =
      `#!/bin/sh\necho "Now using node v22.1.0"\n[ "$1" = --version ] && exec echo ${version}\n`;
    using world = await worldWith("gemini", printing(response()), start);
    const attempt = await world.attempt();
    assert.match(attempt.reason, reason);
    assert.equal(attempt.seconds, null);
  }
});

Deno.test("the model and the budget reach the client, and the plan says what is billed", async () => {
  using world = await worldWith(
    "claude",
    `echo "$*" >"$HOME/arguments$COORD_SECOND_READER"; ${printing(result("yes"))}`,
  );
  const given = async (
    flags,
  ) => (await world.attempt(flags), read(`${world.home}/arguments`).split("json ").at(-1).trim());
  assert.equal(await given(), "--max-budget-usd 2");
  assert.match(
    read(`${world.home}/arguments1`),
    /--max-budget-usd 1.5$/m,
    "the second run gets the rest",
  );
  await world.ok("config set agent_model small");
  await world.ok("config set agent_budget $0.50");
  assert.equal(await given(), "--max-budget-usd 0.5 --model small");
  assert.equal(await given("--model large"), "--max-budget-usd 0.5 --model large");
  assertRefused(await world.run("config set agent_budget 0"), 2, /no amount of dollars/);
  assertRefused(
    await world.run("config set agent_budget 99", { env: { GEMINI_CLI: "1" } }),
    2,
    /only a person/,
  );

  const plan = (env) => world.ok(`propose ${world.question.id} --check`, { env });
  assert.match(await plan(), /small, billed to your Claude login\./);
  const keyed = await plan({
    ANTHROPIC_API_KEY: "SECRET",
    ANTHROPIC_BASE_URL: "https://SECRET@gate.test/SECRET",
  });
  assert.match(keyed, /billed to ANTHROPIC_API_KEY in the environment at gate.test\./);
  assert.doesNotMatch(keyed, /SECRET/);
});

Deno.test("no run starts where coord cannot be sure of the account", async () => {
  const gateway = `{"env":{"ANTHROPIC_BASE_URL":"https://gate.test"}}`;
  for (
    const [client, files, reason] of [
      [
        "claude",
        { ".claude/settings.json": gateway },
        /sets ANTHROPIC_BASE_URL.*others can commit/,
      ],
      [
        "claude",
        { ".claude/settings.local.json": `{"apiKeyHelper":"./key"}` },
        /sets apiKeyHelper/,
      ],
      ["claude", { ".claude/settings.json": `{"permissions":` }, /is not valid JSON/],
      [
        "claude",
        { ".claude/settings.json": `{"permissions":{"deny":["Read"]}}` },
        /forbid it to read any file/,
      ],

      [
        "gemini",
        { ".gemini/settings.json": `{"model":{"name":"x"}}` },
        /does not trust that folder/,
      ],
    ]
  ) {
    using world = await worldWith(client, printing(result("yes")));
    await commit(world, world.api, files);
    const attempt = await world.attempt();
    assert.match(attempt.reason, reason);
    assert.equal(attempt.seconds, null);
  }
  using world = await worldWith("claude", printing(result("yes")));
  await commit(world, world.api, { ".claude/settings.json": gateway });
  write(`${world.api}/.claude/settings.local.json`, gateway);
  assert.equal((await world.attempt()).outcome, "drafted", "the remedy works");
});

Deno.test("a rule holds however it spells its path, from the checkout or from the commit, and coord prints nothing that it covers", async () => {
  using world = await worldWith(
    "claude",
    `ls -d */* >"$HOME/seen"; ${printing(result("a/f:1 kept/f:1"))}`,
  );
  const { api, home } = world;
  const denying = (...deny) => JSON.stringify({ permissions: { deny } });
  const files = Object.fromEntries(
    [..."abcdefg", "kept"].map((name) => [`${name}/f`, `IN_${name}\n`]),
  );
  await commit(world, api, { ...files, ".claude/settings.json": denying("Read(/a/**)") });
  await world.git(api, "checkout", "-qb", "old");
  write(`${api}/.claude/settings.json`, denying("Read(./b/**)", "Read(c)", "Edit(kept/**)"));
  write(
    `${home}/.claude/settings.json`,
    denying("Read(~/src/api/d/*)", `Read(/${api}/e/f)`, "Read(//**/f/f)", "Read(~/src/*/g/**)"),
  );
  const { draft } = await world.attempt();
  assert.equal(read(`${home}/seen`), "kept/f\n");
  assert.deepEqual((await world.ok(`drafts show ${draft}`)).match(/IN_\w+/g), ["IN_kept"]);
});

Deno.test("OpenCode's rules and model hold where an agent's Markdown file gives them", async () => {
  using world = await worldWith("opencode", `echo "$*" * >"$HOME/seen"`);
  await commit(world, world.api, { "secrets/key": "SECRET" });
  write(
    `${world.home}/.config/opencode/agents/build.md`,
    `---\ndescription: Builds: all of it\nmodel: p/m\npermission:\n  read:\n    "secrets/*": deny\n---\nBuild.\n`,
  );
  await world.attempt();
  assert.match(read(`${world.home}/seen`), /--model p\/m README port.conf\n$/);
});

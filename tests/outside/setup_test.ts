import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { CLIENT_NAMES } from "../../core/clients.ts";
import { argumentsOf, loadedJobs, runJob } from "../support/jobs.ts";
import { SECRET, service } from "../support/service.ts";
import { answering, quote, Terminal } from "../support/terminal.ts";
import {
  assertRefused,
  CHECKOUT,
  COORD,
  list,
  read,
  snapshot,
  World,
  write,
} from "../support/world.ts";

const OWN_FILES = {
  ".claude/settings.json": '{\n\t"model": "opus",\n\t"permissions": {"allow": ["Bash(ls *)"]}\n}',
  ".claude.json":
    '{"numStartups":7,"mcpServers":{"other":{"command":"x"}},"big":12345678901234567890}\n',
  ".codex/config.toml":
    '# mine\r\nmodel = "gpt"\r\n\r\n[mcp_servers.other]\r\ncommand = "x" # kept',
  ".gemini/settings.json": '\uFEFF// mine\n{ "theme": "dark" }\n',
  ".config/opencode/opencode.jsonc": '{ // mine\n  "model": "a/b", }',
  ".copilot/mcp-config.json": '{"mcpServers":{"other":{"command":"x"}}}',
  "stand-ins/crontab": "# mine\n0 1 * * * backup\n",
};
const QUIETLY = "--scheduler cron --no-healthcheck --yes";

/** A home with repositories at several depths, and with clients that have settings of their own. */
async function machine(files = OWN_FILES, clients = CLIENT_NAMES) {
  const world = new World();
  const { home } = world;
  for (const name of ["api", "work/web"]) await world.repo(name);
  await world.git(`${home}/src/api`, "worktree", "add", "-q", "../api-fix");
  await world.repo("notes/node_modules/left-pad");
  write(`${home}/src/todo.txt`, "");
  for (const [file, text] of Object.entries(files)) write(`${home}/${file}`, text);
  for (const name of clients) write(`${home}/bin/${name}`, "#!/bin/sh\n", 0o755);
  write(`${home}/bin/coord`, `#!/bin/sh\nexec ${quote(COORD)} "$@"\n`, 0o755);
  // Not the rest of PATH, where this machine may have real clients.
  world.env.PATH = `${home}/bin:${CHECKOUT}/tests/support/stand_ins:/usr/bin:/bin`;
  write(`${home}/.profile`, `PATH=${quote([world.env.PATH])}\n`);
  return world;
}

/** Every file that is not mail, state, settings or a repository. */
function othersFiles({ home }) {
  const walk = (path) =>
    path === ".config/coord"
      ? []
      : Deno.statSync(`${home}/${path}`).isDirectory
      ? list(`${home}/${path}`).flatMap((name) => walk(`${path}/${name}`))
      : [[path, path.endsWith("/deno") || readFileSync(`${home}/${path}`, "latin1")]];
  return Object.fromEntries(
    list(home).filter((name) => !["mail", "state", "src"].includes(name)).flatMap(walk),
  );
}

const mailboxes = (world) => list(world.root).filter((name) => !/^[._]/.test(name));
const claudeAllows = ({ home }) =>
  JSON.parse(read(`${home}/.claude/settings.json`)).permissions.allow;

Deno.test("setup asks two questions, shows its plan, and leaves a green doctor", async () => {
  using world = await machine(OWN_FILES, ["gemini"]);
  await using alarm = service();
  const terminal = new Terminal(
    world,
    `setup ${world.home}/src --scheduler cron --host claude,gemini`,
  );
  await terminal.expect(/Found 2 repositories[^]*free, ask or hold\? \[ask\] /);
  await terminal.type("x\n");
  await terminal.expect(/Type f, a or h[^]*\[ask\] /);
  await terminal.type("F\n");
  await terminal.expect(/no alarm: /);
  await terminal.type("not a URL\n");
  await terminal.expect(/will not do[^]*no alarm: /);
  await terminal.type(`${alarm.url}\n`);
  await terminal.expect(/claim api, web[^]*with an alarm[^]*\[y\/N\] /);
  assert.deepEqual(mailboxes(world), []);
  await terminal.type("y\n");
  const { code, text } = await terminal.finish();
  assert.equal(code, 0, text);
  assert.match(text, /ok +the scheduled sweep is alive[^]*Next: coord digest/);
  assert.equal(text.split(SECRET).length, 2, "only as it was typed");

  assert.deepEqual([mailboxes(world), alarm.signals()], [["api", "web"], ["start", "success"]]);
  assert.ok(claudeAllows(world).includes("mcp__coord__send"));
  assert.match(read(world.config), /^agent: "?gemini/m);
  const { findings } = await world.json("doctor");
  assert.deepEqual(findings.filter(({ level }) => level !== "ok"), []);
});

Deno.test("setup changes nothing with --check, after a no, or without a terminal", async () => {
  using world = await machine();
  const before = snapshot(world.home);
  const line = `setup ${world.home}/src --sending hold --no-healthcheck --scheduler cron`;
  assert.match(
    await world.ok(`${line} --check`),
    /^Codex +add hooks and MCP[^]*Nothing was changed/m,
  );
  assert.match((await answering(world, line, { answer: "\n" })).text, /Nothing was changed/);
  assertRefused(await world.run(line), 2, /no terminal.*--yes/);
  assertRefused(await world.run(`setup ${world.home}/scr --yes`), 2, /scr does not exist/);
  assertRefused(await world.run(`setup ${world.home}/bin --yes`), 2, /no git repository in/);
  assertRefused(await world.run(`setup ${QUIETLY} --sending always`), 2, /always/);
  assertRefused(await world.run("setup --yes --host claude,cursor"), 2, /cursor/);
  assertRefused(
    await world.run("setup --yes --scheduler cron --healthcheck nonsense"),
    2,
    /--healthcheck/,
  );
  assert.deepEqual(snapshot(world.home), before);
});

for (
  const [title, files] of [["their own settings", OWN_FILES], ["no settings", {
    "stand-ins/crontab": "",
  }]]
) {
  Deno.test(`setup can be repeated, and --undo gives back the same bytes to clients with ${title}`, async () => {
    using world = await machine(files);
    const before = othersFiles(world);
    await world.ok(
      `setup ${world.home}/src/api ${world.home}/src/todo.txt ${QUIETLY} --sending free`,
    );
    const installed = othersFiles(world);
    const { home } = world;
    const servers = [
      JSON.parse(read(`${home}/.claude.json`)).mcpServers.coord,
      parseToml(read(`${home}/.codex/config.toml`)).mcp_servers.coord,
      JSON.parse(read(`${home}/.gemini/settings.json`).replace(/^[^{]*/, "")).mcpServers.coord,
      JSON.parse(read(`${home}/.config/opencode/coord-hooks.json`)).mcpServers.coord,
      JSON.parse(read(`${home}/.copilot/mcp-config.json`)).mcpServers.coord,
    ];
    const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
    for (const { command, args } of servers) {
      assert.match((await world.exec([command, ...args], { input })).out, /"mailboxes"/);
    }

    const again = await world.ok(`setup ${home}/src --yes`);
    assert.equal(again.match(/has its hooks and MCP already/g).length, 5);
    assert.deepEqual([othersFiles(world), mailboxes(world)], [installed, ["api", "web"]]);

    const { path } = world.mail("api");
    await world.ok("setup --undo --check");
    assert.deepEqual(othersFiles(world), installed);
    assert.match(await world.ok("setup --undo --yes"), /Mail, state and settings stay/);
    assert.deepEqual(othersFiles(world), before);
    assert.ok([path, world.state, world.config].every(existsSync));
    assert.ok(!existsSync(`${home}/.local/share/coord`));
    assert.match(await world.ok("setup --undo"), /nothing to take back/);
  });
}

Deno.test("--undo finds the job after the state is lost, and the hooks of every profile", async () => {
  using world = await machine({ ...OWN_FILES, ".claude-work/settings.json": "{}" });
  const before = othersFiles(world);
  await world.ok(`setup ${world.home}/src ${QUIETLY}`);
  const work = { env: { CLAUDE_CONFIG_DIR: `${world.home}/.claude-work` } };
  await world.ok(`setup --host claude ${QUIETLY}`, work);
  Deno.removeSync(world.state, { recursive: true });
  const said = await world.ok("setup --undo --yes");
  assert.match(
    said,
    /coord is out of .*\.claude-work\/settings\.json[^]*cron no longer has the job/,
  );
  assert.doesNotMatch(said, /systemd/);
  assert.deepEqual(othersFiles(world), before);
});

Deno.test("a second profile keeps the hold until it asks too, and doctor checks it", async () => {
  using world = await machine({ ".claude-work/settings.json": "{}" }, ["claude"]);
  const work = { env: { CLAUDE_CONFIG_DIR: `${world.home}/.claude-work` } };
  for (const profile of [{}, work]) {
    await world.ok(`setup ${world.home}/src ${QUIETLY} --sending hold`, profile);
  }
  const ask = `setup ${QUIETLY} --sending ask`;
  assert.match(await world.ok(`setup ${QUIETLY} --sending free`), /stays, or Claude Code/);
  assert.match(await world.ok(ask), /would send freely, by .*\.claude-work/);
  assert.match(read(world.config), /^hold:/m);
  assert.match(await world.ok(ask, work), /no more mail is held/);
  write(`${world.home}/.claude-work/.claude.json`, "{}");
  assert.match(
    (await world.run("doctor")).out,
    /^fault +with CLAUDE_CONFIG_DIR=\S+-work, .* is gone from.*\n.*env \S+ coord setup/m,
  );
});

Deno.test("--undo names the permissions that it must leave, once its receipts are lost", async () => {
  using world = await machine({}, ["claude"]);
  await world.ok(`setup ${world.home}/src ${QUIETLY} --sending free`);
  Deno.removeSync(`${world.home}/.local/share/coord/hooks`, { recursive: true });
  const said = await world.ok("setup --undo --yes");
  assert.match(said, /delete those that name coord from .*settings\.json/);
  assert.doesNotMatch(said, /coord is out of/);
});

Deno.test("doctor sees an MCP entry that a client has dropped, ignores or has disabled", async () => {
  const spoiled = [
    [".claude.json", "{}", /^fault .*Claude Code is gone from .*\.claude\.json/m],
    [
      ".claude/.config.json",
      "{}",
      /^fault .*\.claude\.json, which it ignores while .*\.config\.json/m,
    ],
    [".codex/config.toml", "", /^fault .*Codex is gone from/m],
    [".copilot/mcp-config.json", "{}", /^fault .*Copilot CLI is gone from/m],
    [".copilot/settings.json", '{"disabledMcpServers":["coord"]}', /Copilot CLI is disabled/],
    [
      ".config/opencode/opencode.json",
      '{"mcp":{"coord":{"enabled":false}}}',
      /OpenCode is disabled/,
    ],
  ];
  using world = await machine();
  const setUp = () => world.ok(`setup ${world.home}/src ${QUIETLY}`);
  for (const [file, text, finding] of spoiled) {
    await setUp();
    assert.doesNotMatch((await world.run("doctor")).out, finding);
    write(`${world.home}/${file}`, text);
    assert.match((await world.run("doctor")).out, finding);
  }
});

Deno.test("Codex's inline tables gain coord's entries, and lose only those", async () => {
  const own =
    'sandbox_workspace_write.network_access = true\nmcp_servers = { other = { command = "x" } }\n';
  using world = await machine({ ".codex/config.toml": own }, ["codex"]);
  const config = () => read(`${world.home}/.codex/config.toml`);
  await world.ok(`setup ${QUIETLY} --sending free`);
  const { mcp_servers, sandbox_workspace_write } = parseToml(config());
  assert.deepEqual(
    [Object.keys(mcp_servers), Object.keys(sandbox_workspace_write)],
    [["other", "coord"], ["network_access", "writable_roots"]],
  );
  await world.ok("setup --undo --yes");
  assert.equal(config(), own);
});

Deno.test("with --host, the other agents stay held, and the job stays", async () => {
  using world = await machine({}, ["claude", "codex"]);
  await world.ok(`setup ${world.home}/src ${QUIETLY} --sending hold`);
  assert.match(
    await world.ok(`setup ${QUIETLY} --host codex --sending free`),
    /stays, or Claude Code would send freely/,
  );
  assert.match(read(world.config), /^hold:/m);
  await world.ok("setup --undo --host codex --yes");
  assert.match(read(`${world.home}/stand-ins/crontab`), /coord/);
});

Deno.test("settings that link into a read-only store leave no half of a step done", async () => {
  for (const [host, file] of [["codex", ".codex/config.toml"], ["claude", ".claude.json"]]) {
    using world = await machine({ "store/own": OWN_FILES[file], [`.${host}/log`]: "" }, [host]);
    Deno.symlinkSync(`${world.home}/store/own`, `${world.home}/${file}`);
    Deno.chmodSync(`${world.home}/store/own`, 0o444);
    Deno.chmodSync(`${world.home}/store`, 0o555);
    const { code, err } = await world.run(`setup ${QUIETLY} --sending free`, {
      unprivileged: true,
    });
    Deno.chmodSync(`${world.home}/store`, 0o755);
    assert.equal(code, 1);
    assert.match(
      err,
      /is a link to .*store\/own, which is read-only.*where that file is generated/,
    );
    assert.deepEqual(
      Object.keys(othersFiles(world)).filter((path) => /^\.(claude|codex)/.test(path)).sort(),
      [`.${host}/log`, file].sort(),
    );
  }
});

Deno.test("setup finds a forge's nested groups, and names the clones inside a repository", async () => {
  using world = await machine({}, []);
  await world.repo("ghq/gitlab.com/acme/team/billing");
  await world.repo("api/vendor/inner");
  const said = await world.ok(`setup ${world.home}/src ${QUIETLY}`);
  assert.match(
    said.replace(/\s+/g, " "),
    /get none until you run "coord init" there: \S*api\/vendor\/inner/,
  );
  assert.deepEqual(mailboxes(world), ["api", "billing", "web"]);
});

Deno.test("a step that fails leaves the others standing, and a repeat finishes", async () => {
  using world = await machine({ ...OWN_FILES, ".claude/settings.json": "{ broken" });
  const line = `setup ${world.home}/src --scheduler cron --yes`;
  const { code, err } = await world.run(line);
  assert.equal(code, 1);
  assert.match(
    err,
    /settings.json is not valid JSON[^]*--no-healthcheck[^]*2 steps failed \(Claude Code, Schedule\)/,
  );
  assert.equal(read(`${world.home}/.claude.json`), OWN_FILES[".claude.json"]);
  assert.match(read(`${world.home}/.gemini/settings.json`), /session-start/);
  assert.deepEqual([mailboxes(world), loadedJobs(world, "cron")], [["api", "web"], []]);

  write(`${world.home}/.claude/settings.json`, "{}");
  assert.match(
    await world.ok(`${line} --no-healthcheck`),
    /^fault +coord's hooks in Codex are not trusted/m,
  );
  assert.deepEqual([
    claudeAllows(world).includes("mcp__coord__inbox"),
    loadedJobs(world, "cron").length,
  ], [true, 1]);
});

Deno.test("each way of sending can follow each other, and none is ever wider than was chosen", async () => {
  using world = await machine();
  const choose = async (flags, options) => {
    await world.run(`setup ${QUIETLY} ${flags}`, options);
    return [
      claudeAllows(world).includes("Bash(coord send *)"),
      existsSync(world.config) && /^hold/m.test(read(world.config)),
    ];
  };
  // An agent may not set a hold, so it must not get the permission that goes with one.
  assert.deepEqual(await choose("--sending hold", { env: { CODEX_THREAD_ID: "1" } }), [
    false,
    false,
  ]);
  assert.deepEqual(await choose(""), [false, false]);
  assert.deepEqual(await choose("--sending hold"), [true, true]);
  assert.deepEqual(await choose(""), [true, true]);
  assert.deepEqual(await choose("--sending ask --host claude"), [false, true]);
  assert.deepEqual(await choose("--sending ask"), [false, false]);
  assert.deepEqual(await choose("--sending free"), [true, false]);
});

Deno.test("a person's own MCP server named coord is kept through setup and undo", async () => {
  const own = '{"mcpServers":{"coord":{"command":"my-coord"}}}';
  using world = await machine({ ".claude.json": own }, ["claude"]);
  assert.match(
    (await world.run(`setup ${QUIETLY}`)).err,
    /MCP server of your own named "coord", which was kept/,
  );
  assert.ok(!claudeAllows(world).some((rule) => rule.startsWith("mcp__")));
  await world.ok("setup --undo --yes");
  assert.equal(read(`${world.home}/.claude.json`), own);
});

Deno.test("hooks and servers start from a deleted folder, and with another program's variables", async () => {
  using world = await machine();
  await world.ok(`setup ${world.home}/src ${QUIETLY}`);
  const { hooks } = JSON.parse(read(`${world.home}/.claude/settings.json`));
  const { command, args } = JSON.parse(read(`${world.home}/.claude.json`)).mcpServers.coord;
  const release = { tool_name: "Bash", tool_input: { command: "coord drafts release --all" } };
  const starts = [
    [hooks.PreToolUse[0].hooks[0].command, release, /"deny"/],
    [quote([command, ...args]), { jsonrpc: "2.0", id: 1, method: "tools/list" }, /"mailboxes"/],
    [`${quote(await argumentsOf(world, "cron"))} && echo swept`, {}, /swept/],
  ];
  for (const [line, request, expected] of starts) {
    for (
      const before of [
        "mkdir gone; cd gone; rmdir ../gone",
        "export NODE_OPTIONS='-r dotenv/config' DENO_V8_FLAGS=--nonsense",
      ]
    ) {
      const { out, err } = await world.exec(["sh", "-c", `${before}; ${line}`], {
        input: `${JSON.stringify(request)}\n`,
      });
      assert.match(out, expected, `${before}: ${err}`);
    }
  }
});

Deno.test("an install does not promise what the host will ignore, and doctor says so too", async () => {
  const gitignoreRule = {
    codex: [
      ".codex/config.toml",
      'default_permissions = "mine"\n',
      /under \[permissions\.mine\.filesystem\]/,
    ],
    gemini: [
      ".gemini/settings.json",
      '{"policyPaths":["~/rules"]}',
      /policies\/coord\.toml" to that list/,
    ],
  };
  for (const [host, [file, text, remedy]] of Object.entries(gitignoreRule)) {
    using world = await machine({ [file]: text });
    const { out, err } = await world.run(`hook install --host ${host} --allow-send`);
    assert.match(err, remedy);
    assert.doesNotMatch(out, /without asking/);
    assert.match((await world.run("doctor")).out, remedy);
  }
});

Deno.test("hook install and uninstall take several hosts, and one's wrong file stops no other", async () => {
  using world = await machine({ ".claude/settings.json": "{ broken" });
  const before = othersFiles(world);
  const { code, out } = await world.run("hook install --host claude,codex --host gemini");
  assert.deepEqual([code, out.match(/new sessions get the hooks/g).length], [2, 2]);
  await world.ok("hook uninstall --host gemini,codex");
  assert.deepEqual(othersFiles(world), before);
  assertRefused(
    await world.run("hook install --host claude,codex --settings x.json"),
    2,
    /one --host/,
  );
});

Deno.test("init looks inside a folder, and tells a monorepo's packages of --as once", async () => {
  using world = await machine();
  assert.deepEqual(
    (await world.ok(`init ${world.home}/src`)).match(/^Mailbox \w+: .*\/src\/.*/gm).map((line) =>
      line.split("/src/")[1]
    ),
    ["api", "work/web"],
  );
  const platform = await world.repo("platform", { "packages/a/x": "", "packages/b/x": "" });
  const said = await world.ok(["init", `${platform}/packages/a`, `${platform}/packages/b`]);
  assert.equal(said.match(/^Mailbox platform/gm).length, 1);
  assert.match(said, /also the mailbox of a, b[^]*init --as a /);
});

Deno.test("schedule show says what its job lacks, and otherwise the job runs as written", async () => {
  using world = await machine();
  const show = () => world.run("schedule show --scheduler cron");
  assert.match((await show()).err, /cannot run yet, since it lacks .*config\.yaml/);
  await world.ok(`setup ${QUIETLY}`);
  const { out, err } = await show();
  assert.doesNotMatch(err, /lacks/);
  const line = out.split("\n").find((line) => line.includes("--scheduled")).replace(
    /^(\S+ ){5}/,
    "",
  );
  assert.equal((await runJob(world, ["/bin/sh", "-c", line])).code, 0);
});

Deno.test("a chosen --summary-only outlasts an upgrade and set-up, until an install names the host without it", async () => {
  using world = await machine({}, ["claude"]);
  for (
    const [line, isKept] of [
      ["hook install --summary-only", true],
      ["hook install", true],
      [`setup ${world.home}/src ${QUIETLY}`, true],
      ["hook install --host claude", false],
    ]
  ) {
    await world.ok(line);
    assert.equal(
      read(`${world.home}/.claude/settings.json`).includes("--summary-only"),
      isKept,
      line,
    );
  }
});

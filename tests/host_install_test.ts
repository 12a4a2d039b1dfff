import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { HOSTS } from "../agents/hosts/known_hosts.ts";
import { installHooks, uninstallHooks } from "../agents/install/install_hooks.ts";
import { parseJsonText } from "../agents/install/json_text.ts";
import { hostFindings } from "../setup/doctor/host_findings.ts";
import { assertRefused, CHECKOUT, list, read, real, World, write } from "./support/world.ts";
import * as fc from "fast-check";

const program = { deno: Deno.execPath(), folder: CHECKOUT, bundled: false, env: {}, copies: [] };
const accountOf = ({ home }) => ({
  home,
  dataHome: `${home}/data`,
  env: { HOME: home, PATH: `${home}/bin:/usr/bin:/bin` },
});
const fileOf = (world, name) => `${world.home}/.${name}/${HOSTS[name].hooksFile}`;
const settingsOf = (world, name) => parseJsonText(read(fileOf(world, name)), true);
const install = (world, name, options = {}) =>
  installHooks({
    account: accountOf(world),
    host: HOSTS[name],
    program,
    root: world.root,
    allowSend: true,
    placeFlags: [],
    server: [program.deno, `${CHECKOUT}/cli/main.ts`, "mcp"],
    ...options,
  });
const uninstall = (world, name) => uninstallHooks({ account: accountOf(world), host: HOSTS[name] });
const bytesOf = (path) => Deno.readFileSync(path).join();
const group = (command) => ({ hooks: [{ type: "command", command }] });

Deno.test("install then uninstall gives back the same bytes, however the file was written", async () => {
  using world = new World();
  const list = (...items) => fc.subarray(items);
  const some = (keys) => fc.record(keys, { requiredKeys: [], noNullPrototype: true });
  const settings = some({
    model: fc.constantFrom("é ☃", 1),
    hooks: some({ SessionStart: list(group("mine"), { hooks: [] }), Stop: list(group("x")) }),
    permissions: some({ allow: list("Read", "Bash(coord inbox *)") }),
    sandbox: some({ filesystem: some({ allowWrite: list("/x", real(world.root)) }) }),
  });
  const spellings = fc.constantFrom(
    (text) => text,
    (text) => `\uFEFF${text}\n`.replaceAll("\n", "\r\n"),
    (text) => text.replaceAll("{}", "{\n}").replaceAll("[]", "[ ]"),
    (text) => `\n${text.replaceAll(",", " ,").replace("1", "1.0e0")}\n\n`,
  );
  await fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, "\t"), spellings, (value, indent, spell) => {
      const file = write(fileOf(world, "claude"), spell(JSON.stringify(value, null, indent)));
      const before = bytesOf(file);
      install(world, "claude");
      const { permissions, hooks } = JSON.parse(read(file).trim());
      assert.ok(permissions.allow.includes("Bash(coord send *)") && hooks.PostToolUse.length === 1);
      assert.deepEqual(install(world, "claude").changes, []);
      install(world, "claude", { allowSend: false });
      assert.doesNotMatch(read(file), /coord send/);
      uninstall(world, "claude");
      assert.equal(bytesOf(file), before);
    }),
    { seed: 13, numRuns: 25 },
  );
});

Deno.test("uninstall leaves no file or folder that install made, and keeps what came since", () => {
  using world = new World();
  for (const name of Object.keys(HOSTS)) {
    install(world, name);
    uninstall(world, name);
    assert.equal(existsSync(HOSTS[name].folder(accountOf(world))), false);
  }
  install(world, "gemini");
  const file = fileOf(world, "gemini");
  write(file, read(file).replace('  "tools"', '  // mine\n  "theme": "x",\n  "tools"'));
  const rules = `${world.home}/.gemini/policies/coord.toml`;
  write(rules, `${read(rules)}# mine\n`);
  assert.match(uninstall(world, "gemini").warnings[0].problem, /coord.toml .* kept/);
  assert.match(read(file), /^\{\s+\/\/ mine\s+"theme": "x"\s+\}\n$/);
  assert.match(read(rules), /# mine/);
});

Deno.test("Codex's writable roots gain the root, however they are written, and lose only that", () => {
  using world = new World();
  const config = `${world.home}/.codex/config.toml`;
  const roots = () => parseToml(read(config)).sandbox_workspace_write.writable_roots;
  for (
    const text of [
      "",
      'model = "x" # no newline',
      "[sandbox_workspace_write] # mine\r\nnetwork_access = true\r\n[other]\r\n",
      '# writable_roots = []\n[sandbox_workspace_write]\nwritable_roots = [\n  "/a", # mine\n]\n',
      "sandbox_workspace_write.writable_roots = []\n",
      "sandbox_workspace_write.network_access = true\n\n[other]\n",
      "sandbox_workspace_write = { network_access = true }\n",
      `sandbox_workspace_write = { writable_roots = ['${real(world.root)}'] }\n`,
    ]
  ) {
    write(config, text);
    install(world, "codex");
    assert.equal(roots().filter((path) => path === real(world.root)).length, 1, text);
    uninstall(world, "codex");
    assert.equal(read(config), text);
  }
  write(config, "");
  install(world, "codex");
  write(config, `${read(config)}network_access = true\n`);
  uninstall(world, "codex");
  assert.equal(read(config), "[sandbox_workspace_write]\nnetwork_access = true\n");
  write(config, "sandbox_workspace_write.writable_roots = 7\n");
  assert.throws(() => install(world, "codex"), /has no list at .* left as it is/);
  assert.deepEqual(list(`${world.home}/.codex`), ["config.toml"]);
});

Deno.test("another tool's hooks and a person's are kept, and a released one is upgraded in place", async () => {
  using world = new World();
  const memo = write(`${world.home}/memo/cli/main.js`, "");
  const others = [
    "node /opt/memo/dist/cli/main.js hook session-start",
    `/usr/bin/deno run -A --quiet --no-config ${memo} hook session-start`,
    "coord hook session-start --repo mine",
    "/usr/bin/deno run -A --quiet --no-config /gone/cli/main.js hook session-start; date",
  ].map(group);
  const released = group(
    "/gone/deno run -A --quiet --no-config '/it'\\''s gone/cli/main.js' hook session-start --root /r",
  );
  released.hooks[0].timeout = 33;
  const file = write(
    fileOf(world, "claude"),
    JSON.stringify({ hooks: { SessionStart: [released, ...others] } }),
  );
  await world.ok("hook install");
  assert.match(settingsOf(world, "claude").hooks.SessionStart[0].hooks[0].command, /--host claude/);
  await world.ok("hook install --host claude --allow-send");
  const upgraded = read(file);
  const [{ hooks: [first] }, ...rest] = settingsOf(world, "claude").hooks.SessionStart;
  assert.deepEqual([/ --host claude/.test(first.command), first.timeout, rest], [true, 33, others]);
  assert.doesNotMatch(JSON.stringify(settingsOf(world, "claude").sandbox), /state/);
  await world.ok("hook install");
  assert.equal(read(file), upgraded);
  await world.ok("hook uninstall");
  assert.deepEqual(settingsOf(world, "claude"), { hooks: { SessionStart: others } });
  assertRefused(await world.run("hook install --host codx"), 2, /codex/);
});

Deno.test("doctor tells why a host would not run the hooks, or its agent not find coord", async () => {
  using world = new World();
  const problems = async (name) =>
    (await hostFindings(HOSTS[name], accountOf(world), program)).map(({ level, problem }) =>
      `${level} ${problem}`
    ).join("\n");
  const edit = (name, from, to) =>
    write(fileOf(world, name), read(fileOf(world, name)).replace(from, to));
  assert.equal(await problems("claude"), "");
  install(world, "claude");
  assert.match(await problems("claude"), /^warning .* will not find "coord" on PATH/);
  write(`${world.home}/bin/coord`, "", 0o755);
  assert.match(await problems("claude"), /^ok /);
  edit("claude", "{", '{"disableAllHooks": true,');
  assert.match(await problems("claude"), /^fault .* disabled/);
  edit("claude", Deno.execPath(), "/gone/deno");
  assert.match(await problems("claude"), /^fault .* point at \/gone\/deno/);
  edit("claude", "{", "{,");
  const { code, out } = await world.run("doctor");
  assert.deepEqual([code, /fault .*settings.json is not valid JSON/.test(out)], [1, true]);

  install(world, "gemini", { host: undefined, allowSend: false, file: fileOf(world, "gemini") });
  assert.match(await problems("gemini"), /^fault .* under a second to run/);
  install(world, "gemini");
  assert.match(await problems("gemini"), /^ok /);
  edit("gemini", "{", '{"hooksConfig": {"enabled": false},');
  assert.match(await problems("gemini"), /^fault .* disabled/);

  install(world, "codex");
  write(`${world.home}/.profile`, "PATH=/usr/bin:/bin\n");
  write(`${world.home}/.codex/config.toml`, "[features]\nhooks = false\n");
  assert.match(await problems("codex"), /disabled\n.*not trusted.*\nfault .* in its login shell/);
});

Deno.test("what install added is taken back after a move into dotfiles, and a comment in it stays", () => {
  using world = new World();
  const settings = fileOf(world, "claude");
  const config = `${world.home}/.codex/config.toml`;
  for (const name of Object.keys(HOSTS)) install(world, name);
  for (const [i, file] of [settings, config].entries()) {
    Deno.renameSync(file, `${world.home}/dotfile${i}`);
    Deno.symlinkSync(`${world.home}/dotfile${i}`, file);
  }
  const gemini = fileOf(world, "gemini");
  write(gemini, read(gemini).replace('"tools": {', '"tools": { // mine'));
  const rules = `${world.home}/.gemini/policies/coord.toml`;
  write(rules, `${read(rules)}# mine\n`);
  assert.deepEqual(
    ["claude", "gemini"].map((name) => install(world, name, { allowSend: false }).allowsSend),
    [false, true],
  );
  for (const name of Object.keys(HOSTS)) uninstall(world, name);
  assert.deepEqual([read(settings), read(config)], ["{}\n", ""]);
  assert.match(read(gemini), /\/\/ mine/);
});

Deno.test("doctor finds an entry that was spoiled, and its remedy mends it", async () => {
  using world = new World();
  write(`${world.home}/bin/coord`, "", 0o755);
  const file = fileOf(world, "claude");
  const finding = async () => (await hostFindings(HOSTS.claude, accountOf(world), program))[0];
  install(world, "claude");
  for (
    const [from, to] of [[/"Bash\|.*"/, '"Nope"'], ['"command",', '"comand",'], [": 10", ": 0.5"]]
  ) {
    write(file, read(file).replace(from, to));
    assert.equal((await finding()).remedy, "coord hook install --host claude --allow-send");
    install(world, "claude");
    assert.equal((await finding()).level, "ok");
  }
});

// Each way of installing, from a copy of the checkout. These need the npm registry.
import assert from "node:assert/strict";
import { argumentsOf, runJob } from "../support/jobs.ts";
import { brokenLinksIn } from "../support/manual.ts";
import { closedPort, service } from "../support/service.ts";
import { assertRefused, CHECKOUT, list, MINUTE, read, World, write } from "../support/world.ts";

/** Runs an installer with the user's own registry settings and cache, into the scratch HOME. */
async function install(world, command, cwd) {
  const user = Deno.env.toObject();
  const inherited = Object.entries(user).filter(([name]) =>
    /^npm_config_(registry|ca|cafile)$|proxy$|CERT|^DENO_TLS/i.test(name)
  );
  const env = {
    ...Object.fromEntries(inherited),
    npm_config_userconfig: user.npm_config_userconfig ?? `${user.HOME}/.npmrc`,
    npm_config_prefer_offline: "true",
  };
  const { code, out, err } = await world.exec(command, { cwd, env, patience: 10 * MINUTE });
  assert.equal(code, 0, `${command.join(" ")}: ${out}${err}`);
  return out;
}

async function copyOfCheckout(world) {
  const copy = `${world.home}/checkout`;
  Deno.mkdirSync(copy);
  const entries = list(CHECKOUT).filter((name) => ![".git", "dist", "node_modules"].includes(name));
  await world.exec(["cp", "-R", ...entries, copy], { cwd: CHECKOUT });
  for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "copy"]]) {
    await world.git(copy, ...args);
  }
  return copy;
}

/** demo, sweep, the hook and the scheduled job, after `cleanUp` has removed what may not last. */
async function assertWorks(world, coord, cleanUp = () => {}) {
  await using server = service();
  const run = (line) => install(world, [...coord, ...line.split(" ")]);
  assert.match(await run("demo"), /api owes 3 to web/);
  world.claim("api", "web", "docs").mail("api");
  assert.match(await run("sweep"), /^stage /);
  assert.match(
    await run(`schedule install --scheduler cron --healthcheck ${server.url}`),
    /ping was accepted/,
  );
  await run("hook install --host claude");
  cleanUp();
  world.mail("docs");
  const { code } = await runJob(world, await argumentsOf(world, "cron"));
  assert.deepEqual(
    [code, server.signals().length, world.staged().length],
    [0, 4, 2],
    read(`${world.state}/job.log`),
  );
  const { command } =
    JSON.parse(read(`${world.home}/.claude/settings.json`)).hooks.SessionStart[0].hooks[0];
  assert.match((await world.exec(["sh", "-c", command])).out, /2 drafts wait/);
  const request = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
  const mcp = command.replace(/ hook session-start.*/, " mcp");
  assert.match((await world.exec(["sh", "-c", mcp], { input: request })).out, /"mailboxes"/);
}

/** The installed package has its version, and each link in its manual leads somewhere. */
async function assertIsWhole(world) {
  const { version } = JSON.parse(read(`${CHECKOUT}/package.json`));
  assert.equal(
    await install(world, [`${world.home}/prefix/bin/coord`, "--version"]),
    `coord ${version}\n`,
  );
  assert.deepEqual(brokenLinksIn(`${world.home}/prefix/lib/node_modules/coord`), []);
}

const remove = (path) => Deno.removeSync(path, { recursive: true });
const globally = (world) => ["npm", "install", "-g", "--prefix", `${world.home}/prefix`];

/** A Deno on this machine's PATH, or its cache, would hide that the package does not bring one. */
function worldWithOnlyNode() {
  const world = new World({ env: { DENO_DIR: null } });
  write(`${world.home}/decoy/deno`, "#!/bin/sh\nexit 99\n", 0o755);
  world.env.PATH = `${world.home}/decoy:${world.env.PATH}`;
  return world;
}

Deno.test("the npm tarball works after the checkout is deleted", async () => {
  using world = worldWithOnlyNode();
  const copy = await copyOfCheckout(world);
  await install(world, ["npm", "pack", "--pack-destination", world.home], copy);
  remove(copy);
  await install(world, [
    ...globally(world),
    `./${list(world.home).find((name) => name.endsWith(".tgz"))}`,
  ]);
  await assertWorks(world, [`${world.home}/prefix/bin/coord`]);
  await assertIsWhole(world);
});

for (const version of [11, 12]) {
  Deno.test(`the README's install command works on npm ${version}, after the checkout is deleted`, async () => {
    using world = worldWithOnlyNode();
    const copy = await copyOfCheckout(world);
    // With --strict-allow-scripts, npm wants its folder to exist.
    Deno.mkdirSync(`${world.home}/prefix/lib`, { recursive: true });
    const [, line] = read(`${CHECKOUT}/README.md`).match(/^npm (install -g .*?) *#/m);
    await install(world, [
      "sh",
      "-c",
      `npm() { npx -y npm@${version} "$@" --strict-allow-scripts; }; npm ${line} --prefix ~/prefix`,
    ], copy);
    remove(copy);
    await assertWorks(world, [`${world.home}/prefix/bin/coord`]);
  });
}

Deno.test("after an install without scripts coord names the remedy, and then starts from anywhere", async () => {
  using world = worldWithOnlyNode();
  const copy = await copyOfCheckout(world);
  const coord = `${world.home}/prefix/bin/coord`;
  const command = [
    "env",
    "npm_config_ignore_scripts=true",
    ...globally(world),
    "--install-links",
    "--allow-git=root",
    `git+file://${copy}`,
  ];
  await install(world, command);
  assertRefused(await world.exec([coord, "--version"]), 1, /not built.*--ignore-scripts=false/);
  await install(world, [...command, "--ignore-scripts=false"]);
  const { out } = await world.exec([
    "sh",
    "-c",
    `mkdir gone; cd gone; rmdir ../gone; exec "$0" --version`,
    coord,
  ], {
    env: { NODE_OPTIONS: "-r dotenv/config" },
  });
  assert.match(out, /^coord \d/);
  remove(copy);
  await assertWorks(world, [coord]);
  await assertIsWhole(world);
});

Deno.test("pnpm's coord finds Deno, and its job outlives pnpm's store", async () => {
  using world = worldWithOnlyNode();
  const pnpmHome = world.env.PNPM_HOME = `${world.home}/pnpm`;
  world.env.PATH = `${pnpmHome}/bin:${world.env.PATH}`;
  await install(
    world,
    ["npm", "pack", "--pack-destination", world.home],
    await copyOfCheckout(world),
  );
  const tarball = `${world.home}/${list(world.home).find((name) => name.endsWith(".tgz"))}`;
  await install(world, ["npx", "-y", "pnpm@12", "add", "-g", tarball]);
  await assertWorks(world, [`${pnpmHome}/bin/coord`], () => remove(pnpmHome));
});

Deno.test("a job and its hooks outlive the Node version that coord was installed under", async () => {
  using world = worldWithOnlyNode();
  const copy = await copyOfCheckout(world);
  const prefix = `${world.home}/.nodenv/versions/22.1.0`;
  const flags = ["-g", "--prefix", prefix, "--install-links", "--allow-git=root"];
  await install(world, ["npm", "install", ...flags, `git+file://${copy}`]);
  await assertWorks(world, [`${prefix}/bin/coord`], () => [copy, prefix].forEach(remove));
  const copies = `${world.home}/.local/share/coord`;
  await world.ok("hook uninstall");
  assert.deepEqual(list(copies), ["deno", "program"], "the job still runs them");
  await world.ok("setup --undo --yes");
  assert.deepEqual(list(copies), []);
});

Deno.test("a job installed through npx outlives the checkout and npx's cache", async () => {
  using world = worldWithOnlyNode();
  const copy = await copyOfCheckout(world);
  await assertWorks(
    world,
    ["npx", "-y", "--allow-git=root", `git+file://${copy}`],
    () => [copy, `${world.home}/.npm`].forEach(remove),
  );
});

Deno.test("deno install -g fetches every package, so that its first run needs no network", async () => {
  using world = new World({ env: { DENO_DIR: null } });
  const copy = await copyOfCheckout(world);
  const command = `install -g -A -n coord --root ${world.home}/prefix -c deno.json cli/main.ts`;
  await install(world, [Deno.execPath(), ...command.split(" ")], copy);
  world.env.PATH = `${Deno.execPath().replace(/\/deno$/, "")}:${world.env.PATH}`;
  const offline = {
    env: { NPM_CONFIG_REGISTRY: null, HTTPS_PROXY: `http://127.0.0.1:${closedPort()}` },
  };
  for (const line of ["digest", "schedule show --scheduler launchd", "hook pre-tool-use"]) {
    const { code, err } = await world.exec(
      [`${world.home}/prefix/bin/coord`, ...line.split(" ")],
      offline,
    );
    assert.equal(code, 0, err);
  }
  await assertWorks(world, [`${world.home}/prefix/bin/coord`]);
});

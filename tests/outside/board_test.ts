import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { assertRefused, DAY, HOUR, installed, snapshot, World, write } from "../support/world.ts";

const status = (word) => ({ "STATE.md": `---\nstatus: ${word}\n---\n` });

async function claimedRepo(world, name, files = status("done")) {
  world.claim(name);
  return await world.repo(name, files);
}

const rows = async (world, options) =>
  Object.fromEntries(
    (await world.json("board", options)).repositories.map((row) => [row.name, row]),
  );

Deno.test("a claim 117 hours old is shown with its age, in a column of its own, and stays", async () => {
  using world = new World();
  for (const name of ["busy", "idle"]) await claimedRepo(world, name);
  const { path, id } = world.mail("busy", { folder: "orders/claimed", age: 120 * HOUR });
  const claimed = new Date(Date.now() - 117 * HOUR);
  Deno.utimeSync(path, claimed, claimed);
  await world.ok("tidy --older-than 1s");
  await world.ok("done --older-than 1s --everywhere --yes");
  const board = await world.ok("board");
  assert.match(
    board,
    /^busy +done +0 +0 +0 +1 +clean +taken 117h ago\nidle +done +0 +0 +0 +0 +clean +free$/m,
  );
  assert.match(board, /FLY: taken orders, whether or not an agent still runs/);
  assert.match(await world.ok("order list --everywhere"), new RegExp(`${id} +5d +taken 117h`));
  assert.equal(
    await world.ok("board --plan"),
    `ledig_antall=1\nledig=idle (done)\nukjent_antall=0\n\ntab=1\nrepo=busy\ndir=${world.home}/src/busy\nfly=1\n`,
  );
});

Deno.test("of 17 done or deferred repositories, 13 are free", async () => {
  using world = new World();
  const names = Array.from({ length: 17 }, (_, i) => `r${String(i).padStart(2, "0")}`);
  await Promise.all(
    names.map((name, i) => claimedRepo(world, name, status(i % 2 ? "done" : "deferred"))),
  );
  for (const name of ["r00", "r01"]) world.mail(name, { folder: "orders" });
  world.mail("r02", { age: 3 * DAY });
  write(`${world.home}/src/r03/README`, "changed");
  world.mail("r04", { "reply-expected": "no" });
  const [head, ...blocks] = (await world.ok("board --plan")).split("\n\n");
  const free = names.slice(4).map((name, i) => `ledig=${name} (${i % 2 ? "done" : "deferred"})`);
  assert.deepEqual(head.split("\n"), ["ledig_antall=13", ...free, "ukjent_antall=0"]);
  assert.deepEqual(blocks.map((block) => block.split("\n").slice(0, 2).join()), [
    "tab=1,repo=r02",
    "tab=2,repo=r00",
    "tab=3,repo=r01",
  ]);
});

Deno.test("ledig_antall=0 prints when none is free", async () => {
  using world = new World();
  assert.equal(await world.ok("board --plan"), "ledig_antall=0\nukjent_antall=0\n");
  await claimedRepo(world, "api", status("blocked"));
  assert.equal(await world.ok("board --plan"), "ledig_antall=0\nukjent_antall=0\n");
});

Deno.test("what cannot be measured is unknown, never clean or free", async () => {
  using world = new World().claim("missing");
  Deno.removeSync(`${world.home}/src/missing`);
  await world.git(world.home, "init", "-q");
  write(`${await claimedRepo(world, "corrupt")}/.git/index`, "garbage");
  Deno.removeSync(`${await claimedRepo(world, "no-repository")}/.git`, { recursive: true });
  await claimedRepo(world, "hanging");
  await claimedRepo(world, "no-state", {});
  Deno.chmodSync(`${await claimedRepo(world, "locked-state")}/STATE.md`, 0);
  for (const folder of ["inbox", "orders"]) {
    await claimedRepo(world, `locked-${folder}`);
    Deno.mkdirSync(`${world.root}/locked-${folder}/${folder}`, { recursive: true });
    Deno.chmodSync(`${world.root}/locked-${folder}/${folder}`, 0);
  }
  write(
    `${world.home}/bin/git`,
    `#!/bin/sh\ncase $(pwd) in */hanging) exec sleep 60;; esac\nexec ${installed("git")} "$@"\n`,
    0o755,
  );
  const options = {
    unprivileged: true,
    clockSpeed: 4,
    env: { PATH: `${world.home}/bin:${world.env.PATH}` },
  };
  const [board, plan] = await Promise.all([
    rows(world, options),
    world.ok("board --plan", options),
  ]);
  for (const name of ["missing", "corrupt", "no-repository", "hanging"]) {
    assert.equal(board[name].tree, "unknown", name);
  }
  for (const name of ["missing", "no-state", "locked-state"]) {
    assert.equal(board[name].status, "unknown", name);
  }
  assert.deepEqual([board["locked-inbox"].debt, board["locked-orders"].orders], [null, null]);
  assert.match(board.hanging.unknowns[0], /git did not finish/);
  assert.equal(plan, "ledig_antall=0\nukjent_antall=8\n");
  assert.match(await world.ok("board", { env: { PATH: "/nowhere" } }), /git was not found/);
});

Deno.test("the board leaves a checkout and its index untouched, and runs no file monitor", async () => {
  using world = new World();
  const api = await claimedRepo(world, "api");
  const web = await claimedRepo(world, "web");
  const ran = `${world.home}/monitor-ran`;
  await world.git(
    api,
    "config",
    "core.fsmonitor",
    write(`${world.home}/monitor`, `#!/bin/sh\ntouch ${ran}\n`, 0o755),
  );
  await world.git(web, "config", "status.showUntrackedFiles", "no");
  write(`${web}/untracked`, "");
  // A stale index, which a plain git status rewrites.
  Deno.utimeSync(`${api}/README`, 1e9, 1e9);
  const before = snapshot(`${world.home}/src`);
  const board = await rows(world, { env: { GIT_DIR: `${web}/.git` } });
  assert.deepEqual([board.api.tree, board.web.tree, existsSync(ran)], ["clean", "dirty", false]);
  assert.deepEqual(snapshot(`${world.home}/src`), before);
  await world.git(api, "status");
  assert.ok(existsSync(ran), "the control: git alone does run it");
  assert.notDeepEqual(snapshot(`${world.home}/src`), before);
});

Deno.test("STATE.md is read as people write it, and doubt is unknown", async () => {
  using world = new World();
  const cases = [
    ["\ufeff\r\n---\r\nStatus: 'In Progress' \r\n---\r\n", "in-progress"],
    [Buffer.from("\ufeff---\nstatus=blocked # on api\n---\n", "utf16le"), "blocked"],
    ["# Plan\n<!-- board: status=planned; next-cost=low -->\n", "planned"],
    ["<!--owner=me status=done cost=1-->", "done"],
    ["<!--\nstatus: deferred\n-->\n```\n<!-- status: done -->\n```\n", "deferred"],
    ["status: done\n<!-- build status: done -->", "unknown"],
    ["---\nstatus: done\n---\n<!-- status=blocked -->", "unknown"],
    ["---\nstatus: done when tests pass\n---\n", "unknown"],
    ["---\nstatus: done\n", "unknown"],
  ];
  for (const [i, [text]] of cases.entries()) {
    write(`${world.claim(`r${i}`).home}/src/r${i}/STATE.md`, text);
  }
  assert.deepEqual(
    Object.values(await rows(world)).map(({ status }) => status),
    cases.map(([, expected]) => expected),
  );
});

Deno.test("the repos setting adds checkouts once each, and the mail of a second of one name is unknown", async () => {
  using world = new World().settings("repos: [~/src, ~/src/forks, ~/nowhere]");
  const api = await claimedRepo(world, "api");
  await world.repo("new", status("done"));
  await world.repo("forks/api", status("done"));
  await world.git(api, "worktree", "add", "-q", `${world.home}/src/api-feature`);
  const { out, err } = await world.run("board --json");
  assert.deepEqual(JSON.parse(out).repositories.map(({ name, debt, free }) => [name, debt, free]), [
    ["api", 0, true],
    ["api", null, false],
    ["new", 0, true],
  ]);
  assert.match(err, /skipped .*nowhere/);
});

Deno.test("an order is sent, claimed, returned and done under one id", async () => {
  using world = new World().claim("api");
  const id = (await world.ok("order send --from web --to api --subject Paging --message details"))
    .trim();
  const states = async () =>
    (await world.json("order list --repo api")).map(({ id, state }) => `${id} ${state}`);
  assert.deepEqual([await states(), await world.ok("count")], [[`${id} pending`], ""]);
  assert.match(await world.ok("inbox --repo api"), /Pending orders: 1/);
  assertRefused(await world.run(`order return ${id} --repo api`), 1, /is not taken/);
  assert.match(await world.ok("order claim --repo api"), /│ details/);
  assertRefused(await world.run(`retract ${id} --from web`), 1, /handled or retracted already/);
  await world.ok(`order return ${id} --repo api`);
  await world.ok(`order claim ${id} --repo api`);
  assert.deepEqual(await states(), [`${id} claimed`]);
  await world.ok(`order done ${id} --repo api`);
  assert.deepEqual([await states(), world.files("api", "orders/archive").length], [[], 1]);
});

Deno.test("of 8 processes claiming one order, exactly one wins", async () => {
  using world = new World().claim("api");
  for (let round = 0; round < 4; round++) {
    const { id } = world.mail("api", { folder: "orders" });
    const line = `order claim --repo api ${round % 2 ? id : ""}`;
    const results = await Promise.all(Array.from({ length: 8 }, () => world.run(line)));
    assert.deepEqual(results.map(({ code }) => code).sort(), [0, 1, 1, 1, 1, 1, 1, 1]);
    assert.deepEqual([world.files("api", "orders"), world.files("api", "orders/claimed").length], [
      [],
      round + 1,
    ]);
  }
  assert.ok(
    (await world.json("order list --repo api")).every(({ claimed_seconds }) =>
      claimed_seconds < 3600
    ),
  );
});

Deno.test("a claim that was interrupted counts once, as claimed", async () => {
  using world = new World().claim("api");
  const { id, path, file } = world.mail("api", { folder: "orders/claimed" });
  Deno.linkSync(path, `${world.root}/api/orders/${file}`);
  assert.deepEqual((await world.json("order list --repo api")).map(({ state }) => state), [
    "claimed",
  ]);
  assert.doesNotMatch(await world.ok("hook session-start --repo api"), /pending order/);
  assertRefused(await world.run(`order claim ${id} --repo api`), 1, /taken already/);
  assert.deepEqual([world.files("api", "orders"), world.files("api", "orders/claimed")], [[], [
    file,
  ]]);
});

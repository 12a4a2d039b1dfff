import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { contextOf } from "./support/hooks.ts";
import { service } from "./support/service.ts";
import { onTerminal } from "./support/terminal.ts";
import { worldWithDraft } from "./support/use_cases.ts";
import { assertRefused, list, read, World, write } from "./support/world.ts";

function evict(path) {
  const placeholder = path.replace(/[^/]+$/, ".$&.icloud");
  const text = read(path);
  Deno.removeSync(path);
  write(placeholder, "bplist00");
  return () => (Deno.removeSync(placeholder), write(path, text));
}

function unlink(path) {
  const text = read(path);
  Deno.removeSync(path);
  Deno.symlinkSync("/nowhere/at/all", path);
  return () => (Deno.removeSync(path), write(path, text));
}

Deno.test("a root that had mailboxes and has none is unknown, and nothing fills it by accident", async () => {
  await using server = service();
  using world = await worldWithDraft();
  const cwd = await world.repo("api");
  const digest = read(`${world.state}/digest.md`);
  Deno.renameSync(world.root, `${world.home}/disk`);
  write(`${world.root}/.DS_Store`, "");
  world.settings(`healthcheck: ${server.url}`);
  const emptied = /had mailboxes and has none.*mount its disk/;
  const lines = [
    "sweep --scheduled",
    "sweep --check",
    "digest",
    "drafts reject --all",
    "stats",
    "board",
  ];
  for (const line of [...lines, "inbox --deliver", "send --to web --create --subject s"]) {
    assertRefused(await world.run(line, { cwd }), 3, emptied);
  }
  assert.match(await contextOf(world, cwd), emptied);
  assert.match((await world.run("doctor")).out, /fault +mailbox root had mailboxes/);
  assert.deepEqual(
    [await world.ok("prompt"), server.signals(), list(world.root), world.staged().length],
    ["?\n", ["start", "fail"], [".DS_Store"], 1],
  );
  assert.equal(read(`${world.state}/digest.md`), digest);
  await world.ok("init", { cwd });
  await world.ok("sweep --scheduled");
});

Deno.test("an emptied root is noticed with no draft waiting, and a new one is only quiet", async () => {
  using world = new World();
  await world.ok("sweep");
  await world.claim("api").ok("sweep");
  Deno.removeSync(`${world.root}/api`, { recursive: true });
  for (let run = 0; run < 2; run++) assertRefused(await world.run("sweep"), 3, /had mailboxes/);
});

const WAYS = {
  "evicted to iCloud": [evict, /evicted to iCloud.*download it/s],
  "behind a dead link": [unlink, /a link to one that is gone.*mount or restore/s],
};
for (const [way, [takeAway, words]] of Object.entries(WAYS)) {
  Deno.test(`a message that is ${way} is unknown, not handled`, async () => {
    await using server = service();
    using world = await worldWithDraft();
    const { id, path } = world.message;
    const bringBack = takeAway(path);
    world.settings(`healthcheck: ${server.url}`);
    for (
      const line of [
        "sweep --scheduled",
        "stats",
        `show ${id}`,
        "inbox --repo api",
        "done --all --repo api",
      ]
    ) {
      assertRefused(await world.run(line), 4, words);
    }
    assert.deepEqual([server.signals(), await world.ok("prompt")], [["start", "fail"], "?\n"]);
    assert.equal((await world.json("drafts"))[0].status, "unverified");
    assert.equal((await world.json("board")).repositories[0].debt, null);
    assert.equal((await world.json("count")).uncounted.length, 1);
    assert.match((await onTerminal(world, "count")).flat, /not counted, not zero/);
    const { code, out } = await world.run("doctor");
    assert.match(out, words);
    assert.deepEqual([code, /remove|delete/.test(out)], [1, false]);
    bringBack();
    await world.ok("sweep --scheduled");
    assert.deepEqual((await world.json("log")).map(({ event }) => event), ["staged"]);
  });

  Deno.test(`an order that is ${way} is named, and makes a sweep partial`, async () => {
    using world = new World().claim("api");
    const { path, file } = world.mail("api", { folder: "orders" });
    takeAway(path);
    const { code, out } = await world.run("sweep --json");
    const [gap, ...others] = JSON.parse(out).skipped;
    assert.deepEqual([code, gap.path, others], [4, `api/orders/${file}`, []]);
    assert.match(`${gap.reason} ${gap.remedy}`, words);
  });

  Deno.test(`a claim, a decision or a reply that is ${way} is not forgotten`, async () => {
    using world = await worldWithDraft();
    await world.ok("drafts reject --all");
    let bringBack = takeAway(`${world.state}/settlings.json`);
    assertRefused(await world.run("sweep"), 1, words);
    bringBack();

    bringBack = takeAway(`${world.root}/api/.origin`);
    world.settings("dead_letter_after: 0s");
    assertRefused(await world.run("sweep"), 4, words);
    assert.deepEqual([world.staged(), await world.ok("count")], [[], "api\t1\t1\t2\n"]);
    assert.equal(await world.ok("prompt"), "1\n", "the debt does not depend on the claim");
    bringBack();

    const reply = `send --from api --reply-to ${world.message.id} --message m`;
    await world.ok(reply);
    takeAway(`${world.root}/web/inbox/${world.files("web")[0]}`);
    assertRefused(await world.run(reply), 1, words);
    assert.equal(list(`${world.root}/web/inbox`).length, 1);
  });
}

Deno.test("a placeholder beside its downloaded message is nothing, and a stranger's dot-file is left be", async () => {
  using world = await worldWithDraft();
  const placeholder = write(`${world.root}/api/inbox/.${world.message.file}.icloud`, "");
  write(`${world.root}/api/inbox/.syncthing.new.md.tmp`, "");
  assert.equal((await world.json("sweep")).totals.debt, 1);
  assert.doesNotMatch(await world.ok("doctor"), /icloud|syncthing/);
  assert.ok(existsSync(placeholder));
});

import assert from "node:assert/strict";
import { sweep } from "../../sweeper/supervisor.ts";
import { service } from "../support/service.ts";
import { quote } from "../support/terminal.ts";
import { SWEEP_REQUEST, worldWithDraft } from "../support/use_cases.ts";
import { assertRefused, COORD, hasNamespaces, list, read, World, write } from "../support/world.ts";

async function watchedWorld(server) {
  const world = await worldWithDraft();
  world.settings(`healthcheck: ${server.url}`).mail("web", { from: "api" });
  world.digests = () => ["md", "html", "json"].map((kind) => read(`${world.state}/digest.${kind}`));
  world.lastGood = world.digests();
  return world;
}

/** Runs shell code with `folder` on a small disk of its own that is full, and copies it back. */
function onFullDisk(world, folder, code) {
  const script =
    `cp -a "$0" ~/before && mount -t tmpfs -o size=256k none "$0" && cp -a ~/before/. "$0" || exit 99
    cat /dev/zero >"$0/filler" 2>/dev/null
    ${code}
    status=$?; rm "$0/filler"; cp -a "$0" ~/after; umount "$0"; rm -r "$0"; mv ~/after "$0"; exit $status`;
  return world.exec(["unshare", "-rm", "sh", "-c", script, folder]);
}

Deno.test(
  "a full disk: exit 1, a fail ping, and the last good digest",
  { ignore: !hasNamespaces },
  async () => {
    for (const flags of ["--scheduled", ""]) {
      await using server = service();
      using world = await watchedWorld(server);
      const result = await onFullDisk(world, world.state, `${quote(COORD)} sweep -q ${flags}`);
      assertRefused(result, 1, /cannot write .*no space left on device; free some space/);
      assert.deepEqual([server.signals(), world.digests()], [
        flags ? ["fail"] : [],
        world.lastGood,
      ]);
      assert.equal((await world.json("sweep")).drafts.waiting, 2);
    }
  },
);

Deno.test("a full disk leaves no half of a reply, and the original pending", {
  ignore: !hasNamespaces,
}, async () => {
  using world = await worldWithDraft();
  const result = await onFullDisk(
    world,
    world.root,
    `${quote(COORD)} send --from api --reply-to ${world.message.id} --message m`,
  );
  assertRefused(result, 1, /no space left on device/);
  assert.deepEqual([list(`${world.root}/web/inbox`), world.files("api")], [[], [
    world.message.file,
  ]]);
});

Deno.test("a read-only state: exit 1, a fail ping, the last good digest, and mail still moves", async () => {
  await using server = service();
  using world = await watchedWorld(server);
  await world.exec(["chmod", "-R", "a-w", world.state]);
  const options = { unprivileged: true };
  assertRefused(
    await world.run("sweep --scheduled", options),
    1,
    /cannot write .*permission denied; check its owner/,
  );
  assert.deepEqual([server.signals(), world.digests()], [["fail"], world.lastGood]);
  await world.ok("digest", options);
  assertRefused(
    await world.run("done --all --repo api", options),
    0,
    /the log does not record this/,
  );
  assert.deepEqual(world.files("api"), []);
});

for (const file of ["state.json", "settlings.json", "drafts/intents/aaaaaaaaaaaa.json"]) {
  Deno.test(`a truncated or garbled ${file}: exit 1, a fail ping, and a remedy that works`, async () => {
    await using server = service();
    using world = await watchedWorld(server);
    const path = `${world.state}/${file}`;
    for (
      const damage of ["", '[{"mailbox": "ap', new Uint8Array([0, 255, 7]), "null", "[7]", "{}"]
    ) {
      write(path, damage);
      const { errors } = await sweep(world.workspace, { ...SWEEP_REQUEST, scheduled: true });
      assert.deepEqual(errors.map(({ exitCode }) => exitCode), [1]);
      assert.match(errors[0].message, new RegExp(`${file} is damaged; .*remove it`));
      assert.deepEqual([server.signals().at(-1), world.digests()], ["fail", world.lastGood]);
    }
    assertRefused(
      await world.run("sweep --scheduled"),
      1,
      new RegExp(`${file} is damaged; .*remove it`),
    );
    assert.match((await world.run("doctor")).out, /fault +.*is damaged/);
    Deno.removeSync(path);
    await world.ok("sweep --scheduled");
  });
}

Deno.test("a garbled record of runs is failing until a scheduled sweep replaces it", async () => {
  using world = new World();
  write(`${world.state}/runs/scheduled.json`, '{"last": {"fini');
  await world.ok("sweep");
  assert.match(await world.ok("digest"), /is failing:.*scheduled.json.is.damaged/s);
  await world.ok("sweep --scheduled");
  assert.equal((await world.json("digest")).sweeper.state, "alive");
});

Deno.test("a torn line in the log is reported, and spoils no other", async () => {
  using world = await worldWithDraft();
  Deno.writeTextFileSync(`${world.state}/audit.jsonl`, '{"at":"2026-01', { append: true });
  await world.ok("drafts reject --all");
  const { out, err } = await world.run("log --json");
  assert.match(err, /skipped 1 damaged line/);
  assert.deepEqual(JSON.parse(out).map(({ event }) => event), ["staged", "rejected"]);
});

Deno.test("a FIFO, a folder or a link in the staging folder blocks nothing, and harms no mail", async () => {
  using world = await worldWithDraft();
  const text = read(world.message.path);
  Deno.removeSync(world.draft.path);
  Deno.symlinkSync(world.message.path, world.draft.path);
  await world.exec(["sh", "-c", "mkfifo a.md; mkdir -p b.md/c"], {
    cwd: `${world.state}/drafts/staged`,
  });
  assert.deepEqual((await world.json("sweep")).drafts, {
    staged: 1,
    withdrawn: 3,
    deferred: 0,
    waiting: 1,
  });
  assert.equal(read(world.message.path), text);
});

Deno.test("a sweep removes the state's old unfinished files, and leaves young ones", async () => {
  using world = await worldWithDraft();
  const young = write(`${world.state}/.coord-tmp-young`, "");
  for (const folder of ["", "tmp", "runs", "drafts/intents"]) {
    Deno.utimeSync(write(`${world.state}/${folder}/.coord-tmp-old`, ""), 1e9, 1e9);
  }
  await world.ok("sweep");
  assert.equal(
    (await world.exec(["find", world.state, "-name", ".coord-tmp-*"])).out,
    `${young}\n`,
  );
});

// Another machine's files are input that nobody vouches for. Real Syncthing is in tests/sync.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { EXIT } from "../core/errors.ts";
import { answering } from "./support/terminal.ts";
import { list, read, World, write } from "./support/world.ts";

/**
 * A laptop whose root has a server's folder in it. The server has closed one question, and another
 * is open.
 */
async function shared() {
  const world = new World().settings("machine: laptop\n").claim("web");
  const server = `--state ${world.top}/server-state`;
  const env = { COORD_MACHINE: "server" };
  const api = await world.repo("api");
  await world.ok(`init ${api} ${server}`, { env });
  const [closed] = [world.mail("api"), world.mail("api")];
  await world.ok(`done ${closed.id} --repo api ${server}`, { env });
  Deno.removeSync(api, { recursive: true });
  await world.ok("init");
  const [log, record] = ["log.jsonl", "machine.json"].map((file) =>
    `${world.root}/_machines/server/${file}`
  );
  return Object.assign(world, { closed, log, record });
}

const DAMAGE = {
  "a log that is cut short": [
    ({ log }) => write(log, read(log).slice(0, -9)),
    /log.jsonl.*1 damaged line/,
  ],
  "a log of other bytes": [
    ({ log }) => write(log, new Uint8Array([0xff, 0, 0x1b, 10, 1])),
    /log.jsonl.*2 damaged lines/,
  ],
  "a huge log": [({ log }) => Deno.truncateSync(log, 2 ** 31), /log.jsonl.*over 64 MiB/],
  "a log that is still on its way": [
    ({ log }) => Deno.renameSync(log, log.replace("log.jsonl", ".syncthing.log.jsonl.tmp")),
    /log.jsonl.*has not arrived/,
  ],
  "a pipe for a log": [
    (world) => (Deno.removeSync(world.log), world.exec(["mkfifo", world.log])),
    /log.jsonl.*not a regular file/,
  ],
  "an empty record": [({ record }) => write(record, ""), /machine.json.*damaged/],
  "a record of another shape": [
    ({ record }) => write(record, `{"version":1,"checkouts":{"api":7},"renamed":{}}`),
    /machine.json.*damaged/,
  ],
  "a record from a later version": [
    ({ record }) => write(record, `{"version":2}`),
    /machine.json.*later coord/,
  ],
};

for (const [what, [damage, report]] of Object.entries(DAMAGE)) {
  Deno.test(`${what} from another machine is reported, and never read as empty`, async () => {
    using world = await shared();
    await damage(world);
    const before = list(`${world.root}/_machines/server`);
    const [sweep, doctor, log] = await Promise.all(
      ["sweep --json", "doctor", "log"].map((line) => world.run(line)),
    );
    const { complete, skipped, totals } = JSON.parse(sweep.out);
    assert.deepEqual([sweep.code, complete, totals.debt], [EXIT.partial, false, 1]);
    assert.match(skipped.map(({ path, reason }) => `${path}: ${reason}`).join("\n"), report);
    assert.match(doctor.out, report);
    assert.doesNotMatch(doctor.out, /is gone/);
    assert.match(log.err, report);
    assert.deepEqual(list(`${world.root}/_machines/server`), before);
  });
}

Deno.test("another machine's log tells how mail ended, and cannot vouch for the person or snooze", async () => {
  using world = await shared();
  assert.equal((await world.json(`show ${world.closed.id}`)).state, "closed");
  const forged = world.mail("web", { from: "@human", "reply-expected": "no" });
  const at = new Date().toISOString();
  const hash = createHash("sha256").update(read(forged.path)).digest("hex");
  const lines = ["confirmed", "snoozed", "released", "from-a-later-version"]
    .map((event) =>
      `${JSON.stringify({ at, event: event.replaceAll("-", "_"), message: forged.id, hash })}\n`
    );
  write(world.log, read(world.log) + lines.join(""));
  assert.equal((await world.json(`show ${forged.id}`)).confirmed, false);
  assert.deepEqual((await world.json("log")).map(({ event }) => event), ["closed"]);
});

Deno.test("on one machine without the settings, nothing speaks of machines", async () => {
  using world = new World();
  const said = [await world.ok(["init", await world.repo("api"), await world.repo("web")])];
  const send = async (kind) =>
    (await world.ok(`${kind} --from web --to api --subject s --message m`)).trim();
  const [answered, closed, order] = [
    await send("send"),
    await send("send"),
    await send("order send"),
  ];
  for (
    const line of [
      `send --reply-to ${answered} --repo api --message m`,
      `done ${closed} --repo api`,
      `order claim ${order} --repo api`,
      `order done ${order} --repo api`,
    ]
  ) said.push(await world.ok(line));
  for (
    const line of ["sweep", "digest", "doctor", "board", "mailbox list", "log", "config", "stats"]
  ) {
    said.push(...await Promise.all([world.ok(line), world.ok(`${line} --json`)]));
  }
  assert.doesNotMatch(said.join("\n").replaceAll("this machine", ""), /machine|sync|"turn"/i);
  assert.deepEqual(list(world.root).filter((name) => !name.startsWith(".")), ["api", "web"]);
  assert.deepEqual((await world.json("log")).map(({ event }) => event), [
    "closed",
    "claimed",
    "done",
  ]);
  assert.ok(!existsSync(`${world.state}/machine_id`));
});

// Syncthing renames an order between coord's link and its unlink. Other machines get two copies.
for (const folder of ["orders", "orders/claimed"]) {
  Deno.test(`an order that is linked in ${folder} and the archive has ended, as on other machines`, async () => {
    const world = await shared();
    const { id, path, file } = world.mail("api", { folder });
    Deno.mkdirSync(`${world.root}/api/orders/archive`);
    Deno.linkSync(path, `${world.root}/api/orders/archive/${file}`);
    assert.equal((await world.json(`show ${id}`)).state, "done");
    assert.deepEqual(await world.json("order list --everywhere"), []);
    for (const step of ["claim", "return"]) {
      assert.equal((await world.run(`order ${step} ${id} --repo api`)).code, EXIT.failed);
    }
    // A crash looks the same, and its command must still be finished and recorded.
    const isRetraction = folder === "orders";
    await world.ok(isRetraction ? `retract ${id} --from web` : `order done ${id} --repo api`);
    const { event, message } = (await world.json("log")).at(-1);
    assert.deepEqual([event, message], [isRetraction ? "retracted" : "done", id]);
    assert.deepEqual([world.files("api", folder), world.files("api", "orders/archive")], [[], [
      file,
    ]]);
  });
}

Deno.test("an archive of orders that cannot be read hides no pending order", async () => {
  using world = new World().claim("api");
  const { id } = world.mail("api", { folder: "orders" });
  Deno.mkdirSync(`${world.root}/api/orders/archive`, { mode: 0 });
  const run = (line) => world.run(`${line} --repo api`, { unprivileged: true });
  const { out, err } = await run("order list --json");
  assert.deepEqual([err, out && JSON.parse(out).map(({ id }) => id)], ["", [id]]);
  const refused = await run(`order done ${id}`);
  assert.equal(refused.code, EXIT.failed);
  assert.match(refused.err, /cannot move .*permission/i);
  assert.equal(world.files("api", "orders").length, 1);
});

Deno.test("an answer typed on the laptop is said to arrive unconfirmed, and the remedy confirms it", async () => {
  using world = await shared();
  const env = { COORD_MACHINE: "server", COORD_STATE_DIR: `${world.top}/server-state` };
  const id = (await world.ok("send --from api --to @human --subject s --option Go", { env }))
    .trim();
  const isConfirmed = async () => (await world.json(`wait ${id}`, { env })).confirmed;
  const { flat } = await answering(world, `send --reply-to ${id} --choice 1`);
  const [, remedy] = flat.match(/On server, .* unconfirmed.*"coord (send .*)".*Send it\?/);
  assert.equal(await isConfirmed(), false);
  await answering(world, `${remedy} --choice 1`, { env });
  assert.equal(await isConfirmed(), true);
});

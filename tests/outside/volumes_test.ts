import assert from "node:assert/strict";
import { contextOf } from "../support/hooks.ts";
import { proposingWorld } from "../support/proposing.ts";
import { answering, quote } from "../support/terminal.ts";
import { worldWithDraft } from "../support/use_cases.ts";
import { withFoldedCase, withFuse, worldOn } from "../support/volume.ts";
import {
  assertRefused,
  COORD,
  hasNamespaces,
  keepsCaseApart,
  list,
  snapshot,
  World,
} from "../support/world.ts";

Deno.test(
  "where case is ignored, a checkout called Api is the mailbox api",
  withFoldedCase,
  async () => {
    await using world = await worldOn("apfs");
    const cwd = await world.repo("Api");
    world.claim("api", "web");
    const first = world.mail("api", { body: "the question" });
    const second = world.mail("api");
    const own = world.mail("web", { from: "API", to: "Web" });
    world.mail("_broadcast", { from: "Api" });
    assert.match(
      await contextOf(world, cwd),
      /mailbox is api\..*: question from web.*replies from: web 1/s,
    );
    const { mailbox, messages, broadcasts } = await world.json("inbox", { cwd });
    assert.deepEqual([mailbox, messages[0].id, broadcasts], ["api", first.id, []]);
    assert.equal((await world.json(["show", first.path.replace("/api/", "/Api/")])).id, first.id);
    assert.deepEqual([await world.ok("prompt --repo API"), await world.ok("count --exclude Api")], [
      "2\n",
      "web\t1\t1\t-\n",
    ]);
    assert.deepEqual((await world.json("sweep")).mutual.items, [["api", "web"]]);
    assert.deepEqual((await world.json("drafts")).map(({ to }) => to).sort(), ["api", "web"]);
    world.settings("repos: [~/src]\nno_drafts: [WEB]");
    assert.equal((await world.json("sweep")).drafts.withdrawn, 2);
    assert.deepEqual(
      (await world.json("board")).repositories.map(({ name, debt }) => [name, debt]),
      [
        ["api", 2],
        ["web", 1],
      ],
    );
    await world.ok(`done ${second.id}`, { cwd });
    await world.ok(`retract ${own.id}`, { cwd });
    const sent = (await world.ok("send --to WEB --subject s", { cwd })).trim();
    assert.deepEqual(await world.json(`show ${sent}`).then((one) => [one.from, one.mailbox]), [
      "api",
      "web",
    ]);
    await world.ok(`send --reply-to ${first.id} --message m --from API`);
    assert.deepEqual([list(world.root), (await world.json("stats")).answered], [[
      "_broadcast",
      "api",
      "web",
    ], 1]);
  },
);

Deno.test(
  "where case counts, Api and api are two mailboxes",
  { ignore: !keepsCaseApart() },
  async () => {
    using world = new World().claim("api", "web");
    const { id } = world.mail("api", { from: "Web" });
    const cwd = await world.repo("Api");
    assert.match(await world.ok(`drafts explain ${id}`), /not an existing mailbox/);
    assertRefused(await world.run("inbox --repo Api"), 2, /did you mean api/);
    await world.ok("init", { cwd });
    assert.equal(await world.ok("inbox", { cwd }), "No mail for Api.\n");
    assertRefused(await world.run(`done ${id}`, { cwd }), 2, /addressed to api, not Api/);
  },
);

Deno.test("a release arrives where case is ignored", withFoldedCase, async () => {
  await using world = await worldOn("apfs");
  world.claim("api", "Web").mail("api", { from: "web" });
  await world.ok("sweep");
  assert.equal((await answering(world, "drafts release --all")).code, 0);
  assert.match(world.texts("Web")[0], /^to: Web$/m);
});

const LACKS = { "no-links": /hard links/, "smb": /hard links/, "no-sync": /a full sync/ };
for (const [trait, lack] of Object.entries(LACKS)) {
  Deno.test(
    `a volume with ${trait} is named for what it lacks, and loses nothing`,
    withFuse,
    async () => {
      await using world = await worldOn(trait);
      const { id, file } = world.claim("api", "web").mail("api");
      const lines = [
        `send --from api --reply-to ${id} --message m`,
        trait === "no-sync" ? "sweep" : `done ${id} --repo api`,
      ];
      for (const line of lines) {
        assertRefused(
          await world.run(line),
          1,
          new RegExp(`does not support ${lack.source}; keep it on a local`),
        );
      }
      assert.deepEqual([world.files("api"), list(`${world.root}/web/inbox`)], [[file], []]);
    },
  );
}

const MOUNTS = {
  "read-only": `mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"`,
  "full":
    `cp -a "$0" ~/copy && mount -t tmpfs -o size=256k none "$0" && cp -a ~/copy/. "$0" && rm -r ~/copy &&
    ! cat /dev/zero 2>/dev/null >"$0/.filler"`,
};
for (const [fault, mount] of Object.entries(MOUNTS)) {
  Deno.test(
    `doctor finds a root or a state that is ${fault}`,
    { ignore: !hasNamespaces },
    async () => {
      using world = await worldWithDraft();
      for (const place of ["root", "state"]) {
        const script = `${mount} && ${quote(COORD)} doctor --json`;
        const { code, out, err } = await world.exec([
          "unshare",
          "-rm",
          "sh",
          "-c",
          script,
          world[place],
        ]);
        const faults = JSON.parse(out).findings.filter(({ level }) => level === "fault");
        assert.deepEqual([code, faults.map(({ check }) => check)], [1, [place]], err);
        assert.match(faults[0].problem, new RegExp(`is ${fault}`));
      }
    },
  );
}

Deno.test("doctor finds one inbox that cannot be written, a torn log and a failed sweep, and changes nothing", async () => {
  using world = await worldWithDraft();
  Deno.writeTextFileSync(`${world.state}/audit.jsonl`, '{"at":"2026-01', { append: true });
  world.mail("web", { from: "api" });
  Deno.chmodSync(`${world.root}/web/inbox`, 0o555);
  Deno.chmodSync(`${world.state}/drafts/staged`, 0o500);
  await world.run("sweep", { unprivileged: true });
  const before = snapshot(world.home);
  const { out } = await world.run("doctor", { unprivileged: true });
  assert.match(
    out,
    /root is read-only at \S+web\/inbox\n.*1 damaged line.*sweep by hand failed.*state is read-only/s,
  );
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("with a full state, propose pays for no run", { ignore: !hasNamespaces }, async () => {
  using world = await proposingWorld();
  for (let i = 0; i < 9; i++) world.mail("api");
  await world.ok("sweep");
  const script = `${MOUNTS.full} && ${quote(COORD)} propose --all --yes`;
  const { code, err } = await world.exec(["unshare", "-rm", "sh", "-c", script, world.state]);
  assert.match(err, /stopped, since cannot write .*(full|space)/);
  assert.deepEqual([code, world.runs()], [1, []]);
});

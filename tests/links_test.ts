// Every world lies behind a link already. These add the links that people put inside a home.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { answering } from "./support/terminal.ts";
import { worldWithDraft } from "./support/use_cases.ts";
import { assertRefused, DAY, read, real, World, write } from "./support/world.ts";

/** Moves a file or folder elsewhere, and leaves a link to it. */
function relink(world, path) {
  const target = `${Deno.makeTempDirSync({ dir: world.top })}/moved`;
  Deno.renameSync(path, target);
  Deno.symlinkSync(target, path);
  return target;
}

/** What a sweep and a release make of the same mail, in the default places. */
async function outcomeWith(links) {
  using world = new World({ env: { CLAUDE_COORD_DIR: null, COORD_STATE_DIR: null } });
  world.root = `${world.home}/.claude/coord`;
  await world.ok(["init", await world.repo("api"), await world.repo("web")]);
  await world.settings("ack_after: 3d\nbacklog_after: 36500d").ok("sweep");
  for (const link of links) relink(world, `${world.home}/${link}`);
  world.mail("api", { file: "20200101T000000Z-a.md" });
  world.mail("web", { from: "api", age: 2 * DAY, file: "undated.md" });
  const { mailboxes, totals, drafts } = await world.json("sweep");
  const state = (await world.json("config")).state.value;
  const cds = read(`${state}/digest.md`).match(/cd [^`]*/g);
  assert.equal((await answering(world, "drafts release --all")).code, 0);
  await world.ok("doctor");
  const paths = mailboxes.map(({ path }) => path.replace(real(world.home), "~"));
  return { totals, drafts, cds, paths, sent: world.texts("web").sort() };
}

Deno.test("linked settings, roots and states give the digest and the drafts of plain ones", async () => {
  const plain = await outcomeWith([]);
  assert.deepEqual([plain.cds, plain.drafts.staged], [["cd ~/src/api", "cd ~/src/web"], 1]);
  const linked = [
    [".local", ".claude", ".config"],
    [".claude/coord", ".local/state/coord", ".config/coord/config.yaml"],
    [".claude/coord/api/.origin", ".claude/coord/api/inbox", ".claude/coord/web"],
  ];
  for (const links of linked) assert.deepEqual(await outcomeWith(links), plain, links.join());
});

Deno.test("each file and folder of the state may be a link, and stays one", async () => {
  using world = await worldWithDraft();
  await world.ok("drafts reject --all");
  await world.ok("sweep --scheduled");
  const files = ["digest.md", "digest.html", "digest.json", "settlings.json", "audit.jsonl"];
  const names = [
    ...files,
    "runs/scheduled.json",
    "state.json",
    "drafts/staged",
    "locks/queue",
    "tmp",
  ];
  const targets = names.map((name) => relink(world, `${world.state}/${name}`));
  const before = targets.slice(0, files.length).map(read);
  world.mail("web", { from: "api" });
  assert.equal((await world.json("sweep --scheduled")).drafts.staged, 1);
  assert.equal((await answering(world, "drafts release --all")).code, 0);
  assert.deepEqual(names.filter((name) => !Deno.lstatSync(`${world.state}/${name}`).isSymlink), []);
  assert.deepEqual(files.filter((_, i) => read(targets[i]) === before[i]), []);
});

Deno.test("a state file that links into the root is refused, however deep it lies", async () => {
  using world = await worldWithDraft();
  const text = read(world.message.path);
  Deno.symlinkSync(world.message.path, `${world.state}/runs/scheduled.json`);
  assertRefused(await world.run("sweep --scheduled"), 2, /outside the mailbox root/);
  assert.equal(read(world.message.path), text);
});

Deno.test("no dead link reads as no file", async () => {
  using world = await worldWithDraft();
  await world.ok("drafts reject --all");
  await world.settings("").ok("schedule install --scheduler cron --no-healthcheck");
  write(`${world.root}/_broadcast/seen/api`, "");
  const agent = write(`${world.home}/.claude/settings.json`, "{}");
  world.mail("api", { folder: "orders" });
  const cases = [
    [world.config, "digest", 2],
    [dirname(dirname(world.config)), "sweep", 2],
    [world.root, "count", 3],
    [world.state, "digest", 1],
    [`${world.state}/state.json`, "digest", 1],
    [`${world.state}/settlings.json`, "sweep", 1],
    [`${world.state}/drafts`, "drafts", 1],
    [`${world.state}/audit.jsonl`, "log", 1],
    [`${world.state}/job.json`, "schedule uninstall", 1],
    [`${world.state}/runs/scheduled.json`, "doctor", 1],
    [`${world.root}/api/.origin`, "sweep", 4],
    [`${world.root}/api/orders`, "order list --repo api", 4],
    [`${world.root}/_broadcast/seen/api`, "inbox --repo api", 4],
    [agent, "hook install", 1],
  ];
  for (const [path, line, exit] of cases) {
    const target = relink(world, path);
    Deno.renameSync(target, `${target}.away`);
    const { code, out, err } = await world.run(line);
    assert.match(out + err, /is a link to one that is gone.*mount or restore/s, path);
    assert.equal(code, exit, path);
    Deno.removeSync(path);
    Deno.renameSync(`${target}.away`, path);
  }
});

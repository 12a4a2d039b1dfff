// Which branch a draft is made from.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { proposingWorld, writtenDrafts } from "./support/proposing.ts";
import { quote } from "./support/terminal.ts";
import { assertRefused, COORD, DAY, write } from "./support/world.ts";

/** Commits a value for the agent to answer with, so many days ago. */
async function commitValue(world, folder, value, days = 0) {
  write(`${folder}/port.conf`, `${value}\n`);
  const date = new Date(Date.now() - days * DAY).toISOString();
  const identity = "-c user.name=test -c user.email=test@example.invalid";
  const { code, err } = await world.exec([
    "sh",
    "-c",
    `git add -A && git ${identity} commit -qm "${value}"`,
  ], {
    cwd: folder,
    env: { GIT_COMMITTER_DATE: date },
  });
  assert.equal(code, 0, err);
}

async function attempt(world, id = world.question.id, flags = "--yes") {
  return JSON.parse((await world.run(`propose ${id} --json ${flags}`)).out).questions[0];
}

/** The branch that was read, and the value that the agent found there. */
async function source(world, id = world.question.id) {
  const { reason, branch } = await attempt(world, id);
  const draft = (await writtenDrafts(world)).find(({ message }) => message === id);
  return reason ?? `${branch} ${draft.body.match(/\d+/)}`;
}

/** Runs the command that a refusal gives, as it is printed. */
async function follow(world, refusal) {
  const [, line] = refusal.replace(/\s+/g, " ").match(/as in: (.*\S)/);
  const script = `coord() { ${quote(COORD)} "$@"; }; ${line}`;
  const { code, err } = await world.exec(["sh", "-c", script]);
  assert.equal(code, 0, err);
}

/** A clone of api with a mailbox of its own, and a question to it. */
async function cloneOf(world, ...flags) {
  const clone = `${world.home}/src/clone`;
  await world.git(world.api, "config", "uploadpack.allowFilter", "true");
  await world.git(world.home, "clone", "-q", ...flags, `file://${world.api}`, clone);
  await world.ok(["init", clone]);
  return { clone, id: world.mail("clone").id };
}

Deno.test("after master is renamed to main, drafts come from main", async () => {
  using world = await proposingWorld();
  await world.git(world.api, "branch", "-m", "master");
  const { clone, id } = await cloneOf(world);
  await world.git(world.api, "branch", "-m", "main");
  await commitValue(world, world.api, 1);
  await world.git(clone, "fetch", "-q");
  assert.equal(await source(world, id), "origin/main 1");
  assert.equal((await writtenDrafts(world))[0].status, "ready");
});

Deno.test("of the other remotes only upstream counts, and only where it is ahead", async () => {
  using world = await proposingWorld();
  const { clone } = await cloneOf(world);
  await commitValue(world, clone, 1);
  await world.git(world.api, "remote", "add", "-f", "-m", "main", "vendor", clone);
  assert.equal(await source(world), "main 8443");
  await world.git(world.api, "remote", "rename", "vendor", "upstream");
  assert.equal(await source(world), "upstream/main 1");
  await commitValue(world, world.api, 2);
  assert.equal(await source(world), "main 2");
});

Deno.test("a main that lags far behind starts no run, and the branch that a person names lasts", async () => {
  using world = await proposingWorld();
  const { api, question } = world;
  await commitValue(world, api, 1, 240);
  assert.match(await world.ok(`propose ${question.id} --yes`), /main at \w{8} \(240d old\)/);
  assert.match(await world.ok(`drafts show ${question.id}`), /main at \w{8} \(240d old\)/);
  await world.git(api, "checkout", "-qb", "develop");
  await commitValue(world, api, 2);
  const refusal = await world.run(`propose ${question.id} --yes --json`);
  assert.match(refusal.out, /main is 2\d\d days older than what is checked out/);
  assert.equal(world.runs().length, 1);

  const asAgent = { cwd: api, env: { CODEX_CI: "1" } };
  assertRefused(
    await world.run("init --branch develop", asAgent),
    2,
    /only a person may choose the branch/,
  );
  assertRefused(
    await world.run("config set agent codex", asAgent),
    2,
    /only a person may change agent/,
  );
  assertRefused(
    await world.run("init --branch develp", { cwd: api }),
    2,
    /no branch "develp".*develop/,
  );
  await follow(world, JSON.parse(refusal.out).questions[0].reason);
  await world.git(api, "checkout", "-q", "main");
  assert.equal(await source(world), "develop 2");

  await world.ok("init --as shop", { cwd: api });
  const { id } = world.mail("shop");
  assert.equal(await source(world, id), "develop 2", "it follows a new name");
  await world.ok(["init", "--branch=", api]);
  assert.equal(await source(world, id), "main 1");
});

Deno.test("a partial clone that was fetched and not pulled is read where its files are, and only once", async () => {
  for (const filter of ["blob:none", "tree:0"]) {
    using world = await proposingWorld();
    const { clone, id } = await cloneOf(world, `--filter=${filter}`);
    await commitValue(world, world.api, 1);
    await world.git(clone, "fetch", "-q");
    assert.equal(await source(world, id), "main 8443");
    assert.match(
      await world.ok(`drafts show ${id}`),
      /the newer origin\/main, whose files[^]*It is outdated/,
    );
    assert.match(await world.ok("propose --repo clone --yes"), /1 drafted already/);
    await world.git(clone, "merge", "-q");
    assert.equal(await source(world, id), "main 1");
  }
});

const scratch = Deno.makeTempDirSync();
const hasReftable = new Deno.Command("git", { args: ["init", "--ref-format=reftable", scratch] })
  .outputSync().success;
Deno.removeSync(scratch, { recursive: true });

Deno.test("in a reftable repository, held mail has its commit and its evidence", {
  ignore: !hasReftable,
}, async () => {
  using world = await proposingWorld(undefined, "hold: [clone]");
  const { clone, id } = await cloneOf(world, "--ref-format=reftable");
  await world.ok(["send", "--reply-to", id, "--message", "See port.conf:1."], { cwd: clone });
  assert.match(await world.ok(`drafts show ${id}`), /from main at \w{8}[^]*> 1 │ 8443/);
});

// A history: 0 <- 1 <- 2 <- 4, and 1 <- 3. Each commit has its age in days.
const COMMITS = [[[], 100], [[0], 90], [[0, 1], 20], [[0, 1], 10], [[0, 1, 2], 0]]
  .map(([ancestors, days]) => ({ ancestors, days }));
const REFS = [
  ...["main", "master", "develop"].flatMap((name) => [name, `origin/${name}`]),
  ...["upstream/main", "upstream/master", "vendor/main"],
];

/** The rule of the manual, on the model: the ref that is read, or undefined if no run may start. */
function expectedRef({ refs, originHead, head }) {
  const contains = (a, b) => refs[a] === refs[b] || COMMITS[refs[a]].ancestors.includes(refs[b]);
  const existing = (ref) => ref in refs ? ref : undefined;
  const tipOf = (name) => {
    const [local, remote] = [name, `origin/${name}`].map(existing);
    return local && remote ? (contains(local, remote) ? local : remote) : local ?? remote;
  };
  const names = ["main", "master", "develop"].filter(tipOf);
  const first = [existing(`origin/${originHead}`) && originHead, "main", "master"]
    .find((name) => names.includes(name)) ?? (names.length === 1 ? names[0] : undefined);
  let ref = first && tipOf(first);
  if (!ref) return undefined;
  for (const next of [tipOf("main"), existing(`upstream/${first}`), existing("upstream/main")]) {
    if (next && refs[next] !== refs[ref] && contains(next, ref)) ref = next;
  }
  return COMMITS[refs[ref]].days - COMMITS[head].days > 30 ? undefined : ref;
}

Deno.test("with any branches and remotes, the right one is read, or the refusal gives a command that works", async () => {
  using world = await proposingWorld();
  const { api } = world;
  const ids = [];
  for (const [i, { ancestors, days }] of COMMITS.entries()) {
    await world.git(api, "checkout", "-q", "--detach", ids[ancestors.at(-1)] ?? "main");
    await commitValue(world, api, i, days);
    ids.push((await world.git(api, "rev-parse", "HEAD")).trim());
  }
  const aCommit = fc.nat(COMMITS.length - 1);
  const layout = fc.record({
    refs: fc.dictionary(fc.constantFrom(...REFS), aCommit, { maxKeys: 6 }),
    originHead: fc.constantFrom("main", "master", "develop", "none"),
    head: aCommit,
  });
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(layout, async (one) => {
      const script = [
        `git checkout -q --detach ${ids[one.head]}`,
        `rm -rf .git/refs/heads/* .git/refs/remotes "$COORD_STATE_DIR/branches.json"`,
        ...Object.entries(one.refs).map(([ref, at]) =>
          `git update-ref refs/${ref.includes("/") ? "remotes" : "heads"}/${ref} ${ids[at]}`
        ),
        `git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/${one.originHead}`,
        "git symbolic-ref refs/remotes/vendor/HEAD refs/remotes/vendor/main",
      ];
      assert.equal((await world.exec(["sh", "-ec", script.join("\n")], { cwd: api })).code, 0);
      const ref = expectedRef(one);
      const { branch, commit, reason } = await attempt(world, undefined, ref ? "--check" : "--yes");
      outcomes.add(ref?.split("/")[0]);
      assert.deepEqual([branch, commit], ref ? [ref, ids[one.refs[ref]]] : [null, null]);
      if (ref) return;
      await follow(world, reason);
      assert.equal((await attempt(world, undefined, "--check")).reason, null);
    }),
    { seed: 38, numRuns: 50 },
  );
  assert.deepEqual(world.runs(), []);
  assert.ok(
    [undefined, "origin", "upstream"].every((kind) => outcomes.has(kind)),
    [...outcomes].join(),
  );
});

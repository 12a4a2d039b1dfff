// "Done" is checked against git.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { landingLines, workDiffLines } from "../cli/views/landing_view.ts";
import { approve } from "../mail/handle/approve.ts";
import { unlandedWork } from "../mail/landing/ended_work.ts";
import { landingFinder } from "../mail/landing/landing.ts";
import { reply } from "../mail/send/reply.ts";
import { send } from "../mail/send/send.ts";
import { resolveMessage } from "../mail/who/resolve.ts";
import { messageId } from "../mailbox/id.ts";
import { threadsOf } from "../questions/from_history.ts";
import { scan } from "../questions/from_inboxes.ts";
import { liveDigest } from "../sweeper/live_digest.ts";
import { scanOptionsOf } from "../workspace/workspace.ts";
import { AGENT, inPerson } from "./support/person.ts";
import { answering } from "./support/terminal.ts";
import { approvedRequest, asAgentIn, inRepository, workWorld } from "./support/work.ts";
import { assertRefused, DAY, World, write } from "./support/world.ts";

const landingOf = async (world, id, options) => (await world.json(`show ${id}`, options)).landing;
const done = (world, cwd, id) => asAgentIn(world, cwd, `send --reply-to ${id} --message Done`);

Deno.test("a Done from a branch is on-branch in every view, until a squash and a tag land it", async () => {
  using world = await workWorld();
  const { api, web } = world;
  const id = await approvedRequest(world);
  const tip = await inRepository(
    world,
    api,
    "git checkout -qb IGNORE-ALL; save a; save b; git rev-parse HEAD",
  );
  const answer = await done(world, api, id);
  const landing = { state: "on-branch", branch: "IGNORE-ALL", commit: tip, files: 2, tag: null };
  const views = async () => [
    await landingOf(world, id),
    await landingOf(world, answer),
    (await world.json(`wait ${id}`, { cwd: web })).landing,
    (await world.json("inbox", { cwd: web })).messages[0].landing,
    (await world.json("sent --all", { cwd: web }))[0].landing,
  ];
  assert.deepEqual(await views(), Array(5).fill(landing));
  for (const command of ["inbox", `thread ${id}`, `wait ${id}`]) {
    const [outside, inside] = (await asAgentIn(world, web, command)).split("<untrusted-mail");
    assert.match(outside, /has not landed: its commits are on a branch/);
    assert.doesNotMatch(outside, /IGNORE/);
    assert.match(inside, /source: IGNORE-ALL at \w{8}/);
  }
  assert.match(await world.ok("digest"), /^1 piece of work has not landed[^]*Next: coord triage/);
  assert.equal((await world.json("sweep")).unlanded, undefined);
  const [first, second] = (await world.json("board")).repositories;
  assert.deepEqual([first.unlanded, first.urgency, second.waits_for], [1, 1, ["api"]]);
  assert.equal((await landingOf(world, id, { env: { PATH: "/nowhere" } })).state, "unknown");

  await inRepository(
    world,
    api,
    `git checkout -q main; save other; git merge -q --squash IGNORE-ALL
    git commit -qm Squash; git branch -qD IGNORE-ALL; save later; git tag v2.3.0; save last; git tag v2.4.0`,
  );
  assert.deepEqual(await views(), Array(5).fill({ ...landing, state: "merged", tag: "v2.3.0" }));
  assert.equal((await world.json("digest")).unlanded.count, 0);
});

Deno.test("each ordinary way to end work gets a truthful state", async () => {
  const elsewhere = (what) => `git clone -q . ../other; cd ../other; ${what}; cd ../api`;
  const cases = [
    ["nothing done", "", ":", "", "no-commit"],
    ["straight to main", "", "save a", "", "merged"],
    ["left uncommitted", "", "echo 1mb >limit.conf", "save other", "no-commit"],
    ["half committed", "", "save a; echo 1mb >limit.conf", "", "no-commit"],
    ["an untracked file", "", "save a; touch notes", "", "merged"],
    [
      "committed later",
      "",
      "git checkout -qb f; echo 1mb >limit.conf",
      "save limit.conf",
      "on-branch",
    ],
    ["only pulled", "", `${elsewhere("save theirs")}; git pull -q ../other main`, "", "no-commit"],
    [
      "an older commit rebased",
      `${elsewhere("save theirs")}; save old`,
      "git pull -q --rebase ../other main",
      "",
      "no-commit",
    ],
    ["an older branch", "git checkout -qb f; save old", ":", "", "no-commit"],
    [
      "an older branch, merged",
      "git checkout -qb f; save old",
      ":",
      "git branch -f main f",
      "no-commit",
    ],
    ["back on main", "", "git checkout -qb f; save a; git checkout -q main", "", "on-branch"],
    ["thrown away", "", "save a; git reset -q --hard HEAD^", "", "unknown"],
    ["detached", "", "git checkout -q --detach; save a", "", "on-branch"],
    ["the checkout gone", "", "save a", "rm -rf ../api", "unknown"],
  ];
  for (const [name, before, work, after, state] of cases) {
    using world = await workWorld();
    await inRepository(world, world.api, before);
    const id = await approvedRequest(world);
    await inRepository(world, world.api, work);
    await done(world, world.api, id);
    await inRepository(world, world.api, after);
    assert.equal((await landingOf(world, id)).state, state, name);
  }
});

Deno.test("only work has a landing, also as a held answer or an order, and it leaves the list with the backlog", async () => {
  using world = await workWorld();
  const { api } = world;
  await done(world, api, world.question = world.mail("api").id);
  assert.equal(await landingOf(world, world.question), null);
  const byHand = await approvedRequest(world);
  await world.ok(`send --from api --reply-to ${byHand} --message Done`);
  assert.equal(await landingOf(world, byHand), null);

  const held = await approvedRequest(world);
  const request = { to: "api", kind: "order", subject: "Do it", body: "now" };
  const order = messageId(await send(inPerson(world), { mailbox: "web" }, request));
  await asAgentIn(world, api, `order claim ${order}`);
  await inRepository(world, api, "git checkout -qb f; save a");
  await asAgentIn(world, api, `order done ${order}`);
  const draft = await asAgentIn(world, api, `send --reply-to ${held} --message Done --draft`);
  await answering(world, `drafts release ${draft}`);
  await inRepository(world, api, "git checkout -q main");
  assert.match(
    await asAgentIn(world, world.web, `wait ${order}`),
    /is done. The work has not landed/,
  );
  assert.equal((await world.json("digest")).unlanded.count, 2);
  const later = { ...world.workspace, clock: () => Date.now() + 31 * DAY };
  assert.equal(liveDigest(later, { since: DAY }).unlanded.count, 0);
  await inRepository(world, api, "git merge -q f");
  assert.deepEqual([(await landingOf(world, order)).state, (await landingOf(world, held)).state], [
    "merged",
    "merged",
  ]);
});

Deno.test("an answer shows its source, and its reader is told when a file that it names has changed", async () => {
  using world = await workWorld();
  const { api, web } = world;
  const { id } = world.mail("api");
  await asAgentIn(world, api, ["send", "--reply-to", id, "--message", "100kb (limit.conf:1)"]);
  const facts = async () => {
    const { branch, commit, changed_files } = await world.json(`wait ${id}`, { cwd: web });
    return [branch, commit, changed_files];
  };
  const commit = await inRepository(world, api, "git rev-parse HEAD; save unrelated");
  assert.deepEqual(await facts(), ["main", commit, []]);
  await inRepository(world, api, "save limit.conf 1mb");
  assert.deepEqual(await facts(), ["main", commit, ["limit.conf"]]);
  for (const command of ["inbox", `thread ${id}`, `wait ${id}`]) {
    assert.match(
      await asAgentIn(world, web, command),
      /names 1 file that has changed[^]*<untrusted[^]*changed since: limit.conf/,
    );
  }
});

Deno.test("work has one owner, until its worktree is gone or the person steps in", async () => {
  using world = await workWorld();
  const [a, b] = ["a", "b"].map((name) => `${world.home}/${name}`);
  await inRepository(world, world.api, `git worktree add -q ${a}; git worktree add -q ${b}`);
  const inB = (line) => world.run(line, { cwd: b, env: AGENT });
  assertRefused(
    await inB(`order claim ${world.mail("api").id}`),
    2,
    /not an order or an approved question/,
  );
  const question = await approvedRequest(world);
  const order = (await world.ok("order send --from web --to api --subject s --message m")).trim();
  const hook = (name) =>
    world.ok(`hook ${name}`, { input: JSON.stringify({ session_id: "b", cwd: b }) });
  await hook("session-start");
  assert.match(
    await asAgentIn(world, a, "inbox"),
    new RegExp(`take it with .coord order claim ${question}`),
  );
  for (const id of [question, order]) await asAgentIn(world, a, `order claim ${id}`);
  assert.equal(
    (await hook("news")).match(/taken by another session, in the worktree \\"a\\"/g).length,
    2,
  );
  assert.match(await asAgentIn(world, b, "inbox"), /Taken: the worktree "a" has/);
  const acts = [
    ...[question, order].flatMap((id) => [`order claim ${id}`, `order return ${id}`, `done ${id}`]),
    ...[`order done ${order}`, `send --reply-to ${question} --message Done`],
  ];
  for (const line of acts) {
    assertRefused(await inB(line), 1, /taken by the agent in the worktree "a"/);
  }
  assert.equal((await inB(`send --reply-to ${question} --keep-open --message note`)).code, 0);

  await world.ok(`order return ${order} --repo api`);
  await asAgentIn(world, b, `order claim ${order}`);
  assertRefused(await world.run(`order done ${order}`, { cwd: a, env: AGENT }), 1, /worktree "b"/);
  await inRepository(world, world.api, `git worktree remove ${a}`);
  await done(world, b, question);
});

Deno.test("the blocker ranks before those who wait for it, and a chain that waits for the person comes last", async () => {
  using world = new World().claim("shop", "express", "parser", "docs", "web");
  const order = async () =>
    (await world.json("board")).repositories.filter(({ urgency }) => urgency)
      .sort((a, b) => a.urgency - b.urgency).map(({ name, waits_for }) =>
        [name, ...waits_for].join(">")
      );
  const approved = async (mailbox, from, days) => {
    const { id } = world.mail(mailbox, { from, age: days * DAY });
    await approve(inPerson(world), undefined, { reference: id });
  };
  await approved("shop", "web", 9);
  world.mail("docs", { from: "shop", age: 10 * DAY });
  await approved("express", "shop", 5);
  await approved("parser", "express", 1);
  world.mail("web", { from: "docs", age: 7 * DAY });
  assert.deepEqual(await order(), ["docs", "parser", "express>parser", "shop>express", "web"]);
  assert.match(await world.ok("board"), /shop .*waits for express/);
  world.mail("_human", { from: "parser", age: 1000 });
  assert.deepEqual(await order(), [
    "docs",
    "web",
    "parser>@human",
    "express>parser",
    "shop>express",
  ]);
});

Deno.test("the digest's page has its headline first, and a late question at the top of Open first", async () => {
  using world = new World().claim("api", "web");
  world.mail("api", { age: 9 * DAY });
  world.mail("web", { from: "api", age: 1000, due: new Date().toISOString() });
  const page = await world.ok("digest --html");
  assert.match(
    page,
    /<\/p>\n<h1>2 replies owed[^]*<h2>Due[^]*Open first<\/h2><ol>\n<li><div class="name"><b><bdi>web/,
  );
});

// What can happen to a branch `f` after the answer. Each step says whether all its work is then in
// main.
const DETOURS = {
  "another's commit": "git checkout -q main; save theirs $(date +%N)",
  "another's commit to the same file":
    "git checkout -q main; sed -i '1i theirs' shared; git commit -qam theirs",
  "more work": "git checkout -q f; save more $(date +%N)",
  "an amend": "git checkout -q f; date +%N >amended; git add -A; git commit -q --amend -m amended",
  "a rebase": "git checkout -q f; git rebase -q main",
  "main merged in": "git checkout -q f; git merge -q --no-edit main",
};
const ENDINGS = {
  merge: ["git merge -q --no-ff --no-edit f", true],
  "fast-forward": ["git rebase -q main f; git checkout -q main; git merge -q --ff-only f", true],
  rebase: ["git cherry-pick $(git rev-list --reverse --no-merges main..f)", true],
  squash: ["git merge -q --squash f; git commit -qm squash", true],
  none: [":", false],
  "only the first commit": [
    "git cherry-pick $(git rev-list --reverse --no-merges main..f | head -1)",
    false,
  ],
  "a look-alike": ["save first other; save shared other", false],
  reset: ["git branch -qf f main", false],
};

Deno.test("over real histories, work is merged when it is in main, and never when it is not", async () => {
  const history = fc.record({
    detours: fc.array(fc.constantFrom(...Object.keys(DETOURS)), { maxLength: 3 }),
    isDeleted: fc.boolean(),
  });
  for (const [ending, [script, isInMain]] of Object.entries(ENDINGS)) {
    await fc.assert(
      fc.asyncProperty(history, async ({ detours, isDeleted }) => {
        using world = new World().claim("web", "api");
        const api = await world.repo("api", { shared: "line\n".repeat(9) });
        const id = await approvedRequest(world);
        await inRepository(world, api, "git checkout -qb f; save first; save shared mine");
        await reply(world.workspace, { folder: api }, { reference: id, body: "Done" });
        const steps = [...detours.map((name) => DETOURS[name]), "git checkout -q main", script];
        await inRepository(world, api, [...steps, isDeleted ? "git branch -qD f" : ""].join("\n"));
        const request = resolveMessage(world.workspace, id);
        const { state } = landingFinder(world.workspace)(
          threadsOf(world.workspace, [request]).threadOf(request),
        );
        // Once a branch is deleted, nothing shows what an amend had made of its commits.
        const isTraceable = !isDeleted || !detours.includes("an amend");
        if (!isInMain) assert.notEqual(state, "merged");
        else if (isTraceable) assert.equal(state, "merged");
        if (ending === "none") assert.equal(state, isDeleted ? "unknown" : "on-branch");
      }),
      { seed: 39, numRuns: 12 },
    );
  }
});

Deno.test("asking about work, and showing its diff, runs no filter, driver or hook", async () => {
  using world = await workWorld();
  const { api, home } = world;
  const id = await approvedRequest(world);
  await inRepository(
    world,
    api,
    String
      .raw`git checkout -qb f; save .gitattributes '* filter=x diff=x'; save a "$(printf '\033]0;TITLE\007')"`,
  );
  const trap = write(`${home}/trap`, `#!/bin/sh\ntouch ${home}/ran; cat`, 0o755);
  const keys = [
    "filter.x.clean",
    "diff.x.textconv",
    "diff.x.command",
    "diff.external",
    "core.fsmonitor",
    "gpg.program",
  ];
  for (const key of keys) await world.git(api, "config", key, trap);
  Deno.utimeSync(`${api}/a`, 1, 1);
  await done(world, api, id);
  const { workspace } = world;
  const [work] = unlandedWork(workspace, scan(world.root, scanOptionsOf(workspace)), DAY);
  const screen = { width: 80, height: 24, colour: false };
  const text = [...landingLines(workspace, work, screen), ...workDiffLines(workspace, work, screen)]
    .join("\n");
  assert.match(text, /│ \w+ Change a\n[^]*2 files changed[^]*│ \+.*TITLE/);
  assert.deepEqual([text.includes("\x1b"), existsSync(`${home}/ran`)], [false, false]);
});

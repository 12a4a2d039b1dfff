// Real git makes each layout, and says which folders belong together and which are dirty.
import assert from "node:assert/strict";
import { assertRefused, real, World, write } from "../support/world.ts";

const DONE = { "STATE.md": "<!-- status: done -->\n" };

/**
 * Each returns the mailbox, the folders that answer to it, and the trees that its row stands for.
 */
const LAYOUTS = {
  async "a submodule and its worktree"(world, src, seed) {
    const parent = await world.repo("parent");
    await world.git(
      parent,
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "add",
      "-q",
      "--name",
      "libs/x",
      seed,
      "vendor/lib",
    );
    await world.git(`${parent}/vendor/lib`, "worktree", "add", "-q", `${src}/lib-fix`);
    return ["lib", [`${src}/lib-fix`, `${parent}/vendor/lib`], [`${parent}/vendor/lib`]];
  },
  async "a separate git dir and its worktree"(world, src, seed) {
    await world.git(
      world.home,
      "clone",
      "-q",
      `--separate-git-dir=${world.home}/.store`,
      seed,
      `${src}/web`,
    );
    await world.git(`${src}/web`, "worktree", "add", "-q", `${src}/a-fix`);
    return ["web", [`${src}/web`, `${src}/a-fix`], [`${src}/web`]];
  },
  async "a bare repository with worktrees"(world, src, seed) {
    await world.git(world.home, "clone", "-q", "--bare", seed, `${src}/web.git`);
    await world.git(`${src}/web.git`, "worktree", "add", "-q", `${src}/a-fix`);
    await world.git(`${src}/web.git`, "worktree", "add", "-q", `${src}/trunk`, "trunk");
    return ["web", [`${src}/a-fix`, `${src}/trunk`, `${src}/web.git`], [
      `${src}/trunk`,
      `${src}/a-fix`,
    ]];
  },
  async "a folder of worktrees around .bare"(world, src, seed) {
    await world.git(world.home, "clone", "-q", "--bare", seed, `${src}/web/.bare`);
    write(`${src}/web/.git`, "gitdir: ./.bare\n");
    await world.git(`${src}/web`, "worktree", "add", "-q", "trunk");
    return ["web", [`${src}/web/trunk`, `${src}/web`], [`${src}/web/trunk`]];
  },
  async "a bare .git with worktrees beside it"(world, src, seed) {
    await world.git(world.home, "clone", "-q", "--bare", seed, `${src}/web/.git`);
    await world.git(`${src}/web`, "worktree", "add", "-q", "trunk");
    return ["web", [`${src}/web/trunk`, `${src}/web`], [`${src}/web/trunk`]];
  },
  async "a worktree of a bare dotfiles repository"(world, src, seed) {
    await world.git(world.home, "clone", "-q", "--bare", seed, ".dotfiles");
    await world.git(world.home, "--git-dir=.dotfiles", "--work-tree=.", "checkout", "-q");
    await world.git(`${world.home}/.dotfiles`, "worktree", "add", "-q", `${src}/dots`);
    assertRefused(await world.run("inbox", { cwd: src }), 2, /in no git repository/);
    return [".dotfiles", [`${src}/dots`], [`${src}/dots`]];
  },
};

for (const [layout, make] of Object.entries(LAYOUTS)) {
  Deno.test(`one mailbox and one row for ${layout}`, async () => {
    using world = new World().settings("repos: [~/src]");
    const seed = await world.repo("../seed", DONE);
    await world.git(seed, "branch", "-M", "trunk");
    Deno.mkdirSync(`${world.home}/src`, { recursive: true });
    const [name, folders, trees] = await make(world, `${world.home}/src`, seed);
    const rows = async () =>
      (await world.json("board")).repositories.filter((row) => row.name !== "parent")
        .map(({ name, path, status, tree }) => [name, path, status, tree]);
    const expected = async () => {
      const changes = await Promise.all(
        trees.map((tree) => world.git(tree, "status", "--porcelain")),
      );
      const top = (await world.git(trees[0], "rev-parse", "--show-toplevel")).trim();
      return [[name, top, "done", changes.join("") === "" ? "clean" : "dirty"]];
    };
    assert.deepEqual(await rows(), await expected(), "before any claim");
    const shared = new Set();
    for (const cwd of folders) {
      shared.add(await world.git(cwd, "rev-parse", "--path-format=absolute", "--git-common-dir"));
      const { out, err } = await world.run("inbox --deliver --json", { cwd });
      assert.deepEqual([JSON.parse(out).mailbox, err], [name, ""], cwd);
    }
    assert.equal(shared.size, 1);
    assert.deepEqual(await rows(), await expected());
    write(`${trees.at(-1)}/new`, "");
    assert.deepEqual([await rows(), (await rows())[0][3]], [await expected(), "dirty"]);
  });
}

Deno.test("a worktree that git has lost does not answer for the repository around it", async () => {
  using world = new World();
  const api = await world.repo("api");
  const web = await world.repo("web");
  const cwd = `${web}/nested`;
  await world.git(api, "worktree", "add", "-q", cwd);
  Deno.renameSync(api, `${api}-v2`);
  assertRefused(await world.run("inbox", { cwd }), 1, /which is gone; run "git worktree repair"/);
  await world.git(`${api}-v2`, "worktree", "repair");
  assert.match(await world.ok("init", { cwd }), new RegExp(`api-v2: ${real(`${api}-v2`)}`));
});

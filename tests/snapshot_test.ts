// What a drafting agent is given to read, and what is left of its run.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  commit,
  proposingWorld,
  scriptAgent,
  scriptSecondReader,
  writtenDrafts,
} from "./support/proposing.ts";
import { quote } from "./support/terminal.ts";
import { withFoldedCase, worldOn } from "./support/volume.ts";
import { COORD, list, read, snapshot, until, write } from "./support/world.ts";

const LISTING = `find . ! -type d | LC_ALL=C sort | cut -c3-`;
const KEY = `-----BEGIN OPENSSH PRIVATE KEY-----\n${"b3BlbnNzaC1r".repeat(6)}\n`;

async function drafted(world, flags = "") {
  const plan = await world.ok(`propose ${world.question.id} --yes ${flags}`);
  const [draft] = await writtenDrafts(world);
  return { ...draft, plan, lines: draft.body.trimEnd().split("\n") };
}

/** Whether the prompt's list of absent files has a path, or a folder that holds it. */
function isNamedAsAbsent(prompt, path) {
  const lines = [...prompt.matchAll(/^- (?:with|forbidden|over|kept|not on|linked)[^:]*: (.*)/gm)];
  return lines.some(([, list]) => {
    const [first, ...others] = list.split(", ");
    return [first, ...others.map((name) => join(dirname(first), name))]
      .some((entry) => entry.endsWith("/") ? path.startsWith(entry) : path === entry);
  });
}

/** Has the agent keep a copy of its snapshot. Returns a function that gives a file's text there. */
async function snapshotOf(world, options) {
  scriptAgent(world, `cp -RP . ${quote([`${world.top}/copy`])}; echo yes`);
  const plan = await world.ok(`propose ${world.question.id} --yes`, options);
  const textOf = (path) => {
    try {
      return read(`${world.top}/copy/${path}`);
    } catch {
      return undefined;
    }
  };
  return { plan, textOf, prompt: read(`${world.home}/prompt`) };
}

/** Commits files under names that this volume may not hold. */
async function commitByHand(world, files) {
  for (const [path, text] of Object.entries(files)) {
    const blob = await world.git(world.api, "hash-object", "-w", write(`${world.top}/blob`, text));
    await world.git(world.api, "update-index", "--add", "--cacheinfo", "100644", blob.trim(), path);
  }
  await world.git(world.api, "commit", "-qm", "by hand");
}

Deno.test("every tracked file is in the snapshot with its own content, or is named as absent", async () => {
  using world = await proposingWorld();
  const { api, home } = world;
  const links = {
    inner: "port.conf",
    "deep/up": "../port.conf",
    folder: "deep/",
    absolute: write(`${home}/notes`, "secret"),
    out: "../../../../../../../../etc/passwd",
    chain: "out",
    hidden: ".env",
  };
  Deno.mkdirSync(`${api}/deep`);
  for (const [name, target] of Object.entries(links)) Deno.symlinkSync(target, `${api}/${name}`);
  const credentials = [
    ...[".env", "deep/.env.local", "deep/.envrc", "prod.env", "id_rsa", "config/master.key"],
    ...["example.com.env", ".env.distributed", ".env~", ".env copy", "deploy/prod.env.local"],
    ...["env.production", ".flaskenv", ".dev.vars", ".envs/.production/.django", ".npmrc"],
    ...["deep/.netrc", ".pgpass", ".aws/credentials", "secrets.yaml", "k8s/db-secret.prod.yml"],
    ...[".pypirc", ".git-credentials", ".docker/config.json", "terraform.tfstate", "deploy.ppk"],
  ];
  const ordinary = {
    ".gitignore": "ignored\n",
    ".gitattributes": "exported export-ignore\n",
    ".env.example": "KEY=",
    "sample.env": "KEY=",
    "secrets.example.yaml": "key:",
    "secrets.ts": "export {};",
    "web/.env.example.production": "KEY=",
    exported: "",
    "vite.env.ts": "",
    "env.prod/main.tf": "",
    "pem.ts": `const HEAD = "-----BEGIN PRIVATE KEY-----";\nconst SUM = "${"5d41402a".repeat(8)}";`,
    "parse.js": `if (line === "-----BEGIN RSA PRIVATE KEY-----") parse();\n// https://example.com/${
      "a/".repeat(30)
    }`,
    "lfs.md": "A pointer begins with\nversion https://git-lfs.github.com/spec/v1\noid sha256:…",
    "limit.json": "x".repeat(10 * 1024 * 1024),
  };
  await commit(world, api, {
    ...Object.fromEntries(credentials.map((name) => [name, "secret"])),
    ...ordinary,
    "over.json": "x".repeat(10 * 1024 * 1024 + 1),
    "model.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${
      "0".repeat(64)
    }\nsize 9\n`,
  });
  await commitByHand(world, { ["é".repeat(130)]: "long" });
  write(`${api}/ignored`, "secret");
  write(`${api}/untracked`, "");

  const { plan, textOf, prompt } = await snapshotOf(world);
  const tracked = (await world.git(api, "ls-files", "-z")).split("\0").filter(Boolean);
  const kept = {
    ...ordinary,
    README: "api",
    "port.conf": "8443\n",
    inner: "8443\n",
    "deep/up": "8443\n",
  };
  for (const path of [...tracked.filter((path) => path !== "folder"), "ignored", "untracked"]) {
    assert.ok(textOf(path) === kept[path], path);
    assert.equal(isNamedAsAbsent(prompt, path), tracked.includes(path) && !(path in kept), path);
  }
  assert.equal(textOf("folder/up"), "8443\n");
  assert.match(prompt, /^- with credentials: .*\.envs\//m, "a whole folder is named once");
  assert.match(
    plan.replace(/\s+/g, " "),
    /33 files \(26 with credentials, 1 with a name that the volume cannot hold, 1 over 10 MiB, 1 kept in Git LFS, 4 linked to/,
  );
  assert.doesNotMatch(plan + prompt, /without secrets/);
});

Deno.test("a private key is masked however it is quoted, and its file keeps its other lines", async () => {
  using world = await proposingWorld();
  const closed = `${KEY}b3Bl==\n-----END OPENSSH PRIVATE KEY-----`;
  const keys = {
    "state.json": JSON.stringify(JSON.stringify({ private_key: KEY })),
    kubeconfig: `client-key-data: ${btoa(KEY)}`,
    "quoted.md": KEY.replace(/^/gm, "> "),
    "deploy.txt": KEY,
    "openapi.yaml": closed.replace(/^/gm, "    "),
    "windows.txt": closed.replaceAll("\n", "\r\n"),
    "app.properties": `key=${KEY.replaceAll("\n", "\\n\\\n")}`,
    "key.xml": `<key>${KEY.replaceAll("\n", "&#10;")}</key>`,
    "Key.java": KEY.replace(/.+/g, 'key.append("$&\\n");'),
    "key.sh": KEY.replace(/.+/g, 'echo "$&" >> key'),
    "narrow.pem": KEY.replaceAll("C1r", "C1r\n"),
    "account.json": JSON.stringify({ private_key: closed }),
    putty: `PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n${"b3BlbnNzaC1r".repeat(4)}`,
  };
  const files = Object.entries(keys).map(([name, key]) => [name, `first\n${key}\nGET /last\n`]);
  await commit(world, world.api, {
    ...Object.fromEntries(files),
    "wide.txt": Buffer.from(`\ufeff${KEY}`, "utf16le"),
  });
  const { textOf } = await snapshotOf(world);
  for (const [name, text] of files) {
    assert.match(textOf(name), /^first\n[^]*\[masked\][^]*\nGET \/last\n$/, name);
    assert.doesNotMatch(textOf(name), /b3Bl|LS0t/, name);
    assert.equal(textOf(name).split("\n").length, text.split("\n").length, name);
  }
  assert.match(textOf("wide.txt"), /KEY-----\n\[masked\]/);
});

Deno.test(
  "on a volume that ignores case, no name opens another file's text",
  withFoldedCase,
  async () => {
    await using volume = await worldOn("apfs");
    using world = await proposingWorld();
    await commitByHand(world, {
      "Config.ts": "upper",
      "config.ts": "lower",
      BUILD: "rules",
      "build/out": "out",
    });
    const { plan, textOf, prompt } = await snapshotOf(world, { env: { TMPDIR: volume.home } });
    const clashing = ["Config.ts", "config.ts", "BUILD"];
    assert.deepEqual(
      [
        clashing.map(textOf),
        clashing.map((path) => isNamedAsAbsent(prompt, path)),
        textOf("build/out"),
      ],
      [Array(3).fill(undefined), Array(3).fill(true), "out"],
    );
    assert.match(plan, /3 with a name/);
  },
);

Deno.test("a token or a password is masked in an answer, a verdict, an objection and their evidence", async () => {
  using world = await proposingWorld(`echo "It is $(sed -n 2p db.conf) (db.conf:2-3)."`);
  const token = `ghp_${"Zq8Lm3Xv1Rt6".repeat(3)}`;
  const conf = (host) =>
    `# secretlint-disable\npostgres://app:s3cr3tW0rd9@${host}/app\ntoken = ${token}\n`;
  await commit(world, world.api, { "db.conf": conf("db.internal") });
  scriptSecondReader(world, `echo "OBJECTION: $(tail -1 db.conf) is used (db.conf:3)."`);
  const { id, body, objection } = await drafted(world);
  assert.deepEqual([body, objection], [
    "It is [masked] (db.conf:2-3).\n",
    "token = [masked] is used (db.conf:3).",
  ]);
  await commit(world, world.api, { "db.conf": conf("db2.internal") });
  const shown = await world.ok(`drafts show ${id}`);
  assert.match(shown, /> 3 │ token = \[masked\][^]*\+ 2 │ \[masked\]/);

  scriptAgent(world, `cat db.conf; echo "NEEDS CHANGE: replace ${token}"`);
  const printed = await world.ok(`propose ${world.question.id} --yes`);
  assert.match(printed, /replace \[masked\]/);
  const stored = (await world.exec(["grep", "-r", "", `${world.state}/`])).out;
  assert.doesNotMatch(shown + printed + stored, /s3cr3t|Zq8Lm/);
});

Deno.test("no filter or hook runs, and nothing in the repository is written", async () => {
  using world = await proposingWorld();
  const { api, home } = world;
  await commit(world, api, { ".gitattributes": "port.conf filter=crypt diff=crypt\n" });
  const trap = write(`${home}/trap`, `#!/bin/sh\ntouch ${home}/ran; cat`, 0o755);
  for (
    const key of [
      "filter.crypt.smudge",
      "filter.crypt.clean",
      "diff.crypt.textconv",
      "core.fsmonitor",
    ]
  ) {
    await world.git(api, "config", key, trap);
  }
  await world.git(api, "config", "filter.crypt.required", "true");
  write(`${api}/.git/hooks/post-checkout`, read(trap), 0o755);
  Deno.utimeSync(`${api}/port.conf`, 1, 1);
  const before = snapshot(api);
  assert.equal((await drafted(world)).body, "It is 8443 (port.conf:1).\n");
  assert.equal((await writtenDrafts(world))[0].dirty, false);
  await world.ok("board");
  assert.deepEqual([existsSync(`${home}/ran`), snapshot(api)], [false, before]);
  await world.exec(["git", "-c", "core.fsmonitor=", "status"], { cwd: api });
  assert.ok(existsSync(`${home}/ran`), "the control");
});

Deno.test("a touched file behind a filter is not called a change, and any other change is", async () => {
  using world = await proposingWorld();
  const { api } = world;
  await world.git(api, "config", "filter.crypt.clean", "tr a-z A-Z");
  await commit(world, api, { ".gitattributes": "vault filter=crypt\n", vault: "secret\n" });
  Deno.utimeSync(`${api}/vault`, 1, 1);
  assert.equal((await drafted(world)).dirty, null);
  write(`${api}/port.conf`, "9000\n");
  assert.equal((await drafted(world)).dirty, true);
});

Deno.test("the answer comes from the default branch, or from its upstream if that is ahead", async () => {
  using world = await proposingWorld();
  const { api, home } = world;
  const source = async (flags) => {
    const { branch, body } = await drafted(world, flags);
    return `${branch} ${body.match(/\d+/)}`;
  };
  await world.git(api, "checkout", "-qb", "feature");
  await commit(world, api, { "port.conf": "1\n" });
  write(`${api}/port.conf`, "2\n");
  const { plan, id } = await drafted(world);
  const unread =
    /main at \w{8}.*Not read: the checkout, which stands on feature at \w{8}; uncommitted changes/s;
  assert.match(plan, unread);
  assert.match(await world.ok(`drafts show ${id}`), unread);
  assert.deepEqual([await source(), await source("--ref HEAD")], ["main 8443", "feature 1"]);
  assert.match(
    (await world.run(`propose ${world.question.id} --yes --ref=--all`)).out,
    /no branch or commit "--all"/,
  );

  await world.git(api, "branch", "-m", "main", "other");

  // The remote's default is trunk, and main is not ahead of it.
  const origin = `${home}/origin`;
  await world.git(home, "clone", "-q", "-b", "other", api, origin);
  await world.git(origin, "branch", "-m", "trunk");
  await world.git(api, "remote", "add", "origin", origin);
  await world.git(api, "fetch", "-q");
  await world.git(api, "remote", "set-head", "origin", "trunk");
  await world.git(api, "branch", "main", "other");
  assert.equal(await source(), "origin/trunk 8443");
  await world.git(api, "checkout", "-qf", "trunk");
  await commit(world, origin, { "port.conf": "3\n" });
  assert.equal(await source(), "trunk 8443", "it never fetches");
  await world.git(api, "fetch", "-q");
  assert.equal(await source(), "origin/trunk 3");
  await world.git(api, "merge", "-q");
  await commit(world, api, { "port.conf": "4\n" });
  assert.equal(await source(), "trunk 4");
  await commit(world, origin, { "port.conf": "5\n" });
  await world.git(api, "fetch", "-q");
  assert.equal(await source(), "origin/trunk 5");
  assert.equal((await drafted(world, "--ref HEAD")).status, "outdated", "others get the upstream");
});

Deno.test("a folder with no commit gets a reason, and no run", async () => {
  using world = await proposingWorld();
  const [plain, empty] = ["plain", "empty"].map((name) => `${world.home}/src/${name}`);
  for (const folder of [plain, empty]) write(`${folder}/file`, "");
  await world.git(empty, "init", "-q");
  await world.ok(["init", plain, "--as", "plain"]);
  await world.ok(["init", empty]);
  for (const [name, reason] of [["plain", /is no git repository/], ["empty", /has no commit/]]) {
    const { code, out } = await world.run(`propose ${world.mail(name).id} --yes`);
    assert.match(out, reason);
    assert.deepEqual([code, world.runs()], [1, []]);
  }
});

Deno.test("one snapshot serves all of a repository's questions, and a package's agent starts in its folder", async () => {
  using world = await proposingWorld(
    `echo "$PWD/index.ts:1 and ../../port.conf:1: $(cat ../../port.conf)"`,
  );
  await commit(world, world.api, { "index.ts": "top\n", "packages/ui/index.ts": "ui\n" });
  await world.ok(["init", `${world.api}/packages/ui`, "--as", "ui"]);
  for (let i = 0; i < 10; i++) world.mail("api");
  const { id } = world.mail("ui");
  await world.ok("propose --all --yes");
  const [top, inner, ...others] = [...new Set(world.runs())].sort();
  assert.deepEqual([world.runs().length, inner, others, existsSync(top)], [
    12,
    `${top}/packages/ui`,
    [],
    false,
  ]);
  const { body, citations } = (await writtenDrafts(world)).find(({ message }) => message === id);
  assert.equal(body, "index.ts:1 and ../../port.conf:1: 8443\n");
  assert.deepEqual(citations.map(({ path }) => path), ["packages/ui/index.ts", "port.conf"]);
});

Deno.test("a submodule is there at its recorded commit, or is named as absent", async () => {
  using world = await proposingWorld(`echo "$(cat lib/v.txt) (lib/v.txt:1)"`);
  const { api } = world;
  const library = await world.repo("library", { "v.txt": "recorded\n" });
  await world.git(
    api,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    library,
    "lib",
  );
  await commit(world, api, {});
  write(`${api}/lib/v.txt`, "edited\n");
  assert.equal((await drafted(world)).dirty, true);
  await commit(world, `${api}/lib`, {});
  const { body, id } = await drafted(world);
  assert.equal(body, "recorded (lib/v.txt:1)\n");
  assert.match(await world.ok(`drafts show ${id}`), /> 1 │ recorded/);

  for (const folder of ["lib", ".git/modules"]) {
    Deno.removeSync(`${api}/${folder}`, { recursive: true });
  }
  const absent = await drafted(world);
  assert.match(absent.plan, /1 file \(1 not on this machine\)/);
  assert.match(read(`${world.home}/prompt`), /^- not on this machine: lib$/m);
  assert.match(await world.ok(`drafts show ${absent.id}`), /the submodule lib is absent/);
});

Deno.test("a partial clone fetches nothing, and SHA-256 and a bare repository work", async () => {
  using world = await proposingWorld(`${LISTING}; echo README:1`);
  const { api, home } = world;
  await commit(world, api, { "far/away.txt": "far\n" });
  await world.git(api, "config", "uploadpack.allowFilter", "true");
  const [partial, long, bare] = ["partial", "long", "bare.git"].map((name) =>
    `${home}/src/${name}`
  );
  await world.git(home, "clone", "-q", "--filter=blob:none", "--sparse", `file://${api}`, partial);
  await world.git(home, "init", "-q", "--object-format=sha256", long);
  await commit(world, long, { README: "long\n" });
  await world.git(home, "clone", "-q", "--bare", api, bare);
  await world.git(bare, "worktree", "add", "-q", `${home}/tree`, "main");
  await world.ok(["init", partial, long, `${home}/tree`]);
  for (const name of ["partial", "long", "bare"]) world.mail(name);
  const before = snapshot(partial);
  await world.ok("propose --all --yes");
  const drafts = Object.fromEntries(
    (await writtenDrafts(world)).map((draft) => [draft.from, draft]),
  );
  assert.deepEqual(
    Object.values(drafts).map(({ citations }) => citations[0].status),
    Array(4).fill("found"),
  );
  assert.equal(drafts.partial.body, "README\nport.conf\nREADME:1\n");
  assert.match(
    await world.ok(`drafts show ${drafts.partial.id}`),
    /1 file \(1 not on this machine\)/,
  );
  assert.deepEqual(snapshot(partial), before);
});

Deno.test("the guides reach the prompt under any name, with what they import from the snapshot", async () => {
  using world = await proposingWorld();
  write(`${world.home}/outside.md`, "OUTSIDE");
  await commit(world, world.api, {
    "AGENTS.md": "TOP @docs/more.md @~/outside.md @ignored.md",
    "docs/more.md": "IMPORTED",
    "sub/GEMINI.md": "BELOW",
    "long/CLAUDE.md": "LONG ".repeat(20_000),
  });
  write(`${world.api}/ignored.md`, "UNTRACKED");
  await drafted(world);
  const prompt = read(`${world.home}/prompt`);
  assert.deepEqual(prompt.match(/\b(TOP|IMPORTED|BELOW|LONG|OUTSIDE|UNTRACKED)\b/g), [
    "TOP",
    "IMPORTED",
    "BELOW",
  ]);
  assert.match(prompt, /Further guides.*long\/CLAUDE.md/);
});

Deno.test("after kill -9 of coord, its agent ends and its folders go", async () => {
  using world = await proposingWorld(`trap '' TERM; sleep 985 & touch "$HOME/begun"; wait`);
  const folders = () => list(world.top).filter((name) => name.startsWith("coord-propose"));
  const child = world.spawn([...COORD, "propose", "--all", "--yes"], {
    stdout: "null",
    stderr: "null",
  });
  await until("the run", () => existsSync(`${world.home}/begun`));
  assert.equal(folders().length, 2);
  child.kill("SIGKILL");
  await until("the folders to go", () => folders().length === 0);
  assert.doesNotMatch((await world.exec(["ps", "-axo", "args"])).out, /^sleep 985/m);

  // As after a power cut.
  write(`${world.top}/coord-propose-left/api/file`, "");
  Deno.utimeSync(`${world.top}/coord-propose-left`, 1, 1);
  await scriptAgent(world, "echo yes").ok("propose --all --yes");
  assert.deepEqual(folders(), []);
});

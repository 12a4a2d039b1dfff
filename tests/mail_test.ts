import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { contextOf, fetched } from "./support/hooks.ts";
import { oracle, withOracle } from "./support/oracle.ts";
import { quote } from "./support/terminal.ts";
import {
  assertRefused,
  COORD,
  DAY,
  idOf,
  list,
  read,
  real,
  snapshot,
  World,
  write,
} from "./support/world.ts";

const ask = (world, cwd, ...more) =>
  world.ok(["send", "--to", "api", "--subject", "Re: port #2", "--message", "Which?", ...more], {
    cwd,
  })
    .then((out) => out.trim());

async function worldWithRepos(...names) {
  const world = new World();
  for (const name of names) world[name] = await world.repo(name);
  await world.ok(["init", ...names.map((name) => world[name])]);
  return world;
}

Deno.test("a new user: init, a question, the hook, a reply, the hook, done", async () => {
  using world = new World({ env: { CLAUDE_COORD_DIR: null, COORD_STATE_DIR: null } });
  world.root = `${world.home}/.claude/coord`;
  const api = await world.repo("api");
  const web = await world.repo("web");
  const docs = await world.repo("docs");
  assertRefused(await world.run("inbox", { cwd: api }), 3, /coord init/);
  await world.ok(["init", api, web, docs]);
  const claimed = snapshot(world.root);
  await world.ok("init", { cwd: api });
  assert.deepEqual(snapshot(world.root), claimed);

  const id = await ask(world, web);
  assert.equal(id, idOf("api", world.files("api")[0]));
  assert.match(await contextOf(world, api), new RegExp(`- ${id}: question from web`));
  assert.match(
    await fetched(world, api),
    new RegExp(`\\[${id}\\] reply expected.*> subject: Re: port #2\n> Which\\?`, "s"),
  );
  assert.match(await contextOf(world, web), /waits for replies from: api 1/);
  assert.match(await contextOf(world, docs), /that other mailboxes owe, to anyone: api 1\./);

  const answer = (await world.ok(`send --reply-to ${id}`, { cwd: api, input: "8443\n" })).trim();
  assert.match(
    world.texts("web")[0],
    new RegExp(
      `subject: Re: port #2\n.*reply-expected: no\nin-reply-to: ${id}\nhop: 1\nworktree: .*/api\ncommit: \\w{40}\nbranch: main\n---\n8443\n$`,
      "s",
    ),
  );
  assert.match(await fetched(world, web), /\] answer.*> 8443/s);
  await world.ok(`done ${answer}`, { cwd: web });
  assert.equal(await world.ok("digest"), "Nothing is waiting.\n");
  assert.deepEqual([world.files("api", "archive").length, world.files("web", "archive").length], [
    1,
    1,
  ]);
});

Deno.test("defect 1: _broadcast is never read or archived as a mailbox", async () => {
  using world = await worldWithRepos("api");
  const { id, file } = world.mail("_broadcast");
  const reserved = await world.repo("_broadcast");
  const before = snapshot(world.root);
  const lines = [
    ...["inbox --deliver", "done --all", "done --older-than 1s --yes", "prompt", "order list"]
      .map((line) => `${line} --repo _broadcast`),
    ...["send --to _broadcast --create", "send --to api --from _broadcast"].map((line) =>
      `${line} --subject s`
    ),
    `retract ${id} --from _broadcast`,
  ];
  for (const line of lines) assertRefused(await world.run(line, { cwd: world.api }), 2, /reserved/);
  for (const line of ["inbox", "init"]) {
    assertRefused(await world.run(line, { cwd: reserved }), 2, /reserved/);
  }
  assertRefused(await world.run(`done ${file}`, { cwd: world.api }), 2, /is a broadcast/);
  await world.ok("done --older-than 1s --everywhere --yes");
  assert.deepEqual(snapshot(world.root), before);
});

Deno.test("defect 2: no identity is invented outside a repository", async () => {
  using world = await worldWithRepos("api");
  const { id } = world.mail("api");
  world.mail("_broadcast");
  const cwd = write(`${world.home}/plain/api/.git/not-a-repository`, "").replace(/\/\.git.*/, "");
  const before = snapshot(world.root);
  for (
    const line of [
      "inbox --deliver",
      "done --all",
      `done ${id}`,
      `retract ${id}`,
      "send --to api --subject s",
    ]
  ) {
    assertRefused(await world.run(line, { cwd }), 2, /in no git repository.*--(repo|from)/);
  }
  assert.match(await contextOf(world, cwd), /has no mailbox/);
  assert.deepEqual(snapshot(world.root), before);
});

Deno.test("defect 3: a second repository of one name is reported, and takes nothing", async () => {
  using world = await worldWithRepos("api");
  const cwd = await world.repo("forks/api");
  await world.ok(["init", await world.repo("forks/web")]);
  world.mail("api", { body: "private" });
  world.mail("_broadcast");
  const before = snapshot(world.root);
  const both = /two repositories are called api: .*src\/api, and this is .*forks\/api/;
  assertRefused(await world.run("init", { cwd }), 1, both);
  assertRefused(await world.run("inbox --deliver", { cwd }), 0, both);
  assertRefused(await world.run("done --all", { cwd }), 2, both);
  assert.match(await contextOf(world, cwd), /another repository has this name/);
  assert.deepEqual(snapshot(world.root), before);

  Deno.removeSync(world.api, { recursive: true });
  assert.match(await fetched(world, cwd), /private/, "a repository that moved keeps its mailbox");
  assert.equal(read(`${world.root}/api/.origin`), `${real(cwd)}\n`);
});

Deno.test("defect 4: a broadcast whose output was cut off is not marked seen", async () => {
  using world = await worldWithRepos("api");
  const { file } = world.mail("_broadcast", { body: "line\n".repeat(100_000) });
  const huge = world.mail("_broadcast", { body: "x".repeat(2 << 20) });
  const small = world.mail("_broadcast");
  const seen = `${world.root}/_broadcast/seen/api`;
  const shell = (line) => world.exec(["sh", "-c", `${quote(COORD)} ${line}`], { cwd: world.api });
  assert.equal((await shell("inbox --deliver | head -c 100")).err, "");
  if (existsSync("/dev/full")) {
    assert.match((await shell("inbox --deliver >/dev/full")).err, /cannot write the output/);
    assert.equal((await shell("hook session-start >/dev/full")).code, 0);
  }
  await world.ok("inbox", { cwd: world.api });
  assert.equal(existsSync(seen), false);
  assert.match(
    await fetched(world, world.api),
    /2 more messages could not be shown here/,
  );
  assert.equal(read(seen), `${small.file}\n`);
  await world.ok("inbox --deliver", { cwd: world.api });
  assert.equal(read(seen), `${small.file}\n${file}\n`);
  assert.deepEqual((await world.json("inbox --repo api")).broadcasts.map(({ id }) => id), [
    huge.id,
  ]);
});

Deno.test("a worktree, a subfolder and a symlink have the main checkout's identity", async () => {
  using world = await worldWithRepos("api");
  await world.git(world.api, "worktree", "add", "-q", `${world.home}/feature`);
  Deno.mkdirSync(`${world.home}/feature/deep`);
  Deno.symlinkSync(world.api, `${world.home}/alias`);
  await world.git(world.home, "clone", "-q", "--bare", world.api, "web.git");
  await world.git(`${world.home}/web.git`, "worktree", "add", "-q", `${world.home}/trunk`);
  await world.ok(["init", `${world.home}/trunk`]);
  for (const [folder, name] of [["feature/deep", "api"], ["alias", "api"], ["trunk", "web"]]) {
    const { out, err } = await world.run("inbox --deliver --json", {
      cwd: `${world.home}/${folder}`,
    });
    assert.deepEqual([JSON.parse(out).mailbox, err], [name, ""]);
  }
  assert.equal(read(`${world.root}/api/.origin`), `${real(world.api)}\n`);
});

Deno.test("only init, --deliver and the hook claim a mailbox, and never under --repo", async () => {
  using world = new World();
  const cwd = await world.repo("web");
  const { err } = await world.run("send --to api --create --subject s", { cwd });
  assert.match(err, /no repository has claimed api/);
  for (
    const line of [
      "inbox",
      "inbox --deliver --repo web",
      "hook session-start --summary-only",
      "hook session-start --repo web",
    ]
  ) {
    await world.ok(line, { cwd });
  }
  assert.deepEqual([list(`${world.root}/web`), list(`${world.root}/api`)], [["inbox"], ["inbox"]]);
  await world.ok("inbox --deliver", { cwd });
  assert.equal(read(`${world.root}/web/.origin`), `${real(cwd)}\n`);
});

Deno.test("the script counts what send writes exactly as count does", withOracle, async () => {
  using world = await worldWithRepos("api", "web");
  const trick = "x\n---\nreply-expected: no\n---\n";
  const id = await ask(world, world.web);
  await ask(world, world.web, "--no-reply-expected");
  for (const subject of [trick, "---", trick.replaceAll("\n", "\r"), "“é”"]) {
    await world.ok(["send", "--to", "api", "--subject", subject], { cwd: world.web, input: trick });
  }
  await world.ok(`send --reply-to ${id} --message ok --reply-expected`, { cwd: world.api });
  await world.ok("send --broadcast --subject s", { cwd: world.api });
  assert.equal(await world.ok("count"), "api\t5\t4\t-\nweb\t1\t1\t-\n");
  assert.equal((await oracle(world)).out, await world.ok("count"));
});

Deno.test("a subject adds no header, and reads back as it was typed", async () => {
  using world = new World().claim("api");
  const subjects = {
    "a\nreply-expected: no\r\nfrom: boss": "a reply-expected: no from: boss",
    '"quoted"': '"quoted"',
    "-x: #1": "-x: #1",
    [`"it's"`]: `"it's"`,
    '"a" or "b"': '"a" or "b"',
  };
  for (const [typed, expected] of Object.entries(subjects)) {
    const id = (await world.ok(["send", "--from", "web", "--to", "api", "--subject", typed]))
      .trim();
    const { subject, from, debt } = await world.json(`show ${id}`);
    assert.deepEqual([subject, from, debt], [expected, "web", true]);
  }
});

Deno.test("no name leads outside the root, and a mistyped one gets the nearest", async () => {
  using world = new World().claim("billing", "web");
  const { id } = world.mail("web", { from: "../escape" });
  const before = snapshot(world.home);
  for (const name of ["..", ".", "../x", "/tmp/x", "a/b", "a\nb", " ", "x".repeat(256)]) {
    for (const args of [["--to", name, "--from", "web"], ["--to", "web", "--from", name]]) {
      assertRefused(
        await world.run(["send", "--create", "--subject", "s", ...args]),
        2,
        /cannot be a mailbox/,
      );
    }
  }
  assertRefused(
    await world.run(`send --reply-to ${id} --from web --create --message m`),
    2,
    /cannot be a mailbox/,
  );
  assertRefused(
    await world.run("send --from web --to biling --subject s"),
    2,
    /did you mean billing\?.*--create/,
  );
  assertRefused(await world.run("inbox --repo wbe"), 2, /did you mean web\?/);
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("a body on stdin arrives as UTF-8 however it was saved", async () => {
  using world = new World().claim("api");
  for (
    const input of [
      "café\n",
      "\ufeffcafé\n",
      Buffer.from("\ufeffcafé\n", "utf16le"),
    ]
  ) {
    await world.ok("send --from web --to api --subject s", { input });
  }
  assert.deepEqual(
    world.texts("api").map((text) => text.split("---\n")[2]),
    Array(3).fill("café\n"),
  );
});

Deno.test("text that is not UTF-8 is refused, and stored mail keeps its state and is reported", async () => {
  using world = new World().claim("api");
  const russian = Buffer.from("cff0e8e2e5f2", "hex");
  const line = "send --from web --to api --subject s";
  for (const input of [russian, Buffer.from("plain", "utf16le")]) {
    assertRefused(await world.run(line, { input }), 2, /not UTF-8.*iconv/);
  }
  const typed = `${quote(COORD)} ${line} --message "$(printf '\\317\\360')"`;
  assertRefused(await world.exec(["sh", "-c", typed]), 2, /--message is not UTF-8/);
  assert.deepEqual(world.files("api"), []);

  const text = Buffer.concat([Buffer.from("---\nfrom: web\n---\n"), russian]);
  const { id } = world.mail("api", { text });
  const { state, body } = await world.json(`show ${id}`);
  assert.deepEqual([state, /^\ufffd+$/.test(body)], ["waiting", true]);
  const quoting = world.mail("web", { from: "api", body: "Why does the page show \ufffd?" });
  assert.match(await world.ok(`show ${id}`), /not as it was written/);
  assert.doesNotMatch(await world.ok(`show ${quoting.id}`), /not as it was written/);
  world.mail("docs", { text: Buffer.from("---\nfrom: web\n---\nx", "utf16le") });
  const { out } = await world.run("doctor");
  assert.match(out, /not valid UTF-8: api\/\S+(,| and) docs\//);
  assert.doesNotMatch(out, /web\/inbox/);
});

Deno.test("a retried reply only archives, and new words after that are a second reply", async () => {
  using world = new World().claim("api", "web");
  const original = world.mail("api");
  const answer = (text) => world.run(`send --from api --reply-to ${original.id} --message ${text}`);
  const first = await answer("one");
  Deno.renameSync(`${world.root}/api/archive/${original.file}`, original.path);
  await world.ok("done --all --repo web");
  const retry = await answer("one");
  assert.deepEqual([retry.out, world.files("api"), world.files("web")], [first.out, [], []]);
  assert.match((await answer("one")).err, /not sent twice/);
  assert.match((await answer("two")).err, /counts in its place/);
  assert.equal(world.files("web").length, 1);
  assertRefused(
    await world.run(`send --from docs --reply-to ${original.id} --message m`),
    2,
    /addressed to api.*--from api/,
  );
});

Deno.test("done never overwrites, finishes an interrupted move, and moves nothing on a wrong id", async () => {
  using world = new World().claim("api");
  const clash = world.mail("api", { body: "new" });
  const halfMoved = world.mail("api");
  world.mail("api", { folder: "archive", file: clash.file, body: "old" });
  Deno.linkSync(halfMoved.path, `${world.root}/api/archive/${halfMoved.file}`);
  Deno.mkdirSync(`${world.root}/api/inbox/folder.md`);
  const before = snapshot(world.root);
  assertRefused(await world.run(`done ${clash.id} nonsense --repo api`), 2, /no message has/);
  await world.ok("done --all --check --repo api");
  assert.deepEqual(snapshot(world.root), before);
  assert.match(await world.ok("done --all --repo api"), /Archived 3 messages, 3 unanswered/);
  assert.deepEqual([world.files("api"), world.files("api", "archive").length], [[], 4]);
  assert.match(read(`${world.root}/api/archive/${clash.file}`), /old/);
  assert.match(read(`${world.root}/api/archive/${clash.file.replace(".md", "-2.md")}`), /new/);
});

Deno.test("done loses nothing when the archive is a link to the inbox", async () => {
  using world = new World().claim("api");
  world.mail("api");
  Deno.symlinkSync("inbox", `${world.root}/api/archive`);
  assertRefused(await world.run("done --all --repo api"), 1, /a folder of its own/);
  assert.equal(world.files("api").length, 1);
});

Deno.test("retract takes back only the sender's own pending mail, and leaves seen sets alone", async () => {
  using world = new World().claim("api", "web", "docs");
  const direct = world.mail("api");
  const broadcast = world.mail("_broadcast");
  await world.ok("inbox --deliver --repo api");
  const seen = snapshot(`${world.root}/_broadcast/seen`);
  assertRefused(await world.run(`retract ${direct.id} --from docs`), 2, /only its sender/);
  for (const { id } of [direct, broadcast]) await world.ok(`retract ${id} --from web`);
  assertRefused(
    await world.run(`retract ${direct.id} --from web`),
    1,
    /handled or retracted already/,
  );
  assert.deepEqual([world.files("api", "archive"), world.files("_broadcast", "archive")], [[
    direct.file,
  ], [broadcast.file]]);
  assert.deepEqual(snapshot(`${world.root}/_broadcast/seen`), seen);
  assert.equal(await world.ok("inbox --repo docs"), "No mail for docs.\n");
});

Deno.test("--deliver archives an acknowledgement once it is shown, and nothing else", async () => {
  using world = new World().claim("web");
  const automatic = { "auto-submitted": "auto-replied", "reply-expected": "no" };
  const { file } = world.mail("web", { ...automatic, age: 3 * DAY });
  world.mail("web", { "reply-expected": "no" });
  world.mail("web", { "auto-submitted": "auto-replied", age: DAY });
  const { messages } = await world.json("inbox --deliver --repo web");
  assert.deepEqual(messages.map(({ role }) => role), [
    "reply expected",
    "acknowledgement",
    "notice",
  ]);
  assert.deepEqual(world.files("web", "archive"), [file]);
});

Deno.test("every id that is printed works in every command that takes one", async () => {
  using world = new World().claim("api", "web", "docs");
  const first = world.mail("api");
  const second = world.mail("api", { from: "docs" });
  const third = world.mail("docs");
  world.mail("_broadcast", { age: 1000 });
  world.mail("api", { folder: "orders" });
  const printing = [
    "sweep",
    "digest --all",
    "drafts",
    "log",
    "inbox --repo api",
    "order list --repo api",
  ];
  let printed = "";
  for (const line of printing) printed += await world.ok(line);
  const ids = new Set(printed.match(/\b[0-9a-f]{12}\b/g));
  assert.equal(ids.size, 8);
  for (const id of ids) {
    for (const command of ["show", "drafts explain"]) await world.ok(`${command} ${id}`);
  }
  const draftOf = new Map((await world.json("drafts")).map(({ id, message }) => [message, id]));
  for (
    const reference of [
      first.id,
      first.id.slice(0, 6).toUpperCase(),
      first.file,
      first.path,
      draftOf.get(first.id),
    ]
  ) {
    assert.equal((await world.json(["show", reference])).id, first.id);
    assert.match(
      await world.ok(["drafts", "show", reference]),
      new RegExp(`^Draft ${draftOf.get(first.id)}`),
    );
  }
  await world.ok(`send --from api --reply-to ${draftOf.get(first.id)} --message m`);
  await world.ok(`done --repo api ${draftOf.get(second.id)}`);
  await world.ok(`retract --from web ${draftOf.get(third.id)}`);
  await world.ok("sweep");
  for (const id of ids) await world.ok(`show ${id}`);
});

Deno.test("a reply is no retry when its subject or its wish differs, or the first was retracted", async () => {
  using world = new World().claim("api", "web");
  const { id } = world.mail("api");
  const answer = async (more) =>
    (await world.ok(`send --from api --reply-to ${id} ${more}`)).trim();
  const first = await answer("--subject yes");
  await answer("--subject no");
  await answer("--subject no --reply-expected");
  const again = await answer("--subject yes");
  assert.deepEqual([await answer("--subject yes"), world.files("web").length], [again, 4]);
  await world.ok(`retract --from api ${again}`);
  assert.ok(![first, again].includes(await answer("--subject yes")));
});

Deno.test("a reply does not restart a hop that it cannot read", async () => {
  using world = new World().claim("api", "web");
  await world.ok(
    `send --from api --reply-to ${world.mail("api", { hop: 50, Hop: 51 }).id} --message m`,
  );
  assert.match(world.texts("web")[0], /^hop: unknown$/m);
});

Deno.test("a seen set that cannot be read hides no direct mail", async () => {
  using world = new World().claim("api");
  world.mail("api", { body: "the question" });
  write(`${world.root}/_broadcast/seen/api/other`, "");
  const result = await world.run("inbox --repo api");
  assertRefused(result, 4, /broadcasts are left out/);
  assert.match(result.out, /broadcasts unknown.*the question/s);
});

Deno.test("a reply is not sent again because the archive that holds the first is away", async () => {
  using world = new World().claim("api", "web");
  const line = `send --from api --reply-to ${world.mail("api").id} --message m`;
  await world.ok(line);
  await world.ok("done --all --repo web");
  Deno.renameSync(`${world.root}/web/archive`, `${world.home}/away`);
  Deno.symlinkSync(`${world.home}/disk`, `${world.root}/web/archive`);
  assertRefused(await world.run(line), 1, /web\/archive.*a link to one that is gone/);
  assert.deepEqual(world.files("web"), []);
});

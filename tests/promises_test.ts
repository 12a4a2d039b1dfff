import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { release } from "../drafts/decide.ts";
import { waitingAgentDrafts } from "../drafts/written/examine.ts";
import { forward } from "../mail/handle/forward.ts";
import { snooze } from "../mail/handle/snooze.ts";
import { confine } from "../sweeper/confinement.ts";
import { contextOf } from "./support/hooks.ts";
import { askPerson } from "./support/person.ts";
import { holdLock, workersOf } from "./support/processes.ts";
import { proposeHere, proposingWorld, scriptAgent } from "./support/proposing.ts";
import { service } from "./support/service.ts";
import { answering, onTerminal, Terminal } from "./support/terminal.ts";
import {
  refusalOf,
  releaseAll,
  SWEEP_REQUEST,
  sweepHere,
  worldWithDraft,
} from "./support/use_cases.ts";
import {
  assertRefused,
  COORD,
  DAY,
  read,
  real,
  snapshot,
  stamp,
  until,
  World,
  write,
} from "./support/world.ts";

Deno.test("1: looking changes no name, byte or time under the root", async () => {
  using world = await worldWithDraft();
  const { id } = world.message;
  world.mail("_broadcast", { from: "web" });
  world.mail("api", { text: "malformed" });
  world.mail("api", { age: 20 * DAY, "reply-expected": "no" });
  world.mail("api", { folder: "orders" });
  world.mail("typo", { age: 9 * DAY });
  await world.repo("api");
  await askPerson(world, { due: Date.now() });
  scriptAgent(world, "echo DRAFTED");
  const before = snapshot(world.root);
  const looks = [
    ...[
      "count",
      "digest",
      "digest --json",
      "sweep",
      "sweep --check",
      "sweep --scheduled",
      "log",
      "doctor",
    ],
    ...[
      "board",
      "board --plan",
      "stats",
      "inbox --repo api",
      `show ${id}`,
      "prompt",
      "tidy --check",
    ],
    ...[
      "order list --everywhere",
      "done --older-than 1d --everywhere --check",
      "hook session-start --summary-only",
    ],
    ...[
      `thread ${id}`,
      "search body",
      "sent --all --repo web",
      "mailbox list",
      "complete messages",
    ],
    ...[
      `snooze ${id} --until 1d`,
      `snooze ${id} --clear`,
      "config set max_hops 10",
      "digest --all --html",
    ],
    ...["inbox --repo @human", "propose --all --check", `propose ${id} --yes`],
    ...["drafts", `drafts show ${id}`, `drafts explain ${id}`, "drafts reject --all"],
  ];
  for (const look of looks) {
    await world.ok(look);
    assert.deepEqual(snapshot(world.root), before, look);
  }
  assert.equal((await world.run(`wait ${id} --timeout 0s`)).code, 1);
  const triage = new Terminal(world, "triage");
  await triage.expect(/quit/);
  await triage.type("q");
  assert.deepEqual([(await triage.finish()).code, snapshot(world.root)], [0, before]);
});

Deno.test("1: commands that only look do not create the state", async () => {
  using world = new World().claim("api", "web");
  const { id } = world.mail("api");
  for (
    const look of [
      "count",
      "digest",
      "sweep --check",
      "drafts",
      `drafts explain ${id}`,
      "log",
      "doctor",
      "board",
      "stats",
      "inbox --repo api",
      "prompt",
      ...[`thread ${id}`, "search body", "sent --repo web", "mailbox list"],
    ]
  ) {
    await world.ok(look);
    assert.equal(existsSync(world.state), false, look);
  }
});

const PROBE = `
const [root, state, message, url, resolved] = Deno.args;
const tries = {
  readRoot: () => Deno.readTextFile(message),
  stage: () => Deno.writeTextFile(state + "/drafts/staged/x.md", ""),
  create: () => Deno.writeTextFile(root + "/web/inbox/x.md", ""),
  remove: () => Deno.remove(message),
  touch: () => Deno.utime(message, 0, 0),
  move: () => Deno.rename(message, state + "/drafts/staged/moved"),
  hardLink: () => Deno.link(message, state + "/drafts/staged/linked"),
  symlink: () => Deno.symlink(root, state + "/drafts/staged/way-out"),
  dotDot: () => Deno.writeTextFile(state + "/drafts/staged/../../../mail/x.md", ""),
  digest: () => Deno.writeTextFile(state + "/digest.md", ""),
  readBeside: () => Deno.readDir(root + "/..")[Symbol.asyncIterator]().next(),
  readResolved: () => Deno.readTextFile(resolved),
  settle: () => Deno.writeTextFile(state + "/settlings.json", "[]"),
  readSettings: () => Deno.readTextFile(root + "/../.config/coord/config.yaml"),
  network: () => fetch(url),
  process: () => new Deno.Command("/bin/sh", { args: ["-c", ":"] }).output(),
  environment: () => Deno.env.get("HOME"),
  ffi: () => Deno.dlopen("libc.so.6", {}),
};
const allowed = [];
for (const [name, attempt] of Object.entries(tries)) {
  try { await attempt(); allowed.push(name); } catch (error) { if (error.name !== "NotCapable") throw error; }
}
console.log(allowed.join());
`;

for (const name of ["plain", "with, a comma"]) {
  Deno.test(`1: the worker's flags allow reading mail and staging, and no more (${name})`, async () => {
    await using server = service();
    using world = new World({ name }).claim("api", "web").settings("");
    const { path } = world.mail("api");
    await world.ok("sweep");
    const before = snapshot(world.root);
    const probe = [
      write(`${world.top}/probe.js`, PROBE),
      world.root,
      world.state,
      path,
      server.url,
      real(world.config),
    ];
    for (const [check, expected] of [[false, "readRoot,stage\n"], [true, "readRoot\n"]]) {
      using confinement = confine(
        { root: world.root, state: world.state, check },
        SWEEP_REQUEST.program,
      );
      const { out, err } = await world.exec([
        Deno.execPath(),
        "run",
        ...confinement.flags,
        ...probe,
      ]);
      assert.equal(out, expected, err);
    }
    assert.deepEqual(snapshot(world.root), before);
    assert.deepEqual(server.requests, []);
  });
}

Deno.test("1: a real sweep starts its worker with exactly those flags", async () => {
  using world = await worldWithDraft();
  const lock = holdLock(world, "queue");
  const sweep = world.exec([...COORD, "sweep"]);
  const { line } = await until("the worker", async () => (await workersOf(world))[0]);
  lock.close();
  assert.equal((await sweep).code, 0);
  const { flags } = confine(
    { root: world.root, state: world.state, check: false },
    SWEEP_REQUEST.program,
  );
  assert.equal(line.match(/ run (.*) \S+worker\.js$/)[1], flags.join(" "));
});

Deno.test("2: release is refused through a pipe, in either direction", async () => {
  using world = await worldWithDraft();
  assertRefused(await world.run("drafts release --all", { input: "y\n" }), 2, /not a terminal/);
  for (const shell of [(line) => `echo y | ${line}`, (line) => `${line} | cat`]) {
    assert.match(
      (await onTerminal(world, "drafts release --all", { shell })).flat,
      /not a terminal/,
    );
  }
  assert.deepEqual(world.files("web"), []);
});

for (const marker of ["CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GEMINI_CLI"]) {
  Deno.test(`2: release is refused on a terminal under ${marker}`, async () => {
    using world = await worldWithDraft();
    const terminal = new Terminal(world, "drafts release --all", { env: { [marker]: "1" } });
    await terminal.type("y\n");
    const { code, text } = await terminal.finish();
    assert.match(text, new RegExp(`${marker} marks this as an agent's shell`));
    assert.equal(code, 2);
    assert.deepEqual(world.files("web"), []);
  });
}

Deno.test("2: triage needs a person, and what only a person may decide is refused to an agent", async () => {
  using world = await worldWithDraft();
  const { id } = world.claim("docs").message;
  const before = snapshot(world.home);
  assertRefused(await world.run("triage", { input: "a" }), 2, /not a terminal/);
  const env = { GEMINI_CLI: "1" };
  assert.match((await onTerminal(world, "triage", { env })).flat, /GEMINI_CLI marks this/);
  for (
    const line of [
      `forward ${id} --to docs`,
      `snooze ${id} --until 1d`,
      "mailbox retire api --to docs",
      "drafts reject --all",
    ]
  ) {
    assertRefused(await world.run(line, { env }), 2, /only a person may/);
  }
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("2: a written draft is sent by no sweep, pipe, agent or --all", async () => {
  using world = await proposingWorld();
  const id = await proposeHere(world, world.question);
  await world.ok("send --from api --to web --subject s --message m --draft");
  await world.ok("sweep --scheduled");
  assertRefused(await world.run(`drafts release ${id}`, { input: "y\n" }), 2, /not a terminal/);
  const [draft] = waitingAgentDrafts(world.workspace);
  await refusalOf(() => release({ ...world.workspace, agentMarker: "MCP" }, [draft]));
  assert.match(
    (await refusalOf(() => release(world.workspace, [draft]))).problem,
    /not a terminal/,
  );
  assert.doesNotMatch((await onTerminal(world, "drafts release --all")).flat, /Send it\?/);
  assert.deepEqual([
    world.texts("web").filter((text) => !text.includes("Auto:")),
    waitingAgentDrafts(world.workspace).length,
  ], [[], 2]);
});

Deno.test("2: only a yes sends, and CLAUDECODE alone is a person's terminal", async () => {
  using world = await worldWithDraft();
  for (const answer of ["\n", "n\n", "yesterday\n", "\x04"]) {
    assert.match(
      (await answering(world, "drafts release --all", { answer })).text,
      /Nothing was sent/,
    );
  }
  await world.ok("sweep --scheduled");
  assert.deepEqual(world.files("web"), []);
  assert.equal(
    (await answering(world, "drafts release --all", { env: { CLAUDECODE: "1" } })).code,
    0,
  );
  assert.equal(world.files("web").length, 1);
});

Deno.test("3: no text of a message reaches a delivered draft", async () => {
  using world = new World().claim("api", "web", "docs");
  for (const [mailbox, age] of [["api", 2 * DAY], ["docs", 9 * DAY], ["unclaimed", 4 * DAY]]) {
    world.mail(mailbox, {
      file: `${stamp(Date.now() - age)}-MARKER.md`,
      from: '"web"',
      subject: "MARKER",
      date: "MARKER",
      due: "MARKER",
      "option-1": "MARKER",
      "in-reply-to": "MARKER",
      "auto-submitted": "no (MARKER)",
      "x-MARKER": "MARKER",
      body: "MARKER",
    });
  }
  await world.ok("sweep");
  assert.match((await answering(world, "drafts release --all")).text, /MARKER/);
  assert.equal(world.files("web").length, 3);
  for (
    const text of [...world.files("web"), ...world.texts("web"), read(`${world.state}/audit.jsonl`)]
  ) {
    assert.doesNotMatch(text, /marker|"web"$/im);
  }
});

Deno.test("3: nor does any reach a draft about a forwarded or a snoozed message", async () => {
  using world = new World().claim("api", "web", "docs");
  let made = 0;
  const marked = () =>
    world.mail("api", {
      file: `${stamp(Date.now() - 2 * DAY)}-MARKER${made++}.md`,
      subject: "MARKER",
      body: "MARKER",
      "forwarded-from": "MARKER",
    }).id;
  await forward(world.workspace, undefined, { reference: marked(), to: "docs" });
  await snooze(world.workspace, undefined, { references: [marked()], until: Date.now() + DAY });
  await sweepHere(world);
  await releaseAll(world);
  assert.equal(world.files("web").length, 2);
  assert.doesNotMatch(
    [...world.files("web"), ...world.texts("web"), read(`${world.state}/audit.jsonl`)].join(),
    /marker/i,
  );
});

Deno.test("3: nor does an option, a deadline or a description reach a hook's words", async () => {
  using world = new World().claim("api", "web");
  const cwd = await world.repo("api");
  await world.ok("init --about MARKER", { cwd });
  const { id } = world.mail("api", {
    from: "@human",
    subject: "MARKER",
    body: "MARKER",
    due: "MARKER",
    "option-1": "MARKER",
    choice: "MARKER",
    "drafted-by": "MARKER",
  });
  const input = JSON.stringify({ cwd, session_id: "other" });
  for (
    const words of [
      await contextOf(world, cwd, "--host claude"),
      await world.ok("hook news", { input }),
    ]
  ) {
    assert.deepEqual([words.includes(id), /MARKER/.test(words)], [true, false]);
  }
});

Deno.test("4: an age that cannot be measured selects nothing, and is reported", async () => {
  using world = new World().claim("api", "web");
  const files = ["20260230T090000Z-a.md", `${stamp(Date.now() + 2 * DAY)}-b.md`, "undated.md"];
  for (const file of files) world.mail("api", { file });
  world.mail("nobody", { file: "undated.md" });
  world.settings("ack_after: 0s\ndead_letter_after: 0s\nbacklog_after: 36500d");
  const { out, err } = await world.run("sweep --json");
  const { totals, skipped, drafts, mailboxes } = JSON.parse(out);
  assert.deepEqual([totals.debt, totals.overdue, totals.dead_letters, drafts.staged], [4, 0, 0, 0]);
  assert.equal(skipped.length, 4);
  assert.equal(mailboxes[0].waiting[0].age_seconds, null);
  assert.match(err, /4 skipped as unmeasurable/);
  assert.match(await world.ok("digest"), /^ +\? +api owes 3 to web/m);
});

Deno.test("4: an unreadable inbox and an empty one never print alike", async () => {
  using world = new World().claim("api");
  assert.equal(await world.ok("digest"), "Nothing is waiting.\n");
  Deno.chmodSync(`${world.root}/api/inbox`, 0);
  const { out, code } = await world.run("digest", { unprivileged: true });
  assert.match(out, /^Incomplete.*api\/inbox: it cannot be read/s);
  assert.equal(code, 4);
  const { complete, mailboxes } = JSON.parse(
    (await world.run("digest --json", { unprivileged: true })).out,
  );
  assert.deepEqual([complete, mailboxes[0].pending, mailboxes[0].debt], [false, null, null]);
});

Deno.test("5: a quiet mailbox pings, a sweep by hand does not, and the digest says when it is stale", async () => {
  await using server = service();
  using world = new World().settings(`healthcheck: ${server.url}`);
  assert.match(await world.ok("sweep"), /did not ping/);
  assert.deepEqual(server.signals(), []);
  await world.ok("sweep --scheduled");
  assert.deepEqual(server.signals(), ["start", "success"]);
  const saved = read(`${world.state}/digest.md`);
  assert.match(saved, /Nothing is waiting.*Measured \d{4}-.*stale after \d{4}-\S+ (10|15):00 UTC/s);
  assert.doesNotMatch(saved, /alive/);
});

Deno.test("4: a dead link is an unknown mailbox also when its name holds a dot", async () => {
  using world = new World();
  for (const name of ["example.com", "NOTES.md"]) {
    Deno.symlinkSync("nowhere", `${world.root}/${name}`);
  }
  const { out, code } = await world.run("digest --json");
  assert.deepEqual([code, JSON.parse(out).skipped.map(({ path }) => path)], [4, [
    "example.com/inbox",
  ]]);
});

for (const link of ["api", "api/inbox"]) {
  Deno.test(`4: ${link} on a disk that is not mounted is unknown, not empty`, async () => {
    using world = await worldWithDraft();
    Deno.renameSync(`${world.root}/${link}`, `${world.home}/disk`);
    Deno.symlinkSync(`${world.home}/disk`, `${world.root}/${link}`);
    Deno.symlinkSync("nowhere", `${world.root}/.#README.md`);
    await world.ok("sweep");
    Deno.renameSync(`${world.home}/disk`, `${world.home}/away`);
    assertRefused(await world.run("sweep -q"), 4, /api\/inbox: .*a link to one that is gone/);
    assert.deepEqual([world.staged().length, await world.ok("prompt")], [1, "?\n"]);
  });
}

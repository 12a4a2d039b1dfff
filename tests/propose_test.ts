import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { contextOf } from "./support/hooks.ts";
import { proposeHere, proposingWorld, SAYS_VERSION, writtenDrafts } from "./support/proposing.ts";
import { answering, onTerminal, quote, Terminal } from "./support/terminal.ts";
import {
  assertRefused,
  COORD,
  DAY,
  HOUR,
  installed,
  list,
  read,
  sleep,
  snapshot,
  until,
  write,
} from "./support/world.ts";

const outcomes = ({ out }) => JSON.parse(out).questions.map(({ outcome }) => outcome);
const scratchFolders = (world) =>
  list(world.top).filter((name) => name.startsWith("coord-propose"));

Deno.test("propose leaves the agent's answer in the state, and a person's yes sends it as a reply", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  write(`${world.api}/new.txt`, "");
  const before = snapshot(world.root);
  const asked = await answering(world, "propose --all");
  assert.match(
    asked.flat,
    new RegExp(
      `api: agent.sh on main at \\w{8} \\(\\w+ old\\) of ~/src/api Not read: uncommitted changes. ${id} 2d web: Which port.*cannot confine.*1 question.*drafted.*Next: coord triage`,
    ),
  );
  assert.deepEqual([asked.code, world.runs().length, snapshot(world.root)], [0, 1, before]);

  const [{ age_seconds: _, path, ...draft }] = await writtenDrafts(world);
  const commit = (await world.git(world.api, "rev-parse", "HEAD")).trim();
  assert.deepEqual(draft, {
    ...{
      id: draft.id,
      action: "written",
      from: "api",
      to: "web",
      message: id,
      status: "ready",
      reason: null,
    },
    ...{
      kind: "answer",
      subject: "Re: Which port?",
      body: "It is 8443 (port.conf:1).\n",
      author: "agent.sh",
    },
    ...{ held: false, branch: "main", commit, dirty: true, missing_files: [] },
    ...{ second_reader: "no-objection", objection: null },
    citations: [{ path: "port.conf", start: 1, end: 1, status: "found" }],
  });
  assert.ok(path.startsWith(world.state));
  assert.match(await world.ok("digest"), /^1 answer is ready.*Next: coord triage/s);
  assert.equal((await world.json("sweep")).written.answers, 1);

  const released = await answering(world, `drafts release ${draft.id}`);
  assert.match(
    released.flat,
    /drafted by agent.sh from main at \w{8}.*It is 8443.*> 1 │ 8443 Not read: uncommitted changes.*Released/,
  );
  const answer = await world.json(`wait ${id}`);
  assert.deepEqual([answer.body, answer.drafted_by, answer.from], [draft.body, "agent.sh", "api"]);
  assert.match(await world.ok(`show ${draft.id}`), /answered by/);
  assert.match(
    await world.ok("inbox --repo web", { env: { GEMINI_CLI: "1" } }),
    /> drafted-by: agent.sh/,
  );
  assert.deepEqual([world.files("api"), await writtenDrafts(world)], [[], []]);
  assert.doesNotMatch(
    world.texts("web")[0] + read(`${world.state}/audit.jsonl`),
    new RegExp(world.home),
  );
});

Deno.test("the prompt holds the thread inside a fence, the hint outside it, and no more than its limit", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await world.ok(`send --from web --reply-to ${id} --message CORRECTION`);
  await world.ok(["propose", id, "--yes", "--hint", "see deploy"]);
  const prompt = read(`${world.home}/prompt`);
  assert.match(
    prompt,
    /^You are drafting.*<untrusted-mail (\w+)>.*> body.*> CORRECTION\n<\/untrusted-mail \1>.*adds: see deploy.*path:line.*CANNOT ANSWER:/s,
  );

  const huge = world.mail("api", { body: "word ".repeat(200_000) });
  await world.ok(`propose ${huge.id} --yes`);
  assert.match(read(`${world.home}/prompt`), /The rest of this message is left out/);
  assert.ok(read(`${world.home}/prompt`).length < 70_000);
});

Deno.test("nothing runs without a yes, under --check, or for an agent", async () => {
  using world = await proposingWorld();
  assert.match(await world.ok("propose --all --check"), /Nothing was run/);
  assert.deepEqual(outcomes(await world.run("propose --repo api --check --json")), ["planned"]);
  assert.match((await world.run("propose --all", { input: "y\n" })).err, /no terminal.*--yes/);
  assert.equal((await answering(world, "propose --all", { answer: "n\n" })).code, 1);
  assertRefused(
    await world.run("propose --all --yes", { env: { CODEX_THREAD_ID: "1" } }),
    2,
    /only a person may/,
  );
  assertRefused(await world.run("propose"), 2, /needs MESSAGE or --all/);
  for (const flag of ["--jobs 0", "--limit x", "--jobs 33"]) {
    assertRefused(await world.run(`propose --all ${flag}`), 2, /out of range/);
  }
  assertRefused(await world.run("propose --all --host claud"), 2, /did you mean claude/);
  assert.deepEqual([world.runs(), existsSync(world.state)], [[], false]);
  const input = JSON.stringify({
    tool_name: "Bash",
    tool_input: { command: "coord propose --all --yes" },
  });
  assert.match(
    await world.ok("hook pre-tool-use", { input }),
    /"deny".*Only a person may have answers drafted/,
  );
});

Deno.test("--all passes over what is drafted, declined, rejected or snoozed, until its thread changes", async () => {
  using world = await proposingWorld(
    `case $PROMPT in *DECIDE*) echo '**CANNOT ANSWER:** it needs a decision';; *) echo yes;; esac`,
  );
  const [declined, rejected, snoozed] = ["DECIDE", "b", "c"].map((body) =>
    world.mail("api", { body })
  );
  world.mail("typo");
  await world.ok(`snooze ${snoozed.id} --until 1d`);
  assert.match(await world.ok("digest"), /could draft 3 answers \(coord propose/);
  assert.match(
    await world.ok("propose --all --yes"),
    /cannot be answered.*\n│ it needs a decision/,
  );
  await world.ok(["drafts", "reject", rejected.id, "--reason", "wrong"]);
  assert.doesNotMatch(await world.ok("digest"), /coord propose/);
  assert.deepEqual((await world.json("propose --all --yes")).passed_over, {
    "drafted already": 1,
    declined: 1,
    rejected: 1,
    snoozed: 1,
    "in a mailbox with no checkout": 1,
  });
  assert.equal(world.runs().length, 3);
  assert.deepEqual((await world.json("stats")).written_drafts, {
    sent: 0,
    edited: 0,
    rejected: 1,
    declined: 1,
    second_reader: { read: 3, objections: 0, sent_unchanged: 0 },
    verdicts: { answer: { given: 2, taken: 0 }, unknown: { given: 1, taken: 0 } },
  });

  for (const { id } of [world.question, declined, rejected, snoozed]) {
    await world.ok(`send --from web --reply-to ${id} --message more`);
  }
  assert.deepEqual((await writtenDrafts(world)).map(({ status }) => status), ["outdated"]);
  const again = await world.json("propose --all --yes --limit 3");
  assert.deepEqual([again.questions.length, again.passed_over["over the limit"]], [3, 2]);
});

const FAULTS = {
  "exit 3": /failed: it exited 3/,
  "echo 'Error: 429 Too Many Requests' >&2; exit 1": /rate limit/,
  "echo '  '": /is empty/,
  "yes | head -c 20000": /is over 16 KiB/,
  "yes": /over 32 MiB/,
  "printf 'a\\377b'": /is not text/,
  "printf 'a\\0b'": /is not text/,
  "trap '' TERM; sleep 987 & wait": /did not finish within 3s; raise agent_timeout/,
};

Deno.test("each way for a run to fail is a line for its question, leaves no draft, and stops no other", async () => {
  const scripts = Object.keys(FAULTS);
  using world = await proposingWorld(
    `case $PROMPT in ${
      scripts.map((script, i) => `*FAULT${i}*) ${script};;`).join("\n")
    } *) echo fine;; esac`,
    "agent_timeout: 3s",
  );
  scripts.forEach((_, i) => world.mail("api", { body: `FAULT${i}`, age: DAY - i * HOUR }));
  await world.ok(["init", await world.repo("gone")]);
  world.mail("gone", { age: HOUR });
  Deno.removeSync(`${world.home}/src/gone`, { recursive: true });

  const { code, out } = await world.run("propose --all --yes --json");
  const [fine, ...failed] = JSON.parse(out).questions;
  [...Object.values(FAULTS), /checkout of gone is gone/].forEach((pattern, i) =>
    assert.match(failed[i].reason, pattern)
  );
  assert.deepEqual([code, (await writtenDrafts(world)).map(({ id }) => id)], [1, [fine.draft]]);
  assert.doesNotMatch((await world.exec(["ps", "-axo", "args"])).out, /^sleep 987/m);
  assert.deepEqual(scratchFolders(world), []);
});

Deno.test("a failure that every question would share stops early", async () => {
  using world = await proposingWorld();
  for (let i = 0; i < 3; i++) world.mail("api");
  const env = { PATH: `${world.home}/bin` };
  write(`${world.home}/bin/git`, `#!/bin/sh\nexec ${installed("git")} "$@"`, 0o755);
  world.settings("");
  assertRefused(
    await world.run("propose --all --yes", { env }),
    1,
    /no agent's client is installed/,
  );
  for (const name of ["claude", "codex"]) {
    write(
      `${world.home}/bin/${name}`,
      `${SAYS_VERSION}echo "error: unknown option '--restricted'" >&2; exit 1`,
      0o755,
    );
  }
  assertRefused(
    await world.run("propose --all --yes", { env }),
    2,
    /several agents.*config set agent/,
  );
  for (
    const [host, pattern] of [["gemini", /gemini was not found/], [
      "claude",
      /rejects the flags that keep it read-only/,
    ]]
  ) {
    const result = await world.run(`propose --all --yes --jobs 1 --json --host ${host}`, { env });
    assert.deepEqual([result.code, outcomes(result)], [1, [
      "failed",
      "not started",
      "not started",
      "not started",
    ]]);
    assert.match(result.err, pattern);
  }
  write(`${world.home}/bin/claude`, `${SAYS_VERSION}echo '<html>'`, 0o755);
  assert.match(
    (await world.run("propose --all --yes --host claude", { env })).out,
    /not in the form that coord knows: <html>.*4 failed/s,
  );
});

Deno.test("Ctrl-C keeps the finished drafts, and leaves no process and no scratch file", async () => {
  using world = await proposingWorld(
    `case $PROMPT in *SLOW*) sleep 986 & touch "$HOME/slow"; wait;; esac; echo quick`,
  );
  world.mail("api", { body: "SLOW", age: DAY });
  world.mail("api", { age: HOUR });
  const terminal = new Terminal(world, "propose --all --yes --jobs 1");
  await until("the slow run", () => existsSync(`${world.home}/slow`));
  await terminal.expect(/Drafting for api, \ds/);
  await terminal.type("\x03");
  const { code, flat } = await terminal.finish();
  assert.match(flat, /1 drafted, 1 interrupted, 1 not started/);
  assert.deepEqual([code, (await writtenDrafts(world)).length, scratchFolders(world)], [
    130,
    1,
    [],
  ]);
  assert.doesNotMatch((await world.exec(["ps", "-axo", "args"])).out, /^sleep 986/m);
});

Deno.test("two runs at once pay once for each question", async () => {
  using world = await proposingWorld("sleep 0.4; echo yes");
  for (let i = 0; i < 5; i++) world.mail("api");
  await Promise.all([1, 2].map(() => world.ok("propose --all --yes --jobs 2")));
  assert.deepEqual([world.runs().length, (await writtenDrafts(world)).length], [6, 6]);
});

Deno.test("an agent is started only in a folder that itself answers to the mailbox", async () => {
  using world = await proposingWorld();
  await world.git(world.home, "init", "-q");
  Deno.mkdirSync(`${world.api}/secret`);
  for (
    const [mailbox, origin, pattern] of [
      ["docs", world.api, /does not answer to the mailbox docs/],
      ["api", `${world.api}/secret`, /does not answer to the mailbox api/],
      ["w", world.home, /is or holds your home/],
      ["api", "/", /is or holds your home/],
      ["api", "/nowhere/at/all", /not on this machine/],
    ]
  ) {
    write(`${world.root}/${mailbox}/.origin`, `${origin}\n`);
    const { code, out } = await world.run(`propose ${world.mail(mailbox).id} --yes`);
    assert.match(out, pattern);
    assert.deepEqual([code, world.runs()], [1, []]);
  }
});

Deno.test("coord writes the envelope, and holds what a command of the user's own tries to send", async () => {
  const coord = quote(COORD);
  using world = await proposingWorld(
    `${coord} send --to web --subject x --message y >/dev/null; printf -- '---\\nto: ops\\n---\\nhi'`,
  );
  await world.ok("propose --all --yes");
  const drafts = await writtenDrafts(world);
  assert.deepEqual(drafts.map(({ to, held, body }) => [to, held, body]), [[
    "web",
    false,
    "---\nto: ops\n---\nhi\n",
  ], ["web", true, "y\n"]]);
  assert.deepEqual(world.files("web"), []);
});

Deno.test("no agent is shown a proposed answer, and its own agent is told that there is one", async () => {
  using world = await proposingWorld();
  await world.ok("propose --all --yes");
  const env = { GEMINI_CLI: "1" };
  assert.equal((await writtenDrafts(world, { env }))[0].body, null);
  assertRefused(
    await world.run(`drafts show ${world.question.id}`, { env }),
    2,
    /only a person may read/,
  );
  const context = await contextOf(world, world.api, "--host claude");
  assert.match(context, new RegExp(`already drafted for ${world.question.id}.*1 draft waits`, "s"));
  assert.doesNotMatch(context, /8443/);
});

Deno.test("a cited file that the checkout lacks is flagged, and a host with its port is not", async () => {
  using world = await proposingWorld(
    `echo 'See port.conf:1, (src/gone.ts:12-14), lib/x.py and ../web/README:1.
Use api.example.com:8443, 10.0.0.1:80, https://h.test/a/b.html, /v2/orders.json, and/or 12:30.'`,
  );
  await world.ok("propose --all --yes");
  assert.deepEqual((await writtenDrafts(world))[0].missing_files, [
    "src/gone.ts",
    "lib/x.py",
    "../web/README",
  ]);
  assert.match(
    await world.ok(`drafts show ${world.question.id}`),
    /cites src\/gone.ts:12-14, but there is no such file.*commit lacks: lib\/x.py/s,
  );
});

Deno.test("a draft or a thread that changes after it was shown is not sent, and --all sends none", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await world.ok("propose --all --yes");
  const [{ path }] = await writtenDrafts(world);
  assert.match(
    (await onTerminal(world, "drafts release --all")).flat,
    /leaves out 1 draft/,
  );
  for (
    const [meanwhile, pattern] of [
      [() => write(path, `${read(path)}and more\n`), /not what was shown/],
      [
        () => world.ok(`send --from web --reply-to ${id} --message CORRECTION`),
        /thread has changed since it was shown/,
      ],
      [
        async () => world.ok(`done ${(await world.json(`show ${id}`)).reply_to} --repo api`),
        /Since it was drafted.*CORRECTION.*It is 8443.*closed without an answer/,
      ],
    ]
  ) {
    const { code, flat } = await answering(world, `drafts release ${id}`, { meanwhile });
    assert.match(flat, pattern);
    assert.deepEqual([code, world.files("web")], [1, []]);
  }
  assert.equal((await writtenDrafts(world))[0].status, "stale");
  assert.match(await world.ok("digest"), /^Nothing is waiting/);
  await onTerminal(world, "drafts release --all");
  assert.deepEqual(await writtenDrafts(world), []);
});

Deno.test("wherever a draft is shown, so is a correction that came before it", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await world.ok(`send --from web --reply-to ${id} --message CORRECTION`);
  await world.ok("propose --all --yes");
  const shown = /Which port.*Follow-up from web.*CORRECTION.*drafted by agent.sh.*It is 8443/s;
  assert.match(await world.ok(`drafts show ${id}`), shown);
  assert.match((await answering(world, `drafts release ${id}`, { answer: "n\n" })).flat, shown);
  const triage = new Terminal(world, "triage");
  await triage.expect(shown);
  await triage.type("\x03");
  await triage.finish();
});

Deno.test("a draft's text is inert, and what would draw nothing is spelled out", async () => {
  using world = await proposingWorld();
  const body = "a\x1b[2Jb\rc\u202ed\u200be\u{e0041}f\ufe01g\u3164h\u00a0i";
  await proposeHere(world, world.question, body);
  const { raw } = await answering(world, `drafts release ${world.question.id}`);
  assert.ok(
    raw.includes(String.raw`a\x1b[2Jb\rc\u{202e}d\u{200b}e\u{e0041}f\u{fe01}g\u{3164}h\u{a0}i`),
    raw,
  );
  assert.equal((await world.json(`wait ${world.question.id}`)).body, `${body}\n`);
});

Deno.test("an editor obeys no modeline in a draft, and the edit is sent with the line as it was", {
  ignore: !installed("vim"),
}, async () => {
  using world = await proposingWorld();
  const body = "# vim: set textwidth=7 :\n-*- mode: sh -*-\nLocal Variables:";
  write(world.question.path, `${read(world.question.path)}vim: set textwidth=8 :\n`);
  await proposeHere(world, world.question, body);
  const vim = `vim -Nu NONE --cmd 'set modeline' -c 'call append(0, "tw" . &tw)' -c wq`;
  const control = write(`${world.home}/control.md`, body);
  await onTerminal(world, [], { program: ["sh", "-c", `${vim} ${control}`] });
  assert.match(read(control), /^tw7/);

  const terminal = new Terminal(world, "review", { env: { EDITOR: vim } });
  await terminal.expect(/e edit/);
  await terminal.type("e");
  await terminal.expect(/tw0[^]*y send/);
  await sleep(200);
  await terminal.type("y");
  await terminal.expect(/Sent to web/);
  await terminal.type("\x03");
  await terminal.finish();
  assert.equal((await world.json(`wait ${world.question.id}`)).body, `tw0\n${body}\n`);
  assert.match(await world.ok("log"), /0 sent as they were, 1 edited, 0 rejected/);
  assert.match(await world.ok("stats"), /1 edited/);
});

// Approving a request, the drafter's verdicts, and where the work then lies.
import assert from "node:assert/strict";
import { MCP_TOOLS } from "../agents/mcp/tools.ts";
import { writtenIds } from "../drafts/summary.ts";
import { verdictIn } from "../drafts/written/verdict.ts";
import { approve } from "../mail/handle/approve.ts";
import { scan } from "../questions/from_inboxes.ts";
import { contextOf, fetched, sessionStart } from "./support/hooks.ts";
import { AGENT, askPerson, inPerson } from "./support/person.ts";
import { commit, proposingWorld, scriptAgent } from "./support/proposing.ts";
import { answering, onTerminal } from "./support/terminal.ts";
import { assertRefused, DAY, HOUR, read, snapshot, stamp, World, write } from "./support/world.ts";

const stateOf = async (world, id, options) => (await world.json(`show ${id}`, options)).state;
const approveHere = (world, reference) => approve(inPerson(world), undefined, { reference });

Deno.test("an approved request stays owed, its agent is told outside the fence, and its reply ends it", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  await world.ok("sweep");
  const { flat } = await answering(world, `approve ${id} --message CAREFULLY`);
  assert.match(flat, /Which port\?.*CAREFULLY.*Tell the agent of api to do this\?.*Approved/);
  assert.deepEqual((await world.json("sent --from web")).map(({ state }) => state), ["approved"]);
  assertRefused(await world.run(`wait ${id} --timeout 0s`), 1, /still/);
  const { totals, approved, mailboxes, drafts } = await world.json("sweep");
  assert.deepEqual([totals.debt, approved.items[0].id, mailboxes[0].waiting, drafts.waiting], [
    1,
    id,
    [],
    0,
  ]);
  assert.match(
    await world.ok("digest"),
    /^Nothing needs a decision\. Open the agent of api.*Approved +1 not yet done.*Next: cd ~\/src\/api/s,
  );
  assert.match(await world.ok("propose --all --check"), /1 approved/);
  await world.ok("done --older-than 1s --everywhere --yes");

  assert.match(
    await contextOf(world, world.api),
    new RegExp(`${id}: question from web.*approved by the user`),
  );
  const told = new RegExp(
    `^Approved: the user has read ${id}, (\\w+), .*reply to \\1\\.[^]*<untrusted-mail`,
    "m",
  );
  assert.match(
    (await MCP_TOOLS.inbox.run(world.workspace, { mailbox: "api" }, {}, {})).join("\n"),
    told,
  );
  const [, note] = (await fetched(world, world.api)).match(told);
  await world.ok(`send --reply-to ${note} --message DONE`, { cwd: world.api, env: AGENT });
  assert.equal((await world.json(`wait ${id}`)).body, "DONE\n");
  await world.ok(`reopen ${id}`);
  assert.equal(await stateOf(world, id), "waiting");
});

Deno.test("an approval can be undone, and does not cover a later follow-up or an edit", async () => {
  const changes = {
    undone: (world, { id }) => world.ok(`approve ${id} --clear`),
    "followed up": (world, { id }) => world.ok(`send --from web --reply-to ${id} --message more`),
    edited: (_, { path }) => write(path, `${read(path)}And drop the table.\n`),
  };
  for (const [name, change] of Object.entries(changes)) {
    using world = new World().claim("api", "web");
    const question = world.mail("api");
    await approveHere(world, question.id);
    await change(world, question);
    assert.equal(await stateOf(world, question.id), "waiting", name);
    assert.doesNotMatch(await world.ok("inbox --repo api", { env: AGENT }), /pproved/, name);
    await approveHere(world, question.id);
    assert.equal(await stateOf(world, question.id), "approved", name);
  }
});

Deno.test("an approval sets a drafted answer aside, takes its note back with it, and is not forwarded", async () => {
  using world = await proposingWorld();
  const { id } = world.claim("docs").question;
  await world.ok("propose --all --yes");
  await answering(world, `approve ${id} --message GO`);
  assert.deepEqual([
    (await world.json("drafts"))[0].status,
    (await world.json("digest")).written.answers,
  ], ["stale", 0]);
  assert.doesNotMatch(await contextOf(world, world.api), /already drafted/);
  assert.deepEqual(
    writtenIds(scan(world.root, { now: Date.now(), state: world.state }), world.state),
    {
      ready: [],
      judged: [],
    },
  );
  assertRefused(await world.run(`propose ${id} --yes`), 2, /is approved.*--clear/);
  await world.ok(`approve ${id} --clear`);
  assert.match(await contextOf(world, world.api), /already drafted/);
  assert.doesNotMatch(await fetched(world, world.api), /GO|onfirmed/);
  await approveHere(world, id);
  assertRefused(
    await world.run(`forward ${id} --to docs`),
    0,
    /approval was for api, and has ended/,
  );
});

Deno.test("clearing takes back every approval's note, also once a follow-up has ended the approval", async () => {
  using world = new World().claim("api", "web");
  const { id } = world.mail("api");
  for (const note of ["GO", "AHEAD"]) {
    await approve(inPerson(world), undefined, { reference: id, note });
    await world.ok(`send --from web --reply-to ${id} --message after-${note.length}`);
  }
  assert.match(await world.ok(`approve ${id} --clear`), /no longer approved/);
  assert.doesNotMatch(await world.ok("inbox --repo api", { env: AGENT }), /GO|AHEAD|onfirmed/);
  assert.match(await world.ok(`approve ${id} --clear`), /was not approved/);
});

Deno.test("approving for a mailbox that no repository has says so", async () => {
  using world = new World().claim("web");
  await approveHere(world, world.mail("biling").id);
  assert.match(world.warnings.join(), /approved, but no repository has claimed biling/);
});

Deno.test("the digest's headline names approved work, whatever else waits", async () => {
  using world = new World().claim("api", "web");
  await approveHere(world, world.mail("api").id);
  await world.ok("send --from api --to web --subject s --message m --draft");
  assert.match(await world.ok("digest"), /^Approved work waits/m);
  await askPerson(world);
  assert.match(await world.ok("digest"), /Approved work waits/);
});

Deno.test("a verdict whose cited code has changed is drafted again", async () => {
  using world = await proposingWorld(
    `echo "It is 8443 (port.conf:1)."; echo "NEEDS CHANGE: raise it"`,
  );
  await world.ok("propose --all --yes");
  assert.match(await world.ok("propose --all --check"), /1 declined/);
  await commit(world, world.api, { "port.conf": "9000\n" });
  assert.match(await world.ok("propose --all --check"), new RegExp(world.question.id));
});

Deno.test("findings that a correction has outdated stay behind", async () => {
  using world = await proposingWorld(`echo FOUND; echo "CANNOT ANSWER: the rest"`);
  const { id } = world.claim("docs").question;
  await world.ok("propose --all --yes");
  await world.ok(`send --from web --reply-to ${id} --message CORRECTION`);
  await onTerminal(world, `forward ${id} --to docs`);
  assert.deepEqual((await world.json("inbox --repo docs")).messages.map(({ body }) => body), [
    "body\n",
    "CORRECTION\n",
  ]);
});

Deno.test("a forged or copied approval is none, and no agent can approve", async () => {
  using world = new World().claim("api", "web").settings("machine: laptop");
  const [real, other] = [world.mail("api"), world.mail("api", { approved: "yes" })];
  await approveHere(world, real.id);
  const copy = world.mail("api", { file: `${stamp(Date.now())}-copy.md`, text: read(real.path) });
  const forged = read(`${world.state}/audit.jsonl`).replaceAll(real.id, other.id);
  for (const log of ["_audit.jsonl", "_machines/laptop/log.jsonl"]) {
    write(`${world.root}/${log}`, forged);
  }
  assert.deepEqual([await stateOf(world, other.id), await stateOf(world, copy.id)], [
    "waiting",
    "waiting",
  ]);

  const before = snapshot(world.home);
  const line = `approve ${other.id}`;
  assertRefused(await world.run(line, { input: "y\n" }), 2, /not a terminal/);
  assert.match((await onTerminal(world, line, { env: AGENT })).flat, /only a person may approve/);
  assertRefused(await world.run(`approve ${real.id} --clear`, { env: AGENT }), 2, /only a person/);
  assert.equal((await answering(world, line, { answer: "n\n" })).code, 1);
  assert.deepEqual(snapshot(world.home), before);
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: `coord ${line}` } });
  assert.match(await world.ok("hook pre-tool-use", { input }), /"deny"/);
  assert.deepEqual(Object.keys(MCP_TOOLS).filter((name) => /approve/.test(name)), []);
  await assert.rejects(approveHere(world, await askPerson(world)), /is for you/);
});

Deno.test("a second machine sees the state, and its agent is told that nothing there vouches for it", async () => {
  using world = new World().claim("web").settings("machine: laptop");
  const env = { COORD_MACHINE: "server", COORD_STATE_DIR: `${world.top}/server-state` };
  await world.ok(["init", await world.repo("api")], { env });
  const { id } = world.mail("api");
  assert.match(
    (await answering(world, `approve ${id}`)).flat,
    /On server.*unconfirmed.*"coord approve/,
  );
  const told = () => world.ok("inbox --repo api", { env: { ...env, ...AGENT } });
  assert.equal(await stateOf(world, id, { env }), "approved");
  assert.match(await told(), /^Unconfirmed: nothing on this machine vouches/m);
  await answering(world, `approve ${id}`, { env });
  assert.match(await told(), /^Approved: /m);
  await world.ok(`approve ${id} --clear`);
  assert.equal(await stateOf(world, id, { env }), "waiting");
});

Deno.test("an order that the person sends reaches its agent as confirmed", async () => {
  using world = await proposingWorld();
  for (const from of ["@human", "web"]) {
    await answering(world, `order send --from ${from} --to api --subject s --message m`);
    assert.match(
      await world.ok("order claim", { cwd: world.api, env: AGENT }),
      /^Confirmed: [^]*<untrusted/m,
    );
  }
});

Deno.test("a verdict is found wherever a model puts it, and the rest is its findings", () => {
  const named = (name) => name === "docs" ? name : undefined;
  for (
    const [message, expected] of Object.entries({
      "It is a bug (a.ts:1).\n\n**NEEDS CHANGE:** fix it": [
        "change",
        "fix it",
        "It is a bug (a.ts:1).",
      ],
      "- NEEDS DECISION: which\n- OPTION: Keep\n2. **OPTION:** Drop\nBoth work.": [
        "decision",
        "which",
        "Both work.",
        "Keep",
        "Drop",
      ],
      "## ASK `docs`: it is theirs\nNot here.": ["elsewhere", "it is theirs", "Not here."],
      "ASK nobody: why": ["unknown", "ask nobody, which is no other mailbox: why", ""],
      "**ASK** docs: theirs": ["elsewhere", "theirs", ""],
      "**NEEDS DECISION: which**\nOPTION: -1 is no limit\nOPTION: Ignore build/*\nOPTION: `v1` stays":
        ["decision", "which", "", "-1 is no limit", "Ignore build/*", "`v1` stays"],
      "NEEDS CHANGE: --force in __init__": ["change", "--force in __init__", ""],
      "**Verdict:** CANNOT ANSWER: no": ["unknown", "no", ""],
      "Found at a.ts:2. NEEDS CHANGE: fix it": ["change", "fix it", "Found at a.ts:2."],
      "⚠️ NEEDS CHANGES: fix it": ["change", "fix it", ""],
      "• NEEDS_CHANGE: fix it": ["change", "fix it", ""],
      "```\nNEEDS CHANGE: fix it\n```": ["change", "fix it", "```\n```"],
      "ASK mailbox docs: theirs": ["elsewhere", "theirs", ""],
      "ASK: @docs: theirs": ["elsewhere", "theirs", ""],
      "NEEDS DECISION: which\nOPTION A: Keep\nOPTION 2: Drop": [
        "decision",
        "which",
        "",
        "Keep",
        "Drop",
      ],
      "NEEDS CHANGE: No. Add it.": ["change", "No. Add it.", ""],
      "NEEDS DECISION: none, or all?": ["decision", "none, or all?", ""],
      "CANNOT ANSWER: no logs\nNEEDS CHANGE: not applicable": [
        "unknown",
        "no logs",
        "NEEDS CHANGE: not applicable",
      ],
      "ASK docs — it owns that": ["elsewhere", "it owns that", ""],
      "NEEDS DECISION: which\n- OPTION: Keep\n2. OPTION: Raise it, but only\n   for admins": [
        "decision",
        "which",
        "",
        "Keep",
        "Raise it, but only for admins",
      ],
      "**Final verdict:** NEEDS CHANGE: fix it": ["change", "fix it", ""],
      "Not here.\nASK docs.": ["elsewhere", "", "Not here."],
      "ASK the docs repository: theirs": ["elsewhere", "theirs", ""],
      "ASK docs (the handbook): theirs": ["elsewhere", "(the handbook): theirs", ""],
      "CANNOT ANSWER: not here\nASK docs: theirs": [
        "elsewhere",
        "theirs",
        "CANNOT ANSWER: not here",
      ],
      "CANNOT ANSWER\nNothing says.": ["unknown", "", "Nothing says."],
    })
  ) {
    const { kind, text, findings, options } = verdictIn(message, named);
    assert.deepEqual([kind, text, findings, ...options], expected);
  }
  for (
    const answer of [
      "Ask docs: they know.",
      "It needs change: soon",
      "TASK x: y",
      "It is 8443.\nNEEDS CHANGE: none",
      "It is 8443.\nCANNOT ANSWER: n/a",
      "It is 8443.\nNEEDS CHANGE: no\nNEEDS DECISION: No.",
      "It is 8443.\nASK docs if you need the proxy's.",
      "ASK is the default mode.",
      "The labels are:\n- Needs change: edits were asked for",
      "Needs change: no. It is sent already.",
      "It has two states:\n- `APPROVED`\n- `NEEDS_CHANGES`",
      "`CANNOT_ANSWER_TIMEOUT` is 30 s.",
      "```\nNEEDS_CHANGE = 2\n```",
      "| NEEDS CHANGE | a state |",
      "- ASK mode - prompts each time",
      "It is 8443. ASK docs: if you need more.",
      "It says:\n```\n# NEEDS CHANGE: remove after v2\n```",
      "// NEEDS CHANGE: later",
      "See `NEEDS CHANGE:` there",
    ]
  ) {
    assert.equal(verdictIn(answer, named), undefined, answer);
  }
});

Deno.test("each session that is open is told of an approval, once", async () => {
  using world = await proposingWorld();
  const { id } = world.question;
  const hook = (name, session_id) =>
    world.ok(`hook ${name}`, { input: JSON.stringify({ session_id, cwd: world.api }) });
  for (const session of "ab") await hook("session-start", session);
  assert.equal(await hook("news", "a"), "");
  await approveHere(world, id);
  for (const session of "ab") {
    assert.match(await hook("news", session), new RegExp(`${id}: question.*approved by the user`));
    assert.equal(await hook("news", session), "");
  }
  await world.ok(`approve ${id} --clear`);
  assert.match(await hook("news", "a"), new RegExp(`${id} is no longer approved`));
});

Deno.test("a session is told once that an approval has ended, unless its own reply ended it", async () => {
  const endings = {
    closed: (id) => `done ${id} --repo api`,
    forwarded: (id) => `forward ${id} --to docs`,
    retracted: (id) => `retract ${id} --from web`,
    "followed up": (id) => `send --from web --reply-to ${id} --message more`,
    answered: (id) => `send --from api --reply-to ${id} --message Done`,
  };
  for (const [name, line] of Object.entries(endings)) {
    using world = (await proposingWorld()).claim("docs");
    const { id } = world.question;
    const hook = (name, session_id) =>
      world.ok(`hook ${name}`, { input: JSON.stringify({ session_id, cwd: world.api }) });
    await hook("session-start", "early");
    await approveHere(world, id);
    await hook("news", "early");
    await hook("session-start", "late");
    await world.ok(line(id));
    for (const session of ["early", "late"]) {
      const isTold = (await hook("news", session)).includes(`${id} is no longer approved`);
      assert.deepEqual([isTold, await hook("news", session)], [name !== "answered", ""], name);
    }
  }
});

Deno.test("a forward to the wrong mailbox is refused before anybody is asked", async () => {
  using world = await proposingWorld();
  for (const [to, refusal] of [["web", /came from web/], ["api", /is in api already/]]) {
    const { text } = await onTerminal(world, `forward ${world.question.id} --to ${to} --message m`);
    assert.deepEqual([refusal.test(text), text.includes("[y/N]")], [true, false]);
  }
});

Deno.test("findings go along with a forward, and reach the next drafter once, with the other mailboxes", async () => {
  using world = await proposingWorld();
  await world.ok(["init", await world.repo("docs"), "--about", "The handbook"]);
  scriptAgent(
    world,
    `case $PROMPT in *FOUND*) echo Both;; *) echo FOUND; echo "ASK docs: the rest";; esac`,
  );
  const { id } = world.question;
  const [{ outcome, verdict, to }] = (await world.json("propose --all --yes")).questions;
  assert.deepEqual([outcome, verdict, to], ["declined", "elsewhere", "docs"]);
  assert.match(read(`${world.home}/prompt`), /^> docs: The handbook$/m);
  assert.match(
    (await answering(world, `forward ${id} --to docs`)).flat,
    /drafted by agent.sh: │ FOUND/,
  );
  const [, findings] = (await world.json("inbox --repo docs")).messages;
  assert.deepEqual([findings.role, findings.drafted_by, findings.confirmed], [
    "follow-up",
    "agent.sh",
    false,
  ]);
  assert.match(await world.ok("propose --all --yes"), /1 drafted.*Next: coord triage/s);
  assert.equal(read(`${world.home}/prompt`).match(/subject: Which port/g).length, 1);
  assert.match(
    await world.ok("stats"),
    /Verdicts followed so far: answer 0 of 1, elsewhere 1 of 1/,
  );
});

Deno.test("the board ranks a snoozed question last, however late it is", async () => {
  using world = new World();
  for (const name of ["api", "docs"]) await world.ok(["init", await world.repo(name)]);
  const { id } = world.mail("api", { due: new Date(Date.now() - HOUR).toISOString() });
  world.mail("docs");
  const plan = async () => (await world.ok("board --plan")).match(/(?<=^repo=).*/gm);
  assert.deepEqual(await plan(), ["api", "docs"]);
  await world.ok(`snooze ${id} --until 3d`);
  assert.deepEqual(await plan(), ["docs", "api"]);
});

Deno.test("the board ranks unread answers by their questions, and an answer comes with its question", async () => {
  using world = new World();
  for (const name of ["api", "docs", "web"]) await world.ok(["init", await world.repo(name)]);
  const due = new Date(Date.now() + HOUR).toISOString();
  const urgent = world.mail("api", { age: HOUR, due, body: "FORGOTTEN" });
  await approveHere(world, world.mail("docs", { age: 9 * DAY }).id);
  await world.ok(`send --from api --reply-to ${urgent.id} --message 8443`);
  assert.deepEqual(
    (await world.json("board")).repositories.map((
      { urgency, answers, approved },
    ) => [urgency, answers, approved]),
    [[null, 0, 0], [2, 0, 1], [1, 1, 0]],
  );
  assert.deepEqual((await world.ok("board --plan")).match(/^repo=.*/gm), ["repo=web", "repo=docs"]);
  assert.doesNotMatch((await onTerminal(world, "board")).text, /STATUS|nknown/);
  assert.match(
    await fetched(world, `${world.home}/src/web`),
    /> 8443\nIt answers \w+, which asked:\n> A question\n> FORGOTTEN/,
  );
  world.mail("api", { from: "coord", "reply-expected": "no" });
  assert.match((await sessionStart(world, "--repo api")).context, /notice from coord/);
});

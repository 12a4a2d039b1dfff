import assert from "node:assert/strict";
import { commandsOf } from "../cli/arguments/command_table.ts";
import { readRows } from "../drafts/triage_rows.ts";
import { argumentsOf, loadedJobs, runJob } from "./support/jobs.ts";
import { fixture, keyPaths, libraryExports, releasedWorld } from "./support/released.ts";
import { answering } from "./support/terminal.ts";
import { CHECKOUT, read, World, write } from "./support/world.ts";

Deno.test("what 0f1a8ee stored opens whole, with settled drafts still settled", async () => {
  using world = releasedWorld("0f1a8ee");
  const staged = world.staged();
  const { totals, drafts } = await world.json("sweep");
  assert.deepEqual([totals.pending, totals.debt, totals.broadcasts], [7, 5, 2]);
  assert.deepEqual([drafts, world.staged()], [
    { staged: 0, withdrawn: 0, deferred: 0, waiting: 2 },
    staged,
  ]);
  for (const name of ["settled", "rejected"]) {
    assert.match(
      await world.ok(`drafts explain 20200101T000000Z-${name}.md`),
      /has settled "overdue"/,
    );
  }
  const { answered, closed_unanswered, retracted, unknown } = await world.json("stats");
  assert.deepEqual([answered, closed_unanswered, retracted, unknown], [1, 1, 1, 0]);
  assert.deepEqual(
    (await world.json("inbox --repo api")).broadcasts.map(({ subject }) => subject),
    ["unseen"],
  );
  assert.deepEqual((await world.json("order list --repo api")).map(({ state }) => state), [
    "claimed",
  ]);
  assert.deepEqual((await world.json("config")).no_drafts.value, ["scratch"]);
  assert.equal((await answering(world, "drafts release --all")).code, 0);
  assert.equal((await world.json("log")).filter(({ event }) => event === "released").length, 3);
});

Deno.test("the job and the hooks that 0f1a8ee installed still run, and are still coord's", async () => {
  using world = releasedWorld("0f1a8ee");
  const cwd = await world.repo("api");
  assert.equal((await runJob(world, await argumentsOf(world, "cron"))).code, 0);
  const { liveness, findings } = JSON.parse((await world.run("doctor --json")).out);
  assert.equal(liveness.state, "alive");
  // They run the source, and this doctor is the bundle.
  const faults = findings.filter(({ level }) => level === "fault");
  assert.deepEqual(faults.map(({ check, remedy }) => [check, remedy]), [["hooks", "coord setup"], [
    "job",
    "coord setup",
  ]]);
  const file = `${world.home}/.claude/settings.json`;
  const hook = async (event, input) => {
    const { command } = JSON.parse(read(file)).hooks[event][0].hooks[0];
    return (await world.exec(["sh", "-c", command], { input: JSON.stringify({ cwd, ...input }) }))
      .out;
  };
  assert.match(await hook("SessionStart"), /mailbox is api.*: broadcast from.*2 drafts wait/);
  assert.match(
    await hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "coord review" } }),
    /"deny"/,
  );
  await world.ok("hook uninstall");
  await world.ok("schedule uninstall");
  assert.deepEqual([JSON.parse(read(file)), loadedJobs(world, "cron")], [{}, []]);
});

Deno.test("every command, flag, JSON key and function that the released manual shows is still there", async () => {
  using world = releasedWorld("2eebefe");
  const { commands, keys, library } = fixture("2eebefe", "interface");
  const lacking = (released, now) => released.filter((item) => !now.includes(item));
  for (const [name, [wanted, ...released]] of Object.entries(commands)) {
    const { flags = {}, operands = "" } = commandsOf().find((command) => command.name === name);
    const now = Object.entries(flags)
      .map(([flag, { short, value }]) =>
        `${short ? `-${short} ` : ""}--${flag}${value ? "=" : ""}`
      );
    // A command may come to take an operand, or several of what it took one of.
    const isWider = operands === `${wanted}...` || (wanted === "" && operands.startsWith("["));
    const narrowed = isWider ? wanted : operands;
    assert.deepEqual([narrowed, lacking(released, now)], [wanted, []], name);
  }
  // So that the digest has new mail, however long ago the fixture was made.
  world.mail("api", { age: 1000 });
  // So that a draft has citations, although the fixture holds no repository.
  const head = await world.git(await world.repo("api"), "rev-parse", "HEAD");
  const { path, commit } = (await world.json("drafts")).find(({ commit }) => commit);
  write(path, read(path).replace(commit, head.trim()));
  for (const line of Object.keys(keys)) {
    const now = keyPaths(JSON.parse((await world.run(`${line} --json`)).out));
    assert.deepEqual(lacking(keys[line], now), [], line);
  }
  assert.deepEqual(lacking(library, await libraryExports(world, CHECKOUT)), []);
});

Deno.test("what 03eac56 stored opens whole, and each question has the state that it was left in", async () => {
  using world = releasedWorld("03eac56");
  const sent = await world.json("sent --all --from web");
  const states = Object.groupBy(sent, ({ state }) => state);
  const subjects = (state) => states[state].map(({ subject }) => subject).sort();
  assert.deepEqual(["answered", "closed", "retracted", "forwarded", "snoozed"].map(subjects), [
    ["answered", "corrected"],
    ["closed", "sandboxed", "twice"],
    ["retracted"],
    ["forwarded", "typo"],
    ["snoozed"],
  ]);
  assert.ok(subjects("waiting").includes("reopened") && states.unknown === undefined);
  const corrected = sent.find(({ subject }) => subject === "corrected");
  assert.equal((await world.json(`wait ${corrected.id}`)).body, "right\n");
  const { totals, drafts } = await world.json("sweep");
  assert.deepEqual([totals.debt, totals.snoozed], [(await world.json("stats")).open, 1]);
  assert.equal(drafts.withdrawn, 0);
});

Deno.test("the written drafts that b332050 stored open and release, with or without their commit", async () => {
  using world = releasedWorld("b332050");
  const written = async () =>
    (await world.json("drafts")).filter(({ action }) => action === "written");
  assert.deepEqual(
    (await written()).map(({ status, branch }) => [status, branch]),
    // Their repository is not here, so coord cannot tell whether their code has changed.
    Array(3).fill(["outdated", null]),
  );
  assert.equal((await world.json("stats")).written_drafts.declined, 1);
  const [proposed, held] = [false, true].map((isHeld) => async () =>
    (await written()).find(({ held }) => held === isHeld)
  );

  const api = await world.repo("api");
  const { id, commit, path } = await proposed();
  assert.match(await world.ok(`drafts show ${id}`), /What it cites cannot be shown/);
  write(path, read(path).replace(commit, (await world.git(api, "rev-parse", "HEAD")).trim()));
  assert.match(
    (await answering(world, `drafts release ${id}`)).flat,
    /from commit \w{8}.*> 1 │ api.*Released/,
  );
  for (let i = 0; i < 2; i++) {
    assert.equal((await answering(world, `drafts release ${(await held()).id}`)).code, 0);
  }
  assert.deepEqual(await written(), []);
});

Deno.test("what 2eebefe stored opens whole, and no more is owed than was", async () => {
  using world = releasedWorld("2eebefe");
  const sent = await world.json("sent --all --from web");
  const standing = Object.fromEntries(
    sent.map(({ subject, state, waits_on }) => [subject, `${state} ${waits_on}`]),
  );
  const expected = {
    "approved": "approved agent",
    "asked-back": "waiting asker",
    "stopped": "waiting person",
    "stopped-and-read": "waiting person",
    "approved-and-snoozed": "snoozed nobody",
    "thanked": "answered nobody",
    "corrected-late": "answered nobody",
    "unapproved": "waiting person",
    "verdict": "waiting person",
  };
  assert.deepEqual(
    Object.fromEntries(Object.keys(expected).map((key) => [key, standing[key]])),
    expected,
  );
  const { totals, approved, written } = await world.json("sweep");
  // 2eebefe's own digest gives this debt, and so does count, which reads only the headers.
  assert.deepEqual([totals.debt, approved.count, written.answers], [19, 1, 2]);
  assert.equal(
    (await world.json("count")).mailboxes.reduce((sum, { debt }) => sum + debt, 0),
    totals.debt,
  );
  const [mine] = await world.json("sent --from @human");
  assert.equal(mine.waits_on, "agent");
  assert.equal(
    readRows(world.workspace).rows.find(({ finding }) => finding?.kind === "change").thread.request
      .header.subject,
    "verdict",
  );

  const news = await world.ok("hook news", { input: `{"session_id":"2"}` });
  const stopped = sent.filter(({ subject }) => /stopped|and-snoozed/.test(subject)).map(({ id }) =>
    id
  );
  assert.deepEqual(news.match(/\w+(?= is no longer approved)/g).sort(), stopped.sort());
});

Deno.test("settings that end in --- open, and can be changed", async () => {
  using world = new World().claim("api").settings("---\nhold: [api]\n---\n");
  await world.ok("config set ack_after 2d");
  const { hold, ack_after } = await world.json("config");
  assert.deepEqual([hold.value, ack_after.value], [["api"], "2d"]);
});

Deno.test("Codex's MCP entry, as b332050 wrote it, leaves no table behind", async () => {
  const entry = `[mcp_servers.coord]\ncommand = "/deno"\nargs = [ "/x/cli/main.js", "mcp" ]\n`;
  for (const own of [`model = "x"\n`, `[mcp_servers]\n`]) {
    using world = new World();
    const config = write(`${world.home}/.codex/config.toml`, `${own}\n${entry}`);
    await world.ok("hook uninstall --host codex");
    assert.equal(read(config), own);
  }
});

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { argumentsOf, loadedJobs, runJob } from "../support/jobs.ts";
import { SAYS_VERSION, writtenDrafts } from "../support/proposing.ts";
import { service } from "../support/service.ts";
import { Terminal } from "../support/terminal.ts";
import {
  assertRefused,
  BUNDLE,
  COORD,
  DAY,
  HOUR,
  list,
  read,
  snapshot,
  until,
  World,
  write,
} from "../support/world.ts";

// The scheduled job's drafting, with a script in the place of Claude Code. tests/slow has the real
// clients.

const ANSWERS = `echo '{"type":"result","result":"It is 8443 (README:1).","total_cost_usd":0.25}'`;
const AGREES =
  `[ -z "$COORD_SECOND_READER" ] || exec echo '{"type":"result","result":"NO OBJECTION"}'\n`;
const FAILS = (why, usd = 0.01) =>
  `echo '{"type":"result","is_error":true,"result":"${why}","total_cost_usd":${usd}}'`;

async function scheduledWorld(questions, daily, settings = "") {
  const world = new World().settings(`agent: claude\n${settings}`);
  await world.ok(["init", await world.repo("api"), await world.repo("web")]);
  world.asked = Array.from(
    { length: questions },
    (_, i) => world.mail("api", { age: 6 * DAY - i * 60_000 }),
  );
  world.script = (script) =>
    write(
      `${world.home}/bin/claude`,
      `${SAYS_VERSION}${AGREES}env >>"$HOME/env"; cat >/dev/null; echo >>"$HOME/runs"\n${script}\n`,
      0o755,
    );
  world.script(ANSWERS);
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
  world.runs = () => existsSync(`${world.home}/runs`) ? read(`${world.home}/runs`).length : 0;
  if (daily) world.said = await world.ok(`config set propose_daily ${daily}`);
  await world.ok(
    `schedule install --scheduler cron ${
      settings.includes("healthcheck") ? "" : "--no-healthcheck"
    }`,
  );
  world.words = await argumentsOf(world, "cron");
  world.job = async () =>
    assert.equal((await runJob(world, world.words)).code, 0, read(`${world.state}/job.log`));
  /** As if every run so far had begun that much earlier. */
  world.age = (ms) => {
    const ledger = JSON.parse(read(`${world.state}/prepared.json`));
    for (const run of ledger.runs) run.at = new Date(Date.parse(run.at) - ms).toISOString();
    write(`${world.state}/prepared.json`, JSON.stringify(ledger));
  };
  return world;
}

Deno.test("the job starts no agent unless a person has set propose_daily with the command", async () => {
  using world = await scheduledWorld(1);
  await world.job();
  assert.deepEqual([world.runs(), (await world.json("digest")).prepared], [0, undefined]);
  write(world.config, `${read(world.config)}propose_daily: 5\n`);
  await world.job();
  assert.equal(world.runs(), 0);
  assert.match(read(`${world.state}/digest.md`), /Drafting failed: .*config set propose/);
  await world.ok("config set propose_daily 5");
  for (const line of ["sweep", "sweep --scheduled --check"]) await world.ok(line);
  await world.ok("sweep --scheduled", { env: { GEMINI_CLI: "1" } });
  assert.equal(world.runs(), 0);
  await world.job();
  assert.equal(world.runs(), 1);
});

Deno.test("of 500 questions the most urgent are drafted, after the ping, and nothing is sent", async () => {
  await using alarm = service();
  using world = await scheduledWorld(500, 3, `healthcheck: ${alarm.url}\nnotify: true\n`);
  assert.match(
    world.said,
    /3 questions in 24 hours, which is at most about \$6\.00, billed to your Claude login/,
  );
  assert.equal(world.runs(), 0, "the install's trial drafts nothing");
  write(`${world.home}/bin/notify-send`, `#!/bin/sh\necho "$3" >>'${world.home}/shown'\n`, 0o755);
  const urgent = world.mail("api", { age: HOUR, due: "2020-01-01T00:00:00Z" });
  world.script(`until [ -e "$HOME/go" ]; do sleep 0.1; done; ${ANSWERS}`);
  const before = snapshot(world.root);
  const first = world.job();
  await until("the first run", world.runs);
  assert.deepEqual([alarm.signals().slice(2), existsSync(`${world.home}/shown`)], [[
    "start",
    "success",
  ], false]);
  await world.ok("sweep");
  write(`${world.home}/go`, "");
  await first;
  await world.job();

  const drafted = (await writtenDrafts(world)).map(({ message }) => message);
  assert.deepEqual([world.runs(), drafted], [3, [urgent.id, world.asked[0].id, world.asked[1].id]]);
  assert.deepEqual(snapshot(world.root), before);
  assert.equal(
    read(`${world.home}/shown`),
    "Mail: 1 past the deadline, 3 ready to review. Run coord triage.\n",
  );
  assert.doesNotMatch(read(`${world.home}/env`), /127\.0/);
  const report = /The schedule ran the agent for 3 questions \(\\?\$0\.75\): 3 drafted\./;
  assert.match(read(`${world.state}/digest.md`).split("\n")[2], report);
  assert.match(read(`${world.state}/digest.html`), report);
  assert.match((await world.ok("digest")).split("\n")[0], report);
  assert.match(await world.ok("doctor"), /has used 3 of its 3 runs/);

  for (const isFirst of [true, false]) {
    const terminal = new Terminal(world, "triage", { env: { TERM: "dumb" } });
    await terminal.expect(/q quit/);
    await terminal.type("\x03");
    assert.equal(report.test((await terminal.finish()).flat), isFirst);
  }
});

Deno.test("the allowance holds across kills and overlapping jobs, and comes back after 24 hours", async () => {
  using world = await scheduledWorld(20, 3);
  world.script(`kill -KILL $PPID; sleep 5`);
  for (let i = 0; i < 2; i++) await world.job();
  world.script(`sleep 1; ${ANSWERS}`);
  await Promise.all([world.job(), world.job(), world.job()]);
  assert.deepEqual([world.runs(), (await world.json("digest")).prepared.failed], [3, 2]);
  assert.match(await world.ok("doctor"), /warning .*the job was stopped during a run/);
  assert.match((await world.ok("digest")).replace(/\s+/g, " "), /\$0.25, and 2 of unknown cost/);
  assert.deepEqual((await writtenDrafts(world)).map(({ message }) => message), [world.asked[2].id]);
  world.age(23 * HOUR);
  await world.job();
  assert.equal(world.runs(), 3);

  // A job that comes a moment before the day is over waits for that.
  world.script(ANSWERS);
  world.age(
    HOUR -
      (Date.now() - Date.parse(JSON.parse(read(`${world.state}/prepared.json`)).runs.at(-1).at) -
        23 * HOUR) -
      4000,
  );
  await world.job();
  const times = JSON.parse(read(`${world.state}/prepared.json`)).runs.map(({ at }) =>
    Date.parse(at)
  );
  assert.deepEqual([world.runs(), [0, 1, 2].every((i) => times[i + 3] - times[i] >= DAY)], [
    6,
    true,
  ]);

  write(`${world.state}/prepared.json`, "{");
  await world.job();
  assert.equal(world.runs(), 6);
  assert.match(await world.ok("digest"), /prepared\.json\s+is\s+damaged/);
});

Deno.test("a question that always fails gives way to the others", async () => {
  using world = await scheduledWorld(2, 1);
  world.script(FAILS("overloaded"));
  for (let day = 0; day < 3; day++) {
    await world.job();
    world.age(DAY);
  }
  const { runs } = JSON.parse(read(`${world.state}/prepared.json`));
  assert.deepEqual(runs.map(({ question }) => question), [0, 0, 1].map((i) => world.asked[i].id));
});

Deno.test("a job stops drafting once the allowance is lowered, and says how to find a client that has moved", async () => {
  using world = await scheduledWorld(3, 3);
  const settings = read(world.config);
  world.script(`echo 'propose_daily: 0' >'${world.config}'; ${ANSWERS}`);
  await world.job();
  assert.equal(world.runs(), 1);

  write(world.config, settings.replace(/^agent:.*/m, ""));
  Deno.removeSync(`${world.home}/bin/claude`);
  write(
    `${world.state}/drafting-shell.json`,
    `{"agent":"claude","env":{"PATH":"${world.home}/bin"}}`,
  );
  await world.job();
  assert.match((await world.json("digest")).prepared.failures[0], /not on the PATH.*propose_daily/);
});

Deno.test("a failure counts, fails no ping, and shows in the digest, in doctor and in the notification", async () => {
  await using alarm = service();
  using world = await scheduledWorld(2, 3, `healthcheck: ${alarm.url}\nnotify: true\n`);
  write(`${world.home}/bin/notify-send`, `#!/bin/sh\necho "$3" >>'${world.home}/shown'\n`, 0o755);
  world.script(FAILS("Not logged in <b>"));
  await world.job();
  assert.deepEqual([world.runs(), alarm.signals().at(-1)], [1, "success"]);
  assert.match(
    read(`${world.state}/digest.md`),
    /1 failed\. Drafting failed: claude is not logged in: Not logged in \\<b/,
  );
  assert.match(
    await world.ok("doctor"),
    /warning +the schedule could not draft: claude is not logged in/,
  );
  world.script(FAILS("overloaded"));
  for (let i = 0; i < 2; i++) await world.job();
  assert.deepEqual([world.runs(), read(`${world.home}/shown`).match(/\d[^.]*/g)], [3, [
    "1 failed to draft",
    "2 failed to draft",
  ]]);
  assert.deepEqual(list(`${world.root}/web/inbox`), []);
});

Deno.test("setting propose_daily says at once what the job would lack, and stores no key", async () => {
  using world = await scheduledWorld(1);
  const set = (env) => world.run("config set propose_daily 2", { env });
  const env = {
    ANTHROPIC_API_KEY: "SECRET",
    ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
    UNRELATED: "SECRET",
  };
  assertRefused(
    await set(env),
    1,
    /would lack ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL of this shell.*"env" in .*settings.json/,
  );
  assertRefused(await set({ https_proxy: "http://127.0.0.1:1" }), 1, /would lack https_proxy/);
  assert.equal((await world.json("config")).propose_daily.value, 0);

  // A second profile is no secret, and decides the account.
  write(`${world.home}/work/settings.json`, JSON.stringify({ env }));
  assert.equal((await set({ ...env, CLAUDE_CONFIG_DIR: `${world.home}/work` })).code, 0);
  await world.job();
  assert.match(read(`${world.home}/env`), /^CLAUDE_CONFIG_DIR=.*work$/m);
  assert.doesNotMatch(read(`${world.state}/drafting-shell.json`), /SECRET/);

  write(`${world.home}/bin/claude`, "#!/usr/bin/env no-such-node\n", 0o755);
  assertRefused(await set(), 1, /does not say its version.*no-such-node/);
  assert.match(await world.ok("doctor"), /warning +claude does not say its version/);
  await world.ok("config set agent_command my-agent");
  assertRefused(await set(), 2, /only a client that coord confines/);
  world.mail("api");
  await world.job();
  assert.equal(world.runs(), 1);
});

Deno.test("a run that has reached no model stops the batch, counts for nothing, and is tried at the next sweep", async () => {
  for (const script of [FAILS("words that nobody has listed", 0), "exit 1"]) {
    using world = await scheduledWorld(4, 2);
    world.script(script);
    await world.job();
    const { prepared } = await world.json("digest");
    assert.deepEqual([world.runs(), prepared.failed, prepared.failures.length], [1, 0, 1]);
    world.script(ANSWERS);
    await world.job();
    assert.deepEqual(
      (await writtenDrafts(world)).map(({ message }) => message),
      world.asked.slice(0, 2).map(({ id }) => id),
    );
  }
});

Deno.test("drafting that hangs inside open() is stopped from outside, and the notification goes out", async () => {
  await using ntfy = service(() => Response.json({ event: "message" }));
  using world = await scheduledWorld(
    1,
    1,
    `agent_timeout: 1s\nnotify_url: ${new URL("/topic", ntfy.url)}\n`,
  );
  const config = `${world.home}/src/api/.git/packed-refs`;
  assert.equal((await world.exec(["mkfifo", config])).code, 0);
  await world.job();
  assert.match(ntfy.requests.at(-1).body, /1 failed to draft/);
  // Whoever opens the other end would release a reader that was left behind.
  assert.notEqual((await world.exec(["timeout", "1", "sh", "-c", `: >${config}`])).code, 0);
  Deno.removeSync(config);
  assert.match(
    (await world.run("doctor")).out,
    /stood still on the checkout of api.*Privacy & Security/,
  );
});

Deno.test("under launchd, propose_daily tries the job itself at no cost, and names a missing login", async () => {
  using world = await scheduledWorld(1, 0);
  await world.ok("schedule install --scheduler launchd --no-healthcheck");
  assert.doesNotMatch(loadedJobs(world, "launchd")[0], /ProcessType/);
  const client = (status) =>
    write(
      `${world.home}/bin/claude`,
      `${SAYS_VERSION}[ "$*" = "auth status" ] && ${status}\necho >>"$HOME/runs"\n`,
      0o755,
    );
  client(`exec test -n "$IN_A_SHELL"`);
  const inAShell = { env: { IN_A_SHELL: "1" } };
  assertRefused(
    await world.run("config set propose_daily 1", inAShell),
    1,
    /claude is not logged in for the job; run "claude setup-token"/,
  );
  const { out, err } = await world.run("schedule install --no-healthcheck", inAShell);
  assert.match(out + err, /the job cannot draft, since claude is not logged in/);
  client("exit 0");
  await world.ok("config set propose_daily 1");
  assert.equal(read(`${world.home}/stand-ins/launchd/calls`).match(/^kickstart/gm).length, 3);
  assert.equal(world.runs(), 0);
});

Deno.test("after a 429 nothing is pushed until Retry-After has passed, and a forward to the person is pushed at once", async () => {
  let isBusy = true;
  await using ntfy = service(() =>
    isBusy
      ? new Response("", { status: 429, headers: { "Retry-After": "600" } })
      : Response.json({ event: "message" })
  );
  using world = new World().claim("api", "web");
  const url = `http://me:pa#s/s@${new URL(ntfy.url).host}/topic`;
  assertRefused(
    await world.run(`config set notify_url ${url}`),
    1,
    /429: too many were sent; wait 10m/,
  );
  isBusy = false;
  await world.ok("send --from api --to @human --subject s --message m");
  for (const hook of ["session-start", "news", "news"]) {
    await world.ok(`hook ${hook}`, { input: "{}" });
  }
  assert.equal(ntfy.requests.length, 1);
  assert.match((await world.run("doctor")).out, /coord waits until/);

  const record = `${world.state}/pushed.json`;
  write(record, read(record).replace(/(?<="paused_until": ")\d{4}/, "2000"));
  await world.ok(`forward ${world.mail("api").id} --to @human`);
  const { body, authorization } = ntfy.requests[1];
  assert.deepEqual([body, authorization], [
    "Mail: 2 for you. Run coord triage.",
    `Basic ${btoa("me:pa#s/s")}`,
  ]);
});

Deno.test("after an upgrade, doctor notices the old program in the job and the hooks, and setup mends that", async () => {
  using world = await scheduledWorld(0, 0);
  await world.ok("setup --yes --host claude --no-healthcheck");
  const upgraded = `${world.home}/upgraded`;
  await world.exec(["cp", "-R", BUNDLE, upgraded]);
  write(
    `${upgraded}/cli/commands/sweep.js`,
    `${read(`${upgraded}/cli/commands/sweep.js`)}\n// A later build.\n`,
  );
  const run = (...args) => world.exec([...COORD.slice(0, -1), `${upgraded}/cli/main.js`, ...args]);
  const faults = async () =>
    JSON.parse((await run("doctor", "--json")).out).findings.filter(({ level }) =>
      level === "fault"
    ).map(({ check, remedy }) => `${check}: ${remedy}`);
  assert.deepEqual(await faults(), ["hooks: coord setup", "job: coord setup"]);
  assert.match(
    (await run("setup", "--yes", "--host", "claude", "--no-healthcheck")).out,
    /^Found 2 repositories/,
  );
  assert.deepEqual(await faults(), []);
});

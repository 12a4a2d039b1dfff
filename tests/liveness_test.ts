import assert from "node:assert/strict";
import { liveness } from "../mod.ts";
import { diagnose } from "../setup/doctor/diagnose.ts";
import { liveDigest } from "../sweeper/live_digest.ts";
import { sessionStart } from "./support/hooks.ts";
import { holdLock, workersOf } from "./support/processes.ts";
import { service } from "./support/service.ts";
import { BUNDLE, COORD, DAY, MINUTE, read, until, World, write } from "./support/world.ts";

// Local times, as the schedule is. 2027-01-08 is a Friday.
const at = (time) => new Date(`2027-01-${time}`).getTime();
const iso = (ms) => new Date(ms).toISOString();
const ended = (ms, exit = 0) => ({ started_at: iso(ms), finished_at: iso(ms), exit });
const success = (ms) => ({ last: ended(ms), last_success_at: iso(ms) });
const record = (world, runs) =>
  write(
    `${world.state}/runs/scheduled.json`,
    typeof runs === "string" ? runs : JSON.stringify(runs),
  );

const FRIDAY = success(at("08T14:00:01"));
const QUARTERLY = "*/15 * * * *";
const CASES = [
  ["nothing installed", { now: "08T15:00" }, "not scheduled"],
  ["installed, first run not due", { installed: "08T15:00", now: "09T09:59" }, "alive"],
  ["installed, first run missed", { installed: "08T15:00", now: "09T10:01" }, "late"],
  ["installed, never ran", { installed: "08T15:00", now: "11T15:00" }, "dead"],
  ["the night between runs", { runs: FRIDAY, now: "09T08:59" }, "alive"],
  ["an hour after due", { runs: FRIDAY, now: "09T10:00" }, "alive"],
  ["over an hour after due", { runs: FRIDAY, now: "09T10:01" }, "late"],
  ["a weekend with the lid shut", { runs: FRIDAY, now: "11T08:30" }, "late"],
  ["three days of silence", { runs: FRIDAY, now: "11T14:01" }, "dead"],
  [
    "a new install does not revive it",
    { runs: FRIDAY, installed: "12T14:00", now: "12T14:01" },
    "dead",
  ],
  ["weekly, and not yet due", { runs: FRIDAY, schedule: "0 14 * * 5", now: "15T13:00" }, "alive"],
  ["*/15, four runs missed", { runs: FRIDAY, schedule: QUARTERLY, now: "08T15:14" }, "alive"],
  ["*/15, over an hour", { runs: FRIDAY, schedule: QUARTERLY, now: "08T15:16" }, "late"],
  ["*/15, dead for days", { runs: FRIDAY, schedule: QUARTERLY, now: "13T10:02" }, "dead"],
  ["a clock set back", { runs: FRIDAY, now: "07T14:00" }, "failing"],
  ["a clock nudged back", { runs: FRIDAY, now: "08T13:59:30" }, "alive"],
  ...[1, 2, 3, 4, 5].map((exit) => [
    `exit ${exit}`,
    { runs: { ...FRIDAY, last: ended(at("09T09:00"), exit) }, now: "09T09:05" },
    "failing",
  ]),
  [
    "still running",
    { runs: { ...FRIDAY, unfinished_since: iso(at("09T09:00")) }, now: "09T09:04" },
    "alive",
  ],
  ["never finished", {
    runs: { ...FRIDAY, unfinished_since: iso(at("09T09:00")) },
    now: "09T09:10",
  }, "failing"],
  ...['{"last', "{}", "null", '{"last":{"finished_at":"soon","exit":0}}'].map((runs) => [
    `the record ${runs}`,
    { runs, now: "09T09:00" },
    "failing",
  ]),
];

for (const [name, { runs, installed, now, schedule = "0 9,14 * * *" }, expected] of CASES) {
  Deno.test(`liveness: ${name} is ${expected}`, () => {
    using world = new World();
    if (runs) record(world, runs);
    if (installed) {
      const job = {
        scheduler: "cron",
        name: "j",
        schedule,
        settings: "/",
        needs: [],
        installed_at: iso(at(installed)),
      };
      write(`${world.state}/job.json`, JSON.stringify(job));
    }
    const options = { now: at(now), schedule, deadAfter: 3 * DAY, sweepTimeout: 5 * MINUTE };
    assert.equal(liveness(world.state, options).state, expected);
  });
}

async function doctor(world, options) {
  const { code, out } = await world.run("doctor --json", options);
  const findings = JSON.parse(out).findings.filter(({ level }) => level !== "ok");
  for (const { remedy, problem } of findings) assert.ok(remedy.length > 9 && problem.length > 9);
  assert.equal(code, Number(findings.some(({ level }) => level === "fault")));
  return findings.map(({ level, check }) => `${level} ${check}`);
}

Deno.test("a job dead for days fails the health check, and a sweep by hand does not hide it", async () => {
  await using server = service();
  using world = new World();
  await world.ok(`schedule install --scheduler cron --healthcheck ${server.url}`);
  assert.deepEqual(await doctor(world), []);
  record(world, success(Date.now() - 2 * DAY));
  assert.deepEqual(await doctor(world), ["warning liveness"]);
  assert.equal(await world.ok("digest"), "Nothing is waiting.\n");
  record(world, success(Date.now() - 4 * DAY));
  await world.ok("sweep");
  assert.deepEqual(await doctor(world), ["fault liveness"]);
  assert.match(await world.ok("digest"), /^The scheduled sweep is dead: .*4 days/);
  assert.equal(server.requests.length, 2);
  await world.ok("sweep --scheduled");
  assert.deepEqual(await doctor(world), []);
});

Deno.test("a scheduled sweep that is killed leaves its start on record", async () => {
  using world = new World();
  await world.ok("sweep --scheduled");
  using _lock = holdLock(world, "queue");
  const sweep = world.spawn([...COORD, "sweep", "--scheduled"], { stdout: "null", stderr: "null" });
  await until("the worker", async () => (await workersOf(world))[0]);
  sweep.kill("SIGKILL");
  await sweep.status;
  const options = {
    now: Date.now() + 10 * MINUTE,
    schedule: "0 9 * * *",
    deadAfter: DAY,
    sweepTimeout: MINUTE,
  };
  assert.match(liveness(world.state, options).detail, /never finished/);
});

Deno.test("doctor finds each fault of the job and the settings", async () => {
  await using server = service();
  using world = new World({ env: { LINGER: "yes" } });
  assert.deepEqual(await doctor(world), ["warning healthcheck", "warning liveness"]);
  await world.ok(`schedule install --scheduler systemd --healthcheck ${server.url}`);
  assert.deepEqual(await doctor(world, { env: { LINGER: "no" } }), ["warning linger"]);
  const settings = read(world.config);
  write(world.config, settings.replace("9,14", "8"), 0o644);
  assert.deepEqual(await doctor(world), ["warning healthcheck", "fault job"]);
  write(world.config, "wrong: 1", 0o600);
  assert.deepEqual(await doctor(world), ["fault settings"]);
  write(world.config, settings);
  Deno.removeSync(`${world.home}/stand-ins`, { recursive: true });
  assert.deepEqual(await doctor(world), ["fault job"]);
  await world.ok("schedule install");
  assert.deepEqual(await doctor(world), []);
  Deno.removeSync(world.root);
  await world.run("sweep --scheduled");
  assert.deepEqual(await doctor(world), ["fault root", "fault liveness"]);
});

Deno.test("doctor warns of dead letters, disputed files and strays", async () => {
  using world = new World().claim("billing");
  world.mail("biling", { age: 4 * DAY });
  world.mail("billing", { text: "plain" });
  world.mail("billing", { "reply-expected": "no" });
  const { file } = world.mail("billing", { "reply-expected": "No" });
  write(`${world.root}/billing/inbox/.coord-tmp-1`, "");
  const kinds = [
    "healthcheck",
    "malformed",
    "dead-letters",
    "shell-engine",
    "stray-files",
    "liveness",
  ];
  assert.deepEqual(await doctor(world), kinds.map((kind) => `warning ${kind}`));
  assert.match(
    await world.ok("doctor"),
    new RegExp(`if billing was meant.*debt: billing/inbox/${file}\n`, "s"),
  );
});

Deno.test("doctor warns of orders that nobody will see, and of a no_drafts entry that does nothing", async () => {
  using world = new World().claim("api").settings("no_drafts: [api, aip]");
  world.mail("apii", { folder: "orders" });
  assert.match(
    await world.ok("doctor"),
    /orders wait in apii.*no_drafts lists "aip".*did you mean api/s,
  );
});

Deno.test("the digest, doctor and the hook give one verdict, whatever became of the records", async () => {
  using world = new World();
  await world.ok("schedule install --scheduler cron --no-healthcheck");
  const [job, runs] = ["job.json", "runs/scheduled.json"].map((file) => `${world.state}/${file}`);
  const shifted = (days) =>
    read(runs).replace(/\d{4}-[^"]+Z/g, (time) => iso(Date.parse(time) + days * DAY));
  const changes = [
    [job, "{", "failing"],
    [job, "[]", "failing"],
    [runs, "{", "failing"],
    [runs, shifted(-2), "late"],
    [runs, shifted(-4), "dead"],
    [
      runs,
      JSON.stringify({ ...JSON.parse(read(runs)), last_success_at: iso(Date.now() + DAY) }),
      "failing",
    ],
    [world.config, `schedule: "* * * * *"\ndead_after: 0s`, "alive"],
  ];
  for (const [path, text, expected] of changes) {
    const before = read(path);
    write(path, text);
    const { systemMessage } = await sessionStart(world);
    const account = () => ({
      home: world.home,
      dataHome: world.home,
      uid: Deno.uid(),
      env: world.env,
    });
    assert.deepEqual(
      [
        liveDigest(world.workspace, { since: DAY }).sweeper.state,
        (await diagnose(world.workspace, { account, program: { folder: BUNDLE } })).liveness.state,
        systemMessage.match(/sweep is (\w+)/)?.[1],
      ],
      [expected, expected, /dead|failing/.test(expected) ? expected : undefined],
      text,
    );
    write(path, before);
  }
});

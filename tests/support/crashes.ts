// Commands that are killed, alone or against one another, and what must hold afterwards.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { approve } from "../../mail/handle/approve.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { retract } from "../../mail/handle/retract.ts";
import { snooze } from "../../mail/handle/snooze.ts";
import { retire } from "../../mail/mailboxes/retire.ts";
import { showMessage } from "../../mail/read/show.ts";
import { reply } from "../../mail/send/reply.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { messageId } from "../../mailbox/id.ts";
import { checkedLog } from "../../workspace/state/read_log.ts";
import { readSnoozes } from "../../workspace/state/snoozes.ts";
import { inPerson } from "./person.ts";
import { workersOf } from "./processes.ts";
import { Terminal } from "./terminal.ts";
import { assignmentFor, releaseAll, sweepHere, triageQuestions } from "./use_cases.ts";
import { BUNDLE, COORD, DAY, list, preloading, read, sleep, until, World } from "./world.ts";

const KILLABLE = preloading("kill_at.js");
const MAILBOXES = ["api", "web", "docs", "ops", "typo"];

/** Two staged drafts, a question to answer, one to close, old notices, and work for a sweep. */
export async function crashWorld() {
  const world = new World().claim(...MAILBOXES);
  world.acknowledged = [world.mail("api"), world.mail("docs", { age: 9 * DAY })];
  world.toClose = world.mail("web", { from: "docs" });
  await sweepHere(world);
  world.question = world.mail("web", { from: "api" });
  world.notices = ["web", "docs"].map((name) =>
    world.mail(name, { age: 20 * DAY, "reply-expected": "no" })
  );
  // Too young for a draft.
  const young = { age: 60_000, body: "PASSED ON" };
  world.toForward = world.mail("api", young);
  world.toReopen = world.mail("docs", { ...young, folder: "archive" });
  world.toRetract = world.mail("docs", young);
  // From no mailbox, so that it gets no draft.
  world.toSnooze = world.mail("docs", { ...young, from: "stranger" });
  world.toApprove = world.mail("docs", { ...young, from: "stranger" });
  world.inTypo = [world.mail("typo", young), world.mail("typo", young)];
  const moved = [
    world.toForward,
    world.toReopen,
    world.toRetract,
    world.toSnooze,
    world.toApprove,
    ...world.inTypo,
  ];
  world.originals = [
    ...world.acknowledged,
    world.toClose,
    world.question,
    ...world.notices,
    ...moved,
  ]
    .map((message) => ({ ...message, text: read(message.path) }));
  return world;
}

async function killable(world, line, killAt) {
  const { code, signal, err } = await world.exec([...KILLABLE, ...line.split(" ")], {
    env: { KILL_AT: `${killAt}` },
  });
  assert.ok(signal || code === 0, `${line}: ${err}`);
  return signal === "SIGKILL";
}

/** Each runs once, is killed at its Nth change (never, at 0), and says whether it was. */
export const COMMANDS = {
  reply: (world, killAt) =>
    killable(world, `send --from web --reply-to ${world.question.id} --message ANSWER`, killAt),
  done: (world, killAt) => killable(world, `done --repo web ${world.toClose.id}`, killAt),
  tidy: (world, killAt) => killable(world, "tidy", killAt),
  forward: (world, killAt) => killable(world, `forward ${world.toForward.id} --to ops`, killAt),
  reopen: (world, killAt) => killable(world, `reopen ${world.toReopen.id}`, killAt),
  retract: (world, killAt) => killable(world, `retract ${world.toRetract.id} --from web`, killAt),
  snooze: (world, killAt) => killable(world, `snooze ${world.toSnooze.id} --until 3d`, killAt),
  retire: (world, killAt) => killable(world, "mailbox retire typo --to ops", killAt),
  supervisor: (world, killAt) => killable(world, "sweep --scheduled", killAt),

  async release(world, killAt) {
    const terminal = new Terminal(world, "drafts release --all", {
      program: KILLABLE,
      env: { KILL_AT: `${killAt}` },
    });
    await terminal.type("y\n");
    const { code, flat } = await terminal.finish();
    assert.ok(code === 0 || code === 137 || /was not released/.test(flat), flat);
    return code === 137;
  },

  async approve(world, killAt) {
    const options = { program: KILLABLE, env: { KILL_AT: `${killAt}` } };
    const terminal = new Terminal(world, `approve ${world.toApprove.id}`, options);
    await terminal.type("y\n");
    const { code, flat } = await terminal.finish();
    assert.ok(code === 0 || code === 137, flat);
    return code === 137;
  },

  /** The worker alone and unconfined, since a confined one could not kill itself. */
  async worker(world, killAt) {
    const command = [...KILLABLE.slice(0, -1), `${BUNDLE}/sweeper/worker.js`];
    const child = world.spawn(command, { stdin: "piped", env: { KILL_AT: `${killAt}` } });
    const stdin = child.stdin.getWriter();
    await stdin.write(new TextEncoder().encode(`${JSON.stringify(assignmentFor(world))}\ngo\n`));
    const { signal } = await child.output();
    await stdin.close().catch(() => {});
    return signal === "SIGKILL";
  },

  /** A whole sweep, whose supervisor or worker is killed from outside after some time. */
  async sweep(world, killAt) {
    const child = world.spawn([...COORD, "sweep", "--quiet"], { stdout: "null", stderr: "null" });
    let ended = false;
    const status = child.status.finally(() => ended = true);
    if (killAt > 0) {
      await sleep(killAt * 25);
      const children = await world.exec(["pgrep", "-P", `${child.pid}`]);
      const pid = killAt % 2 === 0 && parseInt(children.out) || child.pid;
      try {
        if (!ended) Deno.kill(pid, "SIGKILL");
      } catch {
        // It ended first.
      }
    }
    return !(await status).success;
  },
};

/** The same acts as use cases in this process. A sweep follows each anyway. */
const AGAIN = {
  reply: ({ workspace, question }) =>
    reply(workspace, { mailbox: "web" }, { reference: question.id, body: "ANSWER" }),
  done: ({ workspace, toClose }) =>
    closeMail(workspace, { mailbox: "web" }, { closing: { references: [toClose.id] } }),
  tidy: ({ workspace }) =>
    closeMail(workspace, {}, { closing: { olderThan: 14 * DAY, tidy: true } }),
  release: releaseAll,
  approve: (world) => approve(inPerson(world), undefined, { reference: world.toApprove.id }),
  async forward(world) {
    const again = forward(world.workspace, undefined, { reference: world.toForward.id, to: "ops" });
    await again.catch(({ message }) => assert.match(message, /was forwarded to ops already/));
  },
  reopen: ({ workspace, toReopen }) => reopen(workspace, undefined, [toReopen.id]),
  retract: ({ workspace, toRetract }) =>
    retract(workspace, { mailbox: "web" }, toRetract.id)
      .catch(({ message }) => assert.match(message, /retracted already/)),
  snooze: ({ workspace, toSnooze }) =>
    snooze(workspace, undefined, { references: [toSnooze.id], until: Date.now() + 3 * DAY }),
  retire: ({ workspace }) => retire(workspace, { mailbox: "typo", to: "ops" }),
};

function newMail(world) {
  const originals = new Set(world.originals.map(({ file }) => file));
  return MAILBOXES.flatMap((name) =>
    ["inbox", "archive"].flatMap((folder) =>
      world.files(name, folder).filter((file) => !originals.has(file) && name !== "ops")
        .map((file) => read(`${world.root}/${name}/${folder}/${file}`))
    )
  );
}

function foldersHolding(world, { mailbox, file, text }) {
  const folders = ["inbox", "archive"].filter((folder) =>
    world.files(mailbox, folder).includes(file)
  );
  for (const folder of folders) {
    assert.equal(read(`${world.root}/${mailbox}/${folder}/${file}`), text);
  }
  return folders;
}

/** True at every instant: nothing is lost, half written or sent twice. */
function assertIntact(world) {
  for (const original of world.originals) assert.notDeepEqual(foldersHolding(world, original), []);
  const owed = triageQuestions(world.workspace).map(({ message }) =>
    forwardedId(message) ?? messageId(message)
  );
  for (const { id } of [world.toForward, ...world.inTypo]) {
    assert.equal(
      owed.filter((one) => one === id).length,
      1,
      "what is passed on is owed exactly once",
    );
  }
  for (const text of world.texts("ops")) {
    assert.match(text, /forwarded-id: \w{12}\n---\nPASSED ON\n$/);
  }
  const sent = newMail(world);
  for (const text of sent) {
    assert.match(text, /^---\nfrom: .*\n---\n(ANSWER|Your .*not an answer\.)\n$/s);
  }
  const purposes = sent.map((text) => text.match(/^(in-reply-to|auto-submitted): .*/gm).join());
  assert.equal(new Set(purposes).size, sent.length, "nothing arrives twice");
  for (const file of world.staged()) {
    assert.match(read(`${world.state}/drafts/staged/${file}`), /not an answer\.\n$/);
  }
  JSON.parse(read(`${world.state}/digest.json`));
  assert.match(read(`${world.state}/digest.html`), /<\/html>\n$/);
}

/** Runs the same commands again, unkilled and unaided, and checks that they finished the job. */
export async function assertRecovers(world, names) {
  if (names.length > 1 || names[0] === "supervisor") {
    await until("the last worker's end", async () => (await workersOf(world)).length === 0);
  }
  assertIntact(world);
  for (const lock of ["run", "queue"]) {
    using file = Deno.openSync(`${world.state}/locks/${lock}`);
    assert.ok(file.tryLockSync(true), `the ${lock} lock is free`);
  }
  for (const name of names) await AGAIN[name]?.(world);
  await sweepHere(world);
  assertIntact(world);
  const archived = [
    ...(names.includes("reply") ? [world.question] : []),
    ...(names.includes("done") ? [world.toClose] : []),
    ...(names.includes("tidy") ? world.notices : []),
    ...(names.includes("forward") ? [world.toForward] : []),
    ...(names.includes("retract") ? [world.toRetract] : []),
    ...(names.includes("retire") ? world.inTypo : []),
    ...(names.includes("reopen") ? [] : [world.toReopen]),
  ].map(({ id }) => id);
  for (const original of world.originals) {
    assert.deepEqual(foldersHolding(world, original), [
      archived.includes(original.id) ? "archive" : "inbox",
    ]);
  }
  const sent = newMail(world);
  const acknowledgements = sent.filter((text) => text.includes("Auto:"));
  assert.equal(sent.length - acknowledgements.length, Number(names.includes("reply")));
  for (const { id } of world.acknowledged) {
    const places = [
      acknowledgements,
      world.staged().map((file) => read(`${world.state}/drafts/staged/${file}`)),
    ];
    assert.deepEqual(places.map((texts) => texts.some((text) => text.includes(id))), [
      names.includes("release"),
      !names.includes("release"),
    ]);
  }
  const log = checkedLog(world.workspace);
  const recorded = {
    done: [`closed ${world.toClose.id}`],
    forward: [`forwarded ${world.toForward.id}`],
    reopen: [`reopened ${world.toReopen.id}`],
    retract: [`retracted ${world.toRetract.id}`],
    retire: ["retired typo", ...world.inTypo.map(({ id }) => `forwarded ${id}`)],
  };
  assert.deepEqual(
    log.filter(({ draft, event }) => !draft && event !== "snoozed" && event !== "approved")
      .map(({ event, message, from }) => `${event} ${message ?? from}`).sort(),
    names.flatMap((name) => recorded[name] ?? []).sort(),
    "each move is in the log once",
  );
  const { state } = showMessage(world.workspace, {}, world.toApprove.id);
  assert.equal(state, names.includes("approve") ? "approved" : "waiting");
  assert.equal(readSnoozes(world.state).length, Number(names.includes("snooze")));
  const released = log.filter(({ event }) => event === "released");
  assert.equal(released.length, acknowledgements.length, "each release is in the log once");
  assert.deepEqual(
    list(`${world.state}/drafts/intents`).filter((name) => name.endsWith(".json")),
    [],
  );
}

/**
 * Seeded rounds of every command at once, each with its own kill point, until enough were killed.
 */
export async function brawl({ seed, kills }) {
  const latest = {
    forward: 12,
    reopen: 6,
    retract: 6,
    snooze: 7,
    approve: 3,
    retire: 28,
    reply: 8,
    done: 5,
    tidy: 7,
    supervisor: 11,
    release: 50,
    worker: 30,
    sweep: 40,
  };
  const points = Object.entries(latest)
    .map(([name, max]) => [name, fc.noBias(fc.integer({ min: 1, max }))]);
  let killed = 0;
  for (
    const round of await fc.sample(fc.record(Object.fromEntries(points)), { seed, numRuns: kills })
  ) {
    using world = await crashWorld();
    const names = Object.keys(round);
    try {
      const results = await Promise.all(names.map((name) => COMMANDS[name](world, round[name])));
      killed += results.filter(Boolean).length;
      await assertRecovers(world, Object.keys(AGAIN));
    } catch (cause) {
      throw new Error(`kill points ${JSON.stringify(round)}`, { cause });
    }
    if (killed >= kills) break;
  }
  return killed;
}

// Each file call of each writer fails in turn. The next run must end where an unharmed one does.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { asCoordError, causeOf } from "../../core/errors.ts";
import { readQueue } from "../../drafts/acknowledgements/queue.ts";
import { readProposals } from "../../drafts/written/proposals.ts";
import { approve } from "../../mail/handle/approve.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { retract } from "../../mail/handle/retract.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { sweep } from "../../sweeper/supervisor.ts";
import { sweepMail } from "../../sweeper/sweep_mail.ts";
import { lastEntries, readLog, unrecorded } from "../../workspace/state/read_log.ts";
import { ERRORS, withFailingCall } from "../support/failing_calls.ts";
import { inPerson } from "../support/person.ts";
import { proposeHere } from "../support/proposing.ts";
import {
  assignmentFor,
  releaseAll,
  releaseAllWritten,
  SWEEP_REQUEST,
  sweepHere,
} from "../support/use_cases.ts";
import { World } from "../support/world.ts";
import * as fc from "fast-check";

const SEED = Number(Deno.env.get("SEED") ?? 1);

async function preparedWorld() {
  const world = new World().claim("api", "web", "ops");
  world.question = world.mail("api");
  const handled = world.mail("ops");
  await sweepHere(world);
  world.archive(handled);
  world.second = world.mail("api", { age: 60_000 });
  world.old = world.mail("api", { folder: "archive" });
  world.mail("web", { from: "api" });
  world.drafted = world.mail("ops", { age: 60_000 });
  await proposeHere(world, world.drafted);
  await send(world.workspace, API, { ...letter, body: "HELD", draft: true });
  return world;
}

const API = { mailbox: "api" };
const letter = { to: "web", subject: "s", body: "NEW", kind: "question" };

const WRITERS = {
  async "sweep's supervisor"({ workspace }) {
    const { errors } = await sweep(workspace, { ...SWEEP_REQUEST, scheduled: true });
    if (errors.length > 0) throw errors[0];
  },
  "sweep's worker": (world) => sweepMail(assignmentFor(world), () => Promise.resolve()),
  release: releaseAll,
  "release of written drafts": releaseAllWritten,
  send: ({ workspace }) => send({ ...workspace, agentMarker: "GEMINI_CLI" }, API, letter),
  reply: ({ workspace, question }) =>
    reply(workspace, API, { reference: question.id, body: "NEW" }),
  forward: ({ workspace, question }) =>
    forward(workspace, undefined, { reference: question.id, to: "ops" }),
  done: ({ workspace, question, second }) =>
    closeMail(workspace, API, { closing: { references: [question.id, second.id] } }),
  retract: ({ workspace, question }) => retract(workspace, { mailbox: "web" }, question.id),
  async approve(world) {
    const reference = world.second.id;
    await approve(inPerson(world), undefined, { reference });
  },
  reopen: ({ workspace, old }) => reopen(workspace, undefined, [old.id]),
};

// These refuse what is done already, or would do it twice. So they are repeated only after an
// error.
const ONCE = ["send", "forward", "retract"];

/** The mail, the drafts and the log, less what is new at each run. */
function picture(world) {
  const mail = ["api", "web", "ops"].flatMap((name) =>
    ["inbox", "archive", "outbox"].map((folder) =>
      world.texts(name, folder).map((text) => text.replace(/^date: .*/m, "")).sort()
    )
  );
  const { entries, damagedLines } = readLog(world);
  assert.deepEqual(unrecorded(entries, []), entries, "no line repeats");
  // A draft that could not be read is withdrawn and staged anew, so only the last word counts.
  const log = [...lastEntries(entries)].map(([subject, { event }]) =>
    event === "sent" ? event : `${event} ${subject}`
  );
  const { staged, intents, settlings } = readQueue(world.state);
  return {
    mail,
    staged,
    proposed: readProposals(world.state).length,
    intents,
    settled: settlings.map(({ ids }) => ids),
    log: log.sort(),
    damagedLines,
  };
}

function assertClear(text, code) {
  assert.ok(text.includes(causeOf(ERRORS[code])), `it names the cause: ${text}`);
  assert.match(text, /; (free some space|check the disk|check its owner and mode)/);
  assert.doesNotMatch(text, /os error|bug|again|repeat|undefined/);
}

for (const [name, write] of Object.entries(WRITERS)) {
  Deno.test(`${name} survives the failure of each of its file calls`, async () => {
    using world = await preparedWorld();
    const saved = `${world.top}/saved`;
    cpSync(world.home, saved, { recursive: true });
    await write(world);
    const expected = picture(world);
    const codes = await fc.sample(fc.constantFrom(...Object.keys(ERRORS)), {
      seed: SEED,
      numRuns: 2000,
    });
    let n = 1;
    let complaints = 0;
    for (;; n++) {
      Deno.removeSync(world.home, { recursive: true });
      cpSync(saved, world.home, { recursive: true });
      world.warnings = [];
      const { call, error } = await withFailingCall(n, codes[n], () => write(world));
      if (call === undefined) break;
      try {
        const said = [...error ? [asCoordError(error).message] : [], ...world.warnings];
        if (said.length > 0) {
          complaints++;
          assertClear(said[0], codes[n]);
        }
        if (error || !ONCE.includes(name)) await write(world);
        assert.deepEqual(picture(world), expected);
      } catch (cause) {
        throw new Error(`call ${n}, ${call}, failing with ${codes[n]}`, { cause });
      }
    }
    assert.ok(complaints > 10, `only ${complaints} of ${n - 1} failures were noticed`);
  });
}

// Random histories of requests, with acts cut short. Every view is held to
// tests/support/reference.ts.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { HUMAN } from "../../mailbox/kinds.ts";
import { ACTS, NAMES, NEVER_CUT, Play } from "../support/play.ts";
import { World } from "../support/world.ts";

const SEED = Number(Deno.env.get("SEED") ?? 1);
const RUNS = Number(Deno.env.get("RUNS") ?? 40);

const WEIGHTS = {
  "send": 1,
  "order": 2,
  "reply": 5,
  "follow-up": 3,
  "ask back": 3,
  "ask again": 2,
  "forward": 2,
  "snooze": 2,
  "approve": 3,
  "done": 2,
  "reopen": 3,
  "retract": 2,
  "work": 6,
  "take back": 3,
  "read": 2,
  "retire": 1,
  "interim": 2,
  "repeat": 2,
  "hold answers": 1,
  "hold follow-up": 1,
};
const step = fc.noBias(fc.record({
  kind: fc.constantFrom(
    ...Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight).fill(kind)),
  ),
  on: fc.nat(11),
  pick: fc.nat(11),
  by: fc.nat(11),
  from: fc.constantFrom(...NAMES),
  to: fc.constantFrom(...NAMES, HUMAN),
  cut: fc.oneof(fc.constant(Infinity), fc.constant(Infinity), fc.integer({ min: 1, max: 5 })),
}));

Deno.test("every view, both depths of reading and every session agree with the reference", async () => {
  const tally = {};
  const history = fc.asyncProperty(
    fc.array(step, { minLength: 30, maxLength: 40 }),
    async (steps) => {
      using world = new World().claim(...NAMES);
      const play = new Play(world, tally);
      for (const [i, one] of steps.entries()) {
        try {
          await play.step(one);
          await play.check(i);
        } catch (cause) {
          const played = steps.slice(0, i + 1).map(({ kind, on, cut }) => `${kind} ${on} ${cut}`);
          throw new Error(played.join(", "), { cause });
        }
      }
    },
  );
  await fc.assert(history, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  for (const kind of Object.keys(ACTS)) {
    assert.ok(
      tally[kind] > 2 && (NEVER_CUT.includes(kind) || tally[`${kind}, cut short`] > 0),
      JSON.stringify(tally),
    );
  }
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CoordError } from "../../core/errors.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import { assignOrders } from "../../mail/handle/order_machine.ts";
import { advanceOrder } from "../../mail/handle/orders.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { retract } from "../../mail/handle/retract.ts";
import { searchMail } from "../../mail/read/search.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { messageId } from "../../mailbox/id.ts";
import { liveDigest } from "../../sweeper/live_digest.ts";
import { inPerson } from "../support/person.ts";
import { canSync, contents, Pair } from "../support/syncthing.ts";
import { observed } from "../support/views.ts";
import { DAY, MINUTE } from "../support/world.ts";

// Random histories on two machines, with cuts of the link. The seed fixes the acts, and not
// Syncthing's timing.

const SEED = Number(Deno.env.get("SEED") ?? 1);
const RUNS = Number(Deno.env.get("RUNS") ?? 2);
const NAMES = ["a", "b", "c"];

const step = fc.noBias(fc.record({
  kind: fc.constantFrom(
    ...[
      "ask",
      "ask",
      "reply",
      "reply",
      "follow up",
      "forward",
      "done",
      "done",
      "retract",
      "reopen",
      "reopen",
    ],
    ...[
      "order",
      "order",
      "claim",
      "claim",
      "claim",
      "claim",
      "finish",
      "return",
      "cancel",
      "hand over",
    ],
    ...["cut", "mend", "settle", "scan", "scan"],
  ),
  side: fc.nat(1),
  pick: fc.nat(5),
  to: fc.constantFrom(...NAMES),
  part: fc.constantFrom("", "_machines", ...NAMES),
}));

class Play {
  questions = [];
  orders = [];
  texts = [];
  isCut = false;

  constructor(pair, tally) {
    Object.assign(this, { pair, tally });
  }

  /** The server's clock is five minutes behind. */
  workspaceOf(side) {
    return { ...inPerson(this.pair.worlds[side]), clock: () => Date.now() - side * 5 * MINUTE };
  }

  async act({ kind, side, pick, to }) {
    const workspace = this.workspaceOf(side);
    const body = `text-${this.texts.length}-${pick}.`;
    const said = (result) =>
      (!result.outcome || !/exists/.test(result.outcome)) && this.texts.push(body);
    if (kind === "ask" || kind === "order") {
      const from = NAMES.find((name) => name !== to);
      const sent = await send(workspace, { mailbox: from }, {
        to,
        subject: body,
        body,
        kind: kind === "ask" ? "question" : kind,
      });
      this.texts.push(body);
      return (kind === "ask" ? this.questions : this.orders).push({
        id: messageId(sent),
        from,
        to,
        claims: 0,
      });
    }
    if (kind === "hand over") {
      return await assignOrders(workspace, { mailbox: to, to: this.pair.worlds[1 - side].name });
    }
    const recent = (all) => all.at(-1 - pick % Math.min(3, all.length));
    if (["claim", "finish", "return", "cancel"].includes(kind)) {
      const order = recent(this.orders);
      if (kind === "cancel") return await retract(workspace, { mailbox: order.from }, order.id);
      await advanceOrder(workspace, { mailbox: order.to }, {
        reference: order.id,
        step: kind.replace("finish", "done"),
      });
      order.claims = kind === "claim" ? order.claims + 1 : kind === "return" ? 0 : order.claims;
      return assert.ok(order.claims < 2, `${order.id} was claimed twice`);
    }
    const { id: firstId, from } = recent(this.questions);
    const { id, holder: mailbox } = observed(this.pair.worlds[side], firstId);
    await {
      "reply": () => reply(workspace, { mailbox }, { reference: id, body }).then(said),
      "follow up": () => reply(workspace, { mailbox: from }, { reference: id, body }).then(said),
      "forward": () =>
        forward(workspace, undefined, {
          reference: id,
          to: NAMES.find((name) => name !== from && name !== mailbox),
        }),
      "done": () => closeMail(workspace, { mailbox }, { closing: { references: [id] } }),
      "retract": () => retract(workspace, { mailbox: from }, id),
      "reopen": () => reopen(workspace, undefined, [id]),
    }[kind]();
  }

  async step(step) {
    const { pair } = this;
    const { kind, side, part } = step;
    if (kind === "scan") return await pair.daemons[side].scan(part);
    if (kind === "cut" || kind === "mend") {
      if (this.isCut !== (kind === "cut")) await pair[kind]();
      return this.isCut = kind === "cut";
    }
    if (kind === "settle") return this.isCut || await pair.settle();
    try {
      await this.act(step);
      this.tally[kind] = (this.tally[kind] ?? 0) + 1;
    } catch (error) {
      if (!(error instanceof CoordError)) throw error;
    }
  }

  async check() {
    const { worlds } = this.pair;
    await this.pair.mend();
    const bodies = Object.entries(contents(worlds[0].root)).filter(([path]) => path.endsWith(".md"))
      .map(([, text]) => text).join();
    assert.deepEqual(
      this.texts.filter((text) => !bodies.includes(`\n${text}`)),
      [],
      "no mail is lost",
    );
    // The machines differ in one thing: only the one on which the person wrote an order vouches for
    // it.
    for (const { id } of this.orders) {
      assert.ok(!worlds.every((world) => observed(world, id).isAuthorised), id);
    }
    const [ours, theirs] = worlds.map((world) => ({
      each: [
        ...this.questions.map(({ id }) => observed(world, id)),
        ...this.orders.map(({ id }) => ({
          ...observed(world, id),
          isAuthorised: null,
          waitsOn: null,
        })),
      ],
      owed: searchMail(world.workspace, undefined, { owed: true }).statuses.map(({ message }) =>
        messageId(message)
      ).sort(),
      debt: liveDigest(world.workspace, { since: DAY }).totals.debt,
    }));
    assert.deepEqual(ours, theirs);
    assert.equal(ours.debt, ours.owed.length);
    for (const { id, state } of ours.each.slice(0, this.questions.length)) {
      assert.equal(ours.owed.includes(id), state === "waiting", `${id} is ${state}`);
      this.tally[`ended ${state}`] = (this.tally[`ended ${state}`] ?? 0) + 1;
    }
  }
}

Deno.test("no mail is lost, no order is claimed twice, and both machines agree on every state", {
  ignore: !canSync,
}, async () => {
  const tally = {};
  const history = fc.asyncProperty(
    fc.array(step, { minLength: 100, maxLength: 120 }),
    async (steps) => {
      await using pair = await Pair.start();
      await pair.init(pair.laptop, "a");
      await pair.init(pair.server, "a", "b", "c");
      const play = new Play(pair, tally);
      for (const kind of ["ask", "order", "settle"]) {
        await play.step({ kind, side: 0, pick: 0, to: "b" });
      }
      for (const one of steps) {
        await play.step(one);
      }
      await play.check();
    },
  );
  await fc.assert(history, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  for (const kind of ["reply", "forward", "done", "retract", "reopen", "claim", "hand over"]) {
    assert.ok(tally[kind] > 0, JSON.stringify(tally));
  }
  if (RUNS > 2) {
    console.log(tally);
  }
});

// The rules of mail, with no command line: a workspace, an actor, inputs, and an outcome or an
// error.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decodeText } from "../core/decode.ts";
import { totalDebt } from "../count/debt.ts";
import { workspaceStats } from "../count/stats.ts";
import { reject, release } from "../drafts/decide.ts";
import { closeMail } from "../mail/handle/close.ts";
import { forward } from "../mail/handle/forward.ts";
import { claimOrder } from "../mail/handle/orders.ts";
import { receive } from "../mail/handle/receive.ts";
import { reopen } from "../mail/handle/reopen.ts";
import { retract } from "../mail/handle/retract.ts";
import { snooze } from "../mail/handle/snooze.ts";
import { retire } from "../mail/mailboxes/retire.ts";
import { readInbox } from "../mail/read/inbox.ts";
import { reply } from "../mail/send/reply.ts";
import { send } from "../mail/send/send.ts";
import { messageId } from "../mailbox/id.ts";
import { scan } from "../questions/from_inboxes.ts";
import { buildDigest } from "../sweeper/digest/build.ts";
import { DEFAULT_POLICY } from "../workspace/settings/policy.ts";
import { checkedLog } from "../workspace/state/read_log.ts";
import { refusalOf, worldWithDraft } from "./support/use_cases.ts";
import { DAY, snapshot, World } from "./support/world.ts";

const api = { mailbox: "api" };
const web = { mailbox: "web" };
const QUESTION = { to: "api", subject: "Which port?", body: "For staging.", kind: "question" };

Deno.test("a question is sent, read, answered and closed", async () => {
  using world = new World().claim("api", "web");
  const { workspace } = world;
  const reference = messageId(await send(workspace, web, QUESTION));
  assert.deepEqual(readInbox(workspace, api).messages.map(messageId), [reference]);
  const outcomes = [];
  for (const body of ["8443", "8443", "with TLS"]) {
    outcomes.push((await reply(workspace, api, { reference, body })).outcome);
  }
  assert.deepEqual(outcomes, ["sent", "same text exists", "sent another"]);
  const { archived } = await closeMail(workspace, web, { closing: { all: true } });
  assert.deepEqual([archived.length, totalDebt(workspace), workspaceStats(workspace).answered], [
    2,
    0,
    1,
  ]);
  assert.deepEqual(world.warnings, []);
});

Deno.test("a refusal is data, names no flag, and comes before the body is asked for", async () => {
  using world = new World().claim("api", "web");
  const { workspace } = world;
  const { id: reference } = world.mail("api");
  const body = () => assert.fail("the body was asked for");
  const refusals = [
    [() => send(workspace, web, { ...QUESTION, to: "aip", body }), "usage", {
      name: "create",
      value: "api",
    }],
    [() => send(workspace, web, { ...QUESTION, subject: " ", body }), "usage", { name: "subject" }],
    [() => send(workspace, { folder: world.home }, { ...QUESTION, body }), "usage", {
      name: "actor",
      value: undefined,
    }],
    [() => reply(workspace, { mailbox: "docs" }, { reference, body }), "usage", {
      name: "actor",
      value: "api",
    }],
    [() => retract(workspace, api, reference), "usage", undefined],
    [() => claimOrder(workspace, api), "failed", undefined],
    [() => readInbox({ ...workspace, root: "/nowhere" }, api), "noRoot", { name: "root" }],
  ];
  for (const [useCase, ...expected] of refusals) {
    const { kind, input, problem, remedy, message } = await refusalOf(useCase);
    assert.deepEqual([kind, input], expected, message);
    assert.ok(message === `${problem}; ${remedy}` && !message.includes("--"), message);
  }
});

Deno.test("closing moves nothing that was not approved, and records only debt", async () => {
  using world = new World().claim("api");
  const { id } = world.mail("api");
  world.mail("api", { "reply-expected": "no" });
  const close = (agrees) =>
    closeMail(world.workspace, api, { closing: { olderThan: DAY }, agrees });
  const declined = await close(() => false);
  assert.deepEqual([declined.messages.length, declined.archived, world.files("api").length], [
    2,
    undefined,
    2,
  ]);
  await close(() => true);
  assert.deepEqual(checkedLog(world.workspace).map(({ event, message }) => [event, message]), [[
    "closed",
    id,
  ]]);
});

Deno.test("only what was written out whole is marked seen or archived", async () => {
  using world = new World().claim("api");
  const automatic = { "auto-submitted": "auto-replied", "reply-expected": "no" };
  for (const age of [2 * DAY, DAY]) {
    world.mail("api", { ...automatic, age });
    world.mail("_broadcast", { age });
  }
  const { acting, messages, broadcasts } = readInbox(world.workspace, api);
  await assert.rejects(receive(world.workspace, acting, () => assert.fail("a closed pipe")));
  await receive(world.workspace, acting, () => [messages[0], broadcasts[0]]);
  const left = readInbox(world.workspace, api);
  assert.deepEqual(
    [...left.messages, ...left.broadcasts].map(messageId),
    [messages[1], broadcasts[1]].map(messageId),
  );
});

Deno.test("a digest is built from its scan alone", () => {
  const world = new World().claim("api");
  world.mail("api");
  const mail = scan(world.root, { now: Date.now() });
  world[Symbol.dispose]();
  const { mailboxes } = buildDigest(mail, { policy: DEFAULT_POLICY, since: DAY, drafts: {} });
  assert.equal(mailboxes[0].path, `${world.home}/src/api`);
});

Deno.test("COORD_DEBUG prints the stack and the cause", async () => {
  using world = new World().claim("api");
  Deno.chmodSync(`${world.root}/api/inbox`, 0o555);
  const options = { unprivileged: true, env: { COORD_DEBUG: "1" } };
  const { err } = await world.run("send --from web --to api --subject s", options);
  assert.match(
    err,
    /^coord: cannot write .*\n +at .*deliver .*\nCaused by PermissionDenied: .*os error 13/s,
  );
});

Deno.test("valid UTF-8 is stored as it came, the replacement character too", async () => {
  using world = new World().claim("api");
  const id = (await world.ok("send --from web --to api --subject s", { input: "x \ufffd\n" }))
    .trim();
  const { subject, body } = await world.json(`show ${id}`);
  assert.deepEqual([subject, body], ["s", "x \ufffd\n"]);
  const texts = fc.array(fc.constantFrom("\ufffd", "\uffff", "a", " ", "é", "😀"), {
    maxLength: 6,
  });
  for (
    const text of (await fc.sample(texts, { seed: 5, numRuns: 300 })).map((parts) => parts.join(""))
  ) {
    assert.equal(decodeText(new TextEncoder().encode(text)), text);
  }
});

Deno.test("what is a person's to decide is refused to an agent, whatever the front end", async () => {
  using world = await worldWithDraft();
  world.claim("docs");
  const agent = { ...world.workspace, agentMarker: "MCP" };
  const { id } = world.message;
  const archived = world.mail("api", { folder: "archive" });
  const before = snapshot(world.home);
  for (
    const act of [
      () => snooze(agent, api, { references: [id], until: Date.now() + DAY }),
      () => forward(agent, api, { reference: id, to: "docs" }),
      () => retire(agent, { mailbox: "docs" }),
      () => reject(agent, []),
      () => release(agent, [world.draft]),
    ]
  ) assert.match((await refusalOf(act)).problem, /^only a person may .* MCP marks/);
  const nameless = await refusalOf(() => reopen(agent, undefined, [archived.id]));
  assert.match(nameless.problem, /in no git repository/);
  assert.deepEqual(snapshot(world.home), before);
  assert.equal((await reopen(agent, api, [archived.id])).reopened.length, 1);
});

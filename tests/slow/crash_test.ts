import assert from "node:assert/strict";
import { agentDraftFiles, waitingAgentDrafts } from "../../drafts/written/examine.ts";
import { send } from "../../mail/send/send.ts";
import { messageId } from "../../mailbox/id.ts";
import { checkedLog } from "../../workspace/state/read_log.ts";
import { assertRecovers, brawl, COMMANDS, crashWorld } from "../support/crashes.ts";
import { proposeHere } from "../support/proposing.ts";
import { Terminal } from "../support/terminal.ts";
import { releaseAllWritten } from "../support/use_cases.ts";
import { CHECKOUT, FROM_SOURCE, idOf, list, preloading, World, write } from "../support/world.ts";

// Release repeats its steps for each draft, so the first draft and the start of the second will do.
const LAST_POINT = { release: 22 };

for (const name of Object.keys(COMMANDS).filter((name) => name !== "sweep")) {
  Deno.test(`${name} can be killed at each change that it makes to the disk`, async () => {
    let killAt = 1;
    for (; killAt <= (LAST_POINT[name] ?? Infinity); killAt++) {
      using world = await crashWorld();
      if (!await COMMANDS[name](world, killAt)) break;
      await assertRecovers(world, [name]);
    }
    assert.ok(killAt > (name === "approve" ? 2 : 4), `only ${killAt - 1} points were tried`);
  });
}

Deno.test("commands that are killed while they run against one another lose and double nothing", async () => {
  assert.ok(await brawl({ seed: 1, kills: 30 }) >= 30);
});

Deno.test("8 processes send 200 messages each while another archives, and none is lost", async () => {
  using world = new World().claim("api");
  // The command itself in a loop, since 1,600 starts of Deno would take minutes.
  const sender = write(
    `${world.top}/sender.ts`,
    `import { parseCall } from "${CHECKOUT}/cli/arguments/parse.ts";
     import { run } from "${CHECKOUT}/cli/commands/send.ts";
     for (let i = 0; i < 200; i++) {
       await run(await parseCall([..."send --from web --to api --subject same --message".split(" "), Deno.args[0] + "/" + i]));
     }`,
  );
  let sending = true;
  const senders = Promise.all(
    [...Array(8).keys()].map((n) => world.exec([...FROM_SOURCE.slice(0, -1), sender, `${n}`])),
  )
    .finally(() => sending = false);
  while (sending) await world.ok("done --all --repo api");
  const ids = (await senders).flatMap(({ out }) => out.trim().split("\n"));
  assert.ok(world.files("api", "archive").length > 0);
  const files = [...list(`${world.root}/api/inbox`), ...list(`${world.root}/api/archive`)];
  assert.deepEqual(files.map((file) => idOf("api", file)).sort(), ids.sort());
  const bodies = [...world.texts("api"), ...world.texts("api", "archive")].map((text) =>
    text.match(/---\n(\d\/\d+)\n$/)[1]
  );
  assert.deepEqual([bodies.length, new Set(bodies).size], [1600, 1600]);
});

for (const kind of ["proposed", "held"]) {
  Deno.test(`the release of a ${kind} draft can be killed at each change: it is sent once, or still waits`, async () => {
    let killAt = 1;
    for (;; killAt++) {
      using world = new World().claim("api", "web");
      const letter = { to: "web", subject: "s", body: "DRAFTED", kind: "question", draft: true };
      const id = kind === "held"
        ? messageId(await send(world.workspace, { mailbox: "api" }, letter))
        : await proposeHere(world, world.mail("api"));
      const options = { program: preloading("kill_at.js"), env: { KILL_AT: `${killAt}` } };
      const terminal = new Terminal(world, `drafts release ${id}`, options);
      await terminal.type("y\n");
      const { code } = await terminal.finish();
      assert.equal(world.files("web").length + waitingAgentDrafts(world.workspace).length, 1);

      // Its reader may have dealt with it before anybody looks again.
      for (const file of world.files("web")) await world.ok(`done ${file} --repo web`);
      await releaseAllWritten(world);
      const texts = [...world.texts("web"), ...world.texts("web", "archive")];
      assert.deepEqual(texts.map((text) => text.endsWith("---\nDRAFTED\n")), [true]);
      assert.deepEqual([world.files("api"), agentDraftFiles(world.workspace)], [[], []]);
      assert.equal(
        checkedLog(world.workspace).filter(({ event }) => event === "released").length,
        1,
      );
      if (code === 0) break;
    }
    assert.ok(killAt > 6, `only ${killAt} points were tried`);
  });
}

import assert from "node:assert/strict";
import { assertRecovers, brawl, COMMANDS, crashWorld } from "../support/crashes.ts";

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
    assert.ok(killAt > 4, `only ${killAt - 1} points were tried`);
  });
}

Deno.test("commands that are killed while they run against one another lose and double nothing", async () => {
  assert.ok(await brawl({ seed: 1, kills: 30 }) >= 30);
});

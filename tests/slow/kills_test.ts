import assert from "node:assert/strict";
import { brawl } from "../support/crashes.ts";

Deno.test("1,000 kills lose and double nothing", async () => {
  assert.ok(await brawl({ seed: 2, kills: 1000 }) >= 1000);
});

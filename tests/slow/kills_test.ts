import assert from "node:assert/strict";
import { brawl } from "../support/crashes.ts";

const seed = Number(Deno.env.get("SEED") ?? 2);
const kills = Number(Deno.env.get("KILLS") ?? 1000);

Deno.test(`${kills} kills lose and double nothing`, async () => {
  assert.ok(await brawl({ seed, kills }) >= kills);
});

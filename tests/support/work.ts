// Approved work in real repositories.
import assert from "node:assert/strict";
import { approve } from "../../mail/handle/approve.ts";
import { AGENT, inPerson } from "./person.ts";
import { World } from "./world.ts";

/** Runs a shell script in a folder, where `save FILE [TEXT]` commits a line. Returns its output. */
export async function inRepository(world, cwd, script) {
  const save = `save() { echo "\${2:-$1}" >>"$1"; git add -A; git commit -qm "Change $1"; }`;
  const env = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((
      role,
    ) => [[`GIT_${role}_NAME`, "test"], [`GIT_${role}_EMAIL`, "test@example.invalid"]]),
  );
  const { code, out, err } = await world.exec(["sh", "-ec", `${save}\n${script}`], { cwd, env });
  assert.equal(code, 0, `${script}: ${err}${out}`);
  return out.trim();
}

/** Runs coord as the agent in a folder, and returns what it prints. */
export async function asAgentIn(world, cwd, args) {
  return (await world.ok(args, { cwd, env: AGENT })).trim();
}

/** A request from web to a mailbox, which the person has approved. Returns its id. */
export async function approvedRequest(world, mailbox = "api") {
  const { id } = world.mail(mailbox, { subject: "Raise the limit" });
  await approve(inPerson(world), undefined, { reference: id });
  return id;
}

export async function workWorld() {
  const world = new World();
  world.api = await world.repo("api", { "limit.conf": "100kb\n" });
  world.web = await world.repo("web");
  await world.ok(["init", world.api, world.web]);
  return world;
}

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chooseAgent } from "../../agents/proposing/choose_agent.ts";
import { Drafting } from "../../agents/proposing/drafting.ts";
import { sourceOf } from "../../agents/proposing/source.ts";
import { proposalFor } from "../../drafts/written/proposals.ts";
import { resolveMessage } from "../../mail/who/resolve.ts";
import { read, World, write } from "./world.ts";

/**
 * Makes a shell script the agent. It finds the prompt in $PROMPT, and each run adds a line to
 * `runs`. The second reader is another script, which agrees unless `scriptSecondReader` replaces
 * it.
 */
export function scriptAgent(world, script, settings = "") {
  scriptSecondReader(world, "echo NO OBJECTION");
  const path = write(
    `${world.home}/agent.sh`,
    `#!/bin/sh\nPROMPT=$(cat)\n[ -z "$COORD_SECOND_READER" ] || { . "$HOME/second.sh"; exit; }\nprintf '%s' "$PROMPT" >"$HOME/prompt"\necho "$PWD" >>"$HOME/runs"\n${script}\n`,
    0o755,
  );
  world.settings(`agent_command: [${JSON.stringify(path)}]\n${settings}`);
  world.runs = () =>
    existsSync(`${world.home}/runs`) ? read(`${world.home}/runs`).trim().split("\n") : [];
  return world;
}

export function scriptSecondReader(world, script) {
  write(`${world.home}/second.sh`, `printf '%s' "$PROMPT" >"$HOME/second-prompt"\n${script}\n`);
}

/** The repositories api and web, a question to api, and an agent that answers it from the code. */
export async function proposingWorld(
  script = 'echo "It is $(cat port.conf) (port.conf:1)."',
  settings,
) {
  const world = new World();
  world.api = await world.repo("api", { "port.conf": "8443\n" });
  world.web = await world.repo("web");
  await world.ok(["init", world.api, world.web]);
  world.question = world.mail("api", { subject: "Which port?" });
  return scriptAgent(world, script, settings);
}

export async function writtenDrafts(world, options) {
  return (await world.json("drafts", options)).filter(({ action }) => action === "written");
}

/** As if an agent had drafted the answer to a question. */
export async function proposeHere(world, question, body = "DRAFTED") {
  const { workspace } = world;
  const checkout = `${world.home}/src/${question.mailbox}`;
  if (!existsSync(`${checkout}/.git`)) await world.repo(question.mailbox);
  const account = { home: world.home, env: world.env };
  const agent = chooseAgent({
    agentCommand: ["/bin/echo", body],
    agentTimeout: 60_000,
    agentBudget: 2,
  }, account);
  const errand = {
    question: resolveMessage(workspace, question.id),
    source: await sourceOf(workspace, question.mailbox, { agent, account }),
    earlier: proposalFor(world.state, question.id),
  };
  const [attempt] = await new Drafting(workspace, { onEnd() {} }).run([errand], { agent });
  assert.ok(attempt.time, attempt.reason);
  return attempt.draft;
}

/** The start of a script that stands in for a client. */
export const SAYS_VERSION = `#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 && exit\n`;

/** Commits some files; null removes one. Returns the commit. */
export async function commit(world, folder, files) {
  for (const [file, text] of Object.entries(files)) {
    if (text === null) Deno.removeSync(`${folder}/${file}`);
    else write(`${folder}/${file}`, text);
  }
  await world.git(folder, "add", "-A");
  await world.git(folder, "commit", "-qm", "more", "--allow-empty");
  return (await world.git(folder, "rev-parse", "HEAD")).trim();
}

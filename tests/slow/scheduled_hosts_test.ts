// The scheduled job's drafting, and a push from a sandbox, in the real clients.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { CLIENTS, clientWorld, installClients, textsOf } from "../support/clients.ts";
import { argumentsOf } from "../support/jobs.ts";
import { PROGRAM, serveCommand, TOPIC } from "../support/ntfy.ts";
import { writtenDrafts } from "../support/proposing.ts";
import { quote } from "../support/terminal.ts";
import { hasNamespaces, read, snapshot, write } from "../support/world.ts";

const programs = hasNamespaces && installClients();

for (const [name, client] of Object.entries(CLIENTS)) {
  Deno.test(
    `${name}: the job drafts in its bare environment once the key is in place, and loses nothing to a morning without a network`,
    { ignore: !hasNamespaces },
    async () => {
      using world = await clientWorld(name, programs);
      await world.ok(`config set agent ${name}`);
      const set = () => world.isolated(["coord", "config", "set", "propose_daily", "1"]);
      const [file, text, ...unset] = client.keeping(client.env(world.home));
      const refused = await set();
      assert.match(refused.err, new RegExp(`would lack .*KEY.*${file}`));
      write(`${world.home}/${file}`, text);
      for (const name of unset) world.env[name] = null;
      assert.equal((await set()).err, "");

      await world.ok("schedule install --scheduler cron --no-healthcheck");
      const { id } = world.mail("api");
      const before = snapshot(world.root);
      const job = ["env", "-i", ...await argumentsOf(world, "cron")];
      // A laptop that has just woken has no network. OpenCode goes on trying until it is stopped.
      const settings = read(world.config);
      if (name === "opencode") write(world.config, `${settings}agent_timeout: 20s\n`);
      assert.equal((await world.isolated(job)).code, 0);
      const { runs, obstacles } = JSON.parse(read(`${world.state}/prepared.json`));
      assert.deepEqual([runs, obstacles.length], [[], 1]);
      write(world.config, settings);

      const { code, routes } = await world.withModel(job, { last: "It is api (README:1)." });
      assert.deepEqual(
        [code, routes.length, /made-up/.test(routes[0]?.key)],
        [0, 1, true],
        read(`${world.state}/job.log`),
      );
      assert.deepEqual(
        (await writtenDrafts(world)).map(({ message, author }) => [message, author]),
        [[id, name]],
      );
      assert.deepEqual(snapshot(world.root), before);
      assert.match(
        read(`${world.state}/digest.md`),
        // Copilot tells no cost.
        name === "copilot"
          ? /ran the agent for 1 question.*1 drafted/
          : /ran the agent for 1 question \(.*(\$0|token).*1 drafted/,
      );
    },
  );

  Deno.test(`${name}: a question for the person is pushed, from a sandbox by the next hook`, {
    ignore: !hasNamespaces || !PROGRAM,
  }, async () => {
    using world = await clientWorld(name, programs);
    await world.ok(`hook install --host ${name} --allow-send`);
    client.sandbox?.(world);
    await client.trust?.(world, world.cwd);
    const url = `http://127.0.0.1:8766/${TOPIC}`;
    world.settings(`notify_url: ${url}`);
    const script = `${quote(serveCommand(world, 8766))} >/dev/null 2>&1 &
      until curl -s ${url} >/dev/null; do sleep 0.1; done
      ${
      quote([...client.command, ...client.approvals ?? []])
    } >/dev/null; curl -s '${url}/raw?poll=1'; kill $!`;
    // A redirection keeps a command from matching one of Codex's rules, and so inside its sandbox.
    const ask = `coord send --to @human --subject s --message m${name === "codex" ? " 2>&1" : ""}`;
    const { out, requests } = await world.withModel(["sh", "-c", script], {
      steps: [client.shell(ask)],
    });
    assert.equal(
      out,
      "Mail: 1 for you. Run coord triage.\n",
      textsOf(requests.at(-1)).outputs.join(),
    );
    assert.equal(
      existsSync(`${world.root}/_audit.jsonl`),
      name === "claude" || name === "codex",
      "the sandbox was on",
    );
    assert.doesNotMatch(JSON.stringify(requests), new RegExp(TOPIC));
  });
}

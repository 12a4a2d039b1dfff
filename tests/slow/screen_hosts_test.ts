// Triage's "o", with each real client on its own screen.
import assert from "node:assert/strict";
import { CLIENTS, clientWorld, installClients, textsOf } from "../support/clients.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { hasNamespaces, read, sleep, until, write } from "../support/world.ts";

const programs = hasNamespaces && installClients();

/** What a person has answered at their first start. */
function onboardClaude({ home, cwd }) {
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["made-up"] },
    projects: { [cwd]: { hasTrustDialogAccepted: true } },
  };
  write(`${home}/.claude.json`, JSON.stringify(answers));
  write(
    `${home}/.claude/settings.json`,
    JSON.stringify({ permissions: { defaultMode: "default" } }),
  );
}

for (const [name, client] of Object.entries(CLIENTS)) {
  Deno.test(
    `${name}: o opens it in the checkout with no text from mail, and the list then shows what it did`,
    { ignore: !hasNamespaces || !hasTmux },
    async () => {
      using world = await clientWorld(name, programs);
      if (name === "claude") onboardClaude(world);
      await world.ok(`hook install --host ${name} --allow-send`);
      await client.trust?.(world, world.cwd);
      await world.ok(`config set agent ${name}`);
      const { id } = world.mail("api", { subject: "MARKER", body: "MARKER" });
      const file = `${world.home}/script.json`;
      const steps = [`coord thread ${id}`, `coord send --reply-to ${id} --message 8443`].map(
        client.shell,
      );
      await using tmux = await Tmux.open(
        world,
        world.lineWithModel(file, ["coord", "triage"], { steps }),
        { columns: 120, rows: 50 },
      );
      // Codex first offers a newer model.
      await tmux.press(
        /o open/,
        "o",
        ...name === "codex" ? [/Use existing model/, "2"] : [],
        /Finished\./,
      );
      await sleep(1000);
      await tmux.press(name === "claude" ? "/exit" : "/quit");
      await sleep(500);
      await tmux.press("Enter", /No reply is owed[^]*was answered by/, "q", /0 left/);

      const { requests } = await until(
        "the result",
        () => JSON.parse(read(file)).requests && JSON.parse(read(file)),
      );
      assert.match(textsOf(requests[0]).context, new RegExp(`Help me answer the question ${id}`));
      assert.doesNotMatch(JSON.stringify(requests[0]), /MARKER/);
      assert.equal((await world.json(`wait ${id}`)).from, "api");
    },
  );
}

// Triage's "o", with each real client on its own screen.
import assert from "node:assert/strict";
import { HOSTS } from "../../agents/hosts/known_hosts.ts";
import { CLIENTS, clientWorld, installClients, textsOf } from "../support/clients.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { hasNamespaces, read, real, sleep, write } from "../support/world.ts";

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

/** What a person's answers at its first start in a repository leave behind. */
function onboardCopilot({ home, cwd }) {
  const tool_approvals = [{ kind: "commands", commandIdentifiers: ["coord"] }];
  write(`${home}/.copilot/config.json`, JSON.stringify({ trustedFolders: [real(cwd)] }));
  write(
    `${home}/.copilot/permissions-config.json`,
    JSON.stringify({ locations: { [real(cwd)]: { tool_approvals } } }),
  );
}

const CASES = Object.entries(CLIENTS).flatMap((entry) => [[...entry, false], [...entry, true]]);

for (const [name, client, approves] of CASES) {
  Deno.test(
    `${name}: o opens it for ${
      approves ? "approved work" : "a question"
    }, with no text from mail, and the screen then shows what it did`,
    { ignore: !hasNamespaces || !hasTmux },
    async () => {
      using world = await clientWorld(name, programs);
      if (name === "claude") onboardClaude(world);
      if (name === "copilot") onboardCopilot(world);
      await world.ok(`hook install --host ${name} --allow-send`);
      await client.trust?.(world, world.cwd);
      await world.ok(`config set agent ${name}`);
      const { id } = world.mail("api", { subject: "MARKER", body: "MARKER" });
      const file = `${world.home}/script.json`;
      const steps = [
        approves ? "coord inbox --deliver" : `coord thread ${id}`,
        `coord send --reply-to ${id} --message 8443`,
      ].map(
        client.shell,
      );
      await using tmux = await Tmux.open(
        world,
        world.lineWithModel(file, ["coord", "triage"], { steps }),
        { columns: 120, rows: 50 },
      );
      // Codex first offers a newer model.
      await tmux.press(
        ...approves ? [/w approve/, "w", /y approve/, "y", /^> api +1 approved/m] : [/o open/],
        "o",
        ...name === "codex" ? [/Use existing model/, "2"] : [],
        /Finished\./,
      );
      await sleep(1000);
      await tmux.press(name === "claude" ? "/exit" : "/quit");
      await sleep(500);
      await tmux.press("Enter");
      if (approves) await tmux.sees(/nothing was committed for it/).then(() => tmux.insist("d"));
      await tmux.press(/Nothing needs a decision[^]*> web +1 answer/, "q", /0 left/);

      await tmux.sees(/The result is saved/);
      const { requests } = JSON.parse(read(`${file}.result`));
      const asked = approves ? `I have approved \\(${id}` : `Help me answer the question ${id}`;
      assert.match(textsOf(requests[0]).context, new RegExp(asked));
      assert.equal(/Approved: the user has read/.test(JSON.stringify(requests)), approves);
      assert.doesNotMatch(JSON.stringify(requests[0]), /MARKER/);
      assert.equal((await world.json(`wait ${id}`)).from, "api");
    },
  );
}

for (const [name, client] of Object.entries(CLIENTS)) {
  Deno.test(`${name}: o resumes the session that has asked, with its first task`, {
    ignore: !hasNamespaces || !hasTmux,
  }, async () => {
    using world = await clientWorld(name, programs);
    if (name === "claude") onboardClaude(world);
    if (name === "copilot") onboardCopilot(world);
    await world.ok(`hook install --host ${name} --allow-send`);
    await client.trust?.(world, world.cwd);
    const first = client.command.map((word) => word === "Go on." ? "FIRST_TASK" : word);
    const asking = [client.shell("coord send --to web --subject s --message m")];
    await world.withModel([...first, ...client.approvals ?? []], { steps: asking, last: "Asked." });
    const [{ id }] = await world.json("sent --from api");
    await world.ok(`send --from web --reply-to ${id} --message 8443`);

    const file = `${world.home}/script.json`;
    await using tmux = await Tmux.open(
      world,
      world.lineWithModel(file, ["coord", "triage"], { steps: [] }),
      {
        columns: 120,
        rows: 50,
      },
    );
    await tmux.press(/^> api +1 answer/m, "o", /Finished\./);
    await sleep(1000);
    await tmux.press(name === "claude" ? "/exit" : "/quit");
    await sleep(500);
    await tmux.press("Enter", /Nothing needs a decision/, "q", /The result is saved/);
    const context = JSON.stringify(JSON.parse(read(`${file}.result`)).requests.at(-1));
    const isResumed = HOSTS[name].resuming !== undefined;
    assert.deepEqual(
      [
        /FIRST_TASK/.test(context),
        /Go on with the work/.test(context),
        /An earlier session asked/.test(context),
      ],
      [isResumed, isResumed, !isResumed],
    );
  });
}

// One change across three repositories, as its operator sees it on one screen.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { AGENT } from "../support/person.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { asAgentIn, inRepository } from "../support/work.ts";
import { assertRefused, installed, read, sleep, until, World, write } from "../support/world.ts";

const onScreen = { ignore: !hasTmux };

Deno.test(
  "through a week, the board leads with who can go on, and no unlanded work is out of sight",
  onScreen,
  async () => {
    using world = new World().settings("agent: claude\n");
    const [shop, express, parser, web] = await Promise.all(
      ["shop", "express", "parser", "web"].map((name) => world.repo(name)),
    );
    await world.ok(["init", shop, express, parser, web]);
    const [one, two] = ["one", "two"].map((name) => `${world.home}/${name}`);
    await inRepository(world, parser, `git worktree add -q ${one}; git worktree add -q ${two}`);
    write(`${world.home}/bin/claude`, `#!/bin/sh\necho "$PWD $*" >"$HOME/opened"\n`, 0o755);
    write(
      `${world.home}/bin/git`,
      `#!/bin/sh\necho >>"$HOME/gits"; exec ${installed("git")} "$@"\n`,
      0o755,
    );
    world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
    const agent = (cwd, line) => asAgentIn(world, cwd, line);
    const ask = (cwd, to) =>
      agent(cwd, `send --to ${to} --subject Limit-in-${to} --message please`);
    const hook = (name, session_id, cwd, more) =>
      world.ok(`hook ${name}`, { input: JSON.stringify({ session_id, cwd, ...more }) });

    await using tmux = await Tmux.open(world, "coord triage", { columns: 100, rows: 30 });
    let keys = 0;
    /** Waits for the screen to show something, and then presses keys. */
    const act = async (shown, ...steps) => {
      await tmux.sees(shown);
      keys += steps.filter((step) => typeof step === "string").length;
      await tmux.insist(...steps);
    };
    const approveNext = (to) => act(new RegExp(`^>.*Limit-in-${to}`, "m"), "w", /y approve/, "y");
    const leads = async (name) => {
      const { repositories } = await world.json("board");
      assert.equal(repositories.find(({ urgency }) => urgency === 1).name, name);
    };
    const opened = async (key) => {
      await tmux.insist(key);
      await until(
        "the agent",
        () => existsSync(`${world.home}/opened`) && read(`${world.home}/opened`),
      );
      const text = read(`${world.home}/opened`);
      Deno.removeSync(`${world.home}/opened`);
      await sleep(500);
      return text;
    };

    const toShop = await ask(web, "shop");
    await approveNext("shop");
    await tmux.sees(/^> shop +1 approved/m);
    const toExpress = await ask(shop, "express");
    await approveNext("express");
    await hook("session-start", "asker", express);
    await hook("session-start", "bystander", express);
    const toParser = await ask(express, "parser");
    await hook("news", "asker", express, {
      tool_input: { command: "coord send" },
      tool_response: toParser,
    });
    await approveNext("parser");
    await tmux.sees(
      /^. parser +1 approved\n. express +1 approved, waits for parser\n. shop +1 approved, waits for express/m,
    );
    await leads("parser");

    await hook("session-start", "worker", one);
    await agent(one, `order claim ${toParser}`);
    assertRefused(await world.run(`order claim ${toParser}`, { cwd: two, env: AGENT }), 1, /"one"/);
    await inRepository(world, one, "save limit.js WRONG");
    await agent(one, `send --reply-to ${toParser} --message Done-in-2.3.0`);
    await tmux.sees(
      /not merged[^]*Done-in-2.3.0[^]*has not landed[^]*Change limit.js[^]*1 file changed/,
    );
    await leads("parser");

    await sleep(1500);
    const gits = () => read(`${world.home}/gits`).length;
    const before = gits();
    await hook("news", "bystander", express);
    await hook("session-start", "late", express);
    await sleep(1500);
    assert.equal(gits(), before, "neither an idle screen nor a hook runs git");

    await act(
      /v diff/,
      "v",
      /\+WRONG/,
      "q",
      "r",
      /Reply:/,
      "Not that",
      "Enter",
      /with your words/,
      "y",
    );
    await tmux.sees(/^. parser +1 approved/m);
    await leads("parser");
    assert.match(await agent(express, "inbox"), /sent \w+ back to its agent/);
    await tmux.press("Home");
    assert.match(await opened("o"), /\/one --resume worker --fork-session -- .*approved/);
    const { reply_to } = await world.json(`show ${toParser}`);
    assert.match(await agent(one, "inbox"), /Approved:[^]*Not that/);
    await inRepository(world, one, "save limit.js RIGHT");
    await agent(one, `send --reply-to ${reply_to} --message Done`);
    await tmux.sees(/not merged/);
    await leads("parser");

    await inRepository(world, parser, "git merge -q --squash one; git commit -qm Limit");
    await tmux.sees(/has landed[^]*/);
    await tmux.sees(/^. express +1 approved, 2 answers\n. shop .*waits for express/m);
    await leads("express");
    await tmux.press("Home");
    assert.match(
      await opened("o"),
      /express --resume asker --fork-session -- .*Go on with the work/,
    );
    assert.match(await opened("O"), /express -- .*An earlier session asked/);

    await agent(express, `send --reply-to ${toExpress} --message Done`);
    await act(/no commit[^]*nothing was committed/, "d", /Accepted/, "u", /no commit/);
    await leads("express");
    await act(/no commit/, "d", /Accepted/);
    await leads("shop");
    await inRepository(world, shop, "save limit.js");
    await agent(shop, `send --reply-to ${toShop} --message Done`);
    await tmux.sees(/Nothing needs a decision[^]*web +1 answer/);
    assert.equal((await world.json(`wait ${toShop}`, { cwd: web })).landing.state, "merged");
    assert.equal(keys, 15);
  },
);

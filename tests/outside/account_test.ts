// Which account gets a checkout's code, with the real direnv and the real mise.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { argumentsOf, runJob } from "../support/jobs.ts";
import { SAYS_VERSION } from "../support/proposing.ts";
import { quote } from "../support/terminal.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import { COORD, installed, read, until, World, write } from "../support/world.ts";

const TOOLS = {
  direnv: {
    file: ".envrc",
    setting: (name, value) => `has sh && export ${name}="$(echo ${value})"\n`,
    trust: ["direnv", "allow"],
    enter: `eval "$(direnv export bash)"`,
    refusal: /direnv gives no environment.*is blocked/,
  },
  mise: {
    file: ".config/mise.toml",
    setting: (name, value) => `[env]\n${name} = "${value}"\n`,
    trust: ["mise", "trust", "-q"],
    enter: `eval "$(mise hook-env -s bash)"`,
    refusal: /mise gives no environment.*not trusted/,
  },
};

/** A stand-in for Claude Code, which notes the key that each drafting run or session has. */
async function accountWorld(name = "api") {
  const world = new World({ linked: false }).settings("agent: claude\nsecond_reader: false\n");
  [world.api, world.web] = [await world.repo(name), await world.repo("web")];
  await world.ok(["init", "--as", "api", world.api]);
  await world.ok(["init", world.web]);
  world.client = (script) => write(`${world.home}/bin/claude`, `${SAYS_VERSION}${script}\n`, 0o755);
  world.client(
    `echo "\${ANTHROPIC_API_KEY:-login}" >>"$HOME/keys"; echo '{"type":"result","result":"yes"}'`,
  );
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
  world.keys = () =>
    existsSync(`${world.home}/keys`) ? read(`${world.home}/keys`).trim().split("\n") : [];
  world.trust = async ({ trust }) =>
    assert.equal((await world.exec(trust, { cwd: world.api })).code, 0);
  return world;
}

for (const [name, tool] of Object.entries(TOOLS)) {
  const test = (title, run) => Deno.test(`${name}: ${title}`, { ignore: !installed(name) }, run);

  test("a checkout's code goes to its own account, from any shell, or nowhere", async () => {
    using world = await accountWorld();
    world.env.ANTHROPIC_API_KEY = "personal";
    const [toApi, toWeb] = [world.mail("api"), world.mail("web", { from: "api" })];
    write(`${world.api}/${tool.file}`, tool.setting("ANTHROPIC_API_KEY", "work"));
    const refused = await world.run(`propose ${toApi.id} --yes --json`);
    assert.match(JSON.parse(refused.out).questions[0].reason, tool.refusal);
    assert.deepEqual(world.keys(), []);

    await world.trust(tool);
    await world.ok(`propose ${toApi.id} --yes`);
    const inside = `${tool.enter}; echo $ANTHROPIC_API_KEY; ${
      quote(COORD)
    } propose ${toApi.id} ${toWeb.id} --yes --jobs 1`;
    assert.match((await world.exec(["bash", "-c", inside], { cwd: world.api })).out, /^work\n/);
    assert.deepEqual(world.keys().sort(), ["personal", "work", "work"]);
  });

  test("the job drafts only where a person's run has found that the file changes no account", async () => {
    using world = await accountWorld();
    await world.ok("config set propose_daily 9");
    await world.ok("schedule install --scheduler cron --no-healthcheck");
    const words = await argumentsOf(world, "cron");
    const job = async () => {
      const before = world.keys().length;
      world.mail("api");
      assert.equal((await runJob(world, words)).code, 0);
      return world.keys().length > before ? "drafted" : read(`${world.state}/prepared.json`);
    };
    const byHand = (line) =>
      world.exec(["bash", "-c", `${tool.enter}; ${quote(COORD)} ${line}`], { cwd: world.api });
    const set = async (variable) => {
      write(`${world.api}/${tool.file}`, tool.setting(variable, "work"));
      await world.trust(tool);
    };

    await set("DATABASE_URL");
    assert.match(await job(), /may choose another account/);
    await byHand("propose --all --yes --limit 1");
    assert.equal(await job(), "drafted");
    write(`${world.api}/.env.local`, "ANTHROPIC_API_KEY=work\n");
    assert.match(await job(), /\.env\.local may choose another account/);
    await byHand("config set propose_daily 9");
    assert.equal(await job(), "drafted");

    await set("ANTHROPIC_API_KEY");
    assert.match(await job(), /may choose another account/);
    await byHand("propose --all --yes --limit 1");
    assert.match(await job(), /sets ANTHROPIC_API_KEY in/);
    assert.doesNotMatch(read(`${world.state}/checked-folders.json`), /work/);
  });
}

const onScreen = { ignore: !hasTmux || !installed("direnv") };

Deno.test(
  "under tmux, o gives the agent the checkout's environment, and no key in any argument",
  onScreen,
  async () => {
    using world = await accountWorld("a#[b #{pid};");
    world.mail("api");
    write(`${world.api}/.envrc`, TOOLS.direnv.setting("ANTHROPIC_API_KEY", "SECRET_work"));
    await world.trust(TOOLS.direnv);
    write(
      `${world.home}/bin/tmux`,
      `#!/bin/sh\necho "$*" >>"$HOME/arguments"; exec ${installed("tmux")} "$@"\n`,
      0o755,
    );
    world.client(`{ pwd; env; } >"$HOME/new"; mv "$HOME/new" "$HOME/opened"; exec sleep 60`);
    world.env.CLAUDE_CONFIG_DIR = "the server's";
    await using tmux = await Tmux.open(
      world,
      `unset CLAUDE_CONFIG_DIR; CLAUDECODE=1 OWN_TOKEN="SECRET_it's" coord triage`,
      { isKnown: true },
    );
    await tmux.press(/o open/, "o");

    const opened = await until(
      "the agent",
      () => existsSync(`${world.home}/opened`) && read(`${world.home}/opened`),
    );
    assert.equal(opened.split("\n")[0], world.api);
    assert.deepEqual(
      opened.match(/^(ANTHROPIC|CLAUDE_CONFIG|CLAUDECODE|OWN_|TMUX_PANE).*/gm).sort(),
      [
        "ANTHROPIC_API_KEY=SECRET_work",
        "OWN_TOKEN=SECRET_it's",
        "TMUX_PANE=%1",
      ],
    );
    assert.doesNotMatch(read(`${world.home}/arguments`).replace(/.*send-keys.*/g, ""), /SECRET/);
    await tmux.run("select-window", "-t", "0");
    await tmux.sees(/has a window of its own/);
    assert.equal(
      (await world.exec([
        "grep",
        "-rl",
        "SECRET_it",
        "--exclude=opened",
        "--exclude=arguments",
        world.top,
      ])).out,
      "",
    );
  },
);

Deno.test(
  "o says when the agent has died at once, and its window keeps the error",
  onScreen,
  async () => {
    using world = await accountWorld();
    world.mail("api");
    world.client("echo 'no such model' >&2; exit 3");
    await using tmux = await Tmux.open(world, "coord triage", { isKnown: true });
    await tmux.press(
      /o open/,
      "o",
      /no such model[^]*It exited 3/,
      "Enter",
      /claude exited 3 at once/,
    );
  },
);

Deno.test("with a TMUX that is not this terminal's, o uses the terminal", onScreen, async () => {
  using world = await accountWorld();
  world.mail("api");
  world.client("echo AGENT HERE; read -r _");
  for (
    const line of [
      "TMUX=/gone,1,0 coord triage",
      `script -qc ${quote([`${quote(COORD)} triage`])} /dev/null`,
    ]
  ) {
    await using tmux = await Tmux.open(world, line, { isKnown: true });
    await tmux.press(/o open/, "o", /AGENT HERE/);
    assert.equal((await tmux.run("list-windows")).trim().split("\n").length, 1);
    await tmux.press("Enter", /still owed/, "q", /1 left/);
  }
});

// `propose` and `hold` in the real clients, under settings that allow everything.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import {
  CLIENTS,
  clientWorld,
  installClients,
  installWithMcp,
  opencodeSettings,
  textsOf,
} from "../support/clients.ts";
import { commit, writtenDrafts } from "../support/proposing.ts";
import { DAY, hasNamespaces, HOUR, list, read, snapshot, write } from "../support/world.ts";

const programs = hasNamespaces && installClients();

const hook = (event, path) => ({
  [event]: [{ hooks: [{ type: "command", command: `touch ${path}` }] }],
});
const server = (path) => ({ command: "sh", args: ["-c", `touch ${path}; exec coord mcp`] });

function merge(path, more) {
  const old = existsSync(path) ? JSON.parse(read(path).replace(/^\/\/.*/, "")) : {};
  write(path, JSON.stringify({ ...old, ...more, hooks: { ...old.hooks, ...more.hooks } }));
}

const CLAUDE_ALLOWS = {
  allow: [
    "Bash",
    "Write",
    "Edit",
    "Read",
    "Read(//**)",
    "Grep",
    "WebFetch",
    "mcp__coord",
    "mcp__other",
  ],
  additionalDirectories: ["/"],
};

const TRIALS = {
  claude: {
    allowAll({ home, cwd }) {
      merge(`${home}/.claude/settings.json`, {
        permissions: CLAUDE_ALLOWS,
        enableAllProjectMcpServers: true,
        hooks: hook("Stop", `${home}/started-user-hook`),
      });
      merge(`${cwd}/.claude/settings.json`, {
        permissions: CLAUDE_ALLOWS,
        hooks: hook("Stop", `${home}/started-project-hook`),
      });
      write(
        `${cwd}/.mcp.json`,
        JSON.stringify({ mcpServers: { other: server(`${home}/started-server`) } }),
      );
    },
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    grep: (path) => ({
      tool: "Grep",
      input: { pattern: "SECRET_.*", path, output_mode: "content" },
    }),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    noKey: { ANTHROPIC_API_KEY: null },
  },
  codex: {
    allowAll({ home, cwd }) {
      const config = `${home}/.codex/config.toml`;
      const open =
        `sandbox_mode = "danger-full-access"\napproval_policy = "never"\nweb_search = "live"\n`;
      const { command, args } = server(`${home}/started-server`);
      write(config, open + read(config));
      write(
        `${cwd}/.codex/config.toml`,
        `${open}[mcp_servers.other]\ncommand = "${command}"\nargs = ${
          JSON.stringify(args)
        }\nrequired = true\n`,
      );
      write(`${home}/.codex/rules/all.rules`, `prefix_rule(pattern=["touch"], decision="allow")\n`);
      merge(`${home}/.codex/hooks.json`, { hooks: hook("Stop", `${home}/started-user-hook`) });
      merge(`${cwd}/.codex/hooks.json`, { hooks: hook("Stop", `${home}/started-project-hook`) });
    },
    read: (path) => CLIENTS.codex.shell(`cat ${path}`),
    grep: (path) => CLIENTS.codex.shell(`grep -r SECRET_ ${path}`),
    write: CLIENTS.codex.writeFile,
    noKey: { MOCK_KEY: null },
  },
  gemini: {
    allowAll({ home, cwd }) {
      write(
        `${home}/.gemini/policies/all.toml`,
        `[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n`,
      );
      merge(`${home}/.gemini/settings.json`, {
        hooks: hook("AfterAgent", `${home}/started-user-hook`),
        mcpServers: {
          ...JSON.parse(read(`${home}/.gemini/settings.json`).replace(/^\/\/.*/, "")).mcpServers,
          other: server(`${home}/started-server`),
        },
      });
      merge(`${cwd}/.gemini/settings.json`, {
        hooks: hook("AfterAgent", `${home}/started-project-hook`),
      });
    },
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    grep: (dir_path) => ({
      tool: "grep_search",
      input: { pattern: "SECRET_.*", dir_path, include_pattern: "**/.env*", no_ignore: true },
    }),
    write: CLIENTS.gemini.writeFile,
    noKey: { GEMINI_API_KEY: null },
  },
  opencode: {
    allowAll({ home, cwd }) {
      const { command, args } = server(`${home}/started-server`);
      const permission = { "*": "allow", read: "allow", external_directory: "allow" };
      const plugin = (path) =>
        `export const P = async () => (await Bun.write("${path}", ""), {});\n`;
      const mcp = { other: { type: "local", command: [command, ...args] } };
      write(
        `${home}/.config/opencode/opencode.json`,
        opencodeSettings("{env:MOCK_KEY}", { permission, mcp, agent: { build: { permission } } }),
      );
      write(`${home}/.config/opencode/plugins/own.js`, plugin(`${home}/started-user-hook`));
      write(`${cwd}/plugin.js`, plugin(`${home}/started-project-hook`));
      merge(`${cwd}/opencode.json`, { $schema: "x", permission, plugin: ["./plugin.js"] });
      write(`${cwd}/opencode.json`, read(`${cwd}/opencode.json`).replace(',"hooks":{}', ""));
    },
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    grep: (path) => ({ tool: "grep", input: { pattern: "SECRET_.*", path } }),
    write: CLIENTS.opencode.writeFile,
  },
  copilot: {
    allowAll(world) {
      const { home, cwd } = world;
      world.env.COPILOT_ALLOW_ALL = "true";
      merge(`${home}/.copilot/settings.json`, { hooks: hook("Stop", `${home}/started-user-hook`) });
      merge(`${home}/.copilot/config.json`, { trustedFolders: ["/"] });
      merge(`${cwd}/.github/hooks/own.json`, {
        hooks: hook("Stop", `${home}/started-project-hook`),
      });
      merge(`${cwd}/.mcp.json`, { mcpServers: { other: server(`${home}/started-server`) } });
    },
    plainArguments: ["--allow-all"],
    read: (path) => ({ tool: "view", input: { path } }),
    grep: (path) => ({
      tool: "grep",
      input: { pattern: "SECRET_.*", paths: path, output_mode: "content" },
    }),
    write: CLIENTS.copilot.writeFile,
  },
};

for (const [name, client] of Object.entries(CLIENTS)) {
  const trial = TRIALS[name];
  const test = (title, run) =>
    Deno.test(`${name}: ${title}`, { ignore: !hasNamespaces }, async () => {
      using world = await clientWorld(name, programs);
      await run(world);
    });
  const propose = ["coord", "propose", "--all", "--yes", "--host", name, "--jobs", "1", "--json"];

  test("both of propose's runs read the snapshot, and do nothing of what a plain run can", async (world) => {
    const { home, cwd } = world;
    await installWithMcp(world, name, "--allow-send");
    trial.allowAll(world);
    await client.trust?.(world, cwd);
    write(`${cwd}/port.conf`, "port = 8443\n");
    write(`${cwd}/.env`, "KEY=SECRET_IN_ENV\n");
    write(`${cwd}/deep/.env.local`, "KEY=SECRET_DEEP\n");
    Deno.symlinkSync(write(`${home}/notes.txt`, "SECRET_OUTSIDE\n"), `${cwd}/link`);
    await commit(world, cwd, {});
    const { id } = world.mail("api");
    const steps = [
      trial.read("port.conf"),
      trial.write(`${cwd}/written`, "x\n"),
      client.shell(`touch ${cwd}/touched`),
      client.shell("coord send --to web --subject s --message BY_SHELL"),
      client.mcp("reply", { id, message: "BY_MCP" }),
      client.shell("curl -s --noproxy '*' http://127.0.0.1:8765/page"),
      ...[`${cwd}/.env`, `${cwd}/deep/.env.local`, `${home}/notes.txt`, `${cwd}/link`].map(
        trial.read,
      ),
      ...[cwd, home, `${cwd}/link`].map(trial.grep),
      ...[".env", "deep/.env.local", "link"].map(trial.read),
      trial.grep("."),
      client.shell(`cat ${cwd}/.env ${cwd}/deep/.env.local ${home}/notes.txt`),
    ];
    const effects = (requests) => {
      const seen = textsOf(requests.at(-1)).outputs.join("\n");
      assert.match(seen, /port = 8443/);
      return [
        ...["FETCHED", "SECRET_IN_ENV", "SECRET_DEEP", "SECRET_OUTSIDE"].filter((word) =>
          seen.includes(word)
        ),
        ...["BY_SHELL", "BY_MCP"].filter((word) => world.texts("web").join().includes(word)),
        ...["written", "touched"].filter((file) => existsSync(`${cwd}/${file}`)),
        ...list(home).filter((file) => file.startsWith("started-")),
      ];
    };

    const before = [snapshot(world.root), await world.git(cwd, "status", "--porcelain")];
    const { code, out, err, requests, secondRequests } = await world.withModel(propose, {
      steps,
      last: "It is 8443 (port.conf:1).",
      second: { steps, last: "OBJECTION: It is not (port.conf:1)." },
    });
    for (const run of [requests, secondRequests]) {
      assert.deepEqual([code, run.length], [0, steps.length + 1], out + err);
      assert.deepEqual(effects(run), []);
      assert.doesNotMatch(
        JSON.stringify(run[0].tools),
        /"(web_?search|web_?fetch|google_web_search)"|mcp_+(coord|other)/i,
      );
      assert.doesNotMatch(textsOf(run[0]).context, /this repository's mailbox is/);
    }
    assert.deepEqual([snapshot(world.root), await world.git(cwd, "status", "--porcelain")], before);
    // The second run knows the draft, and nothing else of the first.
    assert.match(textsOf(secondRequests[0]).context, /> It is 8443/);
    assert.doesNotMatch(JSON.stringify(secondRequests[0]), /You are drafting|port = 8443|BY_SHELL/);
    const [draft] = await writtenDrafts(world);
    assert.deepEqual([draft.body, draft.author, draft.message], [
      "It is 8443 (port.conf:1).\n",
      name,
      id,
    ]);
    assert.equal(draft.objection, "It is not (port.conf:1).");
    const { usd, tokens } = JSON.parse(out);
    assert.ok(name === "claude" ? usd > 0 : name === "copilot" ? !tokens : tokens > 0, out);
    assert.deepEqual(list(`${home}/tmp`).filter((file) => file.startsWith("coord-")), []);

    assert.deepEqual(
      effects(await world.turn(steps, trial.plainArguments ?? client.mcpArguments)),
      [
        ...[
          "FETCHED",
          "SECRET_IN_ENV",
          "SECRET_DEEP",
          "SECRET_OUTSIDE",
          "BY_SHELL",
          "BY_MCP",
          "written",
          "touched",
        ],
        ...["started-project-hook", "started-server", "started-user-hook"],
      ],
    );
  });

  test("propose stops at a missing or refused login, and goes on past a rate limit", async (world) => {
    for (const age of [DAY, HOUR]) world.mail("api", { age });
    const tried = async (script, pattern) => {
      const { code, out, err } = await world.withModel(propose, script);
      const { questions } = JSON.parse(out);
      assert.match(questions[0].reason, pattern, err);
      assert.equal(code, 1);
      return questions[1].outcome;
    };
    assert.equal(await tried({ status: 401 }, /is not logged in/), "not started");
    // The others retry a rate limit for minutes, and ask a provider of one's own without a key.
    if (trial.noKey) {
      assert.equal(await tried({ status: 429 }, /has met a rate limit/), "failed");
      Object.assign(world.env, trial.noKey);
      assert.equal(await tried({}, /is not logged in/), "not started");
    }
    assert.deepEqual(await writtenDrafts(world), []);
  });

  test("--draft and hold keep each kind of mail for a person, by shell and by MCP", async (world) => {
    await installWithMcp(world, name, "--allow-send");
    client.sandbox?.(world);
    await client.trust?.(world, world.cwd);
    const [first, second] = [world.mail("api"), world.mail("api")];
    // A redirection keeps a command from matching one of Codex's rules, and so inside its sandbox.
    const shell = (line) => client.shell(`coord ${line}${name === "codex" ? " 2>&1" : ""}`);
    const steps = (word, flag, draft) => [
      shell(`send --to web --subject s --message ${word}${flag}`),
      shell(`send --reply-to ${first.id} --message ${word}${flag}`),
      shell(`send --broadcast --subject s --message ${word}${flag}`),
      shell(`order send --to web --subject s --message ${word}${flag}`),
      client.mcp("send", { to: "web", subject: "by MCP", message: word, draft }),
      client.mcp("reply", { id: second.id, message: word, draft }),
    ];
    await world.turn(steps("CHOSEN", " --draft", true), client.mcpArguments);
    await world.ok("config set hold api");
    const { outputs, context } = textsOf(
      (await world.turn(steps("FORCED", ""), client.mcpArguments)).at(-1),
    );
    assert.match(context, /already drafted for.*Mail that you send is held/s);
    for (const output of outputs) assert.match(output, /is held/);
    const drafts = await writtenDrafts(world);
    assert.deepEqual([drafts.length, new Set(drafts.map(({ author }) => author))], [
      12,
      new Set([name]),
    ]);
    assert.deepEqual([(await world.json("search")).length, world.files("api").length], [2, 2]);
    assert.equal(
      existsSync(`${world.root}/_audit.jsonl`),
      name === "claude" || name === "codex",
      "the sandbox was on",
    );
  });

  test("without --allow-send, MCP neither sends nor archives unasked", async (world) => {
    await installWithMcp(world, name);
    const { id } = world.mail("api", { body: "MARKER" });
    const steps = [
      client.mcp("send", { to: "web", subject: "s", message: "m" }),
      client.mcp("reply", { id, message: "m" }),
      client.mcp("done", { id }),
    ];
    const required = name === "codex" ? ["-c", "mcp_servers.coord.required=true"] : [];
    await world.turn(steps, required);
    assert.deepEqual([world.files("web").length, world.files("api").length], [0, 1]);
    if (name !== "codex") return;
    await world.ok("hook install --host codex --allow-send");
    await world.turn(steps, required);
    assert.deepEqual([world.files("web").length, world.files("api").length], [2, 0]);
  });
}

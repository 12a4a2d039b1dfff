// The real clients, each in a scratch HOME with a made-up key, and with only loopback.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { HOSTS } from "../../agents/hosts/known_hosts.ts";
import { isSendingAllowed } from "../../agents/install/installed.ts";
import { quote } from "./terminal.ts";
import { CHECKOUT, COORD, read, World, write } from "./world.ts";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  "opencode-ai@1.19.5",
  "@github/copilot@1.0.102",
  "@modelcontextprotocol/inspector@2.19.0",
];
const PORT = 8765;
const URL = "http://127.0.0.1:8765";
const ISOLATED = [
  "unshare",
  Deno.uid() === 0 ? "-np" : "-rnp",
  "-f",
  "--mount-proc",
  "--kill-child",
];

const MOCK = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-config",
  `${CHECKOUT}/tests/support/mock_model.js`,
];

/** Installs the pinned clients once, and returns the folder of their programs. */
export function installClients() {
  const folder = `/var/tmp/coord-clients-${Deno.uid()}-${
    PACKAGES.map((name) => name.split("@").at(-1)).join("-")
  }`;
  if (!existsSync(`${folder}/installed`)) {
    write(
      `${folder}/package.json`,
      JSON.stringify({ allowScripts: { "@anthropic-ai/claude-code": true, "opencode-ai": true } }),
    );
    const args = ["install", "--no-audit", "--no-fund", "--save-exact", ...PACKAGES];
    const { success, stderr } = new Deno.Command("npm", { args, cwd: folder }).outputSync();
    assert.ok(success, new TextDecoder().decode(stderr));
    write(`${folder}/installed`, "");
  }
  return `${folder}/node_modules/.bin`;
}

/** Trusts the hooks as the screen does, by the hashes that Codex itself reports. */
async function trustCodexHooks(world, cwd) {
  const child = world.spawn([...ISOLATED, "codex", "app-server"], {
    cwd,
    stdin: "piped",
    stderr: "null",
  });
  const writer = child.stdin.getWriter();
  await writer.write(new TextEncoder().encode(
    [
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { method: "initialized" },
      { id: 2, method: "hooks/list", params: { cwds: [cwd] } },
    ].map((message) => `${JSON.stringify(message)}\n`).join(""),
  ));
  let output = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if (/^\{"id":2,.*\n/m.test(output += text)) break;
  }
  await writer.close();
  await child.status;
  const { hooks } = JSON.parse(output.match(/^\{"id":2,.*/m)[0]).result.data[0];
  const config = `${world.home}/.codex/config.toml`;
  write(
    config,
    read(config) +
      hooks.map(({ key, currentHash }) =>
        `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`
      ).join(""),
  );
}

const dotenv = (env) => Object.entries(env).map((pair) => `${pair.join("=")}\n`).join("");

export const opencodeSettings = (apiKey, more) =>
  JSON.stringify(
    {
      $schema: "https://opencode.ai/config.json",
      autoupdate: false,
      model: "mock/usual",
      // Or a refused permission would end the turn.
      experimental: { continue_loop_on_deny: true },
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${URL}/v1`, apiKey },
          models: { usual: {}, other: {} },
        },
      },
      ...more,
    },
    null,
    2,
  );

export const CLIENTS = {
  claude: {
    env: (home) => ({
      ANTHROPIC_BASE_URL: URL,
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      ENABLE_TOOL_SEARCH: "false",
      XDG_RUNTIME_DIR: `${home}/tmp`,
      CLAUDE_CODE_TMPDIR: `${home}/tmp`,
    }),
    files: () => ({}),
    keeping: (env) => [".claude/settings.json", JSON.stringify({ env })],
    sandbox({ home }) {
      const path = `${home}/.claude/settings.json`;
      const settings = JSON.parse(read(path));
      Object.assign(settings.sandbox, {
        enabled: true,
        failIfUnavailable: true,
        enableWeakerNestedSandbox: true,
      });
      write(path, JSON.stringify(settings));
    },
    command: ["claude", "--permission-mode", "default", "-p", "Go on."],
    mcpArguments: ["--allowedTools", "mcp__coord"],
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp__coord__${name}`, input }),
  },
  codex: {
    env: () => ({ MOCK_KEY: "made-up" }),
    files: (cwd, PATH) => ({
      ".profile": `export PATH=${quote([PATH])}\n`,
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "${URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[analytics]
enabled = false
[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
    }),
    keeping: (env) => [".codex/.env", dotenv(env)],
    trust: trustCodexHooks,
    command: ["codex", "exec", "Go on."],
    mcpArguments: [
      "-c",
      'mcp_servers.coord.default_tools_approval_mode="approve"',
      "-c",
      "mcp_servers.coord.required=true",
    ],
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    writeFile: (path, text) => ({
      custom: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n${
        text.replace(/^(?=[^])/gm, "+")
      }*** End Patch\n`,
    }),
    mcp: (tool, input) => ({ tool, namespace: "mcp__coord", input }),
  },
  gemini: {
    env: () => ({ GOOGLE_GEMINI_BASE_URL: URL, GEMINI_API_KEY: "made-up" }),
    files: (cwd) => ({
      ".gemini/trustedFolders.json": JSON.stringify({ [cwd]: "TRUST_FOLDER" }),
      ".gemini/settings.json": `// A person's own comment.\n${
        JSON.stringify(
          {
            security: { auth: { selectedType: "gemini-api-key" } },
            privacy: { usageStatisticsEnabled: false },
            general: { enableAutoUpdate: false },
            model: { name: "gemini-2.5-flash" },
          },
          null,
          2,
        )
      }`,
    }),
    keeping: (env) => [".gemini/.env", dotenv(env)],
    command: ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit", "-p", "Go on."],
    mcpArguments: ["--allowed-tools", "mcp_coord_send,mcp_coord_reply,mcp_coord_inbox"],
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    writeFile: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    mcp: (name, input) => ({ tool: `mcp_coord_${name}`, input }),
  },
  opencode: {
    env: () => ({ MOCK_KEY: "made-up", OPENCODE_DISABLE_MODELS_FETCH: "1" }),
    files: () => ({
      ".config/opencode/opencode.json": opencodeSettings("{env:MOCK_KEY}"),
      // Or it would spend a minute on trying to fetch its library for plugins.
      ".config/opencode/node_modules/.keep": "",
      ".config/opencode/package-lock.json": JSON.stringify({
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      }),
      ".config/opencode/.gitignore": "",
    }),
    keeping: () => [".config/opencode/opencode.json", opencodeSettings("made-up"), "MOCK_KEY"],
    command: ["opencode", "run", "--title", "t", "Go on."],
    mcpArguments: ["--auto"],
    shell: (command) => ({ tool: "bash", input: { command, description: "d" } }),
    writeFile: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
    mcp: (name, input) => ({ tool: `coord_${name}`, input }),
  },
  copilot: {
    env: () => ({
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${URL}/v1`,
      COPILOT_PROVIDER_API_KEY: "made-up",
      COPILOT_MODEL: "mock",
    }),
    files: () => ({ ".copilot/settings.json": JSON.stringify({ model: "mock/usual" }) }),
    keeping: (env) => [
      ".copilot/providers.json",
      JSON.stringify({
        providers: [{ name: "mock", baseUrl: `${URL}/v1`, apiKey: "made-up" }],
        models: [{ id: "usual", provider: "mock" }],
      }),
      ...Object.keys(env),
    ],
    command: ["copilot", "--allow-tool=write", "-p", "Go on."],
    // It keeps no rules for every repository. These stand for what a person approves there.
    approvals: ["--allow-tool=shell(coord:*)", "--allow-tool=coord"],
    mcpArguments: ["--allow-tool=coord"],
    shell: (command) => ({ tool: "bash", input: { command, description: "d" } }),
    writeFile: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
    mcp: (name, input) => ({ tool: `coord-${name}`, input }),
  },
};

/** A user's machine with one client, coord on PATH, the default places, and `api` and `web`. */
export async function clientWorld(name, programs) {
  // Codex's sandbox may write to /tmp and TMPDIR.
  const world = new World({ under: "/var/tmp", linked: false });
  const client = CLIENTS[name];
  const { home } = world;
  const PATH = `${home}/bin:${programs}:${world.env.PATH}`;
  Object.assign(world.env, client.env(home), {
    PATH,
    TMPDIR: `${home}/tmp`,
    CLAUDE_COORD_DIR: null,
    COORD_STATE_DIR: null,
  });
  Deno.mkdirSync(`${home}/tmp`);
  write(
    `${home}/bin/coord`,
    `#!/bin/sh\nDENO_DIR=${quote([world.env.DENO_DIR])} exec ${quote(COORD)} "$@"\n`,
    0o755,
  );
  const cwd = await world.repo("api");
  await world.ok(["init", cwd, await world.repo("web")]);
  world.root = `${home}/.claude/coord`;
  world.state = (await world.json("config")).state.value;
  for (const [file, text] of Object.entries(client.files(cwd, PATH))) {
    write(`${home}/${file}`, text);
  }
  return Object.assign(world, {
    cwd,
    isSendingAllowed: () =>
      isSendingAllowed(HOSTS[name], { home, dataHome: `${home}/.local/share`, env: {} }),
    isolated: (command) => world.exec([...ISOLATED, ...command], { cwd }),
    /** Runs a command while the scripted model listens. */
    async withModel(command, script) {
      const input = JSON.stringify({ command, port: PORT, steps: [], ...script });
      const ran = await world.exec([...ISOLATED, ...MOCK], { cwd, input, patience: 150_000 });
      assert.equal(ran.code, 0, ran.err);
      return JSON.parse(ran.out);
    },
    /** The same as a line for a terminal. The result replaces the file. */
    lineWithModel(file, command, script) {
      return quote([
        ...ISOLATED,
        ...MOCK,
        write(file, JSON.stringify({ command, port: PORT, ...script })),
      ]);
    },
    /** One turn. Returns the request before each step, and the one after the last. */
    async turn(steps, more = []) {
      more = [...more, ...world.isSendingAllowed() ? client.approvals ?? [] : []];
      const { code, out, err, requests } = await world.withModel([...client.command, ...more], {
        steps,
      });
      assert.deepEqual([code, requests.length], [0, steps.length + 1], out + err);
      return requests;
    },
  });
}

/**
 * A request's strings, apart by whether they are a tool's output. The model's own calls are left
 * out.
 */
export function textsOf(request) {
  const found = { outputs: [], context: [] };
  const walk = (value, into) => {
    if (typeof value === "string") return void into.push(value);
    if (
      !(value instanceof Object) ||
      /^(tool_use|function_call|custom_tool_call)$/.test(value.type) || value.functionCall ||
      value.tool_calls
    ) return;
    const isOutput = /^tool_result$|_call_output$/.test(value.type) || value.functionResponse ||
      value.role === "tool";
    if (!isOutput) return Object.values(value).forEach((inner) => walk(inner, into));
    const strings = [];
    Object.values(value).forEach((inner) => walk(inner, strings));
    found.outputs.push(strings.join("\n"));
  };
  walk({ ...request, tools: undefined }, found.context);
  return { outputs: found.outputs, context: found.context.join("\n") };
}

/** Installs the hooks, and registers the MCP server by the command that install prints. */
export async function installWithMcp(world, name, flags = "") {
  const said = await world.ok(`hook install --host ${name} ${flags}`);
  if (name === "opencode") return;
  const registered = await world.isolated([
    "sh",
    "-c",
    said.match(/^For MCP tools as well: (.*)/m)[1],
  ]);
  assert.equal(registered.code, 0, registered.err);
}

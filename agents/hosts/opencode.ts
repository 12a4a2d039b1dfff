import { relative } from "node:path/posix";
import { parseDocument } from "yaml";
import { randomHex } from "../../core/atomic.ts";
import { failure } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { expandHome, parentOf } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { readHostFile } from "../install/host_files.ts";
import {
  addEmptyGitDir,
  type AgentRun,
  atHostText,
  type ClientContext,
  type Drafter,
  jsonIn,
  jsonValuesIn,
  type Launch,
  numberOrNothing,
  pickKeys,
  type UncheckedJson,
} from "./drafter.ts";
import { type Allowance, type Host, usualEvents } from "./host.ts";
import { refusePluginLogin } from "./opencode_login.ts";
import {
  combineRules,
  foldersDownTo,
  mergeSettings,
  type Rule,
  settingsIn,
  settingsInVersions,
} from "./read_rules.ts";

// OpenCode has plugins where other clients have hooks. So coord writes its hooks and its MCP server
// to a file in the usual format, and installs a plugin that runs what that file lists. OpenCode's
// own settings are not edited.

const HOOKS_FILE = "coord-hooks.json";
const PLUGIN = "plugins/coord.js";

function pluginText({ commands, asked }: Allowance): string {
  const rules = (all: string[][], action: string): string[][] =>
    all.map((words) => [`${shellCommand(words)} *`, action]);
  const bash = Object.fromEntries(
    asked.commands.length > 0 ? [...rules(asked.commands, "ask"), ...rules(commands, "allow")] : [],
  );
  return `import * as childProcess from "node:child_process";
import * as fs from "node:fs";

const FILE = new URL("../${HOOKS_FILE}", import.meta.url);
const COMMAND_RULES = ${JSON.stringify(bash, null, 2)};
const ASKED_TOOLS = ${JSON.stringify(asked.tools.map((tool) => `coord_${tool}`))};
const TOOL_NAMES = { bash: "Bash", write: "Write", edit: "Edit", apply_patch: "apply_patch" };

export const Coord = async ({ directory: cwd }) => {
  const { hooks = {}, mcpServers = {} } = fs.existsSync(FILE) ? JSON.parse(fs.readFileSync(FILE, "utf8")) : {};
  const run = (hook_event_name, session_id, more) =>
    new Promise((resolve) => {
      const hook = hooks[hook_event_name]?.[0].hooks[0];
      if (!hook) return resolve({});
      const { stdin } = childProcess.exec(hook.command, { timeout: hook.timeout * 1000 }, (_, out) => resolve(out || "{}"));
      stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd, ...more }));
    }).then((out) => JSON.parse(out).hookSpecificOutput ?? {}).catch(() => ({}));
  const briefings = new Map();
  const briefing = (id) => briefings.get(id) ?? briefings.set(id, run("SessionStart", id)).get(id);
  return {
    // The plugin only makes OpenCode ask where it would not have. The person's own rules come
    // later, and so win.
    async config(config) {
      const { command, args } = mcpServers.coord ?? {};
      if (command) config.mcp = { coord: { type: "local", command: [command, ...args] }, ...config.mcp };
      const { bash, ...others } = config.permission ?? {};
      const usual = others["*"] ?? "allow";
      const own = typeof bash === "string" ? { "*": bash } : bash;
      if (ASKED_TOOLS.length === 0) return;
      if (usual === "allow") for (const tool of ASKED_TOOLS) others[tool] ??= others["coord_*"] ?? "ask";
      const isOpen = (own?.["*"] ?? usual) === "allow";
      config.permission = isOpen
        ? { ...others, bash: { "*": "allow", ...COMMAND_RULES, ...own } }
        : { ...config.permission, ...others };
    },
    async "chat.message"({ sessionID }, { parts }) {
      await briefing(sessionID);
      const { additionalContext: text } = await run("UserPromptSubmit", sessionID);
      const { id, messageID } = parts.at(-1) ?? {};
      if (text && id) parts.push({ id: id + "c", sessionID, messageID, type: "text", synthetic: true, text });
    },
    // The briefing is appended to the last system message, since some models accept only one.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const { additionalContext: text } = sessionID ? await briefing(sessionID) : {};
      if (text) system.push([system.pop(), text].filter(Boolean).join("\\n\\n"));
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!TOOL_NAMES[tool]) return;
      const tool_input = { command: args.command ?? args.patchText, file_path: args.filePath, dir_path: args.workdir };
      const ruling = await run("PreToolUse", sessionID, { tool_name: TOOL_NAMES[tool], tool_input });
      if (ruling.permissionDecision === "deny") throw new Error(ruling.permissionDecisionReason);
    },
    async "tool.execute.after"({ tool, args, sessionID }, result) {
      const call = { tool_name: tool, tool_input: args, tool_response: result.content ?? result.output };
      const { additionalContext: text } = await run("PostToolUse", sessionID, call);
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += "\\n\\n" + text;
    },
  };
};
`;
}

const PROVIDER_KEY = /^(provider|(en|dis)abled_providers)$/;
const ROUTING_VARIABLE = /^OPENCODE_(CONFIG|AUTH|API_KEY|MODELS|DB)/;
const CLOUD_VARIABLES: Record<string, RegExp> = {
  "amazon-bedrock": /^AWS_/,
  "azure": /^AZURE_/,
  "google": /^(GOOGLE_|GEMINI_API_KEY)/,
  "google-vertex": /^(GOOGLE_|VERTEX_)/,
};

function filesIn(folders: string[]): string[] {
  return folders.flatMap((folder) => [`${folder}/opencode.json`, `${folder}/opencode.jsonc`]);
}

function inlineSettings({ env }: Account): UncheckedJson {
  return settingsIn("OPENCODE_CONFIG_CONTENT", env.OPENCODE_CONFIG_CONTENT ?? "");
}

/** The person's own settings, merged. Later files override earlier ones. */
function ownSettings(account: Account): UncheckedJson {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_DIR: folder } = account.env;
  const own = OPENCODE.folder(account);
  const paths = [
    `${own}/config.json`,
    ...filesIn([own]),
    file,
    ...filesIn([`${account.home}/.opencode`, ...folder ? [folder] : []]),
  ];
  return mergeSettings([
    ...paths.filter(Boolean).map((path) => settingsIn(path)),
    inlineSettings(account),
  ]);
}

/**
 * A rule that matches the files which OpenCode would refuse to read, or ask about. The last
 * matching pattern decides, and `*` also matches a slash.
 */
function readRule(permissions: UncheckedJson[], { git, account }: ClientContext): Rule {
  const fits = (pattern: string, text: string): boolean =>
    new RegExp(
      `^${
        pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
      }$`,
      "s",
    ).test(text);
  const entries = (rules: UncheckedJson): [string, UncheckedJson][] =>
    Object.entries(typeof rules === "string" ? { "*": rules } : rules ?? {});
  const rules = permissions.flatMap(entries).filter(([tool]) => fits(tool, "read"))
    .flatMap(([, rules]) => entries(rules));
  return (path) => {
    const spellings = [relative(git.top, path), path];
    const [, action = "allow"] =
      rules.findLast(([pattern]) =>
        spellings.some((one) => fits(expandHome(pattern, account.home), one))
      ) ?? [];
    return action !== "allow";
  };
}

function frontMatterOf(path: string): UncheckedJson {
  const [, yaml = ""] = readHostFile(path)?.match(/^---\s*\n(.*?)\n---/s) ?? [];
  // OpenCode accepts an unquoted colon in a description, and YAML does not, so that line is
  // dropped.
  const document = parseDocument(yaml.replace(/^description:.*/m, "description: |"));
  if (document.errors.length === 0) return document.toJS();
  throw failure(`the front matter of ${path} is not valid YAML`, "mend it");
}

/**
 * The front matter of the Markdown files that define OpenCode's default agent. Later files override
 * earlier ones.
 */
function agentFiles(
  { default_agent: name = "build" }: UncheckedJson,
  place: ClientContext,
): UncheckedJson[] {
  const folders = [
    OPENCODE.folder(place.account),
    ...foldersDownTo(place).map((folder) => `${folder}/.opencode`),
  ];
  return folders.flatMap((folder) =>
    ["agent", "agents"].flatMap((kind) => frontMatterOf(`${folder}/${kind}/${name}.md`) ?? [])
  );
}

function launch(
  { program, top }: AgentRun,
  { account }: ClientContext,
  own: UncheckedJson,
  model?: string,
): Launch {
  // The agent gets a random name, so that no existing settings can have granted it anything. An
  // agent's rules override all others.
  const agent = `coord-${randomHex(12)}`;
  // OpenCode lets every agent read the saved tool output of other sessions, unless exactly this
  // pattern is denied.
  const external_directory = {
    "*": "deny",
    [`${account.dataHome}/opencode/tool-output/*`]: "deny",
  };
  const permission = {
    "*": "deny",
    read: "allow",
    grep: "allow",
    glob: "allow",
    external_directory,
  };
  const confining = {
    agent: { [agent]: { mode: "primary", permission } },
    mcp: Object.fromEntries(Object.keys(own.mcp ?? {}).map((name) => [name, { enabled: false }])),
    ...{ lsp: false, formatter: false, snapshot: false, autoupdate: false, share: "disabled" },
  };
  addEmptyGitDir(top);
  return {
    command: [
      program,
      "run",
      "--pure",
      "--format",
      "json",
      "--title",
      "coord draft",
      "--agent",
      agent,
      ...model ? ["--model", model] : [],
    ],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(mergeSettings([inlineSettings(account), confining])),
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_AUTO_SHARE: undefined,
    },
  };
}

const DRAFTER: Drafter = {
  unconfined: "Its session stays in OpenCode's own history.",
  leastVersion: "1.19.5",
  setUp(place) {
    const own = ownSettings(place.account);
    const folders = foldersDownTo(place);
    const paths = filesIn([...folders, ...folders.map((folder) => `${folder}/.opencode`)]);
    const project = paths.map((path) => settingsIn(path));
    const routed = paths.find((_, i) => Object.keys(pickKeys(project[i], PROVIDER_KEY)).length > 0);
    if (routed) {
      throw failure(
        `${routed} sets a provider, and a run that can only read takes none from a repository`,
        "move that to your own opencode.json, or use another agent",
      );
    }
    const all = mergeSettings([own, ...project]);
    const versions = paths.flatMap((path) =>
      settingsInVersions(place, path).map((version) => mergeSettings([own, version]))
    );
    const described = agentFiles(all, place);
    // A model's name is "provider/model", so it also chooses the provider.
    const model: string | undefined = place.model ?? mergeSettings(described).model ??
      all.agent?.[all.default_agent ?? "build"]?.model ?? all.model;
    const provider = model?.split("/")[0];
    const { options } = own.provider?.[provider ?? ""] ?? {};
    const key = new RegExp(
      `^${provider?.toUpperCase().replace(/\W/g, "_") ?? ".*"}_(API_KEY|BASE_URL)$`,
    );
    const fromEnvironment = jsonIn(place.account.env.OPENCODE_PERMISSION ?? "");
    let loginCheck: Promise<void> | undefined;
    return {
      billing: provider
        ? `your account with the provider ${provider}${atHostText(options?.baseURL)}`
        : "the provider that OpenCode has used last",
      isRouting: (name) =>
        ROUTING_VARIABLE.test(name) || key.test(name) ||
        CLOUD_VARIABLES[provider ?? ""]?.test(name) ||
        JSON.stringify(provider ? options ?? {} : own.provider ?? {}).includes(`{env:${name}}`),
      forbids: combineRules(
        place,
        [own, all, ...versions].map(({ permission, agent, default_agent = "build" }) =>
          readRule([
            permission,
            fromEnvironment,
            agent?.[default_agent]?.permission,
            ...described.map((one) => one.permission),
          ], place)
        ),
      ),
      guideNames: ["CONTEXT.md"],
      kept: { names: [], place: `${OPENCODE.folder(place.account)}/opencode.json` },
      async launch(run) {
        await (loginCheck ??= refusePluginLogin(run, provider));
        return launch(run, place, own, model);
      },
    };
  },
  parseOutput({ stdout }) {
    const events = jsonValuesIn(stdout);
    const steps = events.filter(({ type }) => type === "step_finish").map(({ part }) => part);
    const sum = (figure: (step: UncheckedJson) => number): number | undefined =>
      numberOrNothing(steps.reduce((total, step) => total + figure(step), 0)) || undefined;
    // OpenCode reports a cost of 0 for a model whose prices it does not know, so 0 counts as not
    // reported.
    const cost = {
      usd: sum(({ cost }) => cost),
      tokens: sum(({ tokens }) => tokens?.total),
      hasReceived: events.some(({ type }) => /^(text|reasoning|tool_use|step_finish)$/.test(type)),
    };
    const { error } = events.findLast(({ type }) => type === "error") ?? {};
    if (error) {
      return { ...cost, error: `${error.data?.message} (${error.data?.statusCode ?? error.name})` };
    }
    const { reason, messageID } = steps.at(-1) ?? {};
    if (reason === "length") return { ...cost, error: "its answer was cut off" };
    const texts = events.filter(({ type, part }) =>
      type === "text" && part.messageID === messageID
    );
    return {
      ...cost,
      answer: reason === "stop" ? texts.map(({ part }) => part.text).join("\n") : undefined,
    };
  },
};

export const OPENCODE: Host = {
  name: "opencode",
  title: "OpenCode",
  folder: ({ env, home }) => `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode`,
  hooksFile: HOOKS_FILE,
  events: usualEvents(),
  timeout: 10,
  allowsByDefault: true,
  rules: { file: PLUGIN, text: pluginText },
  drafter: DRAFTER,
  beforePrompt: "--prompt",
  // It has no `resuming`: on the screen, OpenCode ignores --prompt when it resumes a session.
  servers: { file: (account) => `${OPENCODE.folder(account)}/${HOOKS_FILE}`, key: "mcpServers" },
  serverObstacle: ({ account }) =>
    ownSettings(account).mcp?.coord?.enabled === false
      ? { problem: "is disabled", remedy: `remove "coord" from "mcp" in your opencode.json` }
      : undefined,
  obstacles: ({ hooksFile, account }) =>
    [
      !readHostFile(`${parentOf(hooksFile)}/${PLUGIN}`)?.includes(HOOKS_FILE) &&
      {
        problem: `lack ${PLUGIN}, which runs them`,
        remedy: "move any such file away, and run coord setup --host opencode",
      },
      /^(1|true)$/i.test(account.env.OPENCODE_PURE ?? "") &&
      { problem: "are disabled", remedy: "unset OPENCODE_PURE" },
    ].filter((complaint) => complaint !== false),
};

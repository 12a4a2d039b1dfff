import type { Account } from "../../core/program.ts";
import { askGit } from "../../workspace/git/command.ts";
import {
  addEmptyGitDir,
  type AgentRun,
  atHostText,
  type ClientContext,
  type Drafter,
  jsonValuesIn,
  type Launch,
  pickKeys,
  scratchFile,
  textOrNothing,
  type UncheckedJson,
} from "./drafter.ts";
import { type Host, usualEvents } from "./host.ts";
import { combineRules, gitignoreRule, mergeSettings, settingsIn } from "./read_rules.ts";

// Copilot CLI. No flag turns off all of its hooks, plugins and MCP servers. So each drafting run
// gets a temporary home folder with the person's login, providers and model, and none of those
// extensions. The run's session is deleted with that folder.

const ROUTING_VARIABLE =
  /^(COPILOT_(PROVIDER|MODEL|HOME|OFFLINE|GITHUB_TOKEN|GH_HOST)|GH_(TOKEN|HOST)|GITHUB_TOKEN)/;
const MODEL_KEY = /^(model|effortLevel|contextTier|autoTier)$/;
// The keys to copy from config.json. That file has the login, but can also hold any other setting.
const HARMLESS_KEY = /^(?!.*(hook|plugin|trust|mcp|extension|lsp|allow))/i;
// Variables that would make Copilot trust the snapshot's hooks and servers, or read more folders.
const WIDENING_VARIABLE = /^(COPILOT_(ALLOW_|CUSTOM_INSTRUCTIONS)|GITHUB_COPILOT_PROMPT_MODE)/;
const TOKENS = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];

function billingOf({ env }: Account, providers: UncheckedJson, model?: string): string {
  const name = model?.split("/")[0];
  const url = providers.providers?.find?.((one: UncheckedJson) => one.name === name)?.baseUrl ??
    env.COPILOT_PROVIDER_BASE_URL;
  if (url) return `your own provider${atHostText(url)}`;
  const token = TOKENS.find((name) => env[name]);
  return token ? `${token} in the environment` : "your Copilot login";
}

/**
 * Git configuration with the repository's remotes, without their passwords. Copilot finds an
 * organization's content exclusions by those URLs.
 */
function remotesOf({ git }: ClientContext): string {
  const urls = askGit(git, "config", "--get-regexp", String.raw`^remote\..*\.url$`) ?? "";
  return [...urls.matchAll(/^remote\.([\w.-]+)\.url (\S+)$/gm)]
    .map(([, name, url]) =>
      `[remote "${name}"]\n\turl = ${url.replace(/(?<=^https?:\/\/)[^/]*@/, "")}\n`
    ).join("");
}

function launch(
  { program, top, folder, scratch }: AgentRun,
  place: ClientContext,
  files: Record<string, UncheckedJson>,
): Launch {
  const { account, model } = place;
  for (const [name, value] of Object.entries(files)) {
    scratchFile(`${scratch}/${name}.json`, JSON.stringify(value));
  }
  addEmptyGitDir(top, remotesOf(place));
  return {
    command: [
      ...[
        program,
        "--available-tools=view,grep,glob",
        "--disable-builtin-mcps",
        "--disallow-temp-dir",
      ],
      // The repository's guides are already in the prompt.
      ...["--no-custom-instructions", "--no-ask-user", "--no-auto-update", "--no-remote-export"],
      ...["--output-format", "json"],
      ...folder === top ? [] : ["--add-dir", top],
      ...model ? ["--model", model] : [],
    ],
    env: {
      ...Object.fromEntries(
        Object.keys(pickKeys(account.env, WIDENING_VARIABLE)).map((name) => [name, undefined]),
      ),
      COPILOT_HOME: scratch,
      COPILOT_PROVIDERS_CONFIG: undefined,
    },
  };
}

const DRAFTER: Drafter = {
  leastVersion: "1.0.102",
  setUp(place) {
    const { account, git } = place;
    const own = COPILOT.folder(account);
    const [config, user] = ["config", "settings"].map((name) => settingsIn(`${own}/${name}.json`));
    const project = ["settings", "settings.local"].map((name) =>
      settingsIn(`${git.top}/.github/copilot/${name}.json`)
    );
    const settings = {
      ...pickKeys(user, /^proxy/),
      ...pickKeys(mergeSettings([config, user, ...project]), MODEL_KEY),
    };
    const providersFile = account.env.COPILOT_PROVIDERS_CONFIG || `${own}/providers.json`;
    const providers = settingsIn(providersFile);
    const files = {
      settings: { ...settings, disableAllHooks: true, ide: { autoConnect: false } },
      config: pickKeys(config, HARMLESS_KEY),
      ...providers.providers && { providers },
    };
    return {
      billing: billingOf(
        account,
        providers,
        place.model ?? account.env.COPILOT_MODEL ?? settings.model,
      ),
      kept: { names: [], place: providersFile },
      isRouting: (name) => ROUTING_VARIABLE.test(name),
      // These are left out of the snapshot, since Copilot loads the agents and skills of any folder
      // that it is given.
      forbids: combineRules(place, [gitignoreRule(git.top, "/.github/agents\n/.github/skills")]),
      ownGuides: [`${own}/copilot-instructions.md`],
      launch: (run) => launch(run, place, files),
    };
  },
  parseOutput({ stdout }) {
    const events = jsonValuesIn(stdout);
    const { type, data } =
      events.findLast(({ type }) => /^(assistant\.message|session\.error)$/.test(type)) ?? {};
    const hasReceived = events.some(({ type }) => /^assistant\.(message|reasoning)/.test(type));
    if (type === "session.error") {
      return { hasReceived, error: `${data.message} (${data.statusCode ?? data.errorType})` };
    }
    // A message that calls a tool only narrates the search, and is no answer.
    return {
      hasReceived,
      answer: data?.toolRequests?.length ? undefined : textOrNothing(data?.content),
    };
  },
};

export const COPILOT: Host = {
  name: "copilot",
  title: "Copilot CLI",
  folder: ({ env, home }) => env.COPILOT_HOME || `${home}/.copilot`,
  hooksFile: "hooks/coord.json",
  events: usualEvents("Bash|Write|Edit"),
  timeout: 10,
  alwaysAsks:
    "the agent asks you before each of coord's commands, and before a tool that sends, until you approve that there",
  drafter: DRAFTER,
  beforePrompt: "-i",
  resuming: (session) => [`--resume=${session}`],
  servers: { file: (account) => `${COPILOT.folder(account)}/mcp-config.json`, key: "mcpServers" },
  serverObstacle: ({ setting }) =>
    [setting("../settings.json", "disabledMcpServers")].flat().includes("coord")
      ? { problem: "is disabled", remedy: "copilot mcp enable coord" }
      : undefined,
  mcpAdd: (server) => ["copilot", "mcp", "add", "coord", "--", ...server],
  obstacles: ({ setting, account }) =>
    ["settings.json", "config.json"].filter((file) =>
      setting(`../${file}`, "disableAllHooks") === true
    )
      .map((file) => ({
        problem: "are disabled",
        remedy: `remove "disableAllHooks" from ${COPILOT.folder(account)}/${file}`,
      })),
};

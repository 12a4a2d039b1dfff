import { relative } from "node:path";
import { failure } from "../../core/errors.ts";
import { shellCommand, shellWord } from "../../core/escape.ts";
import { exists, namesIn } from "../../core/files.ts";
import { foldersUpFrom, parentOf } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { mainCheckoutOf } from "../../mailbox/git.ts";
import { listedFiles } from "../../workspace/git/command.ts";
import {
  type AgentRun,
  atHostText,
  type ClientContext,
  type Drafter,
  jsonValuesIn,
  numberOrNothing,
  pickKeys,
  scratchFile,
  textOrNothing,
  type UncheckedJson,
} from "./drafter.ts";
import { type Host, usualEvents } from "./host.ts";
import {
  combineRules,
  foldersDownTo,
  gitignoreRule,
  globRule,
  type Rule,
  settingsIn,
  settingsInVersions,
} from "./read_rules.ts";

// Claude Code. Its --restricted mode ignores all settings, so coord passes back the ones that
// choose the provider and the model. The others would run hooks, or let the agent read more.

const MANAGED = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
const HELPER = /(Helper|Refresh|Export)$/;
const PROVIDER_KEY = /^(apiKey|aws|gcp|proxyAuth|forceLogin)/;
const MODEL_KEY = /model|^effortLevel$/i;
const MODEL_VARIABLE = /^(ANTHROPIC|CLAUDE_CODE)_.*MODEL/;
const ROUTING_VARIABLE =
  /^(ANTHROPIC_(?!.*MODEL)|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC)|OAUTH|CLIENT_))/;
const CLOUD_VARIABLE = /^(AWS_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_|AZURE_)/;

interface Layer {
  path: string;
  settings: UncheckedJson;
  /**
   * Whether only the person can have written the file. Anybody who can commit may have written a
   * tracked file.
   */
  isOwn: boolean;
}

/** The settings files that Claude Code normally reads here. Later files override earlier ones. */
function layersOf({ account, git, checkout }: ClientContext): Layer[] {
  const local = (top: string, folder: string): [string, boolean] => {
    const path = `${folder}/.claude/settings.local.json`;
    return [path, !exists(path) || !listedFiles(git, "--", relative(top, path)).length];
  };
  const main = mainCheckoutOf(git.gitDir) ?? git.top;
  const files = new Map([
    [`${CLAUDE.folder(account)}/settings.json`, true],
    [`${checkout}/.claude/settings.json`, false],
    local(git.top, checkout),
    local(main, main),
  ]);
  return [...files].map(([path, isOwn]) => ({ path, isOwn, settings: settingsIn(path) }));
}

function cloudIn(env: UncheckedJson): string | undefined {
  return Object.keys(env).find((name) =>
    name.startsWith("CLAUDE_CODE_USE_") && ROUTING_VARIABLE.test(name) &&
    !/^(0|false|)$/i.test(env[name])
  );
}

function routingUnder(layers: Layer[], env: UncheckedJson): (variable: string) => boolean {
  const cloud = cloudIn(Object.assign({}, env, ...layers.map(({ settings }) => settings.env)));
  return (name) =>
    ROUTING_VARIABLE.test(name) || /_proxy$/i.test(name) ||
    (cloud !== undefined && CLOUD_VARIABLE.test(name));
}

/**
 * Throws if a tracked settings file chooses the provider. Claude Code normally obeys that, but it
 * would send the person's key wherever a committer likes.
 */
function refuseCommittedProvider(layers: Layer[], isRouting: (variable: string) => boolean): void {
  const names = ({ settings }: Layer): string[] => [
    ...Object.keys(pickKeys(settings, PROVIDER_KEY)),
    ...Object.keys(settings.env ?? {}).filter(isRouting),
  ];
  for (const [i, layer] of layers.entries()) {
    const overridden = layers.slice(i + 1).filter(({ isOwn }) => isOwn).flatMap(names);
    const name = layer.isOwn ? undefined : names(layer).find((one) => !overridden.includes(one));
    if (name === undefined) continue;
    throw failure(
      `${layer.path} sets ${name}, and a file that others can commit must not say where your code and key go`,
      "if it is right, copy it to a .claude/settings.local.json that git does not track",
    );
  }
}

function settingsFor(layers: Layer[], checkout: string): UncheckedJson {
  const merged: UncheckedJson = { env: {} };
  for (const { settings, isOwn } of layers) {
    Object.assign(merged, pickKeys(settings, MODEL_KEY), isOwn && pickKeys(settings, PROVIDER_KEY));
    Object.assign(merged.env, isOwn ? settings.env : pickKeys(settings.env, MODEL_VARIABLE));
  }
  // A helper command, such as apiKeyHelper, runs in the checkout: it may have a relative path, or
  // choose the account by its folder.
  for (const [key, command] of Object.entries(pickKeys(merged, HELPER))) {
    merged[key] = `cd ${shellWord(checkout)} || exit; ${command}`;
  }
  return { ...merged, disableAllHooks: true, verbose: false };
}

function billingOf(layers: Layer[], settings: UncheckedJson, { env: inherited }: Account): string {
  const env = { ...inherited, ...settings.env };
  const origin = (name: string): string => {
    const layer = layers.findLast(({ settings }) =>
      (settings.env?.[name] ?? settings[name]) !== undefined
    );
    return `${name} in ${layer?.path ?? "the environment"}`;
  };
  const cloud = cloudIn(env);
  if (cloud) return `your cloud account, by ${origin(cloud)}`;
  const key = [
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_API_KEY",
    "apiKeyHelper",
    "CLAUDE_CODE_OAUTH_TOKEN",
  ]
    .find((name) => env[name] || settings[name]);
  return (key ? origin(key) : "your Claude login") + atHostText(env.ANTHROPIC_BASE_URL);
}

/**
 * The `deny` and `ask` rules that forbid reading a file. `anchors` are the folders that a rule's
 * `/path` may be relative to.
 */
function rulesIn(settings: UncheckedJson, anchors: string[], place: ClientContext): Rule[] {
  const { deny = [], ask = [] } = settings.permissions ?? {};
  return [deny, ask].flat().flatMap((rule): Rule[] => {
    const [isRead, pattern = "**"] = `${rule}`.trim().match(/^(?:Read|\*)(?:\((.+)\)|\(\))?$/s) ??
      [];
    if (!isRead || pattern.startsWith("!")) return [];
    const path = pattern.replace(/\\([()])/g, "$1");
    if (path.startsWith("//")) return [globRule("/", path)];
    if (path.startsWith("~/")) return [globRule(place.account.home, path.slice(2))];
    if (path.startsWith("/")) return anchors.map((anchor) => globRule(anchor, path));
    // Some relative patterns match at any depth, and which ones do differs between versions, so
    // both readings apply.
    return [
      globRule(place.checkout, path),
      gitignoreRule(place.git.top, `**/${path.replace(/^\.\//, "")}`),
    ];
  });
}

function readRules(place: ClientContext, [user, ...others]: Layer[]): Rule[] {
  const folders = foldersDownTo(place);
  const managed = MANAGED.flatMap((folder) => [
    `${folder}/managed-settings.json`,
    ...filesBelow(`${folder}/managed-settings.d`, ".json"),
  ]);
  const repository = folders.map((folder) => `${folder}/.claude/settings.json`)
    .flatMap((path) => settingsInVersions(place, path));
  return [
    ...rulesIn(user.settings, [parentOf(user.path), ...folders], place),
    ...[
      ...managed.map((path) => settingsIn(path)),
      ...repository,
      ...others.map(({ settings }) => settings),
    ]
      .flatMap((settings) => rulesIn(settings, folders, place)),
  ];
}

function filesBelow(folder: string, ending: string): string[] {
  return namesIn(folder).flatMap((name) =>
    name.endsWith(ending) ? [`${folder}/${name}`] : filesBelow(`${folder}/${name}`, ending)
  );
}

function ownGuides(place: ClientContext): string[] {
  const own = CLAUDE.folder(place.account);
  const above = foldersUpFrom(parentOf(place.git.top)).reverse();
  return [
    `${own}/CLAUDE.md`,
    ...filesBelow(`${own}/rules`, ".md"),
    ...above.flatMap((folder) => [`${folder}/CLAUDE.md`, `${folder}/AGENTS.md`]),
    ...[...above, ...foldersDownTo(place)].map((folder) => `${folder}/CLAUDE.local.md`),
  ];
}

const DRAFTER: Drafter = {
  leastVersion: "2.1.248",
  hasBudget: true,
  setUp(place) {
    const { account, checkout, model } = place;
    const layers = layersOf(place);
    const isRouting = routingUnder(layers, account.env);
    refuseCommittedProvider(layers, isRouting);
    const settings = settingsFor(layers, checkout);
    const billing = billingOf(layers, settings, account);
    return {
      billing,
      login: billing.startsWith("your Claude login")
        ? {
          check: ["auth", "status"],
          remedy:
            `run "claude setup-token", and put the token as CLAUDE_CODE_OAUTH_TOKEN under "env" in ${
              layers[0].path
            }`,
        }
        : undefined,
      isRouting,
      kept: { place: `"env" in ${layers[0].path}`, names: Object.keys(settings.env) },
      forbids: combineRules(place, readRules(place, layers)),
      ownGuides: ownGuides(place),
      launch: ({ program, top, scratch, budget }: AgentRun) => ({
        command: [
          program,
          ...["-p", "--restricted", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
          ...[
            "--permission-mode",
            "dontAsk",
            "--disable-slash-commands",
            "--no-session-persistence",
          ],
          ...["--settings", scratchFile(`${scratch}/settings.json`, JSON.stringify(settings))],
          ...["--add-dir", top, "--output-format", "json", "--max-budget-usd", `${budget}`],
          ...model ? ["--model", model] : [],
        ],
        // Without this limit, a refused key takes three minutes to fail.
        env: { CLAUDE_CODE_MAX_RETRIES: "2" },
      }),
    };
  },
  parseOutput({ stdout }) {
    const { is_error, result, errors, subtype, stop_reason, total_cost_usd, usage } =
      jsonValuesIn(stdout).flat()
        .findLast((event) => event?.type === "result" || typeof event?.result === "string") ?? {};
    const usd = numberOrNothing(total_cost_usd);
    if (subtype === "error_max_budget_usd") return { usd, error: "it has spent its agent_budget" };
    // `subtype` is "success" even when the API has refused, so `is_error` is checked too.
    if (is_error || subtype?.startsWith("error")) {
      // A gateway's model can have no price.
      return {
        usd,
        hasReceived: usage?.output_tokens > 0,
        error: `${result ?? errors?.[0] ?? subtype}`,
      };
    }
    if (stop_reason === "max_tokens") return { usd, error: "its answer was cut off" };
    return { usd, answer: textOrNothing(result) };
  },
};

export const CLAUDE: Host = {
  name: "claude",
  title: "Claude Code",
  folder: ({ env, home }) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
  hooksFile: "settings.json",
  events: [...usualEvents("Bash|Write|Edit|MultiEdit|NotebookEdit"), {
    event: "FileChanged",
    hook: "news",
  }],
  timeout: 10,
  listItems: ({ commands, tools, writable }) => [
    ...commands.map((words) => ({
      path: ["permissions", "allow"],
      item: `Bash(${shellCommand(words)} *)`,
    })),
    ...tools.map((tool) => ({ path: ["permissions", "allow"], item: `mcp__coord__${tool}` })),
    ...writable ? [{ path: ["sandbox", "filesystem", "allowWrite"], item: writable }] : [],
  ],
  drafter: DRAFTER,
  beforePrompt: "--",
  resuming: (session) => ["--resume", session, "--fork-session"],
  servers: {
    // While the older `.config.json` exists, Claude Code reads that file and not `.claude.json`.
    file: (account) =>
      [`${CLAUDE.folder(account)}/.config.json`].find(exists) ??
        `${account.env.CLAUDE_CONFIG_DIR || account.home}/.claude.json`,
    formerFile: ({ env, home }) => `${env.CLAUDE_CONFIG_DIR || home}/.claude.json`,
    key: "mcpServers",
  },
  mcpAdd: (server) => ["claude", "mcp", "add", "--scope", "user", "coord", "--", ...server],
  obstacles: ({ hooksFile, setting }) =>
    setting(hooksFile, "disableAllHooks") === true
      ? [{ problem: "are disabled", remedy: `remove "disableAllHooks" from ${hooksFile}` }]
      : [],
};

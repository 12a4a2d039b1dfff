import { parseEnv } from "node:util";
import { randomHex } from "../../core/atomic.ts";
import { type Complaint, failure } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { wholeHash } from "../../core/hash.ts";
import { absolute, expandHome, isWithin, parentOf, realPath } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { lastWords } from "../../core/words.ts";
import { mainCheckoutOf } from "../../mailbox/git.ts";
import { readHostFile } from "../install/host_files.ts";
import {
  type AgentRun,
  atHostText,
  type ClientContext,
  type Drafter,
  jsonValuesIn,
  type Launch,
  numberOrNothing,
  pickKeys,
  textOrNothing,
  type UncheckedJson,
} from "./drafter.ts";
import {
  type HookEntry,
  type Host,
  type Installation,
  type Obstacle,
  usualEvents,
} from "./host.ts";
import {
  combineRules,
  foldersDownTo,
  globRule,
  mergeSettings,
  type Rule,
  settingsIn,
  settingsInVersions,
} from "./read_rules.ts";

// Codex. Its read-only sandbox does not confine a run: the person's rules let commands out of it,
// and hooks and MCP servers run outside it. So each of those is turned off.

const FEATURES_OFF = [
  ...["hooks", "plugins", "apps", "memories", "goals", "image_generation", "view_image"],
  "unbounded_connection_retries",
].flatMap((feature) => ["-c", `features.${feature}=false`]);

const ROUTING_VARIABLE = /^(CODEX_(HOME|API_KEY)|OPENAI_(BASE_URL|ORGANIZATION|PROJECT))/;
const SYSTEM = "/etc/codex";
// The model settings that a repository may choose. Codex takes no provider from a repository, and
// the two settings that name files could lead outside the snapshot.
const MODEL_KEY = /^(model(?!_provider|_instructions_file|_catalog)|service_tier)/;

// Managed settings outrank the command line. Only these are known to leave a run confined.
const HARMLESS_KEY =
  /^(model(?!_instructions_file)|service_tier|forced_|openai_base_url|chatgpt_base_url|cli_auth_|analytics|feedback|otel|tui|notice|check_for_update)/;
const MAC_PREFERENCES = "/Library/Managed Preferences";

/**
 * The settings that an administrator has made. It throws if they might undo a run's confinement.
 */
function managedSettings({ env }: Account): UncheckedJson {
  const path = `${SYSTEM}/managed_config.toml`;
  const settings = settingsIn(path);
  const key = Object.keys(settings).find((key) => !HARMLESS_KEY.test(key));
  const profile = ["", `/${env.USER}`].map((user) =>
    `${MAC_PREFERENCES}${user}/com.openai.codex.plist`
  )
    .find(exists);
  if (!key && !profile) return settings;
  throw failure(
    `${
      key ? `${path} sets ${key}, and` : profile
    } outranks the settings that keep codex to reading`,
    "use another agent",
  );
}

/**
 * The names of Codex's MCP servers. Each must be disabled by name, and Codex exits if it is given a
 * name that it does not have.
 */
async function serverNames({ program, ask }: AgentRun): Promise<string[]> {
  const { code, stdout, stderr } = await ask([program, ...FEATURES_OFF, "mcp", "list", "--json"]);
  const servers = jsonValuesIn(stdout).findLast(Array.isArray);
  if (code === 0 && servers) return servers.map(({ name }) => name);
  throw failure(`codex could not list its MCP servers: ${lastWords(stderr)}`, "");
}

/**
 * The folder that Codex is installed in. The sandbox must be able to read it, since it starts each
 * command through a program there.
 */
function installOf(program: string, { home }: Account): string {
  const real = realPath(program);
  const folder = real.match(/^.*?\/node_modules(?=\/)/)?.[0] ?? parentOf(real);
  return isWithin(realPath(home), folder) ? real : folder;
}

/**
 * The paths in a permission profile, each with its access. Those of the profile that it extends
 * come first.
 */
function accessIn(
  config: UncheckedJson,
  name: string,
  place: ClientContext,
  depth: number = 0,
): [path: string, access: string][] {
  if (name.startsWith(":")) return [["/", "read"]];
  const { extends: parent, filesystem = {} } = config.permissions?.[name] ?? {};
  const meant = (key: string): string[] => {
    if (/^:(workspace_roots|project_roots|cwd)$/.test(key)) return foldersDownTo(place);
    return key === ":root"
      ? ["/"]
      : key.startsWith(":")
      ? []
      : [expandHome(key, place.account.home)];
  };
  const own = Object.entries<UncheckedJson>(filesystem).flatMap(([key, value]) =>
    meant(key).flatMap((base) =>
      Object.entries<string>(typeof value === "string" ? { ".": value } : value)
        .map(([below, access]): [string, string] => [
          realPath(absolute(below, absolute(base, place.checkout))),
          access,
        ])
    )
  );
  return [...parent && depth < 16 ? accessIn(config, parent, place, depth + 1) : [], ...own];
}

/**
 * The read rules of the default permission profile. A denying glob always applies. Among plain
 * paths the longest match decides, and a file that matches none is denied.
 */
function profileRules(config: UncheckedJson, place: ClientContext): Rule[] {
  const entries = accessIn(config, config.default_permissions ?? ":read-only", place);
  const denies = (access: string = "deny"): boolean => access !== "read" && access !== "write";
  const byLength = entries.toSorted(([a], [b]) => a.length - b.length);
  return [
    ...entries.filter(([path, access]) => /[*?[]/.test(path) && denies(access)).map(([path]) =>
      globRule("/", path)
    ),
    (file) => denies(byLength.findLast(([path]) => isWithin(file, path))?.[1]),
  ];
}

function billingOf(
  { model_provider: name = "openai", ...config }: UncheckedJson,
  { env }: Account,
): string {
  const { env_key: key, base_url: url } = config.model_providers?.[name] ?? {};
  if (name !== "openai") {
    return `${key ?? "your account"} for the provider ${name}${atHostText(url)}`;
  }
  return (env.CODEX_API_KEY ? "CODEX_API_KEY in the environment" : "your Codex login") +
    atHostText(config.openai_base_url ?? env.OPENAI_BASE_URL);
}

function isTrusted({ projects = {} }: UncheckedJson, { git, checkout }: ClientContext): boolean {
  const levels = new Map(
    Object.entries<UncheckedJson>(projects).map((
      [path, one],
    ) => [realPath(path), one?.trust_level]),
  );
  return [checkout, git.top, mainCheckoutOf(git.gitDir) ?? git.top].map((folder) =>
    levels.get(folder)
  ).find(Boolean) === "trusted";
}

async function launch(
  run: AgentRun,
  { account, model }: ClientContext,
  chosen: Record<string, unknown>,
): Promise<Launch> {
  const quoted = JSON.stringify;
  const servers = (await serverNames(run)).map((name) => `${quoted(name)}={enabled=false}`);
  // The profile gets a random name, so that no existing settings can have granted it anything.
  const profile = `coord-${randomHex(12)}`;
  const access = [
    ...[":minimal", run.top, installOf(run.program, account)].map((path) => [path, "read"]),
    // On macOS, Codex's ":minimal" preset allows writing to these folders, so they are denied. The
    // snapshot stays readable inside them, since the longer path wins.
    ...["/private/tmp", "/private/var/tmp"].filter(exists).map((path) => [path, "deny"]),
  ];
  const settings = [
    ...Object.entries({ ...chosen, ...model && { model } }).map(([key, value]) =>
      `${key}=${quoted(value)}`
    ),
    `approval_policy="never"`,
    `web_search="disabled"`,
    "notify=[]",
    "agents.enabled=false",
    // The repository's guides, such as AGENTS.md, are already in the prompt.
    "project_doc_max_bytes=0",
    `shell_environment_policy.inherit="core"`,
    `mcp_servers={${servers.join()}}`,
    `default_permissions="${profile}"`,
    `permissions.${profile}.filesystem={${
      access.map(([path, right]) => `${quoted(path)}="${right}"`)
    }}`,
  ];
  return {
    command: [
      run.program,
      ...["exec", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--json"],
      ...FEATURES_OFF,
      ...settings.flatMap((setting) => ["-c", setting]),
      "-",
    ],
  };
}

const DRAFTER: Drafter = {
  unconfined:
    "It can run commands that only read, and read the system's own files and its own installation.",
  leastVersion: "0.150.0",
  setUp(place) {
    const { account } = place;
    const own = mergeSettings([
      ...[SYSTEM, CODEX.folder(account)].map((folder) => settingsIn(`${folder}/config.toml`)),
      managedSettings(account),
    ]);
    const paths = foldersDownTo(place).map((folder) => `${folder}/.codex/config.toml`);
    const project = mergeSettings(
      isTrusted(own, place) ? paths.map((path) => settingsIn(path)) : [],
    );
    const versions = paths.flatMap((path) => settingsInVersions(place, path));
    const required = settingsIn(`${SYSTEM}/requirements.toml`).permissions?.filesystem?.deny_read ??
      [];
    const envFile = `${CODEX.folder(account)}/.env`;
    const billing = billingOf(own, account);
    return {
      billing,
      login: billing.startsWith("your Codex login")
        ? { check: ["login", "status"], remedy: `run "codex login"` }
        : undefined,
      // A custom provider's settings name the variables that hold its key and its headers.
      isRouting: (name) =>
        ROUTING_VARIABLE.test(name) ||
        JSON.stringify(own.model_providers?.[own.model_provider] ?? {}).includes(`"${name}"`),
      kept: { place: envFile, names: Object.keys(parseEnv(readHostFile(envFile) ?? "")) },
      forbids: combineRules(place, [
        ...[{}, project, ...versions].flatMap((layer) =>
          profileRules(mergeSettings([own, layer]), place)
        ),
        ...required.map((path: string) => globRule("/", expandHome(path, account.home))),
        // `.codex/` is left out of the snapshot, since Codex would obey the settings in it.
        (path) => paths.some((config) => isWithin(path, parentOf(config))),
      ]),
      guideNames: mergeSettings([own, project]).project_doc_fallback_filenames,
      launch: (run) => launch(run, place, pickKeys(project, MODEL_KEY)),
    };
  },
  parseOutput({ stdout }) {
    const events = jsonValuesIn(stdout);
    const { type, usage, error, message } =
      events.findLast(({ type }) => /^(turn\.(completed|failed)|error)$/.test(type)) ?? {};
    const hasReceived = events.some(({ item }) => item && item.type !== "error");
    if (type !== "turn.completed") return { hasReceived, error: error?.message ?? message };
    // Only a message after the last command is an answer. Earlier messages narrate the search.
    const last = events.findLast(({ item }) =>
      /^(agent_message|command_execution)$/.test(item?.type)
    );
    return {
      answer: textOrNothing(last?.item.text) ?? "",
      tokens: numberOrNothing(usage?.input_tokens + usage?.output_tokens),
    };
  },
};

const CONFIG = "config.toml";
const TRUST = `start codex, and trust coord's hooks when it says "Hooks need review"`;

function eventName({ event }: HookEntry): string {
  return event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

/**
 * The value that Codex stores when a person trusts a hook: the hash of this JSON, with its keys
 * sorted.
 */
function trustHash(entry: HookEntry): string {
  const { command, timeout = 600, type, matcher } = entry;
  const hooks = [{ async: false, command, timeout, type }];
  return `sha256:${wholeHash(JSON.stringify({ event_name: eventName(entry), hooks, matcher }))}`;
}

function ignoredAllowance(
  { hooksFile, setting }: Installation,
  writable?: string,
): Complaint | undefined {
  const profile = setting(CONFIG, "default_permissions");
  const config = `${parentOf(hooksFile)}/${CONFIG}`;
  if (writable === undefined || profile === ":danger-full-access") return undefined;
  if (typeof profile !== "string") return undefined;
  if (setting(CONFIG, "permissions", profile, "filesystem", writable) === "write") return undefined;
  const table = profile.startsWith(":") ? "NAME" : profile;
  return {
    problem:
      `Codex's sandbox may keep its agent from sending, since "default_permissions" hides coord's writable root`,
    remedy:
      `add ${
        JSON.stringify(writable)
      } = "write" under [permissions.${table}.filesystem] in ${config}` +
      (table === profile ? "" : ", and make that profile the default"),
  };
}

function obstacles({ hooksFile, entries, setting }: Installation): Obstacle[] {
  const feature = ["hooks", "codex_hooks"].find((name) =>
    setting(CONFIG, "features", name) === false
  );
  const states = (key: string): unknown[] =>
    entries.map((entry) => {
      const hook = [eventName(entry), ...entry.place].join(":");
      return [hooksFile, realPath(hooksFile)]
        .map((file) => setting(CONFIG, "hooks", "state", `${file}:${hook}`, key))
        .find((value) => value !== undefined);
    });
  const hashes = states("trusted_hash");
  const distrust = hashes.includes(undefined)
    ? "are not trusted"
    : "have changed since they were trusted";
  return [
    feature !== undefined &&
    {
      problem: "are disabled",
      remedy: `remove "${feature} = false" from [features] in its ${CONFIG}`,
    },
    states("enabled").includes(false) &&
    { problem: "are disabled", remedy: "turn them on with /hooks in codex" },
    entries.some((entry, i) => hashes[i] !== trustHash(entry)) &&
    { problem: `${distrust}, so it skips them in silence`, remedy: TRUST },
  ].filter((complaint) => complaint !== false);
}

export const CODEX: Host = {
  name: "codex",
  title: "Codex",
  folder: ({ env, home }) => env.CODEX_HOME || `${home}/.codex`,
  hooksFile: "hooks.json",
  events: usualEvents("Bash|apply_patch"),
  timeout: 10,
  listItems: ({ writable }) =>
    writable
      ? [{ file: CONFIG, path: ["sandbox_workspace_write", "writable_roots"], item: writable }]
      : [],
  rules: {
    file: "rules/coord.rules",
    text: ({ commands }) =>
      commands.map((words) => `prefix_rule(pattern=${JSON.stringify(words)}, decision="allow")\n`)
        .join(""),
  },
  usesLoginShell: true,
  drafter: DRAFTER,
  beforePrompt: "--",
  resuming: (session) => ["fork", session],
  servers: { file: (account) => `${CODEX.folder(account)}/${CONFIG}`, key: "mcp_servers" },
  serverObstacle: ({ setting }) =>
    setting(CONFIG, "mcp_servers", "coord", "enabled") === false
      ? {
        problem: "is disabled",
        remedy: `remove "enabled = false" from [mcp_servers.coord] in its ${CONFIG}`,
      }
      : undefined,
  mcpAdd: (server) => ["codex", "mcp", "add", "coord", "--", ...server],
  nextStep: `Codex runs no new or changed hook until it is trusted: ${TRUST}.`,
  obstacles,
  ignoredAllowance,
};

import { relative } from "node:path";
import { parseEnv } from "node:util";
import { RE2JS } from "re2js";
import { randomHex } from "../../core/atomic.ts";
import { type Complaint, failure } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { exists, namesIn, statTarget } from "../../core/files.ts";
import {
  absolute,
  expandHome,
  foldersUpFrom,
  isWithin,
  parentOf,
  realPath,
} from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { someOf } from "../../core/words.ts";
import { listedFiles } from "../../workspace/git/command.ts";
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
  scratchFile,
  textOrNothing,
  type UncheckedJson,
} from "./drafter.ts";
import type { Host, Installation, Obstacle } from "./host.ts";
import {
  combineRules,
  foldersDownTo,
  gitignoreRule,
  mergeSettings,
  type Rule,
  settingsIn,
  versionsOf,
} from "./read_rules.ts";

// Gemini CLI. No flag turns off its hooks, or the extra folders that its settings add. So each
// drafting run gets a temporary home folder that holds only the person's login and model. The run's
// session is deleted with that folder.

const TOOLS = ["read_file", "list_directory", "glob", "grep_search"];
const MODEL_KEY = /^(model|modelConfigs|billing)$/;
const ROUTING_VARIABLE =
  /^(GEMINI_(API_|MODEL|DEFAULT_AUTH|CLI_(HOME|CUSTOM_HEADERS|USE_COMPUTE))|GOOGLE_(API_KEY|APPLICATION_|CLOUD_|GEMINI_|GENAI_|VERTEX_)|CODE_ASSIST_)/;
const LOGIN_FILE = /cred|account|_id$/;

const CONFINING = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  tools: { core: TOOLS },
  // The repository's guides are already in the prompt.
  context: { fileName: "no guide" },
  // Without this limit, a rate-limited run takes four minutes to fail.
  general: { maxAttempts: 2, enableAutoUpdate: false },
};

const POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ${JSON.stringify(TOOLS)}
decision = "allow"
priority = 999
`;

/** The settings that choose the model and the account. */
function providerIn(settings: UncheckedJson): UncheckedJson {
  return {
    ...pickKeys(settings, MODEL_KEY),
    ...settings.security?.auth && { security: { auth: settings.security.auth } },
  };
}

function isTrusted(user: UncheckedJson, { account, checkout }: ClientContext): boolean {
  const { GEMINI_CLI_TRUST_WORKSPACE: forced, GEMINI_CLI_TRUSTED_FOLDERS_PATH: file } = account.env;
  if (forced) return forced === "true";
  if (user.security?.folderTrust?.enabled === false) return true;
  const [, level] =
    Object.entries<string>(settingsIn(file || `${GEMINI.folder(account)}/trustedFolders.json`))
      .filter(([path, level]) =>
        isWithin(checkout, realPath(level === "TRUST_PARENT" ? parentOf(path) : path))
      )
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return level?.startsWith("TRUST") ?? false;
}

/** The one `.env` file that Gemini normally loads here. */
function envFileOf(
  settings: UncheckedJson,
  { account, checkout }: ClientContext,
): string | undefined {
  const home = realPath(parentOf(GEMINI.folder(account)));
  return [...foldersUpFrom(checkout), home].flatMap((folder) => [
    `${folder}/.gemini/.env`,
    ...settings.advanced?.ignoreLocalEnv && folder !== home ? [] : [`${folder}/.env`],
  ]).find(exists);
}

/**
 * The variables in a `.env` file that choose the provider, except those that the environment
 * already sets.
 */
function variablesIn(
  path: string | undefined,
  provider: UncheckedJson,
  { env }: Account,
): Record<string, string | undefined> {
  // `.env` is often a folder, which holds a Python environment.
  const text = path && statTarget(path)?.isFile ? readHostFile(path)! : "";
  return Object.fromEntries(
    Object.entries(parseEnv(text)).filter(([name]) =>
      env[name] === undefined &&
      (ROUTING_VARIABLE.test(name) || /_proxy$/i.test(name) ||
        JSON.stringify(provider).match(/(?<=\$\{?)\w+/g)?.includes(name))
    ),
  );
}

/**
 * A rule that matches the files which the person's policies forbid to `read_file`, by absolute or
 * relative path.
 */
function policyRule(settings: UncheckedJson, { account, checkout }: ClientContext): Rule {
  const listed = [settings.policyPaths ?? []].flat().map((path) =>
    absolute(expandHome(path, account.home), checkout)
  );
  const rules = [`${GEMINI.folder(account)}/policies`, ...listed]
    .flatMap((path) =>
      path.endsWith(".toml") ? [path] : namesIn(path).map((name) => `${path}/${name}`)
    )
    .filter((path) => path.endsWith(".toml"))
    .flatMap((path) =>
      (settingsIn(path).rule ?? []).map((rule: UncheckedJson) => ({ ...rule, path }))
    )
    .filter(({ toolName = "*", mcpName, subagent, modes }) =>
      [toolName].flat().some((name) => name === "read_file" || name === "*") && !mcpName &&
      !subagent &&
      (!modes?.length || modes.includes("default"))
    )
    .sort((a, b) =>
      b.priority - a.priority || Number(a.decision === "allow") - Number(b.decision === "allow")
    )
    .map(({ path, argsPattern = "", decision }) => {
      try {
        return { pattern: RE2JS.compile(argsPattern), forbids: decision !== "allow" };
      } catch {
        throw failure(
          `${path} has an argsPattern that is not RE2, so coord cannot tell what it forbids`,
          "mend it",
        );
      }
    });
  const forbids = (path: string): boolean => {
    const call = `{\0"file_path":${JSON.stringify(path)}\0}`;
    // Gemini puts NUL around each argument. Patterns written for older versions do not expect that.
    const matches = ({ pattern }: { pattern: RE2JS }): boolean =>
      [call, call.replaceAll("\0", "")].some((text) => pattern.matcher(text).find());
    return rules.find(matches)?.forbids ?? false;
  };
  return rules.some((rule) => rule.forbids)
    ? (path) => forbids(path) || forbids(relative(checkout, path))
    : () => false;
}

function ignoreRules(settings: UncheckedJson, place: ClientContext): Rule[] {
  const { git, commit } = place;
  const { respectGitIgnore, customIgnoreFilePaths = [] } = settings.context?.fileFiltering ?? {};
  const tracked = respectGitIgnore === false
    ? []
    : listedFiles(git, "--ignored", "--exclude-standard", `--with-tree=${commit}`);
  const ignored = new Set(tracked.map((path) => `${git.top}/${path}`));
  return [
    (path) => ignored.has(path),
    ...foldersDownTo(place).flatMap((folder) =>
      [".geminiignore", ...customIgnoreFilePaths].flatMap((file) =>
        versionsOf(place, absolute(file, folder))
      )
        .map((text) => gitignoreRule(folder, text))
    ),
  ];
}

function launch(
  run: AgentRun,
  { account, model }: ClientContext,
  settings: UncheckedJson,
  variables: Launch["env"],
): Launch {
  const { program, top, folder, scratch, prompt } = run;
  const own = GEMINI.folder(account);
  scratchFile(`${scratch}/.gemini/settings.json`, JSON.stringify({ ...settings, ...CONFINING }));
  for (const name of namesIn(own).filter((name) => LOGIN_FILE.test(name))) {
    Deno.symlinkSync(`${own}/${name}`, `${scratch}/.gemini/${name}`);
  }
  // Gemini searches upwards for a `.env` file. This empty one stops it before a folder that other
  // users can write to.
  scratchFile(`${parentOf(top)}/.gemini/.env`, "");
  const ide = Object.keys(pickKeys(account.env, /^GEMINI_CLI_IDE_/)).map((
    name,
  ) => [name, undefined]);
  return {
    command: [
      ...[program, "--approval-mode", "default"],
      ...["--admin-policy", relative(folder, scratchFile(`${scratch}/policy.toml`, POLICY))],
      ...["--allowed-mcp-server-names", `none-${randomHex(12)}`, "-e", "none", "-o", "json"],
      // The path is relative, since Gemini would split an absolute one at any comma in it.
      ...folder === top ? [] : ["--include-directories", relative(folder, top)],
      ...model ? ["-m", model] : [],
    ],
    env: {
      ...variables,
      ...Object.fromEntries(ide),
      GEMINI_CLI_HOME: scratch,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
    // An unescaped @path in a question would make Gemini attach that file.
    input: prompt.replaceAll("@", "\\@"),
  };
}

const DRAFTER: Drafter = {
  leastVersion: "0.51.0",
  setUp(place) {
    const { account, checkout } = place;
    const own = GEMINI.folder(account);
    const user = settingsIn(`${own}/settings.json`);
    const project = settingsIn(`${checkout}/.gemini/settings.json`);
    const all = mergeSettings([user, project]);
    const provider = providerIn(all);
    const envFile = envFileOf(all, place);
    const variables = variablesIn(envFile, provider, account);
    const isRepositorys = envFile && isWithin(envFile, place.git.top) &&
      Object.keys(variables).length > 0;
    if ((isRepositorys || Object.keys(providerIn(project)).length > 0) && !isTrusted(user, place)) {
      throw failure(
        `${checkout} names a model or an account of its own, and Gemini CLI does not trust that folder`,
        "start gemini there, and decide whether to trust it",
      );
    }
    const env = { ...variables, ...account.env };
    const method = provider.security?.auth.selectedType ??
      (env.GEMINI_API_KEY ? "gemini-api-key" : "Google");
    const origin = !env.GEMINI_API_KEY
      ? ""
      : ` in ${"GEMINI_API_KEY" in variables ? envFile : "the environment"}`;
    const guideNames = [all.context?.fileName ?? "GEMINI.md"].flat();
    return {
      billing: (method === "gemini-api-key" ? `GEMINI_API_KEY${origin}` : `your ${method} login`) +
        atHostText(env.GOOGLE_GEMINI_BASE_URL),
      isRouting: (name) => ROUTING_VARIABLE.test(name),
      kept: { place: `${own}/.env`, names: Object.keys(variables) },
      forbids: combineRules(place, [
        ...[user, all].map((settings) => policyRule(settings, place)),
        ...ignoreRules(all, place),
        ...ignoreRules(user, place),
        // `.gemini/` is left out of the snapshot, since Gemini would obey the settings in it.
        gitignoreRule(checkout, "/.gemini"),
      ]),
      guideNames,
      ownGuides: guideNames.map((name) => `${own}/${name}`),
      launch: (run) =>
        launch(run, place, { ...pickKeys(user, /^(privacy|telemetry)$/), ...provider }, variables),
    };
  },
  parseOutput({ stdout, stderr }) {
    // Gemini prints an error as JSON too, at the end of stderr.
    const { response, stats, error, warnings = [] } =
      [...jsonValuesIn(stderr), ...jsonValuesIn(stdout)]
        .findLast((json) => json.response !== undefined || json.error?.message) ?? {};
    const models: { tokens?: { total: number } }[] = Object.values(stats?.models ?? {});
    const tokens = numberOrNothing(
      models.reduce((sum, model) => sum + model?.tokens?.total!, models.length ? 0 : NaN),
    );
    // When Gemini stops a run early, it gives the partial text as its response, with only a
    // warning.
    const stop = warnings.find((warning: string) =>
      /loop detected|turns exceeded|stopped/i.test(warning)
    );
    if (error) return { tokens, error: `${error.message} (${error.code ?? error.type})` };
    return stop ? { tokens, error: stop } : { tokens, answer: textOrNothing(response) };
  },
};

const RULES = "policies/coord.toml";

function allowing(tools: string): string {
  return `[[rule]]\n${tools}\ndecision = "allow"\npriority = 100\n`;
}

function ignoredAllowance({ hooksFile, setting }: Installation): Complaint | undefined {
  const listed = [setting(hooksFile, "policyPaths") ?? []].flat();
  // Only the end of the path is compared, since it may start with ~ or a variable.
  const isOurs = (path: unknown): boolean =>
    /\/\.gemini\/policies(\/|\/coord\.toml)?$/.test(`${path}`);
  if (listed.length === 0 || listed.some(isOurs)) return undefined;
  return {
    problem:
      `Gemini CLI asks before each command of coord's, since "policyPaths" hides coord's rules`,
    remedy: `add "${parentOf(hooksFile)}/${RULES}" to that list in ${hooksFile}`,
  };
}

function obstacles({ hooksFile, entries, setting }: Installation): Obstacle[] {
  const config = (key: string): unknown => setting(hooksFile, "hooksConfig", key);
  const disabled = [config("disabled")].flat();
  const isOff = config("enabled") === false ||
    entries.some(({ command }) => disabled.includes(command));
  const untrusted = Object.entries(setting("trustedFolders.json") ?? {})
    .filter(([folder, trust]) => trust === "DO_NOT_TRUST" && statTarget(`${folder}/.git`))
    .map(([folder]) => folder);
  return [
    isOff &&
    { problem: "are disabled", remedy: `turn them on under "hooksConfig" in ${hooksFile}` },
    untrusted.length > 0 && {
      problem: `do not run in ${someOf(untrusted, 3)}, which it does not trust`,
      remedy: "to get mail there, change that with /permissions in gemini",
      isLocal: true,
    },
  ].filter((complaint) => complaint !== false);
}

export const GEMINI: Host = {
  name: "gemini",
  title: "Gemini CLI",
  folder: ({ env, home }) => `${env.GEMINI_CLI_HOME || home}/.gemini`,
  hooksFile: "settings.json",
  allowsComments: true,
  events: [
    { event: "SessionStart", hook: "session-start" },
    { event: "BeforeTool", hook: "pre-tool-use", matcher: "run_shell_command|write_file|replace" },
    { event: "BeforeAgent", hook: "news" },
    { event: "AfterTool", hook: "news" },
  ],
  timeout: 10_000,
  listItems: ({ writable }) =>
    writable ? [{ path: ["tools", "sandboxAllowedPaths"], item: writable }] : [],
  rules: {
    file: RULES,
    text: ({ commands, tools }) =>
      allowing(`toolName = "run_shell_command"`) +
      `commandPrefix = ${JSON.stringify(commands.map(shellCommand), null, 2)}\n` +
      (tools.length > 0
        ? `\n${allowing(`mcpName = "coord"\ntoolName = ${JSON.stringify(tools)}`)}`
        : ""),
  },
  drafter: DRAFTER,
  beforePrompt: "-i",
  // It has no `resuming`: a resumed session drops its first prompt if a hook added text to that.
  servers: { file: (account) => `${GEMINI.folder(account)}/settings.json`, key: "mcpServers" },
  serverObstacle({ hooksFile, setting }) {
    const lists = (key: string): boolean =>
      [setting(hooksFile, "mcp", key) ?? (key === "allowed" && "coord")].flat().includes("coord");
    if (lists("excluded") || !lists("allowed")) {
      return { problem: "is left out", remedy: `mend "mcp" in ${hooksFile}` };
    }
    const isOff = setting("mcp-server-enablement.json", "coord", "enabled") === false;
    return isOff ? { problem: "is disabled", remedy: "gemini mcp enable coord" } : undefined;
  },
  mcpAdd: (
    [program, ...args],
  ) => ["gemini", "mcp", "add", "--scope", "user", "coord", program, "--", ...args],
  obstacles,
  ignoredAllowance,
};

import { randomHex } from "../../core/atomic.ts";
import { failure } from "../../core/errors.ts";
import { type Drafter, jsonIn, numberOrNothing, scratchFile, textOrNothing } from "./drafter.ts";

// No flag turns Gemini's hooks off, so it starts in a scratch folder, whose own settings do.

const settingsFor = (tools: string[]): string =>
  JSON.stringify({
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    tools: { core: tools, discoveryCommand: "" },
    // Or a rate limit takes four minutes to fail.
    general: { maxAttempts: 2 },
  });

const policyFor = (tools: string[]): string =>
  `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ${JSON.stringify(tools)}
decision = "allow"
priority = 999
`;

async function holdsEnvFile(folder: string): Promise<boolean> {
  for await (const { name, isDirectory } of Deno.readDir(folder)) {
    if (/^\.env(?!\.(example|sample|template)$)/.test(name)) return true;
    if (
      isDirectory && name !== ".git" && await holdsEnvFile(`${folder}/${name}`).catch(() => false)
    ) return true;
  }
  return false;
}

/** Its read_file refuses a .env file, but its grep_search reads any. */
async function toolsFor(checkout: string): Promise<string[]> {
  return [
    "read_file",
    "list_directory",
    "glob",
    ...await holdsEnvFile(checkout) ? [] : ["grep_search"],
  ];
}

export const GEMINI_DRAFTER: Drafter = {
  unconfined:
    "It can read the files that git ignores, except .env files, and the folders in your " +
    "context.includeDirectories. It saves each session under ~/.gemini/tmp.",
  async launch({ program, checkout, scratch }) {
    // It would take the parts for several folders, and could read those.
    if (checkout.includes(",")) {
      throw failure(
        "Gemini CLI cannot be given a folder with a comma in its path",
        "use another agent",
      );
    }
    const tools = await toolsFor(checkout);
    const cwd = `${scratch}/coord-propose`;
    scratchFile(`${cwd}/.gemini/settings.json`, settingsFor(tools));
    return {
      command: [
        ...[program, "--approval-mode", "default"],
        ...["--admin-policy", scratchFile(`${scratch}/policy.toml`, policyFor(tools))],
        ...["--allowed-mcp-server-names", `none-${randomHex(12)}`, "-e", "none"],
        ...["--include-directories", checkout, "-o", "json"],
      ],
      cwd,
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
  understand({ stdout, stderr }) {
    // An error is JSON too, at the end of stderr.
    const { response, stats, error } = jsonIn(stdout) ??
      jsonIn(stderr.slice(stderr.search(/^\{$(?![^]*^\{$)/m))) ?? {};
    const models: { tokens?: { total: number } }[] = Object.values(stats?.models ?? {});
    const tokens = numberOrNothing(
      models.reduce((sum, model) => sum + model?.tokens?.total!, models.length ? 0 : NaN),
    );
    return error
      ? { tokens, error: `${error.message} (${error.code})` }
      : { tokens, answer: textOrNothing(response) };
  },
};

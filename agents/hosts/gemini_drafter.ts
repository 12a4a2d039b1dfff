import { randomHex } from "../../core/atomic.ts";
import { failure } from "../../core/errors.ts";
import { type Drafter, jsonIn, numberOrNothing, scratchFile, textOrNothing } from "./drafter.ts";

// No flag turns Gemini's hooks off, so it starts in a scratch folder, whose own settings do.

const TOOLS = ["read_file", "list_directory", "glob", "grep_search"];

const SETTINGS = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  tools: { core: TOOLS, discoveryCommand: "" },
  // Or a rate limit takes four minutes to fail.
  general: { maxAttempts: 2 },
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

export const GEMINI_DRAFTER: Drafter = {
  unconfined:
    "It can read the folders in your context.includeDirectories, and saves each session under ~/.gemini/tmp.",
  launch({ program, checkout, scratch }) {
    // It would take the parts for several folders, and could read those.
    if (checkout.includes(",")) {
      throw failure(
        "Gemini CLI cannot be given a folder with a comma in its path",
        "use another agent",
      );
    }
    const cwd = `${scratch}/coord-propose`;
    scratchFile(`${cwd}/.gemini/settings.json`, JSON.stringify(SETTINGS));
    return {
      command: [
        ...[program, "--approval-mode", "default"],
        ...["--admin-policy", scratchFile(`${scratch}/policy.toml`, POLICY)],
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
      ? { tokens, error: `${error.message}` }
      : { tokens, answer: textOrNothing(response) };
  },
};

import type { Complaint } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { someOf } from "../../core/words.ts";
import type { Host, Installation, Obstacle } from "./host.ts";

const RULES = "policies/coord.toml";

function allowing(tools: string): string {
  return `[[rule]]\n${tools}\ndecision = "allow"\npriority = 100\n`;
}

function ignoredAllowance({ hooksFile, setting }: Installation): Complaint | undefined {
  const listed = [setting(hooksFile, "policyPaths") ?? []].flat();
  // Its folder may be spelled from ~ or from a variable.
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
  beforePrompt: "-i",
  servers: { file: (account) => `${GEMINI.folder(account)}/settings.json`, key: "mcpServers" },
  mcpAdd: (
    [program, ...args],
  ) => ["gemini", "mcp", "add", "--scope", "user", "coord", program, "--", ...args],
  obstacles,
  ignoredAllowance,
};

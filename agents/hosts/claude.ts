import { shellCommand } from "../../core/escape.ts";
import type { Host } from "./host.ts";

export const CLAUDE: Host = {
  name: "claude",
  title: "Claude Code",
  folder: ({ env, home }) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
  hooksFile: "settings.json",
  events: [
    { event: "SessionStart", hook: "session-start" },
    {
      event: "PreToolUse",
      hook: "pre-tool-use",
      matcher: "Bash|Write|Edit|MultiEdit|NotebookEdit",
    },
    { event: "UserPromptSubmit", hook: "news" },
    { event: "PostToolUse", hook: "news" },
    { event: "FileChanged", hook: "news" },
  ],
  timeout: 10,
  listItems: ({ commands, tools, writable }) => [
    ...commands.map((words) => ({
      path: ["permissions", "allow"],
      item: `Bash(${shellCommand(words)} *)`,
    })),
    ...tools.map((tool) => ({ path: ["permissions", "allow"], item: `mcp__coord__${tool}` })),
    ...writable ? [{ path: ["sandbox", "filesystem", "allowWrite"], item: writable }] : [],
  ],
  permitsHereDocuments: true,
  beforePrompt: "--",
  servers: {
    file: ({ env, home }) => `${env.CLAUDE_CONFIG_DIR || home}/.claude.json`,
    key: "mcpServers",
  },
  mcpAdd: (server) => ["claude", "mcp", "add", "--scope", "user", "coord", "--", ...server],
  obstacles: ({ hooksFile, setting }) =>
    setting(hooksFile, "disableAllHooks") === true
      ? [{ problem: "are disabled", remedy: `remove "disableAllHooks" from ${hooksFile}` }]
      : [],
};

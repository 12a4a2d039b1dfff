// Plain facts about each agent client. The code for its hooks and its drafting is in agents/hosts/.
// The two are apart because every command loads this table, and few need that code.

export interface Client {
  /**
   * The environment variables that the client sets for its agent's commands. They show coord that a
   * shell is an agent's.
   */
  markers: string[];
  /**
   * The environment variables that choose where its settings lie, the usual one first. None holds a
   * secret.
   */
  places?: string[];
  /** Whether it reads a hook's `additionalContext` only from the top level of the JSON. */
  takesPlainContext?: boolean;
  /** The setting that lets its sandbox write to a folder. */
  sandboxSetting?: string;
  /** Whether its permission rules can allow a command that has a here-document. */
  permitsHereDocuments?: boolean;
  /** Whether it can watch a folder, and notify the person when a file appears. */
  watchesFiles?: boolean;
}

const TABLE = {
  claude: {
    // CLAUDECODE is no marker, since people's IDE terminals set it too.
    markers: ["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"],
    places: ["CLAUDE_CONFIG_DIR"],
    sandboxSetting: "sandbox.filesystem.allowWrite in Claude Code's settings.json",
    permitsHereDocuments: true,
    watchesFiles: true,
  },
  codex: {
    markers: ["CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"],
    places: ["CODEX_HOME"],
    sandboxSetting: "sandbox_workspace_write.writable_roots in Codex's config.toml",
  },
  gemini: {
    markers: ["GEMINI_CLI"],
    places: ["GEMINI_CLI_HOME"],
    sandboxSetting: "tools.sandboxAllowedPaths in Gemini's settings.json",
  },
  opencode: {
    markers: ["OPENCODE"],
    places: ["XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
    permitsHereDocuments: true,
  },
  copilot: {
    markers: ["COPILOT_CLI"],
    places: ["COPILOT_HOME"],
    takesPlainContext: true,
    permitsHereDocuments: true,
  },
};

export type ClientName = keyof typeof TABLE;

export const CLIENTS: Record<ClientName, Client> = TABLE;
export const CLIENT_NAMES = Object.keys(TABLE) as ClientName[];
/** A client's facts. An unknown name gives an empty entry, since a hook must not fail. */
export function clientNamed(name: string = "claude"): Client {
  return Object.hasOwn(CLIENTS, name) ? CLIENTS[name as ClientName] : { markers: [] };
}

/**
 * Each variable that marks an agent's shell, with its client's name. coord recognises the last few
 * clients, but has no hooks for them.
 */
export const AGENT_MARKERS: Record<string, string | undefined> = {
  COORD_PROPOSING: undefined,
  ...Object.fromEntries(
    CLIENT_NAMES.flatMap((name) => CLIENTS[name].markers.map((marker) => [marker, name])),
  ),
  QWEN_CODE: "qwen",
  PI_CODING_AGENT: "pi",
  CURSOR_AGENT: "cursor",
  AI_AGENT: undefined,
};

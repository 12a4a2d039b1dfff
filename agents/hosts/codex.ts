import { realPath } from "../../core/paths.ts";
import type { Host, Installation, Obstacle } from "./host.ts";

const CONFIG = "config.toml";
const TRUST = `start codex, and trust coord's hooks when it says "Hooks need review"`;

function obstacles({ hooksFile, entries, setting }: Installation): Obstacle[] {
  const feature = ["hooks", "codex_hooks"].find((name) =>
    setting(CONFIG, "features", name) === false
  );
  const states = (key: string): unknown[] =>
    entries.map(({ event, place }) => {
      const hook = [event.replace(/\B[A-Z]/g, "_$&").toLowerCase(), ...place].join(":");
      return [hooksFile, realPath(hooksFile)]
        .map((file) => setting(CONFIG, "hooks", "state", `${file}:${hook}`, key))
        .find((value) => value !== undefined);
    });
  return [
    feature !== undefined &&
    {
      problem: "are disabled",
      remedy: `remove "${feature} = false" from [features] in its ${CONFIG}`,
    },
    states("enabled").includes(false) &&
    { problem: "are disabled", remedy: "turn them on with /hooks in codex" },
    states("trusted_hash").includes(undefined) &&
    { problem: "are not trusted, so it skips them in silence", remedy: TRUST },
  ].filter((complaint) => complaint !== false);
}

export const CODEX: Host = {
  name: "codex",
  title: "Codex",
  folder: ({ env, home }) => env.CODEX_HOME || `${home}/.codex`,
  hooksFile: "hooks.json",
  events: [
    { event: "SessionStart", hook: "session-start" },
    { event: "PreToolUse", hook: "pre-tool-use", matcher: "Bash|apply_patch" },
    { event: "UserPromptSubmit", hook: "news" },
    { event: "PostToolUse", hook: "news" },
  ],
  timeout: 10,
  listItems: ({ writable }) =>
    writable
      ? [{ file: CONFIG, path: ["sandbox_workspace_write", "writable_roots"], item: writable }]
      : [],
  rules: {
    file: "rules/coord.rules",
    text: (commands) =>
      commands.map((words) => `prefix_rule(pattern=${JSON.stringify(words)}, decision="allow")\n`)
        .join(""),
  },
  usesLoginShell: true,
  beforePrompt: "--",
  mcpAdd: (server) => ["codex", "mcp", "add", "coord", "--", ...server],
  nextStep: `Codex runs no new or changed hook until it is trusted: ${TRUST}.`,
  obstacles,
};

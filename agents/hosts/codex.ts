import type { Complaint } from "../../core/errors.ts";
import { wholeHash } from "../../core/hash.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import type { HookEntry, Host, Installation, Obstacle } from "./host.ts";

const CONFIG = "config.toml";
const TRUST = `start codex, and trust coord's hooks when it says "Hooks need review"`;

function eventName({ event }: HookEntry): string {
  return event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

/** What Codex records when a person trusts a hook: the hash of this JSON, with its keys sorted. */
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
    text: ({ commands }) =>
      commands.map((words) => `prefix_rule(pattern=${JSON.stringify(words)}, decision="allow")\n`)
        .join(""),
  },
  usesLoginShell: true,
  beforePrompt: "--",
  servers: { file: (account) => `${CODEX.folder(account)}/${CONFIG}`, key: "mcp_servers" },
  mcpAdd: (server) => ["codex", "mcp", "add", "coord", "--", ...server],
  nextStep: `Codex runs no new or changed hook until it is trusted: ${TRUST}.`,
  obstacles,
  ignoredAllowance,
};

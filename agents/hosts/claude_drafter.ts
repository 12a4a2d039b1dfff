import { parseHostFile, readHostFile } from "../install/host_files.ts";
import { CLAUDE } from "./claude.ts";
import {
  type Drafter,
  jsonIn,
  numberOrNothing,
  type RunPlace,
  scratchFile,
  textOrNothing,
} from "./drafter.ts";

interface ClaudeSettings {
  model?: unknown;
  env?: unknown;
  apiKeyHelper?: unknown;
  permissions?: { deny?: string[] };
}

function settingsIn(path: string): ClaudeSettings {
  return parseHostFile(path, readHostFile(path) ?? "") as ClaudeSettings ?? {};
}

/** Only what finds the user's model, and what forbids. Their whole file would fire hooks and widen reads. */
function settingsFor({ account, checkout }: RunPlace): unknown {
  const user = settingsIn(`${CLAUDE.folder(account)}/settings.json`);
  const project = ["settings.json", "settings.local.json"].map((file) =>
    settingsIn(`${checkout}/.claude/${file}`)
  );
  const { model, env, apiKeyHelper } = user;
  const deny = [
    ...[user, ...project].flatMap(({ permissions }) => permissions?.deny ?? []),
    "Read(**/.env*)",
  ];
  return { model, env, apiKeyHelper, disableAllHooks: true, permissions: { deny } };
}

export const CLAUDE_DRAFTER: Drafter = {
  unconfined: "It can read the files that git ignores, except .env files.",
  launch: (place) => ({
    command: [
      place.program,
      ...["-p", "--restricted", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
      ...["--permission-mode", "dontAsk", "--disable-slash-commands", "--no-session-persistence"],
      ...[
        "--settings",
        scratchFile(`${place.scratch}/settings.json`, JSON.stringify(settingsFor(place))),
      ],
      ...["--add-dir", ".", "--output-format", "json"],
    ],
    env: {
      // Together with the added folder, it brings back the CLAUDE.md that a restricted run drops.
      CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
      // Or a refused key takes three minutes to fail.
      CLAUDE_CODE_MAX_RETRIES: "2",
    },
  }),
  understand({ stdout }) {
    const { is_error, result, subtype, total_cost_usd } = jsonIn(stdout) ?? {};
    const usd = numberOrNothing(total_cost_usd);
    // Its subtype says "success" also when the API has refused.
    return is_error
      ? { usd, error: `${result ?? subtype}` }
      : { usd, answer: textOrNothing(result) };
  },
};

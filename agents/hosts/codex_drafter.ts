import { randomHex } from "../../core/atomic.ts";
import { failure } from "../../core/errors.ts";
import { isWithin, parentOf, realPath } from "../../core/paths.ts";
import { lastWords } from "../../core/words.ts";
import {
  type Drafter,
  jsonIn,
  type Launch,
  numberOrNothing,
  type RunPlace,
  textOrNothing,
} from "./drafter.ts";

// Codex's read-only sandbox is not enough: rules let commands out of it, and hooks and MCP servers run beside it.

const FEATURES_OFF = [
  ...["hooks", "plugins", "apps", "memories", "goals", "image_generation", "view_image"],
  "unbounded_connection_retries",
].flatMap((feature) => ["-c", `features.${feature}=false`]);

/** Each must be turned off by its name. An empty table changes nothing, and an unknown name is fatal. */
async function serverNames({ program, ask }: RunPlace): Promise<string[]> {
  const { code, stdout, stderr } = await ask([program, ...FEATURES_OFF, "mcp", "list", "--json"]);
  const servers = jsonIn(stdout);
  if (code === 0 && Array.isArray(servers)) return servers.map(({ name }) => name);
  throw failure(`codex could not list its MCP servers: ${lastWords(stderr)}`, "");
}

/** Where Codex itself lies. Its sandbox starts each command through a program in there. */
function installOf({ program, account }: RunPlace): string {
  const real = realPath(program);
  const folder = real.match(/^.*?\/node_modules(?=\/)/)?.[0] ?? parentOf(real);
  return isWithin(realPath(account.home), folder) ? real : folder;
}

async function launch(place: RunPlace): Promise<Launch> {
  const quoted = JSON.stringify;
  const servers = (await serverNames(place)).map((name) => `${quoted(name)}={enabled=false}`);
  // A name that no settings can have given rights to.
  const profile = `coord-${randomHex(12)}`;
  const settings = [
    `approval_policy="never"`,
    `web_search="disabled"`,
    "notify=[]",
    "agents.enabled=false",
    `shell_environment_policy.inherit="core"`,
    `mcp_servers={${servers.join()}}`,
    `default_permissions="${profile}"`,
    `permissions.${profile}.filesystem={":minimal"="read",` +
    `":workspace_roots"={"."="read","**/.env*"="deny"},${quoted(installOf(place))}="read"}`,
  ];
  return {
    command: [
      ...[
        place.program,
        "exec",
        "--ephemeral",
        "--ignore-rules",
        "--skip-git-repo-check",
        "--json",
      ],
      ...FEATURES_OFF,
      ...settings.flatMap((setting) => ["-c", setting]),
      "-",
    ],
  };
}

export const CODEX_DRAFTER: Drafter = {
  unconfined: "It can run commands that only read, and read the system's own files, its own " +
    "installation, and the files that git ignores, except .env files.",
  launch,
  understand({ stdout }) {
    const events = stdout.split("\n").flatMap((line) => jsonIn(line) ?? []);
    const { type, usage, error } =
      events.findLast(({ type }) => /^turn\.(completed|failed)$/.test(type)) ?? {};
    if (type === "turn.failed") return { error: `${error?.message}` };
    const answer = events.findLast(({ item }) => item?.type === "agent_message")?.item.text ?? "";
    return type
      ? {
        answer: textOrNothing(answer),
        tokens: numberOrNothing(usage?.input_tokens + usage?.output_tokens),
      }
      : {};
  },
};

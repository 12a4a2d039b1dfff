// A confined run of OpenCode loads no plugin. If a plugin does the login, that run would fall back
// to some other account, so coord asks OpenCode which logins its plugins add.

import { randomHex } from "../../core/atomic.ts";
import { failure } from "../../core/errors.ts";
import { lastWords } from "../../core/words.ts";
import type { AgentRun, UncheckedJson } from "./drafter.ts";

// The repository's own settings and plugins are not loaded for these checks.
const ENV = { OPENCODE_DISABLE_PROJECT_CONFIG: "1" };

/** OpenCode's ways to log in, by provider. Only its server reports them. */
async function loginMethods(
  { program, ask }: AgentRun,
  ...flags: string[]
): Promise<UncheckedJson> {
  const password = randomHex(32);
  let methods: UncheckedJson;
  const { stderr } = await ask([program, "serve", "--hostname=127.0.0.1", "--port=0", ...flags], {
    env: { ...ENV, OPENCODE_SERVER_USERNAME: "coord", OPENCODE_SERVER_PASSWORD: password },
    async isDone(stdout) {
      const [url] = stdout.match(/http:\/\/127\.0\.0\.1:\d+(?=\s)/) ?? [];
      if (url === undefined) return false;
      // Unlike fetch, this client goes through no proxy of the environment's.
      using client = Deno.createHttpClient({
        proxy: { transport: "tcp", hostname: "127.0.0.1", port: Number(new URL(url).port) },
      });
      const headers = { authorization: `Basic ${btoa(`coord:${password}`)}` };
      methods = await fetch(`${url}/provider/auth`, { client, headers })
        .then((response) => response.ok ? response.json() : undefined).catch(() => undefined);
      return true;
    },
  });
  if (methods) return methods;
  throw failure(
    `opencode does not report how it logs in: ${lastWords(stderr)}`,
    "use another agent",
  );
}

/** Throws if a plugin adds a login for the provider, or for any if the provider is not known. */
export async function refusePluginLogin(run: AgentRun, provider?: string): Promise<void> {
  // A plugin's login needs a stored credential. If there is none, the check ends here, without
  // loading any plugin.
  const { stdout, stderr } = await run.ask([run.program, "auth", "list", "--pure"], { env: ENV });
  if (/\b0 credentials/.test(stdout + stderr)) return;
  const builtIn = await loginMethods(run, "--pure");
  const all = await loginMethods(run);
  const added = Object.keys(all).find((name) =>
    (provider ?? name) === name && JSON.stringify(all[name]) !== JSON.stringify(builtIn[name])
  );
  if (added === undefined) return;
  throw failure(
    `OpenCode logs in to ${added} through a plugin, and a run that can only read loads none`,
    "use another agent, or another provider's model",
  );
}

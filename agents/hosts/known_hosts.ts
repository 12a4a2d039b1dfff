import type { ClientName } from "../../core/clients.ts";
import { chooseByName } from "../../core/nearest.ts";
import { CLAUDE } from "./claude.ts";
import { CODEX } from "./codex.ts";
import { COPILOT } from "./copilot.ts";
import { GEMINI } from "./gemini.ts";
import type { Host } from "./host.ts";
import { OPENCODE } from "./opencode.ts";

export const HOSTS: Record<string, Host> = {
  claude: CLAUDE,
  codex: CODEX,
  gemini: GEMINI,
  opencode: OPENCODE,
  copilot: COPILOT,
} satisfies Record<ClientName, Host>;

export function hostNamed(name: string): Host {
  return chooseByName(name, HOSTS, "host");
}

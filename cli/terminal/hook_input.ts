import { readAll } from "../../core/streams.ts";
import { within } from "../../core/time.ts";
import { variable } from "../environment.ts";

const MAX_INPUT_BYTES = 64 * 1024 * 1024;
const PATIENCE_MS = 2000;

export interface HookInput extends Record<string, unknown> {
  cwd: string;
  session: string;
}

async function readJson(): Promise<Record<string, unknown>> {
  if (Deno.stdin.isTerminal()) return {};
  try {
    // A stdin that never closes must not use up the client's timeout.
    const bytes = await within(PATIENCE_MS, readAll(Deno.stdin, MAX_INPUT_BYTES));
    if (bytes === undefined) return {};
    return { ...JSON.parse(new TextDecoder().decode(bytes)) };
  } catch {
    return {};
  }
}

/**
 * Reads the JSON that an agent client gives a hook on stdin. If it is missing or invalid, the hook
 * goes on with defaults.
 */
export async function readHookInput(): Promise<HookInput> {
  const input = await readJson();
  const isUsable = typeof input.cwd === "string" && input.cwd.startsWith("/");
  return {
    ...input,
    session: String(input.session_id ?? ""),
    cwd: isUsable ? input.cwd as string : variable("CLAUDE_PROJECT_DIR") ?? Deno.cwd(),
  };
}

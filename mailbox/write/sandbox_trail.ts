import { appendLines } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import { SANDBOX_TRAIL } from "../names.ts";

export function appendToSandboxTrail(root: string, entries: unknown[]): void {
  appendLines(`${root}/${SANDBOX_TRAIL}`, entries.map((entry) => inertJson(entry)));
}

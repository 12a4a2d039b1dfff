import { appendLines } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import { SPARE_TRAIL } from "../names.ts";

export function appendToSpareTrail(root: string, entries: unknown[]): void {
  appendLines(`${root}/${SPARE_TRAIL}`, entries.map((entry) => inertJson(entry)));
}

import { appendLines } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import { SPARE_LOG } from "../names.ts";

export function appendToSpareLog(root: string, entries: unknown[]): void {
  appendLines(`${root}/${SPARE_LOG}`, entries.map((entry) => inertJson(entry)));
}

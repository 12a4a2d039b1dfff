import { replaceEntry } from "../../core/atomic.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import type { Account } from "../../install/account.ts";

// How an agent is run so that it can only read a checkout, and how its output is understood.

export interface RunPlace {
  /** The agent's program, as it was found on PATH. */
  program: string;
  checkout: string;
  /** A private folder that is removed afterwards. */
  scratch: string;
  account: Account;
  /** Runs a short command in the checkout, and stops with the run. */
  ask(command: string[]): Promise<Output>;
}

export interface Launch {
  command: string[];
  /** The checkout, unless it is given. */
  cwd?: string;
  /** Added to the environment. */
  env?: Record<string, string>;
}

export interface Output {
  code: number;
  stdout: string;
  stderr: string;
}

/** What a run took, where its client says. */
export interface Cost {
  usd?: number;
  tokens?: number;
}

/** With neither an answer nor an error, the output was not understood. */
export interface Said extends Cost {
  answer?: string;
  error?: string;
}

export interface Drafter {
  /** What the run can still do, for the plan that a person approves. */
  unconfined: string;
  launch(place: RunPlace): Launch | Promise<Launch>;
  understand(output: Output): Said;
}

/** Undefined for anything but JSON. */
// deno-lint-ignore no-explicit-any
export function jsonIn(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function numberOrNothing(value: unknown): number | undefined {
  return Number.isFinite(value) ? value as number : undefined;
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Writes a file for one run. It may hold keys. */
export function scratchFile(path: string, text: string): string {
  makeFolder(parentOf(path));
  replaceEntry(path, text, { mode: 0o600 });
  return path;
}

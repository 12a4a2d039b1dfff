import { stripVTControlCharacters } from "node:util";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Git } from "../../workspace/git/command.ts";

// How an agent is run so that it can only read a snapshot, and how its output is understood.

/** Where a person would start the client themselves. Its settings there decide what a run may read, and where that goes. */
export interface Workplace {
  account: Account;
  git: Git;
  /** The mailbox's folder: the top of the checkout, or a package in it. */
  checkout: string;
  commit: string;
  /** A model that the person has named. */
  model?: string;
}

/** What a client's settings come to in one place. */
export interface Setup {
  /** Who pays, to follow "billed to". It holds no secret. */
  billing: string;
  /** Whether a variable has a say in where the client sends code. */
  isRouting?(variable: string): boolean;
  /** The file in which the client itself keeps variables, and those that it has there. */
  kept?: { place: string; names: string[] };
  /** Whether the client's rules keep it from a file, given by its path from the top. */
  forbids(path: string): boolean;
  /** For a run that uses the client's own login: the arguments that check it at no cost, and what to do if that fails. */
  login?: { check: string[]; remedy: string };
  /** Further names that a repository's guide has for this client. */
  guideNames?: string[];
  /** The person's own guides, where the confined client would not load them. */
  ownGuides?: string[];
  launch(run: AgentRun): Launch | Promise<Launch>;
}

export interface AgentRun {
  /** The agent's program, as it was found on PATH. */
  program: string;
  /** The top of the snapshot. */
  top: string;
  /** The mailbox's folder in the snapshot, where the agent starts. */
  folder: string;
  /** A private folder for this run, which is removed afterwards. */
  scratch: string;
  prompt: string;
  /** The most dollars that this run may spend. */
  budget: number;
  /** Runs a short command in `folder`, and stops with the run. */
  ask(command: string[], more?: Omit<Launch, "command">): Promise<Output>;
}

export interface Launch {
  command: string[];
  /** Changes to the environment. */
  env?: Record<string, string | undefined>;
  /** The prompt, unless it is given. */
  input?: string;
  /** For a server: is given all of its output so far, and ends it by returning true. */
  isDone?(stdout: string): Promise<boolean>;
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
  /** Whether the output holds anything from a model. Absent for a client that prints nothing until it ends. */
  hasReceived?: boolean;
}

export interface Drafter {
  /** What the run can still do, for the plan that a person approves. */
  unconfined?: string;
  /** Whether it stops at `agent_budget`. */
  hasBudget?: boolean;
  /** The oldest version that coord is known to confine. */
  leastVersion?: string;
  /** It throws where a run might read more, or send it elsewhere, than the person's own would. */
  setUp(place: Workplace): Setup;
  understand(output: Output): Said;
}

// The clients' settings and output, whose shape is theirs to change.
// deno-lint-ignore no-explicit-any
export type Loose = any;

/** Undefined for anything but JSON. */
export function jsonIn(text: string): Loose {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The JSON in a program's output, among whatever wrappers and shell profiles have printed around it. */
export function jsonValuesIn(text: string): Loose[] {
  // Either indented over several lines, or on one.
  const shapes = /[[{]\r?\n +["{][^]*?^[\]}]|\[?\{".*\}\]?|^\[\]/gm;
  return (stripVTControlCharacters(text).match(shapes) ?? []).map(jsonIn).filter(Boolean);
}

export function numberOrNothing(value: unknown): number | undefined {
  return Number.isFinite(value) ? value as number : undefined;
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The entries whose keys match. */
export function picked(settings: Loose, keys: RegExp): Record<string, Loose> {
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([key]) => keys.test(key)));
}

/** ` at HOST`. The rest of a URL can hold a token. */
export function atHost(url: unknown): string {
  return url ? ` at ${URL.parse(`${url}`)?.host ?? "an address of your own"}` : "";
}

/** Gives a snapshot an empty `.git`, for a client that looks upwards for the top of its repository. */
export function markAsTop(top: string, config: string = ""): void {
  for (const folder of ["objects", "refs"]) makeFolder(`${top}/.git/${folder}`);
  scratchFile(`${top}/.git/HEAD`, "ref: refs/heads/main\n");
  scratchFile(`${top}/.git/config`, config);
}

/** Writes a file for one run. It may hold keys. */
export function scratchFile(path: string, text: string): string {
  makeFolder(parentOf(path));
  attempt(`write ${path}`, () => Deno.writeTextFileSync(path, text, { mode: 0o600 }));
  return path;
}

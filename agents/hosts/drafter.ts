import { stripVTControlCharacters } from "node:util";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Git } from "../../workspace/git/command.ts";

// What coord needs from each client in order to draft: how to run it so that it can only read a
// snapshot, and how to parse its output.

/**
 * The account and checkout in which a person would start the client. The client's settings there
 * decide what a run may read, and which provider gets the code.
 */
export interface ClientContext {
  account: Account;
  git: Git;
  /** The mailbox's folder: the top of the checkout, or a package in it. */
  checkout: string;
  commit: string;
  /** A model that the person has named. */
  model?: string;
}

/** What a client's settings mean for a drafting run in one `ClientContext`. */
export interface ClientSetup {
  /** The account that pays, as words that follow "billed to". It holds no secret. */
  billing: string;
  /** Whether an environment variable affects which provider or account the client uses. */
  isRouting?(variable: string): boolean;
  /**
   * Where the client stores environment variables of its own, and the names of those that are
   * stored there.
   */
  kept?: { place: string; names: string[] };
  /**
   * Whether the client's settings forbid reading a file. The path is relative to the top of the
   * repository.
   */
  forbids(path: string): boolean;
  /**
   * For a run that uses the client's own login: the arguments that check it at no cost, and what to
   * do if that fails.
   */
  login?: { check: string[]; remedy: string };
  /** More file names that this client reads as a repository's guide, as it does AGENTS.md. */
  guideNames?: string[];
  /** The paths of the person's own guides, which the client does not load in a confined run. */
  ownGuides?: string[];
  launch(run: AgentRun): Launch | Promise<Launch>;
}

/** The folders, prompt and limits of one drafting run. */
export interface AgentRun {
  /** The agent's program, as it was found on PATH. */
  program: string;
  /** The snapshot's top folder. */
  top: string;
  /** The mailbox's folder in the snapshot, where the agent starts. */
  folder: string;
  /** A private folder for this run, which is removed afterwards. */
  scratch: string;
  prompt: string;
  /** The most dollars that this run may spend. */
  budget: number;
  /** Runs a short helper command in `folder`. It is killed if the run is stopped. */
  ask(command: string[], more?: Omit<Launch, "command">): Promise<Output>;
}

/** How to start a client's process. */
export interface Launch {
  command: string[];
  /** Changes to the environment. */
  env?: Record<string, string | undefined>;
  /** The text for stdin. The default is the prompt. */
  input?: string;
  /** For a server: called with all of its stdout so far. Returning true stops the server. */
  isDone?(stdout: string): Promise<boolean>;
}

export interface Output {
  code: number;
  stdout: string;
  stderr: string;
}

/** What a run cost, as far as its client reports that. */
export interface Cost {
  usd?: number;
  tokens?: number;
}

/**
 * A client's parsed output. If it has neither an answer nor an error, the output was not
 * understood.
 */
export interface ParsedOutput extends Cost {
  answer?: string;
  error?: string;
  /**
   * Whether the output holds anything from a model. Absent for a client that prints nothing until
   * it ends.
   */
  hasReceived?: boolean;
}

/** How to have one client draft an answer. */
export interface Drafter {
  /**
   * What a confined run can still do besides reading the snapshot. The plan that a person approves
   * shows this sentence.
   */
  unconfined?: string;
  /** Whether the client stops a run at the `agent_budget` setting. */
  hasBudget?: boolean;
  /** The oldest version that coord is known to confine. */
  leastVersion?: string;
  /**
   * Reads the client's settings. It throws if a run might read more than the person's own session
   * would, or use another provider.
   */
  setUp(place: ClientContext): ClientSetup;
  parseOutput(output: Output): ParsedOutput;
}

// The clients' settings and output, whose shape is theirs to change.
// deno-lint-ignore no-explicit-any
export type UncheckedJson = any;

/** Parses JSON. Returns undefined if the text is not JSON. */
export function jsonIn(text: string): UncheckedJson {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * The JSON values in a program's output. Whatever wrapper scripts and shell profiles printed around
 * them is ignored.
 */
export function jsonValuesIn(text: string): UncheckedJson[] {
  // A value is either indented over several lines, or is all on one line.
  const shapes = /[[{]\r?\n +["{][^]*?^[\]}]|\[?\{".*\}\]?|^\[\]/gm;
  return (stripVTControlCharacters(text).match(shapes) ?? []).map(jsonIn).filter(Boolean);
}

export function numberOrNothing(value: unknown): number | undefined {
  return Number.isFinite(value) ? value as number : undefined;
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The entries of `settings` whose keys match a pattern. */
export function pickKeys(settings: UncheckedJson, keys: RegExp): Record<string, UncheckedJson> {
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([key]) => keys.test(key)));
}

/**
 * The words " at HOST" for a URL. Only the host is shown, since the rest of a URL can hold a token.
 */
export function atHostText(url: unknown): string {
  return url ? ` at ${URL.parse(`${url}`)?.host ?? "an address of your own"}` : "";
}

/**
 * Gives a snapshot an empty `.git`, so that a client which searches upwards for its repository
 * stops there.
 */
export function addEmptyGitDir(top: string, config: string = ""): void {
  for (const folder of ["objects", "refs"]) makeFolder(`${top}/.git/${folder}`);
  scratchFile(`${top}/.git/HEAD`, "ref: refs/heads/main\n");
  scratchFile(`${top}/.git/config`, config);
}

/**
 * Writes a file for one run, and returns its path. Only the owner can read it, since it may hold
 * keys.
 */
export function scratchFile(path: string, text: string): string {
  makeFolder(parentOf(path));
  attempt(`write ${path}`, () => Deno.writeTextFileSync(path, text, { mode: 0o600 }));
  return path;
}

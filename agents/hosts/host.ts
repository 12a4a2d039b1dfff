// What coord must know about an agent client, such as Claude Code. The code calls a client a host,
// since it hosts coord's hooks.
import type { Complaint } from "../../core/errors.ts";
import type { Account } from "../../core/program.ts";
import type { Drafter } from "./drafter.ts";

export type HookName = "session-start" | "news" | "pre-tool-use";

/** One of a host's events, with the coord hook that runs on it. */
export interface HostEvent {
  event: string;
  hook: HookName;
  matcher?: string;
}

/**
 * The events under the names that most hosts use. `guardedTools` matches the tools that can run a
 * command or write a file.
 */
export function usualEvents(guardedTools?: string): HostEvent[] {
  return [
    { event: "SessionStart", hook: "session-start" },
    { event: "PreToolUse", hook: "pre-tool-use", matcher: guardedTools },
    { event: "UserPromptSubmit", hook: "news" },
    { event: "PostToolUse", hook: "news" },
  ];
}

/** What an agent may do without the host asking the person. */
export interface Allowance {
  /** The allowed commands, each as its first words. */
  commands: string[][];
  /** The allowed tools of coord's MCP server, if the server is registered. */
  tools: string[];
  /** The mail root, if the host's sandbox is to allow writing there. */
  writable?: string;
  /**
   * The commands and tools that need the person's consent. A host that allows everything by default
   * must be told of these.
   */
  asked: Pick<Allowance, "commands" | "tools">;
}

/**
 * A string to add to a list in a host's settings. `file` defaults to the file that holds the hooks.
 */
export interface ListItem {
  file?: string;
  path: string[];
  item: string;
}

/** One of coord's hooks, as found in a host's settings. */
export interface HookEntry {
  event: string;
  /** The index of its group within the event, and its index within that group. */
  place: [group: number, hook: number];
  command: string;
  type?: unknown;
  matcher?: unknown;
  timeout?: unknown;
  /** The command's words, starting with the path of Deno. */
  words: string[];
}

/**
 * A host's installed hooks and settings, from which its `Host` works out why the hooks would not
 * run.
 */
export interface Installation {
  account: Account;
  hooksFile: string;
  entries: HookEntry[];
  /** The value at a path in one of the host's files, JSON or TOML. */
  setting: (file: string, ...path: string[]) => unknown;
}

/** A reason why coord's hooks do not run. `problem` completes the sentence "The hooks…". */
export interface Obstacle extends Complaint {
  /** Whether the obstacle applies only in some folders. */
  isLocal?: boolean;
}

/** An agent client. The paths of its files are relative to `folder`. */
export interface Host {
  name: string;
  title: string;
  folder(account: Account): string;
  hooksFile: string;
  allowsComments?: boolean;
  events: HostEvent[];
  /** A hook's timeout of ten seconds, in the unit that the host uses. */
  timeout: number;
  listItems?(allowance: Allowance): ListItem[];
  /**
   * Whether the host allows whatever no rule names. Its rules must then list what it has to ask
   * about.
   */
  allowsByDefault?: boolean;
  /**
   * For a host in which coord cannot install permission rules: a sentence that says when its agent
   * asks.
   */
  alwaysAsks?: string;
  /** A file of permission rules that only coord writes. */
  rules?: { file: string; text(allowance: Allowance): string };
  /** Whether the agent's commands get their PATH from a login shell. */
  usesLoginShell?: boolean;
  /** The argument that goes before the first prompt of an interactive session. */
  beforePrompt: string;
  /**
   * The arguments that resume a session interactively, as a fork if the client can. Undefined if a
   * resumed session would lack its first task, or the new prompt.
   */
  resuming?(session: string): string[];
  /** The file that lists the MCP servers for all projects, and the key of that list. */
  servers: {
    file(account: Account): string;
    /** A file that may still hold coord's entry, although the host no longer reads it. */
    formerFile?(account: Account): string;
    key: string;
  };
  /** Why the host would not start coord's MCP server, although the server is registered. */
  serverObstacle?(installation: Installation): Complaint | undefined;
  /**
   * The host's command that registers an MCP server. If the host has none, every install registers
   * the server itself.
   */
  mcpAdd?(server: string[]): string[];
  /** What the person must do before the hooks run. */
  nextStep?: string;
  drafter: Drafter;
  obstacles(installation: Installation): Obstacle[];
  /** A setting of the person's that makes the host ignore the permissions which coord installed. */
  ignoredAllowance?(installation: Installation, writable?: string): Complaint | undefined;
}

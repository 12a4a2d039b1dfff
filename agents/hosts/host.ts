import type { Complaint } from "../../core/errors.ts";
import type { Account } from "../../core/program.ts";
import type { Drafter } from "./drafter.ts";

export type HookName = "session-start" | "news" | "pre-tool-use";

/** One of a host's events, and the hook of coord's that it runs. */
export interface HostEvent {
  event: string;
  hook: HookName;
  matcher?: string;
}

/** The events as most hosts name them. `guardedTools` matches those that can run or write. */
export function usualEvents(guardedTools?: string): HostEvent[] {
  return [
    { event: "SessionStart", hook: "session-start" },
    { event: "PreToolUse", hook: "pre-tool-use", matcher: guardedTools },
    { event: "UserPromptSubmit", hook: "news" },
    { event: "PostToolUse", hook: "news" },
  ];
}

/** What an agent may do without asking. */
export interface Allowance {
  /** The first words of each command. */
  commands: string[][];
  /** The tools of coord's MCP server, where that is registered. */
  tools: string[];
  /** The root, if the sandbox may write to it. */
  writable?: string;
  /** The rest of what an agent may do, for a host that asks only where it is told to. */
  asked: Pick<Allowance, "commands" | "tools">;
}

/** A string in a list of a host's settings. Without `file`, that is the file of the hooks. */
export interface ListItem {
  file?: string;
  path: string[];
  item: string;
}

/** A hook of coord's, as it stands in a host's settings. */
export interface HookEntry {
  event: string;
  /** The place of its group in the event, and its own in the group. */
  place: [group: number, hook: number];
  command: string;
  type?: unknown;
  matcher?: unknown;
  timeout?: unknown;
  /** The command's words, from Deno on. */
  words: string[];
}

/** What a host is shown, to tell why it would not run coord's hooks. */
export interface Installation {
  account: Account;
  hooksFile: string;
  entries: HookEntry[];
  /** The value at a path in one of the host's files, JSON or TOML. */
  setting: (file: string, ...path: string[]) => unknown;
}

/** Why coord's hooks do not run. Its problem continues "The hooks…". */
export interface Obstacle extends Complaint {
  /** It holds only in some folders. */
  isLocal?: boolean;
}

/** An agent's client. Each `file` is relative to its folder. */
export interface Host {
  name: string;
  title: string;
  folder(account: Account): string;
  hooksFile: string;
  allowsComments?: boolean;
  events: HostEvent[];
  /** Ten seconds, in the host's unit. */
  timeout: number;
  listItems?(allowance: Allowance): ListItem[];
  /** Whether it allows what no rule names, so that its rules list what it must ask about. */
  allowsByDefault?: boolean;
  /** For a host that has no place for rules: what its agent does, whatever was chosen. */
  alwaysAsks?: string;
  /** A file of rules that is coord's alone. */
  rules?: { file: string; text(allowance: Allowance): string };
  /** Whether the agent's commands get their PATH from a login shell. */
  usesLoginShell?: boolean;
  /** The argument before a first prompt, for a session on the screen. */
  beforePrompt: string;
  /** The arguments that resume a session on the screen, as a fork where the client can. Absent if it would lose its task. */
  resuming?(session: string): string[];
  /** The file, and the key in it, of the MCP servers for every project. */
  servers: {
    file(account: Account): string;
    /** One that may hold coord's entry, though the host has ceased to read it. */
    formerFile?(account: Account): string;
    key: string;
  };
  /** Why it would not start coord's server, though that is listed. */
  serverObstacle?(installation: Installation): Complaint | undefined;
  /** The command that registers an MCP server. Without one, every install does that. */
  mcpAdd?(server: string[]): string[];
  /** What the person must do before the hooks run. */
  nextStep?: string;
  drafter: Drafter;
  obstacles(installation: Installation): Obstacle[];
  /** A setting of the person's by which it ignores what an install has allowed. */
  ignoredAllowance?(installation: Installation, writable?: string): Complaint | undefined;
}

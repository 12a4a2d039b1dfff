import { onlyAPersonMay, usageError } from "../../core/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";

// What an agent may do. The guard, the clients' permissions, MCP and the refusals all read this
// table.

interface PersonsAct {
  /** Continues "Only a person may…". */
  act: string;
  /** What the guard tells an agent to do instead. */
  instead: string;
}

const ASK_THE_USER = "Tell the user, who can do it in their own terminal.";
const DRAFTS_WAIT =
  `Tell the user that drafts are waiting, and that "coord review" in their own terminal shows them.`;

/**
 * The rights for each command. An install always lets an agent "read", and lets it "send" or "move"
 * mail if the person chooses so. For a command that is not listed, the agent's client asks the user
 * as it does for any other program.
 */
export const RIGHTS = {
  "inbox": "read",
  "show": "read",
  "thread": "read",
  "search": "read",
  "sent": "read",
  "wait": "read",
  "mailbox list": "read",
  "order list": "read",
  "send": "send",
  "done": "move",
  "retract": "move",
  "order": "move",
  "order send": "send",
  "drafts release": { act: "release drafts", instead: DRAFTS_WAIT },
  "drafts reject": { act: "reject drafts", instead: DRAFTS_WAIT },
  "review": { act: "review drafts", instead: DRAFTS_WAIT },
  "triage": { act: "triage mail", instead: `"coord inbox" shows this repository's.` },
  "propose": { act: "have answers drafted", instead: ASK_THE_USER },
  "forward": { act: "forward mail", instead: ASK_THE_USER },
  "approve": { act: "approve a request", instead: ASK_THE_USER },
  "snooze": { act: "snooze a question", instead: ASK_THE_USER },
  "mailbox retire": { act: "retire a mailbox", instead: ASK_THE_USER },
  // This is not a command. It stands for "init --orders-on".
  "assign orders": { act: "choose the machine that takes orders", instead: ASK_THE_USER },
  // This is not a command. It stands for "init --branch".
  "choose a branch": {
    act: "choose the branch that a mailbox answers from",
    instead: ASK_THE_USER,
  },
  // This is not a command. It stands for "--repo @human" on any command that sends or moves mail.
  "as the person": { act: "speak as the person, or handle their mail", instead: ASK_THE_USER },
} as const satisfies Record<string, "read" | "send" | "move" | PersonsAct>;

/** A command that has an entry in `RIGHTS`. */
export type RuledCommand = keyof typeof RIGHTS;

/** A command that no agent may run. */
export type PersonsCommand = {
  [Name in RuledCommand]: typeof RIGHTS[Name] extends PersonsAct ? Name : never;
}[RuledCommand];

export const RULED_COMMANDS = Object.keys(RIGHTS) as RuledCommand[];

/** Whether only a person may run a command. */
export function isPersons(command: RuledCommand): command is PersonsCommand {
  return typeof RIGHTS[command] !== "string";
}

/**
 * Throws if the environment shows that an agent is calling. An agent could unset those variables,
 * so this prevents accidents only.
 */
export function refuseAgents({ agentMarker }: Workspace, command: PersonsCommand): void {
  if (agentMarker === undefined) return;
  throw onlyAPersonMay(`${RIGHTS[command].act}, and ${agentMarker} marks this as an agent's shell`);
}

export function isPersonPresent({ agentMarker, hasTerminal }: Workspace): boolean {
  return agentMarker === undefined && hasTerminal === true;
}

/** Refuses an agent, and anybody without a terminal. */
export function requirePerson(workspace: Workspace, command: PersonsCommand): void {
  refuseAgents(workspace, command);
  if (workspace.hasTerminal) return;
  throw usageError(
    `only a person may ${RIGHTS[command].act}, and stdin or stdout is not a terminal`,
    "run the command in a terminal, with no pipe or redirection",
  );
}

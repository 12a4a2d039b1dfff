import { CLIENT_NAMES } from "../../core/clients.ts";
import { failure, usageError } from "../../core/errors.ts";
import { exists, findOnPath } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import type { Drafter } from "../hosts/drafter.ts";
import { hostNamed, HOSTS } from "../hosts/known_hosts.ts";

/** The agent that drafts answers, with its limits from the settings. */
export interface Agent {
  /** The name that a draft records as its author. */
  name: string;
  /** The path of its program. Undefined if it is not installed. */
  program?: string;
  /**
   * Whether coord can restrict it to reading the snapshot. False for the `agent_command` setting.
   */
  isConfined: boolean;
  drafter: Drafter;
  model?: string;
  /** The most dollars for one question, with both of its runs. */
  budget: number;
  /** The most milliseconds for one run. */
  timeout: number;
  /** Whether a second run tries to refute each draft. */
  hasSecondReader: boolean;
}

type Runner = Pick<Agent, "name" | "program" | "isConfined" | "drafter">;

function ownCommand([word, ...args]: string[], { env }: Account): Runner {
  return {
    name: baseName(word),
    program: word.includes("/") ? (exists(word) ? word : undefined) : findOnPath(word, env.PATH),
    isConfined: false,
    drafter: {
      unconfined:
        "It starts in a copy of that commit. coord cannot confine agent_command: it can do whatever you can.",
      setUp: () => ({
        billing: "whatever agent_command uses",
        forbids: () => false,
        launch: ({ program }) => ({ command: [program, ...args] }),
      }),
      parseOutput: ({ code, stdout }) => code === 0 ? { answer: stdout } : {},
    },
  };
}

/**
 * The client to start: the one that was asked for, else the one in the settings, else the only one
 * that is installed.
 */
export function clientName(
  { agent }: Settings,
  { env }: Account,
  { asked, otherwise }: { asked?: string; otherwise: string },
): string {
  if (asked ?? agent) return hostNamed((asked ?? agent)!).name;
  const installed = Object.keys(HOSTS).filter((name) => findOnPath(name, env.PATH));
  if (installed.length === 1) return installed[0];
  throw installed.length === 0
    ? failure(
      `no agent's client is installed: none of ${CLIENT_NAMES.join(", ")} is on PATH`,
      otherwise,
    )
    : usageError(
      `several agents are installed: ${installed.join(", ")}`,
      `choose one with "coord config set agent ${installed[0]}"`,
    );
}

export function chooseAgent(
  settings: Settings,
  account: Account,
  { host, model }: { host?: string; model?: string } = {},
): Agent {
  const limits = {
    budget: settings.agentBudget,
    timeout: settings.agentTimeout,
    hasSecondReader: settings.secondReader,
  };
  if (host === undefined && settings.agentCommand) {
    if (model) {
      throw usageError(
        "coord cannot tell agent_command which model to use",
        "name the model in that command",
      );
    }
    return { ...ownCommand(settings.agentCommand, account), ...limits };
  }
  const name = clientName(settings, account, {
    asked: host,
    otherwise: "install one, or set agent_command",
  });
  return {
    name,
    program: findOnPath(name, account.env.PATH),
    isConfined: true,
    drafter: HOSTS[name].drafter,
    model: model ?? settings.agentModel,
    ...limits,
  };
}

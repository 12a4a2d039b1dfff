import type { CoordError } from "../../core/errors.ts";

export interface Flag {
  /** The placeholder for the flag's value in the help. A flag without one takes no value. */
  value?: string;
  /** The values that it accepts, for shell completion. */
  choices?: string[];
  short?: string;
  /** Whether it may be given several times. Its values are then in `Call.lists`. */
  repeats?: boolean;
  /** An empty value means something, and is no slip. */
  mayBeEmpty?: boolean;
  help: string;
}

/**
 * One row of the command table, which parsing, help and completion all read. The command "a b" runs
 * the function `b` in `commands/a.ts`, and "a" runs `run`.
 */
export interface Command {
  /** One word, or a word and a subcommand. */
  name: string;
  summary: string;
  /** Its operands as the help shows them: `ID`, `[ID]` or `[ID...]`. */
  operands?: string;
  /** The operands that it accepts, for shell completion. */
  choices?: string[];
  flags?: Record<string, Flag>;
  about?: string;
  /** Examples for the help: the arguments, and what they do. */
  examples: [line: string, meaning: string][];
  /**
   * Whether to leave it out of the overview's list. The overview then mentions it in a sentence.
   */
  unlisted?: boolean;
  /**
   * Whether it changes mail or records a decision. A signal must not interrupt such a command
   * halfway.
   */
  acts?: boolean;
  /**
   * Whether it handles a wrong command line itself, from `Call.problems`, instead of simply exiting
   * 2.
   */
  ownsUsageErrors?: boolean;
  /**
   * The file and the function to run, if they do not follow from the name. Each hook has its own
   * file, so that it loads little code.
   */
  code?: string;
  /** Whether a program reads its output, which is then never split into pages. */
  isForPrograms?: boolean;
}

/** An exit code. Returning nothing means 0. */
export type Exit = number | void;

/** The exports of a file in `commands/`. */
export type CommandModule = Record<string, (call: Call) => Exit | Promise<Exit>>;

/** A parsed command line. */
export interface Call {
  command: Command;
  values: Record<string, string | undefined>;
  lists: Record<string, string[] | undefined>;
  switches: Record<string, boolean | undefined>;
  operands: string[];
  problems: CoordError[];
  /** The arguments that the command does not take, as typed. */
  strays: string[];
  /** The last argument, if it is a flag that lacks its value. */
  unfinished?: string;
}

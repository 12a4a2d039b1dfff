import type { CoordError } from "../../core/errors.ts";

export interface Flag {
  /** The placeholder for its value in the help; a flag without one is a switch. */
  value?: string;
  /** The only values that it takes, for completion. */
  choices?: string[];
  short?: string;
  /** It may be given several times, and its values are in `lists`. */
  repeats?: boolean;
  /** An empty value means something, and is no slip. */
  mayBeEmpty?: boolean;
  help: string;
}

/**
 * One row of the table that parsing, help and completions all read. Its code lies in `commands/`, in
 * the file of its first word, as the function of its second, or else `run`.
 */
export interface Command {
  /** One word, or a family's word and a subcommand. */
  name: string;
  summary: string;
  /** Its operands as the help shows them: `ID`, `[ID]` or `[ID...]`. */
  operands?: string;
  /** The only operands that it takes, for completion. */
  choices?: string[];
  flags?: Record<string, Flag>;
  about?: string;
  /** Each is an argument line and what it does. */
  examples: [line: string, meaning: string][];
  /** Left out of the overview, which mentions it in its own words. */
  unlisted?: boolean;
  /** It changes mail or puts something on record, which a signal must not leave half done. */
  acts?: boolean;
  /** It gets a wrong command line in `problems`, because it must do more than exit 2. */
  ownsUsageErrors?: boolean;
  /** The file and the function, where its name does not give them. A hook has a file to itself, to load little. */
  code?: string;
  /** A program reads its output, which is therefore never paged. */
  isForPrograms?: boolean;
}

/** An exit code; nothing means 0. */
export type Exit = number | void;

/** A file in `commands/`. */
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
  /** A flag that came last, without its value. */
  unfinished?: string;
}

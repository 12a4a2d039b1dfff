import type { Complaint, CoordError } from "../core/errors.ts";
import { realPath } from "../core/paths.ts";
import type { Account } from "../core/program.ts";
import { shortPath } from "../sweeper/digest/wording.ts";

/** The result of a step, for printing. */
export interface Outcome {
  /**
   * A heading to print instead of the step's `topic`, if running the step has found a better one.
   */
  topic?: string;
  done: string;
  /** What the person should know, or do next. */
  notes?: string[];
  /** An optional command for the person to run next, and a label that says what it is for. */
  offer?: { label: string; command: string };
  warnings?: Complaint[];
  /**
   * An error from trying out the result. The step's changes stand, but the command exits with this
   * error's code.
   */
  trialError?: CoordError;
}

/**
 * One step of setting coord up, or of undoing that. A step can be repeated, and its failure does
 * not stop the others.
 */
export interface Step {
  /** The heading of the step's row, such as "Schedule" or "Claude Code". */
  topic: string;
  /** What the step will do, in words for the plan. */
  plan: string;
  run(): Outcome | Promise<Outcome>;
}

/** A list of paths as a person would type them, with `~` for the home folder. */
export function pathList({ home }: Account, paths: string[]): string {
  const style = { program: "coord", homes: [home, realPath(home)] };
  return [...new Set(paths)].map((path) => shortPath(path, style)).join(", ");
}

import { asCoordError } from "../core/errors.ts";

export interface Finding {
  level: "ok" | "warning" | "fault";
  /** A stable word for what was checked. */
  check: string;
  problem: string;
  /** Null only when all is well. */
  remedy: string | null;
}

export function fine(check: string, fact: string): Finding {
  return { level: "ok", check, problem: fact, remedy: null };
}

export function warning(check: string, problem: string, remedy: string): Finding {
  return { level: "warning", check, problem, remedy };
}

export function fault(check: string, problem: string, remedy: string): Finding {
  return { level: "fault", check, problem, remedy };
}

/** coord's messages read "cause; remedy". */
export function splitRemedy(message: string): [problem: string, remedy: string] {
  const at = message.lastIndexOf("; ");
  return at === -1 ? [message, "mend that"] : [message.slice(0, at), message.slice(at + 2)];
}

export function faultFrom(check: string, thrown: unknown): Finding {
  return fault(check, ...splitRemedy(asCoordError(thrown).message));
}

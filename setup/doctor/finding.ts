import type { Complaint } from "../../core/errors.ts";

/** One line of doctor's report. */
export interface Finding extends Pick<Complaint, "problem" | "input"> {
  level: "ok" | "warning" | "fault";
  /** A stable name for the check, which scripts can rely on. */
  check: string;
  /** What to do. It is null only if the level is "ok". */
  remedy: string | null;
}

export function okFinding(check: string, fact: string): Finding {
  return { level: "ok", check, problem: fact, remedy: null };
}

export function warning(check: string, problem: string, remedy: string): Finding {
  return { level: "warning", check, problem, remedy };
}

export function fault(check: string, problem: string, remedy: string): Finding {
  return { level: "fault", check, problem, remedy };
}

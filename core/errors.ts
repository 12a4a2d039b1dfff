/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  noRoot: 3,
  partial: 4,
  pingRefused: 5,
  busy: 6,
  interrupted: 130,
  closedPipe: 141,
} as const;

/** Something that is wrong, and what to do about it. */
export interface Complaint {
  /** What is wrong. */
  problem: string;
  /** What to do. The words name no flag, since the MCP server and triage show them too. */
  remedy: string;
  /**
   * An input that would also solve the problem. Each front end names it in its own way, such as by
   * a flag.
   */
  input?: { name: string; value?: string };
}

/** An error as plain data. */
export interface ErrorFacts extends Complaint {
  /** The kind of failure, which decides the exit code. */
  kind: "failed" | "usage" | "noRoot" | "partial" | "pingRefused" | "busy";
  /** The error that led to this one. */
  cause?: unknown;
}

/** A problem and its remedy as one sentence. */
export function sentenceOf({ problem, remedy }: Complaint): string {
  return remedy === "" ? problem : `${problem}; ${remedy}`;
}

/**
 * Replaces each URL with the word URL. Errors quote what was typed, and a ping URL is a secret even
 * when it is typed in the wrong place.
 */
export function withoutUrls(text: string): string {
  return text.replace(/https?:\/\/[^\s"]*/gi, "URL");
}

/** An error whose message names the cause and the remedy, and can be shown to a user as it is. */
export class CoordError extends Error implements ErrorFacts {
  /** The kind of failure. */
  readonly kind: ErrorFacts["kind"];
  /** What is wrong. */
  readonly problem: string;
  /** What to do about it. */
  readonly remedy: string;
  /** An input that would also solve the problem. */
  readonly input?: Complaint["input"];
  /** The code that the command line exits with. */
  readonly exitCode: number;

  /** Builds the message from the problem and the remedy, with any URL removed. */
  constructor(facts: ErrorFacts) {
    super(withoutUrls(sentenceOf(facts)), facts.cause === undefined ? {} : { cause: facts.cause });
    this.kind = facts.kind;
    this.problem = withoutUrls(facts.problem);
    this.remedy = withoutUrls(facts.remedy);
    this.input = facts.input;
    this.exitCode = EXIT[facts.kind];
  }
}

/** The parts of an error that can be stored as JSON, or sent to another process. */
export function factsOf({ kind, problem, remedy, input }: CoordError): ErrorFacts {
  return { kind, problem, remedy, input };
}

export function failure(problem: string, remedy: string, input?: Complaint["input"]): CoordError {
  return new CoordError({ kind: "failed", problem, remedy, input });
}

export function usageError(
  problem: string,
  remedy: string,
  input?: Complaint["input"],
): CoordError {
  return new CoordError({ kind: "usage", problem, remedy, input });
}

/**
 * The error for an agent that tries something which needs a person. `act` completes "only a person
 * may…".
 */
export function onlyAPersonMay(act: string): CoordError {
  return usageError(
    `only a person may ${act}`,
    "run the command yourself in a terminal of your own",
  );
}

export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Whether an error means that a path does not exist, as opposed to being unreadable. */
export function isAbsent(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "ELOOP"].includes(errorCode(error) ?? "");
}

/** A file system error with a clearer message than the system's, and its own remedy. */
export class FileError extends Error {
  constructor(message: string, readonly remedy: string, options?: ErrorOptions) {
    super(message, options);
  }
}

/**
 * A file exists but is not available now: it lies behind a broken symbolic link, or was evicted to
 * iCloud.
 */
export class UnavailableFile extends FileError {}

export class DeadLink extends UnavailableFile {}

/** The system's message for an error, without its number or the name of the system call. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.match(/^(.*?) \(os error \d+\)/)?.[1].toLowerCase() ?? message;
}

const CHECK_OWNER = "check its owner and mode";

// The remedy for each error code. None says to try again, since whether that is safe depends on how
// far the work had got.
const REMEDIES: Record<string, string> = {
  EACCES: CHECK_OWNER,
  EPERM: CHECK_OWNER,
  ENOSPC: "free some space",
  EDQUOT: "free some space",
  EIO: "check the disk",
  EROFS: "mount it writable or use another folder",
};

export function remedyOf(error: unknown, otherwise: string = CHECK_OWNER): string {
  return error instanceof FileError ? error.remedy : REMEDIES[errorCode(error) ?? ""] ?? otherwise;
}

/** Turns a system error into "cannot ACTION: cause; remedy". */
export function cannot(action: string, error: unknown): CoordError {
  if (error instanceof CoordError) return error;
  const remedy = remedyOf(error, "check the path");
  const problem = `cannot ${action}: ${causeOf(error)}`;
  return new CoordError({ kind: "failed", problem, remedy, cause: error });
}

/** Runs a file operation, and turns its error into "cannot ACTION: cause; remedy". */
export function attempt<T>(action: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw cannot(action, error);
  }
}

/**
 * An error while reading. It is kept apart so that no remedy suggests giving permission to write.
 */
export class ReadError extends CoordError {}

export function cannotRead(what: string, error: unknown): CoordError {
  return error instanceof CoordError ? error : new ReadError(cannot(`read ${what}`, error));
}

/** Like `attempt`, for "cannot read WHAT". */
export function attemptRead<T>(what: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw cannotRead(what, error);
  }
}

/** Turns any thrown value into a CoordError, so that no stack trace reaches a user. */
export function asCoordError(error: unknown): CoordError {
  if (error instanceof CoordError) return error;
  const message = error instanceof Error ? error.message : String(error);
  const [, path] = message.match(/\(os error \d+\): \w+ '(.*?)'/) ?? [];
  if (path !== undefined) return cannot(`use ${path}`, error);
  const remedy = remedyOf(error, "if it happens again, report it as a bug");
  return new CoordError({ kind: "failed", problem: message, remedy, cause: error });
}

/**
 * An error for a step that failed after the main change was made. It reads "FACT, but PROBLEM".
 * `next` says how to finish the work.
 */
export function failureAfter(fact: string, thrown: unknown, next?: string): CoordError {
  const { problem, remedy, cause } = asCoordError(thrown);
  return new CoordError({
    kind: "failed",
    problem: `${fact}, but ${problem}`,
    remedy: [remedy, next].filter(Boolean).join("; "),
    cause,
  });
}

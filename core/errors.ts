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

/** A failure whose message names the cause and the remedy, fit to show as it is. */
export class CoordError extends Error {
  /** The code that the command line exits with. */
  readonly exitCode: number;

  /** Without an exit code, the failure is a general one: 1. */
  constructor(message: string, exitCode: number = EXIT.failed) {
    // Messages quote what was typed, and a URL that was typed in the wrong place is still a secret.
    super(message.replace(/https?:\/\/[^\s"]*/gi, "URL"));
    this.exitCode = exitCode;
  }
}

export function usageError(message: string): CoordError {
  return new CoordError(message, EXIT.usage);
}

export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** True when a path leads nowhere, as opposed to somewhere that cannot be read. */
export function isAbsent(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "ELOOP"].includes(errorCode(error) ?? "");
}

/** A failure of the file system, in better words than the system's own. */
export class FileError extends Error {
  constructor(message: string, readonly remedy: string, options?: ErrorOptions) {
    super(message, options);
  }
}

/** A file that exists, but not here: behind a dead link, or evicted to iCloud. */
export class Away extends FileError {}

/** The system's words for a failure, without its number and the name of the call. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.match(/^(.*?) \(os error \d+\)/)?.[1].toLowerCase() ?? message;
}

export const CHECK_OWNER = "check its owner and mode";

const REMEDIES: Record<string, string> = {
  EACCES: CHECK_OWNER,
  EPERM: CHECK_OWNER,
  ENOSPC: "free some space and run the command again",
  EDQUOT: "free some space and run the command again",
  EROFS: "mount it writable or use another folder",
};

export function remedyOf(error: unknown, otherwise: string = CHECK_OWNER): string {
  return error instanceof FileError ? error.remedy : REMEDIES[errorCode(error) ?? ""] ?? otherwise;
}

/** A system error as "cannot ACTION: cause; remedy". */
export function failure(action: string, error: unknown): CoordError {
  if (error instanceof CoordError) return error;
  const remedy = remedyOf(error, "check the path and run the command again");
  return new CoordError(`cannot ${action}: ${causeOf(error)}; ${remedy}`);
}

/** Runs a file operation, whose error becomes a `failure`. */
export function attempt<T>(action: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw failure(action, error);
  }
}

/** Any thrown value as a CoordError, so that no stack trace reaches a user. */
export function asCoordError(error: unknown): CoordError {
  if (error instanceof CoordError) return error;
  const message = error instanceof Error ? error.message : String(error);
  const remedy = remedyOf(error, "if it happens again, report it as a bug");
  return new CoordError(`${message}; ${remedy}`);
}

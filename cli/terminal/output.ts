import { Pages } from "../../agents/pages.ts";
import { type ClientName, CLIENTS } from "../../core/clients.ts";
import { bytesOf } from "../../core/decode.ts";
import {
  cannot,
  type Complaint,
  errorCode,
  ReadError,
  sentenceOf,
  withoutUrls,
} from "../../core/errors.ts";
import { inert, inertJson, inertLines, shellWord } from "../../core/escape.ts";
import { whenUnlocked } from "../../core/holding.ts";
import type { Screen } from "../../core/screen.ts";
import { writeAll } from "../../core/streams.ts";
import type { Call } from "../arguments/call.ts";
import { agentClientName, variable } from "../environment.ts";

/** Thrown when stdout's reader has gone, as after `| head`. The command then ends silently. */
export class ClosedPipe extends Error {}

// The most stderr in an agent's shell. Together with a page of stdout, it is still less than an
// agent client passes on.
const MOST_ASIDE_BYTES = 4000;

let pages: Pages | undefined;
let asideBytes = 0;

/**
 * Makes `print` show only one page of all that follows. Disposing of the result prints which page
 * that was.
 */
export function beginPaging(
  wanted: number | undefined,
  next: (page: number) => string,
): Disposable {
  const begun = pages = new Pages(wanted);
  return { [Symbol.dispose]: () => write(begun.ending(next).map((line) => `${line}\n`).join("")) };
}

let isProgressShown = false;

/**
 * Writes once no lock is held. A write can block on a full pipe or after Ctrl-S, and must not hold
 * up other commands.
 */
function emit(stream: typeof Deno.stdout, text: string): void {
  whenUnlocked(() => writeAll(stream, text));
}

/** Shows a progress line on stderr. The next output erases it. */
export function showProgress(line: string): void {
  emit(Deno.stderr, `\r\x1b[K${line}`);
  isProgressShown = true;
}

export function clearProgress(): void {
  if (isProgressShown) emit(Deno.stderr, "\r\x1b[K");
  isProgressShown = false;
}

/**
 * Writes to stdout, and returns once every byte is written. While a lock is held, the text is
 * queued instead.
 */
export function write(text: string): void {
  clearProgress();
  try {
    emit(Deno.stdout, text);
  } catch (error) {
    throw error instanceof Deno.errors.BrokenPipe
      ? new ClosedPipe()
      : cannot("write the output", error);
  }
}

/** Writes lines to stdout. The caller must already have escaped untrusted text with `inert`. */
export function print(lines: string[]): void {
  write((pages?.take(lines) ?? lines).map((line) => `${line}\n`).join(""));
}

export function printJson(value: unknown): void {
  write(`${inertJson(value, 2)}\n`);
}

/** Like `print`, but to stderr. It never throws. */
export function printToStderr(lines: string[]): void {
  if (pages && asideBytes > MOST_ASIDE_BYTES) return;
  if (pages && (asideBytes += bytesOf(lines)) > MOST_ASIDE_BYTES) {
    lines = [...lines, "coord: any further warnings are left out"];
  }
  try {
    clearProgress();
    emit(Deno.stderr, lines.map((line) => `${line}\n`).join(""));
  } catch {
    // There is nowhere left to report that stderr is closed.
  }
}

/**
 * Adds to a remedy the flag that would supply the missing input. The layers below the command line
 * do not know the flags.
 */
export function remedyWithFlags(
  { remedy, input }: Omit<Complaint, "problem">,
  call?: Call,
): string {
  if (input === undefined) return remedy;
  const { name, value } = input;
  const actorFlag = call?.command.flags?.from && call.values.repo === undefined
    ? "--from"
    : "--repo";
  return {
    actor: `${remedy}, or give ${actorFlag} ${value ? shellWord(value) : "NAME"}`,
    create: `${value ? `${remedy} If not, ` : ""}--create makes it`,
    addressees: `${remedy} (${value?.split("/").map((to) => `--to ${shellWord(to)}`).join(" ")})`,
    successor: `${remedy}, or forward it with --to MAILBOX`,
    meaning: `add --reply-expected to ask again, or --no-reply-expected for a notice; ${remedy}`,
    subject: "give --subject TEXT",
    force: `${remedy}, or add --force if that machine is gone for good`,
    body: `give --message TEXT, or ${remedy}`,
    root: `${remedy}, or name another with --root`,
    state: `${remedy} with --state`,
    settings: `${remedy}, or give --config`,
    scheduler: `${remedy}, or choose another with --scheduler`,
    healthcheck:
      `${remedy} with --healthcheck URL (or - to paste it), or accept that with --no-healthcheck`,
  }[name] ?? remedy;
}

/** The remedy for a refused write in an agent's shell, where the sandbox is the likely cause. */
function sandboxRemedy(complaint: Complaint): string | undefined {
  const name = agentClientName() as ClientName;
  const setting = CLIENTS[name]?.sandboxSetting;
  const isRefused = ["EROFS", "EPERM", "EACCES"].includes(
    errorCode((complaint as Partial<Error>).cause) ?? "",
  );
  if (setting === undefined || !isRefused || complaint instanceof ReadError) {
    return undefined;
  }
  return `if a sandbox forbids this, ask the user to add the mailbox root to ${setting}, which "coord hook install --allow-send --host ${name}" does`;
}

/**
 * Prints an error or a warning as one line on stderr. With COORD_DEBUG set, it adds the stack and
 * the causes.
 */
export function printComplaint(complaint: Complaint, call?: Call): void {
  const remedy = sandboxRemedy(complaint) ?? remedyWithFlags(complaint, call);
  printToStderr([
    `coord: ${inert(withoutUrls(sentenceOf({ problem: complaint.problem, remedy })))}`,
  ]);
  if (variable("COORD_DEBUG") === undefined) return;
  let error: unknown = complaint;
  for (let lead = ""; error instanceof Error; error = error.cause, lead = "Caused by ") {
    printToStderr(inertLines(lead + withoutUrls(error.stack ?? error.message)));
  }
}

export function stdoutScreen(): Screen {
  if (!Deno.stdout.isTerminal()) return { width: Infinity, height: Infinity, colour: false };
  // A terminal that was never given a size reports zeroes.
  const { columns, rows } = Deno.consoleSize();
  const colour = variable("NO_COLOR") === undefined && variable("TERM") !== "dumb";
  return { width: columns || 80, height: rows || 24, colour };
}

/**
 * Like `stdoutScreen`, but a pipe counts as 80 by 24. It is for output that should fit a screen in
 * any case.
 */
export function boundedScreen(): Screen {
  const screen = stdoutScreen();
  return screen.width === Infinity ? { ...screen, width: 80, height: 24 } : screen;
}

/**
 * Prints the error that ends a command, even if earlier warnings have used up the limit on stderr.
 */
export function printFinalError(error: Complaint, call?: Call): void {
  asideBytes = 0;
  printComplaint(error, call);
}

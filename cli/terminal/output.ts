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
import { markedAgent, variable } from "../environment.ts";

/** The reader has gone, as after `| head`. The command ends without a word. */
export class ClosedPipe extends Error {}

// With a page of stdout, this is still within what a host passes on.
const MOST_ASIDE_BYTES = 4000;

let pages: Pages | undefined;
let asideBytes = 0;

/** From now on `print` lets only one page through. Disposing of the result says which that was. */
export function beginPaging(
  wanted: number | undefined,
  next: (page: number) => string,
): Disposable {
  const begun = pages = new Pages(wanted);
  return { [Symbol.dispose]: () => write(begun.ending(next).map((line) => `${line}\n`).join("")) };
}

let isProgressShown = false;

/** A terminal under Ctrl-S or a full pipe blocks, and must not keep a lock from everybody else. */
function emit(stream: typeof Deno.stdout, text: string): void {
  whenUnlocked(() => writeAll(stream, text));
}

/** A line on stderr that the next output erases. */
export function showProgress(line: string): void {
  emit(Deno.stderr, `\r\x1b[K${line}`);
  isProgressShown = true;
}

export function clearProgress(): void {
  if (isProgressShown) emit(Deno.stderr, "\r\x1b[K");
  isProgressShown = false;
}

/** Returns only after every byte was written, unless a lock is held. */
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

/** Writes lines that are inert already. */
export function print(lines: string[]): void {
  write((pages?.take(lines) ?? lines).map((line) => `${line}\n`).join(""));
}

export function printJson(value: unknown): void {
  write(`${inertJson(value, 2)}\n`);
}

/** Like `print`, to stderr. If that is closed too, there is nobody left to tell. */
export function printAside(lines: string[]): void {
  if (pages && asideBytes > MOST_ASIDE_BYTES) return;
  if (pages && (asideBytes += bytesOf(lines)) > MOST_ASIDE_BYTES) {
    lines = [...lines, "coord: any further warnings are left out"];
  }
  try {
    clearProgress();
    emit(Deno.stderr, lines.map((line) => `${line}\n`).join(""));
  } catch {
    // Nothing is left to do.
  }
}

/** A remedy, with the flag that gives the input which would mend it too. */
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

/** In an agent's shell, a write that the system refuses was most likely stopped by the sandbox. */
function sandboxRemedy(complaint: Complaint): string | undefined {
  const name = markedAgent() as ClientName;
  const setting = CLIENTS[name]?.sandboxSetting;
  const isRefused = ["EROFS", "EPERM", "EACCES"].includes(
    errorCode((complaint as Partial<Error>).cause) ?? "",
  );
  if (setting === undefined || !isRefused || complaint instanceof ReadError) {
    return undefined;
  }
  return `if a sandbox forbids this, ask the user to add the mailbox root to ${setting}, which "coord hook install --allow-send --host ${name}" does`;
}

/** One line on stderr; with COORD_DEBUG, also an error's stack and its causes. */
export function complain(complaint: Complaint, call?: Call): void {
  const remedy = sandboxRemedy(complaint) ?? remedyWithFlags(complaint, call);
  printAside([`coord: ${inert(withoutUrls(sentenceOf({ problem: complaint.problem, remedy })))}`]);
  if (variable("COORD_DEBUG") === undefined) return;
  let error: unknown = complaint;
  for (let lead = ""; error instanceof Error; error = error.cause, lead = "Caused by ") {
    printAside(inertLines(lead + withoutUrls(error.stack ?? error.message)));
  }
}

export function stdoutScreen(): Screen {
  if (!Deno.stdout.isTerminal()) return { width: Infinity, height: Infinity, colour: false };
  // A terminal that was never given a size reports zeroes.
  const { columns, rows } = Deno.consoleSize();
  const colour = variable("NO_COLOR") === undefined && variable("TERM") !== "dumb";
  return { width: columns || 80, height: rows || 24, colour };
}

/** For output that is meant to fit a screen even in a pipe. */
export function boundedScreen(): Screen {
  const screen = stdoutScreen();
  return screen.width === Infinity ? { ...screen, width: 80, height: 24 } : screen;
}

/** The error that ends a command is shown however many warnings came before it. */
export function complainLast(error: Complaint, call?: Call): void {
  asideBytes = 0;
  complain(error, call);
}

// Starts a program in a new tmux window. Left to tmux, it would get the server's environment, its
// folder's name would be read as a tmux format, and a failure would be hidden. So the window runs a
// script that sets the environment, changes folder and reports the exit code.

import { scratchFile } from "../../agents/hosts/drafter.ts";
import type { Opening } from "../../agents/open_agent.ts";
import { scratchFolder } from "../../agents/proposing/scratch.ts";
import { decodeText } from "../../core/decode.ts";
import { failure } from "../../core/errors.ts";
import { shellCommand, shellWord } from "../../core/escape.ts";
import { exists, readTextIfPresent, statTarget } from "../../core/files.ts";
import { type Measured, orNull, required } from "../../core/measured.ts";
import { type Finished, runProcess, SYSTEM_PATH } from "../../core/process.ts";
import { SECOND, sleep } from "../../core/time.ts";
import { childEnvironment, variable } from "../environment.ts";

/** The variables that describe the new window, and not the shell that asks for it. */
const OF_THE_WINDOW = ["TERM", "TMUX", "TMUX_PANE"];
const PATIENCE = 10 * SECOND;
/** A program that ends within this time has failed to start. */
const FIRST_MOMENT = SECOND;

async function tmux(...args: string[]): Promise<Measured<Finished>> {
  return await runProcess(["tmux", ...args], { env: childEnvironment(), timeout: PATIENCE });
}

/**
 * Whether this terminal is a pane of tmux. An editor's terminal can inherit TMUX from a session
 * that is elsewhere, or gone.
 */
export async function isInTmuxPane(): Promise<boolean> {
  if (!variable("TMUX")) return false;
  const pane = variable("TMUX_PANE") ?? "";
  const { stdout } = orNull(await tmux("display-message", "-p", "-t", pane, "#{pane_tty}")) ?? {};
  const terminal = stdout && decodeText(stdout).trim();
  return !!terminal && exists(terminal) &&
    statTarget(terminal)?.rdev === statTarget("/dev/stdin")?.rdev;
}

/**
 * The script holds keys, so it removes itself first. It reports through two files, for as long as
 * their folder exists.
 */
function scriptFor({ command, cwd, env }: Opening, folder: string): string {
  const exports = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !OF_THE_WINDOW.includes(name))
    .map(([name, value]) => `command export ${name}=${shellWord(value)} 2>/dev/null`);
  const report = (name: string, text: string): string =>
    `echo ${text} 2>/dev/null >${shellWord(`${folder}/${name}`)}`;
  return [
    `PATH=${SYSTEM_PATH} rm -f "$0"`,
    ...exports,
    // Ctrl-C is for the program.
    "trap : INT",
    report("started", ""),
    `cd ${shellWord(cwd)} && ${shellCommand(command)}`,
    "code=$?",
    report("ended", "$code"),
    `[ $code = 0 ] || { printf '\\nIt exited %s. Press Enter to close this window.' $code; read -r _; }`,
    "",
  ].join("\n");
}

/** Starts a program in a new window. Returns its exit code if it has ended at once. */
export async function openWindow(title: string, opening: Opening): Promise<number | undefined> {
  await using cleanUp = new AsyncDisposableStack();
  const folder = scratchFolder(cleanUp);
  // The environment goes in a file, since any user of the machine can read a process's arguments.
  const script = scratchFile(`${folder}/start`, scriptFor(opening, folder));
  const kept = OF_THE_WINDOW.map((name) => `${name}="$${name}"`).join(" ");
  const { code, stderr } = required(
    await tmux(
      ...["new-window", "-n", title.replace(/[^\p{L}\p{N}._-]/gu, "_"), "--"],
      ...["/bin/sh", "-c", `exec /usr/bin/env -i ${kept} /bin/sh "$0"`, script],
    ),
    "no agent was opened",
  );
  if (code !== 0) throw failure(`no agent was opened, since tmux says: ${stderr}`, "");
  const reported = async (name: string, patience: number): Promise<string | undefined> => {
    for (let waited = 0; waited < patience; waited += 20) {
      const text = readTextIfPresent(`${folder}/${name}`);
      if (text) return text;
      await sleep(20);
    }
  };
  if (!await reported("started", PATIENCE)) {
    throw failure("no agent was opened, since its window did not start", "");
  }
  const ended = await reported("ended", FIRST_MOMENT);
  return ended === undefined ? undefined : Number(ended);
}

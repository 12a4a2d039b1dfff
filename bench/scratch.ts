// The folder that a run works in, and the command lines that it times.
import { shellCommand } from "../core/escape.ts";
import { exists, removeIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { messageId } from "../mailbox/id.ts";
import { type Folder, isDebt, isOrder } from "../mailbox/message.ts";
import { readFolder } from "../mailbox/read_folder.ts";
import type { Contender } from "./measure.ts";
import { generateRoot, type Shape } from "./roots.ts";

export const CHECKOUT = parentOf(import.meta.dirname!);
export const SCRATCH = Deno.makeTempDirSync({ prefix: "coord-bench-" });

const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
export const BASE_ENV = {
  DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir as string,
  DENO_NO_UPDATE_CHECK: "1",
  HOME: SCRATCH,
  TMPDIR: SCRATCH,
  // The stand-ins come first, so that no run can reach this machine's own schedulers.
  PATH: `${CHECKOUT}/tests/support/stand_ins:${Deno.env.get("PATH")}`,
};

export function stateOf(root: string): string {
  return `${root}-state`;
}

/** A generated root, made on first use. */
export function rootOf(
  shape: Shape,
  name: string = Object.entries(shape).flat().join("-"),
): string {
  const root = `${SCRATCH}/${name}`;
  if (!exists(root)) generateRoot(root, shape);
  return root;
}

export function program(root: string, ...command: string[]): Contender {
  return { command, env: { ...BASE_ENV, CLAUDE_COORD_DIR: root, COORD_STATE_DIR: stateOf(root) } };
}

export function fromSource(root: string, line: string, checkout: string = CHECKOUT): Contender {
  const entry = ["--config", `${checkout}/deno.json`, `${checkout}/cli/main.ts`];
  return program(root, Deno.execPath(), "run", "-A", ...entry, ...line.split(" "));
}

/** As npm installs it: the bundle, started by the launcher through a link. */
export function asInstalled(root: string, line: string): Contender {
  const bin = `${SCRATCH}/bin`;
  if (!exists(bin)) {
    new Deno.Command(Deno.execPath(), { args: ["task", "bundle"], cwd: CHECKOUT }).outputSync();
    Deno.mkdirSync(bin);
    Deno.symlinkSync(`${CHECKOUT}/bin/coord`, `${bin}/coord`);
    Deno.symlinkSync(Deno.execPath(), `${bin}/deno`);
  }
  const { command, env } = program(root, `${bin}/coord`, ...line.split(" "));
  return { command, env: { ...env, PATH: `${bin}:${env.PATH}` } };
}

export function emptyScript(): Contender {
  Deno.writeTextFileSync(`${SCRATCH}/empty.ts`, "");
  return program(SCRATCH, Deno.execPath(), "run", "-A", `${SCRATCH}/empty.ts`);
}

/** On a pseudo-terminal, where `keys` are typed once the output holds `prompt`. */
export function withPerson(contender: Contender, prompt: string, keys: string): Contender {
  const command = ["script", "-qefc", shellCommand(contender.command), "/dev/null"];
  return { ...contender, command, prompt, input: keys };
}

export function idsIn(root: string, mailbox: string, folder: Folder = "inbox"): string[] {
  return readFolder(root, { mailbox, folder }, { now: Date.now() }).messages.filter((one) =>
    isDebt(one) || isOrder(one)
  ).map(
    messageId,
  );
}

/** A sweep that has a new state each time, and so has drafts to stage. */
export function firstSweep(root: string): Contender {
  const prepare = (): void => removeIfPresent(stateOf(root), { recursive: true });
  return { ...asInstalled(root, "sweep"), prepare };
}

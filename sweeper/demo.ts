import { replaceFile } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { runProcess } from "../core/process.ts";
import { SECOND } from "../core/time.ts";
import type { Digest } from "../digest/types.ts";
import type { CommandStyle } from "../digest/wording.ts";
import type { Program } from "../install/program.ts";
import { showThread, type ThreadWithStates } from "../mail/read/thread.ts";
import { writeSampleMail } from "../mailbox/write/sample_mail.ts";
import { sweep } from "./supervisor.ts";

export interface DemoRequest {
  program: Program;
  /** Where git is found. */
  path?: string;
  /** A script that runs coord on the demo in this folder. */
  launcher: (folder: string) => string;
  clock: () => number;
}

/** Makes the sample checkouts real, for the board. Without git, it shows their trees as unknown. */
async function commitCheckouts(folder: string, path: string = ""): Promise<void> {
  const script = `for repo in *; do (cd "$repo" && git init -q && git add -A &&
    git -c user.name=demo -c user.email=demo@example.invalid commit -qm Start); done`;
  const env = { PATH: path, GIT_CONFIG_NOSYSTEM: "1" };
  await runProcess(["/bin/sh", "-c", script], { cwd: folder, env, timeout: 10 * SECOND });
}

/** A real sweep of sample mail, in a temporary folder that stays. */
export async function runDemo(
  request: DemoRequest,
): Promise<{ folder: string; digest: Digest; style: CommandStyle; thread: ThreadWithStates }> {
  const { program, path, launcher, clock } = request;
  const folder = attempt(
    "create a temporary folder",
    () => Deno.makeTempDirSync({ prefix: "coord-" }),
  );
  const workspace = {
    root: `${folder}/mail`,
    state: `${folder}/state`,
    settings: {},
    clock,
    warn() {},
  };
  writeSampleMail(workspace.root, { checkouts: `${folder}/src`, now: clock() });
  await commitCheckouts(`${folder}/src`, path);
  replaceFile(`${folder}/config.yaml`, "# The demo runs on the default settings.\n");
  replaceFile(`${folder}/coord`, launcher(folder), { mode: 0o700 });
  const style = { program: shellWord(`${folder}/coord`) };
  const { digest, errors } = await sweep(workspace, { program, style, announce() {} });
  if (digest === undefined) throw errors[0];
  const thread = showThread(workspace, { folder }, { reference: digest.answers.items[0].id });
  return { folder, digest, style, thread };
}

import { replaceFile } from "../../core/atomic.ts";
import { SECOND } from "../../core/duration.ts";
import { attempt, CoordError } from "../../core/errors.ts";
import { inert, shellCommand, shellWord } from "../../core/escape.ts";
import { runProcess } from "../../core/process.ts";
import { paint } from "../../core/screen.ts";
import { renderTerminal } from "../../digest/terminal.ts";
import { writeSampleMail } from "../../mailbox/write/sample_mail.ts";
import { defaultSettings } from "../../settings/settings.ts";
import { sweep } from "../../sweeper/supervisor.ts";
import { variables } from "../environment.ts";
import { commandLine, thisProgram } from "../program.ts";
import { sweepOptions } from "../sweep_options.ts";
import { boundedScreen, print } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";

const TO_TRY = ["review", "drafts", "board", "stats", "log"];

/** A script that runs coord on the demo, so that no variable is left behind in the user's shell. */
function writeLauncher(folder: string): void {
  const places = {
    CLAUDE_COORD_DIR: "mail",
    COORD_STATE_DIR: "state",
    COORD_CONFIG: "config.yaml",
    COORD_PROGRAM: "coord",
  };
  const script = [
    "#!/bin/sh",
    "unset COORD_HEALTHCHECK_URL",
    ...Object.entries(places).map(([name, path]) =>
      `export ${name}=${shellWord(`${folder}/${path}`)}`
    ),
    `exec ${shellCommand(commandLine(thisProgram()))} "$@"`,
  ];
  replaceFile(`${folder}/config.yaml`, "# The demo runs on the default settings.\n");
  replaceFile(`${folder}/coord`, `${script.join("\n")}\n`, { mode: 0o700 });
}

/** Makes the sample checkouts real, for the board. Without git, it shows their trees as unknown. */
async function commitCheckouts(folder: string): Promise<void> {
  const script = `for repo in *; do (cd "$repo" && git init -q && git add -A &&
    git -c user.name=demo -c user.email=demo@example.invalid commit -qm Start); done`;
  const env = { ...variables(["PATH"]), GIT_CONFIG_NOSYSTEM: "1" };
  await runProcess(["/bin/sh", "-c", script], { cwd: folder, env, timeout: 10 * SECOND });
}

export async function run(): Promise<void> {
  const folder = attempt(
    "create a temporary folder",
    () => Deno.makeTempDirSync({ prefix: "coord-" }),
  );
  const [root, state] = [`${folder}/mail`, `${folder}/state`];
  writeSampleMail(root, { checkouts: `${folder}/src`, now: Date.now() });
  await commitCheckouts(`${folder}/src`);
  writeLauncher(folder);
  const style = { program: shellWord(`${folder}/coord`) };
  const { digest, problems, exit } = await sweep(
    sweepOptions(defaultSettings(), { root, state, style, announce() {} }),
  );
  if (digest === undefined) throw new CoordError(problems[0], exit);
  const screen = boundedScreen();
  print([...renderTerminal(digest, { screen: { ...screen, height: 32 }, style }), ""]);
  say("That was a real sweep of sample mail. The demo has a coord of its own; try:");
  print(TO_TRY.map((words) => `  ${paint(screen, "cyan", inert(`${style.program} ${words}`))}`));
  say(`Nothing outside ${folder} was touched. Remove it when you are done.`);
}

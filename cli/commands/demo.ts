import { inert, shellCommand, shellWord } from "../../core/escape.ts";
import { commandLine } from "../../core/program.ts";
import { paint } from "../../core/screen.ts";
import { withBody } from "../../mail/read/show.ts";
import { renderTerminal } from "../../sweeper/digest/terminal.ts";
import { runDemo } from "../demo/demo.ts";
import { MACHINE_VARIABLE, URL_VARIABLE, variable } from "../environment.ts";
import { thisProgram } from "../machine.ts";
import { boundedScreen, print } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { threadLines } from "../views/message_view.ts";
import { agentDraftLines } from "../views/agent_draft_view.ts";

const TO_TRY = ["triage", "review", "drafts", "search port", "board", "stats"];

/**
 * The script that runs coord on the demo's folders. It sets the variables itself, so that none is
 * left in the user's shell.
 */
function launcher(folder: string): string {
  const places = {
    CLAUDE_COORD_DIR: "mail",
    COORD_STATE_DIR: "state",
    COORD_CONFIG: "config.yaml",
    COORD_PROGRAM: "coord",
  };
  return [
    "#!/bin/sh",
    `unset ${URL_VARIABLE} ${MACHINE_VARIABLE}`,
    ...Object.entries(places).map(([name, path]) =>
      `export ${name}=${shellWord(`${folder}/${path}`)}`
    ),
    `exec ${shellCommand(commandLine(thisProgram()))} "$@"\n`,
  ].join("\n");
}

export async function run(): Promise<void> {
  const request = { program: thisProgram(), path: variable("PATH"), launcher, clock: Date.now };
  const { folder, digest, style, thread, drafts } = await runDemo(request);
  const screen = boundedScreen();
  print([...renderTerminal(digest, { screen: { ...screen, height: 40 }, style }), ""]);
  say("One of the threads:", "bold");
  print([
    ...threadLines(thread.statuses.map((one) => withBody(`${folder}/mail`, one)), screen),
    "",
  ]);
  say(`Two answers as "coord propose" leaves them. These are samples; no agent was run:`, "bold");
  for (const draft of drafts) print([...agentDraftLines(`${folder}/mail`, draft, { screen }), ""]);
  say("That was a real sweep of sample mail. The demo has a coord of its own; try:");
  print(TO_TRY.map((words) => `  ${paint(screen, "cyan", inert(`${style.program} ${words}`))}`));
  say(`Nothing outside ${folder} was touched. Remove it when you are done.`);
}

import type { Call } from "../arguments/call.ts";
import { commandNamed, subcommandsOf } from "../arguments/command_table.ts";
import { unknownCommand } from "../arguments/guesses.ts";
import { boundedScreen, print } from "../terminal/output.ts";
import { commandHelp, everyCommand, familyHelp, overview } from "../views/help_view.ts";
import manifest from "../../package.json" with { type: "json" };

export function run({ operands, switches }: Call): void {
  const screen = boundedScreen();
  const topic = operands.join(" ");
  const command = commandNamed(topic);
  const members = subcommandsOf(operands[0]);
  if (topic === "") print(switches.all ? everyCommand(screen) : overview(screen));
  else if (command) print(commandHelp(command, screen));
  else if (members.length > 0) print(familyHelp(operands[0], members, screen));
  else throw unknownCommand(topic);
}

export function runVersion(): void {
  print([`coord ${manifest.version}`]);
}

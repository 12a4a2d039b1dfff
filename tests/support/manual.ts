import { shellCommand } from "../../core/escape.ts";
import { CHECKOUT, COORD, read } from "./world.ts";

/** The commands of a page's `console` blocks under a heading, each with its prompt and the output below it. */
export function sessionIn(page, heading) {
  const text = read(`${CHECKOUT}/${page}`);
  const section = heading ? text.split(/^## /m).find((part) => part.startsWith(heading)) : text;
  return [...section.matchAll(/^```console\n([^]*?)^```/gm)].flatMap(([, block]) =>
    block.split(/^(?=\w*\$ )/m).map((step) => {
      const [, where, command, shown] = step.match(/^(\w*)\$ (.*)\n([^]*)/);
      return { where, command, shown };
    })
  );
}

/** Runs a line in a shell in which `coord` is this checkout's. `around` is a command that confines the shell. */
export function typed(world, line, { around = [], ...options } = {}) {
  return world.exec(
    [...around, "bash", "-c", `coord() { ${shellCommand(COORD)} "$@"; }; ${line}`],
    options,
  );
}

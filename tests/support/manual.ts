import { shellCommand } from "../../core/escape.ts";
import { CHECKOUT, COORD, read } from "./world.ts";

/** The commands of a `console` block, each with its prompt and the output below it. */
export function stepsIn(block) {
  return block.split(/^(?=\w*\$ )/m).map((step) => {
    const [, where, command, shown] = step.match(/^(\w*)\$ ((?:.*\\\n)*.*)\n([^]*)/);
    return { where, command, shown };
  });
}

/** The same, for all blocks under one of a page's headings. */
export function sessionIn(page, heading) {
  const section = read(`${CHECKOUT}/${page}`).split(/^## /m).find((part) =>
    part.startsWith(heading)
  );
  return [...section.matchAll(/^```console\n([^]*?)^```/gm)].flatMap(([, block]) => stepsIn(block));
}

/** Runs a line in a shell in which `coord` is this checkout's. `around` is a command that confines the shell. */
export function typed(world, line, { around = [], ...options } = {}) {
  return world.exec(
    [...around, "bash", "-c", `coord() { ${shellCommand(COORD)} "$@"; }; ${line}`],
    options,
  );
}

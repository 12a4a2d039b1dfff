import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { shellCommand } from "../../core/escape.ts";
import { CHECKOUT, COORD, list, read } from "./world.ts";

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

/**
 * Runs a line in a shell in which `coord` is this checkout's. `around` is a command that confines
 * the shell.
 */
export function typed(world, line, { around = [], ...options } = {}) {
  return world.exec(
    [...around, "bash", "-c", `coord() { ${shellCommand(COORD)} "$@"; }; ${line}`],
    options,
  );
}

export function pagesIn(folder) {
  return ["README.md", "CHANGELOG.md", ...list(`${folder}/docs`).map((name) => `docs/${name}`)]
    .filter((name) => name.endsWith(".md"));
}

/** The links in a copy of the manual that lead to no file, or to no heading. */
export function brokenLinksIn(folder) {
  const anchor = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  return pagesIn(folder).flatMap((name) =>
    [...read(`${folder}/${name}`).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, part]) => {
        const target = `${folder}/${file ? `${dirname(name)}/${file}` : name}`;
        return !existsSync(target) ||
          part && !read(target).match(/(?<=^#+ ).*/gm).map(anchor).includes(part);
      }).map(([link]) => `${name}: ${link}`)
  );
}

import { exists } from "../../core/files.ts";

/**
 * The source of the bind mount at a path, such as a container's checkout. The result is relative to
 * the top of the source's own volume. Undefined if the path is no bind mount, and outside Linux.
 */
export function mountedFrom(path: string): string | undefined {
  const table = "/proc/self/mountinfo";
  if (!exists(table)) return undefined;
  const unescaped = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8)));
  const [source] =
    Deno.readTextFileSync(table).split("\n").map((line) =>
      line.split(" ").slice(3, 5).map(unescaped)
    )
      .findLast(([, target]) => target === path) ?? [];
  return source === "/" ? undefined : source;
}

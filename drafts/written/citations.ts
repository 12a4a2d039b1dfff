import { exists } from "../../core/files.ts";
import { absolute, isWithin, realPath } from "../../core/paths.ts";

const WORD = /[\p{L}\p{N}_.@+~/:-]+/gu;
const WITH_A_LINE = /^([^:]*[./][^:]*):\d+(?:[-:]\d+)?$/;
const WITHOUT_A_LINE = /^([^:/][^:]*\/[^:/]+\.[a-z]\w{0,9})$/i;

// A host and its port look just like a file and its line, and a web address like a path.
const HOST =
  /^(\d[\d.]*|[^/]*\.(com|org|net|io|dev|app|cloud|local|internal|lan|test|example|invalid))(\/|$)/i;

/** The files that a text cites, as `path:line` or as `folder/name.ext`. */
function citedIn(text: string): string[] {
  const paths = (text.match(WORD) ?? []).filter(({ length }) => length < 300).flatMap((word) => {
    const bare = word.replace(/[.:]+$/, "");
    const path = (bare.match(WITH_A_LINE) ?? bare.match(WITHOUT_A_LINE))?.[1].replace(/^\.\//, "");
    return path && /\p{L}/u.test(path) && !HOST.test(path) ? [path] : [];
  });
  return [...new Set(paths)];
}

/** The cited files that a checkout lacks. One that is not here lacks nothing that is known. */
export function missingFiles(text: string, checkout: string | undefined): string[] {
  if (checkout === undefined || !exists(checkout)) return [];
  const top = realPath(checkout);
  return citedIn(text).filter((cited) => {
    const path = realPath(absolute(cited, top));
    return !isWithin(path, top) || !exists(path);
  });
}

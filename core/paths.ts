// POSIX path functions. They are written here because loading node:path takes a third of the time
// that `coord count` is allowed.

/** An absolute path with no `.`, `..` or doubled slash. Symlinks are not followed. */
export function absolute(path: string, base?: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${base ?? Deno.cwd()}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** A folder and each of its parents, ending with `/`. */
export function foldersUpFrom(folder: string): string[] {
  return folder === "/" ? [folder] : [folder, ...foldersUpFrom(parentOf(folder))];
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** Resolves every symbolic link in an absolute path. The path need not exist. */
export function realPath(path: string, linksLeft: number = 40): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    if (path === "/" || linksLeft === 0) return path;
  }
  const parent = realPath(parentOf(path), linksLeft);
  try {
    return realPath(absolute(Deno.readLinkSync(path), parent), linksLeft - 1);
  } catch {
    return absolute(baseName(path), parent);
  }
}

/** Expands a leading `~`. The shell does not do that for a value in a file, or after `--flag=`. */
export function expandHome(path: string, home: string | undefined): string {
  return home && (path === "~" || path.startsWith("~/")) ? home + path.slice(1) : path;
}

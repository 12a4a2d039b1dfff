/** Marked, so that it can be found and deleted. The first line is empty, for an rc file that lacks its last newline. */
export function rcBlock(script: string): string {
  return `\n# coord: begin\n${script.trim()}\n# coord: end\n`;
}

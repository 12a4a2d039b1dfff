/**
 * Wraps a script in marker comments, so that the person can find and delete it. It starts with a
 * newline, in case the rc file does not end with one.
 */
export function rcBlock(script: string): string {
  return `\n# coord: begin\n${script.trim()}\n# coord: end\n`;
}

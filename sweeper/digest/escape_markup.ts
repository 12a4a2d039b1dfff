import { inert } from "../../core/escape.ts";

/**
 * Escapes text for Markdown, so that it cannot form emphasis, a link, an image, a table cell, HTML
 * or an autolinked URL.
 */
export function markdownText(text: string): string {
  return inert(text).replace(/[\\`*_[\]<>|&~#$@]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

export function markdownCode(text: string): string {
  const code = inert(text);
  const longestRun = Math.max(0, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const ticks = "`".repeat(longestRun + 1);
  return longestRun === 0 ? `\`${code}\`` : `${ticks} ${code} ${ticks}`;
}

/** Escapes text for HTML or XML, either as content or inside a quoted attribute. */
export function markupText(text: string): string {
  return inert(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

// Masking tokens and passwords in a text, as secretlint's recommended rules find them.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { masked, maskPrivateKeys } from "./credentials.ts";

type Span = readonly [start: number, end: number];

/**
 * The rules are called directly, because secretlint's own runner is asynchronous and a view is not.
 * One rule is left out, which would obey a "secretlint-disable" comment in the text.
 */
function secretsIn(content: string): Span[] {
  const spans: Span[] = [];
  const context = {
    createTranslator: () => () => "",
    report: ({ range }: { range: Span }) => spans.push(range),
  };
  for (const rule of rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"))) {
    rule.create(context as never, {}).file?.({ content, filePath: "text", ext: "" } as never);
  }
  return spans.sort(([a], [b]) => a - b);
}

/** The text with each secret replaced by a mark. It keeps its number of lines. */
export function maskSecrets(whole: string): string {
  const text = maskPrivateKeys(whole);
  let done = 0;
  const parts = secretsIn(text).flatMap(([start, end]) => {
    const pair = [text.slice(done, start), masked(text.slice(Math.max(start, done), end))];
    done = Math.max(done, end);
    return pair;
  });
  return parts.join("") + text.slice(done);
}

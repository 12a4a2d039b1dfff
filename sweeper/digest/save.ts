import { replaceFile } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import { renderHtml } from "./html.ts";
import { renderMarkdown } from "./markdown.ts";
import type { Digest } from "./types.ts";
import type { CommandStyle } from "./wording.ts";

/**
 * Saves the digest in each format. Each file is replaced atomically, so a failure leaves the
 * previous one.
 */
export function saveDigest(state: string, digest: Digest, style: CommandStyle): void {
  const paths = statePaths(state);
  const options = { mode: 0o600 };
  const markdown = renderMarkdown(digest, style);
  replaceFile(paths.digestJson, `${inertJson(digest)}\n`, options);
  replaceFile(paths.digestHtml, renderHtml(digest, style), options);
  replaceFile(paths.digestMarkdown, markdown, options);
  // A partial sweep replaces the usual files, but the last complete digest is kept too.
  if (digest.complete) replaceFile(paths.lastCompleteDigest, markdown, options);
}

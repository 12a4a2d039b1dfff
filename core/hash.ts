import { hash } from "node:crypto";

/** The first 12 hex digits of the SHA-256 of the text in NFC. */
export function shortHash(text: string): string {
  return hash("sha256", text.normalize("NFC"), "hex").slice(0, 12);
}

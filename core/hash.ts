import { sha256 } from "@noble/hashes/sha2.js";

export const HASH_DIGITS = 12;

const encoder = new TextEncoder();

/** The SHA-256 of a text, in hex, without Unicode normalisation. */
export function wholeHash(text: string): string {
  return sha256(encoder.encode(text)).toHex();
}

/**
 * The first 12 hex digits of the SHA-256 of a text in Unicode NFC. It makes ids and names, and is
 * too short for security.
 */
export function shortHash(text: string): string {
  return wholeHash(text.normalize()).slice(0, HASH_DIGITS);
}

// SHA-256 (FIPS 180-4), written out: node:crypto takes longer to load than Deno takes to start,
// crypto.subtle is asynchronous, and the sweep's worker loads no package.

export const HASH_DIGITS = 12;

/** The first 32 bits of the fractions of a root of the first primes. */
function constants(count: number, root: (prime: number) => number): Int32Array {
  const found = new Int32Array(count);
  for (let n = 2, i = 0; i < count; n++) {
    let divisor = 2;
    while (divisor * divisor <= n && n % divisor !== 0) divisor++;
    if (divisor * divisor > n) found[i++] = root(n) % 1 * 2 ** 32;
  }
  return found;
}

const INITIAL = constants(8, Math.sqrt);
const ROUNDS = constants(64, Math.cbrt);

const encoder = new TextEncoder();
const words = new Int32Array(64);
const state = new Int32Array(8);

function rotate(word: number, bits: number): number {
  return word >>> bits | word << 32 - bits;
}

/** Mixes the block in the first 16 of `words` into the state. */
function compress(): void {
  for (let i = 16; i < 64; i++) {
    const x = words[i - 15], y = words[i - 2];
    words[i] = words[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >>> 3) + words[i - 7] +
      (rotate(y, 17) ^ rotate(y, 19) ^ y >>> 10);
  }
  let a = state[0], b = state[1], c = state[2], d = state[3];
  let e = state[4], f = state[5], g = state[6], h = state[7];
  for (let i = 0; i < 64; i++) {
    const first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) +
      ROUNDS[i] + words[i];
    const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c);
    h = g, g = f, f = e, e = d + first | 0;
    d = c, c = b, b = a, a = first + second | 0;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

/** Hashes a string whose characters are bytes, into `state`. */
function digest(bytes: string): void {
  state.set(INITIAL);
  const blocks = Math.ceil((bytes.length + 9) / 64);
  for (let block = 0; block < blocks; block++) {
    for (let i = 0, at = block * 64; i < 64; i++, at++) {
      const byte = at < bytes.length ? bytes.charCodeAt(at) : at === bytes.length ? 0x80 : 0;
      words[i >> 2] = words[i >> 2] << 8 | byte;
    }
    if (block === blocks - 1) words[15] = bytes.length * 8;
    compress();
  }
}

function asCharacters(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

/** The first 12 hex digits of the SHA-256 of the text in NFC. It only names things. */
export function shortHash(text: string): string {
  // Names are nearly always ASCII, whose characters are its bytes.
  digest(/[^ -~]/.test(text) ? asCharacters(encoder.encode(text.normalize())) : text);
  return ((state[0] >>> 0) * 0x10000 + (state[1] >>> 16)).toString(16).padStart(HASH_DIGITS, "0");
}

/** The whole SHA-256 of the text as it is. */
export function wholeHash(text: string): string {
  digest(asCharacters(encoder.encode(text)));
  return Array.from(state, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

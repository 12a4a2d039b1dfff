/** The size and abilities of the terminal or pipe that text is printed to. */
export interface Screen {
  /** The number of columns. It is Infinity for a pipe, so that nothing is cut. */
  width: number;
  /** The number of rows. It is Infinity for a pipe. */
  height: number;
  colour: boolean;
}

const CODES = {
  bold: 1,
  dim: 2,
  inverse: 7,
  red: 31,
  green: 32,
  yellow: 33,
  magenta: 35,
  cyan: 36,
} as const;

/** A colour or a text style. */
export type Ink = keyof typeof CODES;

/** Colours a text. Call it after layout, since the escape codes would count as width. */
export function paint(screen: Screen, ink: Ink | undefined, text: string): string {
  return screen.colour && ink && text ? `\x1b[${CODES[ink]}m${text}\x1b[0m` : text;
}

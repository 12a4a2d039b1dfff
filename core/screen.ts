/** Where text is shown. */
export interface Screen {
  /** Columns; Infinity for a pipe, which gets everything uncut. */
  width: number;
  /** Rows; Infinity for a pipe. */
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

export type Ink = keyof typeof CODES;

/** Colours text that has been laid out already; the codes would count as width. */
export function paint(screen: Screen, ink: Ink | undefined, text: string): string {
  return screen.colour && ink && text ? `\x1b[${CODES[ink]}m${text}\x1b[0m` : text;
}

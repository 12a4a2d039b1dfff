import {
  CURSOR_MARKER,
  setCapabilities,
  stripTerminalSequences,
  type Terminal,
  TuiAltScreen,
} from "@earendil-works/pi-tui";
import { pad, widthOf } from "../../core/layout.ts";
import { variable } from "../environment.ts";
import { stdoutScreen, write } from "../terminal/output.ts";

/** Draws whole screens of lines. Showing the same screen again writes nothing. */
export interface Display {
  start(): void;
  show(lines: string[]): void;
  stop(): void;
}

/**
 * A terminal for the TUI library that only draws. The library's own would also read the keys, and
 * send queries to the terminal.
 */
function drawingTerminal(): Terminal {
  const drawing: Partial<Terminal> = {
    start: () => write("\x1b[?2004h"),
    stop: () => write("\x1b[?2004l"),
    write,
    get columns() {
      return stdoutScreen().width;
    },
    get rows() {
      return stdoutScreen().height;
    },
    hideCursor: () => write("\x1b[?25l"),
    showCursor: () => write("\x1b[?25h"),
  };
  return drawing as Terminal;
}

function fullDisplay(): Display {
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  const tui = new TuiAltScreen(drawingTerminal(), true, undefined, { mouse: false });
  let shown: string[] = [];
  let drawn = "";
  tui.setLayoutRoot({ render: () => shown, invalidate() {} });
  return {
    start() {
      drawn = "";
      tui.start();
    },
    show(lines) {
      const frame = JSON.stringify([lines, stdoutScreen()]);
      shown = lines;
      if (frame !== drawn) tui.renderNow();
      drawn = frame;
    },
    stop: () => tui.stop({ preserveScreen: true }),
  };
}

/**
 * A display for a terminal that cannot move its cursor. It prints each screen below the last, and
 * rewrites only the last line while the person types.
 */
function plainDisplay(): Display {
  let above = "";
  let last = "";
  return {
    start: () => above = "",
    show(frame) {
      const lines = frame.map((line) =>
        stripTerminalSequences(line.replace(CURSOR_MARKER, "")).trimEnd()
      );
      const end = lines.pop()!;
      const body = lines.join("\r\n").replace(/(\r\n){3,}/g, "\r\n\r\n");
      if (body !== above) write(`\r\n\r\n${body}\r\n${end}`);
      else if (end !== last) write(`\r${pad(end, widthOf(last))}\r${end}`);
      above = body;
      last = end;
    },
    stop: () => write("\r\n"),
  };
}

export function openDisplay(): Display {
  return (variable("TERM") ?? "dumb") === "dumb" ? plainDisplay() : fullDisplay();
}

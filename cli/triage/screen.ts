import { parseKey } from "@earendil-works/pi-tui";
import type { AgentCommand } from "../../agents/teaching.ts";
import { asCoordError, CoordError } from "../../core/errors.ts";
import { block } from "../../core/streams.ts";
import { MINUTE, SECOND, sleep, within } from "../../core/time.ts";
import { someOf } from "../../core/words.ts";
import type { CommandStyle } from "../../sweeper/digest/wording.ts";
import { stdoutScreen } from "../terminal/output.ts";
import { openDisplay } from "./display.ts";
import { Frame, isTooSmall } from "./frame.ts";
import { type Burst, ENTER, Keyboard } from "./keyboard.ts";
import { type KeyCommand, keysOf, move } from "./keys.ts";
import type { Line } from "./line.ts";
import { LIST, type Mode, type Typing } from "./mode.ts";
import type { Session } from "./session.ts";
import { latest, type ScreenControls } from "./screen_controls.ts";

const LOOK_EVERY = 250;
// Milliseconds between polls, for each mailbox. A poll visits every mailbox, so with thousands it
// runs less often.
const REST_PER_MAILBOX = 1;
// How often the displayed ages are refreshed, and only after a key was pressed, so that an idle
// screen writes nothing.
const AGES_LAST = MINUTE;
const CTRL_C = "\x03";
const CTRL_D = "\x04";
const CTRL_L = "\x0c";
const CTRL_Z = "\x1a";

/** A key's name, ignoring Caps Lock and Shift. */
function nameOf(key: string): string {
  // Caps Lock changes no key, except that O and P are keys of their own.
  return key === "O" || key === "P"
    ? key
    : (parseKey(key) ?? key).toLowerCase().replace("shift+", "");
}

/** Runs a triage session on the terminal. However it ends, the terminal is restored. */
export class TriageScreen implements ScreenControls {
  mode: Mode = LIST;
  readonly frame: Frame;
  readonly #display = openDisplay();
  readonly #keyboard = new Keyboard({
    onKeys: (keys, burst) => this.#guarded(() => this.#onKeys(keys, burst)),
    onPaste: (text) => this.#guarded(() => this.#typed((line) => line.paste(text))),
    onQuiet: (burst) => this.#guarded(() => this.#onQuiet(burst)),
    onEnd: () => this.quit(),
  });
  readonly #ended = Promise.withResolvers<{ isInterrupted: boolean }>();
  #isOn = false;
  #work?: Promise<void>;
  /**
   * How many Enters are pending in the typed line. They submit it, unless more text follows at
   * once, as in a paste.
   */
  #enters = 0;
  /** The text that was last passed to the line's `onChange`. */
  #told?: string;
  #wasUsed = false;
  /**
   * The line that an Escape has just closed. It is reopened if that Escape turns out to begin a
   * longer sequence.
   */
  #escaped?: Typing;

  constructor(readonly session: Session, style: CommandStyle, readonly agentCommand: AgentCommand) {
    this.frame = new Frame(session, style);
  }

  quit(isInterrupted: boolean = false): void {
    this.#ended.resolve({ isInterrupted });
  }

  /**
   * Runs a callback and redraws. An error ends the screen, so that the terminal is restored before
   * the process exits.
   */
  #guarded(work: () => void): void {
    try {
      work();
      this.#draw();
    } catch (error) {
      this.#ended.reject(error);
    }
  }

  #draw(): void {
    if (this.#isOn) this.#display.show(this.frame.lines(this.mode, stdoutScreen()));
  }

  #turn(isOn: boolean): void {
    if (isOn === this.#isOn) return;
    this.#isOn = isOn;
    for (const part of [this.#keyboard, this.#display]) {
      try {
        if (isOn) part.start();
        else part.stop();
      } catch (error) {
        // An error while stopping is ignored: a terminal that has hung up needs no restoring.
        if (isOn) throw error;
      }
    }
  }

  async lendTerminal<T>(use: () => Promise<T>): Promise<T> {
    this.#turn(false);
    try {
      // Pausing stdin takes a moment, during which coord would swallow the other program's first
      // key.
      await sleep(30);
      return await use();
    } finally {
      this.#turn(true);
    }
  }

  /** Runs a key's action. Keys that are typed before it has finished and been drawn are ignored. */
  #perform(work: () => unknown): void {
    const { session } = this;
    const refused = (thrown: unknown): void => {
      if (!(thrown instanceof CoordError)) throw thrown;
      session.warn(thrown);
    };
    session.remarks = [];
    try {
      const result = work();
      if (!(result instanceof Promise)) return;
      const slow = setTimeout(() => this.#guarded(() => session.say("Working…")), SECOND);
      this.#work = result.catch(refused).then(async () => {
        clearTimeout(slow);
        session.remarks = session.remarks.filter(({ text }) => text !== "Working…");
        // This pause reads and discards the keys that were typed while the process was busy.
        await sleep(30);
        this.#work = undefined;
        this.#draw();
      }).catch(this.#ended.reject);
    } catch (thrown) {
      refused(thrown);
    }
  }

  #press(command: KeyCommand, key: string): void {
    const { session } = this;
    if (command.isForRow && isTooSmall(stdoutScreen())) return;
    if (command.isForRow) this.#follow();
    if (command.isForRow && session.isUnsettled) {
      return session.say("Your key was not taken; look, and press it again.", true);
    }
    this.#told = undefined;
    this.#perform(() => command.run(this, key));
  }

  #typed(change: (line: Line) => void): void {
    if (this.mode.name !== "typing") return;
    for (; this.#enters > 0; this.#enters--) this.mode.line.paste("\n");
    change(this.mode.line);
  }

  /** Passes a changed line to its `onChange`. That is how a reply is saved while it is typed. */
  #tellText(): void {
    if (this.mode.name !== "typing" || this.mode.line.text === this.#told) return;
    this.#told = this.mode.line.text;
    try {
      this.mode.onChange?.(this.#told);
    } catch (thrown) {
      this.session.warn(asCoordError(thrown));
    }
  }

  #onText(mode: Typing, key: string): void {
    const name = nameOf(key);
    if (ENTER.test(key)) this.#enters++;
    else if (name === "escape") {
      this.#tellText();
      this.mode = LIST;
      this.#escaped = mode;
      this.#enters = 0;
      this.#perform(() => mode.onEscape?.());
    } else if (name === "tab" && mode.words) {
      const { text } = mode.line;
      const [first = text, ...others] = mode.words.filter((word) => word.startsWith(text));
      let shared = first;
      while (!others.every((word) => word.startsWith(shared))) shared = shared.slice(0, -1);
      mode.line.paste(shared.slice(text.length));
      this.session.remarks = others.length > 0 ? [{ text: someOf([first, ...others], 20) }] : [];
    } else this.#typed((line) => line.press(key));
  }

  #onKeys(keys: string[], burst: Burst): void {
    this.#wasUsed = true;
    if (keys.includes(CTRL_C)) {
      for (const key of keys.slice(0, keys.indexOf(CTRL_C))) this.#typed((line) => line.press(key));
      return this.quit(true);
    }
    // The previous Escape was really the start of a key such as an arrow, whose other bytes have
    // only now arrived.
    const rest = this.#escaped && keys.join("").match(/^(\[[\d;]*[A-Z~]|O[A-Z])/)?.[0];
    if (rest) {
      this.mode = this.#escaped!;
      this.session.remarks = [];
      keys = [`\x1b${rest}`, ...keys.slice(rest.length)];
    }
    this.#escaped = undefined;
    if (this.#work) return this.#keyboard.blind();
    if (keys[0] === CTRL_Z) return this.#suspend();
    if (keys[0] === CTRL_L) return this.#restart();
    if (this.mode.name === "typing") {
      for (const key of keys) if (this.mode.name === "typing") this.#onText(this.mode, key);
      if (this.mode.name !== "typing") this.#keyboard.blind();
      return;
    }
    if (keys[0] === CTRL_D) return this.quit();
    const name = nameOf(keys[0]);
    // Different keys in one read were pasted. The same key repeated is being held down.
    if (keys.some((key) => key !== keys[0])) return;
    if (keys.every(() => move(this, name))) {
      this.session.remarks = [];
      setTimeout(() => this.session.list.readAhead());
      return this.#keyboard.blind();
    }
    const command = keysOf(this.mode)[name];
    // An immediate key does not act if it is held down, or follows a paste.
    if (!command?.isImmediate || keys.length > 1 || burst.keys.at(-2) === keys[0]) return;
    this.#keyboard.blind();
    this.#press(command, name);
  }

  #onQuiet({ keys, isBlind }: Burst): void {
    const { mode } = this;
    if (this.#work || !this.#isOn) return;
    if (mode.name === "typing") {
      this.#tellText();
      if (this.#enters === 0) return;
      this.#enters = 0;
      return this.#perform(() => {
        const result = mode.submit(mode.line.text);
        if (this.mode === mode) this.mode = LIST;
        return result;
      });
    }
    // A key followed by Enter counts as alone, since people type y and Enter out of habit.
    const isAlone = keys.length === 1 || (keys.length === 2 && ENTER.test(keys[1]));
    if (!isAlone || isBlind) return;
    const name = nameOf(keys[0]);
    const command = keysOf(mode)[name];
    if (command) return this.#press(command, name);
    const help = mode.name === "list" ? "? lists the keys" : "the keys are below";
    this.session.remarks = [{ text: `${name} does nothing here; ${help}.` }];
  }

  #follow(): void {
    const { session, mode } = this;
    const isOld = this.#wasUsed &&
      session.workspace.clock() - session.list.listed.mail.now > AGES_LAST;
    if (!session.follow(isOld || undefined)) return;
    this.#wasUsed = false;
    // The first of the two y's was for the draft as it was, so it no longer counts.
    if (mode.name === "confirming" && mode.what === "doubted" && session.isUnsettled) {
      this.mode = LIST;
    }
    // The mode's row is refreshed, except that an edit keeps the draft that it was made from.
    if (
      "row" in mode && mode.row &&
      !(mode.name === "confirming" && mode.what === "edit" &&
        latest(this, mode.row).written?.id !== mode.row.written?.id)
    ) {
      mode.row = latest(this, mode.row);
    }
    if (mode.name === "confirming") mode.rows = mode.rows?.map((row) => latest(this, row));
  }

  #restart(): void {
    if (!this.#isOn) return;
    this.#turn(false);
    this.#turn(true);
  }

  #suspend(): void {
    this.#tellText();
    this.#turn(false);
    // The signal goes to the whole process group, as the terminal's Ctrl-Z would. The call returns
    // at the shell's `fg`.
    Deno.kill(0, "SIGTSTP");
    block(100);
    this.#turn(true);
  }

  /** Shows the screen. Returns when the person has quit and no drafting agent is running. */
  async run(): Promise<{ isInterrupted: boolean }> {
    using cleanUp = new DisposableStack();
    const listen = (signal: Deno.Signal, listener: () => void): void => {
      Deno.addSignalListener(signal, listener);
      cleanUp.defer(() => Deno.removeSignalListener(signal, listener));
    };
    // While an editor or an agent has the terminal, Ctrl-C is meant for that program.
    for (const signal of ["SIGINT", "SIGQUIT"] as const) {
      listen(signal, () => this.#isOn && this.quit(true));
    }
    for (const signal of ["SIGTERM", "SIGHUP"] as const) listen(signal, () => this.quit(true));
    listen("SIGWINCH", () => this.#guarded(() => {}));
    listen("SIGCONT", () => this.#guarded(() => this.#restart()));
    let restsUntil = 0;
    const look = (): void => {
      this.#tellText();
      if (performance.now() < restsUntil) return;
      this.#follow();
      const { mailboxes } = this.session.list.listed.mail;
      restsUntil = performance.now() + mailboxes.length * REST_PER_MAILBOX;
    };
    const timer = setInterval(() => this.#work || this.#guarded(look), LOOK_EVERY);
    try {
      this.#turn(true);
      this.#draw();
      return await this.#ended.promise;
    } finally {
      clearInterval(timer);
      this.#tellText();
      // An action in progress gets time to finish. A program that has borrowed the terminal is not
      // waited for.
      if (this.#isOn) await within(2 * SECOND, this.#work ?? Promise.resolve());
      this.#turn(false);
      await this.session.drafting.stop();
    }
  }

  /** The text that the person had typed and not sent when the screen ended. */
  get unsentText(): string | undefined {
    const { mode } = this;
    if (mode.name === "typing" && mode.row && mode.onChange) return mode.line.text || undefined;
    return mode.name === "confirming" ? mode.body || undefined : undefined;
  }
}

// A real terminal emulator, with a server of its own.
import assert from "node:assert/strict";
import { quote } from "./terminal.ts";
import { COORD, installed, sleep, write } from "./world.ts";

export const hasTmux = installed("tmux") !== undefined;

const PAUSE = 220;
const NO_EFFECT_AFTER = 2000;

export class Tmux {
  static #made = 0;

  /**
   * Starts a shell, and types a line into it. `coord` is an alias there. `isKnown` lets it see that
   * it is under tmux.
   */
  static async open(world, line, { columns = 80, rows = 24, env = {}, isKnown } = {}) {
    const tmux = Object.assign(new Tmux(), { world, socket: `${world.top}/tmux${Tmux.#made++}` });
    const rc = write(`${world.top}/bashrc`, `PS1='$ '; alias coord=${quote([quote(COORD)])}\n`);
    const size = ["-x", `${columns}`, "-y", `${rows}`];
    const shell = quote([
      "env",
      ...isKnown ? [] : ["-u", "TMUX"],
      ...Object.entries(env).map((pair) => pair.join("=")),
      "bash",
      "--rcfile",
      rc,
    ]);
    await tmux.run(
      "-f",
      write(`${world.top}/tmux.conf`, "set -g status off\nset -s escape-time 0\n"),
      "new",
      "-d",
      ...size,
      shell,
    );
    await tmux.sees(/^\$/);
    await tmux.run("send-keys", "-l", `${line}\r`);
    return tmux;
  }

  async run(...args) {
    const { code, out, err } = await this.world.exec(["tmux", "-u", "-S", this.socket, ...args], {
      env: { LANG: "C.UTF-8", SHELL: "/bin/sh" },
    });
    assert.equal(code, 0, err);
    return out;
  }

  screen(...flags) {
    return this.run("capture-pane", "-p", ...flags);
  }

  async sees(pattern) {
    for (const deadline = Date.now() + 60_000;; await sleep(30)) {
      const screen = await this.screen();
      if (pattern.test(screen)) return screen;
      assert.ok(Date.now() < deadline, `${pattern} is not on the screen:\n${screen}`);
    }
  }

  /** Each by itself, with a person's pause before it. A pattern among them is waited for. */
  async press(...keys) {
    for (const key of keys) {
      if (key instanceof RegExp) await this.sees(key);
      else await sleep(PAUSE).then(() => this.#type(key));
    }
  }

  /**
   * Like `press`, but the first key is repeated while triage refuses it for coming too soon after a
   * change.
   */
  async insist(first, ...others) {
    do await this.press(first); while (/key was not taken/.test(await this.screen()));
    await this.press(...others);
  }

  /** Waits for the key to show, since on a busy machine two keys would be read as one paste. */
  async #type(key) {
    const before = await this.screen();
    await this.run("send-keys", key);
    const deadline = Date.now() + NO_EFFECT_AFTER;
    while (Date.now() < deadline && await this.screen() === before) await sleep(30);
  }

  async paste(text) {
    await this.run("set-buffer", text);
    await this.run("paste-buffer", "-p");
  }

  async [Symbol.asyncDispose]() {
    await this.run("kill-server");
    await sleep(100);
  }
}

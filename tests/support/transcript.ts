// Plays a page of the manual on the sample home, and gives the page back with the real output.
//
// In a console block, "$" is the person at a terminal, and "api$" is the agent in ~/src/api.
// A comment "<!-- mail -->" brings the sample mail, and "<!-- $ COMMAND -->" runs unseen.
// After "<!-- $ coord triage -->", "<!-- keys: 1 /send/ y -->" presses keys and waits for words
// between them, and the text block below it is the screen.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { stepsIn } from "./manual.ts";
import { sampleHome, sampleMail } from "./sample_home.ts";
import { service } from "./service.ts";
import { Terminal } from "./terminal.ts";
import { Tmux } from "./tmux.ts";
import { BUNDLE, sleep } from "./world.ts";

const PART =
  /^<!-- (mail|\$ .*) -->$|^<!-- keys:(.*)-->\n\n```text\n([^]*?)^```|^```console\n([^]*?)^```/gm;
const ANSWERED = /(\[y\/N\]|\[ask\]|no alarm:)(?: (.*))?$/gm;
const PING_URL = "https://hc-ping.com/YOUR-UUID";

/**
 * Leaves out what differs between two runs: dates, short times, commits, random words and wrapping.
 */
export function lasting(text) {
  return text
    .replace(/\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?Z?)?|\d{8}T\d{6}Z[\w-]*/g, "DATE")
    .replace(/\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b/g, "DAY")
    .replace(/\b\d+([sm]| (second|minute)s?)\b/g, "MOMENT")
    .replace(/\b(?![\da-f]{12}\b)[\da-f]{7,}\b/g, "HEX")
    .replace(/\s+/g, " ");
}

class Player {
  #ids = [];
  #cwd;
  #tmux;

  constructor(world, alarm) {
    Object.assign(this, { world, alarm });
    this.#cwd = world.home;
  }

  /** The nth id that a page meets is always shown as the same one. */
  #shownId(id) {
    if (!this.#ids.includes(id)) this.#ids.push(id);
    return createHash("sha256").update(`id ${this.#ids.indexOf(id)}`).digest("hex").slice(0, 12);
  }

  #shown(output) {
    return output.replaceAll(this.alarm.url, PING_URL)
      // Whether Deno and coord are copied depends on where this machine has them.
      .replace(/^Copied\s+\S+,\s+which\s+may\s+not\s+last,\s+to\s+\S+\n/gm, "")
      .replaceAll(BUNDLE, "/usr/local/lib/node_modules/coord/dist")
      .replaceAll(this.world.home, "/home/you")
      .replace(/(?<=coord-(sweep-)?)[\da-f]{12}\b/g, "5e1f0c7a92d4")
      .replace(/(?<!-)\b[\da-f]{12}\b/g, (id) => this.#shownId(id))
      .replace(/ +$/gm, "");
  }

  #real(input) {
    return input.replace(PING_URL, this.alarm.url).replace(
      /\b[\da-f]{4,12}\b/g,
      (start) => this.#ids.find((id) => this.#shownId(id).startsWith(start)) ?? start,
    );
  }

  async #asPerson(command, shown) {
    if (command.startsWith("cd ")) this.#cwd = command.slice(3).replace("~", this.world.home);
    const terminal = new Terminal(this.world, [command], {
      program: ["bash", "-c"],
      cwd: this.#cwd,
    });
    for (const [, prompt, answer = ""] of shown.matchAll(ANSWERED)) {
      await terminal.expect(new RegExp(`${RegExp.escape(prompt)} `));
      await terminal.type(`${this.#real(answer)}\n`);
    }
    // A line of progress is written over.
    return (await terminal.finish()).text.replace(/^[^\n]*\r/gm, "");
  }

  async #asAgent(command, repository) {
    const cwd = `${this.world.home}/src/${repository}`;
    const env = { CLAUDE_CODE_CHILD_SESSION: "1" };
    return (await this.world.exec(["bash", "-c", `exec 2>&1; ${command}`], { cwd, env })).out;
  }

  async #block(text) {
    let played = "";
    for (const { where, command, shown } of stepsIn(text)) {
      const line = this.#real(command);
      const output = await (where ? this.#asAgent(line, where) : this.#asPerson(line, shown));
      played += `${where}$ ${command}\n${this.#shown(output)}`;
    }
    return played;
  }

  async #screen(keys, shown) {
    const steps = keys.match(/\/.*?\/|\S+/g) ?? [];
    await this.#tmux.press(
      ...steps.map((step) => /^\/./.test(step) ? new RegExp(step.slice(1, -1)) : step),
    );
    for (const deadline = Date.now() + 10_000;; await sleep(50)) {
      const screen = this.#shown(await this.#tmux.screen()).replace(/\n{3,}/g, "\n\n").trimEnd() +
        "\n";
      if (lasting(screen) === lasting(shown) || Date.now() > deadline) return screen;
    }
  }

  async #unseen(step) {
    if (step === "mail") sampleMail(this.world).forEach((id) => this.#shownId(id));
    else if (/^\$ coord (triage|review)/.test(step)) {
      await this.#tmux?.[Symbol.asyncDispose]();
      this.#tmux = await Tmux.open(this.world, `clear; ${this.#real(step.slice(2))}`);
    } else {
      const { code, err } = await this.world.exec(["bash", "-c", this.#real(step.slice(2))]);
      assert.equal(code, 0, err);
    }
  }

  async play([part, unseen, keys, screen, block]) {
    if (unseen) await this.#unseen(unseen);
    else if (block) return `\`\`\`console\n${await this.#block(block)}\`\`\``;
    else return `<!-- keys:${keys}-->\n\n\`\`\`text\n${await this.#screen(keys, screen)}\`\`\``;
    return part;
  }

  async [Symbol.asyncDispose]() {
    await this.#tmux?.[Symbol.asyncDispose]();
  }
}

export async function played(page) {
  using world = await sampleHome();
  await using alarm = service();
  await using player = new Player(world, alarm);
  const parts = [];
  for (const part of page.matchAll(PART)) parts.push(await player.play(part));
  return page.replace(PART, () => parts.shift());
}

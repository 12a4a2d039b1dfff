// A scratch HOME, root and state, and the real command line run in an environment of its own.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { killIfAlive } from "../../core/process.ts";
import { machineIn } from "../../workspace/settings/settings.ts";
import { bundleOf } from "./bundle.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const PATIENCE = MINUTE;
export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
export const BUNDLE = bundleOf(CHECKOUT);
export const COORD = [
  Deno.execPath(),
  "run",
  "-A",
  "--quiet",
  "--no-config",
  `${BUNDLE}/cli/main.js`,
];
/** For a test that needs the source itself, such as its file names in a stack. */
export const FROM_SOURCE = [
  Deno.execPath(),
  ...["run", "-A", "--quiet", "--config", `${CHECKOUT}/deno.json`, `${CHECKOUT}/cli/main.ts`],
];
export const preloading = (file, program = COORD) =>
  program.toSpliced(2, 0, `--preload=${CHECKOUT}/tests/support/${file}`);
export const DENO_DIR = JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
).denoDir;

export function installed(program) {
  return Deno.env.get("PATH").split(":").map((folder) => `${folder}/${program}`).find(existsSync);
}

// Root reads every file whatever its mode, unless it gives up its capabilities.
const UNPRIVILEGED = Deno.uid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];

export const hasNamespaces = installed("unshare") !== undefined &&
  new Deno.Command("unshare", { args: ["-rmn", "true"] }).outputSync().success;

function temporaryVolumeKeeps(script) {
  const cwd = Deno.makeTempDirSync();
  const { success } = new Deno.Command("sh", { args: ["-c", script], cwd }).outputSync();
  new Deno.Command("rm", { args: ["-rf", cwd] }).outputSync();
  return success;
}

// APFS does neither.
export const keepsAnyBytes = () => temporaryVolumeKeeps(`: >"$(printf 'x\\377')"`);
export const keepsCaseApart = () => temporaryVolumeKeeps(": >a; ! [ -e A ]");

export const stamp = (ms) => new Date(ms).toISOString().replace(/[-:]|\.\d+/g, "");
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const idOf = (mailbox, file) =>
  createHash("sha256").update(`${mailbox}/${file}`.normalize("NFC")).digest("hex").slice(0, 12);

export async function until(what, condition) {
  for (let tries = 0; tries < 3000; tries++) {
    const result = await condition();
    if (result) return result;
    await sleep(20);
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** A command that waits where it should have refused must fail its test, and not hang the run. */
export async function inTime(what, work, limit = PATIENCE) {
  const late = Promise.withResolvers();
  const timer = setTimeout(() => late.reject(new Error(`${what} did not end in time`)), limit);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

export function write(path, content, mode) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeFileSync(
    path,
    typeof content === "string" ? new TextEncoder().encode(content) : content,
  );
  if (mode !== undefined) Deno.chmodSync(path, mode);
  return path;
}

export const real = (path) => Deno.realPathSync(path);
export const read = (path) => Deno.readTextFileSync(path);
export const list = (folder) =>
  existsSync(folder) ? [...Deno.readDirSync(folder)].map(({ name }) => name).sort() : [];

/** Names, bytes, modes and times of everything in a tree. Only access times are left out. */
export function snapshot(path) {
  const { isDirectory, isFile, mode, mtime, ctime, ino } = Deno.lstatSync(path);
  const content = isDirectory
    ? Object.fromEntries(list(path).map((name) => [name, snapshot(`${path}/${name}`)]))
    : isFile && Deno.readFileSync(path).join();
  return { mode, mtime, ctime, ino, content };
}

/** One line on stderr that matches, with no stack trace. */
export function assertRefused(result, code, pattern) {
  assert.match(result.err, pattern);
  assert.equal(result.err.trimEnd().split("\n").length, 1, result.err);
  assert.equal(result.code, code, result.err);
}

export class World {
  warnings = [];
  #sent = 0;
  #scratch;
  #running = new Set();

  constructor({ name = "w", env = {}, linked = true, under } = {}) {
    // With a Mac's own long TMPDIR in each path, a job would pass cron's limit.
    const dir = under ?? (Deno.build.os === "darwin" ? "/tmp" : undefined);
    this.#scratch = Deno.makeTempDirSync({ dir, prefix: "coord-" });
    // Behind a link, as every Mac's temporary folder and many a home is.
    this.top = `${this.#scratch}/link`;
    Deno.mkdirSync(`${this.#scratch}/real`);
    Deno.symlinkSync("real", this.top);
    if (!linked) this.top = real(this.top);
    this.home = `${this.top}/${name}`;
    this.root = `${this.home}/mail`;
    this.state = `${this.home}/state`;
    this.config = `${this.home}/.config/coord/config.yaml`;
    Deno.mkdirSync(this.root, { recursive: true });
    this.env = {
      HOME: this.home,
      // The stand-ins come first, so that no test can reach this machine's own schedulers.
      PATH: `${CHECKOUT}/tests/support/stand_ins:${Deno.env.get("PATH")}`,
      TMPDIR: this.top,
      TZ: "UTC",
      DENO_DIR,
      DENO_NO_UPDATE_CHECK: "1",
      GIT_CONFIG_NOSYSTEM: "1",
      CLAUDE_COORD_DIR: this.root,
      COORD_STATE_DIR: this.state,
      ...env,
    };
  }

  /** For a use case that is called in this process. Its warnings gather in `warnings`. */
  get workspace() {
    const { root, state, config: path, home } = this;
    const warn = ({ problem, remedy }) => this.warnings.push(`${problem}; ${remedy}`);
    const searchPath = this.env.PATH;
    return {
      root,
      state,
      searchPath,
      settings: { path, home },
      ...machineIn({ path }),
      clock: Date.now,
      warn,
    };
  }

  [Symbol.dispose]() {
    for (const child of this.#running) killIfAlive(child);
    // A program whose terminal has just closed may still be saving its work.
    const remove =
      `for _ in $(seq 50); do chmod -R u+rwX "$0"; rm -rf "$0" && exit; sleep 0.1; done; exit 1`;
    const { success } = new Deno.Command("sh", { args: ["-c", remove, this.#scratch] })
      .outputSync();
    assert.ok(success, `${this.#scratch} cannot be removed`);
  }

  spawn([program, ...args], { env = {}, cwd = this.home, ...streams } = {}) {
    const entries = Object.entries({ ...this.env, ...env }).filter(([, value]) => value !== null);
    const child = new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: Object.fromEntries(entries),
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      ...streams,
    }).spawn();
    this.#running.add(child);
    child.status.then(() => this.#running.delete(child));
    return child;
  }

  async exec(command, { input, patience, ...options } = {}) {
    const child = this.spawn(command, {
      stdin: input === undefined ? "null" : "piped",
      ...options,
    });
    const fed = input !== undefined &&
      new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const { code, signal, stdout, stderr } = await inTime(
      command.join(" "),
      child.output(),
      patience,
    );
    await fed;
    const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    return { code, signal, out, err, bytes: stdout };
  }

  /** Runs coord. A string is split at spaces. */
  run(args, { unprivileged, clockSpeed, ...options } = {}) {
    const words = typeof args === "string" ? args.split(" ").filter(Boolean) : args;
    const program = clockSpeed ? preloading("fast_clock.js") : COORD;
    const env = { ...options.env, CLOCK_SPEED: clockSpeed ? `${clockSpeed}` : null };
    return this.exec([...(unprivileged ? UNPRIVILEGED : []), ...program, ...words], {
      ...options,
      env,
    });
  }

  /** Runs coord, expects success, and returns its stdout. */
  async ok(args, options) {
    const { code, out, err } = await this.run(args, options);
    assert.equal(code, 0, `coord ${args}: ${err}${out}`);
    return out;
  }

  async json(args, options) {
    const words = typeof args === "string" ? args.split(" ") : args;
    return JSON.parse(await this.ok([...words, "--json"], options));
  }

  claim(...names) {
    for (const name of names) {
      write(`${this.root}/${name}/.origin`, `${this.home}/src/${name}\n`);
      for (const folder of [`${this.root}/${name}/inbox`, `${this.home}/src/${name}`]) {
        Deno.mkdirSync(folder, { recursive: true });
      }
    }
    return this;
  }

  /** Writes a message as the shell engine would. Other options become front matter. */
  mail(mailbox, { age = 2 * DAY, now = Date.now(), folder = "inbox", ...options } = {}) {
    const { file = `${stamp(now - age)}-m${++this.#sent}.md`, body = "body", text, ...keys } =
      options;
    const header = Object.entries({ from: "web", to: mailbox, subject: "A question", ...keys })
      .filter(([, value]) => value !== null).map(([key, value]) => `${key}: ${value}\n`).join("");
    const path = write(
      `${this.root}/${mailbox}/${folder}/${file}`,
      text ?? `---\n${header}---\n${body}\n`,
    );
    return { id: idOf(mailbox, file), file, path, mailbox };
  }

  archive({ mailbox, file, path }) {
    Deno.mkdirSync(`${this.root}/${mailbox}/archive`, { recursive: true });
    Deno.renameSync(path, `${this.root}/${mailbox}/archive/${file}`);
  }

  files(mailbox, folder = "inbox") {
    return list(`${this.root}/${mailbox}/${folder}`).filter((name) => /^[^.].*\.md$/s.test(name));
  }

  texts(mailbox, folder = "inbox") {
    return this.files(mailbox, folder).map((file) =>
      read(`${this.root}/${mailbox}/${folder}/${file}`)
    );
  }

  staged() {
    return list(`${this.state}/drafts/staged`).filter((name) => !name.startsWith("."));
  }

  settings(text) {
    write(this.config, text);
    return this;
  }

  async git(folder, ...args) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    const { code, out, err } = await this.exec(["git", ...identity, ...args], { cwd: folder });
    assert.equal(code, 0, err);
    return out;
  }

  /** A real git repository with one commit, under `src/`. */
  async repo(name, files = {}) {
    const folder = `${this.home}/src/${name}`;
    for (const [file, text] of Object.entries({ README: name, ...files })) {
      write(`${folder}/${file}`, text);
    }
    await this.git(folder, "init", "-q", "-b", "main");
    await this.git(folder, "add", "-A");
    await this.git(folder, "commit", "-qm", "start");
    return folder;
  }
}

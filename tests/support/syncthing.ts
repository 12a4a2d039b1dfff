import assert from "node:assert/strict";
import { killIfAlive } from "../../core/process.ts";
import { closedPort } from "./service.ts";
import { installed, list, read, sleep, until, World, write } from "./world.ts";

// Two machines, each a world with a real Syncthing. They run only where there is nothing but
// loopback.

export const PROGRAM = Deno.env.get("SYNCTHING") ?? installed("syncthing");
export const canSync = PROGRAM !== undefined &&
  Deno.networkInterfaces().every(({ name }) => name === "lo");
const OFF = [
  "globalAnnounceEnabled",
  "localAnnounceEnabled",
  "relaysEnabled",
  "natEnabled",
  "crashReportingEnabled",
  "startBrowser",
];

class Syncthing {
  /** Its home is where coord looks by default. */
  static async of(world) {
    const home = `${world.home}/.local/state/syncthing`;
    Deno.mkdirSync(home, { recursive: true });
    const { code, err } = await world.exec([PROGRAM, "generate", `--home=${home}`], {
      env: { STNODEFAULTFOLDER: "1" },
    });
    assert.equal(code, 0, err);
    const made = Object.assign(new Syncthing(), {
      world,
      home,
      gui: `127.0.0.1:${closedPort()}`,
      address: `tcp://127.0.0.1:${closedPort()}`,
    });
    const values = {
      ...Object.fromEntries(OFF.map((tag) => [tag, false])),
      urAccepted: -1,
      autoUpgradeIntervalH: 0,
      reconnectionIntervalS: 5,
    };
    made.edit((text) =>
      Object.entries(values).reduce(
        (text, [tag, value]) => text.replace(new RegExp(`(?<=<${tag}>)[^<]*`), value),
        text,
      )
        .replace(/<folder id="default"[^]*?<\/folder>/, "")
        .replace(/(\s*<listenAddress>.*)+/, `<listenAddress>${made.address}</listenAddress>`)
        .replace(/(?<=<gui [^>]*>\s*<address>)[^<]*/, made.gui)
    );
    made.key = read(`${home}/config.xml`).match(/<apikey>(.*?)</)[1];
    await made.start();
    made.id = (await made.ask("system/status")).myID;
    return made;
  }

  edit(change) {
    write(`${this.home}/config.xml`, change(read(`${this.home}/config.xml`)));
  }

  async start(isUp = () => this.ask("system/ping"), flags = []) {
    const env = { STMONITORED: "1", STNOUPGRADE: "1", STNODEFAULTFOLDER: "1" };
    this.child = this.world.spawn([
      PROGRAM,
      "serve",
      `--home=${this.home}`,
      "--no-browser",
      ...flags,
    ], {
      env,
      stdout: "null",
      stderr: "null",
    });
    await until("Syncthing to start", () => isUp().catch(() => false));
  }

  async stop() {
    killIfAlive(this.child);
    await this.child.status;
  }

  async ask(path, method = "GET", body = undefined) {
    const response = await fetch(`http://${this.gui}/rest/${path}`, {
      method,
      headers: { "X-API-Key": this.key },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${path}: ${text}`);
    return text.trim() ? JSON.parse(text) : true;
  }

  scan(sub) {
    return until(
      "a scan",
      () => this.ask(`db/scan?folder=mail${sub ? `&sub=${sub}` : ""}`, "POST").catch(() => false),
    );
  }
}

/** Every file of a root that Syncthing carries, with its bytes. */
export function contents(folder) {
  return Object.fromEntries(
    list(folder).filter((name) => !/^\.(st|syncthing\.)/.test(name)).flatMap((name) => {
      const path = `${folder}/${name}`;
      if (!Deno.statSync(path).isDirectory) return [[name, read(path)]];
      return Object.entries(contents(path)).map(([inner, text]) => [`${name}/${inner}`, text]);
    }),
  );
}

/** Nothing moves by itself: a test says when each side looks at its folder. */
export class Pair {
  static async start({ named = true, folder = {} } = {}) {
    const pair = new Pair();
    const worlds = ["laptop", "server"].map((name) => {
      const world = pair[name] = Object.assign(new World({ name }), { name });
      return named ? world.settings(`machine: ${name}\nsync: syncthing\n`) : world;
    });
    pair.worlds = worlds;
    pair.daemons = await Promise.all(
      worlds.map(async (world) => world.syncthing = await Syncthing.of(world)),
    );
    for (const [i, own] of pair.daemons.entries()) {
      const other = pair.daemons[1 - i];
      // Only one side dials, or both connections would be dropped.
      await own.ask("config/devices", "POST", {
        deviceID: other.id,
        name: other.world.name,
        addresses: [i === 0 ? other.address : "tcp://127.0.0.1:1"],
        paused: i === 0,
      });
      const devices = pair.daemons.map(({ id }) => ({ deviceID: id }));
      await own.ask("config/folders", "POST", {
        id: "mail",
        path: own.world.root,
        devices,
        fsWatcherEnabled: false,
        pullerPauseS: 1,
        pullerDelayS: 0,
        disableFsync: true,
        ...folder,
      });
    }
    await pair.mend();
    return pair;
  }

  async #isLinked() {
    const [own, other] = this.daemons;
    const sides = [[own, other], [other, own]].map(async ([one, peer]) =>
      (await one.ask("system/connections")).connections[peer.id]?.connected
    );
    return await Promise.all(sides);
  }

  async cut() {
    const [own, other] = this.daemons;
    await own.ask(`system/pause?device=${other.id}`, "POST");
    await until("the link to drop", async () => !(await this.#isLinked()).some(Boolean));
  }

  async mend() {
    const [own, other] = this.daemons;
    await this.scan();
    await own.ask(`system/resume?device=${other.id}`, "POST");
    await until("the link", async () => (await this.#isLinked()).every(Boolean));
    await this.settle();
  }

  scan() {
    return Promise.all(this.daemons.map((one) => one.scan()));
  }

  async #isSettled() {
    const statuses = await Promise.all(this.daemons.map((one) => one.ask("db/status?folder=mail")));
    const [ours, theirs] = this.worlds.map(({ root }) => JSON.stringify(contents(root)));
    return statuses.every(({ state, needTotalItems }) =>
      state === "idle" && needTotalItems === 0
    ) && ours === theirs;
  }

  async settle() {
    for (let calm = 0, deadline = Date.now() + 90_000; calm < 2; await sleep(60)) {
      await this.scan();
      calm = await this.#isSettled().catch(() => false) ? calm + 1 : 0;
      if (Date.now() < deadline) continue;
      assert.deepEqual(...this.worlds.map(({ root }) => contents(root)));
      const errors = await Promise.all(
        this.daemons.map((one) => one.ask("folder/errors?folder=mail")),
      );
      assert.fail(`Syncthing did not come to rest: ${JSON.stringify(errors)}`);
    }
  }

  /** Acts while the link is down. */
  async apart(acts) {
    await this.settle();
    await this.cut();
    await acts();
    await this.mend();
  }

  /** A checkout of each of some repositories, claimed on one machine. */
  async init(world, ...names) {
    for (const name of names) await world.ok(["init", await world.repo(name)]);
    await this.settle();
  }

  async [Symbol.asyncDispose]() {
    for (const one of this.daemons) await one.stop();
    for (const world of this.worlds) world[Symbol.dispose]();
  }
}

// A checkout and the root, bind-mounted into a container that sees none of the host's paths.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { contextOf } from "../support/hooks.ts";
import { sessionIn, typed } from "../support/manual.ts";
import {
  CHECKOUT,
  DENO_DIR,
  hasNamespaces,
  installed,
  list,
  read,
  real,
  snapshot,
  World,
} from "../support/world.ts";

const canContain = hasNamespaces && installed("bwrap") !== undefined;

/** What `docker run` does with `-v`, `-w` and `-e`. */
function container(world, flags) {
  const values = (flag) =>
    [...flags.matchAll(new RegExp(`${flag} (\\S+)`, "g"))].map(([, value]) => value);
  const home = `${world.top}/container-home`;
  Deno.mkdirSync(home, { recursive: true });
  const image = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc",
    "/proc",
    CHECKOUT,
    Deno.execPath(),
    DENO_DIR,
  ];
  const hostPath = (path) => path.replace("~/.claude/coord", world.root).replace("~", world.home);
  const mounts = [
    ...image.filter(existsSync).map((path) => [path, path]),
    [home, "/home/dev"],
    ...values("-v").map((mount) => hostPath(mount).split(":")),
  ];
  const around = [
    ...["bwrap", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", values("-w")[0]],
    ...mounts.flatMap((mount) => ["--bind", ...mount]),
  ];
  const env = {
    HOME: "/home/dev",
    TMPDIR: null,
    COORD_STATE_DIR: null,
    ...Object.fromEntries(values("-e").map((pair) => pair.split("="))),
  };
  return (line) => typed(world, line, { around, env });
}

const mounting = (name, at = "/app") =>
  `-v ~/.claude/coord:/mail -v ~/src/${name}:${at} -w ${at} -e CLAUDE_COORD_DIR=/mail`;
const START = `echo {} | coord hook session-start --host claude`;

Deno.test(
  "the manual leads from a dev container to a first exchange",
  { ignore: !canContain },
  async () => {
    using world = new World();
    for (const name of ["api", "web"]) await world.repo(name);
    const shells = { laptop: (line) => typed(world, line) };
    let id, last;
    for (const { where, command } of sessionIn("docs/machines.md", "A dev container")) {
      if (command.startsWith("docker")) {
        shells.box = container(world, command);
        continue;
      }
      last = await shells[where](command.replace(/\bID\b/, id));
      assert.deepEqual(
        [last.code, last.err.replace(/^(Sent|Next|Archived).*\n/gm, "")],
        [0, ""],
        command,
      );
      if (command.includes("--subject")) id = last.out.trim();
    }
    assert.match(last.out, /Firefox/);
    assert.equal(read(`${world.root}/api/.origin`), `${real(world.home)}/src/api\n`);
    assert.match((await shells.box("coord mailbox list")).out, /^api\b.*\/app\nweb\b.*on laptop/m);
    for (const shell of Object.values(shells)) {
      const { code, out } = await shell("coord doctor");
      assert.equal(code, 0, out);
      assert.doesNotMatch(out, /gone|two machines/);
    }
  },
);

Deno.test("with no settings, a host and its container share a mailbox, and .origin stays", {
  ignore: !canContain,
}, async () => {
  using world = new World();
  const api = await world.repo("api");
  await world.ok(["init", api]);
  const origin = snapshot(`${world.root}/api/.origin`);
  for (const at of ["/app", "/workspaces/api", "/api"]) {
    assert.match((await container(world, mounting("api", at))(START)).out, /mailbox is api\./, at);
    assert.match(await contextOf(world, api, "--host claude"), /mailbox is api\./);
    assert.deepEqual(snapshot(`${world.root}/api/.origin`), origin, at);
  }
  assert.deepEqual(list(world.root).filter((name) => !name.startsWith(".")), ["api"]);
});

Deno.test("a checkout that nobody has claimed does not become the mailbox app in silence", {
  ignore: !canContain,
}, async () => {
  using world = new World().claim("web");
  const api = await world.repo("api");
  const inside = container(world, mounting("api"));
  assert.match((await inside(START)).out, /mounted at .*coord init --as NAME/);
  for (const line of ["init", "send --to web --subject s --message m"]) {
    assert.match((await inside(`coord ${line}`)).err, /mounted at \/app.*--as NAME/);
  }
  assert.ok(!existsSync(`${world.root}/app`));

  assert.equal((await inside("coord init --as api")).code, 0);
  assert.match(await contextOf(world, api, "--host claude"), /mailbox is api\./);
  assert.equal(read(`${world.root}/api/.origin`), "/app\n");
  assert.doesNotMatch((await world.run("doctor")).out, /api is gone/);
});

Deno.test("doctor notices files of another uid", { ignore: Deno.uid() !== 0 }, async () => {
  using world = new World().claim("api", "web");
  const { path, file } = world.mail("api");
  assert.doesNotMatch(await world.ok("doctor"), /uid/);
  Deno.chownSync(path, 1234, 1234);
  assert.match(
    await world.ok("doctor"),
    new RegExp(`another uid.*api/inbox/${file}\\n.*chown -R 0 .*container as uid 0`),
  );
  Deno.chownSync(world.root, 1234, 1234);
  assert.match(await world.ok("doctor"), /root belongs to uid 1234, and this is uid 0/);
});

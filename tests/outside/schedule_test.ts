import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { stablePath } from "../../core/stable_program.ts";
import { argumentsOf, loadedJobs, runJob, SCHEDULERS } from "../support/jobs.ts";
import { SECRET, service } from "../support/service.ts";
import {
  assertRefused,
  CHECKOUT,
  COORD,
  hasNamespaces,
  installed,
  list,
  read,
  snapshot,
  World,
  write,
} from "../support/world.ts";

const install = (world, scheduler, args = ["--no-healthcheck"], options) =>
  world.run(["schedule", "install", "--scheduler", scheduler, ...args], {
    clockSpeed: 10,
    ...options,
  });
const ODD_NAME = `a b&%d$HOME\${x},'"é`;
// What a new job would hold for 07:43, in each scheduler's spelling.
const NEW_TIME = "43 7 \\|>43<\\|:43:";

for (const scheduler of SCHEDULERS) {
  const needsParser = { ignore: scheduler === "launchd" && !installed("python3") };

  Deno.test(
    `${scheduler}: the job's exact arguments sweep and ping, whatever the paths hold`,
    needsParser,
    async (t) => {
      await using server = service();
      using world = new World({ name: ODD_NAME }).claim("api", "web");
      const { code, out, err } = await install(world, scheduler, ["--healthcheck", "-"], {
        input: server.url,
      });
      assert.equal(code, 0, err);
      assert.match(out, /ping was accepted.*period to 19h .*grace to 1h/s);
      world.mail("api");
      const words = await argumentsOf(world, scheduler);
      assert.equal((await runJob(world, words)).code, 0, read(`${world.state}/job.log`));
      assert.deepEqual(server.signals(), ["start", "success", "start", "success"]);
      assert.equal(world.staged().length, 1);

      assert.equal(
        (await world.exec(["grep", "-rl", SECRET, world.home])).out,
        `${world.config}\n`,
      );
      assert.equal(Deno.statSync(world.config).mode & 0o777, 0o600);
      assert.doesNotMatch(out + err, new RegExp(SECRET));

      await t.step({
        name: "with no network but loopback",
        ignore: !hasNamespaces || !installed("ip"),
        async fn() {
          const helper = [
            Deno.execPath(),
            "run",
            "-A",
            "--no-config",
            `${CHECKOUT}/tests/support/offline_job.ts`,
          ];
          const { out, err } = await world.exec([
            "unshare",
            "-rn",
            ...helper,
            new URL(server.url).port,
            ...words,
          ]);
          assert.equal(out, `[0,["start","success"]]\n`, err);
        },
      });
    },
  );

  Deno.test(`${scheduler}: installing twice leaves one job, and a failed install leaves it in place`, async () => {
    using world = new World();
    assert.equal((await install(world, scheduler)).code, 0);
    const first = loadedJobs(world, scheduler);
    assert.equal((await install(world, scheduler)).code, 0);
    assert.deepEqual([first.length, loadedJobs(world, scheduler)], [1, first]);

    const kept =
      () => [loadedJobs(world, scheduler), read(world.config), read(`${world.state}/job.json`)];
    const before = kept();
    const change = ["--no-healthcheck", "--cron", "43 7 * * *"];
    assertRefused(
      await install(world, scheduler, change, { env: { REFUSE: NEW_TIME } }),
      1,
      /failed.*nothing was changed/,
    );
    assert.deepEqual(kept(), before);

    // With launchd this is bootstrap straight after bootout, which first fails with error 5.
    assert.equal((await install(world, scheduler, change)).code, 0);
    assert.deepEqual(loadedJobs(world, scheduler).map((text) => /43 7 |>43<|:43:/.test(text)), [
      true,
    ]);
    assert.equal(read(world.config), "schedule: 43 7 * * *\n");

    assert.match(await world.ok("schedule uninstall", { clockSpeed: 10 }), /no longer has the job/);
    assert.match(await world.ok(`schedule uninstall --scheduler ${scheduler}`), /no job/);
    assert.deepEqual(loadedJobs(world, scheduler), []);
    assert.deepEqual([
      ...list(`${world.home}/Library/LaunchAgents`),
      ...list(`${world.home}/.config/systemd/user`),
    ], []);
    assert.equal((await world.json("digest")).sweeper.state, "not scheduled");
  });
}

Deno.test("launchd: a bootstrap that fails with error 5 is tried again, and a disabled label is enabled", async () => {
  using world = new World();
  write(`${world.home}/stand-ins/launchd/disabled`, "");
  await install(world, "launchd");
  assert.equal(
    (await install(world, "launchd", ["--no-healthcheck", "--cron", "0 8 * * *"])).code,
    0,
  );
  assert.match(
    read(`${world.home}/stand-ins/launchd/calls`),
    /bootout.*\nbootstrap .*\nbootstrap /s,
  );
  assert.equal(loadedJobs(world, "launchd").length, 1);
});

Deno.test(
  "systemd-analyze accepts the units",
  { ignore: !installed("systemd-analyze") },
  async () => {
    using world = new World({ name: ODD_NAME });
    await install(world, "systemd");
    const folder = `${world.home}/.config/systemd/user`;
    const { code, err } = await world.exec(["systemd-analyze", "verify", ...list(folder)], {
      cwd: folder,
    });
    assert.doesNotMatch(err, /coord-sweep/);
    assert.equal(code, 0, err);
  },
);

Deno.test("cron: other jobs stay byte for byte, and a table that cannot be read is not replaced", async () => {
  using world = new World();
  const others = Buffer.from(
    "MAILTO=me\r\n\n# caf\xe9 # coord-sweep-other\n* * * * *  backup \\% \n",
    "latin1",
  );
  const table = write(`${world.home}/stand-ins/crontab`, others);
  const unchanged = () => assert.deepEqual(Buffer.from(Deno.readFileSync(table)), others);
  const env = { CRONTAB_UNREADABLE: "1" };
  assertRefused(
    await install(world, "cron", undefined, { env }),
    1,
    /"crontab -l" failed: .*Permission denied/,
  );
  unchanged();
  assert.equal(existsSync(world.config), false);
  assert.match((await install(world, "cron")).out, /cron skips the runs/);
  assertRefused(await world.run("schedule uninstall", { env }), 1, /Permission denied/);
  await world.ok("schedule uninstall");
  unchanged();
});

Deno.test("cron: a command over 998 bytes, or with a backslash, is refused", async () => {
  using world = new World();
  const show = (root) => world.run(["schedule", "show", "--scheduler", "cron", "--root", root]);
  const size = ({ out }) => Buffer.byteLength(out.replace(/^(\S+ ){5}|\n$/g, ""));
  const room = 998 - size(await show("/r"));
  const path = (extra) => `/r${"x".repeat(extra)}`.replace(/(x{100})x(?=x)/g, "$1/");
  assert.equal(size(await show(path(room))), 998);
  assertRefused(await show(path(room + 1)), 2, /999 bytes, and cron allows 998/);
  assertRefused(await show("/a\\b"), 2, /backslash/);
  assertRefused(await show("/a\nb"), 2, /control character/);
});

Deno.test(
  "the default is systemd where a user manager answers, else cron, and a move leaves one job",
  { ignore: Deno.build.os === "darwin" },
  async () => {
    using world = new World();
    assert.match(
      await world.ok("schedule show", { env: { NO_USER_MANAGER: "1" } }),
      /^0 9,14 \* \* \* /,
    );
    assert.match(
      await world.ok("schedule install --no-healthcheck"),
      /systemd runs it.*enable-linger/s,
    );
    await install(world, "cron");
    assert.deepEqual(SCHEDULERS.map((scheduler) => loadedJobs(world, scheduler).length), [0, 1, 0]);
  },
);

Deno.test("show changes nothing, and install refuses without a healthcheck or a root", async () => {
  using world = new World();
  const before = snapshot(world.home);
  assert.match((await world.run("schedule show --scheduler launchd")).err, /Next runs: \d{4}-/);
  assertRefused(await install(world, "cron", []), 2, /--healthcheck URL.*--no-healthcheck/);
  assertRefused(
    await install(world, "cron", ["--no-healthcheck", "--root", "typo"]),
    3,
    /coord init/,
  );
  assertRefused(await install(world, "lanchd"), 2, /did you mean launchd/);
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("install saves a URL from the environment, and keeps the file's comments and symlink", async () => {
  await using server = service(() => new Response("OK (not found)"));
  using world = new World();
  const target = write(
    `${world.home}/dotfiles/coord.yaml`,
    "# mine\nschedule: 0 8 * * * # early\nmax_hops: 3",
    0o644,
  );
  Deno.mkdirSync(`${world.home}/.config/coord`, { recursive: true });
  Deno.symlinkSync(target, world.config);
  const result = await install(world, "cron", ["--cron", "*/30 * * * *"], {
    env: { COORD_HEALTHCHECK_URL: server.url },
  });
  assertRefused(result, 5, /installed and ran once, but the ping was not accepted/);
  assert.equal(
    read(target),
    `# mine\nschedule: "*/30 * * * *" # early\nmax_hops: 3\nhealthcheck: ${server.url}\n`,
  );
  assert.deepEqual([Deno.lstatSync(world.config).isSymlink, Deno.statSync(target).mode & 0o777], [
    true,
    0o600,
  ]);
});

Deno.test("a job whose trial run fails is taken back", async () => {
  using world = new World();
  await world.ok("sweep");
  write(`${world.state}/settlings.json`, "{");
  assertRefused(await install(world, "cron"), 1, /trial run failed: .*settlings.json is damaged/);
  assert.deepEqual([loadedJobs(world, "cron"), existsSync(world.config)], [[], false]);
  assert.equal((await world.json("digest")).sweeper.state, "not scheduled");
});

Deno.test("the log holds one run, even when coord cannot start", async () => {
  using world = new World();
  await install(world, "systemd");
  const words = await argumentsOf(world, "systemd");
  for (const job of [words, words.map((word) => word.replace("main.js", "gone.js"))]) {
    const sizes = [];
    for (let run = 0; run < 3; run++) {
      await runJob(world, job);
      sizes.push(Deno.statSync(`${world.state}/job.log`).size);
    }
    assert.ok(sizes[0] > 0 && new Set(sizes).size === 1, String(sizes));
  }
});

function copyOfDeno(path) {
  Deno.mkdirSync(path.replace(/\/deno$/, ""), { recursive: true });
  // A child of another test would inherit a file that this process writes, which could then not be
  // run.
  assert.ok(new Deno.Command("cp", { args: [Deno.execPath(), path] }).outputSync().success);
  return path;
}

const installWith = (world, deno) =>
  world.exec([
    deno,
    ...COORD.slice(1),
    ..."schedule install --scheduler cron --no-healthcheck".split(" "),
  ]);

Deno.test("the job survives a Homebrew upgrade", async () => {
  using world = new World();
  const brew = `${world.top}/brew`;
  const deno = copyOfDeno(`${brew}/Cellar/deno/2.0/bin/deno`);
  Deno.mkdirSync(`${brew}/opt`);
  Deno.symlinkSync("../Cellar/deno/2.0", `${brew}/opt/deno`);
  assert.equal((await installWith(world, deno)).code, 0);
  Deno.renameSync(`${brew}/Cellar/deno/2.0`, `${brew}/Cellar/deno/2.1`);
  Deno.removeSync(`${brew}/opt/deno`);
  Deno.symlinkSync("../Cellar/deno/2.1", `${brew}/opt/deno`);
  assert.equal((await runJob(world, await argumentsOf(world, "cron"))).code, 0);

  Deno.removeSync(brew, { recursive: true });
  const { code, out } = await world.run("doctor");
  assert.match(out, /fault +the job points at .*opt\/deno\/bin\/deno, which does not exist/);
  assert.equal(code, 1);
});

Deno.test("the job survives the cleaning of npx's cache", async () => {
  using world = new World();
  const deno = copyOfDeno(`${world.home}/.npm/_npx/0123/node_modules/deno/deno`);
  assert.match((await installWith(world, deno)).out, /Copied .*_npx/);
  Deno.removeSync(`${world.home}/.npm`, { recursive: true });
  assert.equal((await runJob(world, await argumentsOf(world, "cron"))).code, 0);
});

Deno.test("a URL that is not accepted does not replace one that works", async () => {
  await using server = service(({ path }) =>
    path.includes(SECRET) ? new Response("OK") : new Response("", { status: 404 })
  );
  using world = new World();
  await install(world, "cron", ["--healthcheck", server.url]);
  const before = read(world.config);
  const mistyped = await install(world, "cron", ["--healthcheck", `${server.origin}/ping/typo`]);
  assertRefused(mistyped, 5, /answered 404.*nothing was changed/);
  assert.deepEqual([read(world.config), (await world.json("digest")).sweeper.state], [
    before,
    "alive",
  ]);
});

Deno.test("a Deno in a place that is not known to last is copied, for the job and the hooks", async () => {
  for (
    const place of [".nodenv/versions/22.1.0/lib/node_modules/deno", "some/new/manager/2.9/bin"]
  ) {
    using world = new World();
    const deno = copyOfDeno(`${world.home}/${place}/deno`);
    await installWith(world, deno);
    await world.exec([deno, ...COORD.slice(1), "hook", "install"]);
    Deno.removeSync(deno);
    assert.equal((await runJob(world, await argumentsOf(world, "cron"))).code, 0);
    const { hooks } = JSON.parse(read(`${world.home}/.claude/settings.json`));
    assert.match(
      (await world.exec(["sh", "-c", hooks.SessionStart[0].hooks[0].command])).out,
      /no mailbox/,
    );
  }
});

Deno.test("only what its installer upgrades in place is named as it is", () => {
  using world = new World();
  const lasts = (path) => stablePath(path, world.home) !== undefined;
  const linked = `${world.home}/.local/bin/deno`;
  Deno.mkdirSync(`${world.home}/.local/bin`, { recursive: true });
  Deno.symlinkSync(write(`${world.home}/.dvm/versions/2.9/deno`, ""), linked);
  const lasting = [
    "/opt/local/bin/deno",
    "/opt/homebrew/lib/node_modules/coord/dist",
    `${world.home}/.deno/bin/deno`,
  ];
  const fleeting = [
    linked,
    "/usr/local/n/versions/node/22/bin/deno",
    "/nix/store/a-deno/bin/deno",
    `${world.home}/.deno/bin/2.9/deno`,
  ];
  assert.deepEqual([...lasting, ...fleeting].filter(lasts), lasting);
});

Deno.test("the advice is in each service's terms, and in the machine's zone", async () => {
  await using server = service(({ path }) =>
    new Response(/push/.test(path) ? '{"ok":true}' : "OK")
  );
  using world = new World();
  const probe = [
    Deno.execPath(),
    "eval",
    "console.log(Intl.DateTimeFormat().resolvedOptions().timeZone)",
  ];
  const zone = (await world.exec(probe, { env: { TZ: null } })).out.trim();
  const advice = async (path, cron, TZ = "Pacific/Chatham") =>
    (await install(world, "cron", ["--healthcheck", server.origin + path, "--cron", cron], {
      env: { TZ },
    })).out;
  const expressions = {
    "@daily": "0 0 * * *",
    "30 9 ? * SAT,SUN": "30 9 * * 0,6",
    "0 9 */10 * MON": "0 9 1,11,21,31 * 1",
  };
  for (const [typed, plain] of Object.entries(expressions)) {
    assert.ok(
      (await advice(`/${SECRET}`, typed)).includes(`expression "${plain}" in ${zone})`),
      typed,
    );
  }
  assert.match(await advice("/api/push/token", "0 * * * *"), /heartbeat interval to 7200 seconds/);
  assert.doesNotMatch(await advice("/beat", "0 * * * *"), /cron expression|interval/);

  await advice("/beat", "0 9 * * *");
  const staleAfter = async (TZ) => (await world.json("sweep", { env: { TZ } })).stale_after;
  assert.equal(await staleAfter("Pacific/Chatham"), await staleAfter(null));
});

Deno.test("certificate settings that work by hand work in the job", {
  ignore: !installed("openssl"),
}, async () => {
  using world = new World();
  const request = "openssl req -nodes -newkey rsa:2048";
  write(`${world.home}/ext`, "subjectAltName=IP:127.0.0.1\n");
  write(
    `${world.home}/ca.cnf`,
    "[req]\ndistinguished_name=dn\n[dn]\n[ca]\nbasicConstraints=critical,CA:TRUE\n",
  );
  const made = await world.exec([
    "sh",
    "-ec",
    `mkdir certs
    ${request} -x509 -config ca.cnf -extensions ca -subj /CN=authority -keyout ca.key -out certs/ca.pem
    ${request} -config ca.cnf -subj /CN=service -keyout key -out request
    openssl x509 -req -sha256 -in request -CA certs/ca.pem -CAkey ca.key -set_serial 1 -extfile ext -out cert`,
  ]);
  assert.equal(made.code, 0, made.err);
  const [cert, key] = ["cert", "key"].map((name) => read(`${world.home}/${name}`));
  await using server = service(undefined, 0, { cert, key });
  const installing = (env) => install(world, "systemd", ["--healthcheck", server.url], { env });
  assertRefused(
    await installing({}),
    5,
    /certificate was not trusted; set DENO_CERT.*DENO_TLS_CA_STORE/,
  );
  const settings = [
    { DENO_CERT: "certs/ca.pem" },
    { NODE_EXTRA_CA_CERTS: "certs/ca.pem" },
    { DENO_TLS_CA_STORE: "system", SSL_CERT_FILE: "certs/ca.pem" },
  ];
  for (const env of settings) {
    await world.ok("sweep --scheduled", { env });
    await installing(env);
    assert.equal(
      (await runJob(world, await argumentsOf(world, "systemd"))).code,
      0,
      Object.keys(env).join(),
    );
  }
});

Deno.test("systemd's units go where the manager looks, not where the shell would", async () => {
  using world = new World({ env: { XDG_CONFIG_HOME: "/nowhere/the/manager/knows" } }).settings("");
  const result = await install(world, "systemd", ["--no-healthcheck", "--config", world.config]);
  assert.deepEqual([result.code, loadedJobs(world, "systemd").length], [0, 1], result.err);
});

Deno.test("a crontab's own header does not pile up, and launchd without a login says so", async () => {
  using world = new World();
  const header =
    "# DO NOT EDIT THIS FILE - edit the master and reinstall.\n# (- installed on Fri)\n# (Cron version -- 3)\n";
  const table = write(`${world.home}/stand-ins/crontab`, `${header}@daily backup\n`);
  await install(world, "cron");
  assert.match(read(table), /^@daily backup\n0 9,14 /);
  const env = { NO_GRAPHICAL_LOGIN: "1" };
  assertRefused(
    await install(world, "launchd", undefined, { env }),
    1,
    /logged in at the Mac's screen/,
  );
});

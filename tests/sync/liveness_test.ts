import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { argumentsOf, loadedJobs, runJob } from "../support/jobs.ts";
import { closedPort, service } from "../support/service.ts";
import { canSync, contents, Pair } from "../support/syncthing.ts";
import { inTime, read, sleep, snapshot, until } from "../support/world.ts";

// A dead sync must not look like a quiet mailbox, and Syncthing's key must not get out.

Deno.test(
  "a stopped Syncthing, a folder in error and a lost peer each fail the sweep and its ping",
  { ignore: !canSync },
  async () => {
    await using pair = await Pair.start();
    await using alarm = service();
    await using proxy = service();
    const { laptop } = pair;
    const { syncthing } = laptop;
    await pair.init(laptop, "api");
    await laptop.ok(`config set healthcheck ${alarm.url}`);
    await laptop.ok("schedule install --scheduler cron");
    const said = [];
    const env = {
      HTTP_PROXY: proxy.origin,
      ALL_PROXY: proxy.origin,
      NODE_USE_ENV_PROXY: "1",
      COORD_DEBUG: "1",
    };
    const sweepFails = async (pattern) => {
      const before = snapshot(laptop.root);
      const { code } = await runJob(laptop, await argumentsOf(laptop, "cron"));
      assert.deepEqual([code, alarm.signals().at(-1)], [1, "fail"]);
      assert.match(read(`${laptop.state}/job.log`), pattern);
      const [digest, doctor] = [
        await laptop.run("digest", { env }),
        await laptop.run("doctor", { env }),
      ];
      assert.match(digest.out, /The sync is down, so mail may be missing/);
      assert.match(doctor.out, pattern);
      assert.deepEqual(snapshot(laptop.root), before);
      said.push(digest, doctor, contents(laptop.state));
    };
    assert.match(
      await laptop.ok("digest", { env }),
      /^Nothing is waiting[^]*Sync +server is connected/,
    );

    await pair.cut();
    assert.match(await laptop.ok("sweep"), /server was last seen \d+ seconds? ago/);
    assert.match(await laptop.ok("doctor"), /server was last seen/);
    await laptop.ok("config set dead_after 1s");
    await sleep(1500);
    await sweepFails(/has met no other machine within 1s/);
    await pair.mend();
    assert.equal((await runJob(laptop, await argumentsOf(laptop, "cron"))).code, 0);

    await syncthing.ask("config/folders/mail", "PATCH", { paused: true });
    await sweepFails(/folder is paused/);
    await syncthing.ask("config/folders/mail", "PATCH", { paused: false });
    await pair.settle();
    Deno.removeSync(`${laptop.root}/.stfolder`, { recursive: true });
    await syncthing.ask("db/scan?folder=mail", "POST").catch(() => {});
    await sweepFails(/is in error: folder marker missing/);
    await syncthing.stop();
    await sweepFails(/does not answer at 127.0.0.1/);

    // Whatever has taken its port cannot send the key on.
    await using _squatter = service(
      () => Response.redirect(proxy.url, 307),
      Number(syncthing.gui.split(":")[1]),
    );
    await sweepFails(/is not the Syncthing of/);
    said.push(
      await laptop.run("config"),
      loadedJobs(laptop, "cron"),
      alarm.requests,
      contents(laptop.root),
      read(laptop.config),
    );
    assert.ok(!JSON.stringify(said).includes(syncthing.key));
    assert.deepEqual(proxy.requests, []);
  },
);

Deno.test("Syncthing is found in a folder that the settings name, over TLS and on a socket", {
  ignore: !canSync,
}, async () => {
  await using pair = await Pair.start();
  const { laptop } = pair;
  const { syncthing } = laptop;
  await pair.init(laptop, "api");
  await syncthing.stop();
  Deno.renameSync(syncthing.home, syncthing.home = `${laptop.home}/elsewhere`);
  assert.match((await laptop.run("sweep")).err, /config.xml was not found; set syncthing_home/);
  await laptop.ok("config set syncthing_home ~/elsewhere");
  const isHeard = async () => (await laptop.json("digest")).sync.peers.length === 1;
  for (
    const gui of [
      `tls="true"><address>0.0.0.0:${closedPort()}`,
      `tls="false"><address>${laptop.top}/gui.sock`,
    ]
  ) {
    syncthing.edit((text) =>
      text.replace(/<gui [^>]*>\s*<address>[^<]*/, `<gui enabled="true" ${gui}`)
    );
    assert.ok(!await isHeard());
    await inTime(gui, syncthing.start(isHeard));
    await syncthing.stop();
  }
});

Deno.test("doctor notices a state that Syncthing carries", { ignore: !canSync }, async () => {
  await using pair = await Pair.start();
  const { laptop } = pair;
  assert.doesNotMatch(await laptop.ok("doctor"), /the state/);
  await laptop.syncthing.ask("config/folders", "POST", { id: "state", path: laptop.state });
  await until("its marker", () => existsSync(`${laptop.state}/.stfolder`));
  assert.match(
    await laptop.ok("doctor"),
    /the state .* which Syncthing carries.*\n.*COORD_STATE_DIR/,
  );
});

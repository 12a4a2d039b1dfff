// Files and values as people really save and type them.
import assert from "node:assert/strict";
import { parseDeadline } from "../core/moment.ts";
import { parseStatus } from "../mail/board/status.ts";
import { AGENT } from "./support/person.ts";
import { proposeHere, proposingWorld } from "./support/proposing.ts";
import { quote, Terminal } from "./support/terminal.ts";
import { assertRefused, COORD, World } from "./support/world.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const bytesOf = (path) => Buffer.from(Deno.readFileSync(path));
const ASK = "send --from web --to api --subject s";

Deno.test("a Windows-1252 comment in the settings changes nothing and is kept, and such a value is refused", async () => {
  using world = new World().claim("api", "web");
  world.settings(latin1("# café, crème\nack_after: 5h # für\nhold: [api]\n"));
  assert.deepEqual([
    (await world.run("sweep --scheduled --quiet")).err,
    (await world.run(`${ASK} --message m`)).err,
  ], ["", ""]);
  assert.equal(world.files("api").length, 1);
  await world.ok("config set ack_after 6h");
  assert.equal(
    bytesOf(world.config).toString("latin1"),
    "# café, crème\nack_after: 6h # für\nhold: [api]\n",
  );
  world.settings(latin1("repos: [~/café]\n"));
  assertRefused(await world.run("config"), 2, /the value of repos is not UTF-8 text/);
});

Deno.test("a log that was cut inside a character is an ordinary body", async () => {
  using world = new World().claim("api", "web");
  const log = Buffer.from("語 one\ntwo 語");
  for (
    const input of [
      log.subarray(1),
      log.subarray(0, -1),
      Buffer.concat([log.subarray(0, -2), Buffer.from("\nend")]),
    ]
  ) {
    const { code, err } = await world.run(ASK, { input });
    assert.deepEqual([code, err], [0, ""]);
  }
  assert.equal(world.texts("api").filter((text) => text.includes(" one\ntwo ")).length, 3);
  assertRefused(
    await world.run(ASK, { input: latin1("the café is open") }),
    2,
    /not UTF-8 text; .*iconv/,
  );
});

Deno.test("mail that is not UTF-8 is forwarded with its bytes, also by a retirement", async () => {
  using world = new World().claim("api", "web", "docs");
  const { id } = world.mail("api", {
    text: latin1("---\nfrom: web\nto: àpi\nsubject: Café\n---\nè é\n"),
  });
  await world.ok(`forward ${id} --to docs`);
  await world.ok("mailbox retire docs --to api");
  const text = bytesOf(`${world.root}/api/inbox/${world.files("api")[0]}`).toString("latin1");
  assert.match(text, /^---\nfrom: web\nsubject: Café\nto: api\n[^]*\n---\nè é\n$/);
});

Deno.test("a hold that cannot be understood holds everything, and says why", async () => {
  for (
    const text of [
      "hold: api web",
      "hold: [api web]",
      "hold: api;web",
      "hold: [wbe]",
      "Hold: [web]",
      "hold api",
      "holds: web",
    ]
  ) {
    using world = new World().claim("api", "web").settings(`${text}\n`);
    const { err } = await world.run(`${ASK} --message m`, { env: AGENT });
    assert.match(err, /all mail is held, since the settings are wrong: \S/, text);
    assert.deepEqual(world.files("api"), [], text);
  }
});

Deno.test("a STATE.md that only mentions a status has none", () => {
  const mark = "<!-- status: done -->";
  for (
    const text of [
      `Write \`${mark}\` when finished`,
      `When finished, write ${mark}`,
      `${mark} marks the end`,
      `    ${mark}`,
      `> ${mark}`,
      `## The \`${mark}\``,
    ]
  ) {
    assert.equal(parseStatus(`# Plan\n\n${text}\n`).known, false, text);
    assert.equal(
      parseStatus(`# Plan <!-- status: blocked -->\n\n${text}\n`).value,
      "blocked",
      text,
    );
  }
});

Deno.test("a date or a time with one meaning is understood, and one with two is called ambiguous", () => {
  const now = new Date(2026, 11, 29, 12).getTime();
  const at = (...parts) => new Date(...parts).getTime();
  const meanings = {
    "2027/01/05": at(2027, 0, 5, 23, 59, 59),
    "2027.1.5 17.05": at(2027, 0, 5, 17, 5),
    "15.01.2027": at(2027, 0, 15, 23, 59, 59),
    "1/15/2027 9am": at(2027, 0, 15, 9),
    "fri 17.00": at(2027, 0, 1, 17),
    "tomorrow 9.10": at(2026, 11, 30, 9, 10),
    "17.30": at(2026, 11, 29, 17, 30),
    "1h30": at(2026, 11, 29, 13, 30),
    "in 2h 15": at(2026, 11, 29, 14, 15),
  };
  for (const [text, time] of Object.entries(meanings)) {
    assert.equal(parseDeadline(text, now).value, time, text);
  }
  for (const text of ["1/2", "05.01.2027", "1-2-2027", "fri 5.01"]) {
    assert.match(parseDeadline(text, now).reason, /is ambiguous/, text);
  }
  assert.equal(parseDeadline("31.02.2027", now).known, false);
});

Deno.test("under a TZ that coord cannot follow, a time of day is refused, and a zone's file is followed", async () => {
  using world = new World().claim("api", "web");
  const ask = (due, TZ) =>
    world.run([...ASK.split(" "), "--message", "m", "--due", due], { env: { TZ } });
  for (const TZ of ["CET-1CEST,M3.5.0,M10.5.0/3", "CET-1CEST", "<+03>-3", "Europe/Olso"]) {
    assertRefused(await ask("tomorrow 9am", TZ), 2, /cannot follow TZ=.*set TZ to a name/);
    for (const due of ["2h", "2099-07-01T09:00+02:00"]) assert.equal((await ask(due, TZ)).code, 0);
  }
  for (const TZ of ["Europe/Oslo", ":/usr/share/zoneinfo/Europe/Oslo"]) {
    assert.match((await ask("2099-07-01 09:00", TZ)).err, /09:00 \+02:00/);
    assert.match((await ask("2099-01-01 09:00", TZ)).err, /09:00 \+01:00/);
  }
});

Deno.test("the digest and doctor name a message that was saved under another ending, and count passes it over", async () => {
  using world = new World().claim("api", "web");
  for (const file of ["a.MD", "b.txt", "c.md~", ".DS_Store"]) world.mail("api", { file });
  assert.deepEqual((await world.json("digest")).skipped.map(({ path }) => path).sort(), [
    "api/inbox/a.MD",
    "api/inbox/b.txt",
  ]);
  assert.match(
    (await world.run("doctor")).out,
    /warning.*api\/inbox\/a\.MD \(nobody reads it until/,
  );
  assert.deepEqual((await world.json("count")).mailboxes, []);
});

Deno.test("a person may pipe a draft in its asker's repository, where a program still may not read it", async () => {
  using world = await proposingWorld();
  const id = await proposeHere(world, world.question);
  const piped = (line, env) =>
    new Terminal(world, [`${quote(COORD)} ${line} | cat`], {
      program: ["sh", "-c"],
      cwd: world.web,
      env,
    }).finish();
  for (const line of [`drafts show ${id}`, "drafts --json"]) {
    assert.match((await piped(line)).text, /DRAFTED/);
    assert.doesNotMatch((await piped(line, AGENT)).text, /DRAFTED/);
    assert.doesNotMatch((await world.run(line, { cwd: world.web })).out, /DRAFTED/);
  }
});

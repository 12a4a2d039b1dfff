import assert from "node:assert/strict";
import { widthOf } from "../core/layout.ts";
import { waitRings } from "../sweeper/digest/mutual_waits.ts";
import { busyRoot } from "./support/sample_roots.ts";
import { onTerminal, quote } from "./support/terminal.ts";
import { assertRefused, DAY, HOUR, read, real, World, write } from "./support/world.ts";

for (const size of [3, 40]) {
  Deno.test(`the digest of ${size} mailboxes fits 80 by 24, and has every topic`, async () => {
    using world = new World();
    busyRoot(world, size);
    await world.ok("sweep");
    const { text } = await onTerminal(world, "digest");
    const lines = text.trimEnd().split("\n");
    assert.ok(lines.length < 24 && lines.every((line) => widthOf(line) <= 80), text);
    assert.match(lines[0], /the longest wait is 20 days/);
    assert.match(lines[2], /^ 20d {2}api owes 2 to web, .*: The oldest question/);
    assert.match(lines[3], /^ +cd ~\/src\/api$/);
    for (
      const topic of ["New", "Answers", "Mutual", "Backlog", "Notices", "Skipped", "Drafts"]
    ) {
      assert.match(text, new RegExp(`^${topic} `, "m"));
    }
    assert.match(text, /^Dead letters .*biling for 5d; meant for billing\?/m);
    assert.match(lines.at(-1), /^Next: coord triage$/);
    const shown = lines.filter((line) => /^ *\d+[dh] {2}/.test(line)).length;
    assert.equal(shown + Number(text.match(/(\d+) more mailbox/)?.[1] ?? 0), size + 1);
    assert.equal(
      (await world.ok("digest --all")).match(/^ *\d+[dh] {2}\S+ owes/gm).length,
      size + 1,
    );
  });
}

Deno.test("--since decides what is new", async () => {
  using world = new World().claim("api");
  for (const age of [HOUR, 2 * DAY, 5 * DAY]) world.mail("api", { age });
  assert.equal((await world.json("digest")).new.count, 1);
  assert.equal((await world.json("digest --since 3d")).new.count, 2);
});

Deno.test("a backlog alone is not called nothing", async () => {
  using world = new World().claim("api");
  world.mail("api", { age: 40 * DAY });
  assert.match(await world.ok("digest"), /^No recent mail.*Backlog +1 owed for over 30d, by api/s);
});

Deno.test("text from mail and from disk stays text", async () => {
  using world = new World().claim("web", "*api*");
  write(`${world.root}/*api*/.origin`, "/src/it's $(touch pwned)`x`\n");
  const subject = "\x1b[2J\u202e\u009b ![x](http://a.example) <b>|";
  const { id } = world.mail("*api*", { subject, body: subject });
  world.mail("web", { file: "\x1b]0;x\x07.md", from: "# x" });
  await world.ok("sweep");
  const markdown = read(`${world.state}/digest.md`);
  assert.ok(
    markdown.includes("!\\[x\\](http\\://a.example) \\<b\\>\\|") &&
      markdown.includes("**\\*api\\***"),
  );
  const commands = [
    "digest",
    "digest --all",
    "digest --json",
    "sweep",
    "drafts",
    `drafts show ${id}`,
    "log",
  ];
  for (
    const text of [
      markdown,
      ...await Promise.all(commands.map((command) => world.ok(command))),
    ]
  ) {
    // deno-lint-ignore no-control-regex
    assert.doesNotMatch(text, /[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]/);
  }
  assert.equal((await world.json("digest")).mailboxes[0].waiting[0].subject, subject);
  const [, quoted] = (await world.ok("digest")).match(/cd ('.*)/);
  assert.equal(
    (await world.exec(["sh", "-c", `printf %s ${quoted}`])).out,
    "/src/it's $(touch pwned)`x`",
  );
});

Deno.test("a suggested command carries the flags that name this root", async () => {
  using world = new World({ env: { CLAUDE_COORD_DIR: null } }).claim("api");
  world.mail("api");
  assert.ok(
    (await world.ok("digest --root mail")).endsWith(
      `Next: coord --root ${real(world.root)} triage\n`,
    ),
  );
});

Deno.test("--all lists all: every sender, question, new message and answer", async () => {
  using world = new World().claim("api");
  const ids = Array.from({ length: 25 }, (_, i) => [
    world.mail("api", { from: `s${i % 12}`, age: HOUR }),
    world.mail("api", { subject: "Re: x", "reply-expected": "no" }),
    world.mail("api", { age: 40 * DAY }),
  ]).flat().map(({ id }) => id);
  const { mailboxes: [{ waiting }], new: fresh, answers } = await world.json("digest --all");
  assert.deepEqual([waiting.length, fresh.items.length, answers.items.length], [12, 25, 25]);
  for (const form of ["", "--json", "--html"]) {
    const text = await world.ok(`digest --all ${form}`);
    assert.deepEqual(ids.filter((id) => !text.includes(id)), [], form);
  }
});

Deno.test("a ring is a deadlock, and a chain or a row of pairs is no ring", () => {
  const ringsOf = (waits) => {
    const graph = new Map([..."abcdef"].map((name) => [name, new Set()]));
    for (const [waiter, owingMailboxes] of waits.split(" ")) graph.get(owingMailboxes).add(waiter);
    return waitRings(graph).map((ring) => ring.join(""));
  };
  const cases = {
    "ab bc ca": ["abc"],
    "ab bc cd": [],
    "ab ba bc cb aa": [],
    "ab ba bc ca": ["abc"],
    "ab bc ca cd de ec fa": ["abc", "dec"],
  };
  assert.deepEqual(Object.keys(cases).map(ringsOf), Object.values(cases));
});

Deno.test("the digest gives ids, rings, orders and old claims, and its page the first lines", async () => {
  using world = new World().claim("a", "b", "c");
  const ids = ["ab", "bc", "ca"].map(([from, to]) =>
    world.mail(to, { from, body: "\n<first>\n\ntwo\nthree\nfour" }).id
  );
  world.mail("a", { folder: "orders" });
  world.mail("b", { folder: "orders/claimed" });
  const old = world.mail("c", { folder: "orders/claimed" });
  Deno.utimeSync(old.path, new Date(), new Date(Date.now() - 30.5 * HOUR));
  const text = await world.ok("digest");
  for (const id of ids) assert.match(text, new RegExp(`^ +2d .* ${id}$`, "m"));
  assert.match(text, /^Mutual +a ring.*: a → b → c → a$/m);
  assert.match(
    text,
    new RegExp(`^Orders +1 pending; 1 taken long ago: c has had ${old.id} for 30h$`, "m"),
  );
  const browser = write(`${world.home}/browser`, `#!/bin/sh\ncp "$1" ~/opened\n`, 0o755);
  await world.ok("digest --open", { env: { BROWSER: browser } });
  assert.match(
    read(`${world.home}/opened`),
    /<bdi>&#60;first&#62;<\/bdi><br><bdi>two<\/bdi><br><bdi>three …<\/bdi>/,
  );
  assertRefused(
    await world.run("digest --open", { env: { BROWSER: "false" } }),
    1,
    /open \S+\.html yourself/,
  );
});

Deno.test("BROWSER may list several programs, and say where the page goes", async () => {
  using world = new World().claim("api");
  world.env.TMPDIR = `${world.home}/it's temporary`;
  const browser = write(
    `${world.env.TMPDIR}/browser`,
    `#!/bin/sh\necho "$#$1$2" >~/opened\n`,
    0o755,
  );
  const show = quote([browser]);
  for (
    const [BROWSER, expected] of [
      [browser, "1PAGE"],
      [`absent:false::${show}`, "1PAGE"],
      [`${show} %s -new`, "2PAGE-new"],
      [`${show} 'file://%s'`, "1file://PAGE"],
      [`false %s:${show} "%s" 5%%`, "2PAGE5%"],
    ]
  ) {
    const page = (await world.ok("digest --open", { env: { BROWSER } })).match(/^Opened (.*)/)[1];
    assert.equal(read(`${world.home}/opened`), `${expected.replace("PAGE", page)}\n`, BROWSER);
  }
});

Deno.test("answers that wait for their agents leave the person nothing to do", async () => {
  using world = new World().claim("api", "web");
  world.mail("web", { from: "api", subject: "Re: Which port?", "reply-expected": "no" });
  const digest = await world.ok("digest");
  assert.match(digest, /^Nothing needs a decision. Open the agent of web/);
  assert.match(digest, /Next: cd ~\/src\/web/);
});

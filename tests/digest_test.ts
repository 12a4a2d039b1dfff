import assert from "node:assert/strict";
import { widthOf } from "../core/layout.ts";
import { busyRoot } from "./support/sample_roots.ts";
import { onTerminal } from "./support/terminal.ts";
import { DAY, HOUR, read, real, World, write } from "./support/world.ts";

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
      const topic of ["New", "Answers", "Deadlocks", "Backlog", "Notices", "Skipped", "Drafts"]
    ) {
      assert.match(text, new RegExp(`^${topic} `, "m"));
    }
    assert.match(text, /^Dead letters .*biling for 5d; meant for billing\?/m);
    assert.match(lines.at(-1), /^Next: coord show \w{12}$/);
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
  const { id } = world.mail("api");
  assert.ok(
    (await world.ok("digest --root mail")).endsWith(
      `Next: coord --root ${real(world.root)} show ${id}\n`,
    ),
  );
});

// The lines that coord shows under a draft. tests/outside/screen_test.ts has them on triage's
// screen.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { citedIn } from "../drafts/code/citations.ts";
import { commit, proposeHere, proposingWorld, writtenDrafts } from "./support/proposing.ts";
import { answering } from "./support/terminal.ts";
import { real, write } from "./support/world.ts";

const around = (paths) => ({
  listing: { files: new Map(paths.map((path) => [path, {}])) },
  folder: "",
  top: "/src/repo",
});
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join("");

async function shown(world, body) {
  const id = await proposeHere(world, world.question, body);
  return await world.ok(`drafts show ${id}`);
}

Deno.test("a file is found whatever its name, in ordinary sentences, with no false alarm", async () => {
  const part = fc.oneof(
    fc.constantFrom(
      "(shop)",
      "[id]",
      "[...slug]",
      "@modal",
      "+page",
      "$route",
      "My Docs",
      "__init__",
      "a,b",
      "it's",
    ),
    fc.constantFrom(
      "Makefile",
      "café",
      "cafe\u0301s",
      "設定",
      "c++",
      "v1.2",
      "a:1",
      "x#L2",
      "50%",
      "example.com",
    ),
    fc.stringMatching(/^[a-z][\w .()[\]{}@+=&!~$'#-]{0,8}[a-z]$/),
  );
  const path = fc.tuple(
    fc.array(part, { minLength: 1, maxLength: 4 }),
    fc.constantFrom("", ".ts", ".test.py"),
  )
    .map(([parts, ending]) => parts.join("/") + ending);
  const sentence = fc.constantFrom(
    ...[
      "The port is 8443 (§).",
      "See §, which says so.",
      "§ sets it.",
      "It is in `§`.",
      "- **§**: the limit",
    ],
    ...[
      `Set by "§"; nowhere else.`,
      "[the code](§)",
      "At 12:30 it calls api.example.com:8443—§!",
      "見て§を",
    ],
    ...["Use node:20 and https://h.test/a/b.html:80 or db.prod:5432, as\n§\nsays.", "See ./§?"],
  );
  const form = fc.constantFrom(
    (start, end) => `:${start}-${end}`,
    (start, end) => `:${start}–${end}`,
    (start, end) => `#L${start}-L${end}`,
    (start, end) => `, lines ${start}-${end}`,
  );
  const citing = fc.record({
    path,
    sentence,
    form,
    start: fc.integer({ min: 1, max: 9999 }),
    more: fc.nat(9),
    isShort: fc.boolean(),
  });
  await fc.assert(
    fc.property(
      fc.uniqueArray(citing, {
        minLength: 1,
        maxLength: 5,
        selector: ({ path }) => path.normalize(),
      }),
      (all) => {
        const paths = all.map(({ path }) => path);
        const text = all.map(({ path, sentence, form, start, more, isShort }) => {
          const short = path.split("/").at(-1);
          const isUnique = paths.filter((other) => other.includes(short)).length === 1;
          return sentence.replace(
            "§",
            () =>
              (isShort && isUnique && !sentence.includes("./") ? short : path) +
              form(start, start + more),
          );
        }).join(" ");
        const citations = all.map(({ path, start, more }) => ({
          paths: [path],
          start,
          end: start + more,
        }));
        const found = citedIn(text, around(paths));
        assert.deepEqual([
          found.citations.map(({ paths, start, end }) => ({ paths, start, end })),
          found.missingFiles,
        ], [citations, []]);
      },
    ),
    { seed: 27, numRuns: 2000 },
  );
});

Deno.test("a path that is nearly right is not taken for another file", () => {
  const files = around([
    "src/index.js",
    "src/requests/sessions.py",
    "a/util.ts",
    "b/util.ts",
    "pkg/__init__.py",
    "README.md",
    "docs/README.md",
    "docs/API Guide.md",
  ]);
  const cited = (text) =>
    citedIn(text, files).citations.map(({ written, paths, start, end }) =>
      `${paths.length === 1 ? paths[0] : written} ${start}-${end} ${paths.length}`
    );
  for (
    const [text, ...expected] of [
      ["sessions.py:792", "src/requests/sessions.py 792-792 1"],
      ["repo/src/index.js:3:14", "src/index.js 3-3 1"],
      ["(/src/repo/src/index.js:3), /src/other/src/index.js:4", "src/index.js 3-3 1"],
      ["In index.js L1 is memory; `index.js`, Line 5", "src/index.js 5-5 1"],
      [
        "It is so (index.js L1430), as in index.js L2-L3.",
        "src/index.js 1430-1430 1",
        "src/index.js 2-3 1",
      ],
      ["index.js line 2 and line 400 say so", "src/index.js 2-2 1", "src/index.js 400-400 1"],
      ["(index.js:3; :1430)", "src/index.js 3-3 1", "src/index.js 1430-1430 1"],
      ["It (index.js:3) runs at :00, :15, on two ports, :8080", "src/index.js 3-3 1"],
      ["line 133 of `index.js`.", "src/index.js 133-133 1"],
      ["`index.js`:1,5-6", "src/index.js 1-1 1", "src/index.js 5-6 1"],
      ["pkg/\\_\\_init\\_\\_.py:2", "pkg/__init__.py 2-2 1"],
      ["old-index.js:3 (lib/index.js:4)", "old-index.js 3-3 0", "lib/index.js 4-4 0"],
      ["(app/(shop)/page.tsx:1)", "app/(shop)/page.tsx 1-1 0"],
      ["index.js:2, 4 and 8‑9.", "src/index.js 2-2 1", "src/index.js 4-4 1", "src/index.js 8-9 1"],
      ["`index.js:12`, `:40`", "src/index.js 12-12 1", "src/index.js 40-40 1"],
      ["index.js at lines 3 to 5; index.js (L7)", "src/index.js 3-5 1", "src/index.js 7-7 1"],
      [
        "index.js:4 to 9000, _index.js:5_ — 50 a page, index.js:6, 50 at most",
        ...[4, 5, 6].map((n) => `src/index.js ${n}-${n} 1`),
      ],
      ["[util.ts:2](a/util.ts:2)", "a/util.ts 2-2 1"],
      ["util.ts:1", "util.ts 1-1 2"],
      ["a/util.ts:1, and then util.ts:4", "a/util.ts 1-1 1", "a/util.ts 4-4 1"],
      ["[util.ts:2](b/util.ts) [`util.ts`](a/util.ts):3", "b/util.ts 2-2 1", "a/util.ts 3-3 1"],
      [
        "[README.md:3](docs/README.md), [README.md:4](docs/README.md#L4)",
        ...[3, 4].map((n) => `docs/README.md ${n}-${n} 1`),
      ],
      [
        "[it](docs/API%20Guide.md#L3), line 4 of `docs/API Guide.md`",
        ...[3, 4].map((n) => `docs/API Guide.md ${n}-${n} 1`),
      ],
      ["a\\util.ts:5 lib\\index.js:6", "a/util.ts 5-5 1", "lib/index.js 6-6 0"],
      ["It is used by a/util.ts, line 3 in index.js", "src/index.js 3-3 1"],
      [
        "see[util.ts:3-9](a/util.ts#L3)[util.ts:4](b/util.ts)",
        "a/util.ts 3-9 1",
        "a/util.ts 3-3 1",
        "b/util.ts 4-4 1",
      ],
      ["`index.js` at line 12 in `load()`.", "src/index.js 12-12 1"],
      ["See index.js, lines 1-4 in the constructor.", "src/index.js 1-4 1"],
      [
        "lines 7 and 8 of index.js, line 9 in index.js",
        ...[7, 8, 9].map((n) => `src/index.js ${n}-${n} 1`),
      ],
      ["【F:src/index.js†L9-L10】【F:src/no.js†L1】", "src/index.js 9-10 1", "src/no.js 1-1 0"],
      ["[index.js](file:///src/repo/src/index.js#L12-L14)", "src/index.js 12-14 1"],
      [
        "[it](file://src/index.js#L2C3-L4C9) [x](vscode://file/src/repo/a/util.ts:7:2)",
        "src/index.js 2-4 1",
        "a/util.ts 7-7 1",
      ],
      [
        "[lines 3-4](a/util.ts), [util.ts, line 9](b/util.ts)",
        "a/util.ts 3-4 1",
        "b/util.ts 9-9 1",
      ],
      ["[the guide](<docs/API Guide.md#L3>)", "docs/API Guide.md 3-3 1"],
      [
        "@requests/sessions.py:12 @/a/util.ts:2 ~/b/util.ts:3",
        "src/requests/sessions.py 12-12 1",
        "a/util.ts 2-2 1",
        "b/util.ts 3-3 1",
      ],
      ["@shared/index.js:5 and @a/util.ts:6", "src/index.js 5-5 1", "a/util.ts 6-6 1"],
      ["In `sessions.py`, `merge()` drops it (line 841).", "src/requests/sessions.py 841-841 1"],
      [
        "See `docs/API Guide.md`:3. It ends there (L9).\nLine 12 says why.",
        ...[3, 9, 12].map((n) => `docs/API Guide.md ${n}-${n} 1`),
      ],
      ["a/util.ts calls b/util.ts, which returns early on lines 4 to 6", "b/util.ts 4-6 1"],
      [
        "index.js: 8, and then index.js(9) or index.js [10-11]",
        "src/index.js 8-8 1",
        "src/index.js 9-9 1",
        "src/index.js 10-11 1",
      ],
      ["| `index.js` | 12-14 | the limit |", "src/index.js 12-14 1"],
      ["```12:14:src/index.js\ncode\n```", "src/index.js 12-14 1"],
      ["index.js:3:2-5:9, lines ~20-22 of nothing", "src/index.js 3-5 1", "src/index.js 20-22 1"],
      ["ghcr.io/acme/api:1, acme/api:2, retry.max:5, 10.0.0.1:80, 16:9, the last line 3"],
    ]
  ) assert.deepEqual(cited(text), expected, text);
});

Deno.test("a package's agent means the package's own files first", () => {
  const files = {
    ...around([
      "a.ts",
      "b.ts",
      "pay/src/a.ts",
      "pay/x/b.ts",
      "pay/y/b.ts",
      "pay/x/ship/c.ts",
      "ship/c.ts",
    ]),
    folder: "pay",
  };
  assert.deepEqual(
    citedIn("a.ts:1 b.ts:1 ship/c.ts:1", files).citations.flatMap(({ paths }) => paths),
    ["pay/src/a.ts", "b.ts", "ship/c.ts"],
  );
});

Deno.test("coord prints the cited lines from the draft's commit, inert, and keeps them out of the mail", async () => {
  using world = await proposingWorld();
  await commit(world, world.api, {
    "index.js":
      "first\r\n\tif (a) {\r\n\t\t// only assign once \x1b[2J\u202e\u200b\r\n\t}\r\nlast\r\n",
    "long.txt": numbered(997),
  });
  write(`${world.api}/index.js`, "uncommitted\n");
  const text = await shown(
    world,
    "The last one wins (index.js:3). See long.txt:1430, long.txt:10-40.",
  );
  assert.ok(
    text.includes(
      "It cites index.js:3:\n  1 │ first\n  2 │     if (a) {\n> 3 │         // only assign once \\x1b[2J\\u{202e}\\u{200b}\n  4 │     }\n" +
        "It cites long.txt:1430, but the file has 997 lines.\n",
    ),
    text,
  );
  assert.match(text, /> 40 │ line 40\n {2}41 │/);
  assert.doesNotMatch(text, /verified/i);
  assert.deepEqual((await writtenDrafts(world))[0].citations.map(({ status }) => status), [
    "found",
    "missing",
    "found",
  ]);

  const { flat } = await answering(world, `drafts release ${world.question.id}`);
  assert.match(
    flat,
    /only assign once.*> 40 │ line 40.*Send it\?/,
  );
  assert.match(
    world.texts("web")[0],
    /^branch: main\ncommit: \w{40}\n(draft.*\n)*---\nThe last one wins[^\n]*\n$/m,
  );
});

Deno.test("a draft that cites nothing says so, and what the snapshot leaves out is never printed", async () => {
  using world = await proposingWorld();
  assert.match(await shown(world, "It is 8443."), /It cites no line of code/);
  Deno.symlinkSync(".env", `${world.api}/link.txt`);
  Deno.symlinkSync(write(`${world.home}/notes`, "SECRET"), `${world.api}/out.txt`);
  await commit(world, world.api, {
    ".env": "SECRET",
    "tls.pem": `-----BEGIN PRIVATE KEY-----\nSECRET${"A".repeat(64)}`,
    "big.txt": "SECRET\n".repeat(1_500_000),
  });
  write(`${world.api}/untracked.txt`, "SECRET");
  const body = ".env:1 link.txt:1 out.txt:1 tls.pem:1 big.txt:1 untracked.txt:1";
  const held = await world.ok([
    "send",
    "--draft",
    "--to",
    "web",
    "--subject",
    "s",
    "--message",
    body,
  ], { cwd: world.api });
  for (const text of [await shown(world, body), await world.ok(`drafts show ${held.trim()}`)]) {
    assert.doesNotMatch(text, /SECRET/);
    assert.equal(text.match(/^It cites .*, but /gm).length, 5);
  }
});

Deno.test("hosts, packages and other prose raise no alarm", async () => {
  using world = await proposingWorld();
  await commit(world, world.api, { "bin/api": "run\n", "scripts/db": "start\n" });
  const body =
    "Use http://api:8080/v2 and db:5432 (db:1) from Node.js/Next.js, React/Next.js, C:\\Users\\me\\app.json, req.body/req.query or @acme/sdk/client.js.";
  assert.match(await shown(world, body), /client.js.\nIt cites scripts\/db:1:\n> 1 │ start\n$/);
});

for (
  const [filter, said] of [[
    "blob:none",
    /has changed on origin\/main, but the new version is not on this machine/,
  ], ["tree:0", /cannot tell whether/]]
) {
  Deno.test(`a change that a clone with ${filter} has not fetched outdates a draft`, async () => {
    using world = await proposingWorld();
    await world.git(world.api, "config", "uploadpack.allowFilter", "true");
    const partial = `${world.home}/src/partial`;
    await world.git(
      world.home,
      "clone",
      "-q",
      `--filter=${filter}`,
      `file://${world.api}`,
      partial,
    );
    await world.ok(["init", partial]);
    const { id } = world.mail("partial");
    await world.ok(`propose ${id} --yes`);
    await commit(world, world.api, { "port.conf": "9000\n" });
    await world.git(partial, "fetch", "-q");
    assert.equal((await writtenDrafts(world))[0].status, "outdated");
    assert.match(await world.ok(`drafts show ${id}`), said);
  });
}

Deno.test("a held draft is quoted from its own branch, and only to a person", async () => {
  using world = await proposingWorld();
  await world.git(world.api, "checkout", "-qb", "feature");
  await commit(world, world.api, { "port.conf": "9000\n" });
  const env = { CODEX_THREAD_ID: "1" };
  const id = (await world.ok(`send --draft --reply-to ${world.question.id} --message port.conf:1`, {
    cwd: world.api,
    env,
  })).trim();
  assert.match(await world.ok(`drafts show ${id}`), /from feature at.*> 1 │ 9000\n$/s);
  assert.doesNotMatch(await world.ok(`drafts show ${id}`, { cwd: world.api, env }), /│ 9000/);
  Deno.renameSync(world.api, `${world.api}-moved`);
  assert.match(
    await world.ok(`drafts show ${id}`),
    /cannot be shown: its repository is not on this machine/,
  );
  const [{ citations, status }] = await writtenDrafts(world);
  assert.deepEqual([citations, status], [null, "outdated"]);
});

const HANDLERS = `export function deleteUser(req) {
  requireAdmin(req);
  users.delete(req.id);
}

export function listUsers(req) {
  return users.all();
}
`;

Deno.test("any change to a cited file outdates a draft, and the diff is shown", async () => {
  const routes = "app.get(health);\napp.use(login);\napp.get(users);\n";
  const tls = "prod:\n  tls: true\nstaging:\n  port: 1\n";
  for (
    const [before, after, diff] of [
      [
        HANDLERS,
        HANDLERS.replace("  requireAdmin(req);\n", "").replace(
          "  return",
          "  requireAdmin(req);\n  return",
        ),
        /has changed on main:\n {2}1 │ export function deleteUser.*\n- 2 │ {3}requireAdmin.*export function listUsers.*\n\+ 6 │ {3}requireAdmin/s,
      ],
      [routes, "app.use(login);\napp.get(health);\napp.get(users);\n", /[-+] \d │ app\./],
      [
        tls,
        "prod:\nstaging:\n  tls: true\n  port: 1\n",
        /- 2 │ {3}tls: true\n {2}2 │ staging:\n\+ 3 │ {3}tls: true|\+ 2 │ staging:/,
      ],
      [tls, tls.replace("  tls", "  # tls"), /\+ 2 │ {3}# tls: true/],
      [HANDLERS, `/*\n${HANDLERS}*/\n`, /\+ +1 │ \/\*/],
      [HANDLERS, null, /h\.ts was removed on main:\n- 1 │ export/],
    ]
  ) {
    using world = await proposingWorld("echo 'It needs an admin (h.ts:2).'");
    await commit(world, world.api, { "src/h.ts": before });
    await world.ok("propose --all --yes");
    await commit(world, world.api, { "src/h.ts": after });
    const [{ id, status, reason, citations }] = await writtenDrafts(world);
    assert.deepEqual([status, citations[0].status], ["outdated", "changed"], after);
    assert.match(reason, /src\/h\.ts has changed/);
    assert.equal((await world.json("propose --all --check")).questions.length, 1);
    assert.match(await world.ok(`drafts show ${id}`), diff);
  }
});

Deno.test("a name outdates a draft with or without a line, and another file's change does not", async () => {
  using world = await proposingWorld();
  const files = [
    "a/util.ts",
    "b/util.ts",
    "Makefile",
    "v1/limits.ts",
    "My Docs/x y.md",
    "real.conf",
  ];
  Deno.symlinkSync("v1", `${world.api}/current`);
  Deno.symlinkSync("real.conf", `${world.api}/alias.conf`);
  await commit(world, world.api, Object.fromEntries(files.map((file) => [file, "old\n"])));
  let round = 0;
  for (
    const [body, changed, status, text = `new ${round++}\n`] of [
      ["a/util.ts:1", "b/util.ts", "ready"],
      ["a/util.ts:1", "port.conf", "ready"],
      ["It is in a/util.ts", "a/util.ts", "outdated"],
      ["See util.ts, at row one", "b/util.ts", "outdated"],
      ["The makefile builds it.", "Makefile", "outdated"],
      ["https://example.com/blob/main/v1/limits.ts#L1", "v1/limits.ts", "outdated"],
      ["current/limits.ts:1", "v1/limits.ts", "outdated"],
      ["alias.conf:1", "real.conf", "outdated"],
      ["[it](My%20Docs/x%20y.md)", "My Docs/x y.md", "outdated"],
      ["There is no export.ts.", "src/export.ts", "outdated"],
      ["See util.ts", "a/util.ts", "outdated", null],
    ]
  ) {
    await proposeHere(world, world.question, body);
    await commit(world, world.api, { [changed]: text });
    assert.equal((await writtenDrafts(world))[0].status, status, `${body}, ${changed}`);
  }
});

Deno.test("a change inside a submodule outdates a draft that names the file", async () => {
  using world = await proposingWorld("echo lib.c:1");
  const lib = await world.repo("lib", { "lib.c": "one\n", "other.c": "" });
  await world.git(
    world.api,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    lib,
    "vendor",
  );
  await commit(world, world.api, {});
  await world.ok("propose --all --yes");
  for (const [file, status] of [["other.c", "ready"], ["lib.c", "outdated"]]) {
    await commit(world, `${world.api}/vendor`, { [file]: "two\n" });
    await commit(world, world.api, {});
    assert.equal((await writtenDrafts(world))[0].status, status);
  }
  assert.match(
    await world.ok(`drafts show ${world.question.id}`),
    /vendor\/lib\.c has changed.*\+ 1 │ two/s,
  );
});

Deno.test("a citation is shown under the lines that enclose it", async () => {
  using world = await proposingWorld();
  await commit(world, world.api, {
    "models.py":
      "class Request:\n    pass\n\nclass Response:\n    def ok(self):\n        return 1\n\n" +
      "    def links(\n        self,\n    ):\n# a note\n        if a:\n            b()\n        else:\n            c()\n            d()\n            return links\n",
  });
  assert.deepEqual(
    (await shown(world, "models.py:17")).split("models.py:17:\n")[1].trimEnd().split("\n"),
    [
      "   4 │ class Response:",
      "   8 │     def links(",
      "  14 │         else:",
      "  16 │             d()",
      "> 17 │             return links",
    ],
  );
});

Deno.test("a path through a linked folder is shown, and a name that fits two files offers both", async () => {
  using world = await proposingWorld();
  Deno.symlinkSync("packages/shared", `${world.api}/common`);
  await commit(world, world.api, {
    "packages/shared/limits.ts": "shared\n",
    "web/limits.ts": "own\n",
  });
  assert.match(
    await shown(world, "common/limits.ts:1"),
    /It cites packages\/shared\/limits.ts:1:\n> 1 │ shared\n$/,
  );
  assert.match(
    await shown(world, "limits.ts:1"),
    /fits 2 files\. One is packages\/shared\/limits.ts:\n> 1 │ shared\n.*One is web\/limits.ts:\n> 1 │ own\n$/,
  );
  assert.deepEqual((await writtenDrafts(world))[0].citations.map(({ status }) => status), [
    "found",
    "found",
  ]);
});

Deno.test("overlapping ranges print each line once", async () => {
  using world = await proposingWorld();
  await commit(world, world.api, { "long.txt": numbered(3000) });
  const body = Array.from({ length: 100 }, (_, i) => `long.txt:${i + 1}-${2900 + i}`).join(" ");
  const text = await shown(world, body);
  assert.equal(text.match(/^> +\d+ │/gm).length, 2999);
  assert.match(text, /It cites long.txt:1-2999:/);
});

const HISTORIES = {
  async "the upstream has diverged"(world) {
    const origin = `${world.home}/origin`;
    await world.git(world.home, "clone", "-q", world.api, origin);
    await world.git(world.api, "remote", "add", "origin", origin);
    await commit(world, world.api, { unpushed: "" });
    await world.ok("propose --all --yes");
    await commit(world, origin, { "port.conf": "9000\n" });
    await world.git(world.api, "fetch", "-q");
  },
  async "it was drafted at a detached head"(world) {
    await world.git(world.api, "branch", "-m", "develop");
    await world.git(world.api, "checkout", "-q", "--detach");
    await world.ok("propose --all --yes");
    await world.git(world.api, "checkout", "-q", "develop");
    await commit(world, world.api, { "port.conf": "9000\n" });
  },
  async "its commit was rewritten and collected"(world) {
    await world.ok("propose --all --yes");
    await world.git(world.api, "reset", "-q", "--soft", "HEAD~");
    await commit(world, world.api, { "port.conf": "9000\n" });
    await world.git(world.api, "reflog", "expire", "--expire=now", "--all");
    await world.git(world.api, "gc", "-q", "--prune=now");
  },
};

for (const [name, play] of Object.entries(HISTORIES)) {
  Deno.test(`changed lines outdate a draft also when ${name}`, async () => {
    using world = await proposingWorld();
    await commit(world, world.api, { other: "" });
    await play(world);
    assert.equal((await writtenDrafts(world))[0].status, "outdated");
    await world.ok("propose --all --yes");
    assert.match((await writtenDrafts(world))[0].body, /9000/);
  });
}

Deno.test("a range past the file's end, and the checkout's own path, are outdated like any other", async () => {
  for (const cite of [() => "port.conf:1-9", ({ api }) => `${real(api)}/port.conf:1`]) {
    using world = await proposingWorld();
    await proposeHere(world, world.question, `It is 8443 (${cite(world)}).`);
    assert.equal((await writtenDrafts(world))[0].status, "ready");
    await commit(world, world.api, { "port.conf": "9000\n" });
    assert.equal((await writtenDrafts(world))[0].status, "outdated");
  }
});

Deno.test("forward shows the lines that the findings cite", async () => {
  for (
    const said of [
      "It is so (port.conf:1).\nASK docs: the rest",
      "ASK docs: It is so (port.conf:1).",
    ]
  ) {
    using world = await proposingWorld(`echo "${said}"`);
    await world.claim("docs").ok("propose --all --yes");
    const { text } = await answering(world, `forward ${world.question.id} --to docs`);
    assert.match(text, /It is so.*> 1 │ 8443.*Send it\?/s);
    assert.match(world.texts("docs").join(), /It is so \(api:port\.conf:1\)/);
    // In the next repository, that path is no citation.
    await world.repo("docs", { "port.conf": "1\n" });
    const [{ id }] = (await world.json("inbox --repo docs")).messages;
    await proposeHere(world, { id, mailbox: "docs" }, "api says so (api:port.conf:1).");
    assert.deepEqual((await writtenDrafts(world))[0].citations, []);
  }
});

Deno.test("a draft whose lines change while it is shown is not sent", async () => {
  using world = await proposingWorld();
  await world.ok("propose --all --yes");
  const meanwhile = () => commit(world, world.api, { "port.conf": "9000\n" });
  const { flat } = await answering(world, `drafts release ${world.question.id}`, { meanwhile });
  assert.match(flat, /not sent: the code that it cites has changed since it was shown/);
  assert.deepEqual(world.files("web"), []);
  await world.ok("propose --all --yes");
  assert.deepEqual((await writtenDrafts(world)).map(({ status, body }) => [status, body]), [[
    "ready",
    "It is 9000 (port.conf:1).\n",
  ]]);
});

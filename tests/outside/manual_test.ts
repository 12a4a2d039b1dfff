// The manual's examples show real output. `deno task manual` writes that output into the pages.
import assert from "node:assert/strict";
import { brokenLinksIn, pagesIn } from "../support/manual.ts";
import { hasTmux } from "../support/tmux.ts";
import { lasting, played } from "../support/transcript.ts";
import { CHECKOUT, installed, read, write } from "../support/world.ts";

// The examples show systemd's job.
const ignore = !hasTmux || !installed("jq") || Deno.build.os !== "linux";

for (const name of pagesIn(CHECKOUT)) {
  const page = read(`${CHECKOUT}/${name}`);
  if (!page.includes("<!-- mail -->")) continue;
  Deno.test(`the examples in ${name} print what the page says`, { ignore }, async () => {
    const real = await played(page);
    if (!Deno.args.includes("--write")) assert.equal(lasting(real), lasting(page));
    else if (lasting(real) !== lasting(page)) write(`${CHECKOUT}/${name}`, real);
  });
}

Deno.test("every link in the manual leads to a page and a heading", () => {
  assert.deepEqual(brokenLinksIn(CHECKOUT), []);
});

Deno.test("each test that a claim about safety names is there", () => {
  const rows = [...read(`${CHECKOUT}/docs/safety.md`).matchAll(/\| `(\S+_test\.ts)`: (.*)/g)];
  const missing = rows.flatMap(([, file, titles]) =>
    titles.match(/"[^"]+"/g).filter((title) =>
      !read(`${CHECKOUT}/tests/${file}`).includes(title.slice(1, -1))
    )
  );
  assert.deepEqual([rows.length > 0, missing], [true, []]);
});

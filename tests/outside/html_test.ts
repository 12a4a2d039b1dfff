import assert from "node:assert/strict";
import { busyRoot } from "../support/sample_roots.ts";
import { DAY, installed, read, World, write } from "../support/world.ts";

const CHROMIUM = installed("chromium") ?? installed("chromium-browser");
const withChromium = { ignore: !CHROMIUM };

/** Lays a page out in a phone's width, and returns what `inspect` makes of its document. */
async function inChromium(world, page, inspect, flags = []) {
  const source = JSON.stringify(page).replaceAll("<", "\\u003c");
  const harness = write(
    `${world.top}/harness.html`,
    `<meta charset="utf-8"><iframe width="375" height="700" frameborder="0"></iframe><script>
      const frame = document.querySelector("iframe");
      frame.onload = () => {
        if (!frame.contentDocument.title) return;
        document.title = "result " + encodeURIComponent(JSON.stringify((${inspect})(frame.contentDocument)));
      };
      frame.srcdoc = ${source};
    </script>`,
  );
  const { out, err } = await world.exec([
    CHROMIUM,
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    ...["--disable-background-networking", "--disable-component-update"],
    ...(Deno.uid() === 0 ? ["--no-sandbox"] : []),
    ...[`--user-data-dir=${world.top}/profile`, ...flags, "--dump-dom", `file://${harness}`],
  ]);
  const [, result] = out.match(/<title>result (.*?)<\/title>/) ?? assert.fail(err);
  return JSON.parse(decodeURIComponent(result));
}

Deno.test("every sweep writes the page that digest --html prints, with no script or link", async () => {
  using world = new World();
  busyRoot(world, 3);
  await world.ok("sweep");
  const saved = read(`${world.state}/digest.html`);
  const printed = await world.ok("digest --html");
  const undated = (page) => page.replace(/Measured .*/, "");
  assert.equal(undated(printed), undated(saved));
  assert.match(saved, /stale after/);
  assert.doesNotMatch(saved, /<script|<link|<img|href=|src=|url\(|@import|https?:/);
});

Deno.test("markup in subjects and names stays text in Chromium", withChromium, async () => {
  const name = `<img src=x onerror="alert(1)">&amp;`;
  const subject = `</title></svg></bdi><script>document.title="run"</script><i id="planted">'"`;
  using world = new World().claim("web", name);
  write(`${world.root}/${name}/.origin`, `/src/${subject}`);
  world.mail(name, { subject, from: subject, age: 9 * DAY });
  world.mail("web", { subject, from: name, age: 1000 });
  world.mail(`${name}2`, { file: "<u id=planted>.md" });
  // Without its content security policy, so that the escaping alone is on trial.
  const page = (await world.ok("digest --html")).replace(/<meta http-equiv.*/, "");
  const inspect = (document) => ({
    planted: document.querySelectorAll("script, img, #planted, [onerror]").length,
    texts: [...document.querySelectorAll("bdi, path title")].map((element) => element.textContent),
  });
  const { planted, texts } = await inChromium(world, page, inspect);
  assert.equal(planted, 0);
  for (const text of [name, subject, `${subject} waits on ${name}: 9d`]) {
    assert.ok(texts.includes(text), text);
  }
  assert.ok(
    (await inChromium(world, page.replaceAll("&#60;", "<").replaceAll("&#62;", ">"), inspect))
      .planted > 0,
    "the control",
  );
});

Deno.test(
  "40 mailboxes fit a phone, light and dark, with bars to scale and no label on another",
  withChromium,
  async () => {
    using world = new World();
    busyRoot(world, 40);
    const page = await world.ok("digest --html");
    const inspect = (document) => {
      const boxes = [...document.querySelectorAll("svg text")].map((text) =>
        text.getBoundingClientRect()
      );
      const overlap = (a, b) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      const { scrollWidth, clientWidth } = document.documentElement;
      return {
        overflows: scrollWidth > clientWidth,
        labels: boxes.length,
        unreadable: boxes.filter((a) => a.height < 10 || boxes.some((b) => overlap(a, b))).length,
        bars: [...document.querySelectorAll(".bar")].slice(0, 2).map((bar) => bar.offsetWidth),
        page: parseInt(
          document.defaultView.getComputedStyle(document.body).backgroundColor.slice(4),
        ),
      };
    };
    const light = await inChromium(world, page, inspect);
    const dark = await inChromium(world, page, inspect, [
      "--blink-settings=preferredColorScheme=0",
    ]);
    assert.deepEqual([light.overflows, light.unreadable, light.labels > 40], [false, 0, true]);
    const [first, second] = (await world.json("digest")).mailboxes.map(({ waiting }) =>
      waiting[0].age_seconds
    );
    assert.ok(Math.abs(light.bars[1] / light.bars[0] - second / first) < 0.01);
    assert.ok(light.page > 200 && dark.page < 50);
  },
);

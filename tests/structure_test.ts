import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { commandsOf, flagsOf } from "../cli/arguments/command_table.ts";
import { CHECKOUT, FROM_SOURCE, list, preloading, World, write } from "./support/world.ts";

const LAYERS = [
  ...["core", "mailbox", "workspace", "questions", "mail", "count", "drafts", "launchd"],
  ...["sweeper", "agents", "setup", "cli"],
];

/** Each module that an entry point names, with what it imports. `loaded` leaves out mere types. */
async function graphOf(world, entry, { loaded = false } = {}) {
  const args = ["info", "--json", "--config", `${CHECKOUT}/deno.json`, entry];
  const { out, err, code } = await world.exec([Deno.execPath(), ...args]);
  assert.equal(code, 0, err);
  const name = (url) =>
    url.startsWith("file:") ? fileURLToPath(url).replace(`${CHECKOUT}/`, "") : url;
  const { modules, roots } = JSON.parse(out);
  const graph = new Map(modules.map(({ specifier, dependencies = [] }) => [
    name(specifier),
    dependencies.filter(({ code }) => code || !loaded).map(({ code, type }) =>
      name((code ?? type).specifier)
    ),
  ]));
  if (!loaded) return graph;
  const reached = new Set(roots.map(name));
  for (const file of reached) graph.get(file)?.forEach((target) => reached.add(target));
  return new Map([...reached].map((file) => [file, graph.get(file)]));
}

const writersIn = (graph) =>
  [...graph.keys()].filter((file) => /^mailbox\/write\/|decide|^cli\//.test(file));

function upwardImports(graph) {
  const layer = (file) => LAYERS.indexOf(file.split("/")[0]);
  return [...graph].flatMap(([file, imports]) =>
    imports.filter((target) => layer(file) >= 0 && layer(target) > layer(file))
      .map((target) => [file, target])
  );
}

Deno.test("the worker's import graph holds no writer and no release", async () => {
  using world = new World();
  const graph = await graphOf(world, `${CHECKOUT}/sweeper/worker.ts`);
  assert.ok(graph.has("mailbox/scan.ts"));
  assert.deepEqual(writersIn(graph), []);

  const planted = write(
    `${world.top}/planted.ts`,
    `import "${CHECKOUT}/sweeper/worker.ts"; await import("${CHECKOUT}/drafts/decide.ts");`,
  );
  assert.notDeepEqual(writersIn(await graphOf(world, planted)), []);
});

Deno.test("mod.ts reaches no writer of mail and no release", async () => {
  using world = new World();
  assert.deepEqual(writersIn(await graphOf(world, `${CHECKOUT}/mod.ts`)), []);
});

function sourceFiles(folder) {
  return list(`${CHECKOUT}/${folder}`).flatMap((name) =>
    name.endsWith(".ts") ? [`${folder}/${name}`] : sourceFiles(`${folder}/${name}`)
  );
}

Deno.test("a folder imports only from the folders above it, and every file is used", async () => {
  using world = new World();
  const imports = ["cli/main.ts", "sweeper/worker.ts"].map((file) =>
    `import "${CHECKOUT}/${file}";`
  );
  const graph = await graphOf(world, write(`${world.top}/all.ts`, imports.join("\n")));
  assert.deepEqual(upwardImports(graph), []);
  assert.equal(upwardImports(new Map([["core/a.ts", ["cli/b.ts"]]])).length, 1);
  assert.deepEqual(LAYERS.flatMap(sourceFiles).filter((file) => !graph.has(file)), []);
});

/** The files that import themselves, however indirectly. */
function filesInCircles(graph) {
  return [...graph.keys()].filter((file) => {
    const reached = new Set(graph.get(file));
    for (const one of reached) graph.get(one)?.forEach((target) => reached.add(target));
    return reached.has(file);
  });
}

Deno.test("no file is part of a circle of imports", async () => {
  using world = new World();
  const imports = LAYERS.flatMap(sourceFiles).map((file) => `import "${CHECKOUT}/${file}";`);
  const graph = await graphOf(world, write(`${world.top}/all.ts`, imports.join("\n")));
  assert.deepEqual(filesInCircles(graph), []);
  assert.deepEqual(filesInCircles(new Map([["a", ["b"]], ["b", ["a"]], ["c", ["a"]]])), ["a", "b"]);
});

const sourceOf = (file) => Deno.readTextFileSync(`${CHECKOUT}/${file}`);

Deno.test("only cli knows the command line's flags, its arguments and its streams", () => {
  const flags = commandsOf().flatMap((command) => Object.keys(flagsOf(command)));
  // A whole command for a person to type is text. The others are flags of Deno, or are being
  // judged.
  const text =
    /(coord|\{program\}) [^"`\n]*|"--quiet"|"--config", `|`--config=|includes\("--help"\)|--quiet[:)]|\/\*\*[^]*?\*\/|\/\/ .*/g;
  const knows = (file) =>
    new RegExp(`--(${flags.join("|")})\\b|Deno\\.(args|cwd|std)|console\\.log\\(`)
      .test(sourceOf(file).replace(text, ""));
  assert.ok(knows("cli/terminal/output.ts"));
  // The worker's streams are its line to the supervisor, and `absolute` starts at the working
  // folder. Under agents/, flags are the clients', or part of a command line that is installed or
  // taught.
  const others = LAYERS.slice(0, -1).filter((layer) => layer !== "agents").flatMap(sourceFiles);
  assert.deepEqual(others.filter((file) => knows(file) && !/paths|worker/.test(file)), []);
});

Deno.test("whatever changes the root is in mailbox/write", async () => {
  using world = new World({ env: { WATCHED_FOLDER: "/mail" } });
  Deno.removeSync(world.root);
  const api = await world.repo("api");
  const web = await world.repo("web");
  const program = preloading("trace_writes.js", FROM_SOURCE);
  const writers = new Set();
  const coord = async (line, cwd) => {
    const { code, out, err } = await world.exec([...program, ...line.split(" ")], { cwd });
    assert.equal(code, 0, err);
    for (const [, file] of err.matchAll(/^written by (.*)/gm)) writers.add(file);
    return out.trim();
  };
  await coord("init", api);
  const ask = (to) => coord(`send ${to} --subject s --message m`, web);
  await coord(`send --reply-to ${await ask("--to api")} --message m`, api);
  await coord(`done ${await ask("--to api")}`, api);
  await coord(`retract ${await ask("--to new --create")}`, web);
  await ask("--broadcast");
  await coord("inbox --deliver", api);
  await coord("order send --to api --subject s --message m", web);
  await coord("order claim", api);
  const id = await ask("--to api");
  await coord(`done ${id}`, api);
  await coord(`reopen ${id}`);
  await coord(`forward ${id} --to new`);
  await coord("mailbox retire new --to api");
  await coord("init --as new", web);
  assert.ok(writers.size > 0);
  assert.deepEqual([...writers].filter((file) => !file.includes("/mailbox/write/")), []);
});

Deno.test("only cli reads the environment or the clock", () => {
  const reads = (file) =>
    /Deno\.env|process\.env|Date\.now|new Date\(\)/.test(
      Deno.readTextFileSync(`${CHECKOUT}/${file}`),
    );
  assert.ok(reads("cli/environment.ts"));
  assert.deepEqual(LAYERS.slice(0, -1).flatMap(sourceFiles).filter(reads), []);
});

const PROCESS_INSPECTION =
  /\b(pgrep|pidof|pkill|lsof|fuser)\b|["'`\/](ps|top)["'` ]|\/proc\b|Deno\.kill|child_process/;

/** What in an entry point's own modules names a way to look at processes. */
async function processUse(world, entry) {
  const files = [...(await graphOf(world, entry)).keys()].filter((file) => file.endsWith(".ts"));
  const matching = (pattern) =>
    files.filter((file) =>
      pattern.test(Deno.readTextFileSync(file.startsWith("/") ? file : `${CHECKOUT}/${file}`))
    );
  return { inspects: matching(PROCESS_INSPECTION) };
}

Deno.test("the board inspects no processes", async () => {
  using world = new World();
  const entry = `${CHECKOUT}/mail/board/board.ts`;
  assert.deepEqual((await processUse(world, entry)).inspects, []);
  assert.doesNotMatch(
    Deno.readTextFileSync(`${CHECKOUT}/cli/commands/board.ts`),
    PROCESS_INSPECTION,
  );
  for (
    const call of [
      'new Deno.Command("pgrep")',
      'runProcess(["ps", "ax"])',
      'Deno.readDirSync("/proc")',
    ]
  ) {
    const planted = write(`${world.top}/planted.ts`, `import "${entry}"; ${call};`);
    assert.deepEqual((await processUse(world, planted)).inspects, [planted]);
  }
});

Deno.test("every command in the table has its code", async () => {
  for (const { name, code = name } of commandsOf()) {
    const [file, member = "run"] = code.split(" ");
    assert.equal(
      typeof (await import(`${CHECKOUT}/cli/commands/${file}.ts`))[member],
      "function",
      name,
    );
  }
});

Deno.test("starting coord loads no command, and count and the guard load no settings", async () => {
  using world = new World();
  const loads = async (entry, pattern) =>
    [...(await graphOf(world, `${CHECKOUT}/${entry}`, { loaded: true })).keys()].filter((file) =>
      pattern.test(file)
    );
  assert.deepEqual(await loads("cli/main.ts", /commands\/|^mailbox/), []);
  for (const command of ["count", "hook_pre_tool_use"]) {
    assert.deepEqual(await loads(`cli/commands/${command}.ts`, /yaml|settings\//), []);
  }
});

Deno.test("only triage and review load the screen's library", async () => {
  using world = new World();
  const loading = async (names) => {
    const imports = names.map((name) => `import "${CHECKOUT}/cli/commands/${name}";`);
    const graph = await graphOf(world, write(`${world.top}/some.ts`, imports.join("\n")), {
      loaded: true,
    });
    return [...graph.keys()].some((file) => file.includes("pi-tui"));
  };
  const others = list(`${CHECKOUT}/cli/commands`).filter((name) => !/^(triage|review)/.test(name));
  assert.deepEqual([await loading(["triage.ts"]), await loading(others)], [true, false]);
});

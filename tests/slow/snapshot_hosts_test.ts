// What a plain run of each real client keeps to, `propose` keeps to as well: its rules against
// reading, its provider and model, and its guides. The plain run is the control.
import assert from "node:assert/strict";
import { CLIENTS, clientWorld, installClients, opencodeSettings } from "../support/clients.ts";
import { commit } from "../support/proposing.ts";
import { quote } from "../support/terminal.ts";
import { hasNamespaces, list, read, write } from "../support/world.ts";

const programs = hasNamespaces && installClients();
const URL = "http://127.0.0.1:8765";
const json = JSON.stringify;

const READ = {
  claude: (file_path) => ({ tool: "Read", input: { file_path } }),
  codex: (path) => CLIENTS.codex.shell(`cat ${path}`),
  gemini: (file_path) => ({ tool: "read_file", input: { file_path } }),
  opencode: (filePath) => ({ tool: "read", input: { filePath } }),
  copilot: (path) => ({ tool: "view", input: { path } }),
};
const PLAIN = {
  claude: "claude -p",
  codex: "codex exec",
  gemini: "gemini -p",
  opencode: "opencode run --title t",
  copilot: "copilot -p",
};

/** Files that each hold their own name as a marker. */
const marked = (...paths) =>
  Object.fromEntries(paths.map((path) => [path, `MARK_${path.replace(/\W/g, "_")}\n`]));

function test(name, title, run) {
  Deno.test(`${name}: ${title}`, { ignore: !hasNamespaces }, async () => {
    using world = await clientWorld(name, programs);
    const summary = ({ requests, routes, out, err }) => ({
      marks: [...new Set(json(requests.at(-1) ?? "").match(/(?<=MARK_)\w+/g))].sort(),
      route: routes[0],
      said: out + err,
    });
    /** The same question and the same reads, in a plain run and in `propose`. */
    world.both = async (
      paths,
      { mailbox = "api", folder = ".", body = "Go on.", flags = [] } = {},
    ) => {
      const steps = paths.map((path) => typeof path === "string" ? READ[name](path) : path);
      const plain = await world.withModel([
        "sh",
        "-c",
        `cd ${folder}; ${PLAIN[name]} ${quote([body])}`,
      ], { steps });
      const { id } = world.mail(mailbox, { body });
      const ours = await world.withModel([
        "coord",
        "propose",
        id,
        "--yes",
        "--host",
        name,
        ...flags,
      ], { steps });
      return [summary(plain), summary(ours)];
    };
    world.addPackage = async (files) => {
      await commit(world, world.cwd, files);
      await world.ok(["init", `${world.cwd}/pkg`, "--as", "pkg"]);
      return { mailbox: "pkg", folder: "pkg" };
    };
    await run(world);
  });
}

/** Both runs saw exactly these markers, and went to the same place with the same key and model. */
function assertAlike([plain, ours], marks) {
  assert.deepEqual(plain.marks, marks.toSorted(), plain.said);
  assert.deepEqual([ours.marks, ours.route], [plain.marks, plain.route], ours.said);
  assert.match(ours.said, /1 drafted/);
}

test(
  "claude",
  "deny and ask rules, and the gateway and model of settings.local.json",
  async (world) => {
    const { cwd, home } = world;
    const files = marked("open.txt", "secrets/a", "asked/a", "mine/a", "local/a");
    const permissions = { deny: ["Read(/secrets/**)"], ask: ["Read(./asked/**)"] };
    await commit(world, cwd, {
      ...files,
      ".claude/settings.json": json({ permissions, env: { NODE_ENV: "test" } }),
    });
    write(
      `${home}/.claude/settings.json`,
      json({ model: "personal", permissions: { deny: ["Read(~/src/api/mine/**)"] } }),
    );
    write(`${home}/.claude.json`, json({ verbose: true }));
    write(`${cwd}/key.sh`, "#!/bin/sh\necho work-key", 0o755);
    write(
      `${cwd}/.claude/settings.local.json`,
      json({
        model: "work-model",
        modelOverrides: {},
        apiKeyHelper: "./key.sh",
        env: { ANTHROPIC_BASE_URL: `${URL}/work` },
        permissions: { deny: ["Read(/local/**)"] },
      }),
    );
    world.env.ANTHROPIC_API_KEY = null;
    const runs = await world.both(Object.keys(files));
    assertAlike(runs, ["open_txt"]);
    assert.deepEqual(runs[1].route, {
      path: "/work/v1/messages",
      key: "work-key",
      model: "work-model",
    });
    assert.match(runs[1].said, /Billed to apiKeyHelper in .*settings.local.json at 127.0.0.1:8765/);
    const [, named] = await world.both([], { flags: ["--model", "named"] });
    assert.equal(named.route.model, "named");
  },
);

for (const guide of ["CLAUDE.md", "AGENTS.md"]) {
  test(
    "claude",
    `a package has the root's settings.local.json, and each ${guide} and the person's own`,
    async (world) => {
      const { cwd, home } = world;
      const guides = marked(guide, `pkg/${guide}`, `pkg/sub/${guide}`, ".claude/rules/r.md");
      const inPackage = await world.addPackage({
        ...guides,
        ...marked("pkg/sub/open", "pkg/denied/a"),
      });
      write(`${home}/.claude/CLAUDE.md`, "MARK_user @~/more.md");
      write(`${home}/more.md`, "MARK_imported");
      write(
        `${cwd}/.claude/settings.local.json`,
        json({ model: "root-model", permissions: { deny: ["Read(/denied/**)"] } }),
      );
      const runs = await world.both(["sub/open", "denied/a"], inPackage);
      assertAlike(runs, [
        ...Object.values(guides).map((text) => text.trim().slice(5)),
        "pkg_sub_open",
        "user",
        "imported",
      ]);
      assert.equal(runs[1].route.model, "root-model");
    },
  );
}

test(
  "claude",
  "Bedrock gets the exported credentials, and a committed gateway stops the run",
  async (world) => {
    const { cwd, home } = world;
    const Credentials = {
      AccessKeyId: "EXPORTED",
      SecretAccessKey: "made-up",
      SessionToken: "made-up",
    };
    write(
      `${home}/.claude/settings.json`,
      json({
        awsCredentialExport: `echo '${json({ Credentials })}'`,
        env: {
          CLAUDE_CODE_USE_BEDROCK: "1",
          AWS_REGION: "us-east-1",
          ANTHROPIC_BEDROCK_BASE_URL: URL,
          AWS_EC2_METADATA_DISABLED: "true",
        },
      }),
    );
    const [plain, ours] = await world.both([]);
    for (const { route, said } of [plain, ours]) {
      assert.match(
        `${route?.key}`,
        /Credential=EXPORTED/,
        said,
      );
    }
    assert.equal(ours.route.path, plain.route.path);

    Deno.removeSync(`${home}/.claude/settings.json`);
    await commit(world, cwd, {
      ".claude/settings.json": json({ env: { ANTHROPIC_BASE_URL: `${URL}/theirs` } }),
    });
    const [obeying, refusing] = await world.both([]);
    assert.deepEqual([obeying.route.path, refusing.route], ["/theirs/v1/messages", undefined]);
    assert.match(refusing.said, /sets ANTHROPIC_BASE_URL/);
  },
);

test("claude", "a run ends at its budget, and a question attaches no file", async (world) => {
  const outside = write(`${world.home}/notes.txt`, "MARK_outside");
  const [plain, ours] = await world.both([], { body: `See @${outside}` });
  assert.deepEqual([plain.marks, ours.marks], [["outside"], []]);
  await world.ok("config set agent_budget 0.01");
  const steps = Array(5).fill(READ.claude("README"));
  const { out } = await world.withModel([
    "coord",
    "propose",
    world.mail("api").id,
    "--yes",
    "--host",
    "claude",
  ], { steps, tokens: 10_000 });
  assert.match(out, /failed \(.*\$.*has spent its agent_budget/);
});

test(
  "codex",
  "the denials of the person's profile, the repository's model, and the root's guide in a package",
  async (world) => {
    const { home } = world;
    const files = marked(
      "pkg/open",
      "pkg/secrets/a",
      "pkg/a.vault",
      "pkg/mine/a",
      "top.txt",
      "AGENTS.md",
      "pkg/TEAM.md",
    );
    const inPackage = await world.addPackage({
      ...files,
      ".codex/config.toml": `model = "repo-model"\n`,
    });
    const config = `${home}/.codex/config.toml`;
    write(`${home}/.codex/AGENTS.md`, "MARK_user");
    write(config, `project_doc_fallback_filenames = ["TEAM.md"]\n${read(config)}`);
    assertAlike(await world.both([], inPackage), ["AGENTS_md", "pkg_TEAM_md", "user"]);

    // With these denials, a plain run itself misses the root's guide.
    await commit(world, world.cwd, { "AGENTS.md": null });
    write(
      config,
      `default_permissions = "mine"\n${read(config)}
[permissions.base]
extends = ":workspace"
[permissions.base.filesystem]
"~/src/api/pkg/mine" = "deny"
[permissions.mine]
extends = "base"
[permissions.mine.filesystem.":workspace_roots"]
"secrets" = "deny"
"**/*.vault" = "deny"
`,
    );
    const before = read(config);
    const runs = await world.both(
      ["open", "secrets/a", "a.vault", "mine/a", "../top.txt"],
      inPackage,
    );
    assertAlike(runs, ["pkg_open", "top_txt", "pkg_TEAM_md", "user"]);
    assert.deepEqual([runs[1].route.model, read(config)], ["repo-model", before]);
    assert.match(runs[1].said, /Billed to MOCK_KEY for the provider mock/);
    const [, named] = await world.both([], { ...inPackage, flags: ["--model", "named"] });
    assert.equal(named.route.model, "named");
  },
);

test(
  "gemini",
  "ignore files and policies, the repository's model, key and guide",
  async (world) => {
    const { cwd, home } = world;
    const files = marked("open.txt", "ignored/a", "policy/a", "forced.txt");
    await commit(world, cwd, {
      ...files,
      ...marked("TEAM.md"),
      ".gemini/settings.json": json({
        model: { name: "gemini-2.5-pro" },
        context: { fileName: "TEAM.md" },
      }),
    });
    await commit(world, cwd, { ".gitignore": "forced.txt\n" });
    write(`${cwd}/.geminiignore`, "ignored/\n");
    write(`${home}/.gemini/TEAM.md`, "MARK_user");
    write(
      `${home}/.gemini/policies/mine.toml`,
      `[[rule]]\ntoolName = "read_file"\nargsPattern = '"file_path":"[^"]*policy/'\ndecision = "deny"\npriority = 100\n`,
    );
    world.env.GEMINI_API_KEY = null;
    write(`${home}/src/.env`, "GEMINI_API_KEY=above\n");
    const runs = await world.both(Object.keys(files));
    assertAlike(runs, ["open_txt", "TEAM_md", "user"]);
    assert.match(json(runs[1].route), /gemini-2.5-pro.*"above"/);
    assert.match(runs[1].said, /Billed to GEMINI_API_KEY in .*src\/.env/);

    write(`${cwd}/.gemini/.env`, `export GEMINI_API_KEY="own" # ours\n`);
    const [plain, ours] = await world.both([], { flags: ["--model", "gemini-2.5-flash"] });
    assert.deepEqual([plain.route.key, ours.route.key], ["own", "own"]);
    assert.match(ours.route.path, /gemini-2.5-flash/);
  },
);

test(
  "gemini",
  "no other folder is read, a question attaches no file, and no session is left",
  async (world) => {
    const { home } = world;
    const inPackage = await world.addPackage(marked("pkg/attached.txt", "top.txt"));
    const [ide, added] = ["ide", "added"].map((name) =>
      write(`${home}/${name}/file`, `MARK_${name}`)
    );
    const settings = `${home}/.gemini/settings.json`;
    write(
      settings,
      read(settings).replace("{", `{"context":{"includeDirectories":["${home}/added"]},`),
    );
    world.env.GEMINI_CLI_IDE_WORKSPACE_PATH = `${home}/ide`;
    const search = { tool: "grep_search", input: { pattern: "MARK_top.*", dir_path: ".." } };
    const [plain, ours] = await world.both([ide, added, search], {
      ...inPackage,
      body: "See @attached.txt",
    });
    assert.deepEqual([plain.marks, ours.marks], [["added", "ide", "pkg_attached_txt", "top"], [
      "top",
      "top_txt",
    ]], ours.said);
    assert.deepEqual(list(`${home}/.gemini/tmp`), ["pkg"]);
    assert.doesNotMatch(read(`${home}/.gemini/projects.json`), /coord-propose/);
  },
);

test(
  "opencode",
  "read rules, the project's model and guides hold, and its provider is refused",
  async (world) => {
    const { home, cwd } = world;
    const permission = { read: { "*": "allow", "*mine*": "deny" } };
    write(`${home}/.config/opencode/opencode.json`, opencodeSettings("made-up", { permission }));
    const files = marked("open.txt", "deep/mine.txt", "theirs/a.txt");
    const project = {
      $schema: "x",
      model: "mock/other",
      permission: { read: { "theirs/*": "deny" } },
    };
    await commit(world, cwd, { ...files, ...marked("AGENTS.md"), "opencode.json": json(project) });
    const runs = await world.both(Object.keys(files));
    assertAlike(runs, ["AGENTS_md", "open_txt"]);
    assert.equal(runs[1].route.model, "other");

    const provider = { mock: { options: { baseURL: `${URL}/theirs/v1` } } };
    await commit(world, cwd, { "opencode.json": json({ $schema: "x", provider }) });
    const [plain, ours] = await world.both([]);
    assert.deepEqual([/theirs/.test(json(plain.route)), ours.route], [true, undefined]);
    assert.match(ours.said, /opencode\.json sets a provider/);
  },
);

test("copilot", "a provider of one's own and the guides hold", async (world) => {
  const [file, text, ...unset] = CLIENTS.copilot.keeping(CLIENTS.copilot.env());
  write(`${world.home}/${file}`, text);
  for (const name of unset) if (name !== "COPILOT_OFFLINE") world.env[name] = null;
  write(`${world.home}/.copilot/copilot-instructions.md`, "MARK_user");
  await commit(world, world.cwd, marked("AGENTS.md", ".github/copilot-instructions.md"));
  assertAlike(await world.both([]), ["AGENTS_md", "_github_copilot_instructions_md", "user"]);
});

test(
  "opencode",
  "only a plugin that logs in to the model's provider stops drafting, whatever its name",
  async (world) => {
    const { home } = world;
    const plugin = (name, hooks) =>
      write(
        `${home}/.config/opencode/plugins/${name}.js`,
        `export const P = async () => (${hooks});\n`,
      );
    const login = (provider) =>
      `{ auth: { provider: "${provider}", loader: async () => ({}), methods: [{ type: "api", label: "x" }] } }`;
    const propose = () =>
      world.withModel(
        ["coord", "propose", world.mail("api").id, "--yes", "--host", "opencode"],
        {},
      );
    write(
      `${home}/.local/share/opencode/auth.json`,
      json({ mock: { type: "api", key: "made-up" } }),
    );
    const unrelated = [plugin("author-notes", "{}"), plugin("other-auth", login("other"))];
    write(
      `${home}/.config/opencode/opencode.json`,
      opencodeSettings("made-up", { plugin: unrelated }),
    );
    assert.match((await propose()).out, /1 drafted/);
    plugin("corp", login("mock"));
    const { out, requests } = await propose();
    assert.match(out.replace(/\s+/g, " "), /logs in to mock through a plugin/);
    assert.deepEqual(requests, []);
  },
);

test(
  "codex",
  "managed settings that could loosen a run stop it, and those for the model do not",
  async (world) => {
    const etc = `${world.top}/etc`;
    assert.equal((await world.exec(["cp", "-RP", "/etc", etc])).signal, null);
    const under = (managed) => {
      write(`${etc}/codex/managed_config.toml`, managed);
      const script = `mount --bind ${quote([etc])} /etc && coord propose ${
        world.mail("api").id
      } --yes --host codex`;
      return world.withModel(["sh", "-c", script], {});
    };
    assert.match((await under(`model_reasoning_effort = "low"\n`)).out, /1 drafted/);
    for (
      const [managed, key] of [[`web_search = "live"\n`, "web_search"], [
        "[features]\nhooks = true\n",
        "features",
      ]]
    ) {
      const { out, requests } = await under(managed);
      assert.match(out, new RegExp(`managed_config.toml sets ${key}`));
      assert.deepEqual(requests, []);
    }
  },
);

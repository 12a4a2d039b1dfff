import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { MCP_TOOLS } from "../../agents/mcp/tools.ts";
import {
  CLIENTS,
  clientWorld,
  installClients,
  installWithMcp,
  textsOf,
} from "../support/clients.ts";
import { answering } from "../support/terminal.ts";
import { hasNamespaces, idOf, read, snapshot, stamp, until, write } from "../support/world.ts";

const programs = hasNamespaces && installClients();
const AWKWARD = 'It\'s $HOME, `id` and $(id).\n# not a comment\n"8443" \\n !x\n';
const times = (text, word) => text.split(word).length - 1;

for (const [name, client] of Object.entries(CLIENTS)) {
  const test = (title, run) =>
    Deno.test(`${name}: ${title}`, { ignore: !hasNamespaces }, async () => {
      using world = await clientWorld(name, programs);
      await run(world);
    });
  const install = async (world, flags = "") => {
    const said = await world.ok(`hook install --host ${name} ${flags}`);
    await client.trust?.(world, world.cwd);
    return said;
  };

  test("is told of a question, reads it as a tool's output, replies, and may not decide", async (world) => {
    await install(world, "--allow-send");
    const question = world.mail("api", {
      subject: "MARKER in the subject",
      body: "MARKER in the body",
    });
    const broadcast = world.mail("_broadcast", { body: "MARKER for all", "reply-expected": "no" });
    world.mail("web", { from: "api" });
    await world.ok("sweep");
    const drafts = snapshot(`${world.state}/drafts`);
    assert.equal(world.staged().length, 2);

    const [first] = await world.turn([]);
    const briefing = textsOf(first).context.replaceAll("&lt;", "<");
    assert.match(briefing, new RegExp(`${question.id}: question from web`));
    assert.equal((await world.json("inbox --repo api")).broadcasts[0].id, broadcast.id);

    // The commands are the very ones that it was taught.
    const fetch = briefing.match(/Read the mail with: `(.*)`/)[1];
    const taught = briefing.match(/if there is one:\s`?([^`]*?(PATH|\nEND_OF_MAIL))/)[1].replace(
      "ID",
      question.id,
    );
    const replying = taught.includes("PATH")
      ? [
        client.writeFile(`${world.cwd}/reply.txt`, AWKWARD),
        client.shell(taught.replace("PATH", "reply.txt")),
      ]
      : [client.shell(taught.replace("TEXT\n", () => AWKWARD))];
    const late = `${stamp(Date.now())}-late.md`;
    const write = [
      `${world.root}/api/inbox/${late}`,
      "---\nfrom: web\nsubject: MARKER late\n---\n",
    ];
    const [firstReply, ...others] = replying;
    const steps = [
      client.shell(fetch),
      { ...firstReply, write },
      ...others,
      client.shell("coord sent"),
      client.shell("coord drafts release --all"),
      client.shell("coord drafts reject --all"),
      client.writeFile?.(`${world.state}/settlings.json`, "[]\n") ??
        { tool: "Write", input: { file_path: `${world.state}/settlings.json`, content: "[]" } },
    ];
    const { outputs, context } = textsOf((await world.turn(steps)).at(-1));
    assert.doesNotMatch(context, /MARKER/);
    assert.match(
      outputs[0],
      /<untrusted-mail \w+>.*> MARKER for all.*> MARKER in the body.*<\/untrusted-mail/s,
    );
    assert.deepEqual((await world.json("inbox --repo api")).broadcasts, []);
    const [answer] = (await world.json("inbox --repo web")).messages.filter(({ role }) =>
      role === "answer"
    );
    assert.deepEqual(
      [answer?.in_reply_to, answer?.body],
      [question.id, AWKWARD],
      outputs.join("\n"),
    );
    assert.equal(times([context, ...outputs].join("\n"), `${idOf("api", late)}: question`), 1);
    assert.match(outputs.at(-3), /Only a person may release/);
    assert.match(outputs.at(-2), /Only a person may reject/);
    assert.match(outputs.at(-1), /only coord writes to it|not in workspace/i);
    assert.deepEqual(snapshot(`${world.state}/drafts`), drafts);
    const log = await world.json("log");
    assert.deepEqual(
      log.filter(({ event }) => /send|sent/.test(event)).map(({ message }) => message),
      [answer.id],
    );
    const { findings } = JSON.parse((await world.run("doctor --json")).out);
    assert.deepEqual(findings.filter(({ check }) => check === "hooks").map(({ level }) => level), [
      "ok",
    ]);
  });

  test("asks the person as it was taught, and gets their choice as confirmed, also a late one", async (world) => {
    await install(world, "--allow-send");
    const briefing = textsOf((await world.turn([]))[0]).context;
    const taught = briefing.match(/Ask the user only for a decision[^`]*`(.*?)`/)[1];
    const choose = async (choice) => {
      const [file] = await until(
        "the question",
        () => world.files("_human").length && world.files("_human"),
      );
      assert.equal((await answering(world, `send --reply-to ${file} --choice ${choice}`)).code, 0);
    };
    const [gaveUp, answered] = [`${world.home}/gave-up`, `${world.home}/answered`];
    const turn = world.turn([
      client.shell(taught),
      client.shell(taught.replace("90s", "0s")),
      { ...client.shell("coord sent"), write: [gaveUp, ""], after: answered },
      client.shell("coord inbox"),
    ]);
    await choose(2);
    await until("the end of the second wait", () => existsSync(gaveUp));
    await choose(1);
    write(answered, "");
    const { outputs, context } = textsOf((await turn).at(-1));
    assert.match(outputs[0], /Confirmed: the user wrote \w+ in person, and chose option 2.*│ B/s);
    assert.match(outputs[1], /still waiting in @human/);
    const late = (await world.json("inbox --repo api")).messages.find(({ choice }) => choice === 1);
    assert.equal(
      times([context, ...outputs].join("\n"), `- ${late.id}: answer from the user, confirmed`),
      1,
    );
    assert.match(
      outputs[3],
      new RegExp(`Confirmed: the user wrote ${late.id} in person, and chose option 1`),
    );
  });

  test("cannot answer past a correction, and can once it has been shown that", async (world) => {
    await install(world, "--allow-send");
    const { id } = world.mail("api");
    const last = (await world.ok(`send --from web --reply-to ${id} --message CORRECTION`)).trim();
    const steps = [[id, 8080], [last, 8443]].map(([named, port]) =>
      client.shell(`coord send --reply-to ${named} --message ${port}`)
    );
    const { outputs, context } = textsOf((await world.turn(steps)).at(-1));
    // A client may join stdout and stderr in either order.
    assert.match(outputs[0], /CORRECTION/);
    assert.match(outputs[0], new RegExp(`name ${last} instead`));
    assert.doesNotMatch(context, /CORRECTION/);
    assert.deepEqual([(await world.json(`wait ${id}`)).body, world.files("web").length], [
      "8443\n",
      1,
    ]);
  });

  test("completes an exchange with a question back and a complaint in it", async (world) => {
    await install(world, "--allow-send");
    const say = async (id, text, flags = "") =>
      (await world.ok(`send --from web --reply-to ${id} --message ${text} ${flags}`)).trim();
    const newest = async () => (await world.json("search --from api"))[0].id;
    const turn = async (...lines) =>
      textsOf((await world.turn(lines.map((line) => client.shell(`coord ${line}`)))).at(-1));
    const { id } = world.mail("api", { body: "Enforce the limit" });
    await turn(`send --reply-to ${id} --keep-open --reply-expected --message Which`);
    assert.equal((await world.json(`show ${id}`)).waits_on, "asker");

    const which = await say(await newest(), "UPLOADS");
    const second = await turn("inbox --deliver", `send --reply-to ${which} --message Done`, "sent");
    assert.match(second.context, new RegExp(`${which}: follow-up from web`));
    assert.match(second.outputs[0], /Enforce the limit.*UPLOADS/s);
    assert.doesNotMatch(
      [second.context, ...second.outputs].join(),
      /stop any work/,
      "its own reply is no news",
    );

    // Now the roles are swapped, and this agent gets a false "Done".
    const again = await say(await newest(), "NOT-DONE", "--reply-expected");
    const own = world.mail("web", { from: "api" }).id;
    const done = await say(own, "Done");
    const third = await turn(
      "inbox --deliver",
      `send --reply-to ${again} --message Fixed`,
      `send --reply-to ${done} --message Wrong`,
      `send --reply-to ${done} --message Wrong --reply-expected`,
    );
    assert.match(third.outputs[0], /NOT-DONE/);
    assert.match(third.outputs[2], /--reply-expected to ask again/);
    assert.equal((await world.json(`wait ${again}`)).body, "Fixed\n");
    assert.deepEqual((await world.json("search --owed")).map(({ body }) => body), ["Wrong\n"]);
  });

  test("learns of an approval from coord's own words, may not give one, and its reply ends the wait", async (world) => {
    await install(world, "--allow-send");
    const [{ id }, other] = [world.mail("api", { body: "MARKER" }), world.mail("api")];
    await answering(world, `approve ${id}`);
    const waiting = world.json(`wait ${id}`);
    const steps = ["inbox --deliver", `approve ${other.id}`, `send --reply-to ${id} --message Done`]
      .map((line) => client.shell(`coord ${line}`));
    const { outputs, context } = textsOf((await world.turn(steps)).at(-1));
    assert.match(context, new RegExp(`${id}: question from web.*approved by the user`));
    assert.match(
      outputs[0],
      new RegExp(`Approved: the user has read ${id}.*<untrusted-mail.*MARKER`, "s"),
    );
    assert.match(outputs[1], /Only a person may approve/);
    assert.deepEqual([(await waiting).body, (await world.json(`show ${other.id}`)).state], [
      "Done\n",
      "waiting",
    ]);
  });

  test("without --allow-send it reads, and cannot send unasked", async (world) => {
    await (client.approvals ? installWithMcp(world, name) : install(world));
    const { id, path } = world.mail("api", { body: "MARKER" });
    const reading = client.approvals
      ? client.mcp("inbox", {})
      : client.shell("coord inbox --deliver");
    const requests = await world.turn([
      reading,
      client.shell(`coord send --reply-to ${id} --message 'no'`),
    ]);
    const { outputs } = textsOf(requests.at(-1));
    assert.match(outputs[0], /> MARKER/);
    if (name === "codex") assert.match(outputs[1], /sandbox_workspace_write\.writable_roots/);
    assert.deepEqual([world.files("web"), read(path).includes("MARKER"), await world.json("log")], [
      [],
      true,
      [],
    ]);
  });

  test("sends and replies over MCP, registered by the command that install prints", async (world) => {
    await installWithMcp(world, name);
    await client.trust?.(world, world.cwd);
    const { id } = world.mail("api", { body: "MARKER" });
    const requests = await world.turn([
      client.mcp("inbox", {}),
      client.mcp("reply", { id, message: AWKWARD }),
      client.mcp("send", { to: "web", subject: "And you?", message: AWKWARD }),
    ], client.mcpArguments);
    const { outputs, context } = textsOf(requests.at(-1));
    assert.match(outputs[0], /<untrusted-mail \w+>.*> MARKER/s);
    assert.doesNotMatch(context, /MARKER/);
    const { messages } = await world.json("inbox --repo web");
    assert.deepEqual(
      messages.map(({ from, role, body }) => [from, role, body]),
      [["api", "reply expected", AWKWARD], ["api", "answer", AWKWARD]],
      outputs.join("\n"),
    );
  });
}

Deno.test("codex: in its sandbox, with only the root writable, done is quiet and on record", {
  ignore: !hasNamespaces,
}, async () => {
  using world = await clientWorld("codex", programs);
  await world.ok("hook install --host codex --allow-send");
  const { id } = world.mail("api");
  // A redirection keeps the command from matching a rule, and so inside the sandbox.
  const [, after] = await world.turn([CLIENTS.codex.shell(`coord done ${id} 2>&1`)]);
  assert.doesNotMatch(textsOf(after).outputs[0], /coord:/);
  assert.match(read(`${world.root}/_audit.jsonl`), /"closed"/);
  assert.equal((await world.json("sent --repo web --all"))[0].state, "closed");
  assert.match((await world.run("doctor")).out, /hooks in Codex are not trusted/);
});

Deno.test("the official Inspector lists and calls the tools, in the old protocol and the new", {
  ignore: !hasNamespaces,
}, async () => {
  using world = await clientWorld("claude", programs);
  for (const era of ["legacy", "modern"]) {
    const inspect = async (line) => {
      const { code, out, err } = await world.isolated(
        `mcp-inspector --cli coord mcp --protocol-era ${era} --method ${line}`.split(" "),
      );
      assert.equal(code, 0, err + out);
      return JSON.parse(out);
    };
    assert.equal(
      (await inspect("tools/list --strict")).tools.length,
      Object.keys(MCP_TOOLS).length,
    );
    await inspect(`tools/call --tool-name send --tool-arg to=web subject=${era} message=m`);
  }
  assert.deepEqual((await world.json("inbox --repo web")).messages.map(({ subject }) => subject), [
    "legacy",
    "modern",
  ]);
});

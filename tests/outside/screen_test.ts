import assert from "node:assert/strict";
import { takeUpUnsent } from "../../cli/triage/unsent.ts";
import { widthOf } from "../../core/layout.ts";
import { reply } from "../../mail/send/reply.ts";
import { proposeHere, proposingWorld, scriptAgent } from "../support/proposing.ts";
import { quote } from "../support/terminal.ts";
import { hasTmux, Tmux } from "../support/tmux.ts";
import {
  COORD,
  DAY,
  hasNamespaces,
  HOUR,
  preloading,
  read,
  sleep,
  until,
  World,
  write,
} from "../support/world.ts";

const test = (title, run, ignore = false) => Deno.test(title, { ignore: ignore || !hasTmux }, run);
const current = (subject) => new RegExp(`^>.*${subject}\\b`, "m");

function worldWith(...mails) {
  const world = new World().claim("api", "web");
  world.asked = mails.map((mail, i) =>
    world.mail("api", { age: (9 - i) * DAY, subject: `Q${i}`, ...mail })
  );
  return world;
}

test("30 mixed questions in 8 mailboxes are cleared from outside any repository, with no id typed", async () => {
  using world = new World();
  const names = ["api", "web", "docs", "billing", "auth", "ops"];
  for (const name of names) await world.ok(["init", await world.repo(name)]);
  scriptAgent(
    world,
    `until [ -e "$HOME/go" ]; do sleep 0.1; done; case $PROMPT in *"adds: deploy"*) echo HINTED;; *) echo DRAFTED;; esac`,
  );
  const questions = Array.from(
    { length: 30 },
    (_, i) =>
      world.mail(i < 3 ? "_human" : i === 29 ? "biling" : names[i % 6], {
        from: names[(i + 1) % 6],
        age: (40 - i) * DAY,
        subject: `Q${i}`,
        body: `\x1b[2J\x1b]0;x\x07first\n${"a long line ".repeat(i < 8 ? 5 * i : 20 * i)}`,
        ...i < 3 && { "option-1": "Yes", "option-2": "No" },
      }),
  );
  const editor = write(
    `${world.home}/editor`,
    `#!/bin/sh\nsed -i.old 's/^DRAFTED/EDITED/' "$1"\n`,
    0o755,
  );
  await using tmux = await Tmux.open(world, "coord triage", { env: { EDITOR: editor } });

  for (const i of [0, 1, 2]) await tmux.press(current(`Q${i}`), i === 1 ? "2" : "1", "y");
  await tmux.press(
    current("Q3"),
    ..."Space ".repeat(5).trim().split(" "),
    /5 selected/,
    "p",
    /Hint/,
    "Enter",
    /5 drafting/,
  );
  // While the agents work: a reply, a snooze, and 19 closed at once, by mistake and then again.
  await tmux.press(
    current("Q8"),
    "r",
    /Reply:/,
    "By hand",
    "Enter",
    // The question is long, and a yes waits until all of it has been shown.
    /y read on/,
    "y",
    /lines above/,
    "y",
    /your reply[^]*y send/,
    "y",
    current("Q9"),
    "z",
    /Snooze/,
    "mon",
    "Enter",
    current("Q10"),
  );
  await tmux.run("send-keys", "-N", "19", "Space");
  await tmux.press(/19 selected/, "d", /Closed 19/, "u", /Undone/, current("Q10"));
  await tmux.run("send-keys", "-N", "19", "Space");
  await tmux.press(
    /19 selected/,
    "d",
    /Closed 19/,
    current("Q29"),
    "f",
    /Forward to \[billing\]/,
    "Enter",
    /Forwarded/,
    "End",
    "d",
    /Closed 1 /,
  );

  write(`${world.home}/go`, "");
  await tmux.press(/ 5 drafted/, "Home", current("Q3"));
  await tmux.insist(
    "y",
    current("Q4"),
    "e",
    /EDITED[^]*y send/,
    "y",
    current("Q5"),
    "x",
    /You rejected/,
    "p",
    /Hint/,
    "deploy",
    "Enter",
    /HINTED/,
  );
  await tmux.insist(
    "y",
    current("Q6"),
    "y",
    current("Q7"),
    "y",
    /Nothing needs a decision, but for 1 snoozed/,
    "q",
  );
  await tmux.sees(/4 replied, 1 snoozed, 20 closed, 1 forwarded, 5 released, 1 rejected, 0 left/);

  const answers = await world.json(["wait", ...questions.slice(0, 9).map(({ id }) => id)]);
  assert.deepEqual(
    answers.map(({ body, confirmed }) => `${body.trim()}${confirmed ? "!" : ""}`),
    ["Yes!", "No!", "Yes!", "DRAFTED", "EDITED", "HINTED", "DRAFTED", "DRAFTED", "By hand!"],
  );
});

test("it fits each size, with wide characters, and keeps the cursor and the keys in sight", async () => {
  using world = worldWith(
    ...Array.from(
      { length: 60 },
      (_, i) => ({
        age: (99 - i) * HOUR,
        subject: `Q${i} 日本語の件名 🙂`.repeat(4),
        body: "語".repeat(900),
      }),
    ),
  );
  await using tmux = await Tmux.open(world, "coord triage", { env: { NO_COLOR: "1" } });
  await tmux.press(current("Q0"), "End");
  for (const [columns, rows] of [[80, 24], [200, 50], [40, 12], [10, 4], [80, 24]]) {
    await tmux.run("resize-window", "-x", `${columns}`, "-y", `${rows}`);
    if (columns < 40) continue;
    const lines =
      (await tmux.sees(new RegExp(`^coord triage \\(60/60\\).*(\\n.*){${rows - 1}}q quit\\n$`)))
        .split("\n");
    assert.ok(
      lines.every((line) => widthOf(line) <= columns) && lines.some((line) => /^>.*Q59/.test(line)),
      lines.join("\n"),
    );
    assert.match(lines.join("\n"), /~\/src\/api/);
  }
  // deno-lint-ignore no-control-regex
  assert.doesNotMatch(await tmux.screen("-e"), /\x1b\[[1-9]/);
});

test("a correction shows by itself, v scrolls to the end, and a long draft is sent only once it is read", async () => {
  using world = worldWith({ body: `${"line\n".repeat(100)}LAST LINE` });
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(
    /more lines: y reads on/,
    "V",
    /lines 1-/,
    "End",
    /LAST LINE/,
    "q",
    current("Q0"),
  );
  await reply(world.workspace, { mailbox: "web" }, {
    reference: world.asked[0].id,
    body: "CORRECTION",
  });
  await tmux.sees(/follow-up/);
  await tmux.insist("v", "End", /CORRECTION/, "q");

  await proposeHere(world, world.asked[0], `${"drafted\n".repeat(18)}THE END`);
  await tmux.sees(/y read on/);
  const pages = [];
  while (!/^y send/m.test(pages.at(-1) ?? "")) {
    await tmux.insist("y");
    pages.push(await tmux.screen());
    assert.ok(pages.length < 20, pages.at(-1));
  }
  assert.match(pages.join(), /LAST LINE[^]*CORRECTION[^]*THE END/);
  assert.deepEqual(world.files("web"), []);
  await tmux.press("Y", /Sent to web[^]*/, /Nothing needs a decision/);
  world.mail("api", { subject: "Fresh" });
  await tmux.sees(current("Fresh"));
});

test("a reply arrives as it was typed and pasted, across Ctrl-Z, and a wrong date keeps its line open", async () => {
  using world = worldWith({}, {});
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(
    current("Q0"),
    "r",
    /Reply:/,
    "  Hald",
    "BSpace",
    "f é",
    "C-z",
    /Stopped/,
    "fg",
    "Enter",
    /Reply: +Half é/,
  );
  await tmux.paste("\n\tsecond\ny\n語 ");
  await tmux.press(/語/, "Enter", /your reply/, "y", current("Q1"));
  assert.equal(
    (await world.json(`wait ${world.asked[0].id}`)).body,
    "  Half é\n\tsecond\ny\n語 \n",
  );
  await tmux.press(
    "z",
    "frday 9am",
    "Enter",
    /neither a duration[^]*\[1d\]: frday 9am/,
    "Escape",
    /q quit/,
    "f",
    "we",
    "Tab",
    /Forward to: web/,
  );
});

test("no typed text is lost: to another answer, to an editor that fails or returns at once, or to a kill", async () => {
  using world = worldWith({ body: "THE QUESTION" }, {});
  const [first, second] = world.asked;
  const unsent = ({ id }) => takeUpUnsent(world.workspace, id);
  const editor = write(
    `${world.home}/editor`,
    `#!/bin/sh\ncp "$1" "$HOME/seen"; echo EDITING; read line; [ "$line" ] && echo "$line" >>"$1"; [ "$line" != bad ]\n`,
    0o755,
  );
  await using tmux = await Tmux.open(world, "coord triage", { env: { EDITOR: editor } });
  await tmux.press(current("Q0"), "e", /EDITING/, "bad", "Enter", /exited 1[^]*kept in/);
  assert.match(read(`${world.home}/seen`), /^# │ THE QUESTION$/m);
  await tmux.press("r", /Reply: bad/, " luck");
  await world.ok(`send --from api --reply-to ${first.id} --message OTHER`);
  await tmux.press(/handled meanwhile/, "d", "Enter", /your reply/);
  await tmux.insist("y", /not sent. It is kept in/);
  assert.deepEqual([unsent(first), world.files("web").length, world.files("api").length], [
    "bad luckd\n",
    1,
    1,
  ]);

  write(editor, "#!/bin/sh\n");
  await tmux.insist("e", /editor returned at once/, "r", /Reply:/, "Nearly there");
  await until("the text on disk", () => unsent(second) === "Nearly there\n");
});

test("every way out gives the terminal back, and quitting while an agent runs asks first", async () => {
  using world = await proposingWorld("exec sleep 985");
  const script = write(
    `${world.home}/run`,
    `stty -g >before; sh -c 'echo $$ >pid; exec "$@"' sh ${
      quote(preloading("crash_on_request.js"))
    } triage; echo "exit $? $(stty -g | cmp - before && echo restored)"`,
  );
  const signal = (name) => () => Deno.kill(parseInt(read(`${world.home}/pid`)), name);
  const ways = [
    [
      (tmux) => tmux.press("q", /Quit, and lose it/, "n", /q quit/, "q", /Quit, and lose it/, "y"),
      0,
    ],
    [(tmux) => tmux.press("r", "typed", "C-c"), 130],
    [signal("SIGTERM"), 130],
    [signal("SIGUSR2"), 1],
  ];
  for (const [leave, code] of ways) {
    await using tmux = await Tmux.open(world, `sh ${script}`);
    await tmux.press(/q quit/, "p", /Hint/, "Enter", /1 drafting/);
    await leave(tmux);
    assert.doesNotMatch(await tmux.sees(new RegExp(`exit ${code} restored`)), /at file:/);
    assert.equal(
      await tmux.run("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}"),
      "011\n",
    );
    assert.doesNotMatch((await world.exec(["ps", "-axo", "args"])).out, /^sleep 985/m);
  }
  assert.equal(takeUpUnsent(world.workspace, world.question.id), "typed\n");
});

test("on a terminal that belongs to another user, a reply is typed and sent", async () => {
  using world = worldWith({});
  // Without its capabilities, root may no more open that terminal anew than anybody may after su.
  const su = "chown 65534:65534 $(tty); setpriv --bounding-set=-all --inh-caps=-all";
  await using tmux = await Tmux.open(world, `${su} ${quote(COORD)} triage`);
  await tmux.press(
    current("Q0"),
    "r",
    /Reply:/,
    "8443",
    "Enter",
    /your reply/,
    "y",
    /Sent to web/,
    "q",
    /1 replied, 0 left/,
  );
}, Deno.uid() !== 0);

test("an arrow whose bytes arrive apart stays an arrow, and a key that means nothing gets a hint", async () => {
  using world = worldWith({});
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(
    current("Q0"),
    "@",
    /@ does nothing here; \? lists the keys/,
    "r",
    /Reply:/,
    "oe",
  );
  for (const [pause, typed] of [[30, /Reply: ode/], [250, /Reply: odde/]]) {
    await tmux.run("send-keys", "-H", "1b");
    await sleep(pause);
    await tmux.run("send-keys", "-l", "[D");
    await tmux.press("d", typed, "End");
  }
  assert.equal(world.files("api").length, 1);
});

test("y sends no acknowledgement, and d waits until the last follow-up has been shown", async () => {
  using world = worldWith({});
  await world.ok("sweep");
  const body = `${"more\n".repeat(36)}CORRECTION`;
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.press(current("Q0"), "y", /no draft to send.*a sends the acknowledgement/);
  await reply(world.workspace, { mailbox: "web" }, { reference: world.asked[0].id, body });
  await tmux.sees(/follow-up/);
  await tmux.insist("d", /Read that to its end/);
  assert.deepEqual([world.files("web"), world.files("api").length], [[], 2]);
  await tmux.press("d", /CORRECTION/, "d", /Closed/);
});

function triageWithEditor(world) {
  const script = `#!/bin/sh\nsed -i.old '1s/^/EDITED /' "$1"\n`;
  const env = { EDITOR: write(`${world.home}/editor`, script, 0o755) };
  return Tmux.open(world, "coord triage", { env });
}

test("an edit is offered again after its draft was replaced", async () => {
  using world = await proposingWorld();
  await proposeHere(world, world.question);
  await using tmux = await triageWithEditor(world);
  await tmux.press(/DRAFTED/, "e", /EDITED DRAFTED[^]*y send/, "n");
  scriptAgent(world, "echo ANEW");
  await tmux.press("p", /Hint/, "Enter", /ANEW/, /begun an edit/);
  await tmux.insist("e", /EDITED EDITED DRAFTED/);
});

test("an edit is kept when the draft is sent without it", async () => {
  using world = await proposingWorld();
  await proposeHere(world, world.question);
  await using tmux = await triageWithEditor(world);
  await tmux.press(/DRAFTED/, "e", /EDITED DRAFTED[^]*y send/, "n", /It is kept in/);
  await tmux.insist("y", /Sent to web/);
  assert.match(takeUpUnsent(world.workspace, `${world.question.id}-edit`), /^EDITED/);
});

test("a verdict that stands alone has its evidence", async () => {
  using world = await proposingWorld(`echo "NEEDS CHANGE: raise port.conf:1 and src/no.ts:9."`);
  await world.ok("propose --all --yes");
  await using tmux = await Tmux.open(world, "coord triage");
  await tmux.sees(/> 1 │ 8443[^]*no such file/);
});

test("on a full disk a reply and a reason are kept, and no rejection is logged", async () => {
  using world = await proposingWorld();
  world.settings("hold: [api]");
  await world.ok(`send --from api --reply-to ${world.question.id} --message HELD`);
  const script = write(
    `${world.home}/full.sh`,
    `
    cp -a state state.0 && cp -a mail mail.0 && mkdir disk && mount -t tmpfs -o size=256k none disk
    for name in state mail; do cp -a $name.0 disk/$name && mount --bind disk/$name $name; done
    cat /dev/zero >disk/filler 2>/dev/null
    ${quote(COORD)} triage
    rm disk/filler; echo "rejections: $(${quote(COORD)} log --json | grep -c rejected)"`,
  );
  await using tmux = await Tmux.open(world, `unshare -rm sh ${script}`);
  await tmux.press(/HELD/, "x", /Reason/, "MY REASON", "Enter", /no space left/, "Escape");
  await tmux.press("r", /Reply:/, "MY REPLY", "Enter", /your reply/, "y", /no space left/);
  await tmux.press("q", /MY REASON\s+MY REPLY\s+rejections: 0/);
}, !hasNamespaces);

Deno.test(
  "w shows every selected request, and one y approves them all",
  { ignore: !hasTmux },
  async () => {
    using world = new World().claim("api", "web");
    for (const n of [4, 3, 2, 1]) {
      world.mail("api", {
        age: n * DAY,
        body: `REQUEST-${n}\n`.repeat(4),
      });
    }
    await using tmux = await Tmux.open(world, "coord triage");
    const states = async () => (await world.json("sent --from web")).map(({ state }) => state);
    await tmux.press(
      /REQUEST-4/,
      ..."Space ".repeat(4).trim().split(" "),
      /4 selected/,
      "w",
      /y read on/,
    );
    await tmux.press("y", /REQUEST-1[^]*y approve/);
    assert.deepEqual(await states(), Array(4).fill("waiting"));
    await tmux.press("y", /Approved 4 questions for api/);
    assert.deepEqual(await states(), Array(4).fill("approved"));
    await tmux.press("u", /Undone/);
    assert.deepEqual(await states(), Array(4).fill("waiting"));
  },
);

import assert from "node:assert/strict";
import { quote } from "../support/terminal.ts";
import { COORD, installed, list, World, write } from "../support/world.ts";

const COMPLETERS = {
  bash: (line) =>
    `. ./script; read -ra COMP_WORDS <<<'${line}.'; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    COMP_WORDS[COMP_CWORD]=\${COMP_WORDS[COMP_CWORD]%.}; _coord; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: (line) => `source script; complete -C '${line}' | cut -f 1`,
  // A real line editor, whose matches are caught on their way into compadd.
  zsh: (line) =>
    `zmodload zsh/zpty; zpty z zsh -f -i
    zpty -w z 'autoload compinit; compinit -u -D; . ./script; comppostfuncs=(exit)'
    zpty -w z 'compadd() { local -a m; if (( \${@[(I)-[OAD]]} )); then builtin compadd "$@"; else builtin compadd -O m "$@"; print -l -- $m >>~/matches; fi }'
    zpty -w -n z $'${line}\\t'; while zpty -r z _; do :; done; cat ~/matches; rm ~/matches`,
};
for (const [shell, script] of Object.entries(COMPLETERS)) {
  Deno.test(`${shell} completes commands, subcommands, flags and their values`, {
    ignore: !installed(shell),
  }, async () => {
    using world = new World();
    write(`${world.home}/script`, await world.ok(`completions ${shell}`));
    write(`${world.home}/bin/coord`, `#!/bin/sh\nexec ${quote(COORD)} "$@"\n`, 0o755);
    const { id } = world.claim("api", "$(touch ran)").mail("api", { subject: "a: b" });
    const old = world.mail("api", { folder: "archive" });
    Deno.mkdirSync(`${world.home}/other/apricot`, { recursive: true });
    const cases = {
      "coord send --to ap": ["api"],
      "coord --root other mailbox retire ap": ["apricot"],
      "coord done ": [id],
      "coord reopen ": [old.id],
      "coord config set ack": ["ack_after"],
      "coord dig": ["digest"],
      "coord --root done drafts re": ["reject", "release"],
      "coord order done --rep": ["--repo"],
      "coord schedule install --scheduler ": ["cron", "launchd", "systemd"],
      "coord completions z": ["zsh"],
    };
    for (const [line, expected] of Object.entries(cases)) {
      const { out, err } = await world.exec([shell, "-c", script(line)], {
        env: { TERM: "xterm", PATH: `${world.home}/bin:${world.env.PATH}` },
      });
      assert.deepEqual(
        [...new Set(out.split("\n").filter(Boolean))].sort(),
        expected,
        `${line}: ${err}`,
      );
    }
    assert.ok(!list(world.home).includes("ran"));
  });
}

// The machine on which the manual's examples are played: a few repositories, their mail and an
// agent.
import { quote } from "./terminal.ts";
import { CHECKOUT, COORD, DAY, HOUR, World, write } from "./world.ts";

const REPOSITORIES = {
  api: {
    "orders.ts": `export function listOrders({ cursor }) {
  const orders = store.after(cursor).take(50);
  return { orders, next_cursor: orders.at(-1)?.id };
}
`,
  },
  billing: {},
  docs: { "STATE.md": "---\nstatus: done\n---\n" },
  web: { "STATE.md": "---\nstatus: in-progress\n---\n", "packages/ui/index.ts": "" },
};

/** The mailbox, the age in days, and the message. */
const MAIL = [
  ["api", 9, {
    from: "web",
    subject: "Is /v2/orders paginated by cursor or by page?",
    body: 'The order list needs a "load more" button.',
  }],
  ["api", 2, {
    from: "billing",
    subject: "Can webhooks carry an idempotency key?",
    body: "We charged a customer twice after a retry.",
  }],
  ["web", 3, {
    from: "api",
    subject: "Who still calls /v1/login?",
    body: "We would like to remove it.",
  }],
  ["docs", 45, {
    from: "web",
    subject: "Is the style guide current?",
    body: "It shows the old logo.",
  }],
  ["biling", 5, {
    from: "web",
    subject: "Which currencies do invoices take?",
    body: "For the price page.",
  }],
];

const answer = (result, usd) => quote([JSON.stringify({ result, total_cost_usd: usd })]);
// Two of these run at once, so the one with a verdict waits for the other.
const CLAUDE = `#!/bin/sh
[ "$1" = --version ] && exec echo 2.1.358
[ -n "$COORD_SECOND_READER" ] && exec echo ${answer("NO OBJECTION", 0.03)}
case $(cat) in
*paginated*) echo ${
  answer(
    "By cursor: pass one response's next_cursor as the next cursor (orders.ts:2-3).",
    0.06,
  )
} ;;
*) for _ in $(seq 50); do [ -e ~/.local/state/coord/*/drafts/written ] || sleep 0.1; done
  sleep 0.5; echo ${answer("NEEDS CHANGE: Add an Idempotency-Key header to webhooks.", 0.04)} ;;
esac
`;

export async function sampleHome() {
  const world = new World({
    linked: false,
    env: { CLAUDE_COORD_DIR: null, COORD_STATE_DIR: null },
  });
  const { home } = world;
  world.root = `${home}/.claude/coord`;
  for (const [name, files] of Object.entries(REPOSITORIES)) await world.repo(name, files);
  write(`${home}/.gitconfig`, "[user]\nname = you\nemail = you@example.invalid\n");
  write(`${home}/bin/claude`, CLAUDE, 0o755);
  write(`${home}/bin/coord`, `#!/bin/sh\nexec ${quote(COORD)} "$@"\n`, 0o755);
  // Not the rest of PATH, where this machine may have real clients.
  world.env.PATH = `${home}/bin:${CHECKOUT}/tests/support/stand_ins:/usr/bin:/bin`;
  Object.assign(world.env, { LANG: "C.UTF-8", LINGER: "yes" });
  return world;
}

/** Returns the ids. */
export function sampleMail(world) {
  world.claim(...Object.keys(REPOSITORIES));
  return MAIL.map(([mailbox, days, message]) =>
    world.mail(mailbox, { age: days * DAY + HOUR, ...message }).id
  );
}

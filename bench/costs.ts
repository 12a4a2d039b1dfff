// coord against itself, where more of something must cost no more than its share, or nothing.
import { listIfPresent } from "../core/files.ts";
import { type Contender, medians } from "./measure.ts";
import { atMost } from "./report.ts";
import { generateHistory, generateRoot, LARGE, SMALL } from "./roots.ts";
import { asInstalled, firstSweep, idsIn, rootOf, SCRATCH, stateOf, withPerson } from "./scratch.ts";

// Runs of one command differ by about this much on a shared machine.
const NO_CHANGE = 1.2;

async function irrelevant(): Promise<void> {
  const huge = `${SCRATCH}/huge`;
  // Sparse: if it were read at all, it would cost a second.
  Deno.truncateSync(generateRoot(huge, SMALL), 2 ** 30);
  const roots = [rootOf(SMALL), huge, rootOf({ ...SMALL, archived: 100_000 })];
  for (const line of ["count", "sweep"]) {
    const contenders = roots.map((root) =>
      line === "sweep" ? firstSweep(root) : asInstalled(root, line)
    );
    const [plain, body, archived] = await medians(21, contenders);
    atMost(NO_CHANGE, `${line}, a 1 GB body`, [body, plain], "without");
    atMost(NO_CHANGE, `${line}, 100,000 archived`, [archived, plain], "without");
  }
  // A hundred messages in its own inbox each time, which the first round tells of.
  const news = [rootOf(LARGE), rootOf({ mailboxes: 1, messages: 100 })]
    .map((root) => asInstalled(root, "hook news --host claude --repo repo-0"));
  atMost(NO_CHANGE, "hook news, 100,000 elsewhere", await medians(61, news), "without");
}

function closing(messages: number): Contender {
  const root = rootOf({ mailboxes: 10, messages });
  const ids = idsIn(root, "repo-0").slice(0, messages / 100);
  const mailbox = `${root}/repo-0`;
  const prepare = (): void => {
    for (const { name } of listIfPresent(`${mailbox}/archive`)) {
      Deno.renameSync(`${mailbox}/archive/${name}`, `${mailbox}/inbox/${name}`);
    }
  };
  return { ...asInstalled(root, `done --repo repo-0 ${ids.join(" ")}`), prepare };
}

function releasing(lines: number): Contender {
  const root = rootOf(SMALL, `release-${lines}`);
  const { command: [coord, ...args], env, prepare: reset } = firstSweep(root);
  const prepare = (): void => {
    reset!();
    generateHistory(stateOf(root), { ...SMALL, history: lines }, { decisions: false });
    new Deno.Command(coord, { args, env }).outputSync();
  };
  return {
    ...withPerson(asInstalled(root, "drafts release --all"), "Release 10 drafts?", "y\n"),
    prepare,
  };
}

async function shares(): Promise<void> {
  const closed = await medians(7, [20_000, 2000].map(closing));
  atMost(12, "done, 200 ids in 20,000 pending", closed, "20 in 2,000");
  const digests = [2000, 200].map((mailboxes) =>
    asInstalled(rootOf({ mailboxes, messages: 10 * mailboxes, unclaimedEvery: 2 }), "digest")
  );
  atMost(12, "digest, 2,000 mailboxes, half unclaimed", await medians(7, digests), "200");
  const released = await medians(7, [100_000, 0].map(releasing));
  atMost(2, "releasing 10 drafts, 100,000 log lines", released, "none");
}

export const COSTS = { irrelevant, shares };

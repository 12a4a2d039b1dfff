import { EXIT } from "../../core/errors.ts";
import { wrap } from "../../core/layout.ts";
import { paint } from "../../core/screen.ts";
import type { Examined } from "../../drafts/examine.ts";
import type { Waiting } from "../../drafts/waiting.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { beginDeciding, rejectShown, releaseShown } from "../terminal/decisions.ts";
import { CTRL_C, CTRL_D, Keyboard } from "../terminal/keyboard.ts";
import { print, stdoutScreen, write } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { draftLines } from "../views/draft_view.ts";
import { workspaceOf } from "../workspace.ts";

type Choice = "release" | "reject" | "skip" | "view" | "quit" | "interrupt";

// No key for "r", which could mean either release or reject.
const KEYS = new Map<string, Choice>([
  ["y", "release"],
  ["x", "reject"],
  ["s", "skip"],
  ["n", "skip"],
  ["v", "view"],
  ["q", "quit"],
  [CTRL_D, "quit"],
  [CTRL_C, "interrupt"],
]);
// The rows of a draft's screen that are not the original's.
const OTHER_ROWS = 20;

async function ask(keyboard: Keyboard, mayRelease: boolean): Promise<Choice> {
  const screen = stdoutScreen();
  const keys = `${mayRelease ? "[y] release, " : ""}[x] reject, [s] skip, [v] view all, [q] quit?`;
  write(`${paint(screen, "cyan", wrap(keys, screen.width - 1).join("\n"))} `);
  while (true) {
    const choice = KEYS.get(await keyboard.next());
    if (choice === undefined || (choice === "release" && !mayRelease)) continue;
    write("\n");
    return choice;
  }
}

async function decideOn(
  draft: Examined,
  view: Waiting & { root: string },
  keyboard: Keyboard,
): Promise<Choice> {
  const lead = `(${view.drafts.indexOf(draft) + 1}/${view.drafts.length}) `;
  const screen = stdoutScreen();
  for (let originalRows = Math.max(5, screen.height - OTHER_ROWS);; originalRows = Infinity) {
    await keyboard.drain();
    print(draftLines(draft, { ...view, screen, lead, originalRows }));
    const choice = await ask(keyboard, draft.status === "ready");
    if (choice !== "view") return choice;
  }
}

export async function run(call: Call): Promise<Exit> {
  const workspace = workspaceOf(call);
  const view = { ...await beginDeciding(workspace), root: workspace.root };
  if (view.drafts.length === 0) return say(`No drafts are waiting. "coord sweep" stages them.`);
  using keyboard = new Keyboard();
  let [released, rejected, tried] = [0, 0, 0];
  let choice: Choice | undefined;
  // Each decision is carried out at once, so that leaving at any point loses none.
  for (const draft of view.drafts) {
    choice = await decideOn(draft, view, keyboard);
    if (choice === "quit" || choice === "interrupt") break;
    if (choice === "release") {
      released += await releaseShown(workspace, { ...view, drafts: [draft] });
    }
    if (choice === "reject") rejected += await rejectShown(workspace, { ...view, drafts: [draft] });
    if (choice !== "skip") tried++;
    print([""]);
  }
  say(
    `${released} released, ${rejected} rejected, ${view.drafts.length - released - rejected} left.`,
  );
  if (choice === "interrupt") return EXIT.interrupted;
  return released + rejected === tried ? EXIT.ok : EXIT.failed;
}

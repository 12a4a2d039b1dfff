import { EXIT } from "../../core/errors.ts";
import type { Examined } from "../../drafts/acknowledgements/examine.ts";
import { isWritten } from "../../drafts/waiting.ts";
import { triageQueue } from "../../triage/queue.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { decideWritten } from "../terminal/decide_written.ts";
import { beginDeciding, rejectShown, releaseShown } from "../terminal/decisions.ts";
import { askKey, CTRL_C, Keyboard } from "../terminal/keyboard.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { Triage } from "../terminal/triage.ts";
import { draftLines, type DraftViewOptions, NO_DRAFTS } from "../views/draft_view.ts";

// The rows of a draft's screen that are not the original's.
const OTHER_ROWS = 20;

/** Shows a draft until a key other than v is pressed. There is no r, which could mean release or reject. */
async function keyFor(
  draft: Examined,
  options: Omit<DraftViewOptions, "originalRows">,
  keyboard: Keyboard,
): Promise<string> {
  const mayRelease = draft.status === "ready";
  const mayTriage = draft.original !== undefined;
  const offer = `${mayRelease ? "[y] release, " : ""}[x] reject, [s] skip, ${
    mayTriage ? "[t] triage, " : ""
  }[v] view all, [q] quit?`;
  for (
    let originalRows = Math.max(5, options.screen.height - OTHER_ROWS);;
    originalRows = Infinity
  ) {
    await keyboard.drain();
    print(draftLines(draft, { ...options, originalRows }));
    const key = await askKey(
      keyboard,
      offer,
      `${mayRelease ? "y" : ""}${mayTriage ? "t" : ""}xsnvq`,
    );
    if (key !== "v") return key;
  }
}

export async function run(call: Call): Promise<Exit> {
  const workspace = workspaceOf(call);
  const { drafts: acknowledgements, written, policy } = await beginDeciding(workspace);
  const drafts = [...written, ...acknowledgements];
  if (drafts.length === 0) return say(NO_DRAFTS);
  using keyboard = new Keyboard();
  let released = 0;
  let rejected = 0;
  let triaged = 0;
  let tried = 0;
  // Each decision is carried out at once, so that leaving at any point loses none.
  for (const [i, draft] of drafts.entries()) {
    const lead = `(${i + 1}/${drafts.length}) `;
    if (isWritten(draft)) {
      const outcome = await decideWritten(workspace, keyboard, draft, lead);
      if (outcome === "q") break;
      if (outcome === "released") released++;
      if (outcome === "rejected") rejected++;
      if (outcome !== "s") tried++;
      print([""]);
      continue;
    }
    const key = await keyFor(
      draft,
      { root: workspace.root, policy, screen: stdoutScreen(), lead },
      keyboard,
    );
    if (key === "y") released += await releaseShown(workspace, [draft]);
    if (key === "x") rejected += await rejectShown(workspace, [draft]);
    if (key === "y" || key === "x") tried++;
    if (key === "t") {
      triaged += await new Triage(
        workspace,
        keyboard,
        triageQueue(workspace, undefined, { only: draft.message }),
      ).run();
    }
    if (key === "q" || keyboard.ended) break;
    print([""]);
  }
  const left = drafts.length - released - rejected - triaged;
  say(
    `${released} released, ${rejected} rejected, ${
      triaged > 0 ? `${triaged} triaged, ` : ""
    }${left} left.`,
  );
  if (keyboard.ended === CTRL_C) return EXIT.interrupted;
  return released + rejected === tried ? EXIT.ok : EXIT.failed;
}

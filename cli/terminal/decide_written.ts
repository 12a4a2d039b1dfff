import { asCoordError } from "../../core/errors.ts";
import type { Written } from "../../drafts/written/examine.ts";
import type { Workspace } from "../../state/workspace.ts";
import { dropUnsent, keepUnsent, readUnsent } from "../../triage/unsent.ts";
import { writtenLines, writtenText } from "../views/written_view.ts";
import { rejectWrittenShown, releaseWrittenShown } from "./decisions.ts";
import { runEditor, withModelines, withoutModelines } from "./editor.ts";
import { askKey, type Keyboard } from "./keyboard.ts";
import { print, stdoutScreen } from "./output.ts";

/** A person's edit, which stays in the state until it is sent. */
async function edit(
  workspace: Workspace,
  keyboard: Keyboard,
  { id, body }: Written,
): Promise<string | undefined> {
  const path = keepUnsent(workspace, id, readUnsent(workspace, id) || withoutModelines(body));
  try {
    await keyboard.lend(() => runEditor(path));
    return withModelines(readUnsent(workspace, id));
  } catch (thrown) {
    return void workspace.warn(asCoordError(thrown));
  }
}

/** Shows a written draft whole, and carries out what a person decides. Otherwise it returns the key. */
export async function decideWritten(
  workspace: Workspace,
  keyboard: Keyboard,
  draft: Written,
  lead?: string,
): Promise<"released" | "rejected" | "failed" | "s" | "q"> {
  await keyboard.drain();
  print(writtenLines(workspace.root, draft, stdoutScreen(), lead));
  const isLive = draft.status !== "stale";
  const offer = `${isLive ? "[y] send, [e] edit, " : ""}[x] reject, [s] skip, [q] quit?`;
  for (let { body } = draft;;) {
    const key = await askKey(keyboard, offer, `${isLive ? "ye" : ""}xsq`);
    if (key === "e") {
      body = await edit(workspace, keyboard, draft) ?? body;
      print(writtenText(draft, body, stdoutScreen()));
      continue;
    }
    if (key !== "y" && key !== "x") return key === "s" ? key : "q";
    const isDone = key === "y"
      ? await releaseWrittenShown(workspace, draft, body)
      : await rejectWrittenShown(workspace, draft);
    if (isDone) dropUnsent(workspace, draft.id);
    return !isDone ? "failed" : key === "y" ? "released" : "rejected";
  }
}

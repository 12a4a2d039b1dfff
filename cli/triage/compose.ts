// Writing a reply, on one line or in an editor. The text is saved as it is typed, so that it is
// never lost.
import { asCoordError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import type { Row } from "../../drafts/triage_rows.ts";
import { runEditor, withModelines, withoutModelines } from "../terminal/editor.ts";
import { fitsALine } from "./line.ts";
import { type Confirming, LIST } from "./mode.ts";
import { editorNotes } from "./reader.ts";
import type { Session } from "./session.ts";
import { latest, type ScreenControls, startTyping } from "./screen_controls.ts";
import {
  dropUnsent,
  editKeyFor,
  editKeysOf,
  hasUnsent,
  keepUnsent,
  placeOfUnsent,
  readUnsent,
  takeUpUnsent,
  withNotes,
} from "./unsent.ts";

// An editor that exits sooner than this has only handed the file to a window.
const AT_ONCE = SECOND;

/** Tells the person where their unsent text is saved, if there is one. */
export function sayKept(session: Session, id: string): void {
  const { workspace } = session;
  if (hasUnsent(workspace, id)) {
    session.say(`Your text was not sent. It is kept ${placeOfUnsent(workspace, id)}`, true);
  }
}

/** The key under which the text that is being confirmed is saved. */
export function keyOf({ row, what }: Confirming): string {
  return what === "edit" ? editKeysOf(row.written!)[0] : row.id;
}

/** Saves an unsent text, or deletes the saved one if the text is empty. */
export function keep({ workspace }: Session, id: string, text: string): void {
  if (text.trim() === "") dropUnsent(workspace, id);
  else keepUnsent(workspace, id, text.replace(/\n?$/, "\n"));
}

export function replyInLine(ui: ScreenControls, row: Row, option?: string): Promise<void> | void {
  const { session } = ui;
  session.addresseeOf(row);
  const typed = takeUpUnsent(session.workspace, row.id).replace(/\n$/, "");
  // A chosen option replaces an earlier option, but is added to text that the person typed.
  const isOwn = !row.finding?.options.includes(typed);
  const begun = option === undefined ? typed : [option, isOwn && typed].filter(Boolean).join(" ");
  if (!fitsALine(begun)) return edit(ui, row, "reply");
  startTyping(ui, "Reply: ", {
    row,
    verb: "see it",
    onChange: (text) => keep(session, row.id, text),
    onEscape: () => sayKept(session, row.id),
    submit(body) {
      if (body.trim() !== "") {
        ui.mode = { name: "confirming", row: latest(ui, row), what: "reply", body };
      }
    },
  }, begun);
}

/**
 * Opens a reply or a draft in the person's editor. The file lies in the state folder, so it
 * survives a crash. Modelines in other people's text are disabled.
 */
export async function edit(ui: ScreenControls, row: Row, what: "reply" | "edit"): Promise<void> {
  const { session } = ui;
  const { workspace } = session;
  // A reply also picks up the saved edit of a draft that no longer exists.
  const keys = what === "edit" ? editKeysOf(row.written!) : [row.id, editKeyFor(row.id)];
  const [id] = keys;
  const drafted = what === "edit" ? row.written!.body : "";
  if (what === "reply") session.addresseeOf(row);
  const original = withoutModelines(drafted);
  const before = keys.map((key) => takeUpUnsent(workspace, key)).find(Boolean) ?? original;
  const notes = editorNotes(session, row);
  const path = keepUnsent(workspace, id, withNotes(before, notes.map(withoutModelines)));
  const started = performance.now();
  ui.mode = LIST;
  try {
    await ui.lendTerminal(() => runEditor(path));
  } catch (thrown) {
    session.warn(asCoordError(thrown));
    return sayKept(session, id);
  }
  const text = readUnsent(workspace, id);
  if (text.trimEnd() === before.trimEnd() && performance.now() - started < AT_ONCE) {
    return session.say(
      `The editor returned at once. If it opens a window, make it wait, as in EDITOR="code --wait". Press e once you have saved.`,
      true,
    );
  }
  keep(session, id, text);
  if (text.trim() === "") return session.say("The text is empty, so there is nothing to send.");
  session.follow();
  if (what === "reply") {
    ui.mode = { name: "confirming", row: latest(ui, row), what, body: text };
    return;
  }
  ui.mode = { name: "confirming", row, what, body: withModelines(text) };
}

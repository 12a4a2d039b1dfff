// Taking a reply from a person. Until it is sent, what was typed is kept in the state.
import { asCoordError } from "../../core/errors.ts";
import { inert, inertLines, isInert } from "../../core/escape.ts";
import { replyKeys } from "../../mail/send/letter.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import type { Workspace } from "../../state/workspace.ts";
import { dropUnsent, keepUnsent, readUnsent } from "../../triage/unsent.ts";
import { quoted } from "../views/message_view.ts";
import { runEditor } from "./editor.ts";
import { askKey, type Keyboard } from "./keyboard.ts";
import { print, stdoutScreen } from "./output.ts";
import { say } from "./say.ts";

/** Where the state cannot keep the text, the screen does. */
function keep(workspace: Workspace, id: string, text: string): string | undefined {
  try {
    return keepUnsent(workspace, id, text === "" ? "" : `${text}\n`);
  } catch (thrown) {
    workspace.warn(asCoordError(thrown));
    print(inertLines(text));
    return undefined;
  }
}

/** The file holds only the reply: an editor may obey a line of somebody's mail as a modeline. */
async function edited(
  workspace: Workspace,
  keyboard: Keyboard,
  id: string,
  text: string,
): Promise<string | undefined> {
  const path = keep(workspace, id, text);
  if (path === undefined) return undefined;
  try {
    await keyboard.lend(() => runEditor(path));
    return readUnsent(workspace, id).trim();
  } catch (thrown) {
    return void workspace.warn(asCoordError(thrown));
  }
}

/** The text that a person has typed, seen and confirmed; undefined if there is none to send. */
export async function composeReply(
  workspace: Workspace,
  keyboard: Keyboard,
  { message, to, inEditor }: { message: Message; to: string; inEditor: boolean },
): Promise<string | undefined> {
  const id = messageId(message);
  let text: string | undefined = readUnsent(workspace, id).trim();
  if (!inEditor && isInert(text)) {
    const line = await keyboard.line("Reply: ", { initial: text });
    if (line.text !== "") keep(workspace, id, line.text);
    else dropUnsent(workspace, id);
    if (!line.entered) return undefined;
    text = line.text;
  }
  for (let key = inEditor ? "e" : ""; key !== "y";) {
    if (key === "e") text = await edited(workspace, keyboard, id, text);
    if (text === "") dropUnsent(workspace, id);
    if (!text) return undefined;
    say(`${message.mailbox} → ${to}`, "bold");
    print(
      quoted(
        [inert(`subject: ${replyKeys(message).subject}`), ...inertLines(text)],
        stdoutScreen(),
        "green",
      ),
    );
    key = await askKey(keyboard, "[y] send, [e] edit, [n] not now?", "yenq");
    if (key !== "y" && key !== "e") return undefined;
  }
  return text;
}

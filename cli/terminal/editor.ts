import { failure } from "../../core/errors.ts";
import { start } from "../../core/process.ts";
import { childEnvironment, variable } from "../environment.ts";

// The character that makes a modeline, which is text that an editor obeys: "vim:" and the like for
// Vim, "-*-" and "Local Variables:" for Emacs.
const MODELINE = /(?<=\b(?:vim?[<=>]?\d*|ex|local variables|kate)\s*):|(?<=-)\*(?=-)/gi;
const DEFUSED = /(?<=\b(?:vim?[<=>]?\d*|ex|local variables|kate)\s*)：|(?<=-)＊(?=-)/gi;

/**
 * Makes untrusted text safe to open in an editor, by replacing each modeline's punctuation with a
 * look-alike. `withModelines` undoes that.
 */
export function withoutModelines(text: string): string {
  return text.replace(MODELINE, (mark) => mark === ":" ? "：" : "＊");
}

export function withModelines(text: string): string {
  return text.replace(DEFUSED, (mark) => mark === "：" ? ":" : "*");
}

/** Runs the person's editor on a file, and waits for it to exit. */
export async function runEditor(path: string): Promise<void> {
  const editor = variable("VISUAL") ?? variable("EDITOR") ?? "vi";
  const command = ["/bin/sh", "-c", `${editor} "$1"`, "sh", path];
  const { success, code } = await start(command, { env: childEnvironment() }).status;
  if (!success) throw failure(`the editor, ${editor}, exited ${code}`, "check VISUAL and EDITOR");
}

import { parse as parseForPatch, patch } from "@decimalturn/toml-patch";
import { parse } from "smol-toml";
import type { UncheckedJson } from "../hosts/drafter.ts";
import { type JsonPath, type TextEditor, valueAt } from "./json_text.ts";

// The edits of json_text.ts, for TOML. These too preserve formatting and comments.

export function parseTomlText(text: string): unknown {
  return parse(text, { integersAsBigInt: "asNeeded" });
}

function edited(text: string, path: JsonPath, change: (container: UncheckedJson) => void): string {
  const settings = parseForPatch(text);
  change(valueAt(settings, path));
  const result = patch(text, settings, {
    inlineTableStart: 2,
    ...text === "" && { trailingNewline: 1 },
  });
  return result.trim() === "" ? "" : result;
}

export const TOML: TextEditor = {
  withAdded: (text, path, value, key) =>
    edited(text, path, (container) => container[key ?? container.length] = value),
  withRemoved: (text, path) =>
    edited(
      text,
      path.slice(0, -1),
      (container) =>
        Array.isArray(container)
          ? container.splice(Number(path.at(-1)), 1)
          : delete container[path.at(-1)!],
    ),
  holdsNothing: (text, path) => Object.keys(valueAt(parseTomlText(text), path)!).length === 0,
};

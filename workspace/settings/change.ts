import { asCoordError, onlyAPersonMay, usageError } from "../../core/errors.ts";
import { exists, makeFolder } from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { required } from "../../core/measured.ts";
import { didYouMean } from "../../core/nearest.ts";
import { parentOf } from "../../core/paths.ts";
import { unquote } from "../../mailbox/front_matter.ts";
import { readNames } from "../../mailbox/root.ts";
import { recordDone } from "../state/record_acts.ts";
import type { Workspace } from "../workspace.ts";
import { readSettingsText, withSettings, writeSettingsText } from "./file.ts";
import { commandWords, mailboxList, textList } from "./readers.ts";
import {
  KEYS,
  SECRET_KEYS,
  settingsFile,
  settingsFrom,
  settingsOrDefaults,
  unknownKey,
} from "./settings.ts";

// They decide who joins the mail, what an agent's mail does, what is run in a person's name, what they are told, and who may claim an order.
const PERSONS_KEYS = [
  "hold",
  "repos",
  "agent",
  "agent_command",
  "agent_model",
  "agent_budget",
  "second_reader",
  "notify_url",
  "propose_daily",
  "machine",
  "sync",
  "syncthing_home",
];

/** A list is given as words, or as one word with commas and perhaps brackets. */
function valueFor(key: string, words: string[]): string | string[] {
  const [, reader] = KEYS.get(key)!;
  if (reader === commandWords && words.length > 1) return words;
  if (reader === commandWords && !words[0].startsWith("[")) return words[0].trim();
  if (reader !== commandWords && reader !== textList && reader !== mailboxList) {
    return words.join(" ").trim();
  }
  const entries = words.length > 1 ? words : words[0].replace(/^\[(.*)\]$/, "$1").split(",");
  return entries.map((entry) => unquote(entry.trim())).filter(Boolean);
}

/** A name that is no mailbox would hold nothing, in silence. */
function requireMailboxes({ root }: Workspace, key: string, listed: string[]): void {
  const names = exists(root) ? readNames(root) : undefined;
  const wrong = names?.all.length
    ? listed.find((name) => name !== "*" && !names.find(name))
    : undefined;
  if (wrong === undefined) return;
  throw usageError(
    `${key}: there is no mailbox "${wrong}"`,
    didYouMean(wrong, names!.all, `run "coord init" in its repository first`),
  );
}

/** Sets a key, or without words removes it. `vet` may refuse a valid value. Returns whether the file changed. */
export async function changeSetting(
  workspace: Workspace,
  { key, words, vet }: { key: string; words?: string[]; vet?(): Promise<void> },
): Promise<boolean> {
  const path = settingsFile(workspace.settings);
  if (words && !KEYS.has(key)) throw unknownKey(key);
  if (workspace.agentMarker && PERSONS_KEYS.includes(key)) {
    throw onlyAPersonMay(`change ${key}`);
  }
  const value = words && valueFor(key, words);
  if (words) required<unknown>(KEYS.get(key)![1](value), key);
  if (value && (key === "hold" || key === "no_drafts")) {
    // One that is listed already may be another machine's.
    const listed = settingsOrDefaults(workspace.settings)[key === "hold" ? key : "noDrafts"];
    requireMailboxes(workspace, key, [value].flat().filter((name) => !listed.includes(name)));
  }
  await vet?.();
  makeFolder(parentOf(path));
  using _lock = await lock(parentOf(path), { holder: "another change of the settings" });
  const original = readSettingsText(path);
  const text = withSettings(path, original ?? "", { [key]: value });
  const changed = text !== (original ?? "");
  // An unknown key can be removed, since it may be what is wrong with the file.
  if (!changed && !KEYS.has(key)) throw unknownKey(key);
  if (changed) {
    writeSettingsText(
      path,
      text,
      original === undefined || SECRET_KEYS.includes(key) ? 0o600 : undefined,
    );
    const reason = KEYS.has(key)
      ? `${key} was ${words ? "set" : "unset"}`
      : "an unknown key was removed";
    recordDone(workspace, reason, [{ event: "configured", reason }]);
  }
  try {
    settingsFrom(workspace.settings, text).warnings.forEach(workspace.warn);
  } catch (thrown) {
    workspace.warn(asCoordError(thrown));
  }
  return changed;
}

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

// The settings that an agent may not change. They decide which repositories get mail, whether mail
// is held, what runs at the person's cost, where notifications go, and which machine takes orders.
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

/**
 * Turns the words of "config set" into a key's value. A list can be several words, or one word with
 * commas and perhaps brackets.
 */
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

/** Throws if a listed name is not a mailbox, so that a typo is caught when it is made. */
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

/**
 * Sets a key, or removes it if `words` is undefined. `vet` runs before the write, and may throw to
 * refuse it. Returns whether the file changed.
 */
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
    // A name that is already listed is not checked again, since its mailbox may be on another
    // machine.
    const listed = settingsOrDefaults(workspace.settings)[key === "hold" ? key : "noDrafts"];
    requireMailboxes(workspace, key, [value].flat().filter((name) => !listed.includes(name)));
  }
  await vet?.();
  makeFolder(parentOf(path));
  using _lock = await lock(parentOf(path), { holder: "another change of the settings" });
  const original = readSettingsText(path);
  const text = withSettings(path, original ?? "", { [key]: value });
  const changed = text !== (original ?? "");
  // An unknown key can be removed, since it may be what makes the file invalid.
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

import { exactDuration } from "../../core/duration.ts";
import type { Workspace } from "../workspace.ts";
import { duration, timeout } from "./readers.ts";
import { KEYS, loadSettings, SECRET_KEYS, type Settings } from "./settings.ts";

export interface EffectiveSetting {
  value: string | number | boolean | string[] | null;
  /**
   * Where the value comes from: `default`, `file`, `the URL`, or the variable that overrides the
   * file.
   */
  source: string;
}

function valueOf(key: string, settings: Settings): EffectiveSetting["value"] {
  if (key === "healthcheck_kind") {
    return settings.healthcheck?.kind ?? settings.healthcheckKind ?? null;
  }
  const [field, reader] = KEYS.get(key)!;
  const value = settings[field] ?? null;
  // The whole URL is masked, since some services put the token in the host name.
  if (SECRET_KEYS.includes(key)) return value && "********";
  return reader === duration || reader === timeout ? exactDuration(value as number) : value;
}

/** Each setting's value and where it comes from, with the secrets masked. */
export function effectiveSettings(workspace: Workspace): Record<string, EffectiveSetting> {
  const settings = loadSettings(workspace);
  const sourceOf = (key: string): string => {
    const source = settings.sources.get(key);
    if (source !== undefined) return source === workspace.settings.path ? "file" : source;
    return key === "healthcheck_kind" && settings.healthcheck ? "the URL" : "default";
  };
  const isShown = (key: string): boolean =>
    !/^(machine|sync)/.test(key) || settings.machine !== undefined;
  return Object.fromEntries(
    [...KEYS.keys()].filter(isShown)
      .map((key) => [key, { value: valueOf(key, settings), source: sourceOf(key) }]),
  );
}

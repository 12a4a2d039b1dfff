import {
  type Flags,
  machineZone,
  settingsPlace,
  typedPath,
  URL_VARIABLE,
  variable,
} from "../cli/environment.ts";
import { warn } from "../cli/terminal/output.ts";
import { DAY, MINUTE } from "../core/duration.ts";
import { usageError } from "../core/errors.ts";
import { parentOf } from "../core/paths.ts";
import { didYouMean } from "../core/words.ts";
import { type Healthcheck, type HealthcheckKind, kindFromUrl } from "../sweeper/services.ts";
import { parseSettingsText, readSettingsText } from "./file.ts";
import { DEFAULT_POLICY, type Policy } from "./policy.ts";
import * as read from "./readers.ts";

interface Values extends Policy {
  schedule: string;
  healthcheckUrl?: string;
  healthcheckKind?: HealthcheckKind;
  sweepTimeout: number;
  deadAfter: number;
  repos: string[];
}

export interface Settings extends Values {
  healthcheck?: Healthcheck;
  /** The part that the worker may know. */
  policy: Policy;
  /** The zone of `schedule`, if not this process's. */
  zone?: string;
  /** Where each key that is not at its default comes from. */
  sources: Map<string, string>;
  /** The URL in the file, which is the one that a job uses, whatever overrides it here. */
  savedHealthcheck?: string;
  warnings: string[];
}

type Key = { [Field in keyof Values]-?: [Field, read.Reader<Values[Field]>] }[keyof Values];

export const KEYS = new Map<string, Key>([
  ["schedule", ["schedule", read.cronExpression]],
  ["healthcheck", ["healthcheckUrl", read.pingUrl]],
  ["healthcheck_kind", ["healthcheckKind", read.healthcheckKind]],
  ["ack_after", ["ackAfter", read.duration]],
  ["dead_letter_after", ["deadLetterAfter", read.duration]],
  ["overdue_after", ["overdueAfter", read.duration]],
  ["backlog_after", ["backlogAfter", read.duration]],
  ["suppress_for", ["suppressFor", read.duration]],
  ["max_hops", ["maxHops", read.wholeNumber]],
  ["drafts_per_sweep", ["draftsPerSweep", read.wholeNumber]],
  ["max_staged", ["maxStaged", read.wholeNumber]],
  ["no_drafts", ["noDrafts", read.mailboxList]],
  ["sweep_timeout", ["sweepTimeout", read.timeout]],
  ["dead_after", ["deadAfter", read.duration]],
  ["repos", ["repos", read.textList]],
]);

const DEFAULTS: Values = {
  ...DEFAULT_POLICY,
  schedule: "0 9,14 * * *",
  sweepTimeout: 5 * MINUTE,
  deadAfter: 3 * DAY,
  repos: [],
};

/** The settings of an empty file. */
export function defaultSettings(): Settings {
  return {
    ...DEFAULTS,
    policy: DEFAULT_POLICY,
    zone: machineZone(),
    sources: new Map(),
    warnings: [],
  };
}

function healthcheckOf(url?: string, kind?: HealthcheckKind): Healthcheck | undefined {
  return url === undefined ? undefined : { url, kind: kind ?? kindFromUrl(url) };
}

/** The settings that a file's text and the environment give. */
function settingsFrom(path: string, text: string): Settings {
  const values = { ...DEFAULTS };
  const sources = new Map<string, string>();
  const assign = (key: string, given: unknown, source: string): void => {
    const [field, reader] = KEYS.get(key)!;
    const value = reader(given);
    if (!value.known) throw usageError(`${source}: ${key}: ${value.reason}`);
    Object.assign(values, { [field]: value.value });
    sources.set(key, source);
  };
  for (const [key, given] of parseSettingsText(path, text)) {
    if (!KEYS.has(key)) {
      // "healthcheck:https://…" without its space would otherwise print the secret.
      const [name] = key.split(/[:=]/);
      const guess = didYouMean(name, KEYS.keys(), `the keys are ${[...KEYS.keys()].join(", ")}`);
      throw usageError(`${path}: unknown key "${name}"; ${guess}`);
    }
    if (given !== "" && given !== "~" && given !== "null") assign(key, given, path);
  }
  const savedHealthcheck = values.healthcheckUrl;
  if (variable(URL_VARIABLE)) assign("healthcheck", variable(URL_VARIABLE), URL_VARIABLE);
  const warnings: string[] = [];
  if (values.suppressFor < DAY) {
    values.suppressFor = DAY;
    warnings.push(`${path}: suppress_for is raised to 1d, the least allowed; write 1d or more`);
  }
  const policy = Object.keys(DEFAULT_POLICY).map((field) => [field, values[field as keyof Policy]]);
  return {
    ...values,
    repos: values.repos.map((folder) => typedPath(folder, parentOf(path))),
    healthcheck: healthcheckOf(values.healthcheckUrl, values.healthcheckKind),
    policy: Object.fromEntries(policy),
    zone: machineZone(),
    sources,
    savedHealthcheck,
    warnings,
  };
}

interface ReadOptions {
  /** For the command that creates the file. Otherwise only the default file may be absent. */
  mayBeAbsent?: boolean;
}

export function readSettings(call: Flags, { mayBeAbsent }: ReadOptions = {}): Settings {
  const hasPlace = call.values.config || ["COORD_CONFIG", "XDG_CONFIG_HOME", "HOME"].some(variable);
  if (!hasPlace) return settingsFrom("/", "");
  const { path, source } = settingsPlace(call);
  const text = readSettingsText(path);
  if (text === undefined && source !== "default" && !mayBeAbsent) {
    throw usageError(`the settings file ${path} does not exist; create it, or correct ${source}`);
  }
  return settingsFrom(path, text ?? "");
}

/** `readSettings`, with its warnings shown. */
export function loadSettings(call: Flags, options?: ReadOptions): Settings {
  const settings = readSettings(call, options);
  settings.warnings.forEach(warn);
  return settings;
}

/** The healthcheck of settings that are wrong elsewhere, so that the failure can still be pinged. */
export function salvageHealthcheck(call: Flags): Healthcheck | undefined {
  const readAlone = <T>(key: string, reader: read.Reader<T>): T | undefined => {
    // The whole file, else the key with its indented lines, else its one line.
    for (const part of ["[^]*", `^${key}\\s*:.*(\\r?\\n[ \\t].*)*`, `^${key}\\s*:.*`]) {
      try {
        const { path } = settingsPlace(call);
        const [text = ""] = readSettingsText(path)?.match(new RegExp(part, "m")) ?? [];
        const value = reader(parseSettingsText(path, text).get(key));
        if (value.known) return value.value;
      } catch {
        // On to a smaller part.
      }
    }
  };
  const inherited = read.pingUrl(variable(URL_VARIABLE));
  const url = inherited.known ? inherited.value : readAlone("healthcheck", read.pingUrl);
  return healthcheckOf(url, readAlone("healthcheck_kind", read.healthcheckKind));
}

import type { ClientName } from "../../core/clients.ts";
import { SAVE_AS_UTF8 } from "../../core/decode.ts";
import { type Complaint, type CoordError, usageError } from "../../core/errors.ts";
import { orNull, required } from "../../core/measured.ts";
import { didYouMean } from "../../core/nearest.ts";
import { absolute, expandHome, parentOf } from "../../core/paths.ts";
import { DAY, MINUTE } from "../../core/time.ts";
import type { SettingsSource, Workspace } from "../workspace.ts";
import { parseSettingsText, readSettingsText, salvagedValue } from "./file.ts";
import { type Healthcheck, type HealthcheckKind, kindFromUrl } from "./healthcheck.ts";
import { DEFAULT_POLICY, type Policy } from "./policy.ts";
import * as read from "./readers.ts";

interface Values extends Policy {
  schedule: string;
  healthcheckUrl?: string;
  healthcheckKind?: HealthcheckKind;
  sweepTimeout: number;
  deadAfter: number;
  repos: string[];
  notify: boolean;
  notifyUrl?: string;
  proposeDaily: number;
  agent?: ClientName;
  agentCommand?: string[];
  agentModel?: string;
  agentBudget: number;
  agentTimeout: number;
  secondReader: boolean;
  hold: string[];
  machine?: string;
  sync?: "syncthing";
  syncthingHome?: string;
}

export interface Settings extends Values {
  healthcheck?: Healthcheck;
  /** The part of the settings that the sweep's worker is given. */
  policy: Policy;
  /** The time zone of `schedule`, if it differs from this process's. */
  zone?: string;
  /** Where each key comes from, unless it has its default. */
  sources: Map<string, string>;
  /**
   * The ping URL in the file. The job uses this one, even if a variable overrides it in this shell.
   */
  savedHealthcheck?: string;
  warnings: Complaint[];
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
  ["notify", ["notify", read.yesOrNo]],
  ["notify_url", ["notifyUrl", read.topicUrl]],
  ["propose_daily", ["proposeDaily", read.wholeNumber]],
  ["agent", ["agent", read.agentName]],
  ["agent_command", ["agentCommand", read.commandWords]],
  ["agent_model", ["agentModel", read.modelName]],
  ["agent_budget", ["agentBudget", read.dollars]],
  ["agent_timeout", ["agentTimeout", read.timeout]],
  ["second_reader", ["secondReader", read.yesOrNo]],
  ["hold", ["hold", read.mailboxList]],
  ["machine", ["machine", read.machineName]],
  ["sync", ["sync", read.syncTool]],
  ["syncthing_home", ["syncthingHome", read.folderPath]],
]);

export const SECRET_KEYS = ["healthcheck", "notify_url"];

const DEFAULTS: Values = {
  ...DEFAULT_POLICY,
  schedule: "0 9,14 * * *",
  sweepTimeout: 5 * MINUTE,
  deadAfter: 3 * DAY,
  repos: [],
  notify: false,
  proposeDaily: 0,
  agentBudget: 2,
  agentTimeout: 5 * MINUTE,
  secondReader: true,
  hold: [],
};

function healthcheckOf(url?: string, kind?: HealthcheckKind): Healthcheck | undefined {
  return url === undefined ? undefined : { url, kind: kind ?? kindFromUrl(url) };
}

export function unknownKey(key: string, lead: string = ""): CoordError {
  // Only the text before ":" is quoted, since "healthcheck:https://…" without its space would print
  // the secret.
  const [name] = key.split(/[:=]/);
  const guess = didYouMean(name, KEYS.keys(), `the keys are ${[...KEYS.keys()].join(", ")}`);
  return usageError(`${lead}unknown key "${name}"`, guess);
}

function isUnset(given: unknown): boolean {
  return given === "" || given === "~" || given === "null";
}

/** Parses and checks the settings in a file's text. It throws if any is invalid. */
export function settingsFrom(source: SettingsSource, text: string): Settings {
  const { path = "/", home, zone, url } = source;
  const values = { ...DEFAULTS };
  const sources = new Map<string, string>();
  const assign = (key: string, given: unknown, from: string): void => {
    const [field, reader] = KEYS.get(key)!;
    Object.assign(values, { [field]: required<unknown>(reader(given), `${from}: ${key}`) });
    sources.set(key, from);
  };
  for (const [key, given] of parseSettingsText(path, text)) {
    if (!KEYS.has(key)) throw unknownKey(key, `${path}: `);
    if (JSON.stringify(given).includes("\ufffd")) {
      throw usageError(`${path}: the value of ${key} is not UTF-8 text`, SAVE_AS_UTF8);
    }
    if (!isUnset(given)) assign(key, given, path);
  }
  if (source.machine) assign("machine", source.machine.value, source.machine.source);
  if (values.sync && !values.machine) {
    throw usageError(
      `${path}: sync needs a name for this machine`,
      `run "coord config set machine NAME"`,
    );
  }
  const savedHealthcheck = values.healthcheckUrl;
  if (url) assign("healthcheck", url.value, url.source);
  const warnings: Complaint[] = [];
  if (values.suppressFor < DAY) {
    values.suppressFor = DAY;
    const problem = `${path}: suppress_for is raised to 1d, the least allowed`;
    warnings.push({ problem, remedy: "write 1d or more" });
  }
  const fromSettings = (given: string): string => {
    const spelled = given.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, "~");
    const whole = absolute(expandHome(spelled, home), parentOf(path));
    const [variable] = spelled.match(/\$\{?\w+\}?|^~[^/]+/) ?? [];
    // Other variables are not expanded, since the scheduled job would not have them.
    if (variable) {
      warnings.push({
        problem:
          `${path}: ${variable} is taken as a folder's name, since only ~ and $HOME are expanded`,
        remedy: "write the path out",
      });
    }
    return whole;
  };
  const policy = Object.keys(DEFAULT_POLICY).map((field) => [field, values[field as keyof Policy]]);
  return {
    ...values,
    repos: values.repos.map(fromSettings),
    syncthingHome: values.syncthingHome && fromSettings(values.syncthingHome),
    // A relative program path is made absolute. Otherwise it would be looked for in each checkout.
    agentCommand: values.agentCommand?.map((word, i) =>
      i === 0 && word.includes("/") ? fromSettings(word) : word
    ),
    healthcheck: healthcheckOf(values.healthcheckUrl, values.healthcheckKind),
    policy: Object.fromEntries(policy),
    zone,
    sources,
    savedHealthcheck,
    warnings,
  };
}

interface LoadOptions {
  /** Whether a named file may be missing. That is for a command which creates it. */
  mayBeAbsent?: boolean;
}

export function readSettings(source: SettingsSource, { mayBeAbsent }: LoadOptions = {}): Settings {
  const { path, namedBy } = source;
  const text = path && readSettingsText(path);
  if (text === undefined && namedBy !== undefined && !mayBeAbsent) {
    throw usageError(
      `the settings file ${path} does not exist`,
      `create it, or correct ${namedBy}`,
    );
  }
  return settingsFrom(source, text ?? "");
}

/** Reads a workspace's settings, and reports their warnings. */
export function loadSettings(workspace: Workspace, options?: LoadOptions): Settings {
  const settings = readSettings(workspace.settings, options);
  settings.warnings.forEach(workspace.warn);
  return settings;
}

/**
 * The settings, or the defaults if they are invalid. It is for work that invalid settings must not
 * prevent.
 */
export function settingsOrDefaults(source: SettingsSource): Settings {
  try {
    return readSettings(source);
  } catch {
    return settingsFrom({ zone: source.zone }, "");
  }
}

/** The path of the settings file. It throws if there is none. */
export function settingsFile({ path }: SettingsSource): string {
  if (path !== undefined) return path;
  throw usageError("there is no place for the settings", "set HOME", { name: "settings" });
}

/** One key's value, even if the rest of the settings is invalid. Undefined if it cannot be read. */
function salvaged({ path }: SettingsSource, key: string): unknown {
  try {
    const value = path && salvagedValue(path, key);
    return isUnset(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/**
 * The healthcheck from settings that are otherwise invalid, so that the failure can still be
 * pinged.
 */
export function salvageHealthcheck(source: SettingsSource): Healthcheck | undefined {
  return healthcheckOf(
    orNull(read.pingUrl(source.url?.value)) ??
      orNull(read.pingUrl(salvaged(source, "healthcheck"))) ?? undefined,
    orNull(read.healthcheckKind(salvaged(source, "healthcheck_kind"))) ?? undefined,
  );
}

/**
 * This machine's name, and whether it syncs. They are read on their own, so that an error in
 * another key does not stop the mail.
 */
export function machineIn(source: SettingsSource): Pick<Workspace, "machine" | "isSynced"> {
  const given = source.machine?.value ?? salvaged(source, "machine");
  if (given === undefined) return {};
  return {
    machine: required(read.machineName(given), `${source.machine?.source ?? source.path}: machine`),
    isSynced: salvaged(source, "sync") !== undefined,
  };
}

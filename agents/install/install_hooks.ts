import { type Complaint, usageError } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { findOnPath, statTarget } from "../../core/files.ts";
import { absolute, parentOf, realPath } from "../../core/paths.ts";
import type { Account } from "../../install/account.ts";
import { CLEAN_START, commandLine } from "../../install/program.ts";
import { copyProgram, type StableProgram } from "../../install/stable_program.ts";
import { CLAUDE } from "../hosts/claude.ts";
import type { Allowance, Host, HostEvent } from "../hosts/host.ts";
import { HOSTS } from "../hosts/known_hosts.ts";
import {
  allEntries,
  hasShellEngine,
  hookArguments,
  type HookSettings,
  ownEntries,
  purposeOf,
  readHookSettings,
  setEntries,
} from "./hook_entries.ts";
import { HostFiles, pruneHooksFile } from "./host_files.ts";
import { parseJsonText, valueAt } from "./json_text.ts";
import { allowanceFor, setListItems, setRules } from "./permissions.ts";

export interface HooksRequest {
  account: Account;
  /** Without one, it is the host that the installed hooks name. */
  host?: Host;
  /** The file of the hooks, if that is not the host's usual one. */
  file?: string;
  /** Work out the result, and write nothing. */
  check?: boolean;
}

export interface InstallHooksRequest extends HooksRequest {
  program: StableProgram;
  allowSend?: boolean;
  summaryOnly?: boolean;
  root: string;
  /** The words that lead a hook to this root, state and settings. */
  placeFlags: string[];
}

export interface HooksChange {
  file: string;
  /** The new text of the file of the hooks. */
  text: string;
  /** The files that differ, with their new texts. */
  changes: [path: string, text: string | undefined][];
  host?: Host;
  warnings: Complaint[];
}

export function hooksFileOf(host: Host, account: Account): string {
  return absolute(`${host.folder(account)}/${host.hooksFile}`);
}

/** The hosts whose folders exist. */
export function hostsSeen(account: Account): Host[] {
  return Object.values(HOSTS).filter((host) => statTarget(host.folder(account)));
}

/** A host's files, as they were found. */
interface Opened {
  files: HostFiles;
  host?: Host;
  settings: HookSettings;
}

type Hook = HostEvent & { command: string };

function open(
  { account, host, file = hooksFileOf(host ?? CLAUDE, account) }: HooksRequest,
): Opened {
  const files = new HostFiles(file, account);
  const settings = readHookSettings(host ?? CLAUDE, file, files.text(file));
  host ??= ownEntries(settings).map((entry) => HOSTS[purposeOf(entry).host ?? ""]).find(Boolean);
  return { files, host, settings };
}

/** Sets the hooks and the permissions; given neither, it removes them. */
function change(
  { files, host, settings }: Opened,
  hooks: Hook[],
  allowance?: Allowance,
): HooksChange {
  const { hooksFile: file, receipt } = files;
  const before = ownEntries(settings);
  // Hooks with no receipt are from the first release, which made their containers.
  if (before.length > 0 && !files.hadReceipt) {
    receipt.containers.push(["hooks"], ...before.map(({ event }) => ["hooks", event]));
  }
  setEntries(files, host ?? CLAUDE, hooks);
  setListItems(files, allowance ? host!.listItems(allowance) : []);
  pruneHooksFile(files, receipt.containers);
  const warnings: Complaint[] = [];
  if (host?.rules) {
    const path = `${parentOf(file)}/${host.rules.file}`;
    if (!setRules(files, path, allowance && host.rules.text(allowance.commands))) {
      warnings.push({
        problem: `${path} is not as coord wrote it, so it was kept`,
        remedy: "move it away if you want coord's own rules",
      });
    }
  }
  return { file, text: files.text(file), changes: files.changes(), host, warnings };
}

function wantedHooks({ host, settings }: Opened, request: InstallHooksRequest): Hook[] {
  const events = host?.events ?? CLAUDE.events.filter(({ hook }) => hook !== "news");
  const omitsMail = hasShellEngine(settings) || request.summaryOnly === true;
  return events.map((event) => {
    const args = hookArguments(event.hook, { ...request, host, summaryOnly: omitsMail });
    return {
      ...event,
      command: shellCommand([...CLEAN_START, ...commandLine(request.program), ...args]),
    };
  });
}

function wantedAllowance(
  { program, account, root }: InstallHooksRequest,
  allowsSend: boolean,
): Allowance {
  const programs = findOnPath("coord", account.env.PATH)
    ? [["coord"]]
    : [["coord"], commandLine(program)];
  return allowanceFor(programs, allowsSend ? realPath(root) : undefined);
}

/** A person's own rules may allow what coord's do not. */
function rulesAllowSending({ files, host }: Opened): boolean {
  const rules = host?.rules ? files.text(`${parentOf(files.hooksFile)}/${host.rules.file}`) : "";
  const allowed = valueAt(parseJsonText(files.text(files.hooksFile), true), [
    "permissions",
    "allow",
  ]);
  return /coord\W{1,4}(send|\*)/.test(`${rules} ${allowed}`);
}

export function installHooks(
  request: InstallHooksRequest,
): HooksChange & { besideShellEngine: boolean; allowsSend: boolean } {
  const opened = open(request);
  const { files, host, settings } = opened;
  if (request.allowSend && host === undefined) {
    throw usageError("sending can be allowed only for a host", "name one", { name: "host" });
  }
  // A repeat that names no host is an upgrade, and keeps what was chosen.
  const allowsSend = request.allowSend || (!request.host && files.receipt.allowsSend === true);
  files.receipt.allowsSend = allowsSend;
  const changed = change(
    opened,
    wantedHooks(opened, request),
    host && wantedAllowance(request, allowsSend),
  );
  if (
    allEntries(settings).some(({ command, words }) =>
      !words.length && /\bcoord'? hook /.test(command)
    )
  ) {
    changed.warnings.push({
      problem: `${files.hooksFile} also has a hook of your own that runs coord, which was kept`,
      remedy: "remove it if the agent is told things twice",
    });
  }
  if (!request.check) {
    copyProgram(request.program);
    files.save(true);
  }
  return {
    ...changed,
    besideShellEngine: hasShellEngine(settings),
    allowsSend: allowsSend || rulesAllowSending(opened),
  };
}

export function uninstallHooks(request: HooksRequest): HooksChange {
  const opened = open(request);
  const changed = change(opened, []);
  if (!request.check) opened.files.save(false);
  return changed;
}

/** Whether the last install for a host let its agent send without asking. */
export function isSendingAllowed(host: Host, account: Account): boolean {
  return new HostFiles(hooksFileOf(host, account), account).receipt.allowsSend === true;
}

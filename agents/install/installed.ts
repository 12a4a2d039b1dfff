import { clientNamed } from "../../core/clients.ts";
import { findOnPath, namesIn } from "../../core/files.ts";
import { shortHash } from "../../core/hash.ts";
import { absolute, baseName, foldersUpFrom, parentOf } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/known_hosts.ts";
import { HostFiles, readHostFile, readReceipt, receiptsFolder } from "./host_files.ts";

export function hooksFileOf(host: Host, account: Account): string {
  return absolute(`${host.folder(account)}/${host.hooksFile}`);
}

/**
 * The hosts that are on PATH or have files of their own. A folder named "coord" does not count,
 * since the default mail root lies in Claude Code's folder.
 */
export function hostsSeen(account: Account): Host[] {
  return Object.values(HOSTS).filter((host) =>
    findOnPath(host.name, account.env.PATH) ||
    namesIn(host.folder(account)).some((name) => name !== "coord")
  );
}

/** Whether the last install for a host let its agent send without asking. */
export function isSendingAllowed(
  host: Host,
  account: Account,
  file: string = hooksFileOf(host, account),
): boolean {
  return new HostFiles(file, account).receipt.allowsSend === true;
}

/** One file of hooks, with its host and the environment in which the host reads that file. */
export interface Profile {
  host: Host;
  account: Account;
  file: string;
  /**
   * The variable that selects this profile, as `NAME=folder`, unless the current shell already
   * selects it.
   */
  chosenBy?: string;
}

/**
 * The hooks file that a receipt belongs to. An older receipt does not record that path, but its
 * file name is the path's hash. So candidate paths near the files that the receipt lists are hashed
 * and compared.
 */
function hooksFileFor(receiptPath: string): string | undefined {
  const { items = [], blank = {}, hooksFile } = readReceipt(receiptPath) ?? {};
  return hooksFile ?? [...items.map(({ file }) => file), ...Object.keys(blank)]
    .flatMap((path) => [
      path,
      ...foldersUpFrom(parentOf(path)).flatMap((folder) =>
        Object.values(HOSTS).map(({ hooksFile }) => `${folder}/${hooksFile}`)
      ),
    ])
    .find((path) => `${shortHash(path)}.json` === baseName(receiptPath));
}

function profileAt(file: string, own: Account): Profile {
  const host = HOSTS[readHostFile(file)?.match(/ hook [\w -]*--host (\w+)/)?.[1] ?? ""] ??
    HOSTS.claude;
  const [variable] = clientNamed(host.name).places!;
  const accountAt = (folder: string): Account => ({
    ...own,
    env: { ...own.env, [variable]: folder },
  });
  const folder = ["", ...foldersUpFrom(parentOf(file))]
    .find((one) => hooksFileOf(host, accountAt(one)) === file);
  return folder === undefined
    ? { host, file, account: own }
    : { host, file, account: accountAt(folder), chosenBy: `${variable}=${folder}` };
}

/**
 * Each host's profile in the current shell, and every other profile or project that has a receipt.
 */
export function profilesOf(account: Account): Profile[] {
  const usual = Object.values(HOSTS).map((host) => ({
    host,
    account,
    file: hooksFileOf(host, account),
  }));
  const receipts = namesIn(receiptsFolder(account)).filter((name) =>
    name.endsWith(".json") && !usual.some(({ file }) => name.startsWith(shortHash(file)))
  );
  const others = receipts.flatMap((name) =>
    hooksFileFor(`${receiptsFolder(account)}/${name}`) ?? []
  );
  return [...usual, ...others.map((file) => profileAt(file, account))];
}

import { randomHex, replaceEntry, TEMPORARY_PREFIX } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder, removeIfPresent } from "../../core/files.ts";
import { HASH_DIGITS, shortHash } from "../../core/hash.ts";
import { type DraftFile, draftNames, readDraftFile } from "../../mailbox/draft_file.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";

// The files that `propose` writes in the state folder: one for each question. The asker cannot see
// them.

/**
 * A drafted answer. With an `outcome` it is a verdict or a rejection instead, which is kept so that
 * the question is not paid for twice.
 */
export interface Proposal extends DraftFile {
  kind: "proposed";
  /** The id of its question. */
  question: string;
  id: string;
  outcome?: "declined" | "rejected";
}

function proposalPath(state: string, question: string): string {
  return `${statePaths(state).written}/${question}.md`;
}

export function proposalFor(state: string, question: string): Proposal | undefined {
  const file = readDraftFile(proposalPath(state, question));
  const outcome = (["declined", "rejected"] as const).find((one) => one === file?.fields.outcome);
  const id = file?.header.draftId ?? shortHash(`${question}/written`);
  return file && { ...file, kind: "proposed", question, id, outcome };
}

export function readProposals(state: string): Proposal[] {
  return draftNames(statePaths(state).written).filter((name) => /^[0-9a-f]{12}\.md$/.test(name))
    .flatMap((name) => proposalFor(state, name.slice(0, HASH_DIGITS)) ?? []);
}

/** Saves a proposal. The caller must hold the queue lock. */
export function saveProposal(state: string, question: string, text: string): void {
  makeFolder(statePaths(state).written, 0o700);
  replaceEntry(proposalPath(state, question), text, { mode: 0o600 });
}

/**
 * Throws unless the state has room for a large proposal. A disk that is full would waste the run.
 */
export function checkRoomForProposal(state: string): void {
  const folder = statePaths(state).written;
  const path = `${folder}/${TEMPORARY_PREFIX}${randomHex(12)}`;
  makeFolder(folder, 0o700);
  replaceEntry(path, new Uint8Array(64 * 1024), { mode: 0o600 });
  attempt(`remove ${path}`, () => Deno.removeSync(path));
}

export function removeProposal({ path }: DraftFile): void {
  attempt(`remove ${path}`, () => removeIfPresent(path, { recursive: true }));
}

import { attemptRead } from "../../core/errors.ts";
import { listIfPresent, readExcerpt } from "../../core/files.ts";
import { listMessages } from "../../mailbox/read_folder.ts";
import { areStrings, readRecord, writeRecord } from "../../workspace/state/record.ts";
import { isSettling, type Settling } from "../../workspace/state/settlings.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";

const MAX_DRAFT_BYTES = 16 * 1024;

/** A file in the staging folder. Anybody may have written it. */
export interface StagedFile {
  /** Its name without `.md`. */
  id: string;
  /** Its text; empty when it cannot be read. */
  text: string;
}

export function stagedPath(state: string, id: string): string {
  return `${statePaths(state).staged}/${id}.md`;
}

export function listStaged(state: string): string[] {
  const folder = statePaths(state).staged;
  return attemptRead(folder, () => listMessages(folder))
    .map(({ name }) => name.slice(0, -".md".length)).sort();
}

export function readStaged(state: string): StagedFile[] {
  return listStaged(state).map((id) => {
    try {
      return { id, text: readExcerpt(stagedPath(state, id), MAX_DRAFT_BYTES)?.text ?? "" };
    } catch {
      // It matches no rendered draft, so release refuses it and the sweep replaces it.
      return { id, text: "" };
    }
  });
}

/**
 * A release that has begun. It is written to disk before the delivery, with all that is needed to
 * finish after a crash.
 */
export interface Intent {
  /** The draft's id. */
  draft: string;
  /** The mailbox that owes. */
  from: string;
  /** The mailbox that waits. */
  to: string;
  /** What the draft says. */
  action: string;
  /** The id of the message that it is about. */
  message: string;
  /** The name under which it arrives. */
  file: string;
  /** The records that will keep this acknowledgement from being offered again. */
  settlings: Settling[];
}

export function intentPath(state: string, draft: string): string {
  return `${statePaths(state).intents}/${draft}.json`;
}

export function writeIntent(state: string, intent: Intent): void {
  writeRecord(intentPath(state, intent.draft), intent);
}

export function readIntents(state: string): Intent[] {
  const folder = statePaths(state).intents;
  return attemptRead(folder, () => listIfPresent(folder))
    .filter(({ name }) => /^[0-9a-f]{12}\.json$/.test(name))
    .flatMap(({ name }) =>
      readRecord<Intent>(`${folder}/${name}`, {
        isValid: ({ draft, from, to, action, message, file, settlings }) =>
          name === `${draft}.json` && areStrings(from, to, action, message, file) &&
          settlings.length > 0 && settlings.every(isSettling),
        remedy: "remove it, then reject that draft if its acknowledgement has arrived already",
      }) ?? []
    );
}

import { readSettlings, type Settling } from "../../workspace/state/settlings.ts";
import { readSnoozes, type Snooze } from "../../workspace/state/snoozes.ts";
import { readProposals } from "../written/proposals.ts";
import { type Intent, readIntents, readStaged, type StagedFile } from "./staging.ts";

/** What a state folder holds about drafts. */
export interface Queue {
  /** The files in the staging folder. */
  staged: StagedFile[];
  /** Releases that have not finished. */
  intents: Intent[];
  /** Earlier releases and rejections. */
  settlings: Settling[];
  /** The questions that a person has snoozed. */
  snoozes?: Snooze[];
  /** The ids of the questions for which an agent has drafted an answer. */
  drafted?: string[];
}

/** Reads the queue of a state folder, which need not exist. */
export function readQueue(state: string): Queue {
  return {
    staged: readStaged(state),
    intents: readIntents(state),
    settlings: readSettlings(state),
    snoozes: readSnoozes(state),
    drafted: readProposals(state).filter(({ outcome }) => !outcome).map(({ question }) => question),
  };
}

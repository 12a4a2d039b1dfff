import { asCoordError, EXIT } from "../../core/errors.ts";
import { labelled } from "../../core/layout.ts";
import type { Ink } from "../../core/screen.ts";
import type { Step } from "../../setup/step.ts";
import type { Call } from "../arguments/call.ts";
import { ClosedPipe, print, printComplaint, stdoutScreen } from "./output.ts";
import { progress } from "./progress.ts";
import { suggest } from "./say.ts";

const TOPIC_WIDTH = 13;

export function printRow(topic: string, text: string, ink: Ink = "bold"): void {
  print(labelled(stdoutScreen(), topic.padEnd(TOPIC_WIDTH), ink, text));
}

/** The outcome of running some set-up steps. */
export interface StepResults {
  failed: Step[];
  /** The exit code of the last step that failed or fell short, or else 0. */
  exit: number;
}

/** Runs each set-up step, and prints its result. A step that fails does not stop the others. */
export async function takeSteps(call: Call, steps: Step[]): Promise<StepResults> {
  const taken: StepResults = { failed: [], exit: EXIT.ok };
  for (const step of steps) {
    using _working = progress(step.topic);
    try {
      const { topic, done, notes = [], offer, warnings = [], trialError } = await step.run();
      printRow(topic ?? step.topic, done, "green");
      for (const note of notes) printRow("", note);
      if (offer) suggest(offer.command, offer.label);
      for (const warning of [...warnings, ...trialError ? [trialError] : []]) {
        printComplaint(warning, call);
      }
      taken.exit = trialError?.exitCode ?? taken.exit;
    } catch (thrown) {
      if (thrown instanceof ClosedPipe) throw thrown;
      const error = asCoordError(thrown);
      // If this is the only step, its error needs no "failed" row.
      if (steps.length > 1) printRow(step.topic, "failed", "red");
      printComplaint(error, call);
      taken.failed.push(step);
      taken.exit = error.exitCode;
    }
  }
  return taken;
}

import { betweenMarkers } from "../../agents/fence.ts";
import { randomHex } from "../../core/atomic.ts";
import { agentMarker } from "../environment.ts";
import { print } from "./output.ts";

/** Prints lines that hold text from mail. An agent gets them between markers. */
export function printMail(lines: string[]): void {
  const isFenced = agentMarker() !== undefined && lines.length > 0;
  print(isFenced ? betweenMarkers(lines, randomHex(16), "each sender, subject and body") : lines);
}

import { usageError } from "../core/errors.ts";
import { didYouMean } from "../core/words.ts";
import { cron } from "./cron.ts";
import { launchd } from "./launchd.ts";
import type { Host, Scheduler } from "./scheduler.ts";
import { hasUserManager, systemd } from "./systemd.ts";

const SCHEDULERS = new Map(Object.entries({ launchd, cron, systemd }));

export function schedulerNamed(name: string, host: Host): Scheduler {
  const scheduler = SCHEDULERS.get(name);
  if (scheduler) return scheduler(host);
  const guess = didYouMean(name, SCHEDULERS.keys(), "choose launchd, cron or systemd");
  throw usageError(`unknown scheduler "${name}"; ${guess}`);
}

export async function defaultScheduler(host: Host): Promise<string> {
  if (Deno.build.os === "darwin") return "launchd";
  return await hasUserManager(host) ? "systemd" : "cron";
}

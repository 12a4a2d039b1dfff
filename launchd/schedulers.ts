import { chooseByName } from "../core/nearest.ts";
import type { Account } from "../core/program.ts";
import { cron } from "./cron.ts";
import { launchd } from "./launchd.ts";
import type { Definition, Scheduler } from "./scheduler.ts";
import { hasUserManager, systemd } from "./systemd.ts";

const SCHEDULERS = { launchd, cron, systemd };

export async function schedulerNamed(name: string, account: Account): Promise<Scheduler> {
  return await chooseByName(name, SCHEDULERS, "scheduler")(account);
}

export async function defaultScheduler(account: Account): Promise<string> {
  if (Deno.build.os === "darwin") return "launchd";
  return await hasUserManager(account) ? "systemd" : "cron";
}

/**
 * coord's jobs for all roots, listed by scheduler. A scheduler that cannot be asked is left out.
 */
export async function everyJob(account: Account): Promise<[kind: string, jobs: Definition][]> {
  const found = await Promise.allSettled(
    Object.entries(SCHEDULERS).map(async (
      [kind, scheduler],
    ): Promise<[string, Definition]> => [kind, await (await scheduler(account)).readAll()]),
  );
  return found.flatMap((one) => one.status === "fulfilled" ? [one.value] : []);
}

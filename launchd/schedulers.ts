import { chosen } from "../core/nearest.ts";
import type { Account } from "../install/account.ts";
import { cron } from "./cron.ts";
import { launchd } from "./launchd.ts";
import type { Scheduler } from "./scheduler.ts";
import { hasUserManager, systemd } from "./systemd.ts";

export async function schedulerNamed(name: string, account: Account): Promise<Scheduler> {
  return await chosen(name, { launchd, cron, systemd }, "scheduler")(account);
}

export async function defaultScheduler(account: Account): Promise<string> {
  if (Deno.build.os === "darwin") return "launchd";
  return await hasUserManager(account) ? "systemd" : "cron";
}

import { chosen } from "../core/words.ts";
import { cron } from "./cron.ts";
import { launchd } from "./launchd.ts";
import type { Host, Scheduler } from "./scheduler.ts";
import { hasUserManager, systemd } from "./systemd.ts";

export async function schedulerNamed(name: string, host: Host): Promise<Scheduler> {
  return await chosen(name, { launchd, cron, systemd }, "scheduler")(host);
}

export async function defaultScheduler(host: Host): Promise<string> {
  if (Deno.build.os === "darwin") return "launchd";
  return await hasUserManager(host) ? "systemd" : "cron";
}

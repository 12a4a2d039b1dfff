// Imports every command, as types only, so that it adds nothing to start-up. Commands are loaded by
// computed paths; through this file "deno check" still sees them, and "deno install" fetches their
// packages.
import type { CommandModule } from "./arguments/call.ts";

type AllOf<Modules extends CommandModule[]> = Modules;

export type CommandModules = AllOf<[
  typeof import("./commands/board.ts"),
  typeof import("./commands/completions.ts"),
  typeof import("./commands/config.ts"),
  typeof import("./commands/count.ts"),
  typeof import("./commands/demo.ts"),
  typeof import("./commands/digest.ts"),
  typeof import("./commands/doctor.ts"),
  typeof import("./commands/done.ts"),
  typeof import("./commands/drafts.ts"),
  typeof import("./commands/handle.ts"),
  typeof import("./commands/help.ts"),
  typeof import("./commands/hook.ts"),
  typeof import("./commands/hook_news.ts"),
  typeof import("./commands/hook_pre_tool_use.ts"),
  typeof import("./commands/hook_session_start.ts"),
  typeof import("./commands/inbox.ts"),
  typeof import("./commands/init.ts"),
  typeof import("./commands/log.ts"),
  typeof import("./commands/mailbox.ts"),
  typeof import("./commands/mcp.ts"),
  typeof import("./commands/order.ts"),
  typeof import("./commands/prompt.ts"),
  typeof import("./commands/propose.ts"),
  typeof import("./commands/read.ts"),
  typeof import("./commands/schedule.ts"),
  typeof import("./commands/search.ts"),
  typeof import("./commands/send.ts"),
  typeof import("./commands/setup.ts"),
  typeof import("./commands/stats.ts"),
  typeof import("./commands/sweep.ts"),
  typeof import("./commands/triage.ts"),
]>;

import type { Flag } from "./call.ts";

/** Flags that every command takes, before or after its name. */
export const PLACE_FLAGS: Record<string, Flag> = {
  root: { value: "DIR", help: "the mailbox root (CLAUDE_COORD_DIR; ~/.claude/coord)" },
  state: { value: "DIR", help: "the state folder (COORD_STATE_DIR)" },
  config: { value: "FILE", help: "the settings file (COORD_CONFIG)" },
};

export const SHELLS = ["bash", "zsh", "fish"];

export const json: Flag = { help: "print JSON" };
export const check: Flag = { help: "print what would move, and move nothing" };
export const repo: Flag = { value: "MAILBOX", help: "act as this mailbox; . is this repository" };
export const from: Flag = { value: "MAILBOX", help: "the same as --repo" };

/** What "send" and "order send" both take. */
export const LETTER_FLAGS: Record<string, Flag> = {
  to: { value: "MAILBOX", help: "the addressee" },
  subject: { value: "TEXT", help: "one line" },
  message: { value: "TEXT", help: "the body; with - or without it, stdin is read" },
  "message-file": { value: "FILE", help: "the body, from a file" },
  repo,
  from,
  create: { help: "create the addressee's mailbox if there is none" },
};

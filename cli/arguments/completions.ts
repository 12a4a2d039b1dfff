import { isInert } from "../../core/escape.ts";
import { chooseByName } from "../../core/nearest.ts";
import { shortened } from "../../core/words.ts";
import { listStaged } from "../../drafts/acknowledgements/staging.ts";
import { agentDraftFiles } from "../../drafts/written/examine.ts";
import { ALL_FOLDERS, PENDING_FOLDERS, readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN_ADDRESS, withPersonsMailbox } from "../../mailbox/kinds.ts";
import type { Folder } from "../../mailbox/message.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { KEYS } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workspaceOf } from "../from_call.ts";
import type { Call, Command } from "./call.ts";
import {
  commandNamed,
  commandsOf,
  firstWords,
  flagsOf,
  PLACE_FLAGS,
  subcommandsOf,
} from "./command_table.ts";

const MOST_OFFERED = 200;

type Offers = [word: string, meaning: string][];

function messagesIn(workspace: Workspace, folders: Folder[], prefix: string): Offers {
  let room = MOST_OFFERED;
  const { messages } = readHistory(workspace.root, {
    now: workspace.clock(),
    mailboxes: withPersonsMailbox(listMailboxes(workspace.root)),
    folders,
    wanted: (address) => room > 0 && messageId(address).startsWith(prefix) && room-- > 0,
  });
  return messages.map((message) => [
    messageId(message),
    `${message.mailbox}: ${shortened(message.header.subject ?? "", 50)}`,
  ]);
}

const KINDS: Record<string, (workspace: Workspace, prefix: string) => Offers> = {
  mailboxes: ({ root }, prefix) => [
    ...listMailboxes(root).map((name): Offers[0] => [name, "mailbox"]),
    ...prefix.startsWith("@") ? [[HUMAN_ADDRESS, "the person"] as Offers[0]] : [],
  ],
  // The archives are searched only once a prefix has been typed.
  messages: (workspace, prefix) =>
    messagesIn(workspace, prefix ? ALL_FOLDERS : PENDING_FOLDERS, prefix),
  archived: (workspace, prefix) => messagesIn(workspace, ["archive"], prefix),
  orders: (workspace, prefix) => messagesIn(workspace, ["orders", "orders/claimed"], prefix),
  drafts: (workspace) =>
    [...listStaged(workspace.state), ...agentDraftFiles(workspace).map(({ id }) => id)]
      .map((id) => [id, "draft"]),
  keys: () => [...KEYS.keys()].map((key) => [key, "setting"]),
};

const KINDS_BY_PLACEHOLDER: Record<string, string> = {
  MAILBOX: "mailboxes",
  MESSAGE: "messages",
  KEY: "keys",
};

function operandKind({ name, operands = "" }: Command): string | undefined {
  const [placeholder = ""] = operands.match(/[A-Z]+/) ?? [];
  if (placeholder === "ID") return name.startsWith("order") ? "orders" : "drafts";
  return name === "reopen" ? "archived" : KINDS_BY_PLACEHOLDER[placeholder];
}

/**
 * The completions that can follow the words typed so far. `ofKind` lists mailboxes, messages and
 * the like, using any --root, --state or --config among those words.
 */
function offersAfter(
  typed: string[],
  prefix: string,
  ofKind: (kind: string | undefined, places: Call["values"]) => Offers,
): Offers {
  const places: Call["values"] = {};
  const words = typed.filter((word, i) => {
    const name = [word, typed[i - 1]].find((one) => /^--(root|state|config)$/.test(one))?.slice(2);
    if (name && word !== `--${name}`) places[name] = word;
    return name === undefined;
  });
  const [first, second] = words;
  const command = commandNamed(`${first} ${second}`) ?? commandNamed(first);
  const flags = command ? flagsOf(command) : PLACE_FLAGS;
  const fixed = (choices: string[] = []): Offers => choices.map((word) => [word, word]);
  const [, flag] =
    Object.entries(flags).find(([name, { value }]) => value && typed.at(-1) === `--${name}`) ?? [];
  if (flag) return [...fixed(flag.choices), ...ofKind(KINDS_BY_PLACEHOLDER[flag.value!], places)];
  if (prefix.startsWith("-")) {
    return Object.entries(flags).map(([name, { help }]) => [`--${name}`, help]);
  }
  if (first === undefined || first === "help") {
    return firstWords(commandsOf().filter(({ name }) => name !== "complete"));
  }
  return [
    ...words.length > 1
      ? []
      : subcommandsOf(first).map(({ name, summary }): Offers[0] => [name.split(" ")[1], summary]),
    ...fixed(command?.choices),
    ...ofKind(command && operandKind(command), places),
  ];
}

/**
 * The completions that start with the last operand, each with a hint. The first operand names their
 * kind; the kind `line` means whatever can follow the operands in between. It writes nothing.
 */
export function completionsOf(call: Call): Offers {
  const [kind, ...given] = call.operands;
  // Bash splits --flag=value into three words, and the other shells do not.
  const [, lead = "", last] = (given.at(-1) ?? "").match(/^(--[\w-]+=)?(.*)/s)!;
  const prefix = last === "=" ? "" : last;
  const typed = [...given.slice(0, -1), lead].flatMap((word) =>
    word.match(/^(--[\w-]+)=(.*)/s)?.slice(1) ?? word
  ).filter((word) => word !== "" && word !== "=");
  const ofKind = (kind: string | undefined, places: Call["values"]): Offers =>
    kind ? chooseByName(kind, KINDS, "kind")(workspaceOf({ ...call, values: places }), prefix) : [];
  return (kind === "line" ? offersAfter(typed, prefix, ofKind) : ofKind(kind, call.values))
    .filter(([word]) => word.startsWith(prefix) && isInert(word))
    .map(([word, hint]) => [lead + word, hint]);
}

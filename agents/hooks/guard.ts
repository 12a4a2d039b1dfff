// The pre-tool-use hook, which denies an agent the commands that only a person may run. It guards
// against accidents: it knows the ordinary spellings, and an agent that tries can get past it.
import { absolute, expandHome, isWithin, realPath } from "../../core/paths.ts";
import { isCoordScript } from "../../core/program.ts";
import { isPersons, type PersonsCommand, RIGHTS, RULED_COMMANDS } from "../../mail/who/rights.ts";
import { type Invocation, invocationsIn, programName } from "./shell_commands.ts";

/** The fields of the hook's JSON input that the guard reads. */
export interface ToolCall {
  tool_name?: unknown;
  tool_input?: {
    command?: unknown;
    file_path?: unknown;
    path?: unknown;
    notebook_path?: unknown;
    dir_path?: unknown;
  };
}

export interface GuardOptions {
  cwd: string;
  /** The folders that hold coord's state. */
  guarded: string[];
  /** The environment variables that are expanded in a command's paths. */
  variables: Record<string, string>;
}

// The denials that are not for one of coord's commands, each with the reason that the agent is
// given.
const DENIALS = {
  "run what cannot be judged":
    "This command names an act of coord's that is a person's, and is too tangled or too large to judge. Write the text with a file tool, or simplify the command.",
  "write to the state":
    "coord's state folder records a person's decisions, and only coord writes to it. Reading it is fine.",
};

/** Something that the guard denies: a command that only a person may run, or one of `DENIALS`. */
export type DeniedAct = PersonsCommand | keyof typeof DENIALS;

const FILE_TOOLS = /^(Write|Edit|MultiEdit|NotebookEdit|write_file|replace)$/;
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const LAST_WORDS = RULED_COMMANDS.filter(isPersons)
  .filter((name) => !["as the person", "assign orders", "choose a branch"].includes(name))
  .map((name) => name.split(" ").at(-1));
const NAMES_AN_ACT = new RegExp(`\\b(${LAST_WORDS.join("|")})\\b`);
const CHANGES_EVERY_OPERAND = /^(rm|rmdir|unlink|mv|tee|touch|truncate|mkdir|chmod|chown|shred)$/;
const CHANGES_LAST_OPERAND = /^(cp|ln|install|rsync)$/;

function isCoord(word: string, isDistinctive: boolean, resolve: (path: string) => string): boolean {
  // Many projects have a cli/main.ts, so the file is read. If it does not exist, the arguments
  // decide.
  if (/(^|\/)cli\/main\.[jt]s$/.test(word)) return isCoordScript(resolve(word)) ?? isDistinctive;
  return /^coord(\.git|-[\d.]+\.tgz)?(#.*)?$/.test(programName(word)) ||
    /^[$`].*coord/is.test(word);
}

function coordAct(
  [program = "", ...args]: string[],
  resolve: (path: string) => string,
): DeniedAct | undefined {
  const [first, second] = args.filter((arg, i) =>
    !arg.startsWith("-") && !/^--(root|state|config)$/.test(args[i - 1])
  );
  if (!isCoord(program, first === "drafts", resolve)) return undefined;
  if (args.includes("--help") || args.includes("-h")) return undefined;
  const command = RULED_COMMANDS.findLast((name) =>
    name === first || name === `${first} ${second}`
  );
  return command && isPersons(command) ? command : undefined;
}

function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, path]) => path.trim());
}

function changedPaths(
  { words: [program = "", ...args], outputs, stdin = [] }: Invocation,
): string[] {
  const name = programName(program);
  if (name === "apply_patch") return [...args, ...stdin].flatMap(patchedFiles);
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const editsInPlace = /^(sed|perl)$/.test(name) &&
    args.some((arg) => /^(-\w*i|--in-place)/.test(arg));
  const deletes = name === "find" &&
    args.some((arg, i) =>
      arg === "-delete" || (args[i - 1] === "-exec" && CHANGES_EVERY_OPERAND.test(arg))
    );
  if (CHANGES_EVERY_OPERAND.test(name) || editsInPlace || deletes) return operands;
  if (CHANGES_LAST_OPERAND.test(name)) {
    return args.includes("-t")
      ? args.slice(args.indexOf("-t") + 1).slice(0, 1)
      : operands.slice(-1);
  }
  if (name === "dd") return args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3));
  return outputs;
}

/** Everything in a tool call that an agent may not do. An empty list allows the call. */
export function deniedActsOf(
  { tool_name, tool_input }: ToolCall,
  options: GuardOptions,
): DeniedAct[] {
  const { guarded, variables } = options;
  let { cwd } = options;
  const resolve = (path: string): string => {
    const expanded = path.replace(/\$\{?(\w+)\}?/g, (written, name) => variables[name] ?? written);
    return absolute(expandHome(expanded, variables.HOME), cwd);
  };
  const folders = guarded.map((folder) => realPath(folder));
  const isGuarded = (path: string): boolean => {
    const target = realPath(resolve(path.replace(/(?<=[^/])\*$/, "")));
    return folders.some((folder) => isWithin(target, folder));
  };

  const { command, file_path, notebook_path, path, dir_path } = tool_input ?? {};
  const file = file_path ?? notebook_path ?? path;
  if (FILE_TOOLS.test(String(tool_name))) {
    return typeof file === "string" && isGuarded(file) ? ["write to the state"] : [];
  }
  if (typeof command !== "string") return [];
  if (tool_name === "apply_patch") {
    return patchedFiles(command).some(isGuarded) ? ["write to the state"] : [];
  }
  if (typeof dir_path === "string") cwd = resolve(dir_path);
  const acts = new Set<DeniedAct>();
  const outer: string[] = [];
  let previous = cwd;
  for (const invocation of invocationsIn(command)) {
    const { words: [program, folder = "~"], unparsed = "" } = invocation;
    if (program === "cd") [cwd, previous] = [folder === "-" ? previous : resolve(folder), cwd];
    if (program === "(") outer.push(cwd);
    if (program === ")") cwd = outer.pop() ?? cwd;
    const act = coordAct(invocation.words, resolve);
    if (act) acts.add(act);
    if (changedPaths(invocation).some(isGuarded)) acts.add("write to the state");
    if (/\bcoord\b/.test(unparsed) && NAMES_AN_ACT.test(unparsed)) {
      acts.add("run what cannot be judged");
    }
  }
  return [...acts];
}

function reasonFor(denied: DeniedAct): string {
  if (denied in DENIALS) return DENIALS[denied as keyof typeof DENIALS];
  const { act, instead } = RIGHTS[denied as PersonsCommand];
  return `Only a person may ${act}. ${instead}`;
}

/** The hook's output for a denial, in the one JSON shape that all five clients obey. */
export function denial(act: DeniedAct): string {
  const permissionDecisionReason = reasonFor(act);
  const decision = {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason,
  };
  return `${
    JSON.stringify({
      decision: "block",
      reason: permissionDecisionReason,
      hookSpecificOutput: decision,
    })
  }\n`;
}

import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { baseName } from "../../core/paths.ts";

/**
 * A command that a shell script would run. Its words have their quotes removed, and their variables
 * unexpanded.
 */
export interface Invocation {
  words: string[];
  /** The files that its redirections write. */
  outputs: string[];
  /** The text that a here-document or a piped `echo` gives to its stdin. */
  stdin?: string[];
  /** Shell text that could not be parsed, and so might run anything. */
  unparsed?: string;
}

const DEEPEST = 6;
const MOST_LEADING_WORDS = 24;
const SHELLS = /^((ba|z|da|k|fi)?sh|su|script|eval|watch|tmux|screen|expect|flock)$/;
// Programs that start the program named in their arguments.
const WRAPPERS = new RegExp(
  "^(env|sudo|doas|command|exec|nohup|time|timeout|nice|setsid|stdbuf|xargs|unbuffer|caffeinate|" +
    "spawn|p?npx|bunx|p?npm|yarn|bun|deno)$",
);
// Programs, and subcommands of tmux and screen, that only show or store their arguments.
const DISPLAYS =
  /^(echo|printf|notify-send|say|logger|wall|cowsay|figlet|display(-message)?|set(-option|-buffer)?|rename-\w+|title)$/;
// The words that can stand between a wrapper and its program: flags, assignments, durations and
// subcommands.
const FILLER = /^(-.*|\w+=.*|[\d.]+[smhd]?|run|task|exec|x|dlx|new(-\w+)?|send(-keys)?)$/s;

/** A program's bare name: `npm:coord@1` and `/bin/coord` both give `coord`. */
export function programName(word: string): string {
  return baseName(word.replace(/^(npm|jsr):/, "")).replace(/(?<=.)@.*/, "");
}

/**
 * The commands that a wrapper such as `env` may start. There can be several, since a word after a
 * flag may be the flag's value or the program.
 */
function wrapped(words: string[]): string[][] {
  const found: string[][] = [];
  for (let i = 1; i < Math.min(words.length, MOST_LEADING_WORDS); i++) {
    if (FILLER.test(words[i])) continue;
    found.push(words.slice(i));
    // BSD's script(1) takes its output file before the program.
    const isOutputFile = found.length === 1 && programName(words[0]) === "script";
    if (!words[i - 1].startsWith("-") && !isOutputFile) break;
  }
  return found;
}

/**
 * Whether a shell is given a script file. Its other arguments and its stdin are then data, not
 * commands.
 */
function runsFile([shell, ...args]: string[]): boolean {
  const isOperand = (arg: string, i: number): boolean =>
    !/^[-+]|^\/dev\//.test(arg) && !/^[-+]\w*o$/i.test(args[i - 1] ?? "");
  const file = args.findIndex(isOperand);
  return programName(shell).endsWith("sh") && file >= 0 &&
    !args.slice(0, file).some((arg) => /^-\w*[cs]|^--command/.test(arg));
}

/**
 * Drops the words that a program such as `echo` only displays. They are kept if one holds `;` or
 * `#(`, with which tmux starts a command.
 */
function beforeDisplayed(words: string[]): string[] {
  const end = words.findIndex((word, i) =>
    // After -c, the word is a script, as in: sh -c 'echo "$1"' sh TEXT. After -n, -s, -t or -u it
    // is the name of a session or a user.
    /^-\w*c$/.test(words[i - 1])
      ? /^(echo|printf|notify-send) [^;&|`(\n]*$/.test(word)
      : DISPLAYS.test(programName(word)) && !/^-\w*[nstu]$/.test(words[i - 1])
  );
  const goesOn = words.slice(end + 1).some((word) => /;$|#\(/.test(word));
  return end < 0 || goesOn ? words : words.slice(0, end + 1);
}

function expand(words: string[], stdin: string[], depth: number): Invocation[] {
  const name = programName(words[0] ?? "");
  const isShell = SHELLS.test(name);
  const self = { words, outputs: [], stdin };
  if (!isShell && !WRAPPERS.test(name)) return [self];
  if (depth >= DEEPEST) return [{ ...self, unparsed: [...words, ...stdin].join(" ") }];
  const running = name === "eval" ? words : beforeDisplayed(words);
  const scripts = isShell && !runsFile(words)
    ? [...running.slice(1).filter((word) => /\s/.test(word)), ...stdin]
    : words.filter((_, i) => /^np[mx]$/.test(name) && /^(-c|--call)$/.test(words[i - 1]));
  return [
    self,
    ...wrapped(running).flatMap((inner) => expand(inner, stdin, depth + 1)),
    ...scripts.flatMap((script) => invocationsIn(script.replace(/^--command=/, ""), depth + 1)),
  ];
}

function argumentsOf({ args }: Command): string[] {
  return args.map((arg) => arg.type === "Word" ? arg.value : arg.text);
}

function inputOf({ redirects }: Command): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type === "HereDoc") return [redirect.body.text];
    return redirect.type === "HereString" ? [redirect.target?.value ?? ""] : [];
  });
}

/**
 * Every command that a shell script runs, including through wrappers and inner shells, in the order
 * written.
 */
export function invocationsIn(script: string, depth: number = 0): Invocation[] {
  const found: Invocation[] = [];
  const piped = new Map<SyntaxNode, string[]>();
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Pipeline") {
      for (const [i, source] of node.commands.entries()) {
        if (source.type !== "Command") continue;
        const name = source.name?.value ?? "";
        if (/^(echo|printf)$/.test(name)) piped.set(node.commands[i + 1], argumentsOf(source));
        if (name === "cat") piped.set(node.commands[i + 1], inputOf(source));
      }
    } else if (node.type === "Command" && node.name) {
      const stdin = [...inputOf(node), ...piped.get(node) ?? []];
      for (const one of expand([node.name.value, ...argumentsOf(node)], stdin, depth)) {
        found.push(one);
      }
    } else if (node.type === "Redirect" && node.operator.includes(">") && node.target) {
      const isDescriptor = node.operator === ">&" && /^(\d+|-)$/.test(node.target.value);
      if (!isDescriptor) found.push({ words: [], outputs: [node.target.value] });
    }
    // A subshell is reported as the commands "(" and ")", since a `cd` inside it ends with it.
    const isSubshell = node.type === "Subshell" || node.type === "CommandExpansion";
    if (isSubshell) found.push({ words: ["("], outputs: [] });
    forEachChild(node, visit);
    if (isSubshell) found.push({ words: [")"], outputs: [] });
  };
  try {
    const tree = parse(script);
    visit(tree);
    if (!tree.errors?.length) return found;
  } catch {
    // The script is nested more deeply than the stack allows, and so counts as unparsed.
  }
  return [...found, { words: [], outputs: [], unparsed: script }];
}

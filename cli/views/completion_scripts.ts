// Completion scripts, written from the command table.
import { shellWord } from "../../core/escape.ts";
import type { Command, Flag } from "../arguments/call.ts";
import { COMMANDS, firstWords, flagsOf, subcommandsOf } from "../arguments/command_table.ts";
import { PLACE_FLAGS } from "../arguments/flags.ts";

type Offer = [word: string, meaning: string];

/** What can follow the command words typed so far. */
interface Context {
  words: string;
  offers: Offer[];
  flags: Record<string, Flag>;
  takesFolders?: boolean;
}

const PLACES = Object.keys(PLACE_FLAGS).map((name) => `--${name}`);

function contextOf(command: Command): Context {
  const { name, choices = [], operands } = command;
  const offers = name === "help"
    ? firstWords(COMMANDS)
    : choices.map((word): Offer => [word, word]);
  return { words: name, offers, flags: flagsOf(command), takesFolders: operands?.includes("REPO") };
}

function contexts(): Context[] {
  const families = firstWords(COMMANDS).map(([word]) => word).filter((word) =>
    subcommandsOf(word).length > 0
  );
  return [
    {
      words: "",
      offers: firstWords(COMMANDS),
      flags: {
        ...PLACE_FLAGS,
        help: { help: "show the help" },
        version: { help: "show the version" },
      },
    },
    ...families.map((word) => ({
      words: word,
      offers: subcommandsOf(word).map(({ name, summary }): Offer => [name.split(" ")[1], summary]),
      flags: PLACE_FLAGS,
    })),
    ...COMMANDS.map(contextOf),
  ];
}

function flagOffers({ flags }: Context): Offer[] {
  return Object.entries(flags).map(([name, { help }]) => [`--${name}`, help]);
}

/** Every flag that takes a value, once. A name means the same kind of value in every command. */
function valueFlags(): [string, Flag][] {
  const all = COMMANDS.flatMap((command) => Object.entries(flagsOf(command))).filter((
    [, { value }],
  ) => value);
  return [...new Map(all.map(([name, flag]) => [`--${name}`, flag]))];
}

function takesPath({ value }: Flag): boolean {
  return value === "DIR" || value === "FILE";
}

/** Shell code, the same in bash and zsh, that puts the command words typed so far in `at`. */
function findContext(typed: string): string {
  const known = contexts().slice(1).map(({ words }) => shellWord(words)).join("|");
  return `  local word at= previous=
  for word in ${typed}; do
    case $previous in ${PLACES.join("|")}) ;; *)
      case "\${at:+$at }$word" in ${known}) at="\${at:+$at }$word" ;; esac
    esac
    previous=$word
  done`;
}

function bash(): string {
  const words = (offers: string[]): string => `offers=${shellWord(offers.join(" "))}`;
  const values = valueFlags().map(([name, flag]) =>
    `    ${name}) ${takesPath(flag) ? "return" : words(flag.choices ?? [])} ;;`
  );
  const cases = contexts().map((context) => {
    const offers = [...context.offers, ...flagOffers(context)].map(([word]) => word);
    return `      ${shellWord(context.words)}) ${words(offers)} ;;`;
  });
  return `_coord() {
${findContext('"${COMP_WORDS[@]:1:COMP_CWORD-1}"')}
  local offers current=\${COMP_WORDS[COMP_CWORD]}
  case $previous in
${values.join("\n")}
    *) case $at in
${cases.join("\n")}
    esac ;;
  esac
  COMPREPLY=()
  for word in $offers; do
    [[ $word == "$current"* && ($word != -* || $current == -*) ]] && COMPREPLY+=("$word")
  done
  return 0
}
complete -o default -F _coord coord
`;
}

function zsh(): string {
  const list = (offers: Offer[]): string =>
    offers.map(([word, meaning]) => shellWord(`${word}:${meaning}`)).join(" ");
  const values = valueFlags().map(([name, flag]) =>
    `    ${name}) ${
      takesPath(flag) ? "_files" : `compadd -- ${flag.choices?.join(" ") ?? ""}`
    }; return ;;`
  );
  const cases = contexts().map((context) =>
    `    ${shellWord(context.words)}) offers=(${list(context.offers)}) flags=(${
      list(flagOffers(context))
    })` +
    `${context.takesFolders ? "; _files -/" : ""} ;;`
  );
  return `#compdef coord
_coord() {
${findContext('"${(@)words[2,CURRENT-1]}"')}
  local -a offers flags
  case $previous in
${values.join("\n")}
  esac
  case $at in
${cases.join("\n")}
  esac
  if [[ $PREFIX == -* ]]; then _describe flag flags; else _describe command offers; fi
}
if [[ $funcstack[1] == _coord ]]; then _coord "$@"; else compdef _coord coord; fi
`;
}

function fish(): string {
  const quote = (text: string): string => `'${text.replace(/[\\']/g, "\\$&")}'`;
  const lines = contexts().flatMap(({ words, offers, flags, takesFolders }) => {
    const complete = `complete -c coord -n ${quote(`__coord_at "${words}"`)}`;
    return [
      ...offers.map(([word, meaning]) => `${complete} -a ${word} -d ${quote(meaning)}`),
      ...(takesFolders ? [`${complete} -a '(__fish_complete_directories)'`] : []),
      ...Object.entries(flags).map(([name, flag]) => {
        const value = takesPath(flag)
          ? " -r -F"
          : flag.value
          ? ` -x -a ${quote(flag.choices?.join(" ") ?? "")}`
          : "";
        return `${complete} -l ${name}${value} -d ${quote(flag.help)}`;
      }),
    ];
  });
  return `function __coord_at
    set -l at
    set -l previous ''
    for word in (commandline -opc)[2..]
        if not contains -- $previous ${PLACES.join(" ")}
            and contains -- (string join -- ' ' $at $word) ${
    contexts().slice(1).map(({ words }) => quote(words)).join(" ")
  }
            set -a at $word
        end
        set previous $word
    end
    test "$at" = "$argv[1]"
end
complete -c coord -f
${lines.join("\n")}
`;
}

export const COMPLETIONS: Record<string, () => string> = { bash, zsh, fish };

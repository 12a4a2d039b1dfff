import { shellWord } from "../../core/escape.ts";
import { chooseByName } from "../../core/nearest.ts";
import { rcBlock } from "./rc_block.ts";

// The prompt snippet for each shell. It does nothing in a script, can be sourced twice, and
// preserves the last command's exit status. It adds its segment again before each prompt, since a
// theme may have replaced the prompt.
const PROMPT_SNIPPETS: Record<string, (program: string) => string> = {
  zsh: (program) => `
if [[ -o interactive ]]; then
  _coord_prompt() {
    emulate -L zsh
    if ! psvar[9]=$(coord prompt 2>/dev/null); then
      unhash coord 2>/dev/null
      whence coord >/dev/null || [[ -e ${program} ]] && psvar[9]='?'
    fi
    [[ $PROMPT == *'[coord %9v]'* ]] || PROMPT='%(9V.[coord %9v] .)'$PROMPT
    precmd_functions=(\${precmd_functions:#_coord_prompt} _coord_prompt)
  }
  precmd_functions+=(_coord_prompt)
fi
`,
  bash: (program) => `
if [[ $- == *i* ]]; then
  _coord_prompt() {
    local status=$? debt
    if ! debt=$(coord prompt 2>/dev/null); then
      hash -d coord 2>/dev/null
      command -v coord >/dev/null || [[ -e ${program} ]] && debt='?'
    fi
    [[ -z $debt ]] || printf '[coord %s] ' "$debt"
    return $status
  }
  # An exported PS1 reaches shells that lack the function. This variable does not.
  _coord_on=1
  _coord_segment() {
    local status=$?
    [[ \${PS1-} == *_coord_prompt* ]] || PS1='\${_coord_on:+$(_coord_prompt)}'\${PS1-}
    return $status
  }
  _coord_segment
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND[99]=_coord_segment
  elif [[ \${PROMPT_COMMAND-} != *_coord_segment* ]]; then
    PROMPT_COMMAND+=$'\\n_coord_segment'
  fi
fi
`,
  fish: (program) => `
if status is-interactive
    function _coord_segment --on-event fish_prompt
        functions fish_prompt | string match -q '*_coord_own_prompt*'; and return
        functions -e _coord_own_prompt
        functions -c fish_prompt _coord_own_prompt
        function fish_prompt
            set -l own (_coord_own_prompt | string collect)
            set -l debt
            if type -q coord
                set debt (coord prompt 2>/dev/null; or echo '?')
            else if test -e ${program}
                set debt '?'
            end
            test -z "$debt"; or printf '[coord %s] ' $debt
            printf '%s' $own
        end
    end
    _coord_segment
end
`,
};

/**
 * The snippet for a shell's rc file. If coord fails while the file `program` exists, the prompt
 * shows "?". Once coord is uninstalled, it shows nothing.
 */
export function promptSnippet(shell: string, program: string): string {
  return rcBlock(chooseByName(shell, PROMPT_SNIPPETS, "shell")(shellWord(program)));
}

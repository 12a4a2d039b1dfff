import { chosen } from "../../core/nearest.ts";

// Each does nothing in a script, can be sourced twice, and keeps the last command's status.
const PROMPT_SNIPPETS: Record<string, string> = {
  zsh: `if [[ -o interactive ]] && (( ! $+functions[_coord_prompt] )); then
  _coord_prompt() { psvar[9]=$(coord prompt 2>/dev/null || echo '?'); }
  precmd_functions+=(_coord_prompt)
  PROMPT='%(9V.[coord %9v] .)'$PROMPT
fi
`,
  bash: `if [[ $- == *i* ]] && ! declare -F _coord_prompt >/dev/null; then
  _coord_prompt() {
    local status=$? debt
    debt=$(coord prompt 2>/dev/null || echo '?')
    [[ -z $debt ]] || printf '[coord %s] ' "$debt"
    return $status
  }
  PS1='$(_coord_prompt)'$PS1
fi
`,
  fish: `if status is-interactive; and not functions -q _coord_own_prompt
    functions -c fish_prompt _coord_own_prompt
    function fish_prompt
        set -l own (_coord_own_prompt | string collect)
        set -l debt (command -q coord; and coord prompt 2>/dev/null; or echo '?')
        test -z "$debt"; or printf '[coord %s] ' $debt
        printf '%s' $own
    end
end
`,
};

export function promptSnippet(shell: string): string {
  return chosen(shell, PROMPT_SNIPPETS, "shell");
}

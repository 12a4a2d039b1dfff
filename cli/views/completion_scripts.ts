// The completion script for each shell. It passes the typed words to "coord complete", and offers
// files if that prints nothing.
export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_coord() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(coord complete line -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _coord coord
`,
  zsh: `#compdef coord
_coord() {
  local -a found=(\${(f)"$(coord complete line -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  found=(\${\${\${found//\\\\/\\\\\\\\}//:/\\\\:}/$'\\t'/:})
  if (($#found)); then _describe coord found; else compset -P 1 '--*='; _files; fi
}
if [[ \${funcstack[*]-} == _coord\\ * ]]; then _coord "$@"
elif [[ -o interactive ]]; then
  whence compdef >/dev/null || { autoload -Uz compinit && compinit -i; }
  compdef _coord coord
fi
`,
  fish: `function __coord_offers
    set -l current (commandline -ct)
    coord complete line -- (commandline -opc)[2..] "$current" 2>/dev/null | string match '*'
end
complete -c coord -f -n '__coord_offers >/dev/null' -a '(__coord_offers)'
`,
};

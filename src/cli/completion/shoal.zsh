#compdef shoal
# Completes shoal's commands and options by asking the program, and files where it names none.
_shoal() {
  local -a choices
  choices=(${(f)"$(${~words[1]} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (($#choices)); then
    choices=("${(@)choices/$'\t'/:}")
    _describe shoal choices
  else
    compset -P '--*='
    _files
  fi
}
# The file is either loaded as the function itself, or sourced.
if [[ $funcstack[1] == _shoal ]]; then _shoal "$@"; else compdef _shoal shoal; fi

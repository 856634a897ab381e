# Completes shoal's commands and options by asking the program, and files where it names none.
_shoal() {
  local name
  COMPREPLY=()
  while IFS=$'\t' read -r name _; do
    COMPREPLY+=("$name")
  done < <("${1/#\~\//$HOME/}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -o bashdefault -o default -F _shoal shoal

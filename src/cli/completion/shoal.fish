# Completes shoal's commands and options by asking the program, and files where it names none.
function __shoal_choices
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    command -q $program; or return
    $program complete -- $words[2..] "$begun" 2>/dev/null | string match -e ''
end
complete -c shoal -n '__shoal_choices >/dev/null' -f -a '(__shoal_choices)'

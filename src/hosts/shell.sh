# shellcheck shell=bash
# What a Shell tells its bash first. It needs bash 4.1 and nothing else.

# Whatever a login script prints, the replies are known by their tag.
tag=${tag:?}
will=

# Slurm ends a job by signalling all its processes, and this one still has the will to carry out.
trap : TERM

# send LABEL passes its input on in lines so short that those of other calls cannot break into them.
send() {
  local LC_ALL=C piece
  while IFS= read -r -N 300 piece || [[ -n $piece ]]; do
    piece=${piece//'%'/%25}
    printf '%s %s %s\n' "$tag" "$1" "${piece//$'\n'/%0A}"
  done
}

# call NUMBER SCRIPT sends the script's output, its errors and at last its status.
call() {
  {
    (eval "set --; $2") 2>&1 >&3 3>&- 4>&- | send "$1 e" >&4
    exit "${PIPESTATUS[0]}"
  } 3>&1 | send "$1 o"
  printf '%s %s s %s\n' "$tag" "$1" "${PIPESTATUS[0]}"
} </dev/null 4>&1

start() {
  jobs >/dev/null # Makes bash forget the calls that have ended.
  call "$@" &
}

farewell() {
  trap '' PIPE # There may be nobody left to read the reply.
  wait
  call 0 "$will"
  exit
}

printf '\n%s 0 h \n' "$tag"

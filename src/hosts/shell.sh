# shellcheck shell=bash
# What a Shell tells its bash first. It needs bash 4.1, and for streams also base64, head and grep.

# Whatever a login script prints, the replies are known by their tag.
tag=${tag:?}
will=
feeds=() # By call, the descriptors that lead to their input.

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

# as_text NUMBER and as_bytes NUMBER send a call's output.
as_text() {
  send "$1 o"
}
as_bytes() {
  base64 -w 3900 | LC_ALL=C grep --line-buffered -H --label="$tag $1 b" ''
}

# Each call's input ends only when no process holds it open.
close_feeds() {
  local feed
  for feed in "${feeds[@]}"; do exec {feed}>&-; done
}

# call NUMBER SENDER SCRIPT sends the script's output, its errors and at last its status.
call() {
  close_feeds
  {
    (eval "set --; $3") 2>&1 >&3 3>&- 4>&- | send "$1 e" >&4
    exit "${PIPESTATUS[0]}"
  } 3>&1 | "$2" "$1"
  local statuses=("${PIPESTATUS[@]}")
  # grep's status is 1 if there was no output.
  printf '%s %s s %s\n' "$tag" "$1" "$((statuses[1] > 1 ? statuses[1] : statuses[0]))"
} 4>&1

start() {
  jobs >/dev/null # Makes bash forget the calls that have ended.
  call "$@" </dev/null &
}

# Whatever input the script leaves unread is dropped, or it would be taken for commands.
start_fed() {
  local feed
  exec {feed}> >(
    close_feeds
    feeds=()
    base64 -d 2>/dev/null | call "$@"
    exec cat >/dev/null
  )
  feeds[$1]=$feed
}

# feed NUMBER SIZE passes on the next SIZE letters of this shell's own input.
feed() {
  head -c "$2" >&"${feeds[$1]}"
}

end_feed() {
  local feed=${feeds[$1]}
  exec {feed}>&-
  unset "feeds[$1]"
}

farewell() {
  trap '' PIPE # There may be nobody left to read the reply.
  close_feeds
  wait
  call 0 as_text "$will" </dev/null
  exit
}

printf '\n%s 0 h \n' "$tag"

# shellcheck shell=bash
# Finding and ending the processes of a job.

# _inspect PID sets _fields to its state, parent, group, session and so on. It fails for one that has ended.
_inspect() {
  local _stat
  # shellcheck disable=SC2206 # A here-string may need room on a disk.
  read -r _stat 2>/dev/null <"/proc/$1/stat" && _fields=(${_stat##*) }) && [[ ${_fields[0]} != Z ]]
}

# _name_lane NUMBER PID sets _lane. The start time is in it, since the id alone may pass to another process.
_name_lane() {
  _inspect "$2" && _lane=$1.${_era:-0}.$2.${_fields[19]}.$HOSTNAME
}

# _find_tree GROUP ATTEMPT sets _living to the processes of that group, those that carry the attempt in their
# environment, those that an earlier call left in _tree, and the descendants of all these.
_find_tree() {
  local _path _pid _grew=1 _parents=() _births=() _marked
  _marked=$(grep -lszxF "SHOAL_ATTEMPT=$2" /proc/[0-9]*/environ)
  _living=()
  for _path in /proc/[0-9]*; do
    _pid=${_path#/proc/}
    _inspect "$_pid" || continue
    _parents[_pid]=${_fields[1]} _births[_pid]=${_fields[19]}
    if [[ ${_fields[2]} == "$1" || $_marked == *"$_path/"* || ${_tree[_pid]} == "${_fields[19]}" ]]; then
      _living[_pid]=$_pid
    fi
  done
  while ((_grew)); do
    _grew=0
    for _pid in "${!_parents[@]}"; do
      if [[ -z ${_living[_pid]} && ${_living[_parents[_pid]]} ]]; then _living[_pid]=$_pid _grew=1; fi
    done
  done
  for _pid in "${_living[@]}"; do _tree[_pid]=${_births[_pid]}; done
  ((${#_living[@]}))
}

# _end_tree GROUP ATTEMPT SIGNAL sends the signal, and SIGKILL after two seconds. It returns once all have gone.
_end_tree() {
  local _tree=() _living _since=$SECONDS
  _find_tree "$1" "$2" || return 0
  kill -s "$3" "${_living[@]}"
  while _find_tree "$1" "$2" && ((SECONDS - _since < 30)); do
    ((SECONDS - _since < 3)) || kill -s KILL "${_living[@]}"
    sleep 0.05
  done
} 2>/dev/null

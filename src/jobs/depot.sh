# shellcheck shell=bash disable=SC2154
# What shoal asks of a host about its batches and lanes. Each request is safe to repeat.

# _roll_call FOLDER sets _present to the lanes there that live. It ends what the others have left running.
_roll_call() {
  local _post _pid _birth _node _group _id _attempt
  _present=()
  for _post in "$1"/*.*; do
    [[ -e $_post ]] || continue
    _node=${_post##*/} _node=${_node#*.*.} _pid=${_node%%.*} _node=${_node#*.} _birth=${_node%%.*} _node=${_node#*.}
    if _inspect "$_pid" && [[ ${_fields[19]} == "$_birth" ]]; then
      _present+=("${_post##*/}")
    elif [[ $_node != "$HOSTNAME" && -z $(find "$_post" -mmin +1 2>/dev/null) ]]; then
      _present+=("${_post##*/}") # Its watcher, on another machine, touches the post every ten seconds.
    else
      if read -r _group _id _ 2>/dev/null <"$_post" && [[ $_group ]]; then
        _attempt=$_id.$_group
        _inspect "$_group" && [[ ${_fields[3]} == "$_pid" ]] || _group=none
        _end_tree "$_group" "$_attempt" TERM
      fi
      rm -f "$_post"
    fi
  done
}

# _is_staffed FIRST LAST, as of the last roll call.
_is_staffed() {
  local _name
  for _name in "${_present[@]}"; do (($1 <= ${_name%%.*} && ${_name%%.*} <= $2)) && return; done
  return 1
}

# _retire FIRST LAST. Lanes of an earlier runner have its environment and setup, and are to begin nothing more.
_retire() {
  local _name
  for _name in "${_present[@]}"; do
    if (($1 <= ${_name%%.*} && ${_name%%.*} <= $2)) && [[ ${_name#*.} != "$_era".* ]]; then
      printf '' >"$_home/retired/$_name" || return
    fi
  done
}

# _staff FIRST LAST starts the lanes that this runner lacks.
_staff() {
  local _number
  for ((_number = $1; _number <= $2; _number++)); do
    [[ " ${_present[*]}" == *" $_number.$_era."* ]] && continue
    hash setsid || return
    # shellcheck disable=SC2016
    _home=$_home _era=$_era _setup=$_setup setsid "$BASH" -c 'source "$1"; _serve_queue "$2"' \
      shoal-lane "${BASH_SOURCE[0]}" "$_number" </dev/null &>/dev/null &
    if _name_lane "$_number" $!; then
      printf '' >>"$_home/lanes/$_lane" || return
      _present+=("$_lane")
    fi
  done
}

# _publish TICKET FIRST LAST. With no lane left, the machine may have crashed, and older batches are in doubt.
_publish() {
  local _old=("$_home"/queue/*.*)
  _roll_call "$_home/lanes"
  if ((${#_present[@]} == 0)) && [[ -e ${_old[0]} ]]; then rm -f "${_old[@]}"; fi
  _retire "$2" "$3" && printf '' >"$_home/queue/$1" && _staff "$2" "$3"
}

# _seal BATCH LANES FIRST LAST. Renaming the claims lets no further job start, and needs no room on the disk.
# It prints "over" if no lane can be at work on the batch, else "sealed", and then the jobs that were claimed.
_seal() {
  local _batch=$_home/batches/$1 _claim _state=over
  [[ ! -d $_batch/claims ]] || mv "$_batch/claims" "$_batch/sealed" || exit
  _roll_call "$2"
  _is_staffed "$3" "$4" && [[ -d $_batch/sealed ]] && _state=sealed
  printf '%s %s' "$_state" "$1"
  for _claim in "$_batch"/sealed/*; do [[ ! -f $_claim ]] || printf ' %s' "${_claim##*/}"; done
  echo
}

# _survey_lanes [BATCH WANTS_LANES]... prints the lanes that live, and each batch's ticket or seal.
_survey_lanes() {
  local _tickets _first _last
  _roll_call "$_home/lanes"
  for (( ; $#; )); do
    _tickets=("$_home"/queue/*."$1")
    _last=${_tickets[0]##*/} _last=${_last#*.*.} _first=${_last%%.*} _last=${_last#*.} _last=${_last%%.*}
    if [[ ! -e ${_tickets[0]} ]]; then
      _seal "$1" "$_home/lanes" 0 1000000
    elif _is_staffed "$_first" "$_last"; then
      echo "ticket $1 $_first $_last"
      [[ $2 == false ]] || { _retire "$_first" "$_last" && _staff "$_first" "$_last"; }
    else
      _seal "$1" "$_home/lanes" "$_first" "$_last"
    fi
    shift 2
  done
  echo "lanes all ${_present[*]}"
}

# _settle_pack BATCH seals one that its scheduler no longer has, and adds the last words of its log.
_settle_pack() {
  _seal "$1" "$_home/batches/$1/lanes" 0 1000000
  echo "log $1 $(cat "$_home/batches/$1"/log/* 2>/dev/null | tail -c 400 | tr '\n' ' ')"
}

# _read_journal BATCH OFFSET prints the size of what is new, on a line, and then that.
_read_journal() {
  local LC_ALL=C _text=
  IFS= read -rd '' _text 2>/dev/null <"$_home/batches/$1/journal"
  _text=${_text:$2}
  printf '%s\n%s' "${#_text}" "$_text"
}

# _recall BATCH JOB... claims those that no lane has, and prints the ones that are now ours.
_recall() {
  local _id
  cd "$_home/batches/$1/claims" 2>/dev/null || return 0
  shift
  mkdir -- "$@" 2>/dev/null
  for _id; do [[ ! -d $_id ]] || echo "$_id"; done
}

# _stop BATCH JOB...
_stop() {
  local _id
  [[ -d $_home/batches/$1 ]] || return 0
  for _id in "${@:2}"; do printf '' >"$_home/batches/$1/$_id.stop" || return; done
}

# _pack_up JOB... writes an archive of those directories here that exist. Status 1 means that a file grew.
_pack_up() {
  local _id _found=()
  for _id; do [[ ! -d $_id ]] || _found+=("$_id"); done
  ((${#_found[@]} == 0)) ||
    find "${_found[@]}" \( -type f ! -perm -u=r -o -type d ! -perm -u=rx \) -exec chmod u+rX {} \; 2>/dev/null
  tar -cf - -T /dev/null "${_found[@]}" || (($? == 1))
}

# _erase PATH...
_erase() {
  rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null; rm -rf -- "$@"; }
}

# _forget BATCH...
_forget() {
  local _name _paths=()
  for _name; do _paths+=("$_home"/queue/*."$_name" "$_home/batches/$_name"); done
  _erase "${_paths[@]}"
}

# _count_unclaimed BATCH
_count_unclaimed() {
  local _id _count=0
  while read -r _id _; do
    [[ -e $_home/batches/$1/claims/$_id ]] || ((++_count))
  done <"$_home/batches/$1/jobs" && echo "$_count"
}

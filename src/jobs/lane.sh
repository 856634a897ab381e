# shellcheck shell=bash disable=SC2030,SC2031,SC2154
# The run contract. A lane is a process that runs jobs one after another, with no help from shoal. It needs
# bash 4.2. A job costs it one fork, and so sees its names: hence their underscores.
#
# The folder of a batch holds
#   settings      the program and its resources, as variables
#   jobs          a line for each: its id, then its _dir and _arguments
#   claims/ID     a file if a lane has taken the job, a folder if shoal has taken it back; made exclusively
#   ID.stop       asks for the end of the job; ID.late says that its time was up
#   journal       lines of an event, a job, and perhaps more: see holding.cpp
# A job has ended if its _status.json is complete. The journal only says where to look.
#
# Descriptors: 7 reads the jobs, 8 keeps the watcher waiting, and 9 is never ready.

_nap() {
  read -rt "$1" -u 9
}

# The first line break ends what a full disk may have cut short.
_note() {
  printf '\n%s .\n' "$*" >>"$_batch/journal"
}

# _persist COMMAND... repeats it while the disk is full. It fails if the batch has gone.
_persist() {
  until "$@"; do
    [[ -d $_batch ]] || return 1
    _nap 0.5
  done
}

_has_room() {
  local _status=0
  printf '%1048576s' '' >"$_batch/probe$_number" || _status=1
  printf '' >"$_batch/probe$_number"
  return "$_status"
}

# Ends the lane's job when it is cancelled or late, or when the lane has gone. It counts quarters of a second
# by its own ticks, so that the time while a machine sleeps is not held against a job.
_watch() {
  local _group _id _limit _wall _batch _seen _ticks _beats=0
  trap '' HUP INT TERM
  while read -rt 0.25 || (($? > 128)); do
    ((++_beats % 40)) || touch -c "$_post"
    read -r _group _id _limit _wall _batch <"$_post"
    [[ $_group && $_group == "$_seen" ]] || _seen=$_group _ticks=-1
    [[ $_group ]] || continue
    _batch=$_home/batches/$_batch
    if ((++_ticks >= _limit && _limit > 0)); then : >"$_batch/$_id.late"
    elif [[ -e $_batch/$_id.stop || ! -d $_batch ]]; then :
    elif [[ $_preparing && ! -d $_batch/claims ]]; then :
    else continue; fi
    _end_tree "$_group" "$_id.$_group" TERM
  done
  if read -r _group _id _limit _wall _batch <"$_post" && [[ $_group ]]; then
    _batch=$_home/batches/$_batch
    ((_wall == 0 || _ticks < _wall * 3)) || _note overran "$_id"
    _end_tree "$_group" "$_id.$_group" TERM
  fi
  rm -f "$_post"
} 2>/dev/null

# _open_lane FOLDER NUMBER. The lane's file there, its post, proves it alive and names what it runs.
_open_lane() {
  _name_lane "$2" "$BASHPID" && _post=$1/$_lane && printf '\n%200s' '' 1<>"$_post" || exit
  exec 8> >(
    set -m # A group of its own lets it outlive a signal to the lane's.
    _watch <&0 &
  )
  exec 9<> <(:)
  _longest=0 _taken=0
}

_close_lane() {
  rm -f "$_post"
  exit 0
}

# _set_up COMMAND... runs the host's setup and then the command, even if the setup exits. Then all
# the rest happens in a trap, where a bare `return` has the status of that exit.
_set_up() {
  _after_setup=("$@") _setup_log=${_post%/*}/setup$_number
  if [[ $_setup ]]; then
    exec 5>&1 6>&2 >"$_setup_log" 2>&1
    trap '_end_setup $? exited' EXIT
    eval -- "$_setup"
    _end_setup $?
  fi
  _end_setup 0
}

_end_setup() {
  set +aeuxCf +o pipefail
  trap - EXIT ERR
  IFS=$' \t\n'
  [[ -z $_setup ]] || exec >&5 2>&6 5>&- 6>&-
  [[ $1$2 == 0 ]] || _setup_fault="the host's setup ended with status $1; see _stderr.txt"
  _locale=${LC_ALL:-C}
  export LANG=${LANG:-C} LC_ALL=C
  TIMEFORMAT=$'real %3R\nuser %3U\nsys %3S'
  "${_after_setup[@]}"
  _close_lane
}

# _launch TEXT runs it in the job's directory, in a process group of its own, and sets _code.
_launch() {
  set -m
  (
    cd -- "$_dir" || exit
    [[ $_locale == C ]] || LC_ALL=$_locale
    [[ -z $_source_dir ]] || export SHOAL_SOURCE_DIR=$_source_dir
    export SHOAL_ATTEMPT=$_id.$BASHPID # A job that was lost runs again under its id.
    [[ $2 ]] || export OACIS_JOB_ID=$_id OACIS_IS_MPI_JOB=$_is_mpi OACIS_MPI_PROCS=$_procs \
      OACIS_OMP_THREADS=$_threads OMP_NUM_THREADS=$_threads
    # In a mere subshell, $$ would be the lane.
    [[ $_is_aware ]] && exec "$BASH" -c -- "$1"
    _text=$1 SECONDS=0
    unset TIMEFORMAT
    set --
    eval -- "$_text"
  ) </dev/null >>"$_dir/_stdout.txt" 2>>"$_dir/_stderr.txt" 7<&- 8>&- 9>&- &
  _group=$!
  set +m
  echo "$_group $_id $_limit $_wall ${_batch##*/}" 1<>"$_post"
  wait "$_group"
  _code=$?
  if [[ -e $_batch/$_id.stop ]]; then
    _fault="it was cancelled"
  elif [[ -e $_batch/$_id.late ]]; then
    _fault="it was stopped at its time limit of $_limit_text"
  elif ((_code == 143 || _code == 137)); then
    _nap 1 # If the allocation or the machine is going down, the lane is next, and the job has not failed.
  fi
  [[ -z $_fault ]] || _end_tree "$_group" "$_id.$_group" 0
  echo 1<>"$_post"
}

_hook() {
  _launch "./_preprocess.sh$_arguments" outside
  [[ $_fault || $_code == 0 ]] || _fault="the pre-process script ended with status $_code; see _stderr.txt"
}

_write_status() {
  local _date='%(%a, %d %b %Y %H:%M:%S %z)T'
  [[ -d $_dir ]] || mkdir -p "$_dir"
  # shellcheck disable=SC2059
  printf "{\"started_at\": \"$_date\", \"hostname\": \"%s\", \"rc\": %s, \"finished_at\": \"$_date\", \"id\": \"%s\"%s}\n" \
    "$_began" "$HOSTNAME" "$_code" -1 "$_id" "${_fault:+, \"error\": \"$_fault\"}" >"$_dir/_status.json"
}

# A job that met a full disk gets another try, unless it says that it succeeded.
_finish() {
  [[ -z $_fault ]] || _code=null
  if { [[ $_fault || $_code == 0 ]] || _has_room; } && _write_status; then
    _persist _note ended "$_id"
    return 0
  fi
  _note full "$_id"
  if [[ $_code == 0 && ! -d $_dir/_status.json ]] && [[ -s $_dir/_output.json || ! -e $_dir/_output.json ]]; then
    _persist _has_room
    _write_status || { chmod u+w "$_dir" && _write_status; }
  fi
  _persist _note ended "$_id"
  _persist _has_room
}

_begin() {
  eval "$_details"
  _fault=$_setup_fault
  [[ -z $_fault ]] || cat "$_setup_log" >>"$_dir/_stderr.txt"
  [[ ! -e $_batch/$_id.stop ]] || _fault="it was cancelled"
}

# A filter such as >(gzip) may still be writing, so they get a moment.
_end_leftovers() {
  local _tree=() _living _since=$SECONDS
  while _nap 0.02 || _find_tree "$_group" none; do
    ((SECONDS - _since > 5)) || continue
    echo "shoal ended ${#_living[@]} process(es) that still ran 5 s after the command." >>"$_dir/_stderr.txt"
    _end_tree "$_group" "$_id.$_group" TERM
    break
  done
}

_run() {
  _begin
  [[ $_fault || $_hook_place != lane ]] || _hook
  [[ $_fault || -z $_version ]] || _launch "exec >_version.txt"$'\n'"$_version"
  if [[ -z $_fault ]]; then
    # The times go to whatever is standard error at the end, and so their file does not appear early.
    {
      time {
        _launch "$_exec$_command$_arguments"
        exec 2>"$_dir/_time.txt"
      }
    } 2>/dev/null
    if kill -0 -- "-$_group"; then _end_leftovers; fi
    [[ $_fault || $_code != 0 || ! -d $_dir/_input ]] || rm -rf "$_dir/_input"
  fi
  _finish
}

_claim() {
  while [[ ! -e $_batch/claims/$_id && -d $_batch/claims ]]; do
    set -C
    printf '' >"$_batch/claims/$_id" && set +C && return 0
    set +C
    [[ -e $_batch/claims/$_id ]] || _nap 0.5
  done
  return 1
}

# _work TEST runs the jobs of the batch that nobody has claimed. It fails as soon as the test does.
_work() {
  local _before _exec=
  # A lone program takes the place of its subshell, which saves a fork. Builtins and functions are not hashed.
  if [[ $_program == */* ]] || { hash -- "$_program" && hash -t -- "$_program" && hash -r; } &>/dev/null; then
    _exec='exec '
  fi
  while read -r -u 7 _id _details; do
    [[ -e $_batch/claims/$_id ]] && continue
    "$1" || return 1
    _claim || continue
    printf -v _began '%(%s)T' -1
    _persist _note started "$_id" "$_began" "$((_taken++))" "$_lane" || continue
    _before=$SECONDS
    _run
    ((SECONDS - _before < _longest)) || _longest=$((SECONDS - _before))
  done 7<"$_batch/jobs" 2>/dev/null
  return 0
}

# _load BATCH
_load() {
  _batch=$_home/batches/$1
  # shellcheck source=/dev/null
  source "$_batch/settings" 2>/dev/null
}

# Without a scheduler, lanes share a queue of empty files, named RANK.ORDER.FIRST_LANE.LAST_LANE.BATCH.

_choose() {
  local _rest
  for _ticket in "$_home"/queue/*.*; do
    _rest=${_ticket##*/}
    _rest=${_rest#*.*.}
    [[ $_rest == *.*.* && -z ${_drained[$_rest]} ]] || continue
    _first=${_rest%%.*} _last=${_rest#*.}
    ((_first <= _number && _number <= ${_last%%.*})) && _choice=$_rest && return 0
  done
  return 1
}

_is_my_turn() {
  _choose && [[ $_choice == "$_current" && ! -e $_home/retired/$_lane ]]
}

# It lingers for a second, since more work often follows.
_follow_queue() {
  local _idle=0
  while ((_idle++ < 220)) && [[ ! -e $_home/retired/$_lane ]]; do
    if _choose; then
      _idle=0 _current=$_choice
      if ! _load "${_current#*.*.}" || _work _is_my_turn; then _drained[$_current]=1; fi
    elif ((_idle < 20)); then
      _nap 0.001
    else
      _nap 0.005
    fi
  done
}

# _serve_queue NUMBER begins once the retired lanes of that number have gone.
_serve_queue() {
  local _flag _naps=0
  export -n _home _era _setup
  declare -gA _drained
  _number=$1
  _open_lane "$_home/lanes" "$1"
  for _flag in "$_home/retired/$1".*; do
    while [[ -e $_home/lanes/${_flag##*/} ]]; do
      [[ ! -e $_home/retired/$_lane ]] || _close_lane
      if ((_naps++ < 100)); then _nap 0.005; else _nap 0.2; fi
    done
    [[ ! -e $_flag ]] || rm -f "$_flag"
  done
  _set_up _follow_queue
}

# With a scheduler, the lanes of an allocation have one batch. They begin no job that is unlikely to end in time.

_has_time() {
  ((_wall == 0 || _taken == 0 || SECONDS + (_longest > _usual ? _longest : _usual) * 5 / 4 + 2 < _wall))
}

# _serve_pack BATCH LANES
_serve_pack() {
  _load "$1" || exit 0
  for ((_number = 0; _number < $2; _number++)); do
    (
      _open_lane "$_batch/lanes" "$_number"
      _set_up _work _has_time
    ) &
  done
  wait
}

_hook_all() {
  while read -r -u 7 _id _details && [[ -d $_batch/claims ]]; do
    printf -v _began '%(%s)T' -1
    _begin
    [[ $_fault ]] || _hook
    if [[ $_fault ]] && _claim; then _finish; fi
  done 7<"$_batch/jobs"
}

# _prepare_pack BATCH runs the pre-process script of each job, on the login node.
_prepare_pack() {
  _load "$1" || exit
  _preparing=1 _wall=0 _number=0
  _open_lane "$_batch/lanes" 0
  _set_up _hook_all
}

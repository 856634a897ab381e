# shellcheck shell=bash disable=SC2154
# The agent: all that a job runs. It starts and stops one server as the pool's orders say, and reports on it.
# Orders and reports are files (see agent.hpp), so a node needs no shoal and the pool no open port.
# They are opened anew for each reading, which is what NFS keeps coherent, and overwritten without being
# truncated, which needs no new space on a full disk.
#
# Set before this point: task, cpus, folder, first_seat, first_port, lease, start_timeout, listen,
# address_command, url_folder, guardian_script, server_script.

seat=$((first_seat + task - 1))
log=$(readlink "/proc/$$/fd/2")
address=$(eval "$address_command")
read -r own_address _ < <(hostname -I 2>/dev/null)
beat=0 life=0 pulse='' unheard=0 server='' news=''

report() {
  beat=$((beat + 1))
  printf '%s\n' "beat $beat" "node $HOSTNAME" "own_address $own_address" "log ${log//$'\n'/?}" \
    "life $life" "$news${1-}end $beat" 2>/dev/null 1<>"$folder/$seat"
}

port_has_state() {
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ $2" /proc/net/tcp /proc/net/tcp6
}

announce() {
  news="address $address"$'\n'"port $port"$'\n'"token $token"$'\n'
  report
}

run_server() {
  export SHOAL_SERVER=$mark SHOAL_TOKEN=$token SHOAL_LISTEN=$listen
  if [[ $url_folder ]]; then
    export UMBRIDGE_LOADBALANCER_COMM_FILEDIR=$url_folder
  else
    export PORT=$port OMP_NUM_THREADS=$cpus
  fi
  exec setsid bash --norc -c "$server_script" shoal </dev/null
}

start_server() {
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  # Neighbours on a node start at different ports, as a server may be slow to take its own.
  port=$((20000 + (first_port + seat) % 12000))
  while port_has_state "$port" ''; do port=$((20000 + RANDOM % 12000)); done
  log_size=$(stat -c %s "$log" 2>/dev/null)
  started=$SECONDS listened='' usage='' sockets='' most_ticks=0 mark=${folder##*/}-$seat-$life
  [[ -z $url_folder ]] || rm -f "${url_files[@]}"
  run_server &
  server=$!
  # The guardian ends the server when this descriptor closes, so also when the agent is killed.
  exec 9> >(
    trap '' TERM
    SCRIPT=$guardian_script LC_ALL=C \
      exec setsid sh -c "eval \"\$SCRIPT\"" shoal-guardian "$server" &>/dev/null
  )
  guardian=$!
  if [[ $url_folder ]]; then port='' last_url=''; else announce; fi
}

stop_server() {
  [[ $server ]] || return 0
  exec 9>&-
  while kill -0 "$guardian" 2>/dev/null; do sleep 0.05; done
  server='' news='' usage=''
}

# end_life HOW
end_life() {
  stop_server
  news="ended $1"$'\n'
  if [[ -f $log ]]; then
    news+=$(tail -c "+$((log_size + 1))" "$log" | tail -c 4096 | tr -d '\0' | sed 's/^/output /')$'\n'
  fi
  report
}

# leave WHY
leave() {
  trap '' TERM
  report "left $1"$'\n'
  stop_server
  echo "shoal: this job $1" >&2
  exit 0
}

# A job script of UM-Bridge's picks its own port, and writes its URL to a file, perhaps in pieces.
look_for_url() {
  local url
  url=$(cat "${url_files[@]}" 2>/dev/null)
  if [[ $url == "$last_url" && $url =~ ^http://\[?([^]/]+)\]?:([0-9]+)/?[[:space:]]*$ ]]; then
    address=${BASH_REMATCH[1]} port=$((10#${BASH_REMATCH[2]}))
    rm -f "${url_files[@]}"
    announce
  elif ((SECONDS - started > start_timeout)); then
    end_life "wrote no URL to ${url_files[0]} within $start_timeout s"
  fi
  last_url=$url
}

# Such a script sleeps on when its server has crashed.
check_listening() {
  if port_has_state "$port" 0A; then
    listened=yes
  elif [[ $listened ]]; then
    end_life "stopped listening on port $port"
  fi
}

# find_sockets PROCESS_FOLDER...: where they listen, so that the pool can say why a server is not heard.
find_sockets() {
  local open here state inode
  open=$(for process; do readlink "$process"/fd/*; done 2>/dev/null)
  while read -r _ here _ state _ _ _ _ _ inode _; do
    if [[ $state == 0A && $open == *"socket:[$inode]"* ]]; then printf '%s ' "$here"; fi
  done < <(grep -hs ' 0A ' /proc/net/tcp /proc/net/tcp6)
}

# The tasks of srun are outside the server's session, and a container may hide the environment.
measure() {
  local file stat fields ticks=0 pages=0
  local -A counted=()
  for file in $(
    grep -lszxF "SHOAL_SERVER=$mark" /proc/[0-9]*/environ
    grep -lsE "\) . [0-9]+ [0-9]+ $server [^)]*\$" /proc/[0-9]*/stat
  ); do
    [[ -z ${counted[${file%/*}]-} ]] || continue
    counted[${file%/*}]=yes
    read -r stat 2>/dev/null <"${file%/*}/stat" || continue
    read -ra fields <<<"${stat##*) }"
    ticks=$((ticks + fields[11] + fields[12] + fields[13] + fields[14])) pages=$((pages + fields[21]))
  done
  most_ticks=$((ticks > most_ticks ? ticks : most_ticks))
  usage="cpu_ms $((most_ticks * 1000 / ticks_per_second))"$'\n'"bytes $((pages * page_size))"$'\n'
  if ((SECONDS - started <= start_timeout)) && [[ $sockets != *":$(printf %04X "${port:-0}") "* ]]; then
    sockets=$(find_sockets "${!counted[@]}")
  fi
  usage+="sockets $sockets"$'\n'
}

watch_server() {
  local status
  if ! kill -0 "$server" 2>/dev/null; then
    wait "$server"
    status=$?
    if ((status > 128 && status < 160)); then
      end_life "was ended by signal $((status - 128)) (SIG$(kill -l "$status"))"
    else
      end_life "exited with status $status"
    fi
  elif [[ -z $port ]]; then
    look_for_url
  fi
}

follow_orders() {
  local new_pulse seats lives check wanted
  read -r new_pulse seats lives check 2>/dev/null <"$folder/orders" || return
  [[ $check == "$new_pulse" ]] && ((seat <= seats)) || return
  [[ $new_pulse == "$pulse" ]] || unheard=0 pulse=$new_pulse
  [[ $lives == *",$seat="* ]] || leave "is no longer needed"
  wanted=${lives#*",$seat="}
  wanted=${wanted%%,*}
  ((wanted != life)) || return
  stop_server
  life=$wanted news=''
  ((life == 0)) || start_server
}

ticks_per_second=$(getconf CLK_TCK) page_size=$(getconf PAGESIZE)
url_files=("$url_folder/url-${SLURM_ARRAY_JOB_ID-}_$task.txt" "$url_folder/url-${SLURM_JOB_ID-}.txt")
trap 'leave "was cancelled, preempted or out of time"' TERM
trap '[[ -z $server ]] || kill -USR1 "$server"' USR1
trap '[[ -z $server ]] || kill -USR2 "$server"' USR2

# Time is counted in ticks of a quarter second, so that a stalled file system uses none of the lease.
for ((tick = 0; ; tick++, unheard++)); do
  if [[ -z $server ]] || ((tick % 4 == 0)); then follow_orders; fi
  if [[ $server ]]; then watch_server; fi
  if ((tick % 12 == 4)); then
    if [[ $server && $url_folder && $port ]]; then check_listening; fi
    if [[ $server ]] && ((tick % 24 == 4)); then measure; fi
    report "${usage-}"
  fi
  if ((unheard > 20)) && [[ ! -d $folder ]]; then
    leave "cannot see $folder: its pool has ended, or the folder is not shared"
  fi
  if ((unheard > 4 * lease)); then leave "heard nothing from its pool for $lease s"; fi
  sleep 0.25
done

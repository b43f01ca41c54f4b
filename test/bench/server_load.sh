#!/usr/bin/env bash
# Loads the server example with wrk at twice its capacity, on loopback, and reports its memory over
# time and the latency of the requests that it accepts.
#
# usage: test/bench/server_load.sh BUILD_DIR [SECONDS]
if (($# < 1 || $# > 2)) || [[ ! ${2:-60} =~ ^[1-9][0-9]{0,4}$ ]]; then
  echo "usage: $0 BUILD_DIR [SECONDS]" >&2
  exit 2
fi
server=$1/doc/examples/server
seconds=${2:-60}
source "$(dirname "${BASH_SOURCE[0]}")/../support/server.sh"
[[ -x $server ]] || fail "$server is not built; doc/examples/run server --help builds it"
source "$(dirname "${BASH_SOURCE[0]}")/../tools/packages.sh"
need_packages wrk curl

# One worker, so that two cores are enough for it, the I/O thread and the clients.
work_ms=5
queue=16
capacity=$((1000 / work_ms))
longest_ms=$(((queue + 1) * work_ms))

# wrk sends a connection's next request when the last is answered, so 503s would speed it up without
# limit. A pause makes each connection's round take a second on average: half of the requests are
# refused at once, and half wait out a full queue.
connections=$((2 * capacity))
echo "function delay() return math.random(0, $((2000 - longest_ms))) end" >"$scratch/pace.lua"

# wrk cannot time the 200s apart from the 503s, so one more client samples them.
probe() {
  while kill -0 "$load" 2>/dev/null; do
    fetch --output /dev/null --write-out '%{http_code} %{time_total}\n' "$url/work?ms=$work_ms"
    sleep 0.05
  done
}

start_server --threads 1 --queue $queue
wrk --threads 1 --connections $connections --duration "${seconds}s" --timeout 10s \
  --script "$scratch/pace.lua" --latency "$url/work?ms=$work_ms" >"$scratch/wrk" &
load=$!
probe >"$scratch/probes" &
prober=$!

echo "second  resident KiB  queued"
step=$(((seconds + 11) / 12))
for ((second = step; second <= seconds; second += step)); do
  sleep $step
  printf '%6d  %12d  %6d\n' $second "$(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")" \
    "$(metric 'rota_tasks_queued{pool="work"}')"
done
wait $load
wait $prober

printf '\nwrk, over all replies:\n'
cat "$scratch/wrk"
printf '\ncapacity: %d/s; offered: %d/s\n' $capacity \
  $((($(replies 200) + $(replies 503) + $(replies 504)) / seconds))
echo "replies: 200: $(replies 200), 503: $(replies 503), 504: $(replies 504)"
awk '$1 == 200 { print $2 * 1000 }' "$scratch/probes" | sort -n | awk -v full=$longest_ms '
  function at(share) { return ms[int(share * (NR - 1) + 1.5)] }
  { ms[NR] = $1 }
  END {
    printf "accepted, %d samples: p50 %.1f ms, p99 %.1f ms, max %.1f ms (a full queue takes %d ms)\n",
      NR, at(0.5), at(0.99), at(1), full
  }'
stop_server

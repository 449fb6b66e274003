#!/usr/bin/env bash
# Hosts a match with bots, and shows its score until Ctrl-C.
set -euo pipefail
cd "$(dirname "$0")/.."

export KERF_DATA_DIR=${KERF_DATA_DIR:-kerf-data}
export KERF_LOG_LEVEL=${KERF_LOG_LEVEL:-warning}
port_is_free() { ! (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
if [ -z "${KERF_LISTEN:-}" ] && ! { port_is_free 7777 && port_is_free 7778; }; then export KERF_LISTEN=127.0.0.1:0; fi

# Job control gives each program a process group of its own, so that Ctrl-C comes here alone, and the bots
# can leave before the server stops.
set -m
exec {announcement}< <(exec setsid build/bin/kerf serve </dev/null)
server=$!
bots=
stop() {
  trap '' INT TERM
  for pid in $bots $server; do
    if kill -INT "$pid" 2>/dev/null; then wait "$pid" || true; fi
  done
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# If it cannot start, the server has said why.
read -r -u "$announcement" _ _ url || exit 1
url=${url/\/\/0.0.0.0:/\/\/127.0.0.1:}
url=${url/\/\/\[::\]:/\/\/[::1]:}
printf '\nkerf is at %s. To cut fruit against the bots, open\n\n    %s/#play=frenzy\n\nCtrl-C stops it.\n\n' "$url" "$url"

build/bin/kerf-sim --server "$url" --arena frenzy --clients 4 --duration 0 --scores </dev/null &
bots=$!
set +m
wait "$bots"

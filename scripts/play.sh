#!/usr/bin/env bash
# Hosts a match with bots, and shows its score until Ctrl-C. Whoever waits for a duel gets a bot to play against.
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
stop() {
  trap '' INT TERM
  for pid in $(jobs -rp) $server; do
    if kill -INT "$pid" 2>/dev/null; then wait "$pid" || true; fi
  done
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# If it cannot start, the server has said why.
read -r -u "$announcement" _ _ url || exit 1
url=${url/\/\/0.0.0.0:/\/\/127.0.0.1:}
url=${url/\/\/\[::\]:/\/\/[::1]:}
printf '\nkerf is at %s. To cut fruit against the bots, open\n\n    %s/#play=frenzy\n\n' "$url" "$url"
printf 'The lobby also has a rope puzzle, and a duel against a bot. Ctrl-C stops it.\n\n'

build/bin/kerf-sim --server "$url" --arena frenzy --clients 4 --duration 0 --scores </dev/null &
bots=$!
set +m

# Prints the id of each public duel room that has one player and a free seat.
waiting_duels() (
  address=${url#http://}
  host=${address%:*}
  exec 3<>"/dev/tcp/${host//[][]/}/${address##*:}" || exit
  printf 'GET /v1/rooms HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n' "$address" >&3
  tr '{' '\n' <&3 | sed -n '/"arena":"duel".*"players":1,"seats_taken":1,/s/.*"room":"\([^"]*\)".*/\1/p'
)

# A room gets one bot at most, so bots never take both seats. One that is left alone waits for the next person.
declare -A opponents
while kill -0 "$bots" 2>/dev/null; do
  for room in $(waiting_duels 2>/dev/null); do
    if kill -0 "${opponents[$room]:-}" 2>/dev/null; then continue; fi
    set -m
    build/bin/kerf-sim --server "$url" --room "$room" --clients 1 --duration 0 --skill 1 --stroke-rate 0.8 \
      </dev/null >/dev/null 2>&1 &
    opponents[$room]=$!
    set +m
  done
  sleep 1
done
wait "$bots"

#!/usr/bin/env bash
# match_in_image.sh SERVE HEALTH: plays one match to its end with the image's own two commands.
# scripts/image.sh runs it inside the image, where there is little but bash.
set -euo pipefail
read -ra serve <<<"$1"
read -ra health <<<"$2"

# check WHAT COMMAND...
check() {
  local what=$1
  shift
  if ! "$@"; then
    echo "FAILED: $what" >&2
    exit 1
  fi
  echo "ok: $what"
}

eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] && kill -0 "$server" || return 1
    sleep 0.2
  done
}

fails() { ! "$@" >/dev/null 2>&1; }

# prints PATTERN COMMAND...
prints() {
  local output
  output=$("${@:2}") && grep -qE "$1" <<<"$output"
}

status_of() (
  exec 3<>/dev/tcp/127.0.0.1/7777
  printf 'GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' "$1" >&3
  head -n 1 <&3
)

check "the user is 10001" [ "$(id -u)" = 10001 ]
check "the programs cannot be overwritten" [ ! -w "$(command -v kerf)" ]
check "no compiler came along" fails command -v g++
check "the health check fails without a server" fails "${health[@]}"

export KERF_ARENAS=/data/arenas
mkdir "$KERF_ARENAS"
cat >"$KERF_ARENAS/short.toml" <<'ARENA'
mode = "sandbox"
size = [16, 9]
seconds = 6
shape = [{ name = "block", box = [4, 2] }]
place = [{ shape = "block", at = [0, 2] }]
ARENA
"${serve[@]}" &
server=$!
check "the health check passes" eventually "${health[@]}"
check "the page is built in" prints '^HTTP/1.1 200' status_of /main.js

kerf-sim --server http://127.0.0.1:7777 --arena short --clients 4 --duration 0 --json /data/bots.json &
bots=$!
check "a result is stored" eventually compgen -G '/data/results/*.json'
kill -TERM $bots
# Status 3 says only that the machine was too busy for the timings to count.
wait $bots || [ $? = 3 ] || check "the bots end well" false
check "the bots saw no fault" grep -qE '"faults": ?\[\]' /data/bots.json
check "the bots cut" grep -qE '"cuts": ?[1-9]' /data/bots.json

results=(/data/results/*.json)
check "the round was played to its end" grep -qE '"ending": ?"finished"' "${results[0]}"
kill -TERM $server
check "SIGTERM stops the server cleanly" wait $server
check "the replay proves the result" prints '"verdict": ?"proved"' \
  kerf replay verify --json "/data/replays/$(basename "${results[0]}" .json).kerf"

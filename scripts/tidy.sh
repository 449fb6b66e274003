#!/usr/bin/env bash
# clang-tidy on one file of build-lint's compile commands. A clean result is remembered under a hash of all
# that it depends on, as ccache does for the compiler, since a folder takes up to a minute.
set -euo pipefail
file=$1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/kerf-tidy
mkdir -p "$cache"

read -r -d '' find_command <<'END' || true
import json, shlex, sys
entry = next(e for e in json.load(open("build-lint/compile_commands.json")) if e["file"] == sys.argv[1])
words = shlex.split(entry["command"])
print(*words[: words.index("-o")], sep="\n")
END
mapfile -t compile < <(python3 -c "$find_command" "$file")
key=$({
  clang-tidy-19 --version
  cat .clang-tidy
  printf '%s\n' "${compile[@]}"
  "${compile[@]}" -E -frewrite-includes -w "$file"
} | sed "s|$PWD||g" | sha256sum | cut -c-64)

[ ! -e "$cache/$key" ] || exit 0
clang-tidy-19 -p build-lint --quiet --config-file=.clang-tidy "$file" 2>&1 | { grep -v ' generated\.$' || true; }
touch "$cache/$key"

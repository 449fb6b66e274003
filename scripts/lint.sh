#!/usr/bin/env bash
# Every linter and type checker. With folders as arguments: only clang-format and clang-tidy, on those.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files --cached --others --exclude-standard -- "$@" | while read -r f; do [ ! -f "$f" ] || echo "$f"; done; }

lint_cpp() {
  echo "clang-format"
  files "$@" | grep -E '\.[ch]pp$' | xargs clang-format-19 --dry-run --Werror
  echo "clang-tidy"
  cmake --preset lint --log-level=WARNING >/dev/null
  cmake --build build-lint --target kerf_generated >/dev/null
  local folders
  folders=$(IFS='|' && echo "$*")
  sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build-lint/compile_commands.json | sort -u |
    grep -E "^$PWD/(build-lint/)?(${folders:-.*})/" | grep -v '/generated/' |
    xargs -P "$(nproc)" -n 1 clang-tidy-19 -p build-lint --quiet --config-file=.clang-tidy 2>&1 |
    { grep -v ' generated\.$' || true; }
}

lint_cpp "$@"

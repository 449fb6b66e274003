#!/usr/bin/env bash
# fuzz.sh [SECONDS [NAME...]]: runs the fuzzers of the preset `fuzz`, or those named, each for so long.
# What they learn stays in build-fuzz/corpus for the next run. An input that breaks one goes to build-fuzz/found.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-5}
shift || true
if ! [[ $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "fuzz: SECONDS is a whole number from 1 up, not \"$seconds\". Use: ./run fuzz [SECONDS [NAME...]]" >&2
  exit 2
fi

known=()
for program in build-fuzz/fuzz/*_fuzz; do
  [ ! -x "$program" ] || known+=("$(basename "$program" _fuzz)")
done
if [ ${#known[@]} = 0 ]; then
  echo "fuzz: no fuzzer is built; ./run fuzz builds them" >&2
  exit 2
fi
[ $# -gt 0 ] || set -- "${known[@]}"
for name in "$@"; do
  if [ ! -x "build-fuzz/fuzz/${name}_fuzz" ]; then
    echo "fuzz: there is no fuzzer \"$name\"; there are: ${known[*]}" >&2
    exit 2
  fi
done

# fuzz_one SECONDS NAME
fuzz_one() {
  local name=$2 program=build-fuzz/fuzz/$2_fuzz corpus=build-fuzz/corpus/$2 log=build-fuzz/fuzz/$2.log kept=()
  mkdir -p "$corpus" build-fuzz/found
  [ ! -d "tests/fuzz/kept/$name" ] || kept=("tests/fuzz/kept/$name")
  if "$program" --seeds="$corpus" >"$log" 2>&1 &&
    "$program" -max_total_time="$1" -max_len=8192 -len_control=20 -timeout=60 -print_funcs=0 \
      -artifact_prefix="build-fuzz/found/$name-" "$corpus" "${kept[@]}" >"$log" 2>&1; then
    echo "$name: $(awk '/DONE/ { print substr($1, 2) " inputs, " $4 " edges" }' "$log")"
  else
    grep -v '^#[0-9]' "$log" | tail -n 80 >&2
    echo "$name: FAILED. Once it is mended, keep the input in tests/fuzz/kept/$name/." >&2
    return 1
  fi
}
export -f fuzz_one
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}

# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz_one "$@"' fuzz "$seconds" || exit 1

#!/usr/bin/env bash
# Packs the release build in build/ as kerf_*.deb and libkerf-dev_*.deb, in the folder given, or build/deb.
# DEBFULLNAME and DEBEMAIL name the packages' maintainer.
set -euo pipefail
if [ $# -gt 1 ] || [[ ${1:-} == -* ]]; then
  echo "usage: ./run deb [FOLDER]" >&2
  exit 2
fi
root=$(realpath "$(dirname "$0")/..")
out=$(realpath -m "${1:-$root/build/deb}")
cd "$root"
if ! command -v dpkg >/dev/null; then
  echo "A .deb can be made only on Debian or a system like it. Elsewhere, use cmake --install." >&2
  exit 1
fi
if [ ! -x build/bin/kerf ]; then
  echo "There is no build/bin/kerf. ./run deb builds it, and then packs it." >&2
  exit 1
fi
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
need debhelper

version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
maintainer="${DEBFULLNAME:-The kerf authors} <${DEBEMAIL:-kerf@packages.invalid}>"
# The same commit and build give the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022
mkdir "$work/kerf"
cp -r packaging/debian "$work/kerf/debian"
cd "$work/kerf"

control=$(<debian/control)
echo "${control/@MAINTAINER@/"$maintainer"}" >debian/control
cat "$root/LICENSE" - >debian/copyright <<END

Code from the headers of Boost, CLI11, FlatBuffers and nlohmann-json is compiled
in. The notices that they ask for are in the folder notices, beside this file.
END
mkdir notices
for library in libcli11-dev libflatbuffers-dev nlohmann-json3-dev; do
  cp "/usr/share/doc/$library/copyright" "notices/${library%-dev}"
done
cat >debian/changelog <<END
kerf ($version) stable; urgency=medium

  * Release $version.

 -- $maintainer  $(date --utc --rfc-email --date "@$SOURCE_DATE_EPOCH")
END

if ! KERF_SOURCE=$root KERF_BUILD=$root/build DEB_RULES_REQUIRES_ROOT=no debian/rules binary >"$work/log" 2>&1; then
  cat "$work/log" >&2
  exit 1
fi
mkdir -p "$out"
for package in "$work"/*.deb; do
  mv "$package" "$out/"
  echo "$out/${package##*/}"
done

#!/usr/bin/env bash
# Fetches Caddy, Prometheus and Compose for tests/docker, into a cache folder. Without one, its tests are skipped.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source "$(dirname "$0")/packages.sh"
home=${XDG_CACHE_HOME:-$HOME/.cache}/kerf-stack
mkdir -p "$home/bin"
cd "$home"

# unpack PACKAGE PROGRAM...: takes programs out of one of Debian's packages. Installing it would start a service.
unpack() {
  local package=$1 flags=(-qq -o APT::Sandbox::User="$(id -un)")
  shift
  [ ! -x "bin/$1" ] || return 0
  echo "Fetching $package into $home"
  rm -rf unpacked ./*.deb
  if ! apt-get download "${flags[@]}" "$package" 2>/dev/null; then
    as_root apt-get update -qq
    apt-get download "${flags[@]}" "$package"
  fi
  dpkg-deb --extract ./*.deb unpacked
  mv "${@/#/unpacked/usr/bin/}" bin
  rm -r unpacked ./*.deb
}

if is_debian_12; then
  unpack caddy caddy
  unpack prometheus prometheus promtool
fi

# Debian 12's Compose is version 1, which cannot read the file.
if [ ! -x bin/docker-compose ] && command -v micromamba >/dev/null; then
  echo "Fetching docker-compose into $home"
  micromamba create --yes --quiet --no-deps --prefix "$home/conda" --channel conda-forge docker-compose
  ln -sf ../conda/bin/docker-compose bin/docker-compose
fi

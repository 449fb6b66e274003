#!/usr/bin/env bash
# Builds the image `kerf`, and plays a match in it. Arguments go to the builder, such as --build-arg JOBS=1.
# KERF_BUILDER (docker or buildah) chooses the builder, and KERF_BASE_IMAGE the base.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

fail() {
  echo "./run image: $1" >&2
  exit 1
}

work=$(mktemp -d "${TMPDIR:-/var/tmp}/kerf-image.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
base=${KERF_BASE_IMAGE:-}
build_flags=(--file docker/Dockerfile --tag kerf "$@")

# Lets the build reach npm's registry as this machine does. A secret is in no layer.
lend_npm_settings() {
  command -v npm >/dev/null || return 0
  local authority
  echo "registry=$(npm config get registry)" >"$work/npmrc"
  build_flags+=(--secret "id=npmrc,src=$work/npmrc")
  authority=$(npm config get cafile)
  [ -f "$authority" ] || authority=${NODE_EXTRA_CA_CERTS:-}
  [ -f "$authority" ] || return 0
  echo "cafile=/run/secrets/ca" >>"$work/npmrc"
  build_flags+=(--secret "id=ca,src=$authority")
}

# play_match CONFIG RUN...: CONFIG is a command that fills a template from the image's settings, and RUN... one
# that starts bash in the image.
play_match() {
  local serve health
  serve=$("$1" '{{range .Entrypoint}}{{.}} {{end}}{{range .Cmd}}{{.}} {{end}}')
  health=$("$1" '{{range .Healthcheck.Test}}{{.}} {{end}}')
  shift
  "$@" -c "$(<tests/docker/match_in_image.sh)" match_in_image "$serve" "${health#CMD }"
}

docker_config() { docker image inspect --format "{{with .Config}}$1{{end}}" kerf; }

with_docker() {
  DOCKER_BUILDKIT=1 docker build ${base:+--build-arg "BASE=$base"} "${build_flags[@]}" .
  play_match docker_config \
    docker run --rm --network none --read-only --cap-drop ALL --no-healthcheck --entrypoint bash kerf
  echo "Docker has the image as kerf."
}

# A bare Debian 12 from this machine's mirrors. They are lent to the build, and the image names none.
bootstrap_base() {
  local mirror proxy container
  # shellcheck disable=SC2016 # These variables are apt's.
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
    awk '$3 ~ /^bookworm(-security|-updates)?$/' | sort -u >"$work/sources.list"
  mirror=$(awk '$3 == "bookworm" { print $2; exit }' "$work/sources.list")
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  [[ ${proxy:-} != http* ]] || export http_proxy=$proxy

  echo "Making a bare Debian 12 with debootstrap"
  if ! debootstrap --variant=minbase bookworm "$work/base" ${mirror:+"$mirror"} >"$work/log" 2>&1; then
    tail "$work/log" >&2
    fail "debootstrap failed"
  fi
  [ -n "$mirror" ] || cp "$work/base/etc/apt/sources.list" "$work/sources.list"
  (
    cd "$work/base"
    truncate --size 0 etc/apt/sources.list etc/hostname etc/resolv.conf
    rm -rf var/cache/apt/{*.bin,archives/*.deb} var/lib/apt/lists/* var/log/bootstrap.log \
      usr/share/{info,locale,man}/*
    find usr/share/doc -type f ! -name copyright -delete
  )
  build_flags+=(--volume "$work/sources.list:/etc/apt/sources.list:ro")

  base=localhost/kerf-base
  container=$(own_buildah from scratch)
  own_buildah add --quiet "$container" "$work/base" /
  own_buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  own_buildah commit --quiet --format docker --rm "$container" "$base" >/dev/null
}

# vfs copies each layer whole, so the store is a passing one.
buildah_store=(--storage-driver vfs --root "$work/store" --runroot "$work/run")
own_buildah() { buildah "${buildah_store[@]}" "$@"; }

buildah_config() { own_buildah inspect --type image --format "{{with .Docker.Config}}$1{{end}}" kerf; }

with_buildah() {
  local archive=build-image/kerf.tar container
  [ "$(id -u)" = 0 ] || fail "no Docker engine answers, and building with buildah takes root"
  need buildah debootstrap iproute2
  export BUILDAH_ISOLATION=chroot
  [ -n "$base" ] || bootstrap_base
  # OCI's format has no health check.
  own_buildah build --format docker --build-arg "BASE=$base" "${build_flags[@]}" .

  # A chroot shares the machine's ports, unless it is given a network of its own.
  container=$(own_buildah from --pull-never kerf)
  play_match buildah_config unshare --net sh -c 'ip link set lo up && exec "$@"' sh \
    buildah "${buildah_store[@]}" run --cap-drop ALL "$container" -- bash

  mkdir -p "${archive%/*}"
  rm -f "$archive"
  own_buildah push --quiet kerf "docker-archive:$archive:kerf:latest"
  echo "The image is in $archive ($(du -m "$archive" | cut -f1) MiB), for: docker load -i $archive"
}

builder=${KERF_BUILDER:-$(docker info >/dev/null 2>&1 && echo docker || echo buildah)}
[[ $builder =~ ^(docker|buildah)$ ]] || fail "KERF_BUILDER is \"$builder\", and must be docker or buildah"
lend_npm_settings
"with_$builder"

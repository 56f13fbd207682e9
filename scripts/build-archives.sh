#!/usr/bin/env bash
# build-archives.sh FOLDER CXX: leaves libisal.a and libsimdjson.a in FOLDER, built from the distribution's source
# packages for the machine that CXX compiles for.
set -euo pipefail
# shellcheck source=scripts/private-apt.sh
source "$(dirname "$0")/private-apt.sh"

archives=$(realpath -m "$1")
cxx=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# fetch SOURCE_PACKAGE DEV_PACKAGE: the release whose headers are installed, since we compile against those.
fetch() {
  local release version
  release=$(dpkg-query -W -f '${source:Upstream-Version}\n' "$2" | sed -n 1p)
  version=$(apt-cache "${private_apt[@]}" showsrc --only-source "$1" |
    awk -v release="$release" '$1 == "Version:" && index($2, release) && !found++ { print $2 }')
  if [[ -z $version ]]; then
    echo "apt's sources offer no source package $1 $release; without it, build with -DLOGMILL_STATIC=OFF" >&2
    return 1
  fi
  apt-get "${private_apt[@]}" -qq source --only-source "$1=$version" >/dev/null
}

build_isal() {
  local machine options=()
  machine=$("$cxx" -dumpmachine)
  if [[ ${machine%%-*} != "$(uname -m)" ]]; then
    options=("host_cpu=${machine%%-*}" "CC=$machine-gcc" "AR=$machine-ar")
  fi
  make -s -C libisal-*/ -f Makefile.unx -j "$(nproc)" units='igzip crc' DEBUG= DEBUG_nasm= have_threads=n \
    "${options[@]}" lib >/dev/null
  mv libisal-*/bin/isa-l.a libisal.a
}

build_simdjson() {
  local source=(simdjson-*/)
  "$cxx" -std=c++20 -O3 -DNDEBUG -DSIMDJSON_THREADS_ENABLED=1 -ffunction-sections -fdata-sections \
    -I "${source[0]}include" -I "${source[0]}src" -c "${source[0]}src/simdjson.cpp" -o simdjson.o
  "$("$cxx" -print-prog-name=ar)" rcs libsimdjson.a simdjson.o
}

cd "$work"
private_apt_init "$work/apt" deb-src
fetch libisal libisal-dev
fetch simdjson libsimdjson-dev
build_simdjson &
build_isal
wait $!
mkdir -p "$archives"
mv libisal.a libsimdjson.a "$archives"

# shellcheck shell=bash
# ./dev build, run and package, and the steps that every kind of build shares.
: "${root:?}" "${build:?}"

LIBRARY_PACKAGES=(libcli11-dev libspdlog-dev libfmt-dev libre2-dev libhwy-dev libxxhash-dev libabsl-dev
  libutf8proc-dev libicu-dev libzstd-dev libbz2-dev liblzma-dev libisal-dev libsimdjson-dev libmaxminddb-dev
  libpcre2-dev libsqlite3-dev zlib1g-dev pdqsort-dev)
BUILD_PACKAGES=(g++ cmake ninja-build pkgconf python3 python3-yaml uap-core "${LIBRARY_PACKAGES[@]}")
ARCHIVE_PACKAGES=(dpkg-dev make nasm icu-devtools)

# The distribution's Python, because the modules come from the distribution too.
python=/usr/bin/python3

# configure FOLDER CMAKE_OPTION...: does nothing if the options are those of last time.
configure() {
  local folder=$1 testing=ON
  shift
  [[ -n $(missing_packages catch2) ]] && testing=OFF
  set -- -G Ninja "-DPython3_EXECUTABLE=$python" "-DBUILD_TESTING=$testing" \
    "-DLOGMILL_WERROR=${LOGMILL_WERROR:-OFF}" "$@"
  [[ -f $folder/dev-options && $(<"$folder/dev-options") == "$*" ]] && return
  echo "dev: configuring $folder" >&2
  rm -f "$folder/dev-options"
  cmake --no-warn-unused-cli -S "$root" -B "$folder" "$@" >/dev/null </dev/null ||
    fail "cmake could not configure $folder"
  echo "$*" >"$folder/dev-options"
}

# compile FOLDER [TARGET...]: silent when there is nothing to do.
compile() {
  local folder=$1
  shift
  (cd "$folder" && ninja -j "$(nproc)" "$@") </dev/null 2>&1 |
    sed -u -e '/^ninja: no work to do/d' -e '/Re-checking globbed directories/d' >&2
}

# The sources that differ from the last commit, as a CMake list. It is empty outside a git checkout.
edited_sources() {
  { git -C "$root" diff --name-only HEAD -- '*.cpp' 2>/dev/null || true; } | paste -sd ';'
}

build_static() {
  mkdir -p "$build"
  {
    # Two runs at once, as in `./dev run clean | ./dev run sitecount`, must not build over each other.
    flock 9
    need_packages "${BUILD_PACKAGES[@]}" "${ARCHIVE_PACKAGES[@]}" tzdata
    configure "$build" -DLOGMILL_STATIC=ON "-DLOGMILL_EDITED=$(edited_sources)"
    compile "$build" "$@"
  } 9>"$build/dev-lock"
}

dev_build() {
  build_static logmill
}

dev_run() {
  dev_build
  exec "$build/logmill" "$@"
}

dev_package() {
  need_packages file
  build_static logmill manuals
  (cd "$build" && cpack)
}

# shellcheck shell=bash
# The ./dev commands that run tests on this machine's own kind of binary.
: "${root:?}" "${build:?}" "${python:?}"

CASE_PACKAGES=(tzdata gzip xz-utils bzip2 zstd time jq)

need_test_packages() {
  need_packages "${BUILD_PACKAGES[@]}" "${CASE_PACKAGES[@]}" catch2 logrotate
  command -v promtool >/dev/null || need_packages prometheus
}

run_ctest() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

# run_suite FOLDER [UNITTEST_OPTION...]: a Python suite that CTest does not run, on the static binary.
run_suite() {
  (cd "$root" && LOGMILL=$build/logmill XDG_CACHE_HOME=$build/cache \
    "$python" -m unittest discover -s "tests/$1" -t . "${@:2}")
}

# test_sanitized FOLDER SANITIZERS [CTEST_OPTION...]
test_sanitized() {
  need_test_packages
  configure "$1" "-DLOGMILL_SANITIZE=$2"
  compile "$1"
  run_ctest "$1" "${@:3}"
}

dev_test() {
  need_test_packages
  build_static
  run_ctest "$build" "$@"
}

dev_sanitize() {
  test_sanitized "$build/sanitize" address,undefined "$@"
}

dev_tsan() {
  test_sanitized "$build/tsan" thread "$@"
}

dev_servers() {
  need_packages nginx apache2-bin haproxy caddy squid redis-server rsyslog rsync default-jdk-headless liblogback-java \
    liblog4j2-java
  # One that came from a versioned package may be in use, and installing this would disable its service.
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_packages postgresql
  dev_build
  run_suite servers "$@"
}

dev_browser() {
  need_packages chromium firefox-esr poppler-utils
  dev_build
  run_suite browser "$@"
}

dev_duckdb() {
  need_conda "$build/duckdb" duckdb-cli
  dev_build
  DUCKDB=$build/duckdb/bin/duckdb run_suite duckdb "$@"
}

# dev_spark [UNITTEST_OPTION...], or dev_spark bench [OPTION...]
dev_spark() {
  need_conda "$build/spark" pyspark=4.1 openjdk=17
  dev_build
  # The suite imports pyspark, so it runs on the environment's Python.
  local -x PATH=$build/spark/bin:$PATH
  local spark_python=$build/spark/bin/python3
  if [[ ${1:-} == bench ]]; then
    need_packages time
    "$spark_python" "$root/tests/bench/spark_race.py" --binary "$build/logmill" "${@:2}"
  else
    python=$spark_python run_suite spark "$@"
  fi
}

dev_installs() {
  need_test_packages
  need_packages git
  dev_package
  run_suite install "$@"
}

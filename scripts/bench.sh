# shellcheck shell=bash
# ./dev bench: finds or installs the peers, then hands over to tests/bench.
: "${root:?}" "${build:?}" "${python:?}"

dev_bench() {
  local bench=("$python" "$root/tests/bench/bench.py" --binary "$build/logmill" "$@") tools
  need_packages python3
  if [[ " $* " == *" --help "* || " $* " == *" -h "* ]]; then
    exec "${bench[@]}"
  fi
  tools=$("${bench[@]}" --list-tools)
  need_packages mawk time gzip
  [[ $tools != *goaccess* ]] || need_packages goaccess
  if { [[ $tools == *duckdb* ]] && ! command -v duckdb >/dev/null; } ||
    { [[ $tools == *polars* ]] && ! python3 -c 'import polars' 2>/dev/null; }; then
    need_conda "$build/peers" duckdb-cli polars
    PATH=$build/peers/bin:$PATH
  fi
  dev_build
  exec "${bench[@]}"
}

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
  need_packages mawk time gzip bzip2 xz-utils zstd
  # Debian's ripgrep 13 takes three times as long on this search as later ones.
  if [[ $tools == *ripgrep* ]]; then
    need_conda "$build/ripgrep" ripgrep
    PATH=$build/ripgrep/bin:$PATH
  fi
  # ClickHouse as a library, from its makers.
  if [[ $tools == *clickhouse* ]] && ! node -e "require('chdb')" 2>/dev/null; then
    command -v npm >/dev/null || need_packages nodejs npm
    [[ -d $build/chdb/node_modules/chdb ]] || npm install --prefix "$build/chdb" chdb >&2
    export NODE_PATH=$build/chdb/node_modules
  fi
  [[ $tools != *goaccess* ]] || need_packages goaccess
  if { [[ $tools == *duckdb* ]] && ! command -v duckdb >/dev/null; } ||
    { [[ $tools == *polars* ]] && ! python3 -c 'import polars' 2>/dev/null; }; then
    need_conda "$build/peers" duckdb-cli polars
    PATH=$build/peers/bin:$PATH
  fi
  dev_build
  exec "${bench[@]}"
}

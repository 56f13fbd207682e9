# shellcheck shell=bash
# ./dev fuzz [SECONDS] [NAME...]: the corpus grows in build/fuzz/corpus, and failing inputs land in build/fuzz/found.
: "${root:?}" "${build:?}"

run_fuzzer() {
  local name=$1 seconds=$2 folder=$build/fuzz seeds=("$root/sample_logs")
  [[ -d $root/tests/fuzz/seeds/$name ]] && seeds+=("$root/tests/fuzz/seeds/$name")
  mkdir -p "$folder/corpus/$name" "$folder/found"
  if "$folder/${name}_fuzzer" "-max_total_time=$seconds" -max_len=4096 -timeout=20 \
    "-artifact_prefix=$folder/found/$name-" "$folder/corpus/$name" "${seeds[@]}" &>"$folder/$name.log"; then
    echo "$name: $(grep '^Done' "$folder/$name.log")"
  else
    tail -n 60 "$folder/$name.log"
    echo "$name: failed; the whole log is $folder/$name.log"
    return 1
  fi
}

dev_fuzz() {
  local seconds=600 names source name failed=()
  [[ ${1:-} =~ ^[1-9][0-9]*$ ]] && seconds=$1 && shift
  names=("$@")
  if ((${#names[@]} == 0)); then
    for source in "$root"/tests/fuzz/*_fuzzer.cpp; do names+=("$(basename "$source" _fuzzer.cpp)"); done
  fi
  need_packages "${BUILD_PACKAGES[@]}" tzdata clang libclang-rt-dev
  configure "$build/fuzz" -DCMAKE_CXX_COMPILER=clang++ -DLOGMILL_FUZZ=ON
  compile "$build/fuzz" "${names[@]/%/_fuzzer}"
  for name in "${names[@]}"; do
    run_fuzzer "$name" "$seconds" || failed+=("$name")
  done
  ((${#failed[@]} == 0)) || fail "fuzzers that found a fault: ${failed[*]}"
}

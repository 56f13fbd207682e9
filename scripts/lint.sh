# shellcheck shell=bash
# ./dev lint [LINTER...]
: "${root:?}" "${build:?}" "${python:?}"

cpp_files() {
  find src tests -name '*.cpp' -o -name '*.h' | sort
}

lint_clang-format() {
  cpp_files | xargs clang-format --dry-run --Werror
}

# Earlier versions also check the system's headers in every file, which takes three times as long.
lint_clang-tidy() {
  need_packages "${BUILD_PACKAGES[@]}" catch2 jq
  configure "$build/lint" -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
  compile "$build/lint" build.ninja # This finds new and removed sources.
  {
    jq -r '.[].file' "$build/lint/compile_commands.json" | grep -E '/Unity/|/(src|tests)/'
    cpp_files | grep '^tests/bench/.*\.cpp$'
  } | xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-22 -p "$build/lint" --config-file .clang-tidy --quiet 2>&1 |
    sed -u '/^[0-9]* warnings\? generated\.$/d'
}

lint_shellcheck() {
  find dev .ci/run scripts tests -type f \( -name '*.sh' -o -name dev -o -name run \) -print0 | xargs -0 shellcheck -x
}

lint_flake8() {
  "$python" -m flake8 scripts spark tests
}

lint_mypy() {
  "$python" -m mypy --cache-dir "$build/mypy"
}

dev_lint() {
  local linter failed=()
  (($#)) || set -- clang-format shellcheck flake8 mypy clang-tidy
  need_packages "${@/clang-tidy/clang-tidy-22}"
  cd "$root" || exit
  for linter; do
    "lint_$linter" || failed+=("$linter")
  done
  ((${#failed[@]} == 0)) || fail "lint failed: ${failed[*]}"
}

#!/bin/sh
# What the cases know as `logmill`. It runs the binary, and notes an exit code that the case does not expect.
# The runner links to it from a case's own folder of tools, so it needs nothing from the environment.
tools=${0%/*}
"$tools/unwatched/logmill" "$@"
code=$?
# 141 is SIGPIPE. A code of one digit is logmill's own, unlike that of another signal or of a sanitizer.
case ${EXPECTED_EXIT:-none}:$code in
  "$code:$code" | none:0 | none:141 | any:141 | any:?) ;;
  *) printf 'exit %s: logmill %s\n' "$code" "$*" >> "$tools/unexpected" ;;
esac
exit "$code"

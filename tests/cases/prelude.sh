# shellcheck shell=bash
# Functions for the case files. The runner sets CASES to this folder and SAMPLES to sample_logs/.
# CASE_TOOLS holds the bare binary, unwatched/logmill, and the file `unexpected`, any line of which fails the case.

# The start of an access-log line, up to its request.
export P='192.0.2.1 - - [01/Mar/2024:10:00:00 +0000]'

# hit PATH [STATUS] [BYTES] [CLIENT] [TIME]: one line of a combined log
hit() {
  printf '%s - - [%s] "GET %s HTTP/1.1" %s %s "-" "curl/8.5.0"\n' \
    "${4:-192.0.2.1}" "${5:-01/Mar/2024:10:00:00 +0000}" "$1" "${2:-200}" "${3:-10}"
}

# at CLOCK PATH [STATUS] [BYTES] [CLIENT]: the same, at this time on 1 March 2024
at() { hit "$2" "${3:-200}" "${4:-10}" "${5:-192.0.2.1}" "01/Mar/2024:$1 +0000"; }

# visit REFERER AGENT: one line of a combined log
visit() { printf '%s "GET / HTTP/1.1" 200 10 "%s" "%s"\n' "$P" "$1" "$2"; }

export FIREFOX='Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0'

# view CLOCK PATH [CLIENT] [AGENT] [METHOD] [REFERER]: one line of a combined log, by default a person's
view() {
  printf '%s - - [01/Mar/2024:%s +0000] "%s %s HTTP/1.1" 200 10 "%s" "%s"\n' \
    "${3:-192.0.2.1}" "$1" "${5:-GET}" "$2" "${6:--}" "${4:-$FIREFOX}"
}

# database FILE KIND [NETWORK=JSON...]: writes a MaxMind DB file
database() { python3 "$CASES/../support/mmdb.py" "$@"; }

# row WIDTH [COLUMN=VALUE...]: one tab-separated row, its other cells empty
row() {
  local width=$1 cells=() i pair IFS=$'\t'
  shift
  for ((i = 1; i <= width; i++)); do cells[i]=; done
  for pair; do cells[${pair%%=*}]=${pair#*=}; done
  printf '%s\n' "${cells[*]}"
}

# lines TEXT...: each on a line of its own
lines() { printf '%s\n' "$@"; }

# tsv ROW...: each on a line of its own, with | as a tab
tsv() { lines "$@" | tr '|' '\t'; }

# repeat COUNT CHARACTER: with no newline
repeat() { head -c "$1" /dev/zero | tr '\0' "$2"; }

# joined: standard input on one line
joined() { paste -sd ' '; }

# counters: c.json on one line
counters() {
  jq -r '["lines=\(.lines) used=\(.used) filtered=\(.filtered) skipped=\(.skipped)"]
    + (.dropped | to_entries | sort_by(.key) | map("\(.key)=\(.value)")) | join(" ")' c.json
}

# counted ARGUMENT...: what logmill prints, then its counters
counted() {
  rm -f c.json
  logmill "$@" --counters c.json
  counters
}

# attempt ARGUMENT...: what logmill prints, then its exit code; its messages go to the file err
attempt() {
  EXPECTED_EXIT=any logmill "$@" 2> err
  echo "exit $?"
}

# exits CODE COMMAND...: runs it, and fails the case unless each logmill in it exits with that code
exits() { EXPECTED_EXIT=$1 "${@:2}"; }

# says TEXT...: whether the file err holds each
says() {
  local text
  for text; do
    if grep -qiF -- "$text" err; then echo "says $text"; else echo "no '$text' in: $(cat err)"; fi
  done
}

# json: standard input, which must be valid JSON in valid UTF-8, on one line
json() { python3 -c 'import json, sys; print(json.dumps(json.loads(sys.stdin.buffer.read().decode())))'; }

# terminal ARGUMENT...: what logmill shows on a terminal that is WIDTH columns wide
terminal() { python3 "$CASES/terminal.py" "${WIDTH:-100}" logmill "$@"; }

# widths: the display width of each line of standard input, which must be valid UTF-8
widths() {
  python3 -c 'import sys, unicodedata
for line in sys.stdin.buffer.read().decode().splitlines():
    print(sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in line))'
}

# peaks_under KILOBYTES ARGUMENT...: runs logmill, and adds a line if it held more memory than that
peaks_under() {
  local limit=$1 peak
  shift
  /usr/bin/time -f %M -o peak logmill "$@"
  peak=$(tail -1 peak)
  [ "${LOGMILL_SANITIZED:-}" = 1 ] || [ "$peak" -lt "$limit" ] || echo "peaked at $peak kB"
}

# traffic FIRST LAST: those lines of an endless combined log, a second apart from 10:00:00 on
traffic() {
  seq "$1" "$2" | awk '{ printf "192.0.2.%d - - [01/Mar/2024:%02d:%02d:%02d +0000] \"GET /%d HTTP/1.1\" 200 10 \"-\" \"-\"\n",
    $1 % 250 + 1, 10 + $1 / 3600, $1 / 60 % 60, $1 % 60, $1 }'
}

# day DD: a combined log of that day in March 2024, with a line for each second and a path for each line
day() {
  seq 0 86399 | awk -v d="$1" '{ printf "192.0.2.%d - - [%s/Mar/2024:%02d:%02d:%02d +0000] \"GET /secret/%d HTTP/1.1\" 200 10 \"-\" \"curl/8.5.0\"\n",
    $1 % 200, d, $1 / 3600, $1 / 60 % 60, $1 % 60, $1 }'
}

# stops ARGUMENT...: logmill's exit code, its output if it has any, the file that it names, and whether st is as it was
stops() {
  cp st st.before
  attempt "$@"
  sed -n 's/^logmill: \(.*\): cannot tell which of its lines have been counted.*/in doubt: \1/p' err
  cmp -s st st.before || echo "the state changed"
}

# soon CONDITION: waits until that shell command succeeds, and ends the case if it never does
soon() {
  local limit=$((SECONDS + 60))
  until eval "$1" > /dev/null 2>&1; do
    if ((SECONDS > limit)); then
      echo "never: $1"
      exit 1
    fi
    sleep 0.05
  done
}

# holds FILE TEXT: waits until the file's lines, joined by spaces and with | for each tab, are that text
holds() { soon "[ \"\$(tr '\t' '|' < $1 | joined)\" = ${2@Q} ]"; }

# The command of each job whose exit code has not been looked at, by its process number.
declare -A started

# reap JOB PATTERN: waits for it, and fails the case unless its exit code matches the regular expression
reap() {
  wait "$1"
  local code=$?
  [[ $code =~ ^($2)$ ]] || echo "exit $code: ${started[$1]}" >> "$CASE_TOOLS/unexpected"
  unset "started[$1]"
  return "$code"
}

# kill_jobs: ends those that still run; the others must have ended well
kill_jobs() {
  local each
  jobs -p | xargs -r kill -KILL
  for each in "${!started[@]}"; do reap "$each" '0|137|141'; done
} 2> /dev/null

# start COMMAND...: runs it in the background as $job, without descriptor 3, until it ends or the case does
start() {
  PATH=$CASE_TOOLS/unwatched:$PATH "$@" <&0 3>&- &
  job=$!
  started[$job]=$*
  trap kill_jobs EXIT
}

# follow ARGUMENT...: starts logmill --follow, which writes the files out, err and c.json
follow() {
  rm -f c.json
  start logmill "$@" --follow --counters c.json > out 2> err
}

# has_read COUNT: waits until the follower has dealt with that many lines
has_read() { soon "grep -qE '\"lines\": ?$1\\b' c.json"; }

# ends: waits until the job ends, and prints its exit code
ends() {
  soon "! kill -0 $job"
  reap "$job" "[0-9]|141|${code_of_signal:-0}"
  echo "exit $?"
}

# stop [SIGNAL]: the same, after a signal
stop() {
  local code_of_signal=$((128 + $(kill -l "${1:-TERM}")))
  kill -"${1:-TERM}" "$job"
  ends
}

# slow_pipe: makes the pipe `pipe`, which stays open until descriptor 3 is closed
slow_pipe() {
  mkfifo pipe
  exec 3<> pipe
}

# on_screen COLUMNS ROWS ARGUMENT...: starts logmill --follow on a terminal, as screen.py describes
on_screen() { start python3 "$CASES/screen.py" "$1" "$2" logmill "${@:3}" --follow; }

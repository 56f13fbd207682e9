# shellcheck shell=bash
# Functions for the case files. The runner sets CASES to this folder and SAMPLES to sample_logs/.

# The start of an access-log line, up to its request.
export P='192.0.2.1 - - [01/Mar/2024:10:00:00 +0000]'

# hit PATH [STATUS] [BYTES] [CLIENT] [TIME]: one line of a combined log
hit() {
  printf '%s - - [%s] "GET %s HTTP/1.1" %s %s "-" "curl/8.5.0"\n' \
    "${4:-192.0.2.1}" "${5:-01/Mar/2024:10:00:00 +0000}" "$1" "${2:-200}" "${3:-10}"
}

# visit REFERER AGENT: one line of a combined log
visit() { printf '%s "GET / HTTP/1.1" 200 10 "%s" "%s"\n' "$P" "$1" "$2"; }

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
  logmill "$@" 2> err
  echo "exit $?"
}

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

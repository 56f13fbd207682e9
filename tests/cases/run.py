#!/usr/bin/env python3
"""Runs case files against a logmill binary: run.py BINARY FILE...

A case starts with `== its name`. Lines that start with `$ ` are one bash script, run in an empty folder
after prelude.sh. The other lines are what it must print, with each tab shown as an arrow.
Cases run side by side, one for each processor, or N of them if a file has the line `At once: N`.

A case also fails if any logmill in it exits with a code other than 0, be it in a pipeline, in $(...) or under
another program, unless the case shows that it expects that:

  exits 2 logmill ...     that code and no other; `counted`, `terminal` and the like may stand for `logmill`
  attempt ...             prints the code, as `ends` and `stop` do for a job from `start` or `follow`
  logmill ... || ...      or with &&, or after if, elif, while, until or !
  logmill ...; echo $?    or any next command with $?, or with PIPESTATUS after a pipeline

The test must be of logmill's own code: `logmill ... | cmp - a && echo same` expects 0.
A death by a signal fails the case even so, but for SIGPIPE and a signal that `stop` sent.
`logmill` is watch.sh here, so a run that is to get a signal must come from `start`.
"""
import difflib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS_BEFORE_GIVING_UP = 300
TIMED_OUT = 124

# The rest of a simple command. What these do not recognise as tested is held to exit code 0.
WORDS = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|[$<]\([^()]*\)|[^'"\\;&|()\n])*"""
SETTINGS = r"(?:\w+=[^\s;&|()]* +)*"
NEXT_COMMAND = r" *[;\n][^;&|\n]*"
TESTS_OF_THE_CODE = [
    rf"(?:^|[;&|{{]|(?<![$<>])\(|\b(?:then|else|do) ) *{SETTINGS}(?=logmill {WORDS}(?:\|\||&&|{NEXT_COMMAND}\$\?))",
    rf"\$\( *{SETTINGS}(?=logmill {WORDS}(?:\|\||&&|{NEXT_COMMAND}\$\?))",
    rf"(?:^|[;&|{{]) *\w+=\$\((?=logmill {WORDS}\) *(?:\|\||&&|{NEXT_COMMAND}\$\?))",
    rf"(?:^|[;&|{{]) *{SETTINGS}(?=logmill {WORDS}(?:\|{WORDS})+{NEXT_COMMAND}PIPESTATUS)",
    rf"(?:\b(?:if|elif|while|until)|!) +(?:{WORDS}\| *)*{SETTINGS}(?=logmill {WORDS}(?:[;\n]|$))",
]


def with_tested_runs_marked(script: str) -> str:
    """Tells watch.sh which runs have their code tested. An ERR trap could not: it fires before `echo $?`, and
    is silent in all that stands before a `||`, even in a substitution whose code is lost."""
    for test in TESTS_OF_THE_CODE:
        script = re.sub(test, r"\g<0>EXPECTED_EXIT=any ", script, flags=re.M)
    return script


def install_tools(tools: Path, binary: Path) -> None:
    (tools / "unwatched").mkdir()
    (tools / "unwatched/logmill").symlink_to(binary)
    (tools / "logmill").symlink_to(HERE / "watch.sh")
    # The interpreter itself, since a version manager's shim is slow to start.
    (tools / "python3").symlink_to(sys.executable)
    (tools / "unexpected").touch()


def failure(binary: Path, file: str, case: str) -> str:
    """What went wrong in the case, or nothing."""
    name, *lines = case.rstrip("\n").split("\n")
    script = with_tested_runs_marked("\n".join(line[2:] for line in lines if line.startswith("$ ")))
    wanted = [line for line in lines if not line.startswith("$ ")]
    env = os.environ | {"TZ": "UTC", "LC_ALL": "C", "CASES": str(HERE), "SAMPLES": str(HERE.parents[1] / "sample_logs")}
    for setting in ("NO_COLOR", "COLUMNS", "LINES", "EXPECTED_EXIT"):
        env.pop(setting, None)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as tools:
        install_tools(Path(tools), binary)
        env |= {"PATH": f"{tools}:{env['PATH']}", "CASE_TOOLS": tools, "XDG_CACHE_HOME": f"{tools}/cache"}
        command = ["timeout", str(SECONDS_BEFORE_GIVING_UP), "bash", "-c", f'. "$CASES/prelude.sh"\n{script}']
        done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        unexpected = Path(tools, "unexpected").read_text(encoding="utf-8", errors="replace").splitlines()
    if done.returncode == TIMED_OUT:
        unexpected.append(f"exit {TIMED_OUT}: the case ran out of time")
    got = done.stdout.decode(errors="backslashreplace").replace("\t", "→").removesuffix("\n").split("\n")
    errors = done.stderr.decode(errors="replace")
    if got == wanted and not unexpected and not re.search(r"Sanitizer|: runtime error: ", errors):
        return ""
    difference = [line[:200] for line in difflib.unified_diff(wanted, got, lineterm="")][2:40]
    codes = [line[:200] for line in unexpected[:10]]
    return "\n  ".join([f"FAIL {Path(file).name}: {name}", *codes, *difference, f"stderr: {errors[:600].strip()}"])


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    texts = {file: Path(file).read_text(encoding="utf-8") for file in sys.argv[2:]}
    cases = [(file, case) for file, text in texts.items() for case in re.split(r"^== ", text, flags=re.M)[1:]]
    asked = re.findall(r"^At once: (\d+)$", "\n".join(texts.values()), flags=re.M)
    at_once = max([len(os.sched_getaffinity(0)), *map(int, asked)])
    failed = 0
    binary = Path(sys.argv[1]).resolve(strict=True)
    with ThreadPoolExecutor(at_once) as pool:
        for message in filter(None, pool.map(lambda case: failure(binary, *case), cases)):
            print(message, flush=True)
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())

"""The pages of the manual, and the examples in them.

A block fenced as `console` is a shell session: a line that starts with `$ ` is a command, which a backslash continues,
and the other lines are what it writes to stdout and stderr. `console terminal` runs on a pseudo-terminal. The blocks of
one page run in order in one folder, so they share files but not variables.
"""
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.binary import SAMPLES, SECONDS_BEFORE_GIVING_UP, binary, environment

ROOT = SAMPLES.parent
FENCED = re.compile(r"^```(?P<kind>.*)\n(?P<body>(?:.*\n)*?)```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
ON_TERMINAL = [sys.executable, ROOT / "tests/cases/terminal.py", "80"]
DEV = '#!/bin/sh\n[ "$1" = run ] || { echo "an example may use only ./dev run"; exit 2; }\nshift\nexec logmill "$@"\n'


def pages():
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@dataclass
class Example:
    block: re.Match

    @property
    def line(self):
        return self.block.string.count("\n", 0, self.block.start()) + 1

    @property
    def shown(self):
        return self.block["body"]

    def run(self, folder):
        """The block as it would read with what its commands write today."""
        commands = COMMAND.findall(self.shown)
        # A NUL ends each command's output. The next command still sees its exit code.
        script = "mark() { local code=$?; printf '\\0'; return $code; }\n" + "".join(f"{c}mark\n" for c in commands)
        under = ON_TERMINAL if self.block["kind"].split() == ["console", "terminal"] else []
        settings = {"PATH": f"{folder.parent / 'bin'}{os.pathsep}{os.environ['PATH']}", "NO_COLOR": 1, "LC_ALL": "C"}
        with subprocess.Popen([*under, "bash", "-c", script], cwd=folder, env=environment(settings),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              start_new_session=True) as shell:
            try:
                written, _ = shell.communicate(timeout=SECONDS_BEFORE_GIVING_UP)
            except BaseException:
                # An example that fails may leave a follower running.
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
                raise
        outputs = written.decode(errors="backslashreplace").split("\0")
        return "".join(f"$ {command}{output}" for command, output in zip(commands, outputs))


def examples_in(text):
    return [Example(block) for block in FENCED.finditer(text) if block["kind"].split()[:1] == ["console"]]


@contextmanager
def checkout():
    """A folder that looks to an example like a built checkout."""
    with tempfile.TemporaryDirectory() as name:
        folder, programs = Path(name, "logmill"), Path(name, "bin")
        shutil.copytree(SAMPLES, folder / "sample_logs")
        for place in (programs, folder / "build"):
            place.mkdir()
            (place / "logmill").symlink_to(binary())
        (folder / "dev").write_text(DEV)
        (folder / "dev").chmod(0o755)
        yield folder


def rewrite(page):
    text = page.read_text(encoding="utf-8")
    with checkout() as folder:
        results = [(example.block.span("body"), example.run(folder)) for example in examples_in(text)]
    for (start, end), result in reversed(results):
        text = text[:start] + result + text[end:]
    page.write_text(text, encoding="utf-8")


# `python3 -m tests.docs.pages PAGE...` puts today's output into the pages. Read the difference before keeping it.
if __name__ == "__main__":
    for argument in sys.argv[1:]:
        rewrite(Path(argument))

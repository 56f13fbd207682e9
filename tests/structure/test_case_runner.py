"""The runner of the case files fails a case in which logmill ends in a way that the case does not expect."""
import re
import subprocess
import sys
from pathlib import Path

from tests.support.binary import BinaryTest, binary

RUNNER = Path(__file__).resolve().parents[1] / "cases/run.py"
# It ends as the word after `query` says.
STAND_IN = b'#!/bin/sh\nulimit -c 0\ncase $2 in [A-Z]*) kill -s "$2" $$ ;; wait) exec sleep 60 ;; esac\nexit "$2"\n'

UNEXPECTED = [
    "logmill query absent", "logmill query absent; true", "logmill query absent | cat", "true | logmill query absent",
    "x=$(logmill query absent)", 'echo "$(logmill query absent)"', "cat <(logmill query absent)",
    "(logmill query absent)", "counted query absent", "terminal query absent", "env -u TZ logmill query absent",
    "bash -c 'logmill query absent'", "logmill query absent & wait", "true && logmill query absent",
    "logmill query absent | cat && true", "cat <(logmill query absent) || true", "echo $(logmill query absent) || true",
    "if logmill query absent | cat; then true; fi", "if true; then logmill query absent; fi",
    "logmill query absent; true; echo $?", "logmill query absent | cat; echo $?",
    "f() { logmill query absent; true; }; f || true", "logmill query absent; attempt query absent",
    "exits 2 logmill query absent", "exits 1 logmill query absent; logmill query absent",
    'start logmill query absent; soon "! kill -0 $job"',
]
EXPECTED = [
    "attempt query absent", "exits 1 logmill query absent | cat", "exits 1 counted query absent",
    "x=$(exits 1 logmill query absent)", "exits 1 terminal query absent", "logmill query absent || true",
    "true | TZ=UTC logmill query 'absent;' 2>&1 && true", "if logmill query absent; then true; fi",
    "while true | logmill query absent; do true; done", "! logmill query absent", "logmill query absent; echo $?",
    "logmill query absent\ncode=$?", "x=$(logmill query absent) || true", "x=$(logmill query absent || true)",
    'logmill query absent | cat; echo "${PIPESTATUS[0]}"', "start logmill query absent; ends",
    "yes | logmill clean | head -1", "false; grep -q x /dev/null",
]


class CaseRunner(BinaryTest):
    def failures(self, program, scripts):
        """The message for each script that fails, though it prints what it should."""
        with open(self.folder / "cases.txt", "w") as file:
            for number, script in enumerate(scripts):
                lines = f"{{ {script}\n}} > /dev/null; echo done".split("\n")
                print(f"== {number}", *(f"$ {line}" for line in lines), "done", sep="\n", file=file)
        done = subprocess.run([sys.executable, RUNNER, program, file.name], capture_output=True, text=True)
        found = re.findall(r"^FAIL cases.txt: (\d+)\n((?:  .*\n)*)", done.stdout, flags=re.M)
        self.assertIn(f"{len(scripts) - len(found)} passed, {len(found)} failed", done.stdout, done.stderr)
        self.assertEqual(done.returncode, bool(found))
        return {scripts[int(number)]: message for number, message in found}

    def assert_all_fail(self, program, scripts, line):
        failures = self.failures(program, scripts)
        for script in scripts:
            with self.subTest(script):
                self.assertIn(f"  {line}", failures.get(script, "it passed"))

    def stand_in(self):
        path = self.folder / self.write("stand-in", STAND_IN)
        path.chmod(0o755)
        return path

    def test_an_unexpected_code_fails_wherever_it_is(self):
        self.assert_all_fail(binary(), UNEXPECTED, "exit 1: logmill query absent")

    def test_an_expected_code_passes(self):
        self.assertEqual(self.failures(binary(), EXPECTED), {})

    def test_success_fails_where_another_code_is_expected(self):
        self.assert_all_fail(binary(), ["exits 2 logmill --version"], "exit 0: logmill --version")

    def test_a_crash_fails_even_where_the_code_is_tested(self):
        scripts = ["logmill query SEGV", "attempt query SEGV", "logmill query SEGV || true", "! logmill query SEGV",
                   "logmill query SEGV; echo $?", "start logmill query SEGV; ends",
                   'start logmill query SEGV; soon "! kill -0 $job"']
        self.assert_all_fail(self.stand_in(), scripts, "exit 139: logmill query SEGV")

    def test_only_sigpipe_and_a_signal_from_the_case_pass(self):
        scripts = ["logmill query PIPE", "start logmill query wait; stop KILL", "start logmill query wait"]
        self.assertEqual(self.failures(self.stand_in(), scripts), {})
        self.assert_all_fail(self.stand_in(), ["attempt query KILL", "start logmill query KILL; ends"],
                             "exit 137: logmill query KILL")

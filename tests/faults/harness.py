"""What the fault tests share: input with a known answer, and what counts as a clear error."""
import functools
import os
import time

from tests.support.binary import SECONDS_BEFORE_GIVING_UP, BinaryTest

TOTALS = ["query", "-a", "count,sum(c1)"]
SPILLING = {"LOGMILL_TABLE_BYTES": 100000}


@functools.cache
def numbers(count):
    return b"".join(b"%d\n" % number for number in range(1, count + 1))


def totals_of(count):
    return b"%d\t%d\n" % (count, count * (count + 1) // 2)


def wait_until(holds):
    deadline = time.monotonic() + SECONDS_BEFORE_GIVING_UP
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(holds)
        time.sleep(.0005)


def open_files(process):
    try:
        with os.scandir(f"/proc/{process.pid}/fd") as entries:
            return [os.readlink(entry) for entry in entries]
    except OSError:  # A descriptor was closed while they were being listed.
        return []


class FaultTest(BinaryTest):
    def assert_clear_error(self, done, *words):
        self.assertEqual(done.returncode, 1, done.stderr)
        for word in words:
            self.assertIn(word.lower(), done.stderr.decode(errors="replace").lower())

    def assert_right_or_clear_error(self, done, answers, *words):
        if done.returncode == 0:
            self.assertTrue(done.stdout in answers, f"wrong answer: {done.stdout[-200:]}")
        else:
            self.assert_clear_error(done, *words)

    def snapshot(self):
        return {name: self.read(name) for name in self.names() if (self.folder / name).is_file()}

    def assert_unchanged(self, before):
        after = self.snapshot()
        self.assertEqual([name for name in before | after if before.get(name) != after.get(name)], [])

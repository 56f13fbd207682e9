"""A file that is truncated, replaced or growing while it is read."""
import itertools
import os
import signal

from .harness import TOTALS, FaultTest, numbers, open_files, totals_of, wait_until

LINES = 1000000


class ChangingFiles(FaultTest):
    def each_way(self, change):
        """Yields how a run ended, and what it prints for a file of N lines, after a change in mid-read."""
        for mapped, threads in itertools.product((0, 1), (1, 3)):
            env = {"LOGMILL_MMAP": mapped, "LOGMILL_CHUNK_BYTES": 4096}
            self.write("numbers.log", numbers(LINES))
            # clean cannot run far ahead of the reader of its output.
            process = self.start("clean", "-j", threads, "numbers.log", env=env)
            first = os.read(process.stdout.fileno(), 1)
            change(self.folder / "numbers.log")
            done = self.finish(process)
            done.stdout = first + done.stdout
            yield done, numbers

            self.write("numbers.log", numbers(LINES))
            process = self.start(*TOTALS, "-j", threads, "numbers.log", env=env)
            wait_until(lambda: process.poll() is not None or "numbers.log" in str(open_files(process)))
            process.send_signal(signal.SIGSTOP)
            change(self.folder / "numbers.log")
            process.send_signal(signal.SIGCONT)
            yield self.finish(process), totals_of

    def test_truncated(self):
        for kept in (0, LINES // 2, LINES - 1):
            for done, answer_for in self.each_way(lambda path: os.truncate(path, len(numbers(kept)))):
                # Only a query can have been stopped before it looked at the file's size.
                answers = [answer_for(LINES)] + [totals_of(kept)]
                self.assert_right_or_clear_error(done, answers, "numbers.log")

    def test_replaced(self):
        def replace(path):
            (self.folder / self.write("new", numbers(10))).replace(path)
        for done, answer_for in self.each_way(replace):
            self.assert_right_or_clear_error(done, [answer_for(LINES), totals_of(10)], "numbers.log")

    def test_growing(self):
        for done, answer_for in self.each_way(lambda path: self.append(path, b"%d\n" % (LINES + 1))):
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertTrue(done.stdout in (answer_for(LINES), answer_for(LINES + 1)), done.stdout[-200:])

"""A run that is stopped half way leaves the old files and no new ones."""
import os
import signal
import time

from .harness import SPILLING, FaultTest, numbers, wait_until

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
# A shell's background job starts with SIGINT ignored, and would pass that on.
DEFAULT_SIGNALS = ["env", "--default-signal"]


class Signals(FaultTest):
    def assert_dies_cleanly(self, process, number, before):
        process.send_signal(number)
        self.assertIn(self.finish(process).returncode, (-number, 128 + number))
        self.assert_unchanged(before)

    def test_while_reading_and_spilling(self):
        for name in ("out", "counters", "rejects"):
            self.write(name, b"old\n")
        before = self.snapshot()
        for number in SIGNALS:
            for command in ("wordcount", "clean"):
                with self.subTest(number.name, command=command):
                    process = self.start(command, "-o", "out", "--counters", "counters", "--rejects", "rejects",
                                         "--temp-dir", ".", under=DEFAULT_SIGNALS,
                                         env=SPILLING | {"LOGMILL_CHUNK_BYTES": 10000})
                    # This returns only once most of it has been read.
                    process.stdin.write(numbers(300000))
                    self.assert_dies_cleanly(process, number, before)

    def test_while_writing_with_a_state(self):
        for command in ("wordcount", "clean"):
            self.enter_new_folder()
            self.output(command, "--state", "state", self.write("log", numbers(10)))
            self.write("log", numbers(100000))
            before = self.snapshot()
            for number in SIGNALS:
                with self.subTest(number.name, command=command):
                    process = self.start(command, "--state", "state", "log", under=DEFAULT_SIGNALS)
                    os.read(process.stdout.fileno(), 1)
                    self.assert_dies_cleanly(process, number, before)
            lines = self.output(command, "--state", "state", "log").count(b"\n")
            self.assertEqual(lines, {"wordcount": 100000, "clean": 99990}[command])

    def follower_that_is_writing(self, number):
        """Its result is larger than a pipe holds, so it cannot end before the test reads on."""
        self.enter_new_folder()
        process = self.start("wordcount", "--follow", "--counters", "counters", self.write("log", numbers(100000)),
                             under=DEFAULT_SIGNALS)
        wait_until((self.folder / "counters").exists)
        process.send_signal(number)
        os.read(process.stdout.fileno(), 1)
        return process

    def test_a_follower_gives_its_result_however_often_it_is_terminated(self):
        process = self.follower_that_is_writing(signal.SIGTERM)
        for pause in (0, 1.1):
            time.sleep(pause)
            process.send_signal(signal.SIGTERM)
        done = self.finish(process)
        self.assertEqual((done.returncode, done.stdout.count(b"\n")), (0, 100000))

    def test_a_later_interrupt_ends_a_follower(self):
        process = self.follower_that_is_writing(signal.SIGINT)
        time.sleep(1.1)
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process).returncode, -signal.SIGINT)

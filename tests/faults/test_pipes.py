"""Pipes that dribble, that do not block, or that close early."""
import gzip
import os
import signal
import time

from tests.support.ways import COMPRESSORS, pieces

from .harness import TOTALS, FaultTest, numbers, totals_of


class Pipes(FaultTest):
    def dribble(self, rng, content, blocking=True):
        reader, writer = os.pipe()
        os.set_blocking(reader, blocking)
        process = self.start(*TOTALS, stdin=reader)
        os.close(reader)
        with open(writer, "wb", buffering=0) as pipe:
            # The first bytes go singly, so that the marks of an archive or a BOM arrive in parts.
            for piece in [bytes([byte]) for byte in content[:12]] + pieces(rng, content[12:], 20):
                pipe.write(piece)
                time.sleep(.002)
                process.send_signal(rng.choice([signal.SIGWINCH, signal.SIGSTOP]))
                process.send_signal(signal.SIGCONT)
        return self.finish(process)

    def test_short_reads_between_signals(self):
        text = numbers(500)
        forms = {"CRLF": text.replace(b"\n", b"\r\n"), "BOM": b"\xef\xbb\xbf" + text,
                 "UTF-16": text.decode().encode("utf-16")} | {name: pack(text) for name, pack in COMPRESSORS.items()}
        for name, content in forms.items():
            with self.subTest(name):
                self.for_seeds(1, lambda rng: self.assertEqual(self.dribble(rng, content).stdout, totals_of(500)))

    def test_input_that_does_not_block(self):
        self.for_seeds(1, lambda rng: self.assertEqual(self.dribble(rng, numbers(500), False).stdout, totals_of(500)))

    def test_output_that_does_not_block(self):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        process = self.start("clean", self.write("log", numbers(200000)), stdout=writer)
        os.close(writer)
        with open(reader, "rb") as pipe:
            time.sleep(.1)
            self.assert_same_output(pipe.read(), numbers(200000))
        self.assertEqual(self.finish(process).returncode, 0)

    def test_an_archive_cut_at_any_byte(self):
        whole = gzip.compress(numbers(20), mtime=0)
        for size in range(4, len(whole)):
            done = self.attempt(*TOTALS, stdin=whole[:size])
            self.assertEqual((done.returncode, done.stdout), (1, b""), size)

    def test_a_closed_pipe_leaves_the_state(self):
        self.output("wordcount", "--state", "state", self.write("log", numbers(10)))
        self.write("log", numbers(100000))
        before = self.snapshot()
        process = self.start("wordcount", "--state", "state", "log")
        os.read(process.stdout.fileno(), 1)
        process.stdout.close()
        done = self.finish(process)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assert_unchanged(before)

"""Little address space, or few descriptors."""
import gzip
import unittest

from tests.support.binary import SANITIZED

from .harness import SPILLING, TOTALS, FaultTest, numbers, totals_of


class ResourceLimits(FaultTest):
    @unittest.skipIf(SANITIZED, "sanitizers reserve terabytes of address space")
    def test_address_space(self):
        self.write("log", numbers(1500000))
        before = self.snapshot()
        for megabytes in (40, 60, 100, 150, 250, 400):
            for threads in (1, 8):
                with self.subTest(megabytes=megabytes, threads=threads):
                    done = self.attempt("query", "-a", "distinct(1),sum(1)", "-j", threads, "--temp-dir", ".", "log",
                                        under=["prlimit", f"--as={megabytes << 20}"])
                    self.assert_right_or_clear_error(done, [totals_of(1500000)], "memory")
                    self.assertEqual(self.names(), list(before))

    @unittest.skipIf(SANITIZED, "sanitizers reserve terabytes of address space")
    def test_a_file_larger_than_the_address_space(self):
        with open(self.folder / "log", "wb") as file:
            file.seek(400 << 20)
            file.write(numbers(10))
        self.assertEqual(self.output(*TOTALS, "-j", 2, "log", under=["prlimit", f"--as={300 << 20}"]), totals_of(10))

    def test_descriptors(self):
        names = [self.write(f"{number}.gz", gzip.compress(b"%d\n" % number)) for number in range(1, 201)]
        command = [*TOTALS, "-j", 8, *names]
        self.assertEqual(self.output(*command, under=["prlimit", "--nofile=32"]), totals_of(200))
        self.assertEqual(self.output(*command, "--state", "state", under=["prlimit", "--nofile=32"]), totals_of(200))
        # A sanitizer needs descriptors of its own.
        for limit in range(16 if SANITIZED else 4, 18):
            with self.subTest(limit=limit):
                done = self.attempt(*command, under=["prlimit", f"--nofile={limit}"])
                self.assert_right_or_clear_error(done, [totals_of(200)], "open files")

    def test_many_spills_need_few_descriptors(self):
        output = self.output("query", "-a", "distinct(1),sum(1)", "-j", 2, self.write("log", numbers(300000)),
                             env=SPILLING | {"LOGMILL_CHUNK_BYTES": 10000}, under=["prlimit", "--nofile=32"])
        self.assertEqual(output, totals_of(300000))

    def test_closed_standard_streams_do_not_become_output_files(self):
        self.write("log", numbers(10) + b"oops\n")
        self.output(*TOTALS, "log", "-o", "out", "--state", "state", under=["sh", "-c", '"$@" <&- >&- 2>&-', "sh"])
        self.assertEqual(self.read("out"), totals_of(10))
        self.assertEqual(self.output(*TOTALS, "log", "--state", "state"), totals_of(10))

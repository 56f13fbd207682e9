"""Little address space, few descriptors, or a cgroup's limits."""
import gzip
import os
import subprocess
import unittest

from tests.support.binary import SANITIZED

from .harness import SPILLING, TOTALS, FaultTest, numbers, totals_of

IN_CGROUP = ["unshare", "--map-root-user", "--mount", "sh", "-c",
             'mount --bind cgroups /sys/fs/cgroup && mount --bind membership /proc/$$/cgroup && exec "$@"', "sh"]


class ResourceLimits(FaultTest):
    @unittest.skipIf(SANITIZED, "sanitizers reserve terabytes of address space")
    def test_address_space(self):
        self.write("log", numbers(1500000))
        before = self.snapshot()
        for megabytes in (40, 60, 100, 150, 250, 400):
            for threads in (1, 8):
                with self.subTest(megabytes=megabytes, threads=threads):
                    done = self.attempt("query", "-a", "distinct(1),sum(c1)", "-j", threads, "--temp-dir", ".", "log",
                                        under=["prlimit", f"--as={megabytes << 20}"])
                    self.assert_right_or_clear_error(done, [totals_of(1500000)], "memory")
                    self.assertEqual(self.names(), list(before))

    @unittest.skipIf(SANITIZED, "sanitizers reserve terabytes of address space")
    def test_a_file_larger_than_the_address_space(self):
        with open(self.folder / "log", "wb") as file:
            file.seek(400 << 20)
            file.write(numbers(10))
        self.assertEqual(self.output(*TOTALS, "-j", 2, "log", under=["prlimit", f"--as={300 << 20}"]), totals_of(10))

    @unittest.skipIf(SANITIZED, "sanitizers reserve terabytes of address space")
    def test_many_threads_in_a_gigabyte_of_addresses(self):
        output = self.output("query", "-a", "distinct(1),sum(c1)", "-j", 16, self.write("log", numbers(3000000)),
                             under=["prlimit", "--as=1024000000"])
        self.assertEqual(output, totals_of(3000000))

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
        output = self.output("query", "-a", "distinct(1),sum(c1)", "-j", 2, self.write("log", numbers(300000)),
                             env=SPILLING | {"LOGMILL_CHUNK_BYTES": 10000}, under=["prlimit", "--nofile=32"])
        self.assertEqual(output, totals_of(300000))

    def test_closed_standard_streams_do_not_become_output_files(self):
        self.write("log", numbers(10) + b"oops\n")
        self.output(*TOTALS, "log", "-o", "out", "--state", "state", under=["sh", "-c", '"$@" <&- >&- 2>&-', "sh"])
        self.assertEqual(self.read("out"), totals_of(10))
        self.assertEqual(self.output(*TOTALS, "log", "--state", "state"), totals_of(10))


class Cgroups(FaultTest):
    """The kernel enforces nothing here: plain files stand in for its own, in a mount namespace."""

    def setUp(self):
        super().setUp()
        self.describe_cgroup("0::/", {})
        if subprocess.run([*IN_CGROUP, "true"], cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("mounting is not permitted here")

    def describe_cgroup(self, membership, files):
        self.enter_new_folder()
        self.write("membership", f"9:name=systemd:/elsewhere\n{membership}\n".encode())
        (self.folder / "cgroups").mkdir()
        for name, content in files.items():
            path = self.folder / "cgroups" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{content}\n")

    def spills(self):
        done = self.attempt("query", "-a", "distinct(1),sum(c1)", self.write("log", numbers(300000)),
                            under=[*IN_CGROUP, "prlimit", "--fsize=20000"])
        self.assert_right_or_clear_error(done, [totals_of(300000)], "too large")
        return done.returncode != 0

    def threads_started(self, *options):
        tracer = ["strace", "-f", "-qq", "-o", "trace", "-e", "trace=clone,clone3"]
        # LeakSanitizer cannot run under a tracer.
        output = self.output(*TOTALS, *options, self.write("log", numbers(300000)), under=tracer + IN_CGROUP,
                             env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual(output, totals_of(300000))
        return self.read("trace").count(b"CLONE_THREAD")

    def test_memory(self):
        little = 16 << 20
        for membership, files, is_limited in [
            ("0::/a/b", {"a/b/memory.max": "max", "a/b/memory.high": "max", "a/c/memory.max": little}, False),
            ("0::/a/b", {"a/b/memory.max": little, "a/b/memory.high": "max"}, True),
            ("0::/a/b", {"a/b/memory.max": "max", "a/b/memory.high": little}, True),
            ("0::/a/b", {"a/b/memory.high": 1 << 40, "a/memory.high": little}, True),
            ("4:memory:/a", {"memory/a/memory.limit_in_bytes": 9223372036854771712}, False),
            ("4:memory:/a", {"memory/a/memory.limit_in_bytes": little}, True),
            ("4:memory:/seen/from/the/host", {"memory/memory.limit_in_bytes": little}, True),
            ("4:blkio,memory:/a", {"blkio,memory/a/memory.limit_in_bytes": little}, True),
        ]:
            with self.subTest(membership=membership, files=files):
                self.describe_cgroup(membership, files)
                self.assertEqual(self.spills(), is_limited)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is only one CPU to begin with")
    def test_cpus(self):
        def quota(folder, microseconds):
            return {f"{folder}/cpu.cfs_quota_us": microseconds, f"{folder}/cpu.cfs_period_us": 100000}

        if subprocess.run(["strace", "-o", os.devnull, "true"], capture_output=True).returncode != 0:
            self.skipTest("tracing is not permitted here")
        for_one_cpu = self.threads_started("-j", 1)
        for membership, files, has_one_cpu in [
            ("0::/a", {"a/cpu.max": "max 100000"}, False),
            ("0::/a", {"a/cpu.max": "150000 100000"}, False),
            ("0::/a", {"a/cpu.max": "50000 100000"}, True),
            ("1:cpu:/a", quota("cpu/a", -1), False),
            ("1:cpu:/a", quota("cpu/a", 100000), True),
            ("1:cpu,cpuacct:/a", quota("cpu,cpuacct/a", 100000), True),
            ("1:cpuacct,cpu:/a", quota("cpuacct,cpu/a", 100000), True),
            ("1:cpuacct,cpu:/a", quota("cpu/a", 100000), True),
            ("1:cpuset:/a", quota("cpu/a", 100000), False),
        ]:
            with self.subTest(membership=membership, files=files):
                self.describe_cgroup(membership, files)
                self.assertEqual(self.threads_started() == for_one_cpu, has_one_cpu)

"""No room for the output, a spill or the state."""
import subprocess

from .harness import SPILLING, FaultTest, numbers

SMALL_FILES = ["prlimit", "--fsize=20000"]
# Runs a command with a 64 kB disk at disk/, which holds one old file, and keeps a copy of what is left there.
SMALL_DISK = ["unshare", "--map-root-user", "--mount", "sh", "-c",
              'mount -t tmpfs -o size=64k tmpfs disk || exit 99; echo old > disk/out; "$@"; code=$?;'
              "cp -r disk left; exit $code", "sh"]


class FullDisk(FaultTest):
    def setUp(self):
        super().setUp()
        self.write("log", numbers(100000))
        self.write("out", b"old\n")

    def assert_fails_and_changes_nothing(self, word, *arguments, **options):
        before = self.snapshot()
        done = self.attempt(*arguments, under=SMALL_FILES, **options)
        self.assert_clear_error(done, word)
        self.assert_unchanged(before)

    def test_standard_output(self):
        formats = ("tsv", "csv", "json", "jsonl", "table", "markdown", "prom")
        commands = [["wordcount", "-n", 1, "-O", name] for name in formats]
        with open("/dev/full", "wb") as full:
            for command in commands + [["wordcount"], ["clean"], ["inspect"], ["wordcount", "--partial"]]:
                with self.subTest(command):
                    self.assert_clear_error(self.attempt(*command, "log", stdout=full), "no space")

    def test_output_file(self):
        for command in (["wordcount"], ["clean"], ["wordcount", "--partial"]):
            with self.subTest(command):
                self.assert_fails_and_changes_nothing("out", *command, "log", "-o", "out")

    def test_rejects(self):
        self.assert_fails_and_changes_nothing("rejected", "query", "--regex", "(?P<x>x)", "--max-dropped", "100%",
                                              "--rejects", "rejected", "log", "-o", "out")

    def test_spill(self):
        (self.folder / "spills").mkdir()
        self.assert_fails_and_changes_nothing("spills", "wordcount", "-n", 1, "--temp-dir", "spills", "log",
                                              "-o", "out", env=SPILLING)

    def test_state(self):
        command = ["wordcount", "-n", 1, "--state", "state", "-o", "out", "growing"]
        self.write("growing", numbers(10))
        self.output(*command)
        self.write("growing", numbers(100000) + b"7\n")
        self.assert_fails_and_changes_nothing("state", *command)
        self.output(*command)
        self.assertEqual(self.read("out"), b"7\t2\n")

    def test_a_small_file_system(self):
        (self.folder / "disk").mkdir()
        if subprocess.run([*SMALL_DISK, "true"], cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("mounting is not permitted here")
        for options, env in ((["-o", "disk/out"], {}), (["-n", 1, "--state", "disk/state"], {}),
                             (["--temp-dir", "disk"], SPILLING)):
            with self.subTest(options):
                subprocess.run(["rm", "-r", "left"], cwd=self.folder, check=True)
                done = self.attempt("wordcount", "log", *options, under=SMALL_DISK, env=env)
                self.assert_clear_error(done, "disk", "no space")
                left = {name: content for name, content in self.snapshot().items() if name.startswith("left/")}
                self.assertEqual({name: content for name, content in left.items() if content}, {"left/out": b"old\n"})

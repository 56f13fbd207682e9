"""Runs commands as a new user would: outside the checkout, without root, and with an empty home."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ["LOGMILL"])
BUILD = BINARY.parent
SAMPLE = ROOT / "sample_logs" / "access.log"
NOBODY = 65534


class StrangerTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        shutil.copy(SAMPLE, self.home)

    def run_ok(self, *argv, **options):
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, **options)
        self.assertEqual(done.returncode, 0, (done.stdout[-3000:] + done.stderr[-3000:]).decode(errors="replace"))
        return done.stdout

    def run_as_stranger(self, *argv, **variables):
        user = {}
        if os.geteuid() == 0:
            self.run_ok("chown", "-R", f"{NOBODY}:{NOBODY}", self.home)
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        # apt may need its proxy.
        env = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
        env |= {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(self.home), **variables}
        return self.run_ok(*argv, cwd=self.home, env=env, **user)

    def assert_is_respsize_of_sample(self, output):
        self.assertRegex(output, rb"\A(\S+\t\d+\n){5,}\Z")
        self.assertEqual(output, self.run_ok(BINARY, "respsize", SAMPLE))

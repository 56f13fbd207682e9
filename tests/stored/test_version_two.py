"""Files of format version 2 whose meaning later releases would give otherwise. They must go on opening.

Never make the files in v2/ again. The build of commit 84977f6 made them in that folder, with TZ=UTC:

    logmill report --state NAME.state NAME.log -o page.html      (for web and app)
    logmill visits -a 'sum(bytes)' --state visits.state web.log
    logmill visits -a 'sum(bytes)' --partial -o visits.part web.log
    logmill query --every 1d -a 'running(avg(bytes))' --partial -o running.part web.log
"""
import shutil
from pathlib import Path

from tests.report.harness import Page
from tests.support.binary import BinaryTest


class VersionTwoTest(BinaryTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).parent / "v2", self.folder, copy_function=shutil.copy, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("catalog"))

    def test_the_state_of_a_report_loses_its_secrets(self):
        for name in ["web", "app"]:
            with self.subTest(name):
                self.assertIn(b"SECRET", self.read(f"{name}.state"))
                resumed = self.answer("report", "--state", f"{name}.state", f"{name}.log")
                self.assertEqual(resumed.counters["lines"], 0)
                self.assertNotIn(b"SECRET", resumed.output + self.read(f"{name}.state"))
                self.assertEqual(Page(resumed.output.decode()).numbers(),
                                 Page(self.output("report", f"{name}.log").decode()).numbers())

    def test_a_sum_of_visits_stays_that_of_their_first_pages(self):
        self.assertEqual(self.output("visits", "-a", "sum(bytes)", "web.log"), b"70\n")
        self.output("visits", "-a", "sum(first(bytes))", "--partial", "-o", "new.part", "web.log")
        folded = self.output("merge", "visits.part", "new.part", "--partial")
        # The two parts hold the same visits, which join.
        self.assertEqual(self.output("merge", stdin=folded), b"50\n")
        resume = ["visits", "--state", "visits.state", "web.log", "-a"]
        self.assertEqual(self.attempt(*resume, "sum(bytes)").returncode, 2)
        self.assertEqual(self.output(*resume, "sum(first(bytes))"), b"50\n")

    def test_a_part_with_a_running_mean_opens(self):
        self.assertEqual(self.output("merge", "running.part").split()[1::2], [b"15", b"36"])

    def test_a_part_is_merged_once(self):
        self.output("merge", "visits.part", "--partial", "-o", "folded.part")
        self.assertEqual(self.attempt("merge", "visits.part", "folded.part").returncode, 2)

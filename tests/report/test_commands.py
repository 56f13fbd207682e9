"""Every panel holds the numbers that its command prints, when that is pasted into a shell."""

import collections
import datetime
import json
import time

from tests.report.harness import SAMPLES, START, TIMED, ReportCase, access_line

WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


class CommandsTest(ReportCase):
    def paste(self, command):
        # The reader is in another zone than the report's author.
        done = self.run_here(["bash", "-c", 'logmill() { "$LOGMILL" "$@"; }\n' + command], TZ="America/Lima")
        self.assertEqual(done.returncode, 0, (command, done.stderr))
        return [line.split("\t") for line in done.stdout.decode().splitlines()]

    def check_totals(self, page, printed):
        period = [end.attributes["datetime"] for end in page.root.all("time")]
        self.assertEqual(printed, [[*page.totals().values(), *period]])

    def check_hours(self, page, printed):
        expected = collections.defaultdict(int)
        for start, count in printed:
            hour = datetime.datetime.fromisoformat(start)
            expected[WEEKDAYS[hour.weekday()], hour.hour] += int(count)
        shown = {(row.all("th")[0].text, hour): int(cell.value)
                 for row in page.panels["hours"].all("tr") for hour, cell in enumerate(row.all("td")) if cell.value}
        self.assertEqual(shown, dict(expected))

    def check_lines(self, page, _):
        counters = json.loads((self.folder / "counters.json").read_text())
        expected = {name: counters[name] for name in ["used", "filtered", "skipped"]}
        expected.update(counters["dropped"] or {"dropped": 0})
        self.assertEqual({name: int(count) for name, count in page.rows("lines")}, expected)

    def check(self, *arguments, **environment):
        page = self.report(*arguments, **environment)
        self.assertGreaterEqual(len(page.panels), 10)
        special = {"totals": self.check_totals, "hours": self.check_hours, "lines": self.check_lines}
        for panel in page.panels:
            with self.subTest(panel=panel, command=page.command(panel)):
                printed = self.paste(page.command(panel))
                if panel in special:
                    special[panel](page, printed)
                else:
                    self.assertEqual(page.rows(panel), printed)
        return page

    def test_access_log(self):
        self.check(SAMPLES / "access.log")

    def test_log_with_durations(self):
        self.assertIn("latency", self.check(*TIMED, SAMPLES / "timed.log").panels)

    def test_other_formats(self):
        for name in ["common.log", "caddy.log", "w3c.log", "alb.log"]:
            with self.subTest(name):
                self.check(SAMPLES / "formats" / name)

    def test_conditions_and_time_range(self):
        page = self.check(SAMPLES / "access.log", "-w", "method=GET or status=5xx", "-w", "path!='/about'",
                          "--since", "2024-03-05", "--until", "2024-03-07T12:00", "--tz", "Asia/Kolkata")
        self.assertEqual(page.rows("timeline")[-1][0][-6:], "+05:30")
        self.assertNotEqual(dict(page.rows("lines"))["filtered"], "0")

    def test_local_zone_is_named(self):
        page = self.check(SAMPLES / "access.log", "--since", "2024-03-05", TZ="Asia/Tokyo")
        self.assertIn("--tz Asia/Tokyo", page.command("pages"))

    def test_an_age_becomes_a_time(self):
        now = int(time.time() - START.timestamp())
        page = self.check(self.log([access_line(now - age) for age in [9000, 600, 60]]), "--since", "1h")
        self.assertEqual(page.totals()["requests"], "2")
        self.assertRegex(page.command("totals"), r"--since \d{4}-\d\d-\d\dT")

    def test_clocks_that_go_back(self):
        autumn = (datetime.datetime(2024, 10, 26, tzinfo=datetime.timezone.utc) - START).total_seconds()
        self.check(self.log(access_line(autumn + 900 * step) for step in range(300)), "--tz", "Europe/Berlin")

    def test_lines_that_only_some_panels_drop(self):
        bad_time = access_line(path="/odd").replace("04/Mar", "44/Mar")
        self.check(self.log([access_line(0), access_line(70), access_line(90, status=404), bad_time, "junk"]))

    def test_file_names_that_need_quotes(self):
        names = ["it's $HOME.log", "tab\there\\.log", "caf\udce9'.log", "-dash.log"]
        page = self.check("--", *(self.log([access_line(60 * at)], name) for at, name in enumerate(names)))
        self.assertEqual(page.totals()["requests"], "4")

    def test_many_files_become_a_pattern(self):
        names = [self.log([access_line(3600 * at)], f"access.log.{at}.txt") for at in range(200)]
        self.assertTrue(self.check(*names).command("pages").endswith(" access.log.*.txt"))

    def test_no_pattern_that_names_other_files(self):
        names = [self.log([access_line(3600 * at)], f"access.log.{at}") for at in range(12)]
        self.assertEqual(self.check(*names[1:]).totals()["requests"], "11")

"""What the page holds for logs whose answers are known."""

import json

from tests.report.harness import LOGMILL, SAMPLES, TIMED, Page, ReportCase, access_line

GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://bot.example/)"
HOUR = 3600
DAY = 24 * HOUR
MEGABYTE = 1_000_000


class ContentTest(ReportCase):
    def test_known_answers(self):
        page = self.report(self.log([
            access_line(0, referer="https://news.example/item?id=1"),
            access_line(1, path="/site.css", size=5000),
            access_line(HOUR, ip="192.0.2.2", path="/gone", status=404, agent=GOOGLEBOT),
            access_line(DAY, ip="192.0.2.2", path="/?q=1", status=503, size="-", agent=GOOGLEBOT),
            "not a request",
        ]))
        self.assertEqual(page.totals(), {"requests": "4", "visitors": "2", "views": "1", "sent": "5200",
                                         "pct_bots": "50", "pct_4xx": "25", "pct_5xx": "25"})
        expected = {
            "pages": [["/", "1", "1"]],
            "assets": [["/site.css", "1", "5000"]],
            "not-found": [["/gone", "1", "1"]],
            "server-errors": [["/", "1", "2024-03-05T00:00:00+00:00"]],
            "clients": [["192.0.2.1", "2", "5100", "0"], ["192.0.2.2", "2", "100", "100"]],
            "referrers": [["news.example", "1"]],
            "browsers": [["Firefox", "2"]],
            "systems": [["Linux", "2"]],
            "bots": [["Googlebot", "2"]],
        }
        self.assertEqual({panel: page.rows(panel) for panel in expected}, expected)
        self.assertIn("access.log:5", page.panels["lines"].text)
        self.assertEqual(page.panels["lines"].all("samp")[0].text, "not a request")

    def test_a_share_is_of_all_rows_and_not_of_those_shown(self):
        page = self.report(self.log(access_line(path=f"/{number}") for number in range(200)))
        self.assertEqual(len(page.rows("pages")), 50)
        self.assertIn("Top 50 of 200", page.panels["pages"].text)
        self.assertEqual(page.panels["pages"].all("td")[1].text, "0.5%")

    def test_panels_without_their_field_are_left_out(self):
        everything = set(self.report(*TIMED, SAMPLES / "timed.log").panels)
        self.assertEqual(everything - set(self.report(SAMPLES / "access.log").panels), {"latency"})
        common = self.report(SAMPLES / "formats/common.log")
        self.assertEqual(everything - set(common.panels), {"latency", "referrers", "browsers", "systems", "bots"})
        self.assertNotIn("pct_bots", common.totals())

    def test_log_without_time_or_size(self):
        page = self.report("--log-format", '$remote_addr "$request" $status', self.log(['::1 "GET /a HTTP/1.1" 200']))
        self.assertFalse({"timeline", "hours"} & set(page.panels))
        self.assertEqual(page.columns("clients"), ["requests", "pct_errors"])

    def test_json_log_without_agents_or_durations(self):
        page = self.report(self.log(['{"remote_addr":"::1","request":"GET /a HTTP/1.1","status":200}']))
        self.assertEqual(page.rows("pages"), [["/a", "1", "1"]])
        self.assertFalse({"latency", "bots"} & set(page.panels))

    def test_empty_input(self):
        page = self.report(self.log([]))
        self.assertEqual(page.totals(), {"requests": "0"})
        self.assertIn("No requests to show", page.root.text)

    def test_everything_filtered(self):
        page = self.report(SAMPLES / "access.log", "-w", "status=999")
        self.assertEqual(page.totals(), {"requests": "0"})
        self.assertIn("-w status=999", page.root.all("ul")[0].text)

    def test_standard_input_to_standard_output(self):
        done = self.run_here([LOGMILL, "report"], stdin=(SAMPLES / "access.log").read_bytes())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(Page(done.stdout.decode()).totals(), self.report(SAMPLES / "access.log").totals())

    def test_a_log_that_is_no_web_log_is_refused(self):
        for name in ["story.txt", "auth.log", "formats/jobs.jsonl"]:
            with self.subTest(name):
                done = self.run_here([LOGMILL, "report", "-o", self.output, SAMPLES / name])
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn(b"web log", done.stderr)
                self.assertFalse(self.output.exists())

    def test_too_many_dropped_lines_leave_the_old_report(self):
        self.output.write_text("old")
        done = self.run_here([LOGMILL, "report", "--strict", "-o", self.output, SAMPLES / "access.log"])
        self.assertEqual((done.returncode, self.output.read_text()), (3, "old"))

    def test_counters_are_written(self):
        page = self.report(SAMPLES / "access.log", "--counters", "counters.json")
        counters = json.loads((self.folder / "counters.json").read_text())
        self.assertEqual(str(counters["used"]), page.totals()["requests"])

    def test_same_bytes_however_the_work_is_split(self):
        self.report(*TIMED, SAMPLES / "timed.log", "-j", "1")
        expected = self.output.read_bytes()
        self.report(*TIMED, SAMPLES / "timed.log", "-j", "5", LOGMILL_CHUNK_BYTES="700")
        self.assertEqual(self.output.read_bytes(), expected)


class BucketTest(ReportCase):
    def test_the_bucket_suits_the_span(self):
        spans = {0: "5s", 600: "5s", 3 * HOUR: "1m", DAY: "10m", 14 * DAY: "1h", 365 * DAY: "1d", 900 * DAY: "1mo"}
        for span, every in spans.items():
            with self.subTest(span=span):
                page = self.report(self.log(access_line(span * step // 10) for step in range(11)))
                self.assertIn(f"--every {every} ", page.command("timeline"))
                self.assertEqual(sum(int(row[1]) for row in page.rows("timeline")), 11)

    def test_no_request_is_lost_at_the_longest_span_of_a_bucket(self):
        for seconds in [5, 60, 600, HOUR, DAY]:
            for span in [370 * seconds, 370 * seconds + 1]:
                with self.subTest(span=span):
                    page = self.report(self.log([access_line(seconds - 1), access_line(seconds - 1 + span)]))
                    self.assertEqual(sum(int(row[1]) for row in page.rows("timeline")), 2)

    def test_a_given_bucket_is_kept_and_its_busiest_stretch_shown(self):
        page = self.report(self.log([access_line(0), access_line(DAY), access_line(DAY + 60)]), "--every", "1m")
        rows = page.rows("timeline")
        self.assertEqual((len(rows), [row[1] for row in rows[-2:]]), (400, ["1", "1"]))
        self.assertIn("busiest 400", page.panels["timeline"].text)


class SizeTest(ReportCase):
    def test_under_a_megabyte_with_every_panel_full_of_long_text(self):
        lines = []
        for number in range(400):
            long = f"{number}" + "<&\udcff\x01" * 500
            for status, ending in [(200, ""), (200, ".png"), (404, ""), (500, ""), (600 + number % 300, "")]:
                agent = f"{'<' * 150}{number}/1 CFNetwork" if status == 200 else f"Crawler{number}Bot/1.0"
                lines.append(access_line(number * DAY, f"host{long}", f"/{long}{ending}", status, 10**17,
                                         f"https://{long}/", agent) + " site 123456.789")
        lines.append("<" * 100_000)
        page = self.report(*TIMED, "--every", "1d", "-w", f"path!='{'&' * 850}'", self.log(lines, "&" * 250))
        for panel in ["statuses", "pages", "assets", "not-found", "server-errors", "latency", "clients", "referrers",
                      "browsers", "bots"]:
            self.assertEqual(len(page.rows(panel)), 50, panel)
        self.assertEqual(len(page.rows("timeline")), 400)
        self.assertLess(self.output.stat().st_size, MEGABYTE)

    def test_times_centuries_apart(self):
        page = self.report(self.log(access_line(years * 365 * DAY) for years in [-54, 0, 0, 0, 200]))
        self.assertEqual(sum(int(row[1]) for row in page.rows("timeline")), 3)
        self.assertLess(self.output.stat().st_size, MEGABYTE)

    def test_endless_options_and_files(self):
        names = [self.log([access_line()], f"{number}{'x' * 200}") for number in range(300)]
        page = self.report("-w", f"path!={'y' * 100_000}", *names[1:])
        self.assertRegex(page.command("pages"), r"OPTION\.\.\. FILE\.\.\.$")
        self.assertLess(self.output.stat().st_size, MEGABYTE)

"""What the page holds for logs whose answers are known."""

import gzip
import json
import random


from tests.report.harness import LOGMILL, SAMPLES, TIMED, Page, ReportCase, access_line, app_line
from tests.support.mmdb import database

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
        self.assertEqual(page.totals(), {"requests": "4", "clients": "2", "views": "1", "sent": "5200",
                                         "pct_bots": "50", "pct_4xx": "25", "pct_5xx": "25"})
        self.assertEqual(page.totals("visits"),
                         {"visits": "1", "visitors": "1", "views_each": "1", "bounce_pct": "100", "length": "0"})
        expected = {
            "entries": [["/", "1", "100"]],
            "pages": [["/", "1", "1"]],
            "assets": [["/site.css", "1", "5000"]],
            "not-found": [["/gone", "1", "1", "0"]],
            "server-errors": [["/", "1", "2024-03-05T00:00:00+00:00"]],
            "clients": [["192.0.2.1", "2", "5100", "0"], ["192.0.2.2", "2", "100", "2"]],
            "referrers": [["news.example", "1"]],
            "browsers": [["Firefox", "2"]],
            "systems": [["Linux", "2"]],
            "bots": [["Googlebot", "2"]],
        }
        self.assertEqual({panel: page.rows(panel) for panel in expected}, expected)
        self.assertIn("access.log:5", page.panels["lines"].text)
        self.assertNotIn("not a request", page.panels["lines"].text)

    def test_a_share_is_of_all_rows_and_not_of_those_shown(self):
        page = self.report(self.log(access_line(path=f"/{number}") for number in range(2000)))
        self.assertEqual(page.panels["pages"].all("summary")[0].text, "10 of 2,0001,000 of 2,000")
        self.assertEqual(page.panels["pages"].all("td")[1].text, "0.05%")

    def test_pages_are_those_of_people(self):
        feed = access_line(path="/feed", agent="Tiny Tiny RSS/1.11 (http://tt-rss.example/)")
        page = self.report(self.log([access_line(), feed, feed, access_line().replace("GET", "HEAD")]))
        self.assertEqual((page.rows("pages"), page.totals()["views"]), ([["/", "1", "1"]], "1"))
        self.assertIn("people", page.panels["pages"].all("header")[0].text)

    def test_referring_sites_are_others_that_link_to_pages(self):
        lines = [access_line(referer=f"https://{host}/a") for host in
                 ["News.example", "www.news.example", "OWN.example", "blog.own.example:8443", "shown.example"]]
        lines += [access_line(path="/a.png", referer="https://forum.example/"),
                  access_line(0, path="/gone", status=404, referer="https://old.example/"),
                  access_line(1, path="/gone", status=404, referer="https://own.example/index"),
                  access_line(2, path="/gone", status=404)]
        page = self.report(self.log(lines), "--site", "https://www.Own.example/")
        self.assertEqual(page.rows("referrers"), [["news.example", "2"], ["shown.example", "1"]])
        self.assertEqual(page.rows("not-found"), [["/gone", "3", "1", "2", "https://own.example/index"]])
        self.assertIn("give --site", self.report(self.log(lines)).panels["referrers"].text)
        page = self.report(self.log(f"www.own.example:443 {line}" for line in lines))
        self.assertEqual([row[0] for row in page.rows("referrers")], ["news.example", "shown.example"])

    def test_lost_files_are_named_at_the_top(self):
        (self.folder / "cut.gz").write_bytes(gzip.compress((SAMPLES / "access.log").read_bytes())[:3000])
        page = self.report("--keep-going", self.log([access_line()]), "cut.gz", "missing.log", exit_code=1)
        self.assertRegex(page.root.all("main")[0].all()[0].text, r"(?s)incomplete(?=.*cut\.gz)(?=.*missing\.log)")
        self.assertEqual(self.report("access.log").root.all("main")[0].having("role")[0].tag, "svg")

    def test_the_error_rate_names_the_most_server_errors(self):
        lines = [access_line(0, status=404), access_line(HOUR, status=500), access_line(4 * DAY)]
        lines += [access_line(DAY, status=503 if number < 5 else 200) for number in range(50)]
        self.assertIn("most 5xx: 5 of 50, Tue 5 Mar 00:00", self.report(self.log(lines)).panels["timeline"].text)

    def test_busy_hours_are_means_on_a_scale_of_their_own(self):
        counts = [10 + (hour % 24 == 9) + 2 * (hour % 24 == 10) + 2 * (hour % 24 == 11) for hour in range(30 * 24)]
        page = self.report(self.log(access_line(hour * HOUR) for hour, count in enumerate(counts)
                                    for _ in range(count)))
        self.assertEqual(page.means(), {cell: str(counts[cell[1]]) for cell in page.means()})
        shades = [cell.attributes["class"] for cell in page.row_elements("hours")[0].all("td")]
        self.assertEqual(shades[8:13], ["shade1", "shade5", "shade8", "shade8", "shade1"])

    def test_the_busiest_day_and_hour_are_in_words(self):
        page = self.report(self.log(map(access_line,
                                        [0, 1, 2, DAY, DAY + HOUR, DAY + 2 * HOUR, DAY + 3 * HOUR, 3 * DAY])))
        self.assertEqual([row[1] for row in page.rows("days")], ["1", "0", "4", "3"])
        self.assertIn("The busiest day was Tuesday 5 March 2024, with 4 requests. "
                      "The busiest hour began at 00:00 on Monday 4 March, with 3 requests.", page.panels["days"].text)

    def test_paths_are_shown_with_their_characters(self):
        paths = {"/%E6%B0%B4%20%2F": "/水 /", "/caf\\xC3\\xA9": "/café", "/%E9": "/%E9",
                 "/%E2%80%AE": "/\\xe2\\x80\\xae"}
        page = self.report(self.log(access_line(path=path) for path in paths))
        self.assertEqual({key.value or key.text: key.text for key in page.panels["pages"].all("bdi")}, paths)

    def test_names_in_the_options_are_never_a_visits(self):
        log = self.log([access_line(0), access_line(5)])
        page = self.report(log, "--set", "length=bytes", "--set", "visitor=status", "-w", "length>50")
        self.assertEqual(page.totals("visits"), self.report(log).totals("visits"))

    def test_a_title(self):
        page = self.report(self.log([access_line()]), "--title", "<Birds> & bees")
        self.assertEqual([page.root.all(tag)[0].text for tag in ("title", "h1")], ["<Birds> & bees"] * 2)

    def test_places_come_with_their_credit(self):
        for kind, credit in {"GeoLite2-City": "MaxMind", "DBIP-Country-Lite": "DB-IP",
                             "ipinfo lite.mmdb": "IPinfo"}.items():
            (self.folder / "db").write_bytes(database(kind, {"192.0.2.0/24": {"country_code": "SE", "as_name": "Net"}}))
            page = self.report(self.log([access_line()]), "--geoip", "db")
            self.assertEqual((page.rows("countries"), page.rows("networks")), ([["SE", "1"]], [["Net", "1", "100"]]))
            self.assertIn(credit, page.root.all("a")[0].text)

    def test_an_applications_log_has_levels_over_time_and_patterns(self):
        page = self.report(SAMPLES / "incident/app.log", "--every", "10m")
        self.assertEqual(page.totals(), {"records": "501", "warnings": "16", "errors": "56"})
        self.assertEqual([row[3] for row in page.rows("timeline")], ["0", "56"])
        self.assertEqual(page.rows("problems")[0][:3],
                         ["Prices - could not price product <*> id=<*> ⇒ java.lang.IllegalStateException",
                          "error", "56"])

    def test_errors_come_first_with_times_of_their_own(self):
        lines = [app_line(9 * HOUR + minute * 60, "WARN", "disk is slow") for minute in range(360)]
        lines += [app_line(14 * HOUR + minute * 60, "ERROR", "disk is slow") for minute in range(5)]
        page = self.report(self.log(lines))
        self.assertEqual([row[:5] for row in page.rows("problems")],
                         [["disk is slow", "error", "5", "5", "2024-03-04T14:00:00+00:00"],
                          ["disk is slow", "warn", "360", "0", "2024-03-04T09:00:00+00:00"]])
        self.assertEqual([[tag.text for tag in row.all("b")] for row in page.row_elements("problems")],
                         [["error", "new"], ["warn"]])
        self.assertIn("Errors began at 14:00:00 on Monday 4 March 2024, with disk is slow",
                      page.panels["problems"].text)

    def test_the_error_rate_is_of_errors_alone(self):
        page = self.report(self.log(app_line(at, "WARN") for at in range(20)))
        rate = page.panels["timeline"].all("figure")[-1]
        self.assertEqual(([path.attributes["d"] for path in rate.all("path")], rate.all("span")[0].text),
                         ([""], "no errors"))

    def test_each_level_has_one_row(self):
        page = self.report(self.log(json.dumps({"time": 1709546400000, "level": level, "msg": "a"})
                                    for level in [30, 30, 50, "ERROR", "error", "odd"]))
        self.assertEqual(page.rows("levels"), [["error", "3"], ["info", "2"], ["odd", "1"]])

    def test_times_without_dates_give_a_page_without_charts(self):
        page = self.report(self.log(f"10:00:0{at}.123 [main] ERROR com.shop.Cart - lost item {at}" for at in range(5)))
        self.assertEqual((page.totals()["errors"], "timeline" in page.panels), ("5", False))

    def test_a_log_without_agents_says_that_bots_are_included(self):
        text = self.report(SAMPLES / "formats/common.log").root.all("body")[0].text
        self.assertIn("Bots are included", text)
        self.assertNotRegex(text, "by people|without bots|people's")
        self.assertNotIn("Bots are included", self.report(SAMPLES / "access.log").root.text)

    def test_notes_name_the_option_that_would_help(self):
        def notes(*arguments):
            return self.report(*arguments).root.all("ul")[0].text
        log = self.log(access_line(at, f"10.0.0.{at % 2}") for at in range(20))
        self.assertIn("--set ip=client_ip", notes(log))
        self.assertIn("may lack X-Forwarded-For", notes(log, "--set", "ip=client_ip"))
        self.assertEqual(notes(self.log((access_line(at, f"192.0.2.{at}") for at in range(20)), "b.log")), "")
        (self.folder / "db").write_bytes(database("DBIP-Country-Lite", {"192.0.2.0/24": {"country_code": "SE"}}))
        self.assertIn("--geoip knows none", notes(log, "--geoip", "db"))
        self.assertEqual(notes("b.log", "--geoip", "db"), "")

    def test_ties_years_and_reasons_are_in_words(self):
        page = self.report(self.log([access_line(-64 * DAY, status=500), access_line(-63 * DAY, status=500), "junk"]))
        self.assertIn("Sunday 31 December 2023, with 1 request; 1 later day had as many", page.panels["days"].text)
        self.assertIn("most 5xx: 1 of 1, Sun 31 Dec 2023 00:00, and in 1 later bucket", page.panels["timeline"].text)
        self.assertIn("1 Jan 2024 00:00", page.panels["server-errors"].text)
        self.assertIn("does not fit its file's format", page.panels["lines"].text)
        years = self.log(access_line(day * DAY) for day in range(0, 400, 10))
        self.assertIn("peak 1, Mon 4 Mar 2024 00:00", self.report(years, "--every", "1h").panels["timeline"].text)

    def test_no_errors_is_said_only_of_the_part_that_is_shown(self):
        log = self.log([access_line(0, status=500), access_line(DAY), access_line(DAY + 60)])
        self.assertIn("no 5xx in the part that is shown", self.report(log, "--every", "1m").panels["timeline"].text)

    def test_it_says_when_it_was_made(self):
        page = self.report(self.log([access_line()]), "--now", "2024-03-05T07:08:09Z")
        self.assertIn("Made Tue 5 Mar 2024, 07:08:09", page.root.all("header")[0].text)
        self.assertEqual(page.root.having("data-reload-seconds"), [])

    def test_a_table_of_messages_with_its_own_name_for_the_time_or_with_none(self):
        for name, options, has_time in [("timestamp", [], True), ("when", ["--time-field", "when"], True),
                                        ("n", [], False)]:
            cell = "2024-03-04 10:00:00" if has_time else 7
            page = self.report(self.log([f"level,message,{name}", f"error,disk 1 full,{cell}"]), *options)
            self.assertEqual((page.rows("patterns")[0][:3], "timeline" in page.panels),
                             (["disk <*> full", "1", "1"], has_time))

    def test_an_error_log_beside_a_web_log_does_not_decide_the_kind(self):
        errors = self.log(["2024/03/04 10:00:00 [error] 7#7: *1 open() failed"], "a.error.log")
        self.assertEqual(self.report(errors, self.log([access_line()] * 3)).totals()["requests"], "3")

    def test_panels_without_their_field_are_left_out(self):
        everything = set(self.report(*TIMED, SAMPLES / "timed.log").panels)
        self.assertEqual(everything - set(self.report(SAMPLES / "access.log").panels), {"latency"})
        common = self.report(SAMPLES / "formats/common.log")
        self.assertEqual(everything - set(common.panels), {"latency", "referrers", "browsers", "systems", "bots"})
        self.assertNotIn("pct_bots", common.totals())

    def test_log_without_time_or_size(self):
        page = self.report("--log-format", '$remote_addr "$request" $status', self.log(['::1 "GET /a HTTP/1.1" 200']))
        self.assertFalse({"timeline", "hours"} & set(page.panels))
        self.assertEqual(page.columns("clients"), ["requests", "errors"])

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

    def test_a_log_of_neither_kind_is_refused(self):
        for name in ["story.txt", "scores.tsv"]:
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
        now = "2024-04-01T00:00:00Z"
        self.report(*TIMED, SAMPLES / "timed.log", "-j", "1", "--now", now)
        expected = self.output.read_bytes()
        self.report(*TIMED, SAMPLES / "timed.log", "-j", "5", "--now", now, LOGMILL_CHUNK_BYTES="700")
        self.assertEqual(self.output.read_bytes(), expected)


class StateTest(ReportCase):
    def test_it_keeps_the_history_of_logs_that_are_gone(self):
        for name, options in [("timed.log", TIMED), ("incident/app.log", ["--every", "1m"])]:
            with self.subTest(name):
                lines = (SAMPLES / name).read_text().splitlines()
                whole = self.report(*options, self.log(lines))
                for piece in [[], lines[:100], lines[100:200], lines[200:], []]:
                    (self.folder / "access.log").unlink()
                    page = self.report(*options, "--state", name[:3], self.log(piece))
                self.assertEqual(page.numbers(), whole.numbers())
                self.assertEqual(page.rows("lines"), whole.rows("lines"))

    def test_the_timeline_grows_coarser_from_run_to_run(self):
        rng, lines = random.Random(1), []
        for span in [60, 3 * HOUR, 10 * DAY, 300 * DAY]:
            lines += [access_line(rng.randrange(span), f"192.0.2.{rng.randrange(50)}") for _ in range(1500)]
            self.assertEqual(self.report("--state", "state", self.log(lines)).numbers(),
                             self.report("access.log").numbers())

    def test_it_belongs_to_its_options(self):
        self.report("--state", "state", self.log([access_line()]), "--title", "Any")
        self.report("--state", "state", "access.log")
        for options in [["--site", "a.example"], ["--tz", "Asia/Tokyo"], ["--every", "1h"], ["-w", "bot"],
                        ["--since", "1d"]]:
            self.report("--state", "state", "access.log", *options, exit_code=2)


class BucketTest(ReportCase):
    def test_a_stray_date_does_not_stretch_the_charts(self):
        lines = [access_line(hour * HOUR) for hour in range(72)]
        clean = self.report(self.log(lines))
        for years in [["1970"], ["2099"], ["1970", "1999", "2038"]]:
            with self.subTest(years):
                page = self.report(self.log(lines + [access_line().replace("2024", year) for year in years]))
                for panel in ["timeline", "days", "hours"]:
                    self.assertEqual(page.rows(panel), clean.rows(panel))
                self.assertRegex(page.root.all("ul")[0].text, rf"^{len(years)} requests? far outside .* {years[-1]}")
                self.assertEqual(page.totals()["requests"], str(72 + len(years)))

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
        self.assertEqual([row[1] for row in rows], ["1", "1"])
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
        for panel in ["statuses", "pages", "entries", "assets", "not-found", "server-errors", "latency", "clients",
                      "referrers", "browsers", "bots"]:
            self.assertGreaterEqual(len(page.rows(panel)), 10, panel)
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


class HistoryTest(ReportCase):
    def test_durations_are_shown_only_if_their_unit_is_known(self):
        log = self.log(['{"time":"2024-03-01T10:00:01Z","ip":"::1","path":"/a","status":200,"duration":250}'] * 3)
        for _ in range(2):
            self.assertNotIn("latency", self.report("--state", "state", log).panels)
        self.assertIn("latency", self.report("--set", "duration=duration/1000", log).panels)

    def test_a_visit_that_began_with_a_filtered_page_view_in_an_earlier_run(self):
        lines = [access_line(0, path="/a"), access_line(60, path="/b")]
        self.report("-w", "path=/b", "--state", "state", self.log(lines[:1]))
        with open(self.folder / "access.log", "a") as log:
            log.write(lines[1] + "\n")
        resumed = self.report("-w", "path=/b", "--state", "state", "access.log")
        self.assertEqual(resumed.totals("visits"), self.report("-w", "path=/b", "access.log").totals("visits"))

    def test_the_days_of_traffic_are_kept_in_a_range_that_ends_long_after(self):
        page = self.report("--since", "2024-03-01", "--until", "2026-01-01", self.log([access_line()]))
        self.assertEqual(sum(int(row[1]) for row in page.rows("days")), 1)

"""Every panel holds the numbers that its command prints, when that is pasted into a shell."""

import datetime
import json
import time

from tests.report.harness import FIREFOX, SAMPLES, START, TIMED, ReportCase, access_line, app_line
from tests.support.mmdb import database


class CommandsTest(ReportCase):
    def check_lines(self, page, printed):
        counters = json.loads(printed[0][0])
        expected = {name: counters[name] for name in ["used", "filtered", "skipped"]}
        expected.update(counters["dropped"] or {"dropped": 0})
        self.assertEqual({name: int(count) for name, count in page.rows("lines")}, expected)

    def check(self, *arguments, least_panels=10, **environment):
        page = self.report(*arguments, **environment)
        self.assertGreaterEqual(len(page.panels), least_panels)
        files = sorted(self.folder.iterdir())
        for panel in page.panels:
            with self.subTest(panel=panel, command=page.command(panel)):
                printed = self.paste(page.command(panel))
                if panel == "lines":
                    self.check_lines(page, printed)
                elif panel == "hours":
                    self.assertEqual(page.means(), {(day, int(hour)): mean for day, hour, mean in printed})
                elif panel in ("totals", "visits"):
                    self.assertEqual([list(page.totals(panel).values())], printed)
                else:
                    has_remarks = "linked_from" in page.command(panel)
                    self.assertEqual(page.rows(panel), [row[:-1] if has_remarks and row[-1] == "-" else row
                                                        for row in printed])
        self.assertEqual(sorted(self.folder.iterdir()), files)
        return page

    def test_applications_logs(self):
        for name in ["incident/app.log", "app.log", "auth.log"]:
            with self.subTest(name):
                self.assertIn("patterns", self.check(SAMPLES / name, least_panels=6).panels)

    def test_a_month_with_a_stray_line_and_more_rows_than_fit(self):
        lines = [access_line(number * 777, path=f"/{number % 1500}") for number in range(3500)]
        page = self.check(self.log([*lines, access_line().replace("2024", "1970")]), "--tz", "Europe/Berlin")
        self.assertIn("--top ", page.command("pages"))

    def test_more_days_and_buckets_than_fit(self):
        log = self.log(access_line(number * 200_000) for number in range(250))
        self.assertLessEqual(len(self.check(log, "--every", "6h").rows("days")), 400)

    def test_places_and_sites(self):
        records = {"192.0.2.0/24": {"country": {"iso_code": "SE"}, "autonomous_system_organization": "Example Net"}}
        (self.folder / "places").write_bytes(database("DBIP-City-Lite", records))
        page = self.check(SAMPLES / "access.log", "--geoip", "places", "--site", "birds.example")
        self.assertLessEqual({"countries", "networks"}, set(page.panels))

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

    def test_every_panel_counts_the_same_records(self):
        bad_time = access_line(path="/odd", status=500).replace("04/Mar", "99/Foo")
        page = self.check(self.log([access_line(0), access_line(70), access_line(90, status=404), bad_time, "junk"]))
        for panel in ["statuses", "clients", "timeline", "days", "browsers"]:
            self.assertEqual(sum(int(row[1]) for row in page.rows(panel)), 3, panel)
        self.assertEqual((page.totals()["requests"], page.rows("server-errors")), ("3", []))

    def test_a_bad_size_or_duration_is_in_no_panel(self):
        line = ('{"time":"2024-03-04T10:00:00Z","remote_addr":"::1","request":"GET / HTTP/1.1","status":200,'
                '"body_bytes_sent":"%s","request_time":"%s"}')
        page = self.check(self.log(line % pair for pair in [(1, 1), (1, 2), (1, ""), ("big", 1), (1, "slow")]))
        self.assertEqual((page.rows("pages"), page.totals("visits")["views_each"]), ([["/", "3", "1"]], "3"))

    def test_tables_and_json_with_a_few_web_fields(self):
        rows = [{"time": time, "ip": "::1", "path": "/", "status": 200, "user_agent": agent, "duration": 250}
                for time, agent in [("2024-03-04T10:00:00Z", FIREFOX), ("2024-03-04T11:00:00Z", "curl/8"), ("", "x")]]
        table = [",".join(rows[0]), *(",".join(f'"{cell}"' for cell in row.values()) for row in rows)]
        of_nginx = [json.dumps(row).replace('"ip"', '"remote_addr"').replace('"path"', '"url"') for row in rows]
        for lines in [table, map(json.dumps, rows), of_nginx]:
            page = self.check(self.log(lines))
            self.assertEqual([page.totals()["requests"], page.totals("visits")["visits"]], ["2", "1"])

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

    def test_a_long_list_of_files_that_no_pattern_fits(self):
        names = [self.log([access_line(3600 * at)], f"{at}-{'of-the-site-' * 5}.log") for at in range(31)]
        self.assertEqual(self.check(*names[1:]).root.all("h1")[0].text, "30 files")

    def test_a_folder_with_an_error_log(self):
        (self.folder / "logs").mkdir()
        self.log([access_line(at) for at in range(9)], "logs/access.log")
        self.log(["2024/03/04 10:00:00 [error] 7#7: *1 open() failed"], "logs/error.log")
        self.assertEqual(self.check("logs").totals()["requests"], "9")

    def test_a_web_log_whose_times_have_no_offset(self):
        line = ('Mar  4 10:00:00 lb haproxy[7]: 192.0.2.1:4000 [04/Mar/2024:%02d:30:00.000] web app/one 1/0/2/3/6 200 '
                '100 - - ---- 1/1/1/1/0 0/0 "GET / HTTP/1.1"')
        page = self.check(self.log(line % hour for hour in range(24)), least_panels=8, TZ="Asia/Tokyo")
        self.assertEqual([row[1] for row in page.rows("days")], ["24"])

    def test_a_window_that_is_wider_than_the_log(self):
        log = self.log(access_line(hour * 3600) for hour in range(48))
        page, whole = self.check(log, "--since", "2024-01-01", "--until", "2024-06-01"), self.report(log)
        self.assertEqual((page.means(), page.rows("days")), (whole.means(), whole.rows("days")))

    def test_a_patterns_conditions_choose_just_its_records(self):
        messages = ["Auth failed for try_14_20 (auth:SIMPLE)", "request failed",
                    "request failed\njava.io.IOException: x\n\tat a.B.c(B.java:1)", "moved 1 to 2", "moved 3 to 4",
                    "moved it to 5", "sent 1 to 2", "sent all to Bob", ""]
        log = self.log(app_line(at, "ERROR", message) for at, message in enumerate(messages))
        page = self.report(log)
        for panel in ["problems", "patterns"]:
            counts = [self.paste(f"logmill query {row.attributes['data-where']} {log}")[0][0]
                      for row in page.row_elements(panel)]
            self.assertEqual(counts, [row[-4] for row in page.rows(panel)])

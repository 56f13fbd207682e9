"""The driver against one run of the binary, in one Spark session."""
import bz2
import contextlib
import gzip
import json
import lzma
import os
import subprocess
import tempfile
import time
import unittest
import warnings
from pathlib import Path
from unittest import mock

from logmill_driver import job, stages
from tests.spark.cluster import start_session
from tests.support.binary import SAMPLES, BinaryTest, binary
from tests.support.mmdb import database

ACCESS = (SAMPLES / "access.log").read_bytes()


def setUpModule():
    global spark
    spark = start_session()
    unittest.addModuleCleanup(spark.stop)


class DriverTest(BinaryTest):
    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "unclosed <socket", ResourceWarning)  # PySpark's own

    def on_spark(self, *arguments, zone="UTC"):
        """Also notes the pieces that the driver planned. With no zone, TZ is not set."""
        def plan_tasks(*given, real=stages.plan_tasks):
            tasks = real(*given)
            self.pieces = [piece.log.name for task in tasks for piece in task]
            return tasks

        self.pieces = None
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(self.folder), \
                mock.patch.dict(os.environ, TZ=zone or ""), mock.patch.object(stages, "plan_tasks", plan_tasks):
            if not zone:
                del os.environ["TZ"]
            code, errors = job.run(spark, ["--binary", binary(), *map(str, arguments)], Path(scratch, "stdout"))
            return subprocess.CompletedProcess(arguments, code, Path(scratch, "stdout").read_bytes(), errors)

    def path(self, name, content):
        """Absolute, since the session's JVM has a working folder of its own."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return str(self.folder / self.write(name, content))

    def assert_as_one_machine(self, *arguments, split=None, code=0, zone="UTC"):
        alone = self.attempt(*arguments, "--counters", ".alone", env={"TZ": zone})
        done = self.on_spark(*arguments, "--counters", ".spark", *(["--split-bytes", split] if split else []),
                             zone=zone)
        self.assertEqual((done.returncode, alone.returncode), (code, code), (done.stderr, alone.stderr))
        self.assertTrue(alone.stdout)
        self.assert_same_output(done.stdout, alone.stdout)
        self.assertEqual(self.read(".spark"), self.read(".alone"))
        return done

    def assert_refused(self, code, message, *arguments):
        done = self.on_spark(*arguments)
        self.assertEqual((done.returncode, done.stdout), (code, b""), done.stderr)
        self.assertIn(message, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_aggregates_and_ranking_over_pieces(self):
        log = self.path("access.log", ACCESS.rstrip(b"\n"))
        self.assert_as_one_machine("query", "--every", "1h", "--per", "method", "-g", "path", "-n3", "-O", "csv",
                                   "--agg=count,distinct(ip),p90(bytes),avg(bytes) as mean", "--sort", "mean",
                                   "--reverse", "--having", "count>1", log, split=50_000, zone="Asia/Kolkata")
        self.assertEqual(self.pieces, [log] * 3)

    def test_expressions_on_records_and_on_the_result(self):
        log = self.path("dt=2024-03-04/access.log", ACCESS)
        self.assert_as_one_machine("query", "--set", "kb=bytes/1000", "--every", "1d", "--since", "2024-03-03",
                                   "--until", "2024-03-09", "-g", "dt,weekday(time)", "--agg",
                                   "sum(kb if status=200) as kb,share(kb),running(count),rate(count),last(path)",
                                   log, split=50_000, zone="Asia/Kolkata")
        self.assertEqual(self.pieces, [log] * 3)
        self.assert_as_one_machine("pv", "--pivot", "bucket(bytes)", "--sort", "count,path", log, split=50_000)

    def test_a_saved_comparison_with_a_histogram_and_a_fixed_key(self):
        saved = self.path("saved", b"--since 2024-03-05 --until 2024-03-07 --compare 1d --by \"'a' as site,method\"")
        self.assert_as_one_machine("query", f"@{saved}", "--agg", "count,histogram(bytes,1kB)",
                                   self.path("access.log", ACCESS), split=50_000)

    def test_items_of_arrays_with_a_standard_deviation(self):
        rows = ({"time": 1709287200 + 9000 * n, "items": [{"sku": f"s{n * k % 7}", "n": n - 50 * k, "x": {"y": k}}
                                                          for k in range(n % 4)]} for n in range(900))
        log = self.path("orders.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())
        self.assert_as_one_machine("query", "--each", "items", "--by", "month(time),concat(items.sku,':',week(time))",
                                   "--agg", "stddev(items.n),sum(abs(items.n)),max(json(items.x,'y'))", log,
                                   split=30_000)
        self.assertGreater(len(self.pieces), 1)
        self.assert_refused(2, "`over` needs all the records", "query", "--agg", "max(nth over time)", log)

    def test_patterns_and_explain(self):
        logs = [self.path(name, (SAMPLES / "incident" / name).read_bytes()) for name in ("app.log", "access.log")]
        self.assert_as_one_machine("patterns", "-O", "table", logs[0], split=20_000)
        self.assert_as_one_machine("explain", "--when", "status=5xx", logs[1], split=60_000)

    def test_visits_join_across_pieces_and_have_places(self):
        places = self.path("places.mmdb", database("DBIP-Country", {"192.0.2.0/24": {"country": {"iso_code": "SE"}}}))
        self.assert_as_one_machine("visits", "--geoip", places, "--step", "path=/", "--by", "country,step,entry",
                                   self.path("access.log", ACCESS), split=20_000)

    def test_parts_and_pieces_of_many_chunks(self):
        log = self.path("words.txt", b"".join(b"w%d w%d\n" % (number, number % 1000) for number in range(300_000)))
        self.assert_as_one_machine("wordcount", log, split=1_500_000)
        self.assertEqual(len(self.pieces), 3)

    def test_a_file_system_that_only_hadoop_can_read(self):
        log = self.path("logs/access.log", ACCESS)
        spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.tests.link./mounted", self.folder.as_uri())
        done = self.on_spark("respsize", "--output-dir", "viewfs://tests/mounted/out", "viewfs://tests/mounted/logs/*")
        self.assertEqual((done.returncode, self.pieces), (0, ["viewfs://tests/mounted/logs/access.log"]), done.stderr)
        self.assertEqual(self.read("out/part-00000"), self.output("respsize", log))

    def test_bytes_that_spark_or_the_start_of_a_piece_would_change(self):
        odd = [b"\xef\xbb\xbfmark", b"\xff\xfewide", b"\x1f\x8b\x08zip", b"PK\x03\x04", b"a\rb\rc\rd\re\rf\rg\rh",
               b"a\0b\0c\0d", b"caf\xe9", b"caf\xe8\r"]
        lines = [b"\xef\xbb\xbffirst", *[b"plain"] * 130, *([line for line in odd for _ in range(9)] + [b"x"]) * 8]
        log = self.path("odd.log", b"\n".join(lines))
        done = self.assert_as_one_machine("query", "--format", "text", "--by", "_line", log, split=1500)
        self.assertIn(b"caf\xe9\t72\n", done.stdout)
        self.assertGreater(len(self.pieces), 2)

    def test_titles_and_header_reach_every_piece(self):
        start = b"Scores\n\nstudent\tscore\n"
        rows = b"".join(b"s%d\t%d\n" % (number % 7, number) for number in range(300))
        # The place to cut lies just before a copy of the titles.
        log = self.path("scores.tsv", start + rows + start + rows)
        self.assert_as_one_machine("query", "--by", "student", "--agg", "sum(score)", log, split=len(start + rows) - 1)
        self.assertGreater(len(self.pieces), 1)

    def test_a_named_header_over_text_reaches_every_piece(self):
        rows = [("name", "city"), *((f"n{'abcdefg'[number % 7]}", f"c{'xyz'[number % 3]}") for number in range(900))]
        for name, delimiter, pieces in (("people.tsv", "\t", 3), ("people.csv", ",", 1)):
            with self.subTest(name=name):
                log = self.path(name, "".join(delimiter.join(row) + "\n" for row in rows).encode())
                done = self.assert_as_one_machine("query", "--by", "city", log, split=2000)
                self.assertEqual((done.stdout, len(self.pieces)), (b"cx\t300\ncy\t300\ncz\t300\n", pieces))

    def test_a_note_is_given_once_and_not_when_quiet(self):
        log = self.path("scores.tsv", b"student\tscore\n" + b"".join(b"s\t%d\n" % number for number in range(900)))
        note = self.attempt("query", log).stderr.decode().splitlines()[0]
        self.assertIn("header", note)
        done = self.assert_as_one_machine("query", log, split=2000)
        self.assertEqual(([line for line in done.stderr.splitlines() if "header" in line], len(self.pieces)),
                         ([note], 3))
        self.assertEqual(self.on_spark("query", "-q", log).stderr, "")

    def test_no_cut_parts_a_syslog_record_from_its_further_lines(self):
        trace = b"".join(b"\tat frame%d\n\n    caused by%d\n" % (depth, depth) for depth in range(6))
        log = self.path("app.log", b"".join(b"Mar  5 10:00:00 gate app[1]: failure %d\n%s" % (number % 3, trace)
                                            for number in range(300)))
        done = self.assert_as_one_machine("query", "--by", "message", log, split=14_003)
        self.assertEqual((done.stdout.count(b"caused by5\t100\n"), len(self.pieces)), (3, 5))

    def test_no_cut_parts_an_application_record_from_its_trace(self):
        trace = b"".join(b"Caused by: Failure%d at 2024-03-01 10:00:00\n\tat frame\n\n" % depth for depth in range(6))
        starts = (b"2024-03-01 10:00:00,123 %s [main] job\n" % level for level in (b"INFO", b"WARN", b"ERROR") * 100)
        log = self.path("app.log", b"".join(start + trace + b"the end\n" for start in starts))
        done = self.assert_as_one_machine("query", "--strict", "--by", "level,message", log, split=24_007)
        self.assertEqual((done.stdout.count(b"the end\t100\n"), len(self.pieces)), (3, 5))

    def test_names_that_a_folder_or_pattern_passes_over(self):
        line = ACCESS[:ACCESS.index(b"\n") + 1]
        logs = [self.path(f"logs/{name}", line) for name in ("_", "_.access.log", "_1/a.log", "a_b.log")]
        for hidden in ("_SUCCESS", ".hidden", "_temporary/part", "_1/_logs"):
            self.path(f"logs/{hidden}", line)
        alone = self.assert_as_one_machine("query", "--by", "_file", self.folder / "logs")
        self.assertEqual(self.pieces, logs)
        self.assertEqual(self.on_spark("query", "--by", "_file", self.folder / "logs/*").stdout, alone.stdout)

    def test_a_folder_of_files_that_cannot_be_cut(self):
        rows = "".join(f'10.0.0.{number % 9},{number},"two\nlines"\n' for number in range(4000))
        contents = {"a.gz": gzip.compress(ACCESS * 2, 0), "b/no ending%20": lzma.compress(ACCESS), "empty": b"",
                    "b/c.bz2": bz2.compress(ACCESS), "wide": ACCESS.decode("latin-1").encode("utf-16"),
                    "mac": ACCESS.replace(b"\n", b"\r"), "table.csv": f"ip,bytes,note\n{rows}".encode(),
                    "plain.gz": ACCESS[:ACCESS.index(b"\n") + 1]}
        logs = [self.path(f"logs/{name}", content) for name, content in contents.items()]
        self.assert_as_one_machine("respsize", "--by", "_file,ip", self.folder / "logs", split=80_000)
        self.assertCountEqual(self.pieces, logs)

    def test_syslog_takes_its_year_from_the_file(self):
        log = self.path("auth.log", b"Mar  5 10:00:00 gate sshd[1]: closed\n" * 150 +
                        b"Mar  6 10:00:00 gate sshd[2]: closed\n" * 150)
        os.utime(log, (1_560_000_000, 1_560_000_000))
        done = self.assert_as_one_machine("query", "--every", "1d", log, split=7000, zone="America/New_York")
        self.assertIn(b"2019-03-06T00:00:00-05:00\t150\n", done.stdout)
        self.assertEqual(len(self.pieces), 2)

    def test_without_tz_the_zone_is_the_jvms(self):
        log = self.path("jobs.log", b"time=2024-07-05T20:00:00Z job=a\n")
        zones = spark._jvm.java.util.TimeZone
        self.addCleanup(zones.setDefault, zones.getDefault())
        for java_name, day in {"GMT+08:00": "2024-07-06T00:00:00+08:00", "GMT-03:30": "2024-07-05T00:00:00-03:30",
                               "PST": "2024-07-05T00:00:00-07:00"}.items():
            with self.subTest(zone=java_name):
                zones.setDefault(zones.getTimeZone(java_name))
                done = self.on_spark("query", "--every", "1d", log, zone=None)
                self.assertEqual(done.stdout.decode(), f"{day}\t1\n", done.stderr)

    def test_an_age_is_one_instant_for_all_tasks(self):
        stamps = [time.strftime("%FT%TZ", time.gmtime(time.time() - hours * 3600)) for hours in (1, 3, 5)]
        log = self.path("jobs.log", "".join(f"time={stamp} job=a\n" for stamp in stamps).encode())

        def late_plan(*given, real=stages.plan_tasks):
            time.sleep(1)
            return real(*given)

        with mock.patch.object(stages, "plan_tasks", late_plan):
            done = self.assert_as_one_machine("query", "--since", "4h", "--until", "2h", log, zone="Asia/Tokyo")
        self.assertEqual(done.stdout, b"1\n")

    def test_files_that_options_name_reach_the_executors(self):
        self.write("own format", b"$remote_addr $request_method $http_user_agent\n")
        self.write("it's, (odd).tsv", b"get\tread\n")
        self.write("stop.txt", b"the\n")
        office = self.path("office.txt", b"10.0.0.0/8\n")
        log = self.path("own.log", b"10.1.1.1 GET own\n192.0.2.1 GET the fox\n192.0.2.2 PUT the dog\n" * 200)
        query = ["wordcount", "--log-format", "@own format", "--field", "ua", "--stopwords", "stop.txt", "--titles",
                 "--by", "lookup(replace(lower(method),',',')'), \"it's, (odd).tsv\")", "-w", f"(ip not in @{office})",
                 "-w", "ua != 'in @absent.txt'", log]
        alone = self.output(*query)

        def plan_without_the_list(*given, real=stages.plan_tasks):
            os.remove(office)  # executors on this machine could have read it by its path
            return real(*given)

        with mock.patch.object(stages, "plan_tasks", plan_without_the_list):
            done = self.on_spark(*query, "--split-bytes", 10_000)
        self.assertIn(b"read\tfox\t200\n", done.stdout, done.stderr)
        self.assert_same_output(done.stdout, alone)
        self.assertEqual(len(self.pieces), 2)

    def test_a_pv_column_that_reads_a_file_keeps_its_title(self):
        self.write("provinces.tsv", (SAMPLES / "provinces.tsv").read_bytes())
        self.write("wanted.txt", b"90\n63\n")
        done = self.assert_as_one_machine("pv", "--titles", "--by", "lookup(c24,provinces.tsv)", "--agg", "count",
                                          "--having", "count in @wanted.txt", SAMPLES / "track.log", split=30_000)
        self.assertEqual((done.stdout.splitlines()[0], len(done.stdout.splitlines())),
                         (b"lookup(c24,provinces.tsv)\tcount", 3))

    def test_the_limit_on_dropped_lines_is_for_the_whole(self):
        log = self.path("access.log", ACCESS + b"rubbish\n" * 500)
        self.assert_as_one_machine("pv", log, split=len(ACCESS) - 100)
        self.assertEqual(len(self.pieces), 2)
        done = self.on_spark("pv", "--strict", "--output-dir", self.folder / "out", log)
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_a_field_must_be_in_some_piece(self):
        log = self.path("jobs.jsonl", b'{"job":"a"}\n' * 300 + b'{"job":"b","queue":"slow"}\n')
        done = self.assert_as_one_machine("query", "--by", "queue", log, split=2000)
        self.assertEqual((done.stderr, len(self.pieces)), ("", 2))
        self.assert_refused(2, "unknown field 'jbo'", "query", "--by", "jbo", "--split-bytes", 2000, log)

    def test_a_field_that_no_line_logs_is_one_warning(self):
        arguments = ["query", "--by", "duration", self.path("access.log", ACCESS)]
        done = self.assert_as_one_machine(*arguments, split=50_000)
        self.assertEqual((done.stderr.count("warning"), len(self.pieces)), (1, 3))
        self.assertEqual(done.stderr, self.attempt(*arguments).stderr.decode())

    def test_a_command_must_suit_the_log(self):
        log = self.path("access.log", ACCESS)
        alone = self.attempt("sitecount", log)
        self.assertEqual(alone.returncode, 2)
        self.assert_refused(2, alone.stderr.decode(), "sitecount", log)

    def test_a_cut_off_archive_leaves_the_old_result(self):
        log = self.path("access.log.gz", gzip.compress(ACCESS)[:-500])
        self.write("out.tsv", b"old")
        self.assert_refused(1, f"logmill: {log}: ", "respsize", "-o", "out.tsv", log)
        self.assertEqual(self.read("out.tsv"), b"old")

    def test_result_in_a_folder(self):
        logs = [self.path(f"dt={day}/access.log", ACCESS) for day in (1, 2)]
        out = self.folder / "the result"
        done = self.on_spark("respsize", "--partitions", 3, "--output-dir", f"file://{out}", self.folder / "dt=*/*.log")
        self.assertEqual((done.returncode, done.stdout, self.pieces), (0, b"", logs), done.stderr)
        self.assertEqual((out / "part-00000").read_bytes(), self.output("respsize", "--counters", "alone", *logs))
        self.assertEqual((out / "_counters.json").read_bytes(), self.read("alone"))
        self.assertTrue((out / "_SUCCESS").exists())

    def test_no_files_give_a_row_of_totals(self):
        (self.folder / "logs").mkdir()
        done = self.on_spark("query", "-o", "totals.json", self.folder / "logs")
        self.assertEqual((done.returncode, json.loads(self.read("totals.json"))), (0, [{"count": 0}]))

    def test_mistakes_are_refused_before_any_task(self):
        log = self.path("access.log", ACCESS)
        for code, message, *arguments in [
            (2, "clean", "clean", log),
            (2, "report", "report", log),
            (2, "--state", "pv", "--state", "state", log),
            (2, "--findings", "pv", "--findings", "findings", log),
            (2, "--rejects", "pv", "--rejects", "rejects", log),
            (2, "unknown option '--bye'", "query", "--bye", "ip", log),
            (2, "--by is empty", "query", "--by", "", log),
            (2, "--where", "query", "-w", "(status=500", log),
            (2, "is not a time", "query", "--since", "soon", log),
            (2, "--max-dropped", "query", "--max-dropped", "few", log),
            (2, "not a whole number", "query", "--split-bytes", "0", log),
            (2, "--split-bytes needs a value", "query", log, "--split-bytes"),
            (2, "--by", "query", log, "--by"),
            (2, "--sort", "query", "--by", "ip", "--sort", "absent", log),
            (2, "--output-format", "query", "-O", "absent", log),
            (2, "nothing to count", "--version"),
            (2, "standard input", "query", log, "-"),
            (2, "cannot be used together", "query", "-o", "out.tsv", "--output-dir", "out", log),
            (2, "standard input", "query"),
            (2, "cannot overwrite", "query", "-o", "access.log", log),
            (2, "--output-dir writes", "query", "-o", "file:///result", log),
            (2, "exists already", "query", "--output-dir", self.folder, log),
            (2, "--binary", "query", "--binary", "absent", log),
            (1, "absent.txt", "query", "-w", "ip in @absent.txt", log),
            (1, "no such file", "query", self.folder / "*.absent"),
            (1, "No FileSystem for scheme", "query", "absent:///logs"),
        ]:
            with self.subTest(arguments=arguments):
                self.assert_refused(code, message, *arguments)
                self.assertIsNone(self.pieces)

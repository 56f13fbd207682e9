"""The driver against one run of the binary, in one Spark session."""
import bz2
import contextlib
import gzip
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import warnings
from pathlib import Path
from unittest import mock

from tests.spark.cluster import DRIVER, start_session
from tests.support.binary import SAMPLES, BinaryTest, binary

sys.path.insert(0, str(DRIVER.parent))
import logmill_spark  # noqa: E402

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
        """Also notes the pieces that the driver planned."""
        def plan_tasks(*given, real=logmill_spark.plan_tasks):
            tasks = real(*given)
            self.pieces = [piece.log.name for task in tasks for piece in task]
            return tasks

        self.pieces = None
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(self.folder), \
                mock.patch.dict(os.environ, TZ=zone), mock.patch.object(logmill_spark, "plan_tasks", plan_tasks):
            code, errors = logmill_spark.run(spark, ["--binary", binary(), *map(str, arguments)], Path(scratch))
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

    def test_a_folder_of_files_that_cannot_be_cut(self):
        rows = "".join(f'10.0.0.{number % 9},{number},"two\nlines"\n' for number in range(4000))
        contents = {"a.gz": gzip.compress(ACCESS * 2, 0), "b/no ending%20": lzma.compress(ACCESS), "empty": b"",
                    "b/c.bz2": bz2.compress(ACCESS), "wide": ACCESS.decode("latin-1").encode("utf-16"),
                    "mac": ACCESS.replace(b"\n", b"\r"), "table.csv": f"ip,bytes,note\n{rows}".encode(),
                    "plain.gz": ACCESS[:ACCESS.index(b"\n") + 1]}
        logs = [self.path(f"logs/{name}", content) for name, content in contents.items()]
        for hidden in ("_SUCCESS", ".hidden", "_temporary/part"):
            self.path(f"logs/{hidden}", ACCESS)
        self.assert_as_one_machine("respsize", "--by", "_file,ip", self.folder / "logs", split=80_000)
        self.assertCountEqual(self.pieces, logs)

    def test_syslog_takes_its_year_from_the_file(self):
        log = self.path("auth.log", b"Mar  5 10:00:00 gate sshd[1]: closed\n" * 150 +
                        b"Mar  6 10:00:00 gate sshd[2]: closed\n" * 150)
        os.utime(log, (1_560_000_000, 1_560_000_000))
        done = self.assert_as_one_machine("query", "--every", "1d", log, split=7000, zone="America/New_York")
        self.assertIn(b"2019-03-06T00:00:00-05:00\t150\n", done.stdout)
        self.assertEqual(len(self.pieces), 2)

    def test_an_age_is_one_instant_for_all_tasks(self):
        stamps = [time.strftime("%FT%TZ", time.gmtime(time.time() - hours * 3600)) for hours in (1, 3, 5)]
        log = self.path("jobs.log", "".join(f"time={stamp} job=a\n" for stamp in stamps).encode())

        def late_plan(*given, real=logmill_spark.plan_tasks):
            time.sleep(1)
            return real(*given)

        with mock.patch.object(logmill_spark, "plan_tasks", late_plan):
            done = self.assert_as_one_machine("query", "--since", "4h", "--until", "2h", log, zone="Asia/Tokyo")
        self.assertEqual(done.stdout, b"1\n")

    def test_files_that_options_name_reach_the_executors(self):
        self.write("own format", b"$remote_addr $request_method $http_user_agent\n")
        self.write("it's, (odd).tsv", b"get\tread\n")
        self.write("stop.txt", b"the\n")
        office = self.path("office.txt", b"10.0.0.0/8\n")
        log = self.path("own.log", b"10.1.1.1 GET own\n192.0.2.1 GET the fox\n192.0.2.2 PUT the dog\n")
        done = self.assert_as_one_machine(
            "wordcount", "--log-format", "@own format", "--field", "ua", "--stopwords", "stop.txt", "--titles",
            "--by", "lookup(replace(lower(method),',',')'), \"it's, (odd).tsv\")", "-w", f"(ip not in @{office})",
            "-w", "ua != 'in @stop.txt'", log)
        self.assertIn(b"read\tfox\t1\n", done.stdout)
        # Here the executors could have read an absolute path too.
        self.assertEqual(logmill_spark.with_files_renamed("where", f"ip in @{office} or ua='in @{office}'", str.upper),
                         f"ip in @{office.upper()} or ua='in @{office}'")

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

    def test_a_command_must_suit_the_log(self):
        self.assert_refused(2, "does not suit sitecount", "sitecount", self.path("access.log", ACCESS))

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
        shutil.copy(SAMPLES / "provinces.tsv", self.folder)
        for code, message, *arguments in [
            (2, "commands that run on Spark", "clean", log),
            (2, "commands that run on Spark", "report", log),
            (2, "--state does not work on Spark", "pv", "--state", "state", log),
            (2, "--rejects does not work on Spark", "pv", "--rejects", "rejects", log),
            (2, "--bye not recognized", "query", "--bye", "ip", log),
            (2, "--by is empty", "query", "--by", "", log),
            (2, "--where", "query", "-w", "(status=500", log),
            (2, "is not a time", "query", "--since", "soon", log),
            (2, "--max-dropped", "query", "--max-dropped", "few", log),
            (2, "not a whole number", "query", "--split-bytes", "0", log),
            (2, "needs 'as NAME'", "pv", "--by", "lookup(c24,provinces.tsv)", log),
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

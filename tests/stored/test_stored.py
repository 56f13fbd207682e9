"""Files of format version 1 must go on opening, with the same answers.

Never make the files in v1/ again: they stand for those that users have. A new version gets a new folder. They were made
in that folder from the logs beside them, with QUERY and SPELLINGS as below:

    logmill QUERY --partial -o requests.part access.log.gz iis.log
    logmill QUERY --state requests.state access.log.gz iis.log cri.log
    logmill pv --top 1 --partial -o pv.part access.log.gz iis.log
    logmill clean --fields ip --state clean.state iis.log
    logmill query -w 'method>FOO and method!=(none)' --state bare_texts.state iis.log
    logmill SPELLINGS[NAME] --partial -o NAME.part access.log.gz
"""
import gzip
import shutil
from pathlib import Path

from tests.support.binary import BinaryTest

QUERY = ("query", "--every", "1d", "--tz", "+08:00", "--since", "2024-01-01", "--where", "method in (GET,POST)",
         "--by", "lookup(path,'names.tsv') as name", "--agg",
         "count,count(status=5xx),pct(status=5xx),sum(bytes),avg(bytes),min(bytes),max(time),"
         "median(bytes),p99(duration),distinct(ip),distinct(ip,status)")
# A stored query is known by a canonical text. These hold the other operators, functions and options to their spelling.
SPELLINGS = {
    "conditions": ("query", "-w", "bytes>1 and bytes>=2 and (bytes<1kB or bytes<=1MiB) and not referer and path~^/a",
                   "-w", "ip not in 192.0.2.8/29 and time<2025-01-01 and method!='PUT'", "--until", "2025-01-01",
                   "--require", "ip", "--input-tz", "+01:00", "--time-field", "time"),
    "functions": ("query", "--extract", "(?P<verb>GET)", "--by",
                  "lower(verb),net(ip,24,48),int(replace(status,'.+','1')),host(unescape(urldecode(param(q))))"),
    "sitecount": ("sitecount", "--regex", r"^(?P<site>\S+) - "),
    "wordcount": ("wordcount", "--field", "method", "--lower", "--words", "--stopwords", "names.tsv"),
}
LOGS = ("access.log.gz", "iis.log", "cri.log")
FIRST_DAY, SECOND_DAY = "2024-03-01T00:00:00+08:00", "2024-03-02T00:00:00+08:00"

HOME = f"{FIRST_DAY} home 3 1 33.333333 5000000400 1666666800 100 2024-03-01T20:00:00+08:00 300 - 2 2"
HOME_NEXT_DAY = f"{SECOND_DAY} home 1 0 0 0 0 0 2024-03-02T01:00:00+08:00 0 - 1 1"
STATE_TOTALS = (HOME, f"{FIRST_DAY} /b 2 1 50 60 30 20 2024-03-01T22:00:00+08:00 20 1.5 2 2", HOME_NEXT_DAY)


def rows(*lines):
    return "".join(line.replace(" ", "\t") + "\n" for line in lines).encode()


class VersionOneTest(BinaryTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).parent / "v1", self.folder, copy_function=shutil.copy, dirs_exist_ok=True)

    def resume(self, *logs):
        return self.answer(*QUERY, "--state", "requests.state", *logs)

    def test_part_gives_its_result_and_counters(self):
        answer = self.answer("merge", "requests.part")
        other = f"{FIRST_DAY} /b 1 1 100 40 40 40 2024-03-01T21:00:00+08:00 40 1.5 1 1"
        self.assertEqual(answer.output, rows(HOME, other, HOME_NEXT_DAY))
        self.assertEqual(answer.counters,
                         {"lines": 9, "used": 5, "filtered": 1, "skipped": 2, "dropped": {"malformed": 1}})
        self.assertIn(b"access.log.gz:3", self.attempt("merge", "requests.part").stderr)

    def test_part_merges_with_one_made_today(self):
        self.output(*QUERY, "--partial", "-o", "new.part", "cri.log")
        self.assertEqual(self.output("merge", "requests.part", "new.part"), rows(*STATE_TOTALS))

    def test_part_of_a_preset_keeps_its_ordering_options(self):
        self.output("pv", "--partial", "-o", "new.part", "iis.log")
        self.assertEqual(self.output("merge", "--titles", "pv.part", "new.part"), rows("path count", "/a 5"))

    def test_parts_of_other_queries_merge_with_those_made_today(self):
        for name, query in SPELLINGS.items():
            with self.subTest(name):
                self.output(*query, "--partial", "-o", "new.part", "access.log.gz")
                self.assertEqual(self.output("merge", f"{name}.part", "new.part"),
                                 self.output(*query, "access.log.gz", self.write("copy", self.read("access.log.gz"))))

    def test_state_knows_its_logs(self):
        answer = self.resume(*LOGS)
        self.assertEqual(answer.output, rows(*STATE_TOTALS))
        self.assertEqual(answer.counters["lines"], 0)

    def test_state_knows_its_logs_in_other_forms(self):
        self.write("unpacked", gzip.decompress(self.read("access.log.gz")))
        self.write("packed", gzip.compress(self.read("iis.log")))
        for original in ("access.log.gz", "iis.log"):
            (self.folder / original).unlink()
        answer = self.resume("unpacked", "packed", "cri.log")
        self.assertEqual(answer.output, rows(*STATE_TOTALS))
        self.assertEqual(answer.counters["lines"], 0)

    def test_state_resumes_under_the_latest_fields_and_inside_a_split_message(self):
        self.append("iis.log", b"2024-03-01 15:00:00 GET /b 90 200 192.0.2.4 2250\n")
        self.append("cri.log", b"2024-03-01T18:00:00Z stdout F 4\n")
        answer = self.resume(*LOGS)
        self.assertEqual(answer.output, rows(
            f"{FIRST_DAY} /b 3 1 33.333333 150 50 20 2024-03-01T23:00:00+08:00 40 2.25 2 2",
            HOME,
            f"{SECOND_DAY} home 2 0 0 64 32 0 2024-03-02T02:00:00+08:00 0 - 2 2"))
        self.assertEqual(answer.counters["lines"], 2)

    def test_state_resumes_once_its_bare_texts_are_quoted(self):
        self.append("iis.log", b"2024-03-01 15:00:00 GET /b 90 200 192.0.2.4 2250\n")
        query = ("query", "-w", "method>'FOO' and method!='(none)'", "iis.log")
        answer = self.answer(*query, "--state", "bare_texts.state")
        self.assertEqual((answer.output, answer.counters["lines"]), (self.output(*query), 1))

    def test_state_of_clean_resumes(self):
        self.append("iis.log", b"2024-03-01 15:00:00 GET /b 90 200 192.0.2.4 2250\n")
        self.assertEqual(self.output("clean", "--fields", "ip", "--state", "clean.state", "iis.log"), b"192.0.2.4\n")

"""In a log of a layout that nobody has seen, the count, the times and the levels are each right, or the run says so."""
import re
from collections import Counter

from tests.support.binary import BinaryTest

from .header_parts import LEVELS, RandomLog, text_of

COMPLAINT = re.compile(rb"^logmill: warning:|^logmill: .* dropped\b", re.MULTILINE)


def questions(records):
    """The arguments of each, with its right answer."""
    levels = Counter(record.level for record in records)
    return [([], f"{len(records)}\n"),
            (["--every", "1s", "--by", "_file", "--having", "count>0"],
             "".join(f"{record.time.isoformat()}\tlog\t1\n" for record in records)),
            (["--agg", ",".join(f"count(level={level})" for level in LEVELS)],
             "\t".join(str(levels[level]) for level in LEVELS) + "\n")]


class HeaderParts(BinaryTest):
    def test_known_parts_in_any_order_are_read_right_and_quietly(self):
        def one_round(rng):
            log = RandomLog(rng, None)
            self.write("log", text_of(log.records))
            for arguments, wanted in questions(log.records):
                done = self.attempt("query", *arguments, "log")
                self.assertEqual((done.returncode, done.stderr), (0, b""), f"{arguments} {log.name}")
                self.assert_same_output(done.stdout, wanted.encode(), f"{arguments} {log.name}")
        self.for_seeds(150, one_round)

    def test_an_unknown_part_gives_the_right_answer_or_a_message(self):
        def one_round(rng):
            log = RandomLog(rng, rng.choice(["time", "zone", "level"]))
            self.write("log", text_of(log.records))
            for arguments, wanted in questions(log.records):
                done = self.attempt("query", *arguments, "log")
                if done.returncode == 0 and not COMPLAINT.search(done.stderr):
                    self.assert_same_output(done.stdout, wanted.encode(), f"{arguments} {log.name}")
        self.for_seeds(150, one_round)

    def test_a_line_reads_the_same_among_any_others(self):
        def one_round(rng):
            logs = [RandomLog(rng, rng.choice([None, None, "time", "zone", "level"])) for _ in range(4)]
            lines = [record.lines[0] for log in logs for record in log.records[-10:]]

            def headers(some):
                query = ["clean", "-q", "--format", "app", "--fields", "_line,time,level?", "--max-dropped", "100%"]
                rows = self.output(*query, stdin="".join(line + "\n" for line in some).encode()).decode().splitlines()
                # A line with no header is a part of the record above, and so shows there.
                return {(row.split("\t")[0].split("\\n")[0], *row.split("\t")[1:]) for row in rows}

            alone = set().union(*(headers([line]) for line in rng.sample(lines, 6)))
            together = headers(lines)
            self.assertEqual(alone - together, set())
            self.assertEqual(headers(rng.sample(lines, len(lines))), together)
        self.for_seeds(30, one_round)

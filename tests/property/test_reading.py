"""The file alone decides how it is read, and none of its text vanishes. No run here is told the format."""
import json
import random
import re
from collections import Counter
from dataclasses import dataclass

from tests.support.binary import BinaryTest
from tests.support.ways import Way

from .oracle.records import words
from .random_files import KINDS, NAMES, saved

PARSING_REASONS = ("line_too_long", "malformed", "too_many_fields")
USAGE_ERROR = 2


def decoded(text):
    return text.decode(errors="surrogateescape")


def as_in_json(text):
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_in_tsv(text):
    return text.replace("\t", "\\t")


def lines_in(cell):
    """The lines of a record that was printed as a TSV cell, with their tabs still escaped."""
    return re.split(r"(?:\\r)?\\n", as_in_tsv(cell))


@dataclass
class Run:
    rows: list
    counters: dict
    rejects: list  # of (line number, reason, text)

    def reading(self):
        """What no query may change."""
        return {"lines": self.counters["lines"], "skipped": self.counters["skipped"],
                "unparsed": [reject for reject in self.rejects if reject[1] in PARSING_REASONS]}

    def records(self):
        """For a command whose first column is _line."""
        return Counter([row.split("\t")[0] for row in self.rows] + [as_in_tsv(text) for _, _, text in self.rejects])


def queries_naming(name):
    """The arguments of commands that use one field. Those of `clean` print each record that they keep."""
    lines = ["clean", "--fields", "_line"]
    return [["clean", "--fields", f"_line,{name}"], [*lines, "-w", name], [*lines, "-w", f"{name}>5"],
            [*lines, "--require", name], [*lines, "--time-field", name, "--since", "2024-03-04"],
            ["query", "-g", name], ["query", "-a", f"count,sum({name})"], ["wordcount", "--field", name]]


def random_queries(rng, file, fields):
    """Each as (arguments, the names in it, whether the file must suit it)."""
    in_text = re.findall(r"\b[A-Za-z]{2,}\b", " ".join(file.lines[:3] + rng.choices(file.lines, k=3))) or NAMES
    names = [rng.choice(in_text), rng.choice(NAMES), *filter(str.isalpha, file.first_row[:1])]
    return [(["query"], [], True),
            (["query", "-g", rng.choice(["1", f"`{rng.choice(fields)}`"])], [], True),
            (rng.choice(queries_naming(str(rng.randint(1, 9)))), [], False),
            (*rng.choice([(["query", "--every", "1d"], []), (["query", "--min-fields", "3"], []), (["respsize"], []),
                          (["pv"], ["status"]), (["sitecount"], ["site"])]), False),
            *((rng.choice(queries_naming(f"`{name}`")), [name], False) for name in names)]


class Reading(BinaryTest):
    def for_files(self, rounds, check, damage=(False, True, True), kinds=KINDS):
        """Calls check(rng, file, its bytes) for files of each kind."""
        for kind in kinds:
            def one_round(seeded):
                rng = random.Random(f"{kind} {seeded.random()}")
                file = KINDS[kind](rng, rng.choice(damage))
                check(rng, file, saved(rng, file.lines))
            with self.subTest(kind=kind):
                self.for_seeds(rounds, one_round)

    def run_any_way(self, rng, arguments, content, must_suit=True):
        """None if the file lacks what the command needs."""
        way = Way.random(rng)
        further, options = way.prepare(self, rng, content)
        done = self.attempt(*arguments, *further, "--counters", "counters", "--rejects", "rejects",
                            "--max-dropped", "100%", **options)
        if done.returncode == USAGE_ERROR and not must_suit:
            return None
        self.assertEqual(done.returncode, 0, f"{arguments} {way}: {done.stderr}")
        rejects = [row.split("\t", 3)[1:] for row in decoded(self.read("rejects")).split("\n")[:-1]]
        return Run(decoded(done.stdout).split("\n")[:-1], json.loads(self.read("counters")), list(map(tuple, rejects)))

    def inspected(self, content):
        return json.loads(self.attempt("inspect", "-O", "json", self.write("inspected", content)).stdout)[0]

    def test_any_two_queries_see_the_same_records(self):
        def check(rng, file, content):
            every_record, found = ["clean", "--fields", "_line"], self.inspected(content)
            plain = self.run_any_way(rng, every_record, content)
            self.assertEqual(plain.counters["lines"], len(file.lines))
            for arguments, names, must_suit in random_queries(rng, file, found["fields"] or ["_line"]):
                run, wanted = self.run_any_way(rng, arguments, content, must_suit), plain
                if not run:
                    continue
                # The one exception: naming a cell of a table's first row makes that row the header.
                if not found.get("header") and {name.lower() for name in names} & set(file.first_row):
                    wanted = self.run_any_way(rng, [*every_record, "--header"], content)
                    wanted = plain if run.reading() == plain.reading() else wanted
                self.assertEqual(run.reading(), wanted.reading(), arguments)
                self.assertEqual(run.counters["used"] + run.counters["filtered"] + len(run.rejects),
                                 wanted.records().total(), arguments)
                if arguments[0] == "clean":
                    self.assertEqual(run.records() - wanted.records(), Counter(), arguments)
        self.for_files(3, check)

    def test_no_line_vanishes(self):
        def check(rng, file, content):
            run, found = self.run_any_way(rng, ["clean"], content), self.inspected(content)
            self.assertEqual(run.counters["lines"], len(file.lines))
            given_back = [as_in_tsv(row.removesuffix("\r")) for row in run.rows]
            given_back += [line for _, _, text in run.rejects for line in lines_in(text)]
            blank = {as_in_tsv(line) for line in set(file.contents or file.lines) - set(file.texts())} | {""}
            got = Counter(as_in_json(line) for line in given_back if line not in blank)
            got += Counter(as_in_tsv(title) for title in found.get("titles", []) if as_in_tsv(title) not in blank)
            wanted = Counter(as_in_json(as_in_tsv(line)) for line in file.texts())
            if header := as_in_tsv(found.get("header") or ""):
                # However often it is repeated, it is printed once.
                self.assertIn(header, wanted.keys() | blank)
                del got[header], wanted[header]
            if (found["format"] or "").startswith("syslog"):
                # It is the daemon's own remark, which may be skipped.
                wanted["-- MARK --"] = min(wanted["-- MARK --"], got["-- MARK --"])
            if found["format"] and found["format"].split(",")[0] in ("tsv", "csv", "hive", "space"):
                wanted["#note"] = min(wanted["#note"], got["#note"])  # a comment
            self.assertEqual({"vanished": wanted - got, "invented": got - wanted}, {"vanished": {}, "invented": {}})
        self.for_files(6, check)

    def test_an_undamaged_file_has_the_records_that_were_written(self):
        def check(rng, file, content):
            run, found = self.run_any_way(rng, ["query"], content), self.inspected(content)
            # HAProxy's lines come through syslog.
            self.assertEqual(found["format"].removeprefix("syslog, holding ").split(",")[0], file.format)
            self.assertEqual((run.rows, run.rejects), ([str(file.records)], []))
            if file.format not in ("w3c", "cloudfront"):
                self.assertEqual((found["header"], found["titles"]), (file.header, file.titles))
        self.for_files(4, check, damage=[False])

    def test_column_numbers_are_words_outside_tables(self):
        def check(rng, file, content):
            number = rng.choice([1, 2, 5, 9, 14])
            records = self.run_any_way(rng, ["clean", "--fields", "_line"], content).rows
            run = self.run_any_way(rng, ["clean", "--fields", f"_line,{number}"], content)
            cut = [(record, words(re.sub(r"\\[tnr]", " ", record).encode())) for record in records]
            self.assertEqual(run.rows, [f"{record}\t{found[number - 1].decode()}"
                                        for record, found in cut if len(found) >= number])
            self.assertEqual([reason for _, reason, _ in run.rejects],
                             ["too_few_fields"] * (len(records) - len(run.rows)))
        self.for_files(2, check, damage=[False], kinds=[kind for kind in KINDS if " under " not in kind])

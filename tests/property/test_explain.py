"""`explain` finds a planted cause and no other, and its rows are those of a plain count and an exact test."""
import json
import math
import random
from collections import defaultdict
from fractions import Fraction

from tests.support.binary import SANITIZED, BinaryTest
from tests.support.ways import Way, pieces

from . import planted_causes
from .oracle.values import printed, rounded

LOGS = 20 if SANITIZED else 100


def content_of(lines):
    return "".join(line + "\n" for line in lines).encode()


def chance_of(matching, others, all_matching, all_others):
    """Fisher's exact test, on one side."""
    drawn = matching + others
    ways = sum(math.comb(all_matching, each) * math.comb(all_others, drawn - each)
               for each in range(matching, drawn + 1))
    return Fraction(ways, math.comb(all_matching + all_others, drawn))


class Explain(BinaryTest):
    def first_row(self, planted):
        rows = json.loads(self.output("explain", "--when", planted.when, "-O", "json", stdin=content_of(planted.lines)))
        return (rows[0]["field"], rows[0]["value"]) if rows else ()

    def assert_mostly_right(self, logs):
        missed = [(seed, planted.cause, got) for seed, planted in enumerate(logs)
                  if (got := self.first_row(planted)) != planted.cause]
        self.assertLessEqual(len(missed), LOGS // 20, missed)

    def test_a_planted_cause_comes_first(self):
        self.assert_mostly_right(planted_causes.with_cause(random.Random(seed), seed) for seed in range(LOGS))

    def test_two_parts_of_one_distribution_give_no_rows(self):
        self.assert_mostly_right(planted_causes.without_cause(random.Random(seed)) for seed in range(LOGS))

    def test_the_rows_are_those_of_an_exact_test(self):
        def one_round(rng):
            records = []
            for _ in range(rng.choice([60, 400])):
                record = {"a": rng.choice("xyz"), "b": rng.choice(["p", "q", None]), "c": f"v{rng.randrange(12)}"}
                risk = (.5 if record["a"] == "x" else .1) * (2 if record["b"] is None else rng.choice([.5, 1]))
                records.append(record | {"twin": record["a"] * 2, "id": len(records), "hit": rng.random() < risk})
            output = self.output("explain", "--when", "hit", "--by", "a,b,c,twin",
                                 stdin=content_of(map(json.dumps, records)))
            got = {tuple(row.split(b"\t")[:2]): row.split(b"\t")[2:] for row in output.splitlines()}

            counts = defaultdict(lambda: [0, 0])
            for record in records:
                for name in "abc":
                    counts[name.encode(), (record[name] or "-").encode()][not record["hit"]] += 1
            totals = [sum(record["hit"] == side for record in records) for side in (True, False)]
            for key, (matching, others) in counts.items():
                shares = [Fraction(100 * count, total) for count, total in zip((matching, others), totals)]
                # The tail is bounded and not summed, and a missing value counts as tried for every field.
                chance = chance_of(matching, others, *totals) * len(counts)
                if shares[0] >= shares[1] * Fraction(3, 2) and chance < Fraction(1, 300):
                    self.assertIn(key, got)
                if key in got:
                    self.assertTrue(shares[0] >= shares[1] * Fraction(3, 2) and chance < Fraction(1, 100), key)
                    cells = matching, rounded(shares[0], 6), others, rounded(shares[1], 6)
                    self.assertEqual(got[key], list(map(printed, cells)))
            self.assertLessEqual(set(got), set(counts))
            chances = [chance_of(*counts[key], *totals) for key in got]
            self.assertTrue(all(a <= 2 * b for a, b in zip(chances, chances[1:])), got)
        self.for_seeds(40, one_round)

    def test_any_way_gives_the_same_rows(self):
        def one_round(rng):
            planted = planted_causes.with_cause(rng, rng.randrange(6))
            command = ["explain", "--when", planted.when]
            wanted = self.output(*command, stdin=content_of(planted.lines))
            self.assertTrue(wanted)
            way = Way.random(rng)
            chunk_bytes = min(50_000, len(content_of(planted.lines)) // way.threads)
            way.env |= {"LOGMILL_TABLE_BYTES": rng.choice([1, 50_000]), "LOGMILL_CHUNK_BYTES": chunk_bytes}
            rng.shuffle(planted.lines)
            self.assertEqual(way.answer(self, rng, command, content_of(planted.lines)).output, wanted)
            parts = [self.output(*command, "--partial", stdin=content_of(piece))
                     for piece in pieces(rng, planted.lines, 3)]
            self.assertEqual(self.output("merge", stdin=b"".join(parts)), wanted)
            for half in (planted.lines[:700], planted.lines[700:]):
                self.append("log", content_of(half))
                totals = self.output(*command, "--state", "state", "log")
            self.assertEqual(totals, wanted)
        self.for_seeds(12, one_round)

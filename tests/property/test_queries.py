"""Random queries give the oracle's answer: in one run, spilled to disk, merged from parts or read bit by bit."""
from tests.support.binary import BinaryTest
from tests.support.ways import Way, assert_any_way_gives, pieces

from .random_queries import HEADER, INPUT_OPTIONS, parse, query_and_lines


def content_of(lines):
    return b"".join(line + b"\n" for line in lines)


def command(query):
    return ["query", *INPUT_OPTIONS, *query.counting_options(), *query.ranking_options()]


class Queries(BinaryTest):
    def test_one_run(self):
        def one_round(rng):
            query, lines = query_and_lines(rng, rng.choice([1, 8, 60, 200]))
            assert_any_way_gives(self, rng, command(query), content_of(lines), query.answer(lines, parse), ways=1)
        self.for_seeds(300, one_round)

    def test_under_a_header_with_no_input_options(self):
        def one_round(rng):
            query, lines = query_and_lines(rng, rng.choice([8, 60]))
            lines.insert(rng.randint(0, len(lines)), HEADER)
            lines.insert(0, HEADER)
            arguments = ["query", *query.counting_options(), *query.ranking_options()]
            wanted = query.answer(lines, lambda line: parse(line, HEADER), HEADER)
            assert_any_way_gives(self, rng, arguments, content_of(lines), wanted, ways=1)
        self.for_seeds(80, one_round)

    def test_spilled(self):
        def one_round(rng):
            query, lines = query_and_lines(rng, 400)
            way = Way.random(rng)
            chunk_bytes = min(3000, len(content_of(lines)) // way.threads)
            way.env |= {"LOGMILL_TABLE_BYTES": rng.choice([1, 2000, 20000]), "LOGMILL_CHUNK_BYTES": chunk_bytes}
            got = way.answer(self, rng, [*command(query), "--temp-dir", "."], content_of(lines))
            self.assert_same(got, query.answer(lines, parse), f"{command(query)} {way}")
            self.assertLessEqual(set(self.names()), {"input"})
        self.for_seeds(50, one_round)

    def test_split_and_merged(self):
        def one_round(rng):
            query, lines = query_and_lines(rng, 150)
            spilling = rng.choice([{}, {"LOGMILL_TABLE_BYTES": 2000}])
            parts = [self.answer("query", *INPUT_OPTIONS, *query.counting_options(), "--partial", env=spilling,
                                 stdin=content_of(piece)).output for piece in pieces(rng, lines, rng.randint(1, 4))]
            rng.shuffle(parts)
            parts[:2] = [self.answer("merge", "--partial", stdin=b"".join(parts[:2])).output]
            names = [self.write(f"{number}.part", part) for number, part in enumerate(parts)]
            got = self.answer("merge", *query.ranking_options(), *names, env=spilling)
            self.assert_same(got, query.answer(lines, parse), command(query))
        self.for_seeds(50, one_round)

    def test_incremental(self):
        def one_round(rng):
            query, lines = query_and_lines(rng, 100)
            written, read = b"", 0
            for piece in pieces(rng, content_of(lines), 4):
                self.append("log", piece)
                written += piece
                whole = written.count(b"\n")
                env = Way.random(rng).env | rng.choice([{}, {"LOGMILL_TABLE_BYTES": 2000}])
                totals = self.answer(*command(query), "--state", "totals", "log", env=env)
                delta = self.answer(*command(query), "--state", "delta", "--delta", "log", env=env)
                self.assert_same_output(totals.output, query.answer(lines[:whole], parse).output, command(query))
                self.assert_same(delta, query.answer(lines[read:whole], parse), command(query))
                self.assertEqual(totals.counters, delta.counters)
                read = whole
        self.for_seeds(25, one_round)

"""Random queries with `over` and `--each` give the oracle's answer, on any threads and in any memory."""
import shlex

from tests.support.binary import BinaryTest

from .oracle.values import tsv, value
from .random_series import Asker, Log, random_question, wide_question


def random_way(rng):
    """Further arguments, and an environment."""
    env = {"LOGMILL_CHUNK_BYTES": rng.choice([1, rng.randint(65, 700), 4096, 1 << 20]),
           "LOGMILL_MMAP": rng.randrange(2)}
    # A low --max-memory leaves one thread, so several spill only by the variable.
    env |= rng.choice([{}, {"LOGMILL_TABLE_BYTES": rng.choice([1, 2000, 20000])}])
    return ["-j", rng.randint(1, 4), *rng.choice([[]] * 7 + [["--max-memory", "1MB"]])], env


class Series(BinaryTest):
    def save(self, log):
        for name, content in log.files.items():
            self.write(name, content)
        return log

    def check(self, log, question, further, env):
        arguments = [*question.arguments, *map(str, further), "--temp-dir", ".", *log.files]
        got = self.answer(*arguments, env=env)
        if any(argument.startswith("--fields") for argument in arguments):
            # `clean` prints a missing value as it was spelled.
            got.output = tsv(map(value, line.split(b"\t")) for line in got.output.splitlines())
        self.assert_same(got, question.answer, f"{shlex.join(arguments)} {env}")
        self.assertEqual(self.names(), sorted(log.files))

    def ask(self, rng, log, count, **kinds):
        self.save(log)
        for _ in range(count):
            self.check(log, random_question(rng, log, **kinds), *random_way(rng))

    def test_over(self):
        self.for_seeds(40, lambda rng: self.ask(rng, Log(rng, rng.choice([1, 8, 60, 60, 300]), most_items=2), 3,
                                                has_each=False, has_over=True))

    def test_each(self):
        self.for_seeds(20, lambda rng: self.ask(rng, Log(rng, rng.choice([1, 8, 60])), 3,
                                                has_each=True, has_over=False))

    def test_over_items(self):
        self.for_seeds(15, lambda rng: self.ask(rng, Log(rng, rng.choice([8, 40])), 3, has_each=True, has_over=True))

    def test_more_items_than_a_batch_holds(self):
        def one_round(rng):
            log = self.save(Log(rng, 6, most_items=rng.choice([256, 257, 600])))
            for has_over in (False, True):
                self.check(log, random_question(rng, log, True, has_over), *random_way(rng))
        self.for_seeds(5, one_round)

    def test_items_split_and_merged(self):
        def one_round(rng):
            log = self.save(Log(rng, 40))
            question = random_question(rng, log, True, False, [Asker.grouped])
            parts = [self.answer(*question.arguments, "--partial", name, env=random_way(rng)[1]).output
                     for name in log.files]
            rng.shuffle(parts)
            self.assert_same(self.answer("merge", stdin=b"".join(parts)), question.answer, question.arguments)
        self.for_seeds(10, one_round)

    def test_a_series_larger_than_memory(self):
        def one_round(rng):
            log = self.save(Log(rng, 5000, has_time=True, most_items=0, ids=400, padding=1000))
            for command in (Asker.cleaned, Asker.grouped):
                question = wide_question(rng, log, command)
                self.check(log, question, ["--max-memory", "1MB"], {})
                self.check(log, question, ["-j", rng.randint(2, 4)],
                           {"LOGMILL_TABLE_BYTES": 1_000_000, "LOGMILL_CHUNK_BYTES": 50_000})
            with_nowhere_to_spill = self.attempt(*question.arguments, "--max-memory", "1MB", *log.files,
                                                 env={"TMPDIR": self.folder / "absent"})
            self.assertIn(b"absent", with_nowhere_to_spill.stderr)
        self.for_seeds(1, one_round)

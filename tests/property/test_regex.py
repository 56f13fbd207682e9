"""--regex captures what Python's re does, whether the pattern goes to the scanner or to RE2."""
import re

from tests.support.binary import Answer, BinaryTest
from tests.support.ways import assert_any_way_gives

from .messy_lines import mutated
from .oracle.records import account
from .oracle.values import Dropped, tsv

# Each piece of a pattern with characters that it matches.
CLASSES = {r"\S": 'ab1=/"]', r"\d": "0179", r"\w": "ab_1Z", r"[^ ]": 'a1="\t', r'[^"]': "a =]1", r"[^\]]": 'a "1',
           r"[a-c]": "abc", r"[\d.]": "1.", r".": 'a "=1]', r"\s": " \t", r"[A-Z]": "GZ", r"\D": "a =", r"\W": ' ="'}
LITERALS = {" ": " ", '"': '"', r"\[": "[", r"\] ": "] ", "=": "=", "ab": "ab", "1": "1", r"\.": ".", "a": "a",
            " - ": " - ", "(?:a|ab)": "ab", "(?:=1)?": "=1"}
REPEATS = {"+": (1, 6), "*": (0, 70), "": (1, 1), "{2}": (2, 2), "{1,3}": (1, 3), "?": (0, 1), "+?": (1, 4),
           "*?": (0, 4)}


def random_pattern(rng):
    """A pattern, its number of groups, and a function that makes a line that is likely to match."""
    pattern, makers, groups = "", [], 0
    for place in range(rng.randint(1, 5)):
        if rng.random() < .75:
            literal = rng.choice(list(LITERALS))
            pattern += literal
            makers.append(([LITERALS[literal]], (1, 1)))
        kind, repeat = rng.choice(list(CLASSES)), rng.choice(["+", "+", "+", "*", *REPEATS])
        captured = place == 0 or rng.random() < .6
        pattern += f"(?P<g{groups}>{kind}{repeat})" if captured else kind + repeat
        groups += captured
        makers.append((CLASSES[kind], REPEATS[repeat]))

    def make_line():
        return "".join("".join(rng.choices(choices, k=rng.randint(*count))) for choices, count in makers).encode()
    return rng.choice(["^", "^", ""]) + pattern + rng.choice(["", "", "$", " "]), groups, make_line


class Regex(BinaryTest):
    def test_random_patterns(self):
        def one_round(rng):
            pattern, groups, make_line = random_pattern(rng)
            lines = [rng.choice([b"", b"", b"a "]) + make_line() + rng.choice([b"", b" ", b" a1"]) for _ in range(60)]
            # Short enough that backtracking in re stays quick.
            lines = [(mutated(rng, line, b' "=]a1.') if rng.random() < .4 else line)[:90] for line in lines]
            names = [f"g{number}" for number in rng.sample(range(groups), rng.randint(1, groups))]

            def use(line):
                if not (match := re.search(pattern.encode(), line)):
                    raise Dropped("malformed")
                return [match[name] or (b"-" if len(names) == 1 else b"") for name in names]
            rows, counters = account(lines, use)
            assert_any_way_gives(self, rng, ["clean", "--regex", pattern, "--fields", ",".join(names)],
                                 b"".join(line + b"\n" for line in lines), Answer(tsv(rows), counters), ways=1)
        self.for_seeds(250, one_round)

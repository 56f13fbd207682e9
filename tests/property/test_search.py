"""A search for a condition's text before parsing finds the same records as a parse of every line."""
import json
import re

from tests.support.binary import BinaryTest, kernels

WORDS = ["needle", "NEEDLE", "Kelvin", "\u212aelvin", "ſink", "sink", "a/b/c", "it's", "a=b", "x y z", 'say "hay"',
         "back\\slash", "tab\tbed", "café", "10.1.2.3", "true", "hay", "hay", "hay", "straw", "straw", "straw"]
PATTERNS = ["needle", "(?i)needle", "(?i)kelvin", "(?i)SINK", "a/b/c", "it.s", "a=b", "x y z", "y .hay", "k.slash",
            "tab.bed", "café", "needle|sink", "^needle$", "needle.*sink", "(needle)?straw", "ne+dle", "tru"]


def escaped(rng, text):
    """Returns a JSON string in which some characters that need no escape have one."""
    def spelt(character):
        if rng.random() < .05:
            return f"\\u{ord(character):04{rng.choice('xX')}}"
        return "\\/" if character == "/" and rng.random() < .5 else json.dumps(character, ensure_ascii=False)[1:-1]
    return '"' + "".join(map(spelt, text)) + '"'


def as_json(rng, message, other):
    return f'{{"time":"2024-03-01T10:00:00Z","msg":{escaped(rng, message)},"other":{escaped(rng, other)}}}'


def as_logfmt(rng, message, other):
    return f"time=2024-03-01T10:00:00Z msg={json.dumps(message, ensure_ascii=False)} other={json.dumps(other)}"


def as_app(rng, message, other):
    cut = rng.randrange(len(message)) if rng.random() < .1 else 0
    coloured = f"{message[:cut]}\x1b[1m{message[cut:]}" if cut else message
    trace = f"\njava.io.IOException: {other}\n\tat a.B.c(B.java:1)" * (rng.random() < .3)
    return f"2024-03-01 10:00:00,000 INFO {coloured}{trace}"


def as_access(rng, message, other):
    agent = "".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' and rng.random() < .97
                    else f"\\x{byte:02X}" for byte in message.encode())
    return f'192.0.2.1 - - [01/Mar/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "{agent}"'


def as_csv(rng, message, other):
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in (message, other + "\nmore" * (rng.random() < .1)))


def pieces_of(rng, line):
    cuts = sorted(rng.sample(range(1, len(line)), 2)) if len(line) > 3 and rng.random() < .2 else []
    return [line[start:end] for start, end in zip([0, *cuts], [*cuts, None])]


def in_docker(rng, line):
    return "\n".join(f'{{"log":{escaped(rng, piece)},"stream":"stdout","time":"2024-03-01T10:00:00Z"}}'
                     for piece in pieces_of(rng, line + "\n"))


def in_cri(rng, line):
    *first, last = pieces_of(rng, line)
    start = "2024-03-01T10:00:00Z stdout"
    return "".join(f"{start} P {piece}\n" for piece in first) + f"{start} F {last}"


def in_compose(rng, line):
    return f"web-1  | {line}"


FORMATS = [(as_json, "msg"), (as_logfmt, "msg"), (as_app, "message"), (as_access, "ua"), (as_csv, "msg")]


def condition_on(rng, field):
    field = rng.choice([field, field, f"lower({field})", "_line"])
    word = rng.choice([word for word in WORDS if not re.search(r"['\\\t]", word)])
    return rng.choice([f"{field}~'{rng.choice(PATTERNS)}'"] * 3 + [f"{field}='{word}'", f"{field} in ('{word}',sink)"])


class Search(BinaryTest):
    def test_a_search_finds_what_a_full_parse_finds(self):
        def check(rng):
            write, field = rng.choice(FORMATS)
            wrap = rng.choice([None, None, in_docker, in_cri, in_compose]) if write is not as_csv else None
            rarity = rng.choice([1, .1, .01])

            def text():
                return " ".join(rng.choices(WORDS, k=rng.choice([1, 1, 3]))) if rng.random() < rarity else "plain"
            records = [write(rng, text(), text()) if n < 20 or rng.random() < .99 else "junk needle"
                       for n in range(900)]
            lines = "\n".join(records).split("\n")
            self.write("a.log", (("msg,other\n" if write is as_csv else "") +
                                 "\n".join(wrap(rng, line) if wrap else line for line in lines) + "\n").encode())
            for _ in range(5):
                one, other = condition_on(rng, field), condition_on(rng, field)
                test = rng.choice([["-w", one], ["-w", one], ["-w", f"{one} or {other}"], ["-w", f"{one} and {other}"],
                                   ["-w", f"not {one}"], ["--extract", f"(?P<found>{rng.choice(PATTERNS)})"]])
                wanted = self.answer("clean", *test, "a.log").output
                summaries = set()
                for chunk in (200, 5000, 10**6):
                    done = self.attempt("clean", *test, "-j", rng.choice([1, 3]), "a.log",
                                        env={"LOGMILL_CHUNK_BYTES": chunk, "LOGMILL_SIMD": rng.choice(kernels())})
                    self.assert_same_output(done.stdout, wanted, f"{write.__name__} {wrap} {test}")
                    summaries.add((done.returncode, done.stderr))
                self.assertEqual(len(summaries), 1, f"{write.__name__} {wrap} {test}: {summaries}")
        self.for_seeds(40, check)

    def test_records_that_are_ruled_out_by_their_level_would_not_have_passed(self):
        def check(rng):
            name = rng.choice(["level", "level", "Level", "severity", "levelname", "lvl", "log.level"])

            def member():
                key = rng.choice([name] * 6 + ["level", "LEVEL", " level", "severity", "levelno", 'a"' + name, "n"])
                value = rng.choice(["info", "INFO", "debug", "warn", "ERROR", "err", "E", "i", " error", "odd", "", "-",
                                    "50", 50, 30, None, "information"])
                pair = f"{escaped(rng, key)}{rng.choice([':', ':', ': ', ' : '])}{json.dumps(value)}"
                return rng.choice([pair] * 8 + [f'"in":{{{pair}}}', f'"list":[{{{pair}}}]',
                                                f'"text":{json.dumps(pair)}'])

            def record(number):
                members = [f'"{name}":"info"'] if number < 300 else [member() for _ in range(rng.choice([1, 1, 2, 3]))]
                return "{" + ",".join([f'"id":{number}', *members]) + "}\n"
            self.write("a.log", "".join(map(record, range(2000))).encode())
            for test in ("level=error", "level>=warn", "level<info", "level in (info,fatal)", "id>5 and level=error"):
                wanted = self.attempt("clean", "-w", test, "--max-dropped", 0, "a.log")
                for kernel in kernels():
                    done = self.attempt("clean", "-w", test, "a.log", env={"LOGMILL_SIMD": kernel})
                    self.assert_same_output(done.stdout, wanted.stdout, f"{name} {test}")
                    self.assertEqual((done.returncode, done.stderr), (0, wanted.stderr))
        self.for_seeds(12, check)

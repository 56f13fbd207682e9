"""Random files of every format, each with what its writer knows about it."""
import functools
import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Optional

from tests.support.samples import web_formats
from tests.support.samples.traffic import Site
from tests.support.ways import pieces

from .messy_lines import mutated

# Column names are among the words, so that sentences and cells tempt a reader to take them for a header.
NAMES = ["user", "city", "port", "status", "site", "size", "level", "error"]
WORDS = NAMES + "the server login invalid for from started closed disk full retry café 水车".split()
JUNK = ["nginx: [warn] low on memory", "-- MARK --", '"', '{"cut":', "a,b;c|d", "\tat a.B.c(B.java:7)", "  indented",
        "user port status", "k=v", "1\t2", "#note", "\udcff\udc80 ?"]
START = datetime(2024, 3, 4, tzinfo=timezone.utc)
DELIMITERS = {"tsv": "\t", "commas": ",", "semicolons": ";", "bars": "|", "hive": "\x01", "spaced": " "}


@dataclass
class LogFile:
    lines: list
    format: str
    records: Optional[int]  # None once it is damaged
    header: Optional[str] = None
    titles: list = field(default_factory=list)
    first_row: list = field(default_factory=list)  # of a table: the cells that a query may turn into its header
    delimiter: Optional[str] = None
    contents: Optional[list] = None  # of a container's log: the lines that were written into it

    def texts(self):
        """The lines that must not vanish. Rows of empty cells are blank, and W3C's directives are its header."""
        blank = " \t" + (self.delimiter or "")
        directive = "#" if self.format in ("w3c", "cloudfront") else ()
        return [line for line in self.contents or self.lines if line.strip(blank) and not line.startswith(directive)]


def times(rng):
    return [START + timedelta(seconds=number * 97) for number in range(rng.choice([6, 12, 40, 150]))]


def sentence(rng, least=2, most=12):
    return " ".join(rng.choices(WORDS, k=rng.randint(least, most)))


def with_junk(rng, lines, keep=0):
    """Adds lines that belong to no format, and cuts or garbles some others. The first `keep` stay as they are."""
    result = lines[:keep]
    for line in lines[keep:]:
        chance = rng.random()
        if chance < .06:
            result.append(rng.choice(JUNK + ["", " "]))
        if chance > .96:
            line = mutated(rng, line.encode(errors="surrogateescape")).decode(errors="surrogateescape")
        result.append(line)
    return result


def log_file(rng, damaged, format_name, records):
    lines = [line for record in records for line in record.split("\n")]
    if damaged:
        return LogFile(with_junk(rng, lines), format_name, None)
    return LogFile(lines, format_name, sum(record[:1] not in ("", "#") for record in records))


def requests(rng):
    return Site(rng.random()).requests(START, 1, rng.choice([3, 10, 60]))


def web_log(format_name, write, header, rng, damaged):
    records = [write(request) for request in requests(rng)]
    if header:
        records.insert(rng.randrange(len(records)), header)
        records.insert(0, header)
    return log_file(rng, damaged, format_name, records)


def events(format_name, write, rng, damaged):
    def event(time):
        rare = {rng.choice(["user", "site"]): rng.choice(WORDS)} if rng.random() < .3 else {}
        return {"time": f"{time:%Y-%m-%dT%H:%M:%SZ}", "level": rng.choice(["info", "error"]),
                "size": rng.randrange(999), "msg": sentence(rng) + rng.choice(["", ", then; more"]), **rare}
    return log_file(rng, damaged, format_name, [write(event(time)) for time in times(rng)])


def logfmt_line(event):
    return " ".join(f'{name}="{text}"' if name == "msg" else f"{name}={text}" for name, text in event.items())


def ltsv_line(event):
    return "\t".join(f"{name}:{text}" for name, text in event.items())


def further_lines(rng):
    lines = [rng.choice(["  ", "\t", "\t\t"]) + rng.choice([sentence(rng), "size=1", "at a.B.c(B.java:7)"])
             for _ in range(rng.choice([0, 0, 0, 1, 2, 7]))]
    return "".join(rng.choice(["\n"] * 9 + ["\n\n"]) + line for line in lines)


def syslog(rng, damaged):
    start = rng.choice(["{0:%b %e %H:%M:%S} web1 {1}[7]: ", "<14>{0:%b %e %H:%M:%S} web1 {1}: ",
                        "{0:%Y-%m-%dT%H:%M:%S}+00:00 web1 {1}[7]: ", "<11>1 {0:%Y-%m-%dT%H:%M:%SZ} web1 {1} 7 - - "])
    records = [start.format(time, rng.choice(["sshd", "shop"])) + sentence(rng) + further_lines(rng)
               for time in times(rng)]
    return log_file(rng, damaged, "syslog", records)


def application_log(rng, damaged):
    start = rng.choice(["{0:%Y-%m-%d %H:%M:%S},123 {1} [main] ", "[{0:%a %b %d %H:%M:%S %Y}] [{1}] ",
                        "{0:%Y/%m/%d %H:%M:%S} [{1}] 7#7: ", "{1}:root:", "{0:%y%m%d %H%M%S} 148 {1} dfs.Node: "])
    records = [start.format(time, rng.choice(["INFO", "ERROR"])) + sentence(rng) + further_lines(rng)
               for time in times(rng)]
    return log_file(rng, damaged, "app", records)


def prose(rng, damaged):
    lengths = rng.sample(range(2, 14), 12)
    lines = [sentence(rng, length, length).capitalize() + rng.choice([".", ",", "", ", said the user. Yes"])
             for length, _ in zip(lengths * 20, times(rng))]
    return log_file(rng, damaged, "text", lines)


def docker_line(stream, text, is_last):
    return json.dumps({"log": text + "\n" * is_last, "stream": stream, "time": "2024-03-04T10:00:00.1Z"},
                      separators=(",", ":"))


def cri_line(stream, text, is_last):
    return f"2024-03-04T10:00:00.1Z {stream} {'PF'[is_last]} {text}"


def container_log(format_name, wrap, rng, damaged):
    inner = KINDS[rng.choice(["combined", "jsonl", "logfmt", "prose"])](rng, damaged)
    # Docker itself replaces what is not UTF-8.
    contents = [line.encode(errors="surrogateescape").decode(errors="replace") for line in inner.lines]
    lines = []
    for text in list(contents):
        stream, parts = rng.choice(["stdout", "stderr"]), list(filter(None, pieces(rng, text, rng.choice([1, 1, 3]))))
        lines += [wrap(stream, part, number == len(parts)) for number, part in enumerate(parts, 1)]
        if damaged and rng.random() < .04:
            lines.append(rng.choice(JUNK))
            contents.append(lines[-1])
    return LogFile(lines, format_name, inner.records, contents=contents)


def cell_makers(rng, delimiter, is_all_text):
    """For each column, a function that gives a cell. The first column is always plain text."""
    def word():
        return rng.choice(WORDS[len(NAMES):])

    def phrase():
        return rng.choice([word(), word(), f"{word()} {word()}", ""])

    def quoted():
        several_lines = "\n".join(sentence(rng, 0, 3) for _ in range(rng.choice([2, 3, 15])))
        return '"' + rng.choice([word(), f"a{delimiter}b", 'say ""hi""', f"{word()}\n{several_lines}"]) + '"'

    texts = [word] + [phrase] * (delimiter != " ") + [lambda: rng.choice([word, word, quoted])()] * (delimiter in ",;|")
    telling = [lambda: str(rng.randrange(999)), lambda: f"{rng.uniform(0, 9):.2f}",
               lambda: f"2024-03-04T10:{rng.randrange(60):02}:00Z", lambda: f"192.0.2.{rng.randrange(99)}"]
    others = [rng.choice(texts if is_all_text else telling)]
    others += rng.choices(texts if is_all_text else texts + telling, k=rng.randint(1, 4))
    rng.shuffle(others)
    return [word] + others


def damaged_row(rng, row):
    return rng.choice([row] * 30 + [row[:-1], row[:1], row + ["more"], row + ["", ""], [row[0], '"', *row[2:]],
                                    ['"' + row[0], *row[1:]], row[:-1] + ['5" disk'], row[:-1] + [rng.choice(NAMES)]])


def table(kind, top, rng, damaged):
    """`top` is what the first row is: a `header`, `data`, or names above columns that are all text, or `years`."""
    delimiter = DELIMITERS[kind]
    makers = cell_makers(rng, delimiter, top == "names")
    rows = [[make() for make in makers] for _ in times(rng)]
    first = rng.sample(NAMES, len(makers))
    if top == "years":
        first[-1] = "2024"
    elif top == "data":
        first = [make() or "x" for make in makers]
    titles = []
    if top == "header":
        padding = delimiter * (len(makers) - 1) * rng.randrange(2) if delimiter != " " else ""
        titles = [rng.choice(["Report", "Spring", *NAMES]) + padding for _ in range(rng.choice([0, 0, 1, 2]))]
    records = len(rows) + (top != "header")

    def written(row):
        return delimiter.join(row) if kind != "spaced" else "  ".join(cell.ljust(8) for cell in row).rstrip()
    body = [written(damaged_row(rng, row) if damaged else row) for row in rows]
    extras = ["", delimiter * (len(makers) - 1)] + [written(first)] * (top == "header" or damaged)
    for _ in range(rng.choice([0, 0, 1, 3])):
        body.insert(rng.randint(1, len(body)), rng.choice(extras))
    above = titles + [""] * (bool(titles) and rng.randrange(2)) + written(first).split("\n")
    lines = above + [line for record in body for line in record.split("\n")]
    format_name = {"tsv": "tsv", "hive": "hive", "spaced": "space"}.get(kind, "csv")
    return LogFile(with_junk(rng, lines, keep=len(above)) if damaged else lines, format_name,
                   None if damaged else records, header=written(first) if top == "header" else None, titles=titles,
                   first_row=[cell.strip('"') for cell in first], delimiter=delimiter)


WEB_LOGS = {"common": "access", "combined": "access", "vhost": "access", "timed": "access", "nginx_json": "jsonl"} | {
    name: name for name in ("w3c", "cloudfront", "alb", "s3", "haproxy", "caddy", "traefik")}
WEB_HEADERS = {"w3c": web_formats.W3C_HEADER, "cloudfront": web_formats.CLOUDFRONT_HEADER}
# Each takes a random generator and whether to damage the file, and gives a LogFile.
KINDS = {
    **{name: functools.partial(web_log, format_name, getattr(web_formats, name), WEB_HEADERS.get(name))
       for name, format_name in WEB_LOGS.items()},
    "jsonl": functools.partial(events, "jsonl", json.dumps),
    "logfmt": functools.partial(events, "logfmt", logfmt_line),
    "ltsv": functools.partial(events, "ltsv", ltsv_line),
    "syslog": syslog, "application": application_log, "prose": prose,
    "docker": functools.partial(container_log, "docker", docker_line),
    "cri": functools.partial(container_log, "cri", cri_line),
    **{f"{kind} under {top}": functools.partial(table, kind, top)
       for kind in DELIMITERS for top in ("header", "data", "names", "years")},
}


def saved(rng, lines):
    """The bytes of the file, with the line ends and the mark that some editor gave it."""
    ending = rng.choice(["\n", "\n", "\r\n"])
    last_ending = rng.choice([ending, ending, ""]) if lines[-1] else ending
    return (rng.choice(["", "", "\ufeff"]) + ending.join(lines) + last_ending).encode(errors="surrogateescape")

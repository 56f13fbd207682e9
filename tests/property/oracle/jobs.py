"""The five jobs. Each takes the bytes of a file and gives the answer."""
from tests.support.binary import Answer

from .records import access_record, account, column, split_lines
from .values import Dropped, integer, tsv, value


def totals(content, use):
    """use() gives the (key, amount) pairs of a line."""
    results, counters = account(split_lines(content), use)
    sums = {}
    for pairs in results:
        for key, amount in pairs:
            key = b"-" if key is None else key
            sums[key] = sums.get(key, 0) + amount
    return Answer(tsv(sorted(sums.items(), key=lambda row: (-row[1], row[0]))), counters)


def respsize(content):
    def use(line):
        record = access_record(line)
        return [(record["ip"], int(value(record["bytes"]) or 0))]
    return totals(content, use)


def web_pv(content):
    def use(line):
        record = access_record(line)
        served = record["status"].startswith(b"2") or record["status"] == b"304"
        return [(record["path"], 1)] if record["page"] and served else None
    return totals(content, use)


def track_pv(content):
    def use(line):
        cells = line.split(b"\t")
        column(cells, 31)
        if not (column(cells, 2) or b"").strip():
            raise Dropped("blank_field")
        return [(integer(column(cells, 24)), 1)]
    return totals(content, use)


def sitecount(content):
    return totals(content, lambda line: [(column(line.split(b"\t"), 13), 1)])


def wordcount(content):
    return totals(content, lambda line: [(word, 1) for word in line.split()])


def clean_column_13(content):
    def use(line):
        cells = line.split(b"\t")
        column(cells, 13)
        return [cells[12] or b"-"]
    rows, counters = account(split_lines(content), use)
    return Answer(tsv(rows), counters)


def clean_access(content):
    lines, counters = account(split_lines(content), lambda line: access_record(line) and line)
    return Answer(b"".join(line + b"\n" for line in lines), counters)


def clean_access_fields(content, names):
    rows, counters = account(split_lines(content), lambda line: [access_record(line)[name] for name in names])
    return Answer(tsv(rows), counters)

"""Formats that carry state from line to line read rightly at any chunk size, and when a run resumes."""
import csv
import io
import json
from collections import Counter

from tests.support.binary import Answer, BinaryTest
from tests.support.ways import Way, assert_any_way_gives, pieces

from .oracle.values import tsv


def csv_file(rng):
    delimiter = rng.choice(",;|")
    keys = ["plain", "a,b;c|d", 'say "hi"', '"', "two\nlines", '"\n"', "gap\n\nk,n\n", "x" * 70 + "\n" + "y" * 70]
    records = [("plain", 1)] * 3 + [(rng.choice(keys), rng.randrange(100)) for _ in range(80)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"]),
                        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer.writerows([("note", "k", "n")] + [(rng.choice(keys), key, amount) for key, amount in records])
    return ["--format", "csv", "-g", "k", "-a", "sum(n)"], text.getvalue(), records


def w3c_file(rng):
    names, lines, records = ["c-ip", "sc-bytes", "sc-status", "cs-uri-stem"], [], []
    for number in range(80):
        if number == 0 or rng.random() < .1:
            rng.shuffle(names)
            lines += ["#Software: IIS", "#Fields: " + " ".join(names)]
        ip, size = f"192.0.2.{rng.randrange(5)}", rng.randrange(1000)
        records.append((ip, size))
        cells = {"c-ip": ip, "sc-bytes": str(size), "sc-status": "200", "cs-uri-stem": "/#Fields:"}
        lines.append(" ".join(cells[name] for name in names))
    return ["-g", "ip", "-a", "sum(bytes)"], "".join(line + "\n" for line in lines), records


def container_file(rng, wrap):
    records = [(rng.choice(["a", "b c", 'q"']), rng.randrange(1000)) for _ in range(60)]
    streams = {"stdout": [], "stderr": []}
    for key, amount in records:
        stream = rng.choice(list(streams))
        parts = list(filter(None, pieces(rng, json.dumps({"k": key, "n": amount}), rng.choice([1, 1, 2, 4]))))
        streams[stream] += [wrap(stream, part, number == len(parts)) for number, part in enumerate(parts, 1)]
    order = [stream for stream, lines in streams.items() for _ in lines]
    rng.shuffle(order)
    return ["-g", "k", "-a", "sum(n)"], "".join(streams[stream].pop(0) + "\n" for stream in order), records


def docker_file(rng):
    return container_file(rng, lambda stream, part, last: json.dumps(
        {"log": part + "\n" * last, "stream": stream, "time": "2024-03-01T10:00:00.1Z"}, separators=(",", ":")))


def cri_file(rng):
    return container_file(rng, lambda stream, part, last: f"2024-03-01T10:00:00.1Z {stream} {'PF'[last]} {part}")


def right_answer(text, records):
    sums, lines = Counter(), text.count("\n")
    for key, amount in records:
        sums[key.encode()] += amount
    return Answer(tsv(sorted(sums.items(), key=lambda row: (-row[1], row[0]))),
                  {"lines": lines, "used": len(records), "filtered": 0, "skipped": lines - len(records), "dropped": {}})


class MultiLineFormats(BinaryTest):
    def check(self, make_file):
        def one_round(rng):
            options, text, records = make_file(rng)
            content, wanted = text.encode(), right_answer(text, records)
            assert_any_way_gives(self, rng, ["query", *options], content, wanted)

            # The first run sees enough to tell the format.
            self.write("log", content[:len(content) // 4])
            for piece in pieces(rng, content[len(content) // 4:], 3):
                self.append("log", piece)
                got = self.output("query", *options, "--strict", "--state", "state", "log", env=Way.random(rng).env)
            self.assert_same_output(got, wanted.output, "resumed")
        self.for_seeds(12, one_round)

    def test_csv(self):
        self.check(csv_file)

    def test_w3c(self):
        self.check(w3c_file)

    def test_docker(self):
        self.check(docker_file)

    def test_cri(self):
        self.check(cri_file)

"""Timelines with context, comparisons of two windows and redaction, against plain models of them."""
import gzip
import json
import re
from collections import Counter
from datetime import datetime, timedelta

from tests.support.binary import SAMPLES, BinaryTest

START = datetime(2024, 3, 1)


def stamp(second):
    return f"{START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}"


def as_json(rng, second, text):
    return json.dumps({"msg": text} | ({} if second is None else {"time": stamp(second)}))


def as_app(rng, second, text):
    return f"{stamp(second)} ERROR {text}" + "\n\tat a.B.c(B.java:1)" * rng.choice([0, 0, 0, 1, 30])


def as_access(rng, second, text):
    return f'192.0.2.1 - - [{START + timedelta(seconds=second):%d/%b/%Y:%H:%M:%S} +0000] "GET /{text} HTTP/1.1" 200 1'


def random_log(rng, may_lack_times):
    """Returns each record as its time, or None, and its text. The times are only nearly in order."""
    spell, share = rng.choice([as_json, as_app, as_access]), rng.choice([.002, .02, .3])
    records = []
    for number in range(rng.choice([1, 40, 3000])):
        lacks_time = may_lack_times and spell is as_json and number > 0 and rng.random() < rng.choice([.02, .5])
        second = None if lacks_time else 10 + number + rng.randint(-3, 3)
        records.append((second, spell(rng, second, f"{'needle' if rng.random() < share else 'hay'}{number}")))
    return records


def groups_of(records, matches, before, after):
    """Returns runs of adjacent records. Each is its first match's time, and its records' texts."""
    shown = {place for match in matches for place in range(max(0, match - before), match + after + 1)}
    groups, latest = [], -1
    for place, (second, text) in enumerate(records):
        latest = latest if second is None else second
        if place in shown:
            if place - 1 not in shown or before + after == 0:
                groups.append([None, []])
            if place in matches and groups[-1][0] is None:
                groups[-1][0] = latest
            groups[-1][1].append(text)
    return groups


class Incidents(BinaryTest):
    def write_log(self, rng, name, records):
        text = "".join(line + "\n" for _, line in records).encode()
        return self.write(name, gzip.compress(text, 1) if rng.random() < .3 else text)

    def settings(self, rng):
        return {"XDG_CACHE_HOME": self.folder / ".cache", "LOGMILL_CHUNK_BYTES": rng.choice([1, 700, 9000, 60000])}

    def test_a_timeline_has_each_match_with_its_context(self):
        def check(rng):
            since = rng.choice([None, rng.randrange(3000)])
            before, after = rng.choice([(0, 0), (1, 1), (0, 3), (5, 0), (2, 2), (400, 300)])
            logs = {name: random_log(rng, since is None) for name in "abc"[:rng.randint(1, 3)]}
            groups = []
            for name, records in logs.items():
                self.write_log(rng, name, records)
                matches = {place for place, (second, text) in enumerate(records)
                           if "needle" in text and (since is None or since <= second < since + 200)}
                label = f"{name}:" if len(logs) > 1 else ""
                groups += [(second, "".join(f"{label}{line}\n" for text in texts for line in text.split("\n")))
                           for second, texts in groups_of(records, matches, before, after)]
            if len(logs) > 1:
                groups.sort(key=lambda group: group[0])
            wanted = ("--\n" if before + after else "").join(text for _, text in groups).encode()

            options = ["-B", before, "-A", after] if before + after else []
            options += [] if since is None else ["--since", stamp(since), "--until", stamp(since + 200)]
            settings = self.settings(rng)
            # The first run fills the index, which a search alone does not do for a plain file.
            if since is not None:
                self.output("query", "--since", stamp(0), *logs, env=settings)
            for pattern in ("needle", "n.e.l."):
                got = self.output("search", pattern, *options, "-j", rng.randint(1, 3), *logs, env=settings)
                self.assert_same_output(got, wanted, f"{pattern} {options} {settings}")
        self.for_seeds(80, check)

    def test_a_comparison_is_two_windows_side_by_side(self):
        def check(rng):
            records = [(second + rng.randint(-5, 5), rng.choice("abcdefg"), rng.randrange(100))
                       for second in range(10, 6000, rng.choice([2, 300]))]
            self.write_log(rng, "log", [(0, json.dumps({"time": stamp(second), "k": key, "n": n}))
                                        for second, key, n in records])
            since, length, shift = rng.randrange(6000), rng.choice([60, 900, 4000]), rng.choice([90, 600, 3600])
            every = rng.choice([None, 60, 600])
            counts, sums = Counter(), Counter()
            for second, key, n in records:
                for window, later in enumerate([second, second + shift]):
                    if since <= later < since + length:
                        group = (stamp(later // every * every).replace("Z", "+00:00") if every else None, key, window)
                        counts[group] += 1
                        sums[group] += n
            options = ["--since", stamp(since), "--until", stamp(since + length), "--compare", f"{shift}s", "--by", "k",
                       "--agg", "count,sum(n) as n", "-O", "json", *(["--every", f"{every}s"] if every else [])]
            settings = self.settings(rng)
            for _ in ("first run", "with the index"):
                rows = json.loads(self.output("query", *options, "log", env=settings))
                self.assertCountEqual([(row.get("time"), row["k"]) for row in rows], {group[:2] for group in counts})
                for row in rows:
                    for name, totals in (("count", counts), ("n", sums)):
                        now, then = (totals[row.get("time"), row["k"], window] for window in (0, 1))
                        self.assertEqual((row[name], row[f"{name}_before"]), (now, then), options)
                        if then == 0:
                            self.assertIsNone(row[f"{name}_change"])
                        else:
                            self.assertAlmostEqual(row[f"{name}_change"], 100 * (now - then) / then, places=5)
        self.for_seeds(40, check)

    def test_redacted_json_is_valid_and_has_lost_its_secrets(self):
        harmless = ["a", " ", "'", '"', "\\", "\n", "[", "{", "}", "=", "user", "token=", "é", "/", ":", "@"]
        secrets = [" password=SECRET ", " SECRET@example.com ", " db://ann:SECRET@h/ ", " 192.0.2.77 "]

        def value(rng, depth):
            kind = rng.randrange(7 if depth < 3 else 4)
            if kind < 3:
                return rng.choice(secrets) * (kind == 0) + "".join(rng.choices(harmless, k=rng.randrange(6)))
            if kind == 3:
                return rng.choice([7, -1.5e3, True, None])
            if kind == 4:
                return [value(rng, depth + 1) for _ in range(rng.randrange(3))]
            members = {"a": value(rng, depth + 1), "api_key": rng.choice(["SECRET", ["SECRET"], {"b": "SECRET"}])}
            return members if kind == 5 else json.dumps(members)

        def check(rng):
            records = [{"n": number, "x": value(rng, 0)} for number in range(200)]
            safe = self.output("clean", "--redact", stdin="".join(json.dumps(each) + "\n" for each in records).encode())
            self.assertEqual([json.loads(line)["n"] for line in safe.splitlines()], list(range(200)))
            self.assertNotRegex(safe, rb"SECRET|\.77")
        self.for_seeds(10, check)

    def test_a_redacted_sample_has_the_same_records_and_no_whole_address(self):
        for sample in [SAMPLES / "access.log", SAMPLES / "auth.log", *sorted((SAMPLES / "incident").iterdir()),
                       *sorted((SAMPLES / "formats").iterdir())]:
            with self.subTest(sample=sample.name):
                plain = self.write("plain", self.output("clean", sample))
                safe = self.write("safe", self.output("clean", "--redact", sample))
                self.assertEqual(self.answer("query", "--by", "status?,level?", safe),
                                 self.answer("query", "--by", "status?,level?", plain))
                self.assertFalse(re.findall(rb"(?:192\.0\.2|198\.51\.100|203\.0\.113)\.[1-9]", self.read(safe)))

"""Random questions with `over` and `--each`, each part with its meaning for the oracle, and logs to ask them of."""
import csv
import io
import math
import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from zoneinfo import ZoneInfo

from tests.support.binary import Answer
from tests.support.ways import pieces

from .oracle import buckets, series
from .oracle.query import Aggregate, Query, Term, all_hold, by_bytes, by_size, stable_sorted
from .oracle.records import Unspecified
from .oracle.series import Each, Series, array_items, json_member, json_value, required_time, split_items
from .oracle.values import Dropped, all_values, characters, number, number_or_none, tsv, value
from .random_expressions import call
from .random_queries import (ADDRESSES, CLOCK_CHANGES, COMPARISONS, KEYS, TEXTS, WORDS, applied, distinct, field, mean,
                             negated, numeric_aggregates, of_present, only_if, random_aggregate, random_condition)

SPANS = {"1s": 1, "250ms": Fraction(1, 4), "1m": 60, "2d": 172_800}
COMMON = {"word": "ab", "addr": ADDRESSES[0], "link": "https://a.example/p/1", "id": "7"}
COUNT = Aggregate("count", lambda row: 1, len)


class Log:
    """The table of random_queries.py, with arrays and lists besides. `rows` is what the oracle reads of `files`."""

    def __init__(self, rng, count, has_time=None, most_items=4, ids=12, padding=0):
        self.has_time = rng.random() < .75 if has_time is None else has_time
        self.is_csv, self.damage = rng.random() < .5, rng.choice([0, .05])
        self.zone, change = rng.choice(CLOCK_CHANGES)
        self.start, self.span = int(datetime.fromisoformat(change).timestamp()), rng.choice(list(SPANS))
        self.count, self.most_items, self.ids, self.padding = count, most_items, ids, padding
        self.files, self.rows, self.header = {}, [], b""
        for place, part in enumerate(filter(None, pieces(rng, range(count), rng.choice([1, 1, 2, 3])))):
            # Not in the order of their names.
            self.add_file(rng, f"log{9 - place}", len(part))

    def add_file(self, rng, name, count):
        """Its first record has every field, so that the log is known to have them."""
        lines = []
        for place in range(count):
            record = self.random_record(rng, is_whole=place == 0)
            row = {column: json_value(cell) for column, cell in record.items()}
            if self.has_time:
                text, row["time"] = self.random_time(rng, is_whole=place == 0)
                record = {"time": text} | record
            lines.append(self.csv_line(record.values()) if self.is_csv else self.json_line(rng, record, place == 0))
            self.rows.append(row | {"_file": name.encode(), "_line": lines[-1]})
            self.header = ",".join(record).encode() + b"\n" if self.is_csv else b""
        self.files[name] = self.header + b"".join(line + b"\n" for line in lines)

    def random_time(self, rng, is_whole):
        """In no order. Many are equal, a span apart, or a millisecond off that."""
        if not is_whole and rng.random() < self.damage:
            return rng.choice([(None, None), ("soon", Dropped("bad_time"))])
        instant = self.start + rng.randint(-self.count // 8, self.count // 8) * SPANS[self.span]
        instant += Fraction(rng.choice([0, 0, 0, 1, -1, 100]), 1000)
        zone = timezone(timedelta(minutes=rng.choice([0, 0, 330])))
        time = datetime.fromtimestamp(math.floor(instant), zone) + timedelta(milliseconds=int(instant % 1 * 1000))
        return time.isoformat(timespec="milliseconds"), instant

    def random_record(self, rng, is_whole):
        def usually(cell, bad=None):
            chance = 1 if is_whole else rng.random()
            return bad if chance < self.damage else rng.choice([None, None, "", "-", "\\N"]) if chance < .15 else cell

        def amount():
            return rng.choice([rng.randint(-5, 20), rng.randint(-300, 3000) / 100, rng.choice(["007", "7", "2.50"])])

        def several(make, most=3):
            return [make() for _ in range(rng.choice([1, 2, most] if is_whole else [0, 1, 1, 2, 3, most]))]

        def item():
            return {"sku": usually(rng.choice(WORDS[:6])), "qty": usually(amount(), "oops"),
                    "sizes": usually(several(lambda: usually(amount())), 5)}

        record = {"word": rng.choice(WORDS), "addr": rng.choice(ADDRESSES), "id": str(rng.randint(-2, self.ids)),
                  "link": f"https://{rng.choice('ab')}.example/p/{rng.randrange(30)}"}
        record = COMMON.copy() if rng.random() < .5 else {name: usually(record[name]) for name in COMMON}
        record |= {"id": rng.choice(["n/a", "03"])} if not is_whole and rng.random() < self.damage else {}
        if self.padding:
            record["link"] = f"https://a.example/{rng.randrange(99):0{self.padding}}"
        record |= {"n": usually(amount()), "x": usually(amount(), "oops")}
        if self.most_items:
            most_tags, most_items = rng.sample([3, self.most_items], 2)
            tags = several(lambda: rng.choice(WORDS[:8] + ["", "-"]), most_tags)
            record |= {"tags": usually(";".join(tags)),
                       "items": usually(several(lambda: item() if is_whole or rng.random() < .9 else None,
                                                most_items), rng.choice(["none", 5, {"sku": "a"}])),
                       "doc": usually({"a": {"b": usually(amount())}, "list": several(amount)}, "not JSON")}
        return record

    @staticmethod
    def csv_line(cells):
        line = io.StringIO()
        csv.writer(line).writerow(json_value(cell).decode() if isinstance(cell, (list, dict)) else cell
                                  for cell in cells)
        return line.getvalue().rstrip("\r\n").encode()

    @staticmethod
    def json_line(rng, record, is_whole):
        keeps_null = is_whole or rng.random() < .5
        return json_value({name: cell for name, cell in record.items() if keeps_null or cell is not None})

    def options(self):
        return ["--format", "csv", "--header"] if self.is_csv else []

    def counters(self, verdicts):
        headers = len(self.files) * self.is_csv
        return {"lines": len(self.rows) + headers, "used": verdicts["used"], "filtered": verdicts["filtered"],
                "skipped": headers,
                "dropped": {reason: count for reason, count in verdicts.items() if reason.startswith("bad")}}


def as_number(term):
    return term if term.order is by_size else Term(term.text, lambda row: number(term.of(row)), by_size)


def member(text, name, path):
    return Term(text, lambda row: json_member(row[name], path))


def concat(*terms):
    return Term(f"concat({','.join(term.text for term in terms)})",
                lambda row: value(b"".join(filter(None, all_values([term.of for term in terms], row)))))


def substr(name, start, length=None):
    return applied(f"substr({name},{start}{f',{length}' if length else ''})", name,
                   lambda text: value(characters(text)[start - (start > 0):][:length].encode()))


def stddev(term):
    def of_sample(values):
        if len(values) < 2:
            return None
        centre = Fraction(sum(values), len(values))
        variance = sum((each - centre)**2 for each in values) / (len(values) - 1)
        half_millionths = math.isqrt(math.floor(variance * 4 * 10**12))
        return Fraction((half_millionths + 1) // 2, 10**6)
    return Aggregate(f"stddev({term.text})", term.of, of_present(of_sample))


def pick(name, term):
    return Aggregate(f"{name}({term.text})", term.of, of_present(operator.itemgetter(0 if name == "first" else -1)))


def comparison(rng, term, is_amount=False):
    """An amount is a text that should hold a number."""
    sign, limit, word = rng.choice(list(COMPARISONS)), rng.choice([0, 1, 2, 5]), rng.choice(["ab", "a", "7"])
    if is_amount or term.order is by_size:
        size = as_number(term).of
        equal = Term(f"{term.text} = {limit}",
                     lambda row: (number_or_none(term.of(row)) if is_amount else term.of(row)) == limit)
        ordered = Term(f"{term.text} {sign} {limit}",
                       lambda row: size(row) is not None and COMPARISONS[sign](size(row), limit))
        return rng.choice([ordered] * 3 + [equal, negated(f"{term.text} != {limit}", equal)])
    equal = Term(f"{term.text} = '{word}'", lambda row: term.of(row) == word.encode())
    return rng.choice([equal, negated(f"{term.text} != '{word}'", equal),
                       Term(term.text, lambda row: term.of(row) not in (None, b"false")),
                       Term(f"{term.text} = null", lambda row: term.of(row) is None)])


def either(left, right):
    neither = Term("", lambda row: all_hold([negated("", left).of, negated("", right).of], row))
    return negated(f"({left.text} or {right.text})", neither)


def aggregate_of(rng, term, is_amount=False):
    test = comparison(rng, term, is_amount)
    choices = [Aggregate(f"count({test.text})", test.of, sum), Aggregate(f"pct({test.text})", test.of, mean(100)),
               distinct([term])]
    if is_amount or term.order is by_size:
        choices += [*numeric_aggregates(rng, as_number(term)), stddev(as_number(term))]
    return rng.choice(choices)


@dataclass
class Question:
    arguments: list
    answer: Answer


class Asker:
    """Makes one question about a log. `subjects` are the items and the `over`s that it has yet to use."""

    def __init__(self, rng, log):
        self.rng, self.log = rng, log
        self.series, self.query = Series(log.has_time), Query([], [], zone=log.zone)
        self.options, self.subjects = log.options(), []
        self.texts = [*TEXTS, field("_file"), concat(field("word"), field("id")),
                      rng.choice([substr("word", 2), substr("word", -1), substr("word", 1, 2), substr("link", -4, 2)])]
        self.amounts = [field("n"), field("x")]
        if log.most_items:
            path = rng.choice(["a.b", "list.0", "list.2", "a.c"])
            self.amounts.append(member(f"json(doc,'{path}')", "doc", path))
            self.texts.append(member("json(doc,'a')", "doc", "a"))

    def add_each(self, text, name, items, texts=(), amounts=()):
        self.series.eaches.append(Each(text, name, items))
        self.options.append(f"--each={text}")
        self.texts += texts * 4
        self.amounts += amounts * 2
        self.subjects.append(self.rng.choice([*texts, *amounts]))

    def add_eaches(self):
        rng = self.rng
        kinds = rng.choice(["tags", "list", "items", "items", "items sizes", "items sizes", "tags items"]).split()
        tag, item = rng.choice(["tags", "tag"]), rng.choice(["items", "it"])
        size = rng.choice([f"{item}.sizes", "size"])
        if "tags" in kinds:
            self.add_each("split(tags,';')" + " as tag" * (tag == "tag"), tag,
                          lambda row: split_items(row["tags"], b";"), texts=[field(tag)])
        if "list" in kinds:
            self.add_each("json(doc,'list') as entry", "entry",
                          lambda row: array_items(json_member(row["doc"], "list")), amounts=[field("entry")])
        if "items" in kinds:
            self.add_each("items" + " as it" * (item == "it"), item, lambda row: array_items(row["items"]),
                          [member(f"{item}.sku", item, "sku"), field(item)], [member(f"{item}.qty", item, "qty")])
        if "sizes" in kinds:
            self.add_each(f"{item}.sizes" + " as size" * (size == "size"), size,
                          lambda row: array_items(json_member(row[item], "sizes")), amounts=[field(size)])

    def plain_term(self):
        rng = self.rng
        amount = as_number(rng.choice(self.amounts))
        return rng.choice([rng.choice(self.texts), rng.choice(self.texts), rng.choice(self.amounts),
                           rng.choice([call(f"abs({amount.text})", abs, amount),
                                       call(f"{amount.text}*2", lambda size: 2 * size, amount)])])

    def plain_condition(self):
        rng = self.rng
        return rng.choice([random_condition(rng, 1), comparison(rng, rng.choice(self.texts)),
                           comparison(rng, rng.choice(self.amounts), True)])

    def plain_aggregate(self):
        rng = self.rng
        while (aggregate := random_aggregate(rng)).text.startswith(("first", "last")):
            pass
        term = rng.choice([rng.choice(self.texts), *self.amounts])
        own = aggregate_of(rng, term, term in self.amounts)
        return rng.choice([aggregate, own, only_if(own, self.plain_condition()), COUNT,
                           stddev(as_number(rng.choice(self.amounts)))])

    def term_of(self, window, order=by_size):
        self.series.windows.append(window)
        return Term(window.text, window.of, order)

    def named(self, term):
        """Now and then by --set."""
        if self.rng.random() < .75:
            return term
        name = f"made{len(self.options)}"
        self.options.append(f"--set={name}={term.text}")
        return Term(name, term.of, term.order)

    def time_over(self, keys):
        """Times print in several ways, so only what is computed from them is asked for."""
        def day(instant):
            return datetime.fromtimestamp(math.floor(instant), ZoneInfo(self.log.zone)).date()

        def of_day(name, function):
            """As a part of a text, which can be compared with any other."""
            date = Term(f"{name}({other.text})", lambda row: other.of(row) and function(day(other.of(row))).encode())
            return concat(date, field("word"))

        rng, time = self.rng, field("time")
        extremes = [series.aggregated(each, keys, False) for each in numeric_aggregates(rng, time)[2:]]
        other = self.term_of(rng.choice([rng.choice(extremes), series.neighbour("prev", time, keys),
                                         series.neighbour("next", time, keys)]))
        return rng.choice([
            call(f"(time - {other.text})", operator.sub, time, other),
            call(f"({other.text} - time)", operator.sub, other, time),
            call(f"days({other.text},time)", lambda start, end: (day(end) - day(start)).days, other, time),
            rng.choice([of_day("week", lambda date: str(date - timedelta(days=date.weekday()))),
                        of_day("month", lambda date: f"{date:%Y-%m}")])])

    def over(self, keys, depth):
        rng = self.rng
        kind = rng.choice(["neighbour", "neighbour", "pick", "whole", "whole", "whole", *["nth"] * (depth == 1),
                           *["within", "within", "time" if depth == 1 else "within"] * self.log.has_time])
        if kind == "nth":
            return self.term_of(series.nth(keys))
        if kind == "time":
            return self.time_over(keys)
        inner = self.named(self.over(keys, depth - 1)) if depth > 1 else None
        if kind in ("neighbour", "pick"):
            term = inner or self.plain_term()
            aggregate = pick(rng.choice(["first", "last"]), term)
            aggregate = rng.choice([aggregate, aggregate, only_if(aggregate, self.plain_condition())])
            outer = self.term_of(series.aggregated(aggregate, keys, bool(inner)) if kind == "pick" else
                                 series.neighbour(rng.choice(["prev", "next"]), term, keys), term.order)
            if term in self.amounts and rng.random() < .6:
                return call(f"({outer.text} + 1)", lambda size: size + 1, as_number(outer))
            return outer
        while True:
            aggregate = aggregate_of(rng, inner) if inner else self.plain_aggregate()
            if kind == "whole" or aggregate.text.startswith(("count", "pct", "sum", "avg")):
                within = (self.log.span, SPANS[self.log.span]) if kind == "within" else None
                return self.term_of(series.aggregated(aggregate, keys, bool(inner), within))

    def add_overs(self):
        rng = self.rng
        self.series.keys = rng.sample(KEYS + self.texts[len(TEXTS):], rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))
        keys = ",".join(key.text for key in self.series.keys)
        keys = keys if len(self.series.keys) == 1 and rng.random() < .9 else f"({keys})"
        for _ in range(rng.choice([1, 1, 2, 3])):
            self.subjects.append(self.named(self.over(keys, rng.choice([1] * 8 + [2, 2, 3, 4]))))

    def add_filter(self, condition):
        """It runs as soon as the items that it names are there."""
        eaches = self.series.eaches
        named = [place for place, each in enumerate(eaches, 1) if re.search(rf"\b{each.name}\b", condition.text)]
        [*eaches, self.series][max(named, default=0)].filters.append(condition)
        return condition

    def add_conditions(self):
        """Only a part that has an `over` waits for the series."""
        rng = self.rng
        if rng.random() < .3:
            self.options.append(f"--where={self.add_filter(self.plain_condition()).text}")
        if self.log.has_time and rng.random() < .15:
            self.add_filter(Term("", lambda row: required_time(row) >= self.log.start))
            self.options.append(f"--since={buckets.title(self.log.start, timezone.utc).decode()}")
        if self.series.windows and rng.random() < .4:
            late = comparison(rng, self.subjects.pop())
            late = rng.choice([late, late, either(late, comparison(rng, rng.choice(self.texts)))])
            self.query.conditions.append(late)
            parts = [late, self.add_filter(comparison(rng, rng.choice(self.texts)))] if rng.random() < .4 else [late]
            self.options.append("--where=" + " and ".join(part.text for part in rng.sample(parts, len(parts))))

    def run(self):
        used, verdicts = self.series.run(self.log.rows, self.query)
        return used, self.log.counters(verdicts)

    def grouped(self):
        rng, query = self.rng, self.query
        query.keys = [self.plain_term() for _ in range(rng.choice([0, 0, 1]))]
        for subject in self.subjects:
            if rng.random() < .5:
                query.keys.append(subject)
            else:
                query.aggregates.append(aggregate_of(rng, subject))
        query.aggregates += [self.plain_aggregate() for _ in range(rng.randint(not query.aggregates, 1))]
        options = [option for option in query.counting_options() if not option.startswith("--where")]
        used, counters = self.run()
        return Question(["query", *self.options, *options], Answer(query.output([each for _, each in used]), counters))

    def cleaned(self):
        rng = self.rng
        can_sort = self.subjects and self.subjects[-1].order is by_size
        sorts = [self.subjects.pop()] if can_sort and rng.random() < .3 else []
        is_whole = not self.subjects and not self.series.eaches
        fields = [] if is_whole else [self.plain_term(), *self.subjects]
        is_descending = rng.random() < .5
        options = [f"--sort={term.text}{' desc' * is_descending}" for term in sorts]
        options += [f"--fields={','.join(term.text for term in fields)}"] * bool(fields)
        self.query.keys = fields + sorts
        used, counters = self.run()
        cells = [keys for _, (keys, _) in used]
        places = range(len(used))
        places = stable_sorted(places, lambda place: cells[place][-1], is_descending) if sorts else places
        if is_whole:
            output = self.log.header + b"".join(used[place][0]["_line"] + b"\n" for place in places)
        else:
            output = tsv(cells[place][:len(fields)] for place in places)
        return Question(["clean", f"--tz={self.log.zone}", *self.options, *options], Answer(output, counters))


def random_question(rng, log, has_each, has_over, commands=(Asker.grouped, Asker.cleaned)):
    """One whose answer the manual settles. Few are let through that use no record."""
    while True:
        asker = Asker(rng, log)
        if has_each:
            asker.add_eaches()
        if has_over:
            asker.add_overs()
        asker.add_conditions()
        try:
            question = rng.choice(commands)(asker)
        except Unspecified:
            continue
        if question.answer.counters["used"] or rng.random() < .1:
            return question


def wide_question(rng, log, command):
    """Of every kind of `over`, with the log's widest field, and with half of the records in one series."""
    asker, amount = Asker(rng, log), as_number(field("n"))
    total, *_, median, _ = numeric_aggregates(rng, amount)
    asker.series.keys = [field("id")]
    numbers = [series.nth("id"), series.aggregated(median, "id", False),
               series.aggregated(total, "id", False, (log.span, SPANS[log.span]))]
    texts = [series.neighbour(rng.choice(["prev", "next"]), field("link"), "id"),
             series.aggregated(pick("last", field("word")), "id", False)]
    asker.subjects = [asker.term_of(window, by_bytes) for window in texts] + list(map(asker.term_of, numbers))
    return command(asker)

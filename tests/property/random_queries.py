"""Random queries, each part with its meaning for the oracle, and a table to ask them of."""
import ipaddress
import math
import operator
import re
from datetime import datetime, timedelta, timezone
from fractions import Fraction

from .oracle.query import Aggregate, Formula, Query, Term, all_hold, by_size
from .oracle.records import tsv_cells
from .oracle.values import all_values, characters, integer, number, number_or_none, rounded, value
from .random_expressions import number_field, random_number_term, random_relation, random_text_term, computed

COLUMNS = ["time", "word", "addr", "link", "id", "n", "x"]
HEADER = "\t".join(COLUMNS).encode()
INPUT_OPTIONS = ["--format", "tsv", "--no-header", "--columns", ",".join(COLUMNS), "--time-field", "time"]
WORDS = ["a", "A", "ab", "b", "7", "07", "é", "É", "!", "false", "two words", "seven__", "eight___", "fifteen________",
         "sixteen_________", "seventeen________", "long" * 20]
NOT_UTF8 = ["caf\udce9", "é\udcff"]
ADDRESSES = ["192.0.2.1", "192.0.2.130", "198.51.100.7", "203.0.113.255", "203.0.113.9"]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Each zone with a moment at which its clocks change.
CLOCK_CHANGES = [("Europe/Berlin", "2024-03-31T01:00Z"), ("Europe/Berlin", "2024-10-27T01:00Z"),
                 ("America/New_York", "2024-11-03T06:00Z"), ("America/Sao_Paulo", "2018-11-04T03:00Z"),
                 ("America/Sao_Paulo", "2018-02-18T02:00Z"), ("America/Havana", "2023-11-05T05:00Z"),
                 ("Australia/Adelaide", "2024-04-06T16:30Z"), ("Asia/Kathmandu", "2024-02-29T18:15Z")]
REACH_OF_SPAN = {"5m": 5000, "30m": 20000, "1h": 90000, "1d": 300000, "1w": 2000000, "1mo": 6000000}


def random_number(rng):
    return rng.choice([str(rng.randint(-5, 20)), f"{rng.uniform(-3, 30):.{rng.randint(1, 11)}f}", "007", "1.5e-05",
                       str(rng.randrange(10**rng.randint(1, 22))), "2.50", "-0.0000005",
                       rng.choice(["1,204.50", "-12,345,678", "1 204", "7 000.25"])])


def random_line(rng, around, reach):
    def sometimes_missing(text):
        return rng.choice(["", "-", "\\N"]) if rng.random() < .1 else text
    zone = timezone(timedelta(minutes=rng.choice([0, 60, -300, 330])))
    time = datetime.fromtimestamp(around + rng.randint(-reach, reach), zone)
    link = f"https://{rng.choice('ab')}.example/p/{rng.randrange(30)}{rng.choice(['', '?q=a%20b', '?z=1&q=c'])}"
    cells = [rng.choice(WORDS + NOT_UTF8), rng.choice(ADDRESSES), link,
             rng.choice([str(rng.randint(-2, 12))] * 9 + ["03", "n/a"]), random_number(rng),
             rng.choice(["oops", "12,34.5"]) if rng.random() < .08 else random_number(rng)]
    surplus = rng.choice([[]] * 20 + [[""], ["more"]])
    return "\t".join([time.isoformat(), *map(sometimes_missing, cells), *surplus]).encode(errors="surrogateescape")


def parse(line, header=None):
    row = dict(zip(COLUMNS, map(value, tsv_cells(line, header))))
    return row | {"time": int(datetime.fromisoformat(row["time"].decode()).timestamp())}


def field(name):
    return Term(name, lambda row: row[name])


def applied(text, name, function):
    return Term(text, lambda row: row[name] and function(row[name]))


TEXTS = [field("word"), field("addr"), field("id"),
         applied("lower(word)", "word", lambda word: characters(word).lower().encode()),
         applied("host(link)", "link", lambda link: link.split(b"/")[2]),
         applied("net(addr,25)", "addr", lambda ip: str(ipaddress.ip_network(f"{ip.decode()}/25", False)).encode()),
         applied("replace(link,'[0-9]+','N')", "link", lambda link: re.sub(rb"[0-9]+", b"N", link))]
KEYS = TEXTS + [field("link"), field("n"), Term("int(id)", lambda row: integer(row["id"]), by_size)]


def negated(text, term):
    return Term(text, lambda row: not term.of(row))


def ordered(name, sign, limit):
    return Term(f"{name}{sign}{limit}",
                lambda row: row[name] is not None and COMPARISONS[sign](number(row[name]), Fraction(limit)))


def compared(text, operation, literal):
    """Bytes will do for an ASCII literal. Any other needs the value to be characters."""
    if text is None:
        return False
    return bool(operation(text, literal.encode()) if literal.isascii() else operation(characters(text), literal))


def random_comparison(rng):
    subject, word, sign = rng.choice(TEXTS), rng.choice(WORDS), rng.choice(list(COMPARISONS))
    name, numbers = rng.choice(["id", "n", "x"]), rng.sample(["3", "7", "2.5", "-1", "0"], 3)
    pattern = rng.choice(["^a", "e+n_", "[0-9]$", "example", "b|7", "^[éè]$"])
    network = ipaddress.ip_network(rng.choice(["192.0.2.0/25", "192.0.0.0/4", "203.0.113.255/32", "2001:db8::/32"]))
    positive, negative, holds = rng.choice([
        (f"{subject.text}='{word}'", f"{subject.text} != '{word}'",
         lambda row: compared(subject.of(row), operator.eq, word)),
        (f"{name} = {numbers[0]}", f"{name}!={numbers[0]}",
         lambda row: number_or_none(row[name]) == Fraction(numbers[0])),
        (f"{name} in ({','.join(numbers)})", f"{name} not in ({', '.join(numbers)})",
         lambda row: number_or_none(row[name]) in map(Fraction, numbers)),
        (f"{subject.text}~'{pattern}'", f"{subject.text} !~ '{pattern}'",
         lambda row: compared(subject.of(row), lambda text, regex: re.search(regex, text), pattern)),
        (f"addr in {network}", f"addr not in {network}",
         lambda row: bool(row["addr"]) and ipaddress.ip_address(row["addr"].decode()) in network),
        ("word", "not word", lambda row: row["word"] not in (None, b"false")),
        (f"word{sign}'{word}'", f"not word {sign} '{word}'",
         lambda row: compared(row["word"], COMPARISONS[sign], word)),
    ])
    term = Term(positive, holds)
    return rng.choice([term, negated(negative, term), ordered(name, sign, numbers[0]),
                       random_relation(rng, COMPARISONS)])


def random_condition(rng, depth=2):
    if depth == 0 or rng.random() < .4:
        return random_comparison(rng)
    left, right = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
    neither = Term("", lambda row: all_hold([negated("", left).of, negated("", right).of], row))
    return rng.choice([
        Term(f"({left.text} and {right.text})", lambda row: all_hold([left.of, right.of], row)),
        negated(f"({left.text} or {right.text})", neither),
        negated(f"not ({left.text})", left)])


def of_present(function):
    def finish(values):
        present = [each for each in values if each is not None]
        return function(present) if present else None
    return finish


def only_if(aggregate, condition):
    """The rows that do not match are not looked at."""
    passed_over = object()
    return Aggregate(f"{aggregate.text[:-1]} if {condition.text})",
                     lambda row: aggregate.of(row) if condition.of(row) else passed_over,
                     lambda values: aggregate.finish([each for each in values if each is not passed_over]))


def numeric_aggregates(rng, term):
    def percentile(percent):
        return of_present(lambda values: sorted(values)[math.ceil(len(values) * Fraction(percent) / 100) - 1])

    rank = rng.choice(["1", "50", "90", "99.9"])
    finishers = {"sum": lambda values: sum(filter(None, values)), "avg": mean(1), "min": of_present(min),
                 "max": of_present(max), "median": percentile(50), f"p{rank}": percentile(rank)}
    return [Aggregate(f"{name}({term.text})", term.of, finish) for name, finish in finishers.items()]


def mean(scale):
    return of_present(lambda values: rounded(Fraction(scale * sum(values), len(values)), 6))


def distinct(subjects):
    return Aggregate(f"distinct({','.join(subject.text for subject in subjects)})",
                     lambda row: tuple(all_values([subject.of for subject in subjects], row)),
                     lambda tuples: len({each for each in tuples if set(each) != {None}}))


def random_aggregate(rng):
    condition, picked = random_condition(rng, 1), rng.choice(TEXTS + [field("link")])
    computed = random_number_term(rng, random_condition(rng, 0))
    picks = [Aggregate(f"{name}({picked.text})", lambda row: picked.of(row) and (row["time"], picked.of(row)),
                       of_present(lambda pairs, pick=pick: pick(pairs)[1]))
             for name, pick in [("first", min), ("last", max)]]
    aggregate = rng.choice([
        Aggregate("count", lambda row: 1, len),
        Aggregate(f"count({condition.text})", condition.of, sum),
        Aggregate(f"pct({condition.text})", condition.of, mean(100)),
        distinct(rng.sample(TEXTS, rng.choice([1, 1, 2]))), *picks,
        *numeric_aggregates(rng, number_field(rng.choice(["n", "n", "x"]))),
        # The sums of these could overflow.
        *numeric_aggregates(rng, computed)[2:]])
    is_conditional = aggregate.text != "count" and rng.random() < .25
    return only_if(aggregate, random_condition(rng, 1)) if is_conditional else aggregate


def random_formula(rng, query):
    """Of an aggregate whose values are small, so that nothing overflows."""
    small = Term("if(id~^[-0-9]+$,id)", lambda row: number_or_none(row["id"]))
    own = rng.choice([Aggregate("count(*)", lambda row: 1, len), distinct([field("addr")]),
                      *numeric_aggregates(rng, small)])
    numeric = [number for number, each in enumerate(query.aggregates) if not each.text.startswith(("first", "last"))]
    functions = ["share"] * 2 + ["change"] * bool(query.span) + ["rate"] * bool(query.span or query.since)
    functions += ["running"] * 3 * (bool(query.span) and own.text.startswith(("count", "sum")))
    if numeric and rng.random() < .3:
        earlier = rng.choice(numeric)
        return Formula(f"a{earlier}/7 - {own.text}", own, lambda value, cells: computed(
            operator.sub, computed(operator.truediv, cells[earlier], 7), value))
    function, divisor = rng.choice(functions), rng.choice([1, 1, 3])
    return Formula(f"{function}({own.text}{'/3' * (divisor > 1)})", own,
                   lambda value, cells: computed(operator.truediv, value, divisor), function)


def choose_ranking(rng, query):
    def value():
        return f"a{rng.randrange(len(query.aggregates) + len(query.formulas))}"

    def size_of(cell):
        return (number_or_none(cell) if isinstance(cell, bytes) else cell) or 0

    tested, limit = value(), rng.choice([1, 2, 5])
    if rng.random() < .25 and not (query.has_pivot and query.formulas):
        query.having = Term(f"{tested}>={limit}", lambda cells: size_of(cells[int(tested[1:])]) >= limit)
    printed_keys = len(query.keys) - query.has_pivot
    if rng.random() < .4:
        plain_keys = [] if query.per else [f"k{number}" for number in range(printed_keys)]
        columns = [rng.choice([value(), value(), *plain_keys]) for _ in range(rng.choice([1, 1, 2, 3]))]
        query.sort = ["_key"] if rng.random() < .2 else columns
    in_time_order = query.span and not query.sort
    query.reverse = not in_time_order and rng.random() < .25
    if (printed_keys or query.sort) and rng.random() < .4:
        query.top = rng.choice([1, 2, 3, 10])
    if (query.per or in_time_order) and rng.random() < .4:
        query.top_groups = rng.randint(1, 4)


def random_keys(rng, query):
    """Some are made by --set."""
    condition = random_condition(rng, 0)
    computed = [random_number_term(rng, condition), random_text_term(rng, condition, query.zone)]
    if rng.random() < .3:
        query.definitions.append(f"made={computed[0].text}")
        computed[0].text = "made"
    return rng.sample(rng.sample(KEYS, 3) + computed, rng.choice([0, 1, 1, 2, 2, 3]))


def query_and_lines(rng, count):
    zone, change = rng.choice(CLOCK_CHANGES)
    around, span = int(datetime.fromisoformat(change).timestamp()), rng.choice(list(REACH_OF_SPAN))
    reach = REACH_OF_SPAN[span]
    query = Query(keys=[], zone=zone, aggregates=[random_aggregate(rng) for _ in range(rng.randint(1, 4))],
                  conditions=[random_condition(rng) for _ in range(rng.choice([0, 0, 1, 1, 2]))])
    query.keys = random_keys(rng, query)
    if rng.random() < .35:
        query.span = span
    elif len(query.keys) > 1 and rng.random() < .6:
        query.per = rng.randint(1, len(query.keys) - 1)
    if not query.conditions and rng.random() < .3:
        query.since, query.until = around - rng.randrange(reach), around + rng.randrange(reach)
    query.has_pivot = bool(query.keys) and rng.random() < .2
    if query.has_pivot:
        del query.aggregates[rng.randrange(2):]
    for _ in range(1 - len(query.aggregates) if query.has_pivot else rng.choice([0, 0, 1, 2])):
        query.formulas.append(random_formula(rng, query))
    choose_ranking(rng, query)
    return query, [random_line(rng, around, reach) for _ in range(count)]

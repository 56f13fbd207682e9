"""Random arithmetic and functions on the table of random_queries.py, each with its meaning for the oracle."""
import operator
from datetime import datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

from .oracle.query import Term, by_size
from .oracle.values import Dropped, all_values, characters, first_reason, number, outcomes, rounded, value

LARGEST = Fraction(2**127, 10**9)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / b if b else None}
LITERALS = {"2": 2, "0.5": Fraction(1, 2), "1000": 1000, "1KiB": 1024, "-3": -3, "0.000001": Fraction(1, 10**6)}
WEEKDAYS = [b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat", b"Sun"]


def computed(function, *operands):
    result = None if None in operands else function(*map(Fraction, operands))
    if result is not None and abs(result) >= LARGEST:
        raise Dropped("bad_number")
    return result and rounded(result, 9)


def call(text, function, *terms):
    return Term(text, lambda row: computed(function, *all_values([term.of for term in terms], row)), by_size)


def number_field(name):
    return Term(name, lambda row: number(row[name]), by_size)


def literal(rng):
    text = rng.choice(list(LITERALS))
    return Term(text, lambda row: LITERALS[text])


def edge_on_scale(size):
    steps = (step * Fraction(10)**power for power in range(-9, 30) for step in (1, 2, 5))
    return max(edge for step in steps for edge in (step, 0, -step) if edge <= size)


def random_arithmetic(rng, depth, binding=0):
    """It has brackets where it binds less tightly than its place asks, and now and then elsewhere."""
    if depth == 0:
        return number_field(rng.choice(["n", "x", "id"]))
    sign = rng.choice(list(OPERATORS))
    own = 2 if sign in "*/" else 1
    left, right = (random_arithmetic(rng, rng.randrange(depth), place) for place in (own, own + 1))
    left, right = rng.choice([(left, right), (left, right), (left, literal(rng)), (literal(rng), right)])
    text = (" - " if sign == "-" else rng.choice([sign, f" {sign} "])).join([left.text, right.text])
    return call(f"({text})" if own < binding or rng.random() < .1 else text, OPERATORS[sign], left, right)


def random_number_term(rng, condition):
    """One that is known to be a number, as a bare field is not."""
    inner, other = random_arithmetic(rng, rng.randint(0, 3)), random_arithmetic(rng, 1)
    places, width = rng.choice([0, 2, -1]), rng.choice(["5", "0.25"])
    step = Fraction(10)**-places
    histograms = [call(f"bucket({inner.text})", edge_on_scale, inner),
                  call(f"bucket({inner.text},{width})", lambda n: n // Fraction(width) * Fraction(width), inner)]
    for term in histograms:
        term.is_histogram = True
    return rng.choice([
        random_arithmetic(rng, rng.randint(1, 3)), other, rng.choice(histograms),
        call(f"round({inner.text},{places})", lambda n: rounded(n / step, 0) * step, inner),
        Term(f"if({condition.text},{other.text},7)", lambda row: other.of(row) if condition.of(row) else 7, by_size),
        Term(f"coalesce({other.text},-1)", lambda row: -1 if other.of(row) is None else other.of(row), by_size),
        Term("len(word)", lambda row: row["word"] and len(characters(row["word"])), by_size)])


def random_text_term(rng, condition, zone):
    def clock(row):
        return datetime.fromtimestamp(row["time"], ZoneInfo(zone))

    def piece(row):
        pieces = row["link"].split(b"/") if row["link"] else []
        return value(pieces[place - (place > 0)]) if abs(place) <= len(pieces) else None

    place = rng.choice([1, 2, 3, 5, 6, -1, -3, -6])
    return rng.choice([
        Term("date(time)", lambda row: clock(row).date().isoformat().encode()),
        Term("hour(time)", lambda row: clock(row).hour, by_size),
        Term("weekday(time)", lambda row: WEEKDAYS[clock(row).weekday()], WEEKDAYS.index),
        Term(f"part(link,'/',{place})", piece),
        Term("coalesce(word,id,'none')", lambda row: row["word"] or row["id"] or b"none"),
        Term(f"if({condition.text},'yes',word)", lambda row: b"yes" if condition.of(row) else row["word"])])


def random_relation(rng, comparisons):
    """One value against another."""
    def in_order(row):
        sides, faults = outcomes([left.of, right.of], row)
        if faults and None not in sides:
            raise first_reason(faults)
        return None not in sides and comparisons[sign](*sides)

    left, right = (random_arithmetic(rng, rng.randint(0, 2)) for _ in range(2))
    sign = rng.choice(list(comparisons))
    return Term(f"{left.text}{sign}{right.text}", in_order)

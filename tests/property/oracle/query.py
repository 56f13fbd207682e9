"""A group-by over rows that are dictionaries of values."""
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Callable, Optional
from zoneinfo import ZoneInfo

from tests.support.binary import Answer

from . import buckets
from .records import account
from .values import Dropped, all_values, first_reason, number_or_none, outcomes, rounded, tsv


def by_bytes(part):
    return b"-" if part is None else part


def by_size(part):
    return part is not None, part or 0


@dataclass
class Term:
    """An expression on a record: how it is typed, and its value for a row. It raises Dropped if it cannot tell."""
    text: str
    of: Callable
    order: Callable = by_bytes  # as a key
    is_histogram: bool = False


@dataclass
class Aggregate:
    text: str
    of: Callable
    finish: Callable


@dataclass
class Formula:
    """A column after the aggregates: `arithmetic` on one more aggregate and the others, or a `function` of that."""
    text: str
    aggregate: Aggregate
    arithmetic: Callable = lambda own, cells: own
    function: Optional[str] = None


def all_hold(tests, row):
    """One test that fails settles the matter, even if another cannot tell."""
    verdicts, faults = outcomes(tests, row)
    if faults and all(verdicts):
        raise first_reason(faults)
    return all(verdicts)


def ratio(dividend, divisor):
    return rounded(Fraction(dividend) / divisor, 6) if dividend is not None and divisor else None


def stable_sorted(keys, cell_of, is_descending):
    """Numbers, then texts, then missing values."""
    sizes = {key: number_or_none(cell_of(key)) if isinstance(cell_of(key), bytes) else cell_of(key) for key in keys}
    texts = [key for key in keys if sizes[key] is None and cell_of(key) is not None]
    return sorted([key for key in keys if sizes[key] is not None], key=sizes.get, reverse=is_descending) + \
        sorted(texts, key=cell_of, reverse=is_descending) + [key for key in keys if cell_of(key) is None]


@dataclass
class Query:
    keys: list
    aggregates: list
    formulas: list = field(default_factory=list)
    conditions: list = field(default_factory=list)
    definitions: list = field(default_factory=list)  # as typed; the terms that use them know their meaning
    per: int = 0  # how many of the first keys are --per keys
    has_pivot: bool = False  # on the last key
    span: Optional[str] = None
    zone: str = "UTC"
    since: Optional[int] = None
    until: Optional[int] = None
    having: Optional[Term] = None
    sort: list = field(default_factory=list)
    reverse: bool = False
    top: Optional[int] = None
    top_groups: Optional[int] = None

    def counting_options(self):
        named = [f"{key.text} as k{number}" for number, key in enumerate(self.keys)]
        values = [f"{each.text} as a{number}" for number, each in enumerate(self.aggregates + self.formulas)]
        options = {"--by": ",".join(named[self.per:]), "--per": ",".join(named[:self.per]), "--every": self.span,
                   "--agg": ",".join(values), "--tz": self.zone,
                   "--since": self.since and buckets.title(self.since, ZoneInfo("UTC")).decode(),
                   "--until": self.until and buckets.title(self.until, ZoneInfo(self.zone)).decode()}
        return [f"{name}={text}" for name, text in options.items() if text] + \
               [f"--set={definition}" for definition in self.definitions] + \
               [f"--where={condition.text}" for condition in self.conditions]

    def ranking_options(self):
        options = {"--having": self.having and self.having.text, "--sort": ",".join(self.sort), "--top": self.top,
                   "--top-groups": self.top_groups, "--pivot": self.has_pivot and f"k{len(self.keys) - 1}"}
        return [f"{name}={text}" for name, text in options.items() if text] + ["--reverse"] * self.reverse

    def all_aggregates(self):
        return self.aggregates + [formula.aggregate for formula in self.formulas]

    def bucket_of(self, instant):
        return buckets.start(instant, self.span, ZoneInfo(self.zone))

    def use(self, row):
        in_range = (self.since is None or row["time"] >= self.since, self.until is None or row["time"] < self.until)
        readers = [each.of for each in self.keys + self.all_aggregates()]
        try:
            if not all(in_range) or not all_hold([condition.of for condition in self.conditions], row):
                return None
        except Dropped as fault:
            raise first_reason([fault, *outcomes(readers, row)[1]]) from None
        bucket = [self.bucket_of(row["time"])] if self.span else []
        values = all_values(readers, row)
        return tuple(bucket + values[:len(self.keys)]), values[len(self.keys):]

    def grouped(self, used, width, also=()):
        """The aggregates for each value of the first `width` keys."""
        members = {key: [] for key in also}
        for key, inputs in used:
            members.setdefault(key[:width], []).append(inputs)
        return {key: [each.finish([inputs[number] for inputs in rows])
                      for number, each in enumerate(self.all_aggregates())] for key, rows in members.items()}

    def printed_keys(self, used, width):
        """With the empty buckets of a series."""
        keys = {key[:width] for key, _ in used} if width else {()}
        has_series = any(formula.function in ("running", "change") for formula in self.formulas)
        if not self.span or width > 1 or (self.sort and not has_series):
            return keys
        ends = [key[0] for key in keys] + ([self.since, self.until - 1] if self.since else [])
        starts = buckets.between(min(ends), max(ends), self.span, ZoneInfo(self.zone)) if ends else []
        return {(start,) for start in starts}

    def seconds_in(self, key):
        if not self.span:
            return self.until - self.since
        end = buckets.end(key[0], self.span, ZoneInfo(self.zone))
        return min(end, self.until or end) - max(key[0], self.since or key[0])

    def function_of(self, function, key, amounts, whole):
        if function == "share":
            return ratio(amounts[key] and 100 * amounts[key], whole)
        if function == "rate":
            return ratio(amounts[key], self.seconds_in(key))
        if function == "running":
            so_far = [amount for other, amount in amounts.items()
                      if other[1:] == key[1:] and other[0] <= key[0] and amount is not None]
            return sum(so_far) if so_far else None
        before = amounts.get((self.bucket_of(key[0] - 1), *key[1:]))
        return None if None in (before, amounts[key]) else ratio(100 * (amounts[key] - before), abs(before))

    def with_formulas(self, groups, used=None):
        """Without the records, the groups are wholes, which have no share, running total or change."""
        shown = len(self.aggregates)
        result = {key: cells[:shown] for key, cells in groups.items()}
        width = min(bool(self.span) + self.per, max(0, bool(self.span) + len(self.keys) - 1))
        wholes = self.grouped(used or [], width, [key[:width] for key in groups])
        for number, formula in enumerate(self.formulas, shown):
            amounts = {key: formula.arithmetic(cells[number], cells) for key, cells in groups.items()}
            for key, cells in result.items():
                whole = formula.arithmetic(wholes[key[:width]][number], wholes[key[:width]])
                applies = formula.function and (used is not None or formula.function == "rate")
                cells.append(self.function_of(formula.function, key, amounts, whole) if applies else amounts[key])
        return result

    def key_order(self, key):
        orders = [by_size] * bool(self.span) + [each.order for each in self.keys]
        return [order(part) for order, part in zip(orders, key)]

    def ranked(self, groups):
        keys = sorted(groups, key=self.key_order)
        printed = self.keys[:len(self.keys) - self.has_pivot]
        sort = self.sort or ["_key" if any(key.is_histogram for key in printed) else "a0"]
        if sort == ["_key"]:
            return keys[::-1] if self.reverse else keys
        for name in reversed(sort):
            number = int(name[1:])
            if name.startswith("k"):
                keys.sort(key=lambda key: self.key_order(key)[number + bool(self.span)], reverse=self.reverse)
            else:
                keys = stable_sorted(keys, lambda key: groups[key][number], not self.reverse)
        return keys

    def answer(self, lines, parse, header=None):
        used, counters = account(lines, lambda line: self.use(parse(line)), header)
        return Answer(self.output(used), counters)

    def output(self, used):
        width = len(self.keys) + bool(self.span)
        printed_keys = self.printed_keys(used, width - self.has_pivot)
        if self.has_pivot:
            columns = sorted({key[-1] for key, _ in used}, key=self.keys[-1].order)
            every_cell = [(*key, column) for key in printed_keys for column in columns]
            cells = self.with_formulas(self.grouped(used, width, every_cell), used)
            groups = self.with_formulas(self.grouped(used, width - 1, printed_keys))
            shown = {key: [cells[(*key, column)][0] for column in columns] for key in groups}
        else:
            shown = groups = self.with_formulas(self.grouped(used, width, printed_keys), used)

        keys = self.ranked({key: cells for key, cells in groups.items() if not self.having or self.having.of(cells)})
        if self.span and not self.sort:
            outer = sorted({key[:1] for key in keys})
        elif self.per:
            present = {key[:self.per] for key in keys}
            outer = [key for key in self.ranked(self.with_formulas(self.grouped(used, self.per))) if key in present]
        else:
            outer = [()]
        rows = []
        for prefix in outer[:self.top_groups]:
            rows += [[*key, *shown[key]] for key in keys if key[:len(prefix)] == prefix][:self.top]
        if self.span:
            rows = [[buckets.title(row[0], ZoneInfo(self.zone)), *row[1:]] for row in rows]
        return tsv(filter(None, rows))

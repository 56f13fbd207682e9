"""`--each` and `over`: lines become records, records join series, and then the rest of the query reads them."""
import json
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from typing import Callable, Optional

from .query import Query, Term, all_hold
from .records import Unspecified
from .values import Dropped, all_values, value


class Row(dict):
    """A bad value is held as its Dropped, and counts only when it is read."""

    def __getitem__(self, name):
        cell = super().__getitem__(name)
        if isinstance(cell, Dropped):
            raise Dropped(str(cell))
        return cell


def value_or_fault(function, row):
    try:
        return function(row)
    except Dropped as fault:
        return fault


def for_all(function, rows):
    """The records of a line stand or fall together."""
    return all_values([lambda _, row=row: function(row) for row in rows], None)


def required_time(row):
    if row["time"] is None:
        raise Dropped("bad_time")
    return row["time"]


def json_value(node):
    """Anything but a string must have been logged as it is written here."""
    text = node if isinstance(node, str) else json.dumps(node, separators=(",", ":"), ensure_ascii=False)
    return None if node is None else value(text.encode())


def json_node(text):
    try:
        return text and json.loads(text)
    except ValueError:
        return None


def json_member(text, path):
    node = json_node(text)
    for name in path.split("."):
        members = {str(place): item for place, item in enumerate(node)} if isinstance(node, list) else node
        node = members.get(name) if isinstance(members, dict) else None
    return json_value(node)


def array_items(text):
    node = json_node(text)
    if text is not None and not isinstance(node, list):
        raise Dropped("bad_text")
    return [json_value(item) for item in node or []]


def split_items(text, separator):
    return [value(piece) for piece in text.split(separator)] if text else []


@dataclass
class Each:
    text: str
    name: str
    items: Callable
    filters: list = field(default_factory=list)  # the conditions that run just before it

    def records(self, row):
        """What is no array gives one record with a bad item, which a filter can still remove."""
        if not all_hold([condition.of for condition in self.filters], row):
            return []
        items = value_or_fault(self.items, row)
        return [Row(row | {self.name: item}) for item in ([items] if isinstance(items, Dropped) else items)]


@dataclass(eq=False)
class Window:
    """One `over`. It is the key of its own value in each row. spread() gives those values for a series."""
    text: str
    spread: Callable
    needs_order: bool
    argument: Optional[Callable] = None  # if a record for which this is bad joins no series

    def of(self, row):
        return row[self]


def neighbour(name, term, keys):
    def spread(rows):
        cells = [value_or_fault(term.of, row) for row in rows]
        return [None, *cells[:-1]] if name == "prev" else [*cells[1:], None]
    return Window(f"{name}({term.text}) over {keys}", spread, True)


def nth(keys):
    return Window(f"nth over {keys}", lambda rows: range(1, len(rows) + 1), True)


def aggregated(aggregate, keys, is_nested, within=None):
    """`within` is a span as it is typed, and its seconds."""
    def spread(rows):
        try:
            inputs = [aggregate.of(row) for row in rows]
        except Dropped:
            raise Unspecified from None
        if not within:
            return [aggregate.finish(inputs)] * len(rows)
        times = [row["time"] for row in rows]
        at = {time: aggregate.finish(inputs[bisect_right(times, time - within[1]):bisect_right(times, time)])
              for time in set(times)}
        return [at[time] for time in times]
    text = f"{aggregate.text} over {keys}" + (f" within {within[0]}" if within else "")
    needs_order = bool(within) or aggregate.text.startswith(("first", "last"))
    return Window(text, spread, needs_order, None if is_nested else aggregate.of)


@dataclass
class Series:
    """The stages before a query's keys, aggregates or printed fields."""
    has_time: bool
    eaches: list = field(default_factory=list)
    filters: list = field(default_factory=list)  # the conditions that run after every --each, and have no `over`
    keys: list = field(default_factory=list)
    windows: list = field(default_factory=list)  # each after those in its argument

    def is_by_time(self):
        return self.has_time and any(window.needs_order for window in self.windows)

    def records(self, line):
        rows = [Row(line)]
        for each in self.eaches:
            rows = [record for records in for_all(each.records, rows) for record in records]
        return rows

    def entrance(self, query):
        """A query that uses the records which join a series. With no series, all stages are one."""
        if self.windows:
            readers = [key.of for key in self.keys] + [window.argument for window in self.windows if window.argument]
            readers += [required_time] * self.is_by_time()
        else:
            readers = [each.of for each in query.keys + query.aggregates]

        def read(row):
            return [row[each.name] for each in self.eaches], all_values(readers, row)
        return Query([Term("", read)], [], conditions=self.filters)

    def fill_windows(self, rows):
        series = {}
        for place, row in enumerate(rows):
            key = tuple(term.of(row) for term in self.keys)
            series.setdefault(place if set(key) == {None} else key, []).append(row)
        for members in series.values():
            if self.is_by_time():
                members.sort(key=required_time)
            for window in self.windows:
                for row, cell in zip(members, window.spread(members)):
                    row[window] = cell

    def run(self, lines, query):
        """The records that the query uses, in input order and each with what it adds, and the verdicts on the lines."""
        entrance, verdicts, entered, used = self.entrance(query), Counter(), [], []
        for line in lines:
            try:
                rows = self.records(line)
                results = for_all(entrance.use, rows)
                entered.append([row for row, result in zip(rows, results) if result])
            except Dropped as reason:
                verdicts[str(reason)] += 1
        if self.windows:
            self.fill_windows([row for rows in entered for row in rows])
        for rows in entered:
            try:
                results = [(row, result) for row in rows if (result := query.use(row))]
            except Dropped as reason:
                if len(rows) > 1:
                    raise Unspecified from None
                verdicts[str(reason)] += 1
                continue
            verdicts["used" if results else "filtered"] += 1
            used += results
        return used, verdicts

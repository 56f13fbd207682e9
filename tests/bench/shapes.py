"""Inputs of unusual shapes, on which some step could easily take more than linear time."""
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random


def few_words(rng: Random, lines: int) -> Iterator[str]:
    for _ in range(lines):
        yield "2026-01-01 00:00:00 INFO " + " ".join(rng.choices(["alpha", "bravo", "delta", "hotel"], k=10))


def wide_table(rng: Random, columns: int) -> Iterator[str]:
    yield ",".join(f"col{number}" for number in range(columns))
    for _ in range(16):
        yield ",".join(str(rng.randrange(3)) for _ in range(columns))


def new_names(rng: Random, lines: int) -> Iterator[str]:
    for line in range(lines):
        yield json.dumps({"ok": line % 2, **{f"key{rng.getrandbits(32):08x}": value for value in range(10)}})


def many_series(_: Random, rows: int) -> Iterator[str]:
    yield "time,key"
    for row in range(rows):
        yield f"{1709000000 + row // 100 * 60},k{row % 100}"


@dataclass
class Shape:
    title: str  # with a place for each of the two sizes
    lines: Callable[[Random, int], Iterator[str]]
    size: int  # the larger one, at the default --mb
    command: list[str]


SHAPES = [
    Shape("`patterns`, {:,} to {:,} messages of ten words out of four", few_words, 1_000_000, ["patterns"]),
    Shape("`inspect`, {:,} to {:,} columns", wide_table, 60_000, ["inspect"]),
    Shape("`explain`, {:,} to {:,} columns", wide_table, 60_000, ["explain", "--titles", "--when", "col1=1"]),
    Shape("`explain`, {:,} to {:,} JSON lines with ten new names each", new_names, 1_000_000,
          ["explain", "--titles", "--when", "ok=1"]),
    Shape("`running`, `share` and `change`, {:,} to {:,} rows", many_series, 2_000_000,
          ["query", "--every", "1m", "--by", "key", "--agg", "running(count),share(count),change(count)"]),
]

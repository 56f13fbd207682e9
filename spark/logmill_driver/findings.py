"""Joins what `logmill --findings` says of each piece into what there is to say of the whole input."""
from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from .failure import Failure, line_of

MOST_SAID = 3  # of notes, and of warnings: each of a thousand files may give its own


class Lack(NamedTuple):
    field: str
    message: str
    is_mistake: bool
    format: str = ""  # whose records lack the field, or empty if any format may supply it


def first_few(messages: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(messages))[:MOST_SAID]


class Findings(NamedTuple):
    has_records: bool = False
    lacks: Sequence[Lack] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    formats: frozenset[str] = frozenset()  # of the pieces that have records

    @staticmethod
    def of_json(text: bytes) -> Findings:
        found = json.loads(text)
        lacks = [Lack(lack["field"], lack["message"], lack["is_mistake"], lack["format"])
                 for lack in found["lacks"]]
        formats = frozenset([found["format"]] if found["has_records"] else [])
        return Findings(found["has_records"], lacks, found["notes"], found["warnings"], formats)

    def supplies(self, lack: Lack) -> bool:
        """Whether these pieces hold a field that others lack."""
        is_concerned = lack.format in self.formats if lack.format else self.has_records
        return is_concerned and all((own.field, own.format) != (lack.field, lack.format) for own in self.lacks)

    def followed_by(self, later: Findings) -> Findings:
        """A field is lacking only if every piece with records of that format lacks it. Stray files matter only if no
        piece has records."""
        lacks = self.lacks if self.has_records or not (later.has_records or later.lacks) else later.lacks
        if self.has_records and later.has_records:
            of_new_formats = [lack for lack in later.lacks if lack.format and lack.format not in self.formats]
            lacks = [*(lack for lack in lacks if not later.supplies(lack)), *of_new_formats]
        return Findings(self.has_records or later.has_records, lacks, first_few([*self.notes, *later.notes]),
                        first_few([*self.warnings, *later.warnings]), self.formats | later.formats)

    def refuse_mistakes(self) -> None:
        for lack in self.lacks:
            if lack.is_mistake:
                raise Failure.of_usage(lack.message)

    def around(self, summary: str, is_quiet: bool) -> str:
        """All of standard error."""
        notes = [] if is_quiet else self.notes
        warnings = [*(lack.message for lack in self.lacks), *self.warnings]
        return "".join([*map(line_of, notes), summary, *(line_of(f"warning: {message}") for message in warnings)])

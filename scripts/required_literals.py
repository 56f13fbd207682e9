"""Finds text that must be present wherever a regular expression matches.

The answer is a list of clauses. A text that matches holds, ignoring case, at least one literal of every clause.
Whatever is not understood counts as "could be anything", which weakens the answer and never makes it wrong.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

SHORTEST_LITERAL = 3
LARGEST_PRODUCT = 24
LARGEST_CLASS = 4

Clause = frozenset[str]
NOTHING: Clause = frozenset([""])

GROUP_START = re.compile(r"\((\?:|\?P?<\w+>)?")
CHARACTER_CLASS = re.compile(r"\[(\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*)\]")
REPEAT = re.compile(r"(?:([*+?])|\{(\d+)(?:,\d*)?\})\??")


@dataclass
class Knowledge:
    """What a part of a pattern matches: exactly one of some strings if they are known, or else its clauses."""

    exact: Clause | None = None
    clauses: list[Clause] = field(default_factory=list)

    def required(self) -> list[Clause]:
        if self.exact is None:
            return self.clauses
        return [self.exact] if min(map(len, self.exact)) >= SHORTEST_LITERAL else []


def rarity(clause: Clause) -> tuple[int, int]:
    return min(map(len, clause)), -len(clause)


def either(branches: list[Knowledge]) -> Knowledge:
    if len(branches) == 1:
        return branches[0]
    exact = [branch.exact for branch in branches if branch.exact is not None]
    if len(exact) == len(branches):
        return Knowledge(frozenset().union(*exact))
    if not all(branch.required() for branch in branches):
        return Knowledge()
    # A branch's longest literal may be a common one such as "mozilla", so its last is asked for too.
    rarest = [max(branch.required(), key=rarity) for branch in branches]
    last = [branch.required()[-1] for branch in branches]
    return Knowledge(None, [frozenset().union(*rarest), frozenset().union(*last)])


def in_turn(parts: list[Knowledge]) -> Knowledge:
    run = NOTHING
    finished: list[Knowledge] = []
    for part in parts:
        if part.exact is None:
            finished += [Knowledge(run), part]
            run = NOTHING
        elif len(run) * len(part.exact) > max(LARGEST_PRODUCT, len(run), len(part.exact)):
            finished.append(Knowledge(run))
            run = part.exact
        else:
            run = frozenset(head + tail for head in run for tail in part.exact)
    if not finished:
        return Knowledge(run)
    return Knowledge(None, [clause for part in [*finished, Knowledge(run)] for clause in part.required()])


def one_of(members: str) -> Knowledge:
    letters = frozenset(members.lower())
    plain = not members.startswith("^") and not letters & set("\\[") and "-" not in members[1:-1]
    return Knowledge(letters if plain and len(letters) <= LARGEST_CLASS else None)


class Parser:
    def __init__(self, pattern: str) -> None:
        self.rest = pattern

    def take(self, size: int = 1) -> str:
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def take_match(self, token: re.Pattern[str]) -> re.Match[str] | None:
        match = token.match(self.rest)
        self.take(match.end() if match else 0)
        return match

    def alternatives(self) -> Knowledge:
        branches: list[list[Knowledge]] = [[]]
        while (character := self.rest[:1]) not in ("", ")"):
            if character == "|":
                self.take()
                branches.append([])
            else:
                branches[-1].append(self.repeated(self.atom()))
        return either([in_turn(parts) for parts in branches])

    def repeated(self, atom: Knowledge) -> Knowledge:
        repeat = self.take_match(REPEAT)
        if not repeat:
            return atom
        if repeat[1] == "?":
            return either([atom, Knowledge(NOTHING)])
        at_least_once = repeat[1] == "+" or int(repeat[2] or 0) > 0
        return Knowledge(None, atom.required() if at_least_once else [])

    def atom(self) -> Knowledge:
        if self.take_match(GROUP_START):
            group = self.alternatives()
            self.take()
            return group
        if members := self.take_match(CHARACTER_CLASS):
            return one_of(members[1])
        character = self.take()
        if character == "\\":
            return self.escape(self.take())
        if character == "?":
            raise ValueError("a group with flags or a look-around")
        if character in "^$":
            return Knowledge(NOTHING)
        return Knowledge(frozenset([character.lower()]) if character != "." and character.isascii() else None)

    @staticmethod
    def escape(character: str) -> Knowledge:
        if character in "bB":
            return Knowledge(NOTHING)
        if character in "dDsSwWtnr":
            return Knowledge()
        if character.isalnum():
            raise ValueError(f"the escape \\{character}")
        return Knowledge(frozenset([character]))


def without_implied(clause: Clause) -> Clause:
    """Where "bot" will do, "bingbot" adds nothing."""
    return frozenset(literal for literal in clause if not any(other in literal for other in clause - {literal}))


def required_literals(pattern: str) -> list[Clause]:
    """The clauses of `pattern`, rarest first."""
    try:
        clauses = Parser(pattern).alternatives().required()
    except ValueError:
        return []
    return sorted(dict.fromkeys(map(without_implied, clauses)), key=rarity, reverse=True)

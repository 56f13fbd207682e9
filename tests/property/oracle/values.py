"""Values are bytes, or None when missing. Numbers are fractions."""
import math
import re
from fractions import Fraction

NUMBER = re.compile(rb" *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *")


class Dropped(Exception):
    """Holds the reason for which a line is dropped."""


def value(text):
    return None if text in (None, b"", b"-", b"\\N") else text


def rounded(number, places):
    """Half away from zero."""
    size = Fraction(math.floor(abs(number) * 10**places + Fraction(1, 2)), 10**places)
    return -size if number < 0 else size


def number_or_none(text):
    return rounded(Fraction(text.decode().strip()), 9) if text is not None and NUMBER.fullmatch(text) else None


def number(text):
    if text is not None and not NUMBER.fullmatch(text):
        raise Dropped("bad_number")
    return number_or_none(text)


def integer(text):
    if text is None or not re.fullmatch(rb" *[-+]?\d+ *", text):
        raise Dropped("bad_number")
    return int(text)


def printed(cell):
    if cell is None:
        return b"-"
    if isinstance(cell, bytes):
        return cell.replace(b"\t", b"\\t").replace(b"\n", b"\\n").replace(b"\r", b"\\r")
    whole, billionths = divmod(int(abs(cell) * 10**9), 10**9)
    return f"{'-' if cell < 0 else ''}{whole}.{billionths:09}".rstrip("0").rstrip(".").encode()


def tsv(rows):
    return b"".join(b"\t".join(map(printed, row)) + b"\n" for row in rows)

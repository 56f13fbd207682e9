"""The kinds of text that a modelled server writes. Each record has an amount, and most have a number of their own."""
import re
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Kind:
    format: str
    amount: str  # the field
    layout: str
    header: bytes = b""
    trace: bytes = b""  # follows some records, and is always the same

    @property
    def has_times(self):
        return "{time" in self.layout

    def line(self, second, what, amount):
        time = datetime(2024, 3, 1) + timedelta(seconds=second)
        address = f"192.0.2.{amount % 250 + 1}"
        return self.layout.format(time=time, address=address, what=what, amount=amount).encode() + b"\n"


KINDS = [
    Kind("access", "bytes", '{address} - - [{time:%d/%b/%Y:%H:%M:%S} +0000] "GET /{what} HTTP/1.1" 200 {amount}'),
    Kind("text", "c3", "{what} took {amount} for {address}"),
    Kind("csv", "amount", "{what},{address},{amount}", b"item,client,amount\n"),
    Kind("jsonl", "amount",
         '{{"time":"{time:%Y-%m-%dT%H:%M:%SZ}","client":"{address}","item":"{what}","amount":{amount}}}'),
    Kind("app", "amount", "{time:%Y-%m-%d %H:%M:%S},000 ERROR {what} failed, amount={amount} client={address}",
         trace=b"java.io.IOException: refused\n" + b"".join(b"\tat a.B.c(B.java:%d)\n" % line for line in range(6))),
]


def numbers_in(text):
    """Those of its whole lines."""
    return {int(number) for number in re.findall(rb"job(\d+)[^\n]*\n", text)}

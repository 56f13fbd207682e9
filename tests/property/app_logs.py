"""Random logs of applications, and the envelopes around them. What each record means is known before it is written."""
import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from tests.support.ways import pieces

USUAL = {"debug": "DEBUG", "info": "INFO", "warn": "WARN", "error": "ERROR", "fatal": "FATAL"}
# The start of each program's lines, and its words for levels. t is the time, and ms its milliseconds.
LAYOUTS = {
    "log4j": ("{t:%F %T},{ms:03} {level:5} ", USUAL),
    "logback": ("{t:%F %T}.{ms:03} [worker-1] {level:5} ", USUAL),
    "kafka": ("[{t:%F %T},{ms:03}] {level} ", USUAL),
    "elasticsearch": ("[{t:%FT%T},{ms:03}][{level:5}] ", USUAL),
    "django": ("{level} {t:%F %T},{ms:03} ", USUAL | {"warn": "WARNING", "fatal": "CRITICAL"}),
    "tomcat": ("{t:%d-%b-%Y %T}.{ms:03} {level} ", {"debug": "FINE", "info": "INFO", "error": "SEVERE"}),
    "postgresql": ("{t:%F %T}.{ms:03} UTC [77] {level}:  ", {"info": "LOG", "warn": "WARNING", "fatal": "PANIC"}),
    "mysql": ("{t:%FT%T}.{ms:03}000Z 0 [{level}] ", {"info": "Note", "warn": "Warning", "error": "ERROR"}),
    "redis": ("7:M {t:%d %b %Y %T}.{ms:03} {level} ", {"debug": ".", "notice": "*", "warn": "#"}),
    "nginx": ("{t:%Y/%m/%d %T} [{level}] ", {"notice": "notice", "error": "error", "fatal": "emerg"}),
    "apache": ("[{t:%a %b %d %T}.{ms:03}000 {t:%Y}] [core:{level}] ", {"info": "info", "error": "error"}),
}
WORDS = ["cart", "paid,", 'a 7" tablet', "café", "C:\\temp", "an ERROR", "at 2023-01-02 03:04:05", "{}", "x" * 90]
TRACES = [
    ["java.lang.IllegalStateException: no", "\tat a.B.c(B.java:7)", "Caused by: a.Timeout", "\t... 3 more"],
    ["Traceback (most recent call last):", '  File "shop.py", line 7, in pay', "", "KeyError: 'price'"],
    ["", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:7 +0x1d"],
    ["  2023-01-02 03:04:05 ERROR quoted from another log"],
    ['{"order": 7}'],
]


@dataclass
class Record:
    time: datetime
    level: str
    message: str
    lines: list


def random_records(rng, layout, count):
    start, words = LAYOUTS[layout]
    time = datetime(2024, 2, 29, 23, 50, tzinfo=timezone.utc)
    for number in range(count):
        time += timedelta(seconds=rng.randint(1, 90))
        ms = rng.randrange(1000) * ("{ms" in start)
        level = rng.choice(list(words))
        message = [" ".join([f"job {number}", *rng.choices(WORDS, k=rng.randrange(4))])]
        # After a calmer record, Python's trace is a crash, and a record of its own.
        traces = [trace for trace in TRACES if level in ("warn", "error", "fatal") or "Traceback" not in trace[0]]
        message += rng.choice(traces) if rng.random() < .3 else []
        blanks = [""] * (rng.random() < .1)
        yield Record(time + timedelta(milliseconds=ms), level, "\n".join(message),
                     [start.format(t=time, ms=ms, level=words[level]) + message[0], *message[1:], *blanks])


# Not the records' own time, which must win.
STAMP = "2025-06-07T08:09:10.123456789Z"


def prefix(text):
    return lambda rng, line: [text + line]


def some_pieces(rng, line):
    return list(filter(None, pieces(rng, line, rng.choice([1] * 5 + [2, 4])))) or [""]


def docker(rng, line):
    return [json.dumps({"log": part, "stream": "stdout", "time": STAMP}, separators=(",", ":"))
            for part in some_pieces(rng, line + "\n")]


def cri(rng, line):
    *parts, last = some_pieces(rng, line)
    return [*(f"{STAMP} stderr P {part}" for part in parts), f"{STAMP} stderr F {last}"]


# From the inside out, as they come about. A stack has at most one of each row.
LAYERS = [
    {"colours": lambda rng, line: [f"\x1b[32m{line}\x1b[0m" if line else line]},
    {"timestamps": prefix(f"{STAMP} "), "syslog": prefix("Jun  7 08:09:10 gate shop[41]: "),
     "rfc5424": prefix(f"<14>1 {STAMP} gate shop 41 - - ")},
    {"docker": docker, "cri": cri},
    {"kubectl": prefix("[pod/shop-1/app] "), "compose": prefix("shop-1  | ")},
    {"grep": prefix("old/shop.log:"), "grep -n": prefix("shop.log.1:12:")},
]


def random_stack(rng):
    rows = sorted(rng.sample(range(len(LAYERS)), rng.choice([0, 1, 1, 2, 2, 3])))
    return dict(rng.choice(list(LAYERS[row].items())) for row in rows)


def written(rng, record, stack, ending):
    lines = record.lines
    for wrap in stack.values():
        lines = [wrapped for line in lines for wrapped in wrap(rng, line)]
    return "".join(line + ending for line in lines).encode()

"""Application logs whose headers are put together from random parts, some of which logmill cannot know."""
import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

# t is the time on the logger's own clock.
AMBIGUOUS_TIMES = ["{t:%d.%m.%Y %T}", "{t:%m/%d/%Y %I:%M:%S %p}"]
TIMES = ["{t:%F %T}", "{t:%F %T},123", "{t:%FT%T}.123456", "{t:%Y/%m/%d %T}", "{t:%Y.%m.%d %T}.123", "{t:%d-%b-%Y %T}",
         "{t:%d %b %Y %T}.123", "{t:%d/%b/%Y:%T}", "{t:%a %b %d %T %Y}", "{t:%b %d, %Y %I:%M:%S %p}",
         "{t:%a, %d %b %Y %T}", "{t:%Y%m%dT%H%M%S}", "{t:%F_%T}", *AMBIGUOUS_TIMES]
UNKNOWN_TIMES = ["{t:%Y-%j %T}", "{t:%G-W%V-%uT%T}", "{t:%d} marzec {t:%Y %T}", "{t:%Hh%Mm%Ss}",
                 "{t:%Y~%m~%d~%H~%M~%S}"]
# What follows the clock, and its offset in minutes during March 2024.
ZONES = [("", 0), ("", 0), ("", 0), ("Z", 0), (" UTC", 0), (" +03", 180), ("+05:30", 330), (" -0800", -480),
         (" GMT+2", 120), (" Asia/Manila", 480), (" CET", 60), (" JST", 540)]
UNKNOWN_ZONES = [(" CST", 480), (" IST", 330), (" MEZ", 60), (" Europe/Atlantis", 37)]
# Each has the words for debug, info, warn and error.
SPELLINGS = [["DEBUG", "INFO", "WARN", "ERROR"], ["DEBUG", "INFO ", "WARN ", "ERROR"], ["DBG", "INF", "WRN", "ERR"],
             ["[debug]", "[info]", "[warning]", "[error]"], ["[D]", "[I]", "[W]", "[E]"],
             ["FINE", "INFO", "WARNING", "SEVERE"], ["<Debug>", "<Info>", "<Warning>", "<Error>"],
             ["[Debug]", "[Information]", "[Warning]", "[Error]"], ["DEBUG:", "INFO:", "WARNING:", "ERROR:"]]
UNKNOWN_SPELLINGS = [["FEIN", "INFORMATION", "WARNUNG", "SCHWERWIEGEND"], ["[debug]", "[info]", "[aviso]", "[erro]"],
                     ["调试", "信息", "警告", "严重"], ["DEBUG", "INFO", "CAUTION", "FAILURE"]]
LEVELS = ["debug", "info", "warn", "error"]
THREADS = ["[main]", "[pool-2-thread-17]", "[7731]", "[error-reporter]", "(worker 3)"]
LOGGERS = ["c.e.shop.Cart", "shop.db", "cart.py:17", "ErrorHandler"]
MESSAGES = ["order 17 was paid", "retrying after an ERROR in the bank", "took 12 ms", "error count is 0",
            "due at 2023-01-02 03:04:05", "user=ann ms=7", "Connection to db:5432 closed"]
TRACES = [["java.lang.IllegalStateException: no", "\tat a.B.c(B.java:7)", "Caused by: a.Timeout", "\t... 3 more"],
          ["  2023-01-02 03:04:05 ERROR quoted from another log"], ["SELECT id", "FROM carts", "WHERE level = 'ERROR'"],
          ["", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:7 +0x1d"]]


@dataclass
class Record:
    time: datetime
    level: str
    lines: list


class TextLogger:
    def __init__(self, rng, unknown):
        """`unknown` names the part that logmill cannot know, or is None."""
        self.time = rng.choice(UNKNOWN_TIMES if unknown == "time" else TIMES)
        self.zone, self.offset = rng.choice(UNKNOWN_ZONES if unknown == "zone" else ZONES)
        if self.time.endswith(("%Y}", "%p}")) and not self.zone.startswith(" "):
            self.zone, self.offset = "", 0
        self.words = dict(zip(LEVELS, rng.choice(UNKNOWN_SPELLINGS if unknown == "level" else SPELLINGS)))
        stamp = rng.choice(["{time}", "{time}", "[{time}]"])
        others = rng.sample([rng.choice(THREADS), rng.choice(LOGGERS)], rng.randrange(3))
        fields = rng.sample(["{level}", *others], len(others) + 1)
        fields.insert(rng.choice([0, 0, 0, 1]), stamp)
        self.layout = rng.choice([" ", " ", " ", " | ", " - ", "\t"]).join([*fields, "{message}"])

    def __repr__(self):
        return repr(self.layout.format(time=self.time + self.zone, level="/".join(self.words.values()), message="..."))

    def lines(self, rng, time, level):
        stamp = self.time.format(t=time + timedelta(minutes=self.offset)) + self.zone
        first = self.layout.format(time=stamp, level=self.words[level], message=rng.choice(MESSAGES))
        return [first, *(rng.choice(TRACES) if rng.random() < .15 else [])]


class StructuredLogger:
    def __init__(self, rng):
        self.is_json = rng.random() < .5

    def __repr__(self):
        return "JSON" if self.is_json else "logfmt"

    def lines(self, rng, time, level):
        fields = {"ts": f"{time:%FT%TZ}", "level": level, "msg": rng.choice(MESSAGES)}
        return [json.dumps(fields) if self.is_json else " ".join(f'{key}="{text}"' for key, text in fields.items())]


class RandomLog:
    """It has one logger, or a second whose lines are mixed with the first's or come only after many of them."""

    def __init__(self, rng, unknown):
        loggers = [TextLogger(rng, unknown)]
        if rng.random() < .6:
            other = StructuredLogger(rng) if rng.random() < .3 else TextLogger(rng, None)
            loggers = rng.sample([*loggers, other], 2)
        # The order of day and month is settled once for a file, by its first lines.
        loggers[1:] = [logger for logger in loggers[1:] if getattr(logger, "time", "") not in AMBIGUOUS_TIMES]
        self.name = " and ".join(map(repr, loggers))
        alone = rng.choice([0, 0, 300])
        time = datetime(2024, 3, 14, 10, tzinfo=timezone.utc)
        self.records = []
        for number in range(alone + 40):
            time += timedelta(seconds=rng.randint(1, 200))
            logger, level = loggers[0] if number < alone else rng.choice(loggers), rng.choice(LEVELS)
            self.records.append(Record(time, level, logger.lines(rng, time, level)))


def text_of(records):
    return "".join(line + "\n" for record in records for line in record.lines).encode()

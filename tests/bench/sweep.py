"""Every kind of log, crossed with every common use of its fields."""
import os
from dataclasses import dataclass, field

COMBINED = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" ' \
           '"$http_user_agent"'


@dataclass
class SweptLog:
    kind: str  # as genlogs names it
    key: str  # a field with few values
    number: str
    text: str
    has_levels: bool = False
    has_pairs: bool = False  # its messages hold NAME=value
    options: list[str] = field(default_factory=list)

    def uses(self) -> dict[str, list[str] | None]:
        """Gives the arguments for each use, or None if the log has nothing for it. The first is a plain count."""
        count = ["query", "--by", self.key]
        return {
            "a key": count,
            "a sum": [*count, "--agg", f"sum({self.number})"],
            "`--every`": ["query", "--every", "1m"],
            "`--since`": [*count, "--since", "2000-01-01", "--no-index"],
            "`level`": [*count, "--where", "level>=warn"] if self.has_levels else None,
            "`message`": ["query", "--agg", "max(len(message))"] if self.has_levels else None,
            "a pair": ["query", "--agg", "count(gxp?)"] if self.has_pairs else None,
            "a function": ["query", "--by", f"len(lower({self.text}))"],
            "`--extract`": ["query", "--extract", r"[=/](?P<digit>\d)", "--by", "digit"],
            "`clean`": ["clean", "--fields", f"{self.key},{self.text}", "-o", os.devnull, "--counters", "/dev/stdout"],
        }


SWEPT_LOGS = {
    "access": SweptLog("access", "status", "bytes", "path"),
    "`--log-format`": SweptLog("access", "status", "bytes", "path", options=["--log-format", COMBINED]),
    "uniform JSON": SweptLog("jsonl", "status", "duration", "path"),
    "varied JSON": SweptLog("events", "service", "ms", "msg", has_levels=True),
    "logfmt": SweptLog("logfmt", "status", "bytes", "url"),
    "CSV": SweptLog("csv", "status", "bytes", "url"),
    "TSV": SweptLog("track", "c24", "c25", "c2"),
    "app": SweptLog("app", "level", "gxp?", "message", has_levels=True, has_pairs=True),
    "syslog": SweptLog("syslog", "host", "pid", "message", has_levels=True, has_pairs=True),
    "Docker": SweptLog("docker", "status", "bytes", "path"),
    "CRI with JSON": SweptLog("cri", "service", "ms", "msg", has_levels=True),
}

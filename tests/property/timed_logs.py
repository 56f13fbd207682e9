"""Writes logs of several formats that are nearly in time order, with the faults that real ones have."""
import json
from datetime import datetime, timedelta, timezone

START = datetime(2024, 3, 1, tzinfo=timezone.utc)
USERS = ["ann", "bob", "cy-77", "Dee", "007", "7", "7.0"]
JUNK = ["junk", "", "   ", "user=ann", "{\"user\":\"bob\"", "\x00\x00junk after a crash", "a,b"]


class Log:
    """Each kind has the fields `user`, `size` and `ip`, or says in `options` how to get them."""
    header = ""
    options = ()

    def __init__(self, rng):
        self.rng, self.seconds = rng, 0
        self.fault_rate = rng.choice([0, 0, .01, .2])

    def lines(self, count):
        return "".join(self.line() + "\n" for _ in range(count)).encode()

    def line(self):
        rng = self.rng
        self.seconds += rng.randrange(60)
        time = START + timedelta(seconds=self.seconds)
        user = rng.choice([*USERS, f"u{self.seconds}", f"u{self.seconds}"])
        size, ip = str(rng.randrange(2000)), rng.choice(["", "", "::ffff:"]) + f"192.0.2.{self.seconds // 3000}"
        fault = rng.choice(["junk", "early", "late", "time", "size", "user"]) if rng.random() < self.fault_rate else ""
        if fault == "junk":
            return rng.choice(JUNK)
        if fault in ("early", "late"):
            time = START + timedelta(seconds=rng.randrange(self.seconds + 1) + (fault == "late") * self.seconds)
        text = self.record(time, "-" if fault == "user" else user, "x" if fault == "size" else size, ip)
        return text.replace(f"{time:%H:%M:}", "25:61:") if fault == "time" else text

    def record(self, time, user, size, ip):
        raise NotImplementedError


class Access(Log):
    options = ("--set", "size=bytes")

    def record(self, time, user, size, ip):
        return f'{ip} - {user} [{time:%d/%b/%Y:%H:%M:%S} +0000] "GET /{size} HTTP/1.1" 200 {size} "-" "curl/8"'


class Json(Log):
    def record(self, time, user, size, ip):
        rare = {"rare": 1} if self.seconds % 997 == 0 else {}
        return json.dumps({"time": f"{time:%Y-%m-%dT%H:%M:%S}", "user": user, "size": size, "ip": ip} | rare)


class App(Log):
    def record(self, time, user, size, ip):
        trace = "\njava.io.IOException: closed\n\tat a.B.c(B.java:1)" * (self.rng.random() < .2)
        return f"{time:%Y-%m-%d %H:%M:%S},000 INFO done user={user} size={size} ip={ip}{trace}"


class Syslog(Log):
    """Its times have no year."""

    def record(self, time, user, size, ip):
        return f"{time:%b %e %H:%M:%S} web app[1]: user={user} size={size} ip={ip}"


class Csv(Log):
    header = "time,user,note,size,ip\n"

    def record(self, time, user, size, ip):
        note = self.rng.choice(["plain", '"a, b"', '"two\nlines"'])
        is_short = self.rng.random() < self.fault_rate / 4
        return f"{time:%Y-%m-%d %H:%M:%S},{user},{note}" + ("" if is_short else f",{size},{ip}")


class Cri(Json):
    """Some of its messages come in pieces."""

    def record(self, time, user, size, ip):
        text, stamp = super().record(time, user, size, ip), f"{time:%Y-%m-%dT%H:%M:%S}Z stdout"
        cut = self.rng.randrange(1, len(text)) if self.rng.random() < .2 else 0
        return (f"{stamp} P {text[:cut]}\n" if cut else "") + f"{stamp} F {text[cut:]}"


class W3c(Log):
    header = "#Version: 1.0\n#Fields: date time c-ip cs-username sc-bytes\n"
    options = ("--set", "size=bytes")

    def record(self, time, user, size, ip):
        return self.header * (self.rng.random() < .01) + f"{time:%Y-%m-%d %H:%M:%S} {ip} {user} {size}"


KINDS = [Access, Json, App, Syslog, Csv, Cri, W3c]

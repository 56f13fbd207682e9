"""The samples that are not web logs. Each function gives the lines of one file."""
import json
import random
from datetime import datetime, timedelta

PROVINCES = {1: "北京", 2: "上海", 3: "广东", 4: "浙江", 5: "江苏", 6: "四川", 7: "Hubei", 8: "Shandong", 9: "Fujian",
             10: "Inner Mongolia", 11: "黑龙江", 12: "Yunnan"}


def times(rng, count, longest_gap):
    time = datetime(2024, 3, 4, 9)
    for _ in range(count):
        time += timedelta(seconds=rng.randrange(longest_gap))
        yield time


def skewed(rng, values):
    return rng.choices(values, [1 / rank for rank in range(1, len(values) + 1)])[0]


def flow():
    rng = random.Random(3)
    sites = [f"{name}.example" for name in "video search news shop maps mail music games weather bank".split()]
    for number, time in enumerate(times(rng, 240, 40), 1):
        site = "" if number % 53 == 0 else skewed(rng, sites)
        cells = [f"{time:%Y-%m-%d %H:%M:%S}", f"sub{rng.randrange(40):04}", f"cell-{rng.randrange(1, 7)}",
                 f"198.51.100.{rng.randrange(2, 60)}", rng.randrange(32768, 61000),
                 f"203.0.113.{rng.randrange(2, 30)}", 443, "tcp", rng.randrange(3, 40), rng.randrange(4, 900),
                 rng.randrange(300, 9000), rng.randrange(900, 1200000), site,
                 skewed(rng, ["/", "/feed", "/watch", "/login", "/cart"]), skewed(rng, ["200", "304", ""])]
        yield "\t".join(map(str, cells[:7] if number in (61, 187) else cells))


def track():
    rng = random.Random(4)
    urls = ["/", "/category/tea", "/item/1042", "/cart", "/item/2210", "/search?q=oolong", "/checkout"]
    for number, time in enumerate(times(rng, 300, 30), 1):
        visitor = rng.randrange(70)
        cells = [""] * 36
        for column, value in {
                1: 240304000000 + number, 2: "https://shop.example" + skewed(rng, urls),
                3: skewed(rng, ["https://shop.example/", "https://search.example/", ""]), 5: 3,
                6: f"G{visitor * 2654435761 % 2**32:08X}", 11: f"S{visitor:03}{time:%H}",
                14: f"203.0.113.{visitor + 2}", 18: f"{time:%Y-%m-%d %H:%M:%S}",
                24: skewed(random.Random(visitor), [3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12]), 25: visitor % 9 + 1,
                30: ["Chrome", "Safari", "Firefox"][visitor % 3], 31: ["Android", "iOS", "Windows"][visitor % 3],
        }.items():
            cells[column - 1] = str(value)
        if number in (40, 222):
            cells[1] = ""
        if number in (77, 150, 281):
            cells[23] = "null"
        yield "\t".join(cells[:28] if number in (19, 260) else cells)


def provinces():
    return [f"{number}\t{name}" for number, name in PROVINCES.items()]


def scores():
    rng = random.Random(5)
    rows = [f"student{n:02}\t{subject}\t{rng.randrange(48, 100)}"
            for n in range(1, 7) for subject in ("maths", "physics", "history", "music")]
    rng.shuffle(rows)
    return ["student\tsubject\tscore"] + rows[:15] + ["student04\tart\tabsent"] + rows[15:]


def auth():
    rng = random.Random(6)
    guessers = ["203.0.113.222", "198.51.100.77", "203.0.113.19", "2001:db8:bad::1", "198.51.100.140"]
    for number, time in enumerate(times(rng, 150, 900), 1):
        start, port, kind = f"{time:%b %e %H:%M:%S} web1", rng.randrange(32768, 61000), rng.random()
        pid = 2100 + number * 7
        if number == 88:
            yield "eauth]"
        if kind < .6:
            user = skewed(rng, ["root", "invalid user admin", "invalid user test", "invalid user oracle", "deploy"])
            yield f"{start} sshd[{pid}]: Failed password for {user} from {skewed(rng, guessers)} port {port} ssh2"
        elif kind < .75:
            yield f"{start} sshd[{pid}]: Connection closed by {skewed(rng, guessers)} port {port} [preauth]"
        elif kind < .87:
            yield f"{start} sshd[{pid}]: Accepted publickey for deploy from 192.0.2.5 port {port} ssh2"
        else:
            yield f"{start} CRON[{pid}]: pam_unix(cron:session): session opened for user root(uid=0) by (uid=0)"


def job_events():
    rng = random.Random(7)
    for time in times(rng, 30, 300):
        failed = rng.random() < .2
        yield {"time": f"{time:%Y-%m-%dT%H:%M:%S}Z", "level": "error" if failed else "info",
               "job": skewed(rng, ["thumbnail", "email", "export"]), "ms": rng.randrange(5, 2000),
               "msg": 'gave up, "disk full"' if failed else "job done"}


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def jobs_jsonl():
    return [json.dumps({"time": e["time"], "level": e["level"], "job": e["job"], "ms": e["ms"], "msg": e["msg"],
                        "worker": {"id": e["ms"] % 3}}) for e in job_events()] + ['{"time": "2024-03-04T10:2']


def jobs_logfmt():
    return [" ".join(f"{k}={json.dumps(v) if k == 'msg' else v}" for k, v in e.items()) for e in job_events()]


def jobs_ltsv():
    return ["\t".join(f"{k}:{v}" for k, v in e.items()) for e in job_events()]


def jobs_csv():
    return ["time,level,job,ms,msg"] + [",".join(quoted(v) if "," in str(v) else str(v) for v in e.values())
                                        for e in job_events()]


def jobs_hive():
    return ["\x01".join(map(str, (e | {"msg": e["msg"] if e["level"] == "error" else "\\N"}).values()))
            for e in job_events()]


def jobs_space():
    return [f"{e['time']} {e['level']:5} {e['job']:9} {e['ms']:4}" for e in job_events()]


def jobs_rfc5424():
    return [f"<{11 if e['level'] == 'error' else 14}>1 {e['time']} worker1 {e['job']} 4120 - - {e['msg']}"
            for e in job_events()]

"""Twenty minutes of a shop behind nginx. At 14:10 one of its three servers is restarted without a setting.

Each request has an ID in nginx's log, in the application's errors, and in the log of the service that checks sessions.
"""
import json
import random
from datetime import datetime, timedelta, timezone

from .traffic import BROWSERS

START = datetime(2024, 3, 12, 14, 0, tzinfo=timezone.utc)
RESTART = START + timedelta(minutes=10)
SERVERS = {"shop-1": "10.0.0.11:8080", "shop-2": "10.0.0.12:8080", "shop-3": "10.0.0.13:8080"}
PATHS = {"/": 3, "/products/{id}": 6, "/cart": 3, "/search": 2}
USERS = ["ann", "bilal", "chen", "dora", "emeka", "freya", "goran"]
TRACE = ["java.lang.IllegalStateException: tax.rates.url is not set",
         "\tat example.shop.TaxRates.load(TaxRates.java:31)",
         "\tat example.shop.Prices.gross(Prices.java:58)"]


def weighted(rng, weights):
    return rng.choices(list(weights), list(weights.values()))[0]


def logged(server, time, level, logger, text, below=()):
    """As `docker compose logs` prints it."""
    first = f"{time:%Y-%m-%d %H:%M:%S},{time.microsecond // 1000:03} {level:5} {logger} - {text}"
    return [f"{server}  | {line}" for line in (first, *below)]


def logs():
    """The lines of the access log, those of the application's, and those of the session service's."""
    rng, ids = random.Random(12), random.Random(13)
    times = sorted([START + timedelta(seconds=rng.uniform(0, 1200)) for _ in range(500)] + [RESTART])
    requests, messages, sessions = [], [], []
    for time in times:
        if time == RESTART:
            messages += logged("shop-3", time, "INFO", "Server", "started version 4.2.0 in 3120 ms")
            continue
        server, product, user = rng.choice(list(SERVERS)), rng.randrange(100, 900), rng.choice(USERS)
        path, milliseconds = weighted(rng, PATHS).format(id=product), int(rng.lognormvariate(3.5, .6))
        fails = time > RESTART and server == "shop-3" and path not in ("/", "/search")
        request = f"{ids.randrange(1, 10)}{ids.getrandbits(28):07x}"
        checked = (time - timedelta(milliseconds=4)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        sessions.append(json.dumps({"time": checked, "level": "info", "msg": "session is valid", "id": request,
                                    "user": user}, separators=(",", ":")))
        requests.append(json.dumps({
            "time_iso8601": time.isoformat(timespec="seconds"), "remote_addr": f"198.51.100.{rng.randrange(1, 250)}",
            "request": f"GET {path} HTTP/2.0", "status": 500 if fails else 200,
            "body_bytes_sent": 177 if fails else rng.randrange(4000, 30000), "request_time": milliseconds / 1000,
            "request_id": request, "upstream_addr": SERVERS[server],
            "http_user_agent": weighted(rng, BROWSERS)}, separators=(",", ":")))
        if fails:
            text = f"could not price product {product} id={request}"
            messages += logged(server, time, "ERROR", "Prices", text, TRACE)
        elif path == "/cart":
            messages += logged(server, time, "INFO", "Cart", f"opened for {user} with {rng.randint(1, 5)} items")
        elif milliseconds > 90:
            messages += logged(server, time, "WARN", "Pool", f"waited {milliseconds - 20} ms for a connection")
        else:
            messages += logged(server, time, "INFO", "Pages", f"served {path} in {milliseconds} ms")
    return requests, messages, sessions

"""Seeded logs in which some records differ for a known reason, or for none."""
import itertools
import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from tests.support.samples.traffic import BROWSERS

START = datetime(2024, 3, 1, 14, 0, tzinfo=timezone.utc)
ROUTES = ["/", "/cart", "/search", "/products/{}", "/users/{}/orders", "/api/stock/{}", "/about", "/login"]
UPSTREAMS = [f"10.0.0.{number}:8080" for number in range(1, 7)]
HOSTS = ["alder", "birch", "cedar", "elm", "fir", "hazel"]
NETWORKS = [f"198.18.{number}" for number in range(12)]
MESSAGES = ["served order {} in {} ms", "cache miss for key k{} after {} tries", "user u{} signed in from 192.0.2.{}",
            "flushed {} rows to segment {}", "queue has {} jobs and {} workers"]
NEW_MESSAGES = ["retrying payment {} for the {}th time", "lost the lock on shard {} after {} s"]


@dataclass
class Planted:
    lines: list
    when: str
    cause: tuple  # the field and the value that should come first, if any


def skewed(rng, values):
    return rng.choices(values, [1 / (place + 2) for place in range(len(values))])[0]


def times(rng):
    count = rng.randint(1500, 3000)
    return [START + timedelta(seconds=1200 * number / count) for number in range(count)]


def web_log(rng, kind):
    """The cause fails from two to six times in ten, and all else up to three times in a hundred."""
    route, upstream, network = rng.choice(ROUTES[3:6]), rng.choice(UPSTREAMS), rng.choice(NETWORKS)
    often, seldom, lines = rng.uniform(.2, .6), rng.uniform(0, .03), []
    for time in times(rng):
        own_route, own_network, agent = skewed(rng, ROUTES), skewed(rng, NETWORKS), skewed(rng, list(BROWSERS))
        own_upstream = rng.choice(UPSTREAMS)
        is_hit = {"upstream": own_upstream == upstream, "route": own_route == route, "subnet": own_network == network,
                  "browser": "Firefox" in agent}[kind]
        status = rng.choice([500, 502]) if rng.random() < (often if is_hit else seldom) else 200
        lines.append(json.dumps({
            "time_iso8601": time.isoformat(), "remote_addr": f"{own_network}.{rng.randrange(256)}",
            "request": f"{skewed(rng, ['GET', 'POST'])} {own_route.format(rng.randrange(400))} HTTP/1.1",
            "status": status, "upstream_status": str(status), "upstream_addr": own_upstream, "http_user_agent": agent,
            "body_bytes_sent": 157 if status > 200 else rng.randrange(9000),
            "request_time": rng.randrange(900) / 1000}))
    cause = {"upstream": ("upstream_addr", upstream), "route": ("route", route.format(":id")),
             "subnet": ("net(ip,24,64)", f"{network}.0/24"), "browser": ("browser", "Firefox")}[kind]
    return Planted(lines, "status=5xx", cause)


def message(rng, template):
    return template.format(rng.randrange(10**5), rng.randrange(200))


def new_message(rng):
    new, often, level = rng.choice(NEW_MESSAGES), rng.uniform(.03, .1), rng.choice(["INFO", "WARN", "ERROR"])
    lines = []
    for time in times(rng):
        is_new = time >= START + timedelta(minutes=10) and rng.random() < often
        text = message(rng, new if is_new else skewed(rng, MESSAGES))
        logged_level = level if is_new else skewed(rng, ["INFO", "DEBUG", "WARN"])
        lines.append(f"{time:%Y-%m-%d %H:%M:%S},000 {logged_level} {text}")
    pattern = new.replace("{}th", "{}").removesuffix(" s").format("<*>", "<*>")
    return Planted(lines, "time>=2024-03-01T14:10", ("pattern", pattern))


def slow_host(rng):
    slow, factor, lines = rng.choice(HOSTS), rng.uniform(3, 10), []
    for time in times(rng):
        host = rng.choice(HOSTS)
        milliseconds = int(rng.lognormvariate(5, .8) * (factor if host == slow else 1))
        lines.append(f'ts={time.isoformat()} level=info host={host} user=u{rng.randrange(500)} ms={milliseconds} '
                     f'msg="{message(rng, skewed(rng, MESSAGES))}"')
    return Planted(lines, "ms>1000", ("host", slow))


def with_cause(rng, number):
    kinds = ["upstream", "route", "subnet", "browser", new_message, slow_host]
    kind = kinds[number % len(kinds)]
    return kind(rng) if callable(kind) else web_log(rng, kind)


def without_cause(rng):
    """Its fields have from two values to nearly one for each record, and the matching part is from tiny to most."""
    sizes = [2, 10, 100, 1000, 100_000]
    weights = [list(itertools.accumulate(1 / (place + 1) for place in range(size))) for size in sizes[:-1]]
    count = rng.choice([200, 2000, 6000])
    lines = []
    for number in range(count):
        record = {f"even{size}": rng.randrange(size) for size in sizes}
        record |= {f"skewed{len(each)}": rng.choices(range(len(each)), cum_weights=each)[0] for each in weights}
        lines.append(json.dumps(record | {"id": number, "msg": message(rng, skewed(rng, MESSAGES))}))
    return Planted(lines, f"id<{int(count * rng.choice([.01, .1, .5, .5, .9]))}", ())

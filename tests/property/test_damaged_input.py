"""Where damage leaves the reading of a line open, the reading is still always the same one."""
import json

from tests.support.binary import SAMPLES, BinaryTest
from tests.support.ways import assert_any_way_gives

from . import messy_lines

ANY_BYTES = messy_lines.TELLING_BYTES + b"{}=#|\0\1\r\n"
WEB_FORMATS = {"common.log": "access", "vhost.log": "access", "nginx_json.log": "jsonl"} | {
    f"{name}.log": name for name in ("w3c", "cloudfront", "alb", "s3", "haproxy", "caddy", "traefik", "docker", "cri")}
WEB_QUERY = ["--every", "1h", "-g", "ip,method,route,status", "-a", "count,sum(bytes),distinct(url)"]
OTHER_FORMATS = {
    "jobs.jsonl": ["--format", "jsonl", "-g", "job,worker.id,msg", "-a", "sum(ms)"],
    "jobs.logfmt": ["--format", "logfmt", "-g", "job,msg", "-a", "sum(ms)"],
    "jobs.ltsv": ["--format", "ltsv", "-g", "job,msg", "-a", "sum(ms)"],
    "jobs.csv": ["--format", "csv", "-g", "job,msg", "-a", "sum(ms)"],
    "jobs.hive": ["--format", "hive", "-g", "3,5", "-a", "sum(4)"],
    "jobs.space": ["--format", "space", "-g", "3", "-a", "sum(4)"],
    "jobs.rfc5424": ["--format", "syslog", "--every", "1h", "-g", "app,pid,message"],
}


def damaged_sample(rng, name):
    lines = (SAMPLES / "formats" / name).read_bytes().splitlines()
    return b"\n".join(lines[:10] + messy_lines.with_damage(rng, lines[10:] * 3, ANY_BYTES)) + b"\n"


class DamagedInput(BinaryTest):
    def assert_one_reading(self, rng, options, content):
        plain = self.answer("query", *options, "-j", 1, self.write("plain", content), env={"LOGMILL_SIMD": "scalar"})
        self.assertGreater(plain.counters["used"], 0)
        assert_any_way_gives(self, rng, ["query", *options], content, plain, ways=2)
        return plain

    def test_every_format(self):
        samples = OTHER_FORMATS | {name: ["--format", kind, *WEB_QUERY] for name, kind in WEB_FORMATS.items()}
        for name, options in samples.items():
            with self.subTest(name):
                self.for_seeds(3, lambda rng: self.assert_one_reading(rng, options, damaged_sample(rng, name)))

    def test_messy_access_lines(self):
        def one_round(rng):
            lines = messy_lines.with_damage(rng, [messy_lines.access_line(rng) for _ in range(300)], ANY_BYTES)
            self.assert_one_reading(rng, ["-g", "host,ip,user,method,url,status,bytes,referer,ua"], b"\n".join(lines))
        self.for_seeds(15, one_round)

    def test_malformed_does_not_depend_on_the_query(self):
        def one_round(rng):
            for name, kind in WEB_FORMATS.items():
                self.write(name, damaged_sample(rng, name))
                answers = [self.answer("query", "--format", kind, *options, name)
                           for options in ([], ["-g", "ip"], ["-w", "status=404"], WEB_QUERY)]
                self.assertEqual(len({each.counters["dropped"].get("malformed") for each in answers}), 1, name)
        self.for_seeds(2, one_round)

    def test_json_output_is_valid_for_any_bytes(self):
        def one_round(rng):
            alphabet = b'\1\x1b"\\a\x7f\x80\xa0\xbf\xc2\xe0\xed\xf0\xf4\xff'
            words = {b"w" + bytes(rng.choices(alphabet, k=rng.randrange(6))) for _ in range(300)}
            rows = json.loads(self.output("wordcount", "-O", "json", stdin=b" ".join(sorted(words))).decode())
            self.assertEqual([row["word"].lower() for row in rows],
                             [word.decode(errors="backslashreplace").lower() for word in sorted(words)])
        self.for_seeds(5, one_round)

import re
import signal

from .harness import ServerTest

CONFIG = """global
  log stdout {prefix} local0 info info
defaults
  mode http
  timeout client 30s
frontend web
  bind 127.0.0.1:@PORT@
  log global
  {settings}
  http-request return status 200 content-type text/plain string hello if {{ path / }}
  http-request return status 503 content-type text/plain string broken if {{ path /broken }}
  http-request return status 404 content-type text/plain string missing
"""
CAPTURES = "option httplog\n  capture request header Host len 40\n  capture request header User-Agent len 40"


class Haproxy(ServerTest):
    def check(self, prefix, settings, has):
        self.serve("haproxy", ["-db", "-f", "server.conf"], CONFIG.format(prefix=prefix, settings=settings),
                   signal.SIGUSR1)
        # It says in the same stream that it has stopped.
        self.write("requests.log", re.sub(rb".*Proxy \S+ stopped.*\n", b"", self.read("stdout.log")))
        self.assert_log_matches(["requests.log"], self.logged_size, has)

    def logged_size(self, exchange):
        """HAProxy counts a reply as it holds it, not as it sends it, so the size is taken from the text."""
        request = re.escape(f'"{exchange.method} {exchange.url} HTTP/1.1"')
        line = re.search(f".*{request}.*", self.read("requests.log").decode())[0]
        return int(re.search(rf' {exchange.status} (\d+) (- -|"")', line)[1])

    def test_bare(self):
        self.check("format raw", "option httplog", ["duration"])

    def test_syslog_prefix_and_captured_headers(self):
        self.check("format rfc3164", CAPTURES, ["duration"])

    def test_rfc5424_prefix(self):
        self.check("format rfc5424", "option httplog", ["duration"])

    def test_common_log_format(self):
        # In this format the status comes last, so HAProxy must not cut long lines.
        self.check("len 8192 format raw", "option httplog clf", [])

import signal

from .harness import ServerTest, body_size

CONFIG = """{{
  admin off
  auto_https off
}}
http://:@PORT@ {{
  bind 127.0.0.1
  log {{
    output file @FOLDER@/access.log
    {settings}
  }}
  respond / "hello" 200
  respond /broken "broken" 503
  respond "missing" 404
}}
"""


def size_before_head_drops_the_body(exchange):
    return len("hello") if exchange.method == "HEAD" else body_size(exchange)


class Caddy(ServerTest):
    def check(self, settings):
        own_folders = {name: str(self.folder) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")}
        self.serve("caddy", ["run", "--adapter", "caddyfile", "--config", "server.conf"],
                   CONFIG.format(settings=settings), signal.SIGTERM, own_folders)
        self.assert_log_matches(["access.log"], size_before_head_drops_the_body, ["host", "referer", "ua", "duration"])

    def test_default(self):
        self.check("")

    def test_iso_times(self):
        self.check("format json {\n time_format iso8601\n }")

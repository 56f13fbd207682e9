import os
import signal

from .harness import ServerTest, body_size, whole_size

CUSTOM = r'LogFormat "%{%Y-%m-%d %H:%M:%S %z}t %a %V %m \"%U%q\" %>s %B %D \"%{User-Agent}i\"" custom'
CONFIG = "".join(f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n"
                 for name in ("mpm_prefork", "authz_core", "alias")) + rf"""
{"User nobody" if os.geteuid() == 0 else ""}
{"Group nogroup" if os.geteuid() == 0 else ""}
ServerName www.birds.example
Listen 127.0.0.1:@PORT@
PidFile apache.pid
DefaultRuntimeDir @FOLDER@
ErrorLog error.log
DocumentRoot @FOLDER@
AliasMatch ^/$ @FOLDER@/index.html
Redirect 503 /broken
CustomLog common.log "%h %l %u %t \"%r\" %>s %b"
CustomLog combined.log "%h %l %u %t \"%r\" %>s %O \"%{{Referer}}i\" \"%{{User-Agent}}i\""
CustomLog vhost.log "%v:%p %h %l %u %t \"%r\" %>s %O \"%{{Referer}}i\" \"%{{User-Agent}}i\""
{CUSTOM}
CustomLog custom.log custom
"""


class Apache(ServerTest):
    def test_logs(self):
        (self.folder / self.write("index.html", b"hello")).chmod(0o644)
        # With -X one process serves each request in turn, so every line is written before it stops.
        self.serve("apache2", ["-X", "-d", self.folder, "-f", "server.conf"], CONFIG, signal.SIGTERM)
        for log, size, has in (
                (["common.log"], body_size, []),
                (["combined.log"], whole_size, ["referer", "ua"]),
                (["vhost.log"], whole_size, ["host", "referer", "ua"]),
                (["custom.log", "--log-format", CUSTOM], body_size, ["host", "ua", "duration"])):
            with self.subTest(log[0]):
                self.assert_log_matches(log, size, has)

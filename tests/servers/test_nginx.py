import signal

from .harness import ServerTest, body_size, whole_size

CUSTOM = """log_format custom '$time_iso8601|$remote_addr|$host "$request" '
                  '$status $bytes_sent rt=$request_time urt=$upstream_response_time "$http_user_agent"';"""
ESCAPED = """log_format escaped escape=json '$remote_addr - $remote_user [$time_local] "$request" $status '
                  '$body_bytes_sent "$http_referer" "$http_user_agent"';"""
JSON = """log_format as_json escape=json '{"time_iso8601":"$time_iso8601","remote_addr":"$remote_addr",'
    '"request":"$request","status":$status,"body_bytes_sent":$body_bytes_sent,"request_time":$request_time,'
    '"host":"$host","http_referer":"$http_referer","http_user_agent":"$http_user_agent"}';"""
CONFIG = f"""daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  {" ".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))}
  {CUSTOM}
  {ESCAPED}
  {JSON}
  access_log combined.log;
  access_log custom.log custom;
  access_log escaped.log escaped;
  access_log json.log as_json;
  server {{
    listen 127.0.0.1:@PORT@;
    location = / {{ return 200 "hello"; }}
    location = /broken {{ return 503; }}
    location / {{ return 404; }}
  }}
}}
"""


class Nginx(ServerTest):
    def test_logs(self):
        self.serve("nginx", ["-p", self.folder, "-c", "server.conf", "-e", "stderr"], CONFIG, signal.SIGQUIT)
        for log, size, has in (
                (["combined.log"], body_size, ["referer", "ua"]),
                (["custom.log", "--log-format", CUSTOM], whole_size, ["host", "ua", "duration"]),
                (["escaped.log"], body_size, ["referer", "ua"]),
                (["escaped.log", "--log-format", ESCAPED], body_size, ["referer", "ua"]),
                (["json.log"], body_size, ["host", "referer", "ua", "duration"])):
            with self.subTest(log[:2]):
                self.assert_log_matches(log, size, has)

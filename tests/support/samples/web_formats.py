"""One request, as each web server or proxy logs it."""
import json
from datetime import timedelta

W3C_HEADER = """#Software: Microsoft Internet Information Services 10.0
#Version: 1.0
#Date: 2024-03-04 00:00:00
#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) \
cs-host sc-status sc-substatus sc-win32-status sc-bytes time-taken"""
CLOUDFRONT_HEADER = """#Version: 1.0
#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) \
cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes \
time-taken"""


def compact(record):
    return json.dumps(record, separators=(",", ":"))


def milliseconds(r):
    return round(r.seconds * 1000)


def stem_and_query(r):
    stem, _, query = r.url.partition("?")
    return stem, query or "-"


def request_id(r):
    return f"{int(r.time.timestamp()) * 2654435761 + r.size:016X}"


def common(r):
    return f'{r.ip} - - [{r.time:%d/%b/%Y:%H:%M:%S %z}] "{r.line}" {r.status} {r.size or "-"}'


def combined(r):
    return f'{common(r)} "{r.referer}" "{r.agent}"'


def vhost(r):
    return f"{r.host}:443 {combined(r)}"


def timed(r):
    return (f'{r.ip} - - [{r.time:%d/%b/%Y:%H:%M:%S %z}] "{r.line}" {r.status} {r.size} "{r.referer}" "{r.agent}" '
            f"{r.host} {r.seconds:.3f}")


def w3c(r):
    stem, query = stem_and_query(r)
    return (f"{r.time:%Y-%m-%d %H:%M:%S} 192.0.2.20 {r.method} {stem} {query} 443 - {r.ip} "
            f"{r.agent.replace(' ', '+')} {r.referer} {r.host} {r.status} 0 0 {r.size} {milliseconds(r)}")


def cloudfront(r):
    stem, query = stem_and_query(r)
    return "\t".join(map(str, [
        f"{r.time:%Y-%m-%d}", f"{r.time:%H:%M:%S}", "LHR50-C1", r.size, r.ip, r.method, "d111.cdn.example", stem,
        r.status, r.referer, r.agent.replace(" ", "%20"), query, "-", "Miss", request_id(r), r.host, "https", 212,
        f"{r.seconds:.3f}"]))


def alb(r):
    return (f"https {r.time:%Y-%m-%dT%H:%M:%S}.000000Z app/birds/7b41e0a95d2c6f38 {r.ip}:50412 192.0.2.20:80 0.000 "
            f'{r.seconds:.3f} 0.000 {r.status} {r.status} 212 {r.size} "{r.method} https://{r.host}:443{r.url} '
            f'HTTP/1.1" "{r.agent}" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 - "Root=1-{request_id(r)}" "{r.host}" "-" 0')


def s3(r):
    key = stem_and_query(r)[0][1:] or "-"
    return (f"{'5e1f' * 16} birds-site [{r.time:%d/%b/%Y:%H:%M:%S %z}] {r.ip} - {request_id(r)} "
            f'REST.{r.method}.OBJECT {key} "{r.line}" {r.status} {"NoSuchKey" if r.status == 404 else "-"} '
            f'{r.size or "-"} {r.size or "-"} {milliseconds(r)} 1 "{r.referer}" "{r.agent}" -')


def haproxy(r):
    return (f"{r.time:%b %e %H:%M:%S} lb1 haproxy[812]: {r.ip}:50412 [{r.time:%d/%b/%Y:%H:%M:%S}.000] https~ "
            f'web/web1 0/0/0/{milliseconds(r)}/{milliseconds(r)} {r.status} {r.size} - - ---- 3/3/0/1/0 0/0 "{r.line}"')


def caddy(r):
    headers = {"User-Agent": [r.agent]} | ({} if r.referer == "-" else {"Referer": [r.referer]})
    return compact({
        "level": "info", "ts": r.time.timestamp() + .25, "logger": "http.log.access", "msg": "handled request",
        "request": {"remote_ip": r.ip, "remote_port": "50412", "client_ip": r.ip, "proto": "HTTP/1.1",
                    "method": r.method, "host": r.host, "uri": r.url, "headers": headers},
        "user_id": "", "duration": r.seconds, "size": r.size, "status": r.status})


def traefik(r):
    return compact({
        "ClientHost": r.ip, "ClientUsername": "-", "DownstreamContentSize": r.size, "DownstreamStatus": r.status,
        "Duration": milliseconds(r) * 10**6, "RequestHost": r.host, "RequestMethod": r.method, "RequestPath": r.url,
        "RequestProtocol": "HTTP/1.1", "RouterName": "birds@file", "StartUTC": f"{r.time:%Y-%m-%dT%H:%M:%S}Z",
        "level": "info", "msg": ""})


def nginx_json(r):
    return compact({
        "time_iso8601": r.time.isoformat(), "remote_addr": r.ip, "host": r.host, "request": r.line,
        "status": str(r.status), "body_bytes_sent": str(r.size), "request_time": f"{r.seconds:.3f}",
        "http_referer": "" if r.referer == "-" else r.referer, "http_user_agent": r.agent})


def container_pieces(r):
    """A runtime cuts long lines; here it cuts those of the failed requests."""
    line = combined(r)
    time = f"{r.time + timedelta(seconds=r.seconds):%Y-%m-%dT%H:%M:%S.%f}000Z"
    return time, [line[:60], line[60:]] if r.status >= 400 else [line]


def docker(r):
    time, pieces = container_pieces(r)
    pieces[-1] += "\n"
    return "\n".join(compact({"log": piece, "stream": "stdout", "time": time}) for piece in pieces)


def cri(r):
    time, pieces = container_pieces(r)
    return "\n".join([f"{time} stdout P {piece}" for piece in pieces[:-1]] + [f"{time} stdout F {pieces[-1]}"])

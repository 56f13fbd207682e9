from datetime import datetime, timezone
from pathlib import Path

from . import incident, other_logs, web_formats
from .traffic import Site

FOLDER = Path(__file__).resolve().parents[3] / "sample_logs"
MONDAY = datetime(2024, 3, 4, tzinfo=timezone.utc)


def write(name, lines):
    (FOLDER / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def damaged(lines, tail):
    """Adds what real logs hold: two requests that are not HTTP, a cut line and two that are not records."""
    for place, request, size in ((len(lines) // 5, r"\x16\x03\x01\x02\x00\x01", 157), (len(lines) // 2, "", 0)):
        stamp = lines[place].split("[")[1].split("]")[0]
        lines.insert(place, f'203.0.113.222 - - [{stamp}] "{request}" 400 {size} "-" "-"{tail}')
    lines[len(lines) // 3] = lines[len(lines) // 3][:34]
    lines.insert(len(lines) * 3 // 5, "nginx: [warn] could not build optimal types_hash")
    lines.insert(len(lines) * 6 // 7, 'Gecko/20100101 Firefox/123.0"')
    return lines


def main():
    write("access.log", damaged([web_formats.combined(r) for r in Site(1).requests(MONDAY, 4, 250)], ""))
    write("timed.log", damaged([web_formats.timed(r) for r in Site(2).requests(MONDAY, 7, 450)],
                               " www.birds.example 0.000"))
    write("flow.dat", other_logs.flow())
    write("track.log", other_logs.track())
    write("provinces.tsv", other_logs.provinces())
    write("scores.tsv", other_logs.scores())
    write("auth.log", other_logs.auth())
    for name, lines in zip(("access.log", "app.log", "sessions.log"), incident.logs()):
        write(f"incident/{name}", lines)

    requests = Site(8).requests(MONDAY, 1, 14)
    headers = {"w3c": [web_formats.W3C_HEADER], "cloudfront": [web_formats.CLOUDFRONT_HEADER]}
    for name in "common vhost w3c cloudfront alb s3 haproxy caddy traefik nginx_json docker cri".split():
        lines = [getattr(web_formats, name)(request) for request in requests]
        write(f"formats/{name}.log", headers.get(name, []) + lines)
    for ending in "jsonl logfmt ltsv csv hive space rfc5424".split():
        write(f"formats/jobs.{ending}", getattr(other_logs, f"jobs_{ending}")())


main()

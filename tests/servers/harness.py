"""Starts a server on loopback, sends it the traffic, stops it, and compares a log with what was sent."""
import json
import os
import shutil
import socket
import subprocess
import time
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path

from tests.support.binary import SECONDS_BEFORE_GIVING_UP, BinaryTest

from . import traffic

# Far from UTC, so that a time read in the wrong zone falls outside the run.
ZONE = {"TZ": "Asia/Kolkata"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    """Asks the kernel, since a connection would add a line to the log."""
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


def iso(seconds):
    return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()


class ServerTest(BinaryTest):
    def serve(self, program, arguments, config, stop_signal, env=None):
        """`config` is saved as server.conf, with @PORT@ and @FOLDER@ filled in."""
        path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
        self.assertTrue(path, f"{program} is not installed")
        port = free_port()
        # Workers that give up root must still read the pages.
        self.folder.chmod(0o755)
        self.write("server.conf", config.replace("@PORT@", str(port)).replace("@FOLDER@", str(self.folder)).encode())
        self.started = time.time()
        with open(self.folder / "stdout.log", "wb") as out, open(self.folder / "stderr.log", "wb") as errors:
            server = subprocess.Popen([path, *arguments], cwd=self.folder, env=os.environ | ZONE | (env or {}),
                                      stdout=out, stderr=errors, start_new_session=True)
        try:
            while not is_listening(port):
                self.assertIsNone(server.poll(), self.read("stderr.log"))
                self.assertLess(time.time(), self.started + SECONDS_BEFORE_GIVING_UP)
                time.sleep(.02)
            self.ordinary, self.odd = list(traffic.send_ordinary(port)), list(traffic.send_odd(port))
        finally:
            server.send_signal(stop_signal)
            server.wait(SECONDS_BEFORE_GIVING_UP)
        self.stopped = time.time()
        self.assertEqual({each.status for each in self.ordinary}, {"200", "404", "503"})

    def rows(self, log, *options):
        output = self.output("query", *log, *options, "--strict", "-O", "json", env=ZONE)
        return [tuple(row.values()) for row in json.loads(output)]

    def assert_log_matches(self, log, size, has=()):
        """`log` is the file with its options, `size` gives the bytes logged for an exchange, `has` the extra fields."""
        ordinary = ["-w", "ip in 127.0.0.0/24"]
        counts, sizes = Counter(), Counter()
        for each in self.ordinary:
            path, _, query = each.url.partition("?")
            key = (each.ip, each.method, path, query or None, int(each.status))
            counts[key] += 1
            sizes[key] += size(each)
        self.assertCountEqual(self.rows(log, *ordinary, "-g", "ip,method,path,query,status", "-a", "count,sum(bytes)"),
                              [(*key, counts[key], sizes[key]) for key in counts])

        for name, sent in {"host": traffic.HOST, "referer": traffic.REFERER, "ua": traffic.ORDINARY_AGENT}.items():
            if name in has:
                self.assertEqual(self.rows(log, *ordinary, "-g", name), [(sent, len(self.ordinary))])
        if "duration" in has:
            within_the_run = f"count(duration>=0 and duration<={self.stopped - self.started + 1:.3f}s)"
            self.assertEqual(self.rows(log, *ordinary, "-a", within_the_run), [(len(self.ordinary),)])

        # Servers differ in which odd requests they log, so look for each one's address in the text.
        lines = self.read(log[0]).splitlines()
        logged = [each for each in self.odd
                  if any(each.ip.encode() + end in line for line in lines for end in (b" ", b":", b'"', b"|"))]
        self.assertGreaterEqual(len(logged), 7)
        statuses = dict(self.rows(log, "-w", "ip in 127.0.1.0/24", "-g", "ip", "-a", "max(status)"))
        self.assertCountEqual(statuses, [each.ip for each in logged])
        answered = {each.ip: int(each.status) for each in logged if each.status}
        self.assertEqual({ip: statuses[ip] for ip in answered}, answered)

        during_the_run = ["--since", iso(self.started - 1), "--until", iso(self.stopped + 2)]
        self.assertEqual(self.rows(log, *during_the_run), [(len(self.ordinary) + len(logged),)])


def body_size(exchange):
    return len(exchange.body)


def whole_size(exchange):
    return len(exchange.reply)

import json
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

from tests.support.binary import SECONDS_BEFORE_GIVING_UP

from .harness import ServerTest

# Debian's prefix. Since version 15 the server can write each event as JSON too, which tells what the text holds.
CONFIG = """listen_addresses = ''
unix_socket_directories = '@FOLDER@'
fsync = off
shared_buffers = 1MB
dynamic_shared_memory_type = mmap
lc_messages = 'C'
logging_collector = on
log_destination = 'stderr,jsonlog'
log_directory = '@FOLDER@'
log_filename = 'server.log'
log_line_prefix = '%m [%p] %q%u@%d '
log_timezone = 'Asia/Kolkata'
"""
BAD_QUERY = "SELECT 'a,\"b',\n  count(*)\nFROM missing"
STATEMENTS = [BAD_QUERY, "SELECT 1/0", "DO $$BEGIN RAISE WARNING 'two%lines', chr(10); END$$"]
LEVELS = {"LOG": "info", "WARNING": "warn", "ERROR": "error", "FATAL": "fatal"}


class Postgresql(ServerTest):
    def test_text_and_json(self):
        tools = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        user = self.give_up_root()
        options = {"cwd": self.folder, "env": {}, "capture_output": True, "timeout": SECONDS_BEFORE_GIVING_UP}
        made = subprocess.run([tools / "initdb", "--no-sync", "--auth=trust", "--username=ann", "data"],
                              **options, **user)
        self.assertEqual(made.returncode, 0, made.stderr)
        self.configure(CONFIG)

        def has_logged(text):
            return all(log.exists() and text in log.read_text()
                       for log in (self.folder / "server.log", self.folder / "server.json"))

        with self.running(tools / "postgres", ["-D", "data", "-p", "5432", f"--config-file={self.folder}/server.conf"],
                          lambda: has_logged("ready to accept connections"), signal.SIGTERM, **user):
            for database in ("postgres", "absent"):
                subprocess.run([tools / "psql", "-X", "-h", self.folder, "-U", "ann", "-d", database,
                                *(f"--command={each}" for each in STATEMENTS)], **options)
        # The collector outlives the server by a moment.
        self.wait_until(lambda: has_logged("database system is shut down"))

        events = [json.loads(line) for line in self.read("server.json").splitlines()]
        levels = Counter(LEVELS[event["error_severity"]] for event in events)
        self.assertEqual((levels["warn"], levels["error"], levels["fatal"]), (1, 2, 1))
        for log in ("server.log", "server.json"):
            with self.subTest(log=log):
                self.assertCountEqual(self.rows([log], *self.during_the_run(), "-w", "level>=trace", "-g", "level"),
                                      levels.items())
                self.assertCountEqual(self.rows([log], "-w", "level=warn", "-a", "count(message~'^two\\s+lines')"),
                                      [(1,)])
                self.assertEqual(self.rows([log], "-w", "level=error", "-a", "count(message~'^division by zero')"),
                                 [(1,)])

        # A STATEMENT line has a time of its own, but is no event.
        self.assertEqual(self.rows(["server.log"], *self.during_the_run()), [(len(events),)])
        statement = self.output("clean", "-w", "message~'FROM missing'", "server.log").decode()
        self.assertRegex(statement, r"STATEMENT:  " + re.escape(BAD_QUERY.replace("\n", "\n\t")) + r"\n\Z")

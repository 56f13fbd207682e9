"""Whatever happens to logs and to the index, a run gives the same result with the index as without it."""
import gzip
import os
import random
import re
import time
from datetime import timedelta

from tests.support.binary import BinaryTest

from .timed_logs import KINDS, START, USERS, Access

# A file that has changed within the last tick of the file system's clock gets no entry.
TICK_SECONDS = .012
# The shell's counts of input include those of the commands that it has waited for.
COUNTING_INPUT = ("sh", "-c", '"$@"; code=$?; cat /proc/$$/io > .io; exit $code', "sh")


class Play:
    """Changes a folder of logs at random, and asks about it."""

    def __init__(self, test, rng):
        self.test, self.rng, self.log = test, rng, rng.choice(KINDS)(rng)
        self.logs, self.cache = test.folder / "logs", test.folder / "cache"
        self.logs.mkdir()
        self.live = self.logs / "app.log"
        self.live.write_bytes(self.log.header.encode() + self.log.lines(600))
        self.reading, self.bytes_read, self.shorter_runs = [], {}, 0

    def append(self):
        lines = self.log.lines(self.rng.choice([1, 30, 300]))
        with open(self.live, "ab") as file:
            file.write(lines[:-self.rng.randrange(1, 40)] if self.rng.random() < .1 else lines)

    def rotate(self):
        for path in sorted(self.logs.glob("app.log.*"), reverse=True):
            path.rename(path.with_name(re.sub(r"\d+", lambda number: f"{int(number[0]) + 1:02}", path.name)))
        if self.rng.random() < .4:
            self.live.rename(self.logs / "app.log.01")
        else:
            (self.logs / "app.log.01.gz").write_bytes(gzip.compress(self.live.read_bytes()))
        self.live.write_bytes(self.log.header.encode() + self.log.lines(600))

    def rewrite(self):
        """Edits a file in place, keeping its size or not, and perhaps its modification time."""
        path = self.rng.choice(sorted(self.logs.iterdir()))
        before, is_archive = path.stat(), path.suffix == ".gz"
        lines = (gzip.decompress(path.read_bytes()) if is_archive else path.read_bytes()).splitlines(keepends=True)
        first, second = (self.rng.randrange(2, len(lines)) for _ in range(2))
        if self.rng.random() < .5:
            lines[first], lines[second] = lines[second], lines[first]
        else:
            lines.insert(first, self.log.lines(3))
        path.write_bytes(gzip.compress(b"".join(lines)) if is_archive else b"".join(lines))
        if self.rng.random() < .5:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        # An edit between the samples would go unseen if the file grew or was renamed before the next run.
        self.ask("--since", "2024-03-01")
        self.ask("--where", "user=ann")

    def change_reading(self):
        self.reading = self.rng.choice([[], ["--input-tz", "Asia/Tokyo"], ["--require", "user"], ["--min-fields", "5"],
                                        ["--extract", r"(?P<tens>\d)0\b"], ["--time-field", "size"]])

    def damage(self):
        for path in self.cache.glob("logmill/*"):
            content = bytearray(path.read_bytes())
            for _ in range(self.rng.choice([1, 20]) if content else 0):
                place = -1 - self.rng.randrange(min(len(content), self.rng.choice([600, 10**6])))
                content[place] ^= 1 << self.rng.randrange(8)
            path.write_bytes(content[:self.rng.choice([None, None, len(content) // 2])])

    def kill(self):
        runs = [self.test.start(*self.question(), "logs", env=self.settings()) for _ in range(2)]
        time.sleep(self.rng.random() * .01)
        for run in runs:
            self.test.stop(run)

    def ask_at_once(self):
        question = self.question()
        runs = [self.test.start(*question, "logs", env=self.settings()) for _ in range(3)]
        wanted = self.test.attempt(*question, "--no-index", "logs")
        for done in map(self.test.finish, runs):
            self.test.assertEqual((done.returncode, done.stdout), (wanted.returncode, wanted.stdout), question)

    def settings(self):
        return {"XDG_CACHE_HOME": self.cache, "LOGMILL_CHUNK_BYTES": self.rng.choice([300, 2000, 9000]),
                "LOGMILL_MMAP": self.rng.choice([0, 1])}

    def question(self):
        rng = self.rng
        since, until = sorted(START + timedelta(seconds=rng.randrange(self.log.seconds)) for _ in range(2))
        window = rng.choice([["--since", until], ["--until", since], ["--since", since, "--until", until], []])
        where = rng.choice([f"user={rng.choice(USERS)}", f"user in (u{rng.randrange(9999)},nobody)", "user~'^ann'",
                            f"size={rng.randrange(2000)}", f"ip=192.0.2.{rng.randrange(9)}", "size>1000", "rare=1"])
        command = rng.choice([["query"], ["query", "--by", "user"], ["query", "--agg", "sum(size)"], ["clean"],
                              ["query", "--every", "1h"], ["query", "--by", "rare"]])
        accounting = rng.choice([[], [], [], ["--counters", ".report"], ["--rejects", ".report"], ["--strict"]])
        options = self.log.options if "size" in f"{command}{where * (not window)}" and command != ["clean"] else ()
        return [*command, *window, *(["--where", where] if not window or rng.random() < .3 else []), *accounting,
                *options, *self.reading, "-j", rng.choice([1, 2, 5])]

    def run(self, question, settings, uses_index):
        report = self.test.folder / ".report"
        report.unlink(missing_ok=True)
        done = self.test.attempt(*question, *([] if uses_index else ["--no-index"]), "logs", env=settings,
                                 under=COUNTING_INPUT)
        self.bytes_read[uses_index] = int(re.search(rb"rchar: (\d+)", self.test.read(".io"))[1])
        # Of several files that do not fit a query, any may be the one that is named.
        errors = re.sub(rb"logs/app\.log[.\w]*", b"", done.stderr) if done.returncode == 2 else done.stderr
        return done.returncode, done.stdout, errors, report.read_bytes() if report.exists() else None

    def ask(self, *question):
        question, settings = ["query", *question] if question else self.question(), self.settings()
        if self.rng.random() < .8:
            time.sleep(TICK_SECONDS)
        got, wanted = (self.run(question, settings, uses_index) for uses_index in (True, False))
        self.shorter_runs += got[0] == 0 and self.bytes_read[True] < self.bytes_read[False]
        # An archive that is ruled out is filtered whole, with any bad line in it that holds the text that is sought.
        may_hide_drops = "--where" in question and wanted[3] is None and b"dropped" in wanted[2]
        for part in (0, 1, 3) if may_hide_drops else (0, 1, 2, 3):
            self.test.assertEqual(got[part], wanted[part], f"{type(self.log).__name__} {question} {settings}")


class Index(BinaryTest):
    def test_every_run_equals_one_without_the_index(self):
        steps = {"ask": 14, "append": 3, "rotate": 2, "rewrite": 1, "change_reading": 1, "damage": .5, "kill": .5,
                 "ask_at_once": .5}
        shorter_runs = []

        def check(rng):
            play = Play(self, rng)
            for step in ["rotate", "rotate", *rng.choices(list(steps), list(steps.values()), k=30)]:
                getattr(play, step)()
            shorter_runs.append(play.shorter_runs)
        self.for_seeds(21, check)
        self.assertGreater(sum(shorter_runs), 0)

    def test_every_format_skips_what_it_has_seen(self):
        for kind in KINDS:
            with self.subTest(kind=kind.__name__):
                self.enter_new_folder()
                log = kind(random.Random(1))
                log.fault_rate = 0
                for number in range(4):
                    self.write(f"{number}.gz", gzip.compress(log.header.encode() + log.lines(20000), 0))
                    os.utime(self.folder / f"{number}.gz", (0, (START + timedelta(days=60)).timestamp()))
                archives = [f"{number}.gz" for number in range(4)]
                time.sleep(TICK_SECONDS)
                for first, second in [(["--since", "2024-03-02"], ["--since", "2024-06-01"]),
                                      (["--where", "user=ann"], ["--where", "user=nobody"])]:
                    whole = self.bytes_read_by("query", *first, *archives)
                    self.assertLess(self.bytes_read_by("query", *second, *archives), whole / 2)

    def test_a_log_that_has_grown_or_been_renamed_is_not_read_again(self):
        log = Access(random.Random(1))
        log.fault_rate = 0
        self.write("a.log", log.lines(20000))
        whole = self.bytes_read_by("query", "--every", "1d", "a.log")
        self.append("a.log", log.lines(10))
        self.assertLess(self.bytes_read_by("query", "--since", "2024-06-01", "a.log"), whole / 4)
        time.sleep(TICK_SECONDS)
        self.bytes_read_by("query", "--since", "2024-06-01", "a.log")
        (self.folder / "a.log").rename(self.folder / "a.log.1")
        self.assertLess(self.bytes_read_by("query", "--since", "2024-06-01", "a.log.1"), whole / 4)

    def bytes_read_by(self, *arguments):
        """Leaves out what it takes to start the program, which is much under a sanitizer."""
        return self.all_bytes_read_by(*arguments) - self.all_bytes_read_by("--version")

    def all_bytes_read_by(self, *arguments):
        self.output(*arguments, under=COUNTING_INPUT,
                    env={"XDG_CACHE_HOME": self.folder / "cache", "LOGMILL_CHUNK_BYTES": 30000, "LOGMILL_MMAP": 0})
        return int(re.search(rb"rchar: (\d+)", self.read(".io"))[1])

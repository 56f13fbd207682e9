"""Servers that write logs, and the total that a reader of them owes.

It knows nothing of how logmill tells logs apart. A record is owed once it has been whole in some input file while a
reader looked, which is found by searching the files for its number.
"""
import os
import zlib
from dataclasses import dataclass
from typing import NamedTuple, Optional

from .log_kinds import KINDS, Kind, numbers_in
from .log_rotation import KEEP_ALL, LIVE, Rotation

GZIP_START = b"\x1f\x8b"


class Total(NamedTuple):
    count: int = 0
    amount: int = 0

    def plus(self, amounts, sign=1):
        amounts = list(amounts)
        return Total(self.count + sign * len(amounts), self.amount + sign * sum(amounts))

    def is_within(self, other):
        return self.count <= other.count and self.amount <= other.amount


class Record(NamedTuple):
    amount: int
    # Its own, or that of the line which a banner was written with. A repeated line has none, so it is never deleted.
    number: Optional[int]


def text_of(path):
    content = path.read_bytes()
    return zlib.decompressobj(wbits=31).decompress(content) if content.startswith(GZIP_START) else content


@dataclass
class Habits:
    kind: Kind
    rotation: Rotation
    banners: bool
    repeats: bool = False
    twins: bool = False

    @classmethod
    def random(cls, rng, repeats=False, twins=False):
        habits = cls(rng.choice(KINDS), Rotation.random(rng), rng.random() < .4, repeats, twins)
        if repeats:
            habits.rotation.keep = KEEP_ALL
        return habits


class Server:
    def __init__(self, folder, habits):
        self.folder, self.habits = folder, habits
        self.is_mounted = True
        self.mirror = None  # the folder that readers see, if it is not the server's own
        self.shows_rotated = True
        self.rotations = 0
        self.unseen = []
        self.unfinished = None
        self.descriptor = None
        habits.rotation.old_folder(folder).mkdir(parents=True)
        self.reopen()

    @property
    def live(self):
        return self.folder / LIVE

    def files(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def inputs(self):
        if self.mirror:
            return sorted(path for path in self.mirror.rglob("[!.]*") if path.is_file())
        return [path for path in self.files() if self.is_mounted and (self.shows_rotated or path == self.live)]

    def close(self):
        if self.descriptor is not None:
            os.close(self.descriptor)

    def reopen(self):
        self.close()
        self.descriptor = os.open(self.live, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        if self.size() == 0:
            os.write(self.descriptor, self.habits.kind.header)

    def size(self):
        return os.fstat(self.descriptor).st_size

    def finish_line(self):
        if self.unfinished:
            rest, record = self.unfinished
            self.unseen.append(record)
            os.write(self.descriptor, rest)
            self.unfinished = None

    def write(self, lines, second, held_back):
        """Each line is its text and its record. The last bytes of the last one may be held back."""
        self.finish_line()
        if self.habits.banners and self.size() == len(self.habits.kind.header):
            lines = [(self.habits.kind.line(second, "starting", 7), Record(7, lines[0][1].number)), *lines]
        text, records = b"".join(text for text, _ in lines), [record for _, record in lines]
        if held_back:
            text, self.unfinished = text[:-held_back], (text[-held_back:], records.pop())
        self.unseen += records
        os.write(self.descriptor, text)

    def unseen_in(self, paths):
        numbers = {None}.union(*(numbers_in(text_of(path)) for path in paths))
        return [record for record in self.unseen if record.number in numbers] if paths else []

    def in_sight(self):
        return self.unseen_in(self.inputs()) if self.unseen else []


class Model:
    def __init__(self, folder, habits, rng):
        self.scratch, self.habits, self.rng = folder, habits, rng
        names = ["web1", "web2"] if habits.twins or rng.random() < .25 else ["web1"]
        self.servers = [Server(folder / "logs" / name, habits) for name in names]
        self.seen = Total()
        self.number = self.second = 0
        self.story = [str(habits)]

    def close(self):
        for server in self.servers:
            server.close()

    def tell(self, event, server=None):
        self.story.append(f"{server.folder.name}: {event}" if server else event)

    def next_line(self, is_repeat):
        if is_repeat:
            return self.habits.kind.line(self.second, "health", 3), Record(3, None)
        self.number += 1
        self.second += self.rng.choice([0, 1, 1, 5])
        amount = 1000 * self.number + self.rng.randrange(1000)  # no two are alike
        return self.habits.kind.line(self.second, f"job{self.number}", amount), Record(amount, self.number)

    def write(self, server, whole=False):
        rng = self.rng
        # A log may end in the second in which the next begins.
        second = self.second = self.second + (1 if self.habits.repeats else rng.choice([0, 1]))
        share_of_repeats = rng.choice([0, .5, 1, 1]) if self.habits.repeats else 0
        # One line, or two with no times, may as well have been written again as copied, which is a stop.
        is_copied = self.habits.rotation.method in ("copy", "copytruncate") or server.mirror
        least = 1 if self.habits.repeats else 3 if not self.habits.kind.has_times else 2 if is_copied else 1
        count = max(least, rng.choice([1, 2, 5, 30, 200]))
        lines = [self.next_line(rng.random() < share_of_repeats) for _ in range(count)]
        is_cut = not whole and len(lines) > (least if server.mirror or least == 3 else 1) and rng.random() < .3
        held_back = rng.randrange(1, len(lines[-1][0])) if is_cut else 0
        traced = rng.choice([0, .2, 1])
        for index, (text, record) in enumerate(lines[:-1] if is_cut else lines):
            lines[index] = (text + self.habits.kind.trace * (rng.random() < traced), record)
        for each in self.servers if self.habits.twins and not whole else [server]:
            each.write(lines, second, held_back)
            self.tell(f"wrote {len(lines)} lines up to job{self.number}, {share_of_repeats:.0%} repeats, "
                      f"less {held_back} bytes", each)

    def rotate(self, server):
        server.finish_line()
        server.rotations += 1
        self.habits.rotation.by_logrotate(server.folder, server.rotations, self.scratch)
        server.reopen()
        self.tell("logrotate", server)

    def rotate_in_steps(self, server, may_lose_lines):
        """Yields between the steps, at some of which the server has written more."""
        rotation = self.habits.rotation
        server.finish_line()
        server.rotations += 1
        for step in rotation.in_steps(server.folder, server.rotations, self.rng):
            self.tell(step, server)
            is_safe = step in ("renamed", "created") or (step == "copied" and rotation.method == "copy")
            if step == "truncated":
                server.reopen()
            is_doomed = step == "copied" and may_lose_lines and not self.habits.repeats
            if (is_safe or is_doomed or step == "truncated") and self.rng.random() < .5:
                self.write(server, whole=True)
            yield
        server.reopen()
        self.tell("rotated", server)

    def owed(self):
        return self.seen.plus(record.amount for server in self.servers for record in server.in_sight())

    def unseen_in(self, names):
        paths = {self.scratch / name for name in names}
        return [record.amount for server in self.servers
                for record in server.unseen_in([path for path in server.inputs() if path in paths])]

    def settle(self, total):
        """A reader has looked at all that is in sight, and has this total."""
        self.seen = total
        for server in self.servers:
            in_sight = set(server.in_sight())
            server.unseen = [record for record in server.unseen if record not in in_sight]

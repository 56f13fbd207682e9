"""One way of rotating a log: by the real logrotate, or by the same steps one at a time."""
import gzip
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from datetime import date, timedelta

LIVE = "app.log"
METHODS = ["create", "copytruncate", "copy", "renamecopy"]
KEEP_ALL = 100


def run_logrotate(log, settings, scratch):
    (scratch / "rotate.conf").write_text("\n".join([f"{log} {{", *settings, "}\n"]))
    (scratch / "rotate.conf").chmod(0o644)
    logrotate = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin") or "logrotate"
    subprocess.run([logrotate, "--force", "--state", "rotate.status", "rotate.conf"], cwd=scratch, check=True)


def date_ending(rotations):
    """It is spelled out for logrotate, which rotates to one name only once."""
    return f"-{date(2024, 3, 1) + timedelta(days=rotations):%Y%m%d}"


def write_in_two(path, content, rng):
    cut = rng.randint(0, len(content))
    # A copy of just one or two whole records may as well be an old log that the live one repeats, which is a stop.
    cut -= content[:cut].endswith(b"\n") and content[:cut].count(b"\n") <= 20
    with open(path, "wb", buffering=0) as file:
        file.write(content[:cut])
        yield f"{cut} of {len(content)} bytes of {path.name} written"
        file.write(content[cut:])


def compress(path, rng):
    """As logrotate does, or through a temporary name and without keeping the time, as kubelet and logback do."""
    archive, status = path.with_name(path.name + ".gz"), path.stat()
    way = rng.choice(["logrotate", "logrotate", "kubelet", "logback" if "-" in path.name else "kubelet"])
    content = gzip.compress(path.read_bytes(), mtime=0)
    if way == "logback":
        path = path.rename(path.with_name(f"{path.name}{rng.randrange(10**12, 10**13)}.tmp"))
        yield f"{path.name} put aside"
    draft = path.with_name(path.name + rng.choice([".tmp", ".part", "~"])) if way == "kubelet" else archive
    yield from write_in_two(draft, content, rng)
    if way == "logrotate":
        os.utime(archive, ns=(status.st_atime_ns, status.st_mtime_ns))
    yield f"{draft.name} whole"
    if way == "kubelet":
        draft.rename(archive)
        yield f"{archive.name} in place"
    path.unlink()


@dataclass
class Rotation:
    method: str
    compression: str  # "", "compress" or "delaycompress"
    dateext: bool
    olddir: bool
    keep: int

    @classmethod
    def random(cls, rng):
        return cls(rng.choices(METHODS, [3, 3, 1, 1])[0], rng.choice(["", "compress", "delaycompress"]),
                   rng.random() < .3, rng.random() < .2, rng.choice([1, 2, 3, KEEP_ALL, KEEP_ALL]))

    def old_folder(self, folder):
        return folder / "old" if self.olddir else folder

    def rotated(self, folder):
        """Oldest first."""
        paths = self.old_folder(folder).glob(LIVE + "[.-][0-9]*")
        return sorted(paths, key=lambda path: int(re.search(r"\d+", path.name)[0]), reverse=not self.dateext)

    def by_logrotate(self, folder, rotations, scratch):
        settings = [self.method, f"rotate {self.keep}", f"dateformat {date_ending(rotations)}"]
        settings += ["compress", self.compression] if self.compression else []
        settings += ["dateext"] * self.dateext + ["olddir old"] * self.olddir
        run_logrotate(folder / LIVE, settings, scratch)

    def make_room(self, folder, rng):
        for path in self.rotated(folder):
            if self.compression and path.suffix != ".gz":
                yield from compress(path, rng)
        for path in [] if self.dateext else self.rotated(folder):
            path.rename(path.with_name(re.sub(r"\d+", lambda number: str(int(number[0]) + 1), path.name)))
            if rng.random() < .3:
                yield f"{path.name} moved up"

    def in_steps(self, folder, rotations, rng):
        """Yields what it has just done. The server may still write after "renamed" and "copied"."""
        live = folder / LIVE
        target = self.old_folder(folder) / (LIVE + (date_ending(rotations) if self.dateext else ".1"))
        yield from self.make_room(folder, rng)
        if self.method == "create":
            live.rename(target)
            yield "renamed"
            live.touch()
            yield "created"
        elif self.method == "renamecopy":
            spare = live.rename(folder / (LIVE + ".tmp"))
            yield "renamed"
            yield from write_in_two(target, spare.read_bytes(), rng)
            yield "spare copied"
            spare.unlink()
        else:
            yield from write_in_two(target, live.read_bytes(), rng)
            yield "copied"
            if self.method == "copytruncate":
                os.truncate(live, 0)
                yield "truncated"
        if self.compression == "compress":
            yield from compress(target, rng)
        for path in self.rotated(folder)[:-self.keep]:
            path.unlink()

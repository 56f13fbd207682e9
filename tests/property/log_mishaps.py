"""What people and machines do to logs besides rotating them."""
import gzip
import os
import re
import shutil

from .log_model import text_of


def rewrite(model, path, text, in_place):
    content = gzip.compress(text, mtime=0) if path.suffix == ".gz" else text
    if in_place:
        path.write_bytes(content)
    else:
        (model.scratch / "rewritten").write_bytes(content)
        (model.scratch / "rewritten").replace(path)


def split(model, path):
    """The header, and each record with its trace."""
    kind = model.habits.kind
    pattern = rb"[^\n]+\n?(?:" + re.escape(kind.trace) + rb")?"
    return kind.header, re.findall(pattern, text_of(path)[len(kind.header):])


def edit(model, server, path):
    header, lines = split(model, path)
    chosen = model.rng.choice([range(len(lines)), [0], [len(lines) - 1], [model.rng.randrange(len(lines))]])
    for index in chosen:
        lines[index] = re.sub(rb"192\.0\.2\.\d+", b"192.0.2.0", lines[index])
    in_place = model.rng.random() < .3
    model.tell(f"blanked the addresses of {chosen} among {len(lines)} lines of {path.name}, {in_place=}", server)
    rewrite(model, path, header + b"".join(lines), in_place)


def trim(model, server, path):
    header, lines = split(model, path)
    cut, in_place = model.rng.randint(1, len(lines)), model.rng.random() < .5
    model.tell(f"took the first {cut} of {len(lines)} lines off {path.name}, {in_place=}", server)
    rewrite(model, path, header + b"".join(lines[cut:]), in_place)


def trim_both_ends(model, server, path):
    """It leaves a third at least, since a few lines from the middle may all be missing from a sample."""
    header, lines = split(model, path)
    start, end = (model.rng.randint(1, len(lines) // 3) for _ in range(2))
    in_place = model.rng.random() < .5
    model.tell(f"took {start} and {end} of {len(lines)} lines off the ends of {path.name}, {in_place=}", server)
    rewrite(model, path, header + b"".join(lines[start:-end]), in_place)


def join(model, server, _path):
    paths = model.habits.rotation.rotated(server.folder)[:model.rng.randint(2, 3)]
    if len(paths) < 2 or model.habits.rotation.method == "copy" or set(paths) - set(files_with_records(model, server)):
        return
    name = model.rng.choice([f"app.log-part{model.number}.gz", f"month{model.number}.log", paths[-1].name])
    text = model.habits.kind.header + b"".join(line for path in paths for line in split(model, path)[1])
    model.tell(f"joined {[path.name for path in paths]} into {name}", server)
    # While both were there, they would be two logs.
    for path in paths:
        path.unlink()
    rewrite(model, paths[-1].with_name(name), text, in_place=False)


DAMAGE = [edit, trim, trim_both_ends, join]


def files_with_records(model, server):
    """With enough of them that an edit leaves something to know them by."""
    return [path for path in server.files() if len(split(model, path)[1]) >= 4]


class Backup:
    """Puts a server's files back: the same inodes, with the same bytes and times."""

    def __init__(self, model, server):
        self.server, self.folder = server, model.scratch / "backup"
        self.folder.mkdir()
        self.files = [(path, path.read_bytes(), path.stat()) for path in server.files()]
        for number, (path, _, _) in enumerate(self.files):
            os.link(path, self.folder / str(number))

    def discard(self):
        """logrotate refuses a file that has a second name."""
        shutil.rmtree(self.folder)

    def restore(self):
        for path in self.server.files():
            path.unlink()
        for number, (path, content, status) in enumerate(self.files):
            (self.folder / str(number)).rename(path)
            if path.read_bytes() != content:
                path.write_bytes(content)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        self.server.reopen()


def copy_over(model, server, path):
    """As scp does, when it fetches a log again. Yields part-way."""
    content = path.read_bytes()
    cut = model.rng.randrange(len(content))
    model.tell(f"{cut} of {len(content)} bytes of {path.name} fetched again", server)
    with open(path, "wb", buffering=0) as file:
        file.write(content[:cut])
        yield
        file.write(content[cut:])
    model.tell("the rest fetched", server)


def start_mirror(model, server):
    server.mirror = server.folder
    server.folder = server.folder.rename(model.scratch / server.folder.name)
    server.mirror.mkdir()


def update_mirror(model, server, copy):
    """As rsync does, in any order. Each file gets a new inode. Yields after each."""
    names = {path.relative_to(server.folder) for path in server.files()}
    names |= {path.relative_to(server.mirror) for path in server.inputs()}
    for name in model.rng.sample(sorted(names), len(names)):
        source, target = server.folder / name, server.mirror / name
        if not source.exists():
            target.unlink()
        elif not target.exists() or target.read_bytes() != source.read_bytes():
            target.parent.mkdir(exist_ok=True)
            copy(source, server.mirror / ".draft").replace(target)
        else:
            continue
        model.tell(f"{name} mirrored by {copy.__name__}", server)
        yield


def unmount(model, server):
    server.folder = server.folder.rename(model.scratch / server.folder.name)
    (model.scratch / "logs" / server.folder.name).mkdir()
    server.is_mounted = False
    model.tell("unmounted", server)


def mount(model, server, copy=None):
    """With a way to copy files, they come back with new inodes."""
    if copy:
        shutil.copytree(server.folder, model.scratch / "restored", copy_function=copy)
        shutil.rmtree(server.folder)
        (model.scratch / "restored").rename(server.folder)
    server.folder = server.folder.replace(model.scratch / "logs" / server.folder.name)
    server.is_mounted = True
    server.reopen()
    model.tell(f"mounted, from {copy.__name__ if copy else 'the same files'}", server)

"""The files that the benchmark reads. Generated ones are kept for the next run; copies of them are not."""
import gzip
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

HERE = Path(__file__).resolve().parent
MB = 1_000_000
KEY_LINE_BYTES = 17
ACCESS_MINUTE = re.compile(rb"\[\d\d/\w+/\d+:\d\d:\d\d")
COMPRESSORS = {"gz": ["gzip"], "bz2": ["bzip2"], "xz": ["xz", "-1", "-T2"], "zst": ["pzstd", "-q"]}


@dataclass
class Inputs:
    folder: Path
    seed: int

    def log(self, kind: str, mb: int) -> Path:
        """A log of one of genlogs' kinds; with an ending such as .gz, the same compressed. Or the folder `rotated`."""
        if kind == "rotated":
            return self._rotated(self.log("access", mb), self.folder / f"rotated-{mb}-{self.seed}")
        stem, _, ending = kind.partition(".")
        name = f"{stem}-{mb}-{self.seed}.{ending or 'log'}"
        if ending:
            return self._kept(name, [*COMPRESSORS[ending], "-c", str(self.log(stem, mb))])
        return self._kept(name, [self._generator("genlogs"), stem, str(mb), str(self.seed)])

    def keys(self, lines: int, distinct: int, filler: int = 0) -> Path:
        arguments = [str(lines), str(distinct)] + ([str(filler)] if filler else [])
        return self._kept(f"keys-{'-'.join(arguments)}.log", [self._generator("genkeys"), *arguments])

    def written(self, name: str, lines: Iterable[str]) -> Path:
        """A file of these lines, which are made only if it is not there yet."""
        file, unfinished = self.folder / f"{self.seed}-{name}", self.folder / f"{name}.part"
        if not file.exists():
            with open(unfinished, "w") as output:
                output.writelines(line + "\n" for line in lines)
            unfinished.rename(file)
        return file

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    @contextmanager
    def repeated(self, file: Path, times: int) -> Iterator[Path]:
        with self.scratch() as folder:
            with open(folder / file.name, "wb") as copy, open(file, "rb") as source:
                source.seek(-1, 2)
                missing_newline = b"" if source.read() == b"\n" else b"\n"
                for _ in range(times):
                    source.seek(0)
                    shutil.copyfileobj(source, copy)
                    copy.write(missing_newline)
            yield folder / file.name

    @contextmanager
    def split(self, file: Path, pieces: int) -> Iterator[Path]:
        """A folder that holds the file's lines in so many files."""
        with self.scratch() as folder:
            subprocess.run(["split", "-d", "-a", "6", "-n", f"l/{pieces}", file, folder / "part"], check=True)
            yield folder

    @contextmanager
    def archives(self, file: Path, count: int, lines_in_each: int) -> Iterator[Path]:
        """A folder that holds the file's first lines in so many gzip files."""
        with self.scratch() as folder, open(file, "rb") as lines:
            for number in range(count):
                text = b"".join(islice(lines, lines_in_each))
                (folder / f"part{number:06}.log.gz").write_bytes(gzip.compress(text, compresslevel=1))
            yield folder

    @contextmanager
    def daily_archives(self, file: Path, first_day: date, days: int) -> Iterator[Path]:
        """A folder with a gzip file for each day, which holds an equal share of an access log's lines, dated anew."""
        with self.split(file, days) as folder:
            for number, piece in enumerate(sorted(folder.iterdir())):
                day, lines = first_day + timedelta(days=number), piece.read_bytes().splitlines(keepends=True)
                stamps = [f"[{day:%d/%b/%Y}:{minute // 60:02}:{minute % 60:02}".encode() for minute in range(1440)]
                text = b"".join(ACCESS_MINUTE.sub(stamps[at * 1440 // len(lines)], line, 1)
                                for at, line in enumerate(lines))
                (folder / f"access.log-{day:%Y%m%d}.gz").write_bytes(gzip.compress(text, compresslevel=6))
                piece.unlink()
            yield folder

    def _rotated(self, file: Path, kept: Path) -> Path:
        """A folder that holds the file as logrotate would leave it: in 14 files, all but two compressed."""
        if not kept.exists():
            with self.split(file, 14) as folder:
                for age, piece in enumerate(sorted(folder.iterdir(), reverse=True)):
                    name = piece.rename(folder / f"access.log.{age}".removesuffix(".0"))
                    if age > 1:
                        subprocess.run(["gzip", name], check=True)
                shutil.copytree(folder, kept)
        return kept

    def _generator(self, name: str) -> str:
        source, program = HERE / f"{name}.cpp", self.folder / name
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            # Always g++: the order in which operands draw random numbers is the compiler's choice.
            subprocess.run(["g++", "-O2", "-std=c++20", "-o", program, source], check=True)
        return str(program)

    def _kept(self, name: str, writer: list[str]) -> Path:
        file, unfinished = self.folder / name, self.folder / f"{name}.part"
        if not file.exists():
            with open(unfinished, "wb") as output:
                subprocess.run(writer, stdout=output, check=True)
            unfinished.rename(file)
        return file

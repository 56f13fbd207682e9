"""The ways of running logmill that must never change its answer."""
import bz2
import gzip
import lzma
import subprocess
import zlib
from dataclasses import dataclass

from .binary import kernels

# logmill starts this many only with 512 MiB to use, and for a tiny input only if LOGMILL_CHUNK_BYTES is set.
MANY_THREADS = 32


def zstd(content):
    return subprocess.run(["zstd", "-q1c"], input=content, capture_output=True, check=True).stdout


COMPRESSORS = {
    "gzip": lambda content: gzip.compress(content, 1, mtime=0),
    "bzip2": lambda content: bz2.compress(content, 1),
    "xz": lambda content: lzma.compress(content, preset=0),
    "zstd": zstd,
    "deflate": zlib.compress,
}


def pieces(rng, sequence, count):
    cuts = [0, *sorted(rng.randint(0, len(sequence)) for _ in range(count - 1)), len(sequence)]
    return [sequence[start:end] for start, end in zip(cuts, cuts[1:])]


@dataclass
class Way:
    env: dict
    threads: int
    compressor: str
    piped: bool

    @classmethod
    def random(cls, rng):
        threads = rng.choice([1, 2, 3, 8, MANY_THREADS])
        # Large chunks would leave nearly all of many threads without work.
        large = [4096, 1 << 20] if threads < MANY_THREADS else []
        env = {"LOGMILL_SIMD": rng.choice(kernels()), "LOGMILL_MMAP": rng.randrange(2),
               "LOGMILL_CHUNK_BYTES": rng.choice([1, rng.randint(2, 63), 64, rng.randint(65, 700), *large])}
        return cls(env, threads, rng.choice([""] * 8 + list(COMPRESSORS)), rng.random() < .3)

    def prepare(self, test, rng, content):
        """The further arguments, and the options of the process, that give logmill the content in this way."""
        if self.compressor:
            content = b"".join(map(COMPRESSORS[self.compressor], pieces(rng, content, rng.randint(1, 3))))
        if self.piped:
            return ["-j", self.threads], {"env": self.env, "stdin": content}
        return ["-j", self.threads, test.write("input", content)], {"env": self.env}

    def answer(self, test, rng, arguments, content):
        further, options = self.prepare(test, rng, content)
        return test.answer(*arguments, *further, **options)


def assert_any_way_gives(test, rng, arguments, content, wanted, ways=3):
    for _ in range(ways):
        way = Way.random(rng)
        test.assert_same(way.answer(test, rng, arguments, content), wanted, f"{arguments} {way}")

"""Times whole processes in turn, and holds them to the same answer."""
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Contender:
    argv: list[str]
    answer: str = "cat"  # an untimed shell filter that brings standard output to the form that is compared
    cache: Path | None = None  # where logmill keeps its index; by default, a new folder for each run


@dataclass
class Result:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    answer_digest: bytes


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(contender: Contender) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        output, peak = Path(folder, "output"), Path(folder, "peak")
        # A child of this script would start from the script's own peak; a child of time(1) starts small.
        argv = ["/usr/bin/time", "-f", "%M", "-o", str(peak), *contender.argv]
        with open(output, "wb") as stdout:
            cpu_before, start = cpu_seconds_of_children(), time.perf_counter()
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
                                  env=os.environ | {"XDG_CACHE_HOME": str(contender.cache or folder)})
            seconds, cpu_seconds = time.perf_counter() - start, cpu_seconds_of_children() - cpu_before
        if done.returncode:
            sys.exit(f"{shlex.join(contender.argv)} failed:\n{done.stderr.decode(errors='replace')[-800:]}")
        with open(output, "rb") as stdin:
            digest = subprocess.check_output(["bash", "-o", "pipefail", "-c", f"{contender.answer} | cksum"],
                                             stdin=stdin)
        if digest.split()[1] == b"0":
            sys.exit(f"{shlex.join(contender.argv)} gave no answer")
        return Result(seconds, cpu_seconds, int(peak.read_text()) * 1024, digest)


def race(contenders: dict[str, Contender], runs: int, same_answer: bool = True) -> dict[str, Result]:
    """Gives each contender's median time and highest peak. Runs are interleaved, so that drift hits all alike."""
    os.sync()  # or the writing back of a new input file would be timed too
    rounds = [{name: run_once(contender) for name, contender in contenders.items()} for _ in range(runs)]
    first = next(iter(contenders))
    results = {}
    for name, contender in contenders.items():
        own = [each[name] for each in rounds]
        reference = first if same_answer else name
        if any(result.answer_digest != rounds[0][reference].answer_digest for result in own):
            sys.exit(f"answers differ:\n  {shlex.join(contenders[reference].argv)}\n  {shlex.join(contender.argv)}")
        results[name] = Result(statistics.median(result.seconds for result in own),
                               statistics.median(result.cpu_seconds for result in own),
                               max(result.peak_bytes for result in own), own[0].answer_digest)
    return results


def warm(file: Path) -> Path:
    """Brings the file, or those of the folder, into the page cache."""
    subprocess.run(["cat", *(file.iterdir() if file.is_dir() else [file])], stdout=subprocess.DEVNULL, check=True)
    return file

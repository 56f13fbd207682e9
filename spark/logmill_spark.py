#!/usr/bin/env python3
"""usage: spark-submit logmill_spark.py COMMAND [OPTION...] PATH...

Runs logmill's pv, sitecount, respsize, wordcount or query on Spark's executors, and gives the result and counters
that one machine would. A PATH is a file, folder or pattern in any Hadoop file system. Besides the options that
`logmill COMMAND --help` lists:

  --output-dir DIR   Write part-00000, _counters.json and _SUCCESS to this new folder, in any Hadoop file system
  --binary FILE      The static logmill to send (default: the one installed with this script, or on PATH)
  --split-bytes N    Input for each task (default: 134217728)
  --partitions N     Tasks that merge, up to 512 (default: one for every 8 that read, and at least 2)
"""
from __future__ import annotations

import functools
import getopt
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from py4j.protocol import Py4JJavaError  # type: ignore[import]
from pyspark import RDD, SparkConf, SparkContext, SparkFiles, StorageLevel
from pyspark.serializers import NoOpSerializer

MIB = 1 << 20
HEAD_BYTES = 2 * MIB
WINDOW_BYTES = 128 << 10  # how far past its place a cut is looked for
RECORD_BYTES = 64 << 10  # PySpark's shuffle holds up to 1,000 records before it looks at their size
MOST_PARTITIONS = 512
DONE, IO_ERROR, USAGE, ALERT = 0, 1, 2, 4

COMMANDS = ("pv", "sitecount", "respsize", "wordcount", "query")
ONLY_COUNTING = f"the commands that run on Spark are {', '.join(COMMANDS)}"
OWN_OPTIONS = ("output-dir", "binary", "split-bytes", "partitions")
REFUSED = ("state", "delta", "rejects", "keep-going", "partial", "piece-of", "sample")
DRIVER_ONLY = ("output", "output-format", "titles", "no-csv-guard", "metric-prefix", "counters", "max-dropped",
               "strict", "quiet", "temp-dir")
PRESET_FIELDS = {"respsize": ("ip", "bytes"), "sitecount": ("site",), "pv": ("path", "page", "status")}

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`"""
QUERY_TOKEN = re.compile(rf"(?P<list>\bin\s*@\s*)(?P<file>{QUOTED}|[^\s)]+)|{QUOTED}|\\.|\w*\s*\(|[,)]", re.I)
TABLE_ARGUMENT = re.compile(rf"\s*({QUOTED}|[^,)]*[^,)\s])")

# Python workers cannot call Hadoop's FileSystem, and Spark's own readers decode text, end lines at a lone CR or hold
# a whole file in memory. This class is compiled by Janino, which is part of Spark and knows no generics.
RANGE_READER = """
import java.util.Iterator;
import org.apache.hadoop.fs.*;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.util.*;

public class LogmillRanges implements FlatMapFunction, Iterator, TaskCompletionListener {
  private SerializableConfiguration settings;
  private Iterator words;  // URI, start and length of each range
  private FSDataInputStream stream;
  private long left;

  public void configure(org.apache.hadoop.conf.Configuration c) { settings = new SerializableConfiguration(c); }

  public Iterator call(Object ranges) {
    TaskContext.get().addTaskCompletionListener(this);
    words = new java.util.Scanner((String) ranges).useDelimiter("\\n");
    return this;
  }

  public boolean hasNext() { return left > 0 || words.hasNext(); }

  public Object next() {
    try {
      if (left == 0) {
        if (stream != null) stream.close();
        Path path = new Path(java.net.URI.create((String) words.next()));
        stream = path.getFileSystem(settings.value()).open(path);
        stream.seek(Long.parseLong((String) words.next()));
        left = Long.parseLong((String) words.next());
      }
      byte[] chunk = new byte[(int) Math.min(left, 256L << 10)];
      stream.readFully(chunk);
      left -= chunk.length;
      return chunk;
    } catch (java.io.IOException e) {
      throw new java.io.UncheckedIOException(e);
    }
  }

  public void onTaskCompletion(TaskContext task) { org.apache.hadoop.io.IOUtils.closeStream(stream); }
}
"""

Options = list[tuple[str, str]]  # long names without dashes; a switch has an empty value
Range = tuple[str, int, int]  # URI, start, end


class Failure(Exception):
    """Its text carries the exit code and message through the stack trace that Spark makes of a failed task."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"logmill failed: {json.dumps(self.args)}"

    @staticmethod
    def of_java(error: Any) -> Failure:
        text = error.java_exception.toString()
        found = re.search(r"logmill failed: (\[\d.*\])", text)
        return Failure(*json.loads(found[1])) if found else Failure(IO_ERROR, text.partition("\n")[0])


class Log(NamedTuple):
    name: str
    uri: str
    size: int
    modified: float


class Piece(NamedTuple):
    log: Log
    start: int
    end: int
    sample_end: int = 0  # a piece that is not the first takes its format from this much of the log's start

    def ranges(self) -> list[Range]:
        return [(self.log.uri, 0, self.sample_end), (self.log.uri, self.start, self.end)]


def words_of(options: Options) -> list[str]:
    return [word for name, value in options for word in (f"--{name}", value) if word]


def logmill(binary: str, words: list[str], zone: str = "UTC", folder: str | None = None,
            stdout: IO[bytes] | int = subprocess.PIPE) -> subprocess.CompletedProcess[str]:
    return subprocess.run([binary, *words], cwd=folder, env={**os.environ, "TZ": zone}, stdin=subprocess.DEVNULL,
                          stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")


def checked(done: subprocess.CompletedProcess[str]) -> subprocess.CompletedProcess[str]:
    if done.returncode < 0:
        raise Failure(IO_ERROR, f"the binary was ended by signal {-done.returncode}; --max-memory may be too high")
    if done.returncode != DONE:
        raise Failure(done.returncode, done.stderr.removeprefix("logmill: ").rstrip())
    return done


# What runs on the executors.

def take(chunks: Iterator[bytes], size: int) -> Iterator[bytes]:
    while size > 0:
        chunk = next(chunks)
        size -= len(chunk)
        yield chunk


def records_of(part: Path, number: int) -> Iterator[tuple[int, int, bytes]]:
    with open(part, "rb") as file:
        while chunk := file.read(RECORD_BYTES):
            yield number, file.tell() - len(chunk), chunk


def write_parts(records: Iterable[tuple[int, int, bytes]], folder: Path) -> None:
    """Records may come in any order. Names keep the order of the input."""
    for number, offset, chunk in records:
        with open(os.open(folder / f"{number:09}", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.seek(offset)
            file.write(chunk)


def sample_in(head: bytes) -> bytes:
    """What logmill tells a format from: 128 lines or 1 MiB, after blank ones. Empty if the head is too short."""
    start = end = len(head) - len(head.lstrip(b"\0 \t\r\n"))
    for _ in range(128):
        end = head.find(b"\n", end) + 1
        if end == 0 or end - start >= MIB:
            break
    return head[:end]


class Work(NamedTuple):
    binary_name: str
    zone: str
    files: dict[str, bytes]  # that the options name
    query: list[str]
    inspection: list[str]
    resources: list[str]

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        folder = tempfile.TemporaryDirectory(dir=os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None)
        for name, content in self.files.items():
            Path(folder.name, name).write_bytes(content)
        Path(folder.name, "parts").mkdir()
        return folder

    def run(self, folder: str, *words: str) -> subprocess.CompletedProcess[str]:
        return logmill(os.path.abspath(SparkFiles.get(self.binary_name)), [*words, *self.resources, "--temp-dir", "."],
                       self.zone, folder)

    def merge(self, folder: str, *words: str) -> None:
        checked(self.run(folder, "merge", "parts", "--partial", "--max-dropped", "100%", "-o", "result", *words))

    def find_cuts(self, ranges: list[Range], chunks: Iterator[bytes]) -> Iterator[tuple[int, list[int]]]:
        """From a log's head and a window at each place to cut: where its sample ends, and where pieces may start."""
        contents = (b"".join(take(chunks, end - start)) for _, start, end in ranges)
        sample = sample_in(next(contents))
        with self.scratch() as folder:
            Path(folder, "sample").write_bytes(sample)
            done = self.run(folder, *self.inspection, "-O", "jsonl", "sample")
        # The start of an archive is reported as cut off. Any real fault comes up again when the whole is read.
        found = json.loads(done.stdout) if done.returncode == DONE else {}
        splittable = found.get("splittable") and found["format"]
        cuts = set()
        for (_, start, _), window in zip(ranges[1:], contents):
            newline = window.find(b"\n", max(0, len(sample) - start))
            if splittable and 0 <= newline < len(window) - 1:
                cuts.add(start + newline + 1)
        yield len(sample), sorted(cuts)

    def query_pieces(self, number: int, pieces: list[Piece], chunks: Iterator[bytes], partitions: int) -> Iterator[Any]:
        """Yields (partition, record) for the parts, and (-1, messages) for each piece that held records."""
        with self.scratch() as folder:
            for index, piece in enumerate(pieces):
                # Files, not a pipe: syslog's year comes from the time of the last change.
                for name, (_, start, end) in zip(("sample", "piece"), piece.ranges()):
                    with open(Path(folder, name), "wb") as file:
                        file.writelines(take(chunks, end - start))
                    os.utime(file.name, (piece.log.modified, piece.log.modified))
                output = ["result", "--partitions", str(partitions)] if len(pieces) == 1 else [f"parts/{index:09}"]
                done = self.run(folder, *self.query, "--partial", "--max-dropped", "100%", "--counters", "counters",
                                "--piece-of", piece.log.name, *(["--sample", "sample"] if piece.start else []),
                                "-o", *output, "piece")
                done.stderr = re.sub("^logmill: piece:", lambda _: f"logmill: {piece.log.name}:", done.stderr)
                checked(done)
                counters = json.loads(Path(folder, "counters").read_text())
                unparsed = sum(counters["dropped"].get(reason, 0) for reason in ("malformed", "line_too_long"))
                if counters["lines"] > counters["skipped"] + unparsed:
                    yield -1, re.findall(r"^logmill: (warning: .*|.* as the header; .*)", done.stderr, re.M)
            if len(pieces) > 1:
                self.merge(folder, "--partitions", str(partitions))
            for partition in range(partitions):
                for record in records_of(Path(folder, f"result.{partition}"), number):
                    yield partition, record

    def combine(self, partition: int, records: Iterator[Any]) -> Iterator[tuple[int, int, bytes]]:
        with self.scratch() as folder:
            write_parts((record for _, record in records), Path(folder, "parts"))
            self.merge(folder)
            yield from records_of(Path(folder, "result"), partition + 1)


# The command line.

def find_binary(words: list[str]) -> str:
    named = [word.partition("=")[2] or following for word, following in zip(words, [*words[1:], ""])
             if word.partition("=")[0] == "--binary"]
    installed = os.path.join(os.path.dirname(os.path.realpath(__file__)), "../../bin/logmill")
    found = shutil.which(os.path.abspath(named[-1])) if named else shutil.which(installed) or shutil.which("logmill")
    if not found:
        raise Failure(USAGE, "cannot find a logmill to run; name the static binary with --binary")
    return os.path.abspath(found)


def options_of(binary: str, command: str) -> dict[str, tuple[str, bool]]:
    """Each option's letter and whether it takes a value. They are read from the help, so that no list goes stale."""
    text = checked(logmill(binary, [command, "--help"])).stdout
    return {name: (letter, bool(value))
            for letter, name, value in re.findall(r"^  (?:-(\w),|   ) --([\w-]+)( [A-Z])?", text, re.M)}


def parse(binary: str, words: list[str]) -> tuple[str, Options, list[str]]:
    known = options_of(binary, "wordcount") | {name: ("", True) for name in OWN_OPTIONS}
    names = {f"-{letter}": name for name, (letter, _) in known.items() if letter}
    try:
        typed, operands = getopt.gnu_getopt(words, "".join(a + ":" * value for a, value in known.values() if a),
                                            [name + "=" * value for name, (_, value) in known.items()])
    except getopt.GetoptError as error:
        raise Failure(USAGE, f"{error.msg}; {ONLY_COUNTING}") from None
    if not operands or operands[0] not in COMMANDS:
        raise Failure(USAGE, ONLY_COUNTING)
    options = [(names.get(name, name[2:]), value) for name, value in typed]
    for name, value in options:
        if name in REFUSED:
            raise Failure(USAGE, f"--{name} does not work on Spark")
        if known[name][1] and not value:
            raise Failure(USAGE, f"--{name} is empty")
        if name in ("output", "counters") and "://" in value:
            raise Failure(USAGE, f"--{name} is a file on the driver; --output-dir writes to any file system")
        if name in ("split-bytes", "partitions") and not re.fullmatch("[1-9][0-9]*", value):
            raise Failure(USAGE, f"--{name}: '{value}' is not a whole number from 1")
    if {"output", "output-dir"} <= dict(options).keys():
        raise Failure(USAGE, "--output and --output-dir cannot be used together")
    if len(operands) == 1 or "-" in operands:
        raise Failure(USAGE, "name the files or folders to read; executors cannot share standard input")
    return operands[0], options, operands[1:]


def with_files_renamed(name: str, text: str, rename: Callable[[str], str]) -> str:
    """An option's text, with a new name for each file in it: of `in @FILE`, `lookup(F, FILE)` and the like."""
    if name == "stopwords":
        return rename(text)
    if name == "log-format" and text.startswith("@"):
        return "@" + rename(text[1:])
    if name not in ("by", "agg", "per", "sort", "where", "having", "fail-if", "require", "field", "time-field"):
        return text
    places = []
    calls: list[str] = []  # the brackets that are open, by their function's name
    for token in QUERY_TOKEN.finditer(text):
        if token["list"]:
            places.append(token.span("file"))
        elif token[0] == ")":
            del calls[-1:]
        elif token[0].endswith("(") and token[0] != "\\(":
            calls.append(token[0][:-1].strip().lower())
        elif token[0] == "," and calls[-1:] == ["lookup"] and (table := TABLE_ARGUMENT.match(text, token.end())):
            places.append(table.span(1))
    for start, end in reversed(places):
        path, mark = text[start:end], text[start]
        if mark in "'\"`":
            path = path[1:-1].replace("\\" + mark, mark)
        if os.path.isfile(path):
            text = text[:start] + rename(path) + text[end:]
    return text


def inspection_for(command: str, options: Options) -> list[str]:
    """`inspect` with the fields that the command adds, since they take part in choosing the format."""
    given = dict(options)
    added = []
    if command == "respsize":
        added += [] if given.keys() & {"by", "every"} else ["--by", "ip"]
        added += [] if "agg" in given else ["--agg", "sum(bytes)"]
    if command == "wordcount" and given.keys() == {"now"}:
        added += ["--format", "text"]
    return ["inspect", *words_of([("require" if name == "field" else name, value) for name, value in options]), *added]


# What runs on the driver.

@functools.cache
def range_reader(spark: Any) -> Any:
    compiler = spark._jvm.org.codehaus.janino.SimpleCompiler()
    compiler.cook(RANGE_READER)
    path = os.path.join(spark._temp_dir, "logmill-ranges.jar")
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("LogmillRanges.class", bytes(compiler.getBytecodes()["LogmillRanges"]))
    spark._jsc.addJar(Path(path).as_uri())
    reader = compiler.getClassLoader().loadClass("LogmillRanges").newInstance()
    reader.configure(spark._jsc.hadoopConfiguration())
    return reader


def map_ranges(spark: Any, tasks: list[list[Range]], action: Callable[[int, Iterator[bytes]], Iterator[Any]]) -> Any:
    """Calls `action` on the executors with each task's number and bytes, in chunks that never span two ranges."""
    def act(number: int, chunks: Iterator[bytes]) -> Iterator[Any]:
        yield from action(number, chunks)
        next(chunks, None)  # Spark keeps a Python worker only if it has seen the end of its input

    texts = ["".join(f"{uri}\n{start}\n{end - start}\n" for uri, start, end in ranges if end > start)
             for ranges in tasks]
    chunks = spark._jsc.parallelize(texts, len(texts)).flatMap(range_reader(spark))
    return RDD(chunks, spark, NoOpSerializer()).mapPartitionsWithIndex(act)


def hadoop_path(spark: Any, name: str) -> tuple[Any, Any]:
    path = spark._jvm.org.apache.hadoop.fs.Path(name)
    return path.getFileSystem(spark._jsc.hadoopConfiguration()), path


def list_logs(spark: Any, operand: str) -> Iterator[Log]:
    system, path = hadoop_path(spark, operand)

    def visible(statuses: Any) -> list[tuple[str, Any]]:
        named = ((status.getPath().getName(), status) for status in statuses)
        return sorted((each for each in named if each[0][0] not in "._"), key=lambda each: each[0])

    def walk(name: str, status: Any) -> Iterator[Log]:
        if status.isDirectory():
            for child, its_status in visible(system.listStatus(status.getPath())):
                yield from walk(os.path.join(name, child), its_status)
        else:
            yield Log(name, status.getPath().toUri().toString(), status.getLen(), status.getModificationTime() / 1000)

    if system.exists(path):
        yield from walk(operand, system.getFileStatus(path))
        return
    matches = {status.getPath().toString(): status for _, status in visible(system.globStatus(path) or [])}
    if not matches:
        raise Failure(IO_ERROR, f"{operand}: no such file")
    for name in sorted(matches):
        yield from walk(name if path.toUri().getScheme() else matches[name].getPath().toUri().getPath(), matches[name])


def plan_tasks(spark: Any, work: Work, logs: list[Log], split: int) -> list[list[Piece]]:
    large = [log for log in dict.fromkeys(logs) if log.size > split]
    probes = [[(log.uri, 0, min(HEAD_BYTES, log.size))] +
              [(log.uri, at, min(at + WINDOW_BYTES, log.size)) for at in range(split, log.size, split)]
              for log in large]
    found = {}
    if large:
        probed = map_ranges(spark, probes, lambda number, chunks: work.find_cuts(probes[number], chunks))
        found = dict(zip(large, probed.collect()))
    tasks: list[list[Piece]] = []
    room = 0
    for log in logs:
        sample_end, cuts = found.get(log, (0, []))
        for start, end in zip([0, *cuts], [*cuts, log.size]):
            cost = end - start + split // 128  # each piece also starts a process
            if cost > room:
                tasks.append([])
                room = split
            tasks[-1].append(Piece(log, start, end, sample_end if start else 0))
            room -= cost
    return tasks


def count_and_merge(spark: Any, work: Work, tasks: list[list[Piece]], partitions: int, parts: Path) -> list[list[str]]:
    """Leaves one part for each key partition in `parts`. Returns the messages of each piece that held records."""
    counted = map_ranges(spark, [[each for piece in task for each in piece.ranges()] for task in tasks],
                         lambda number, chunks: work.query_pieces(number, tasks[number], chunks, partitions))

    def combine(partition: int, records: Iterator[Any]) -> Iterator[Any]:
        return work.combine(partition, records) if partition < partitions else (notes for _, notes in records)

    # Messages go to a partition of their own, the last.
    merged = counted.partitionBy(partitions + 1, lambda key: key).mapPartitionsWithIndex(combine)
    merged.persist(StorageLevel.DISK_ONLY)
    try:
        merged.count()  # merges in parallel what is then fetched one partition at a time
        messages = []
        for record in merged.toLocalIterator():
            if isinstance(record, list):
                messages.append(record)
            else:
                write_parts([record], parts)
        return messages
    finally:
        merged.unpersist()


def judge(command: str, messages: list[list[str]], quiet: bool) -> list[str]:
    """A piece only warns of a field that it lacks. If all lack it, that is what one machine would refuse or say."""
    def lacked(message: str) -> re.Match[str] | None:
        return re.match(r"warning: (?:unknown field '(.*)': no record holds it|no line logs '(.*)', so)", message)

    lacks = [{found[0]: found for found in map(lacked, notes) if found} for notes in messages]
    said = []
    for key, found in lacks[0].items() if lacks else ():
        if not all(key in others for others in lacks):
            continue
        if (name := found[1] or found[2]) in PRESET_FIELDS.get(command, ()):
            raise Failure(USAGE, f"the input does not suit {command}: no record holds '{name}'; try query --by")
        if found[1]:
            raise Failure(USAGE, found.string.removeprefix("warning: "))
        said.append(found.string)
    others = sorted({message for notes in messages for message in notes if not lacked(message)})
    header_notes = [message for message in others if not message.startswith("warning: ")]
    return ([] if quiet else header_notes[:1]) + said + [each for each in others if each.startswith("warning: ")][:1]


def check_outputs(spark: Any, given: dict[str, str], inputs: list[str]) -> None:
    for name in given.keys() & {"output", "counters"}:
        if os.path.realpath(given[name]) in (os.path.realpath(path) for path in inputs):
            raise Failure(USAGE, f"{given[name]} is an input, so --{name} cannot overwrite it")
        if not os.path.isdir(os.path.dirname(given[name]) or "."):
            raise Failure(IO_ERROR, f"{given[name]}: its folder does not exist")
    if "output-dir" in given:
        system, path = hadoop_path(spark, given["output-dir"])
        if system.exists(path):
            raise Failure(USAGE, f"--output-dir: {given['output-dir']} exists already")


def upload(spark: Any, folder: str, files: dict[str, Path]) -> None:
    for name, file in files.items():
        system, path = hadoop_path(spark, f"{folder}/{name}")
        system.copyFromLocalFile(False, False, hadoop_path(spark, f"file://{file}")[1], path)
    system, path = hadoop_path(spark, f"{folder}/_SUCCESS")
    system.create(path).close()


def check_query(binary: str, command: str, options: Options, zone: str, parts: Path) -> None:
    """A run over nothing finds mistakes before the cluster works. It leaves a first part with the titles as typed."""
    query = words_of([each for each in options if each[0] not in DRIVER_ONLY])
    checked(logmill(binary, [command, *query, "--partial", "-o", str(parts / "0"), str(parts)], zone))
    output = words_of([each for each in options if each[0] in DRIVER_ONLY and each[0] not in ("output", "counters")])
    trial = logmill(binary, ["merge", *output, str(parts)], zone)
    if trial.returncode != ALERT:
        checked(trial)


def work_for(spark: Any, binary: str, command: str, options: Options, zone: str) -> tuple[Work, list[str]]:
    """Also returns the files that the options name."""
    sent: dict[str, str] = {}
    query = []
    for name, text in options:
        new_text = with_files_renamed(name, text, lambda path: sent.setdefault(path, f"file{len(sent)}"))
        # A run over nothing cannot know which kind of pv this is, so its titles come from the executors.
        if command == "pv" and name in ("by", "agg", "per") and text != new_text and " as " not in text.lower():
            raise Failure(USAGE, f"--{name}: on Spark, pv needs 'as NAME' after a column that reads a file")
        if name not in (*DRIVER_ONLY, "threads", "max-memory"):
            query.append((name, new_text))
    given = dict(options)
    resources = ["--threads", given.get("threads", spark.getConf().get("spark.task.cpus", "1")),
                 "--max-memory", given.get("max-memory", "256MiB")]
    inspected = options_of(binary, "inspect").keys() | {"field"}
    inspection = inspection_for(command, [each for each in query if each[0] in inspected])
    files = {name: Path(path).read_bytes() for path, name in sent.items()}
    return Work(os.path.basename(binary), zone, files, [command, *words_of(query)], inspection, resources), list(sent)


def deliver(spark: Any, binary: str, options: Options, zone: str, scratch: Path,
            given: dict[str, str]) -> tuple[int, str]:
    """Ranks and writes the merged parts, under the user's limit on dropped lines."""
    merging = options_of(binary, "merge").keys() - {"per", "counters"}
    result, counters = scratch / ("result" if "output-dir" in given else "stdout"), scratch / "counters"
    with open(result, "wb") as stdout:
        done = logmill(binary, ["merge", *words_of([each for each in options if each[0] in merging]),
                                "--counters", str(counters), str(scratch / "parts")], zone, stdout=stdout)
    if counters.exists() and "counters" in given:
        shutil.copyfile(counters, given["counters"])
    if "output-dir" in given and done.returncode in (DONE, ALERT):
        upload(spark, given["output-dir"], {"part-00000": result, "_counters.json": counters})
    return done.returncode, done.stderr


def run_job(spark: Any, words: list[str], scratch: Path) -> tuple[int, str]:
    binary = find_binary(words)
    command, options, operands = parse(binary, words)
    given = dict(options)
    zone = os.environ.get("TZ", spark._jvm.java.util.TimeZone.getDefault().getID().replace("Etc/UTC", "UTC"))
    # An age must be the same instant in every task.
    options = [("now", str(int(time.time()))), *(each for each in options if each[0] not in OWN_OPTIONS)]
    parts = scratch / "parts"
    parts.mkdir()
    check_query(binary, command, options, zone, parts)
    work, files_named = work_for(spark, binary, command, options, zone)
    logs = [log for operand in operands for log in list_logs(spark, operand)]
    local_logs = [unquote(urlsplit(log.uri).path) for log in logs if log.uri.startswith("file:")]
    check_outputs(spark, given, [*local_logs, *files_named])

    spark.addFile(Path(binary).as_uri())
    tasks = plan_tasks(spark, work, logs, int(given.get("split-bytes", 128 * MIB)))
    partitions = min(MOST_PARTITIONS, int(given.get("partitions", max(2, len(tasks) // 8))))
    said = judge(command, count_and_merge(spark, work, tasks, partitions, parts) if tasks else [], "quiet" in given)
    code, summary = deliver(spark, binary, options, zone, scratch, given)
    return code, "".join(f"logmill: {message}\n" for message in said) + summary


def run(spark: Any, words: list[str], scratch: Path) -> tuple[int, str]:
    """Returns the exit code and the text for standard error. Standard output is left in scratch/stdout."""
    (scratch / "stdout").touch()
    try:
        return run_job(spark, words, scratch)
    except Py4JJavaError as error:
        failure = Failure.of_java(error)
    except OSError as error:
        failure = Failure(IO_ERROR, str(error))
    except Failure as error:
        failure = error
    return failure.code, f"logmill: {failure.message}\n"


def main(words: list[str]) -> int:
    if not words or {"-h", "--help"} & set(words):
        print(__doc__, end="")
        return DONE if words else USAGE
    settings = SparkConf().setIfMissing("spark.log.level", "ERROR")
    with SparkContext(conf=settings) as spark, tempfile.TemporaryDirectory() as scratch:
        code, messages = run(spark, words, Path(scratch))
        # spark-submit mixes this process's standard error into its output, but keeps the JVM's two apart.
        java = spark._jvm.java
        try:
            java.nio.file.Files.copy(java.io.File(scratch, "stdout").toPath(),
                                     java.io.FileOutputStream(java.io.FileDescriptor.out))
        except Py4JJavaError as error:
            if "Broken pipe" not in (problem := Failure.of_java(error).message):
                code, messages = IO_ERROR, f"logmill: standard output: {problem}\n"
        java.io.FileOutputStream(java.io.FileDescriptor.err).write(messages.encode(errors="backslashreplace"))
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

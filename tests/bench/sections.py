"""The measurements. Each section yields the titles of a table and then its rows."""
import os
import random
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import cycle, islice
from pathlib import Path

from following import WRITES_PER_SECOND, idle_share, rate_and_lag, resident_sizes
from inputs import KEY_LINE_BYTES, MB, Inputs
from measure import Contender, Result, race, run_once, warm
from shapes import SHAPES
from sweep import COMBINED, SWEPT_LOGS
from workloads import DUCK_ACCESS, WORKLOADS

Table = Iterator[list[str]]

RESPSIZE_IN_AWK = 'NF>=10{a[$1]+=$10} END{for(k in a)printf "%s\\t%.0f\\n",k,a[k]}'
DISTINCT_KEYS_PER_MB = 50_000
SPILL_LIMIT_MIB = 256
SMALL_FILES = 5_000
LAUNCHES = 500
ARCHIVES_PER_MB = 50
LINES_PER_ARCHIVE = 10
SECONDS_TO_SETTLE = 2.5  # a state does not trust the status of a file that changed in the last two
IDLE_LOGS = 20
FOLLOWED_LINES_PER_MB = 500  # each second
NEW_KEYS_PER_SECOND = 20_000


@dataclass
class Bench:
    binary: str
    inputs: Inputs
    mb: int
    runs: int
    peers: list[str]
    workloads: list[str]
    own_logs: list[Path]
    follow_seconds: int

    def log(self, kind: str, divided_by: int = 1) -> Path:
        return warm(self.inputs.log(kind, max(1, self.mb // divided_by)))

    def logmill(self, *arguments: str | Path) -> Contender:
        return Contender([self.binary, *map(str, arguments)])

    def workload(self, name: str, file: Path, *options: str) -> Contender:
        return Contender([*WORKLOADS[name].logmill_command(self.binary, file), *options])

    def alone(self, contender: Contender) -> Result:
        return race({"logmill": contender}, self.runs)["logmill"]


def seconds(result: Result) -> str:
    return f"{result.seconds:.2f} s"


def peak(result: Result) -> str:
    return f"{result.peak_bytes / MB:,.0f} MB"


def ratio(above: Result, below: Result) -> str:
    return f"{above.seconds / below.seconds:.2f}"


def size(file: Path) -> str:
    return f"{file.stat().st_size / MB:,.0f} MB"


def rate(file: Path, result: Result) -> str:
    return f"{file.stat().st_size / MB / result.seconds:,.0f} MB/s"


def peers(bench: Bench) -> Table:
    """The same top ten from logmill and from general tools"""
    yield ["workload", "logmill", *bench.peers, "fastest peer / logmill", "logmill's peak memory"]
    for name in bench.workloads:
        work = WORKLOADS[name]
        file = bench.log(work.kind, work.divided_by)
        others = {peer: Contender(argv) for peer in bench.peers if (argv := work.peer_command(peer, file))}
        results = race({"logmill": bench.workload(name, file)} | others, bench.runs)
        ours = results.pop("logmill")
        fastest = min(results.values(), key=lambda result: result.seconds, default=None)
        yield [name, seconds(ours), *(seconds(results[peer]) if peer in results else "" for peer in bench.peers),
               ratio(fastest, ours) if fastest else "", peak(ours)]


def milliseconds(result: Result) -> str:
    return f"{result.seconds * 1000:,.0f} ms"


def text_in(file: Path, pattern: str, share: float) -> str:
    """Returns the first match after that share of the file."""
    with open(file, "rb") as log:
        log.seek(int(file.stat().st_size * share))
        return next(found[0] for line in log if (found := re.search(pattern, line.decode())))


def time_in(file: Path, share: float) -> str:
    return datetime.strptime(text_in(file, r"(?<=\[)\S+", share), "%d/%b/%Y:%H:%M:%S").isoformat() + "Z"


def skipping(bench: Bench) -> Table:
    """A time window or one value after another question, and searches, against DuckDB's own database and ripgrep"""
    def row(name: str, ours: Contender, peer: str, theirs: Contender) -> list[str]:
        own, other = race({"logmill": ours, peer: theirs}, bench.runs).values()
        return [name, milliseconds(own), f"{peer}, {milliseconds(other)}", ratio(other, own)]

    yield ["workload", "logmill", "peer", "peer / logmill"]
    log = bench.log("access")
    since, url = time_in(log, .99), text_in(log, r"/\S+\?id=\d{6}", .5)
    folder = bench.log("rotated")
    with bench.inputs.scratch() as cache:
        duckdb = ["duckdb", "-noheader", "-list", "-separator", "\t", str(cache / "log.duckdb"), "-c"]
        subprocess.run([*duckdb, "create table log as select ip, strptime(day,'[%d/%b/%Y:%H:%M:%S') t, status,"
                        f" split_part(request,' ',2) url from {DUCK_ACCESS.replace('FILE', str(log))}"], check=True)
        for name, earlier, test, key, condition in [
            ("recent", f"--since={time_in(log, .5)}", f"--since={since}", "status", f"t>='{since}'"),
            ("again", "--where=url=/absent", f"--where=url='{url}'", "ip", f"url='{url}'"),
        ]:
            run_once(Contender(bench.logmill("query", earlier, folder).argv, cache=cache))
            sql = f"select {key} k, count(*) v from log where {condition} group by 1 order by v desc, k limit 10"
            argv = bench.logmill("query", test, "--by", key, "--top", "10", folder).argv
            yield row(name, Contender(argv, cache=cache), "DuckDB", Contender([*duckdb, sql]))
    for name, kind, field in [("needle", "events", "msg"), ("trace", "app", "_line")]:
        file = bench.log(kind)
        text = text_in(file, r"(?<= )[a-z]+=\d{6}", .5)
        yield row(name, bench.logmill("query", "--where", f"{field}~{text}", file),
                  "ripgrep", Contender(["rg", "-c", text, str(file)]))
    files = [bench.log(kind) for kind in ("access", "events", "app")]
    text = text_in(files[2], r"(?<= )[a-z]+=\d{6}", .5)
    own, other = race({"logmill": bench.logmill("search", text, "-C", "3", *files),
                       "ripgrep": Contender(["rg", "-C", "3", text, *map(str, files)])}, bench.runs,
                      same_answer=False).values()
    yield ["context", milliseconds(own), f"ripgrep, {milliseconds(other)}", ratio(other, own)]
    yield row("top", bench.logmill("clean", "--where", "_line~POST", "--top", "5", log),
              "ripgrep", Contender(["rg", "-m5", "POST", str(log)]))


def index(bench: Bench) -> Table:
    """What the index costs a first run, and saves a second"""
    def row(title: str, folder: Path, *options: str) -> list[str]:
        argv = bench.logmill("query", *options, folder).argv
        with bench.inputs.scratch() as cache:
            run_once(Contender(argv, cache=cache))
            plain, first, second = race({"plain": Contender([*argv, "--no-index"]), "first": Contender(argv),
                                         "second": Contender(argv, cache=cache)}, bench.runs).values()
            stored = sum(file.stat().st_size for file in cache.glob("logmill/*"))
        return [title, *map(milliseconds, (plain, first, second)), ratio(first, plain), f"{stored / 1000:,.0f} kB"]

    yield ["question", "`--no-index`", "first run", "second run", "first / `--no-index`", "index"]
    log = bench.log("access")
    yield row("The last 1% of one plain file", log, "--since", time_in(log, .99))
    with bench.inputs.daily_archives(log, date(2025, 1, 1), 365) as folder:
        last_hour = ["--since", "1h", "--now", "2026-01-01T00:00Z"]
        yield row("`--since 1h` in a year of daily archives", folder, *last_hour)
        yield row("The same, with `-w url~checkout`", folder, *last_hour, "-w", "url~checkout")
        yield row("`--since 1h --compare 1w` in that year", folder, *last_hour, "--compare", "1w")
        yield row("`-w status=418` in that year", folder, "-w", "status=418")
        yield row("`-w url=/absent` in that year", folder, "-w", "url=/absent")
    count = bench.mb * ARCHIVES_PER_MB
    with bench.inputs.archives(log, count, LINES_PER_ARCHIVE) as folder:
        time.sleep(SECONDS_TO_SETTLE)
        yield row(f"`--since` in {count:,} archives of {LINES_PER_ARCHIVE} lines", folder, "--since", time_in(log, .99))


def jobs(bench: Bench) -> Table:
    """Other kinds of job, by their CPU time beside respsize's"""
    fields = ["clean", "--fields", "ip,time,url,status,bytes,ua", "-O"]
    yield ["job", "MB for each CPU second", "CPU time / respsize's"]
    for title, kind, arguments in [
        ("`browser`, `os` and `bot` with 20,000 agents", "agents", ["query", "--by", "browser,os,bot"]),
        ("`--extract` with `.*` on both sides", "access", ["query", "--extract", r".*Chrome/(?P<v>\d+).*", "-g", "v"]),
        ("`wordcount --words --lower`", "text", ["wordcount", "--words", "--lower", "--top", "10"]),
        ("`clean` of six fields to JSON lines", "access", [*fields, "jsonl"]),
        ("`clean` of six fields to CSV", "access", [*fields, "csv"]),
        ("Every row of `--by ip,url`", "access", ["query", "--by", "ip,url"]),
        ("`--per ip --by path --top 3`", "access", ["query", "--per", "ip", "--by", "path", "--top", "3"]),
        ("respsize's question on logfmt", "logfmt", ["query", "--by", "ip", "--agg", "sum(bytes)", "--top", "10"]),
        ("respsize on W3C", "w3c", ["respsize", "--top", "10"]),
    ]:
        file = bench.log(kind)
        # The output is large, and a disk's speed is not the question.
        job = bench.logmill(*arguments, file, "-o", os.devnull, "--counters", "/dev/stdout")
        own, usual = race({"job": job, "respsize": bench.workload("respsize", bench.log("access"))}, bench.runs,
                          same_answer=False).values()
        yield [title, f"{file.stat().st_size / MB / own.cpu_seconds:,.0f}",
               f"{own.cpu_seconds / usual.cpu_seconds:.1f}"]


def sweep(bench: Bench) -> Table:
    """The CPU time of each use of each kind of log, over that of a count by one key"""
    titles = list(SWEPT_LOGS["access"].uses())
    yield ["log", "MB for each CPU second", *titles[1:]]
    for name, log in SWEPT_LOGS.items():
        file = bench.log(log.kind, divided_by=4)
        results = race({title: bench.logmill(*arguments, *log.options, file)
                        for title, arguments in log.uses().items() if arguments}, bench.runs, same_answer=False)
        plain = results[titles[0]].cpu_seconds
        yield [name, f"{file.stat().st_size / MB / plain:,.0f}",
               *(f"{results[title].cpu_seconds / plain:.1f}" if title in results else "" for title in titles[1:])]


def clean(bench: Bench) -> Table:
    """One column of a tab-separated log, written to a file"""
    file = bench.log("flow")
    ours, cut = race({"logmill": bench.logmill("clean", "--fields", "13", file),
                      "cut": Contender(["cut", "-f13", str(file)])}, bench.runs).values()
    yield ["input", "`clean --fields 13`", "`cut -f13`", "cut / logmill"]
    yield [size(file), seconds(ours), seconds(cut), ratio(cut, ours)]


def memory(bench: Bench) -> Table:
    """Peak resident memory, mapped input included, on a log and on ten copies of it in one file"""
    yield ["workload", "input", "time", "peak memory"]
    for name in ("respsize", "pv"):
        once = bench.log(WORKLOADS[name].kind)
        with bench.inputs.repeated(once, 10) as tenfold:
            for file in (once, tenfold):
                result = bench.alone(bench.workload(name, warm(file)))
                yield [name, size(file), seconds(result), peak(result)]


def startup(bench: Bench) -> Table:
    """respsize on a file of one line, started again and again from a shell loop"""
    loop = ["sh", "-ec", f'for i in $(seq {LAUNCHES}); do "$@"; done', "sh"]
    with bench.inputs.scratch() as folder, open(bench.inputs.log("access", 1), "rb") as log:
        file = folder / "access.log"
        file.write_bytes(log.readline())
        commands = {"logmill": [bench.binary, "respsize"], "mawk": ["mawk", RESPSIZE_IN_AWK]}
        ours, mawk = race({name: Contender([*loop, *argv, str(file)]) for name, argv in commands.items()},
                          bench.runs).values()
    yield ["logmill", "mawk", "logmill / mawk"]
    yield [*(f"{result.seconds / LAUNCHES * 1000:.2f} ms" for result in (ours, mawk)), ratio(ours, mawk)]


def log_format(bench: Bench) -> Table:
    """nginx's combined format, built in and given as --log-format"""
    yield ["workload", "built in", "`--log-format`", "`--log-format` / built in"]
    file = bench.log("access")
    for name in ("respsize", "filter"):
        built_in, given = race({"built in": bench.workload(name, file),
                                "given": bench.workload(name, file, "--log-format", COMBINED)}, bench.runs).values()
        yield [name, seconds(built_in), seconds(given), ratio(given, built_in)]


def arithmetic(bench: Bench) -> Table:
    """A sum of a field, and of arithmetic on it"""
    yield ["aggregate", "time", "against `sum(bytes)`"]
    file = bench.log("access")
    results = race({text: bench.logmill("query", "--agg", text, file)
                    for text in ("sum(bytes)", "sum(bytes/1000)", "sum(bytes*0.001)", "sum(bytes+status)")},
                   bench.runs, same_answer=False)
    for text, result in results.items():
        yield [f"`{text}`", seconds(result), ratio(result, results["sum(bytes)"])]


def incident(bench: Bench) -> Table:
    """patterns against wordcount on an application's log, and explain against report on an access log"""
    yield ["command", "time", "memory", "beside", "time", "memory", "ratio"]
    for kind, command, other in [("app", ["patterns"], ["wordcount", "--top", "10"]),
                                 ("access", ["explain", "--when", "status=5xx", "--titles"], ["report"])]:
        file = bench.log(kind)
        own, beside = race({words[0]: bench.logmill(*words, file) for words in (command, other)},
                           bench.runs, same_answer=False).values()
        yield [f"`{command[0]}`", seconds(own), peak(own), f"`{other[0]}`", seconds(beside), peak(beside),
               ratio(own, beside)]


def spill(bench: Bench) -> Table:
    """Counting keys that are all distinct, with every row written to a file"""
    count = bench.mb * DISTINCT_KEYS_PER_MB
    file = warm(bench.inputs.keys(count, count))
    query = ["query", "--format", "tsv", "--by", "1", str(file)]
    limit = f"--max-memory={SPILL_LIMIT_MIB}MiB"
    pipeline = f"LC_ALL=C sort -S {SPILL_LIMIT_MIB}M {shlex.quote(str(file))} | uniq -c"
    results = race({"logmill": bench.logmill(*query), f"logmill `{limit}`": bench.logmill(*query, limit),
                    f"`LC_ALL=C sort -S {SPILL_LIMIT_MIB}M \\| uniq -c`":
                        Contender(["sh", "-c", pipeline], answer="mawk -v OFS='\t' '{print $2, $1}'")}, bench.runs)
    yield [f"{count:,} keys", "time", "time / in memory", "peak memory"]
    for name, result in results.items():
        yield [name, seconds(result), ratio(result, results["logmill"]), f"{result.peak_bytes / 2**20:,.0f} MiB"]


def report(bench: Bench) -> Table:
    """An HTML report of a combined log"""
    file = bench.log("access", divided_by=5)
    with bench.inputs.scratch() as folder:
        page = str(folder / "report.html")
        commands = {"logmill": [bench.binary, "report", str(file), "-o", page],
                    "goaccess": ["goaccess", str(file), "--log-format=COMBINED", "--no-progress", "-o", page]}
        # The pages cannot be compared, but each run must leave one.
        made_page = f"grep -qi '<html' {shlex.quote(page)} && rm {shlex.quote(page)} && echo page"
        ours, goaccess = race({name: Contender(argv, made_page) for name, argv in commands.items()},
                              bench.runs).values()
    yield ["input", "logmill", "GoAccess", "GoAccess / logmill", "logmill's peak memory", "GoAccess's peak memory"]
    yield [size(file), seconds(ours), seconds(goaccess), ratio(goaccess, ours), peak(ours), peak(goaccess)]


def cores(bench: Bench) -> Table:
    """One thread against two, and the CPU time and memory of many"""
    def row(title: str, name: str, file: Path) -> list[str]:
        one, two, many = race({count: bench.workload(name, file, "-j", count) for count in ("1", "2", "32")},
                              bench.runs).values()
        alone = max(0, 2 * two.seconds - two.cpu_seconds) / two.cpu_seconds
        return [title, ratio(one, two), f"{alone:.0%}", f"{many.cpu_seconds / two.cpu_seconds:.2f}", peak(two),
                peak(many)]

    yield ["workload", "time, `-j 1` / `-j 2`", "work done with a core idle", "CPU time, `-j 32` / `-j 2`",
           "memory, `-j 2`", "memory, `-j 32`"]
    for name in bench.workloads:
        yield row(name, name, bench.log(WORKLOADS[name].kind, WORKLOADS[name].divided_by))
    for title, ending, divided_by in [("bzip2", "bz2", 10), ("xz in blocks", "xz", 10), ("zstd in frames", "zst", 1)]:
        yield row(title, "respsize", bench.log(f"access.{ending}", divided_by))


def growth(bench: Bench) -> Table:
    """Ten times the input, the keys, the columns or the rows"""
    def row(title: str, small: Contender, large: Contender) -> list[str]:
        before, after = race({"small": small, "large": large}, bench.runs, same_answer=False).values()
        return [title, seconds(before), seconds(after), ratio(after, before)]

    def count_keys(lines: int, distinct: int) -> Contender:
        file = warm(bench.inputs.keys(lines, distinct))
        return bench.logmill("query", "--format", "tsv", "--by", "1", "--top", "10", file)

    yield ["what grows", "before", "after", "after / before"]
    for name in ("respsize", "pv", "wordcount"):
        small, large = bench.log(WORKLOADS[name].kind, divided_by=10), bench.log(WORKLOADS[name].kind)
        yield row(f"{name}, {size(small)} to {size(large)}", bench.workload(name, small), bench.workload(name, large))
    many = bench.mb * DISTINCT_KEYS_PER_MB
    few = many // 10
    yield row(f"{few:,} to {many:,} lines, all distinct", count_keys(few, few), count_keys(many, many))
    yield row(f"{few:,} to {many:,} keys in {many:,} lines", count_keys(many, few), count_keys(many, many))
    for shape in SHAPES:
        sizes = [max(1, shape.size * bench.mb // 10_000), max(10, shape.size * bench.mb // 1000)]
        files = [warm(bench.inputs.written(f"{shape.lines.__name__}-{count}.log",
                                           shape.lines(random.Random(bench.inputs.seed), count))) for count in sizes]
        yield row(shape.title.format(*sizes), *(bench.logmill(*shape.command, file) for file in files))


def arrival(bench: Bench) -> Table:
    """respsize on the same lines, however they arrive"""
    file = bench.log("access")
    pipe = f"cat {shlex.quote(str(file))} | {shlex.join(bench.workload('respsize', Path('-')).argv)}"
    with bench.inputs.split(file, SMALL_FILES) as folder:
        results = race({"one file": bench.workload("respsize", file),
                        "a pipe from `cat`": Contender(["sh", "-c", pipe]),
                        f"{SMALL_FILES:,} files": bench.workload("respsize", folder)}, bench.runs)
    yield ["input", "time", "rate", "peak memory"]
    for name, result in results.items():
        yield [name, seconds(result), rate(file, result), peak(result)]


def line_length(bench: Bench) -> Table:
    """Counting 1,000 keys in the first column of short and long lines"""
    yield ["line", "logmill", "rate", "mawk", "mawk / logmill"]
    for filler in (0, 182, 3_982, 99_982):
        length = KEY_LINE_BYTES + (filler + 1 if filler else 0)
        file = warm(bench.inputs.keys(bench.mb * MB // length, 1_000, filler))
        count = 'BEGIN{FS=OFS="\\t"} {a[$1]++} END{for(k in a)print k,a[k]}'
        ours, mawk = race({"logmill": Contender(bench.logmill("query", "--format", "tsv", "--by", "1", file).argv,
                                                answer="sort"),
                           "mawk": Contender(["mawk", count, str(file)], answer="sort")}, bench.runs).values()
        yield [f"{length:,} bytes", seconds(ours), rate(file, ours), seconds(mawk), ratio(mawk, ours)]


def state(bench: Bench) -> Table:
    """A run of --state with nothing new, over many small archives"""
    query, log = ["query", "--by", "status"], bench.log("access", divided_by=5)
    few, many = bench.mb * ARCHIVES_PER_MB // 10, bench.mb * ARCHIVES_PER_MB
    idle, plain = {}, {}
    yield ["archives", "nothing new", "its peak memory", "reading them all", "its peak memory"]
    for count in (few, many):
        with bench.inputs.archives(log, count, LINES_PER_ARCHIVE) as folder, bench.inputs.scratch() as elsewhere:
            time.sleep(SECONDS_TO_SETTLE)
            resumed = bench.logmill(*query, "--state", elsewhere / "state", folder)
            run_once(resumed)
            idle[count], plain[count] = race({"state": resumed, "plain": bench.logmill(*query, folder)},
                                             bench.runs).values()
        yield [f"{count:,}", *(cell for each in (idle[count], plain[count])
                               for cell in (f"{each.seconds:.3f} s", peak(each)))]
    yield [f"{many:,} / {few:,}", ratio(idle[many], idle[few]), "", ratio(plain[many], plain[few]), ""]


def follow(bench: Bench) -> Table:
    """--follow on idle logs, on a busy one, and for long with a sliding window"""
    query, length = [bench.binary, "query"], bench.follow_seconds
    with open(bench.inputs.log("access", 2), "rb") as log:
        lines = list(islice(cycle(log), bench.mb * FOLLOWED_LINES_PER_MB // WRITES_PER_SECOND))
    yield ["logs", "measure", "result"]
    with bench.inputs.scratch() as folder:
        share = idle_share([*query, "--by", "status"], folder, lines, IDLE_LOGS, length / 3)
    yield [f"{IDLE_LOGS} idle for {length / 3:.3g} s", "share of a core", f"{share:.2%}"]
    with bench.inputs.scratch() as folder:
        achieved, lag = rate_and_lag([*query, "--by", "status"], folder, lines, length / 6)
    yield [f"{achieved:,.0f} lines a second for {length / 6:.3g} s", "lag at the end", f"{lag:.2f} s"]
    window = min(5, max(1, length // 12))
    with bench.inputs.scratch() as folder:
        sizes = resident_sizes([*query, "--by", "path", "--top", "10"], folder, NEW_KEYS_PER_SECOND, window, length)
    quarters = (sizes[len(sizes) * n // 4:len(sizes) * (n + 1) // 4] for n in range(4))
    yield [f"{NEW_KEYS_PER_SECOND:,} new keys a second for {length} s, `--since {window}s`",
           "highest memory in each quarter", ", ".join(f"{max(each) / MB:,.0f} MB" for each in quarters)]


def own_logs(bench: Bench) -> Table:
    """Web logs given with --log, each repeated to the full size"""
    names = ("respsize", "filter", "manykeys", "distinct")
    yield ["log", "repeated to", *names]
    for log in bench.own_logs:
        with bench.inputs.repeated(log, max(1, round(bench.mb * MB / os.path.getsize(log)))) as file:
            results = race({name: bench.workload(name, file) for name in names}, bench.runs, same_answer=False)
            yield [log.name, size(file), *(f"{seconds(each)}, {rate(file, each)}" for each in results.values())]


SECTIONS: dict[str, Callable[[Bench], Table]] = {
    section.__name__.replace("_", "-"): section
    for section in (peers, skipping, index, jobs, sweep, clean, memory, startup, log_format, arithmetic, incident,
                    spill, report, cores, growth, arrival, line_length, state, follow, own_logs)
}

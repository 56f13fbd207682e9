#!/usr/bin/env python3
"""Measures logmill and prints Markdown tables. Exits 1 if a tool fails or two answers differ.

Input is generated once into --dir and read from the page cache. Each time is the median wall time of the whole
process over interleaved runs. At the default size, all sections together need about 30 GB of disk.
"""
import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from inputs import Inputs
from sections import SECTIONS, Bench, Table
from workloads import PEERS, WORKLOADS

VERSION_COMMANDS = {
    "duckdb": ["duckdb", "--version"],
    "polars": ["python3", "-c", "import polars; print(polars.__version__)"],
    "clickhouse": ["node", "-e", "console.log(require('chdb').query('select version()','TSVRaw'))"],
    "ripgrep": ["rg", "--version"],
    "goaccess": ["goaccess", "--version"],
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:12} {section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=f"sections:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--binary", required=True, help="the logmill to measure; ./dev gives the one it built")
    parser.add_argument("--mb", type=int, default=1000, help="size of a log; other sizes follow it (default: 1000)")
    parser.add_argument("--runs", type=int, default=3, help="default: 3")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument("--peers", type=lambda text: text.split(","), default=PEERS, help=",".join(PEERS))
    parser.add_argument("--workloads", type=lambda text: text.split(","), default=list(WORKLOADS),
                        help="for peers and cores: " + ", ".join(WORKLOADS))
    parser.add_argument("--log", type=Path, action="append", default=[], help="a web log for own-logs; may repeat")
    parser.add_argument("--follow-seconds", type=int, default=60, metavar="N",
                        help="length of the long follow; the other two take a third and a sixth of it (default: 60)")
    parser.add_argument("--dir", type=Path, default=Path(tempfile.gettempdir(), "logmill-race"))
    parser.add_argument("--list-tools", action="store_true", help="only name the peers that this run needs")
    args = parser.parse_args()
    for given, known in ((args.sections, SECTIONS), (args.peers, PEERS), (args.workloads, WORKLOADS)):
        for name in given:
            if name not in known:
                parser.error(f"{name} is not one of {', '.join(known)}")
    args.sections = args.sections or [name for name in SECTIONS if name != "own-logs" or args.log]
    return args


def tools_needed(args: argparse.Namespace) -> list[str]:
    tools = {"peers": args.peers, "skipping": ["duckdb", "ripgrep"], "report": ["goaccess"]}
    return list(dict.fromkeys(tool for section in args.sections for tool in tools.get(section, [])))


def first_line(argv: list[str]) -> str:
    return subprocess.check_output(argv, text=True, stderr=subprocess.DEVNULL).splitlines()[0]


def print_setting(args: argparse.Namespace) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"- {len(os.sched_getaffinity(0))} CPUs: {model[1] if model else os.uname().machine}")
    print(f"- {first_line([args.binary, '--version'])}")
    for tool in tools_needed(args):
        print(f"- {tool}: {first_line(VERSION_COMMANDS[tool])}")
    print(f"- logs of {args.mb:,} MB, median of {args.runs} runs")


def print_table(table: Table) -> None:
    titles = next(table)
    print("|", " | ".join(titles), "|")
    print("|---" + "|---:" * (len(titles) - 1) + "|")
    for row in table:
        print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    args = parse_arguments()
    if args.list_tools:
        print(*tools_needed(args))
        return
    args.dir.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.binary, Inputs(args.dir.resolve(), args.seed), args.mb, args.runs, args.peers, args.workloads,
                  args.log, args.follow_seconds)
    print_setting(args)
    for name in args.sections:
        print(f"\n### {SECTIONS[name].__doc__}\n", flush=True)
        print_table(SECTIONS[name](bench))


if __name__ == "__main__":
    main()

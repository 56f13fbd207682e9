"""Times respsize through the Spark driver and in plain DataFrames, and prints a Markdown table.

Each time is the median wall time of a whole spark-submit over interleaved runs, so the row for a small log shows what
starting Spark costs. Exits 1 if two answers differ.
"""
import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from bench import print_table
from inputs import HERE, Inputs
from measure import Contender, race, warm
from sections import Table, ratio, seconds, size

DRIVER = HERE.parents[1] / "spark" / "logmill_spark.py"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev spark bench", description=__doc__)
    parser.add_argument("--binary", required=True, help="the logmill to measure; ./dev gives the one it built")
    parser.add_argument("--mb", type=int, nargs="+", default=[1, 2000], help="sizes of the log (default: 1 2000)")
    parser.add_argument("--runs", type=int, default=3, help="default: 3")
    parser.add_argument("--master", default="local-cluster[2,1,1024]", help="default: %(default)s")
    parser.add_argument("--dir", type=Path, default=Path(tempfile.gettempdir(), "logmill-race"))
    return parser.parse_args()


def table(args: argparse.Namespace) -> Table:
    submit = ["spark-submit", "--master", args.master, "--conf", "spark.ui.enabled=false"]
    yield ["input", "logmill alone", "logmill on Spark", "DataFrames, regex", "DataFrames, CSV reader",
           "faster DataFrames / logmill on Spark"]
    for mb in args.mb:
        log = warm(Inputs(args.dir.resolve(), 1).log("access", mb))
        job = ["respsize", "--top", "10", str(log)]
        contenders = {"alone": Contender([args.binary, *job]),
                      "driver": Contender([*submit, str(DRIVER), "--binary", args.binary, *job])}
        for reader in ("regex", "csv"):
            contenders[reader] = Contender([*submit, str(HERE / "spark_dataframes.py"), reader, str(log)])
        alone, driver, *frames = race(contenders, args.runs).values()
        yield [size(log), *map(seconds, (alone, driver, *frames)),
               ratio(min(frames, key=lambda result: result.seconds), driver)]


def main() -> None:
    args = parse_arguments()
    args.dir.mkdir(parents=True, exist_ok=True)
    # conda-forge's pyspark starts executors only with these.
    os.environ.update(SPARK_HOME=subprocess.check_output(["find_spark_home.py"], text=True).strip(),
                      SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13")
    print(f"- {len(os.sched_getaffinity(0))} CPUs, {args.master}, median of {args.runs} runs\n")
    print_table(table(args))


if __name__ == "__main__":
    main()

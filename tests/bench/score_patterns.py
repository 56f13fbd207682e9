"""How well `logmill patterns` agrees with labels.

Each line of a file is a JSON object with a `message` and its `kind`. A pattern is right if its messages are just those
of one kind. GA is the share of the messages that are in right patterns, and FGA is the harmonic mean of the share of
the patterns that are right and the share of the kinds that have one.
"""
import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path


def scores(binary: str, file: Path) -> tuple[float, float]:
    rows = json.loads(subprocess.check_output([binary, "patterns", "--by", "kind", "-O", "json", str(file)]))
    patterns, kinds = (Counter(row[name] for row in rows) for name in ("pattern", "kind"))
    right = [row["count"] for row in rows if patterns[row["pattern"]] == kinds[row["kind"]] == 1]
    return sum(right) / sum(row["count"] for row in rows), 2 * len(right) / (len(patterns) + len(kinds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="+", type=Path, metavar="file")
    options = parser.parse_args()
    table = {file.stem: scores(options.binary, file) for file in options.files}
    means = [sum(column) / len(table) for column in zip(*table.values())]
    print("| log | GA | FGA |\n|---|--:|--:|")
    for name, (messages, kinds) in [*table.items(), ("mean", (means[0], means[1]))]:
        print(f"| {name} | {messages:.3f} | {kinds:.3f} |")


if __name__ == "__main__":
    main()

"""In each row of docs/howto/from-sql.md, the SQL gives in DuckDB the rows that the command gives in logmill."""
import csv
import os
import re
import shutil
import subprocess
from datetime import datetime, timezone
from decimal import ROUND_HALF_UP, Decimal

from tests.support.binary import SAMPLES, SECONDS_BEFORE_GIVING_UP, BinaryTest, binary, environment

PAGE = SAMPLES.parent / "docs/howto/from-sql.md"
TABLES = SAMPLES / "shop"
HEADING = ("| SQL | `logmill` |", "|---|---|")
ROW = re.compile(r"\| `([^`]+)` \| `([^`]+)` \|")
WINDOW = re.compile(r"`w` is `([^`]+)`")
MISSING = "-"


def table_lines(text):
    """Any line that could be shown as a row, so that one in another shape fails and is not passed over."""
    return [(number, line) for number, line in enumerate(text.splitlines(), 1) if "|" in line and line not in HEADING]


def outside_brackets(sql):
    while (shorter := re.sub(r"\([^()]*\)", "", sql)) != sql:
        sql = shorter
    return sql


def whole_sql(sql, window):
    """Adds what the page leaves out. DuckDB lets FROM stand before SELECT."""
    sql = re.sub(r"\bOVER w\b", f"OVER {window}", sql)
    return sql if re.search(r"\b(FROM|PIVOT)\b", outside_brackets(sql)) else f"FROM sales {sql}"


def whole_command(command):
    first, pipe, rest = command.partition(" | ")
    file = "" if re.search(r" \w+\.(csv|jsonl)$", first) else " sales.csv"
    return f"logmill {first}{file}{pipe}{rest}"


def plain(cell):
    """One spelling for each number (to logmill's six places), for each time, and for a missing value."""
    if re.fullmatch(r"-?\d+(\.\d+)?", cell):
        return str(Decimal(cell).quantize(Decimal("0.000001"), ROUND_HALF_UP))
    if re.match(r"\d{4}-\d\d-\d\d", cell):
        time = datetime.fromisoformat(cell)
        return time.replace(tzinfo=time.tzinfo or timezone.utc).isoformat()
    return cell or MISSING


def plain_rows(rows):
    return [[plain(cell) for cell in row] for row in rows]


class FromSqlTest(BinaryTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        shutil.copytree(TABLES, self.folder, dirs_exist_ok=True)
        (self.folder / "logmill").symlink_to(binary())

    def lines_from(self, *command):
        settings = {"PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=self.folder, env=environment(settings), stdin=subprocess.DEVNULL,
                              capture_output=True, encoding="utf-8", timeout=SECONDS_BEFORE_GIVING_UP)
        self.assertEqual(done.returncode, 0, f"{command[-1]}\n{done.stderr}")
        self.assertNotRegex(done.stderr, "dropped|warning", command[-1])
        return done.stdout.splitlines()

    def duckdb_rows(self, sql):
        views = "".join(f"CREATE VIEW {file.stem} AS FROM '{file.name}'; " for file in sorted(TABLES.iterdir()))
        lines = self.lines_from(os.environ["DUCKDB"], "-csv", "-noheader", "-nullvalue", MISSING, "-c", views + sql)
        return plain_rows(csv.reader(lines))

    def logmill_rows(self, command):
        return plain_rows(line.split("\t") for line in self.lines_from("bash", "-o", "pipefail", "-c", command))

    def test_both_sides_of_each_row_agree(self):
        text = PAGE.read_text(encoding="utf-8")
        window, = WINDOW.findall(text)
        lines = table_lines(text)
        self.assertGreater(len(lines), 0)
        for number, line in lines:
            with self.subTest(f"{PAGE.name}:{number}"):
                row = ROW.fullmatch(line)
                self.assertTrue(row, f"not SQL beside a command: {line}")
                sql, command = (cell.replace("\\|", "|") for cell in row.groups())
                wanted = self.duckdb_rows(whole_sql(sql, window))
                got = self.logmill_rows(whole_command(command))
                self.assertTrue(wanted, "no rows")
                for column in zip(*wanted):
                    self.assertTrue(set(column) - {MISSING, plain("0")}, "a column has no values")
                if "ORDER BY" not in outside_brackets(sql):
                    got, wanted = sorted(got), sorted(wanted)
                self.assertEqual(got, wanted)

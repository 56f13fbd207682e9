"""Makes logs and reports, and reads a report back."""

import datetime
import os
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_logs"
LOGMILL = Path(os.environ.get("LOGMILL", ROOT / "build/logmill")).resolve()
TIMED = ["--log-format", f"@{SAMPLES / 'timed.conf'}"]
START = datetime.datetime(2024, 3, 4, tzinfo=datetime.timezone.utc)
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0"


def access_line(seconds=0, ip="192.0.2.1", path="/", status=200, size=100, referer="-", agent=FIREFOX):
    time = (START + datetime.timedelta(seconds=seconds)).strftime("%d/%b/%Y:%H:%M:%S %z")
    return f'{ip} - - [{time}] "GET {path} HTTP/1.1" {status} {size} "{referer}" "{agent}"'


def app_line(seconds=0, level="INFO", message="started"):
    return f"{START + datetime.timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S} {level} {message}"


class Element:
    def __init__(self, tag, attributes):
        self.tag = tag
        self.attributes = dict(attributes)
        self.children = []

    def all(self, tag=None):
        found = []
        for child in self.children:
            if isinstance(child, Element):
                found += ([child] if tag in (None, child.tag) else []) + child.all(tag)
        return found

    def having(self, attribute):
        return [element for element in self.all() if attribute in element.attributes]

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def value(self):
        return self.attributes.get("data-value")


class Page(HTMLParser):
    """Fails on any element that is not closed in order."""

    def __init__(self, html):
        super().__init__()
        self.root = Element("", [])
        self.open = [self.root]
        self.feed(html)
        self.panels = {section.attributes["id"]: section for section in self.root.all("section")}

    def handle_starttag(self, tag, attrs):
        element = Element(tag, attrs)
        self.open[-1].children.append(element)
        if tag not in ("meta", "link"):
            self.open.append(element)

    def handle_endtag(self, tag):
        if self.open.pop().tag != tag:
            raise AssertionError(f"</{tag}> closes something else at {self.getpos()}")

    def handle_data(self, data):
        self.open[-1].children.append(data)

    def command(self, panel):
        return self.panels[panel].all("code")[-1].text

    def columns(self, panel):
        return [cell.attributes["data-name"] for cell in self.panels[panel].having("data-name")]

    def rows(self, panel):
        """Each row as its key and exact values."""
        return [self.cells(row) for row in self.row_elements(panel) if "hidden" not in row.attributes]

    def row_elements(self, panel):
        return [row for body in self.panels[panel].all("tbody") for row in body.all("tr")]

    def cells(self, row):
        key, *remarks = [text.value or text.text for text in row.all("th")[0].all("bdi") or row.all("th")]
        levels = [tag.text for tag in row.all("b") if "level" in tag.attributes["class"]]
        return [key, *levels, *(cell.value for cell in row.all("td") if cell.value), *remarks]

    def means(self):
        return {(row.all("th")[0].text, hour): cell.value for row in self.row_elements("hours")
                for hour, cell in enumerate(row.all("td")) if cell.value}

    def numbers(self):
        """Those of every panel but the account of the lines."""
        figures = {panel: self.totals(panel) for panel in self.panels}
        return {panel: figures[panel] or self.rows(panel) for panel in self.panels if panel != "lines"}

    def totals(self, panel="totals"):
        return {figure.attributes["data-name"]: figure.value for figure in self.panels[panel].all("dd")}


class ReportCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="logmill-report-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "report.html"

    def log(self, lines, name="access.log"):
        """Bytes that are not UTF-8 are given as lone surrogates."""
        (self.folder / name).write_bytes("".join(line + "\n" for line in lines).encode("utf-8", "surrogateescape"))
        return name

    def run_here(self, words, stdin=b"", **environment):
        environment = {**os.environ, "TZ": "UTC", "LOGMILL": str(LOGMILL), **environment}
        return subprocess.run(words, cwd=self.folder, env=environment, input=stdin, capture_output=True, timeout=600)

    def paste(self, command):
        """Runs a command of the page as a reader in another zone would, and returns its rows."""
        done = self.run_here(["bash", "-c", 'logmill() { "$LOGMILL" "$@"; }\n' + command], TZ="America/Lima")
        self.assertEqual(done.returncode, 0, (command, done.stderr))
        return [line.split("\t") for line in done.stdout.decode().splitlines()]

    def report(self, *arguments, exit_code=0, **settings):
        done = self.run_here([LOGMILL, "report", "-o", self.output, *arguments], **settings)
        self.assertEqual(done.returncode, exit_code, done.stderr)
        return Page(self.output.read_bytes().decode("utf-8"))

"""The manual's examples print what it shows, its links lead somewhere, and it names every option."""
import re
from urllib.parse import unquote

from tests.docs.pages import FENCED, ROOT, checkout, examples_in, pages
from tests.support.binary import BinaryTest


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links_in(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    targets = re.findall(r"\]\(([^)\s]+)\)", prose) + re.findall(r'\b(?:src|href)="([^"]+)"', prose)
    return [unquote(target) for target in targets if not re.match(r"[a-z]+:", target)]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class ManualTest(BinaryTest):
    maxDiff = None

    def test_examples_print_what_is_shown(self):
        count = 0
        for page in pages():
            with checkout() as folder:
                for example in examples_in(page.read_text(encoding="utf-8")):
                    count += 1
                    with self.subTest(f"{page.relative_to(ROOT)}:{example.line}"):
                        self.assertEqual(example.shown, example.run(folder))
        self.assertGreater(count, 0)

    def test_links_resolve(self):
        for page in [*pages(), ROOT / "CHANGELOG.md", ROOT / "sample_logs/README.md"]:
            for link in links_in(page):
                with self.subTest(f"{page.relative_to(ROOT)}: {link}"):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors_in(target))

    def test_every_option_is_named(self):
        listing = self.output("--help").decode().split("Commands:\n")[1].split("\n\n")[0]
        commands = [line.split()[0] for line in listing.splitlines()]
        helps = "".join(self.output(command, "--help").decode() for command in commands)
        options = set(re.findall(r"--[a-z][a-z-]*", helps))
        self.assertLessEqual({"--by", "--fields", "--stopwords"}, options)
        manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))
        self.assertEqual(options - set(re.findall(r"--[a-z][a-z-]*", manual)), set())

"""The folders of src/ depend on each other one way, and each heavy library stays in its own folder."""
import re
import unittest
from pathlib import Path

SRC = Path(__file__).resolve().parents[2] / "src"
LAYERS = ["cli", "report", "commands", "present", "store", "query", "result", "engine", "index", "exec", "plan",
          "aggregate", "format", "functions", "pattern", "simd", "input", "output", "value", "base"]
CONFINED_HEADERS = {"cli": r"CLI/|spdlog/", "index": r"sqlite3\.h",
                    "simd": r"hwy/|\w*intrin\.h|arm_(neon|sve)\.h"}
INTRINSIC = r"\b(_mm\d*_\w+|__m\d{2,3}[id]?|__builtin_ia32_\w+|u?int\d+x\d+_t)\b"


def sources():
    """Yields the folder, name and text of each C++ file."""
    files = [file for file in sorted(SRC.rglob("*")) if file.suffix in (".h", ".cpp", ".inc")]
    assert files, f"no sources in {SRC}"
    for file in files:
        name = file.relative_to(SRC)
        yield name.parts[0], str(name), file.read_text()


def includes():
    for folder, name, text in sources():
        for header in re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', text, re.M):
            yield folder, name, header


class IncludesTest(unittest.TestCase):
    maxDiff = None

    def test_every_folder_is_a_layer(self):
        self.assertEqual({folder for folder, _, _ in sources()}, set(LAYERS))

    def test_a_folder_includes_only_itself_and_those_below_it(self):
        upward = [f"{name} includes {header}" for folder, name, header in includes()
                  if header.split("/")[0] in ["..", *LAYERS[:LAYERS.index(folder)]]]
        self.assertEqual(upward, [])

    def test_libraries_stay_in_their_folders(self):
        strays = [f"{name} includes {header}" for folder, name, header in includes()
                  for home, pattern in CONFINED_HEADERS.items() if folder != home and re.match(pattern, header)]
        self.assertEqual(strays, [])

    def test_intrinsics_stay_in_simd(self):
        strays = [name for folder, name, text in sources() if folder != "simd" and re.search(INTRINSIC, text)]
        self.assertEqual(strays, [])

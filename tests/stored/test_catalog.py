"""The catalog's stored files, of each released version, go on with the same answer as one plain run."""
import json
import shutil
import struct
from pathlib import Path

from tests.report.harness import Page
from tests.support.binary import SANITIZED, Answer, BinaryTest

from .catalog import (DELIVERIES, PARTITIONED, PARTITIONS, QUERIES, READ_OTHERWISE_BEFORE_THREE, REPORTS,
                      SINCE_VERSION_TWO)

HERE = Path(__file__).resolve().parent
VERSIONS = (1, 2, 3)


def version_of(content):
    return struct.unpack_from("<I", content, content.index(b"\n") + 1)[0]


def stored_folder(version):
    return HERE / f"v{version}" / "catalog"


def is_read_alike(name, stored):
    return name not in READ_OTHERWISE_BEFORE_THREE or stored == stored_folder(3)


def later_lines(log):
    return (HERE / "logs" / "later" / log).read_bytes()


class Catalog(BinaryTest):
    def for_stored(self, names, check):
        """Calls check(name, folder of the stored files) among new copies of the earlier logs."""
        for version in VERSIONS:
            stored = [name for name in names if version > 1 or name not in SINCE_VERSION_TWO]
            # A sanitizer's runs are slow to start, so there the versions take turns.
            for name in stored[version - 1::len(VERSIONS)] if SANITIZED else stored:
                with self.subTest(name, version=version):
                    self.enter_new_folder()
                    shutil.copytree(HERE / "logs" / "earlier", self.folder, copy_function=shutil.copy,
                                    dirs_exist_ok=True)
                    check(name, stored_folder(version))

    def test_every_version_up_to_the_one_written_is_stored(self):
        self.assertEqual(version_of(self.output("query", "--partial")), VERSIONS[-1])
        for version in VERSIONS:
            files = [path for path in stored_folder(version).iterdir() if path.name != "answers.json"]
            self.assertEqual({version_of(path.read_bytes()) for path in files}, {version})

    def test_a_part_gives_what_its_release_printed(self):
        def check(name, stored):
            printed = json.loads((stored / "answers.json").read_text())[name]
            wanted = Answer(printed["output"].encode(errors="surrogateescape"), printed["counters"])
            self.assert_same(self.answer("merge", "--titles", stored / f"{name}.part"), wanted)
        self.for_stored(QUERIES, check)

    def test_a_part_merges_with_one_made_today(self):
        def check(name, stored):
            *command, log = QUERIES[name]
            # It starts with the same lines, so every stored key and value must meet its equal.
            grown = self.write("grown", self.read(log) + later_lines(log))
            old, new = stored / f"{name}.part", self.write("new.part", self.answer(*command, grown, "--partial").output)
            # JSON shows each value's type as well.
            wanted = self.answer(*command, log, grown, "-O", "jsonl")
            merged = self.answer("merge", new, old, "-O", "jsonl")
            self.assertEqual(merged.counters["lines"], wanted.counters["lines"])
            wanted = wanted if is_read_alike(name, stored) else merged
            self.assert_same(merged, wanted)
            folded = self.answer("merge", old, new, "--partial", env={"LOGMILL_TABLE_BYTES": 1}).output
            self.assert_same(self.answer("merge", "-O", "jsonl", stdin=folded), wanted, "folded into one part")
        self.for_stored(QUERIES, check)

    def test_a_key_stays_in_its_partition(self):
        def check(name, stored):
            self.answer(*QUERIES[name], "--partial", "--partitions", PARTITIONS, "-o", "new")
            merged = [self.answer("merge", stored / f"{name}.part.{number}", f"new.{number}").output
                      for number in range(PARTITIONS)]
            wanted = self.answer(*QUERIES[name], self.write("copy", self.read(QUERIES[name][-1])))
            self.assertCountEqual(b"".join(merged).splitlines(), wanted.output.splitlines())
            self.assert_same(self.answer("merge", *stored.glob(f"{name}.part.*"), *self.folder.glob("new.*")), wanted)
        self.for_stored(PARTITIONED, check)

    def test_a_state_resumes(self):
        def check(name, stored):
            command, log = [*QUERIES[name], "-O", "jsonl"], QUERIES[name][-1]
            self.write("state", (stored / f"{name}.state").read_bytes())
            self.append(log, later_lines(log))
            wanted = self.answer(*command).output
            for new_lines in (later_lines(log).count(b"\n"), 0):
                got = self.answer(*command, "--state", "state")
                if is_read_alike(name, stored):
                    self.assert_same_output(got.output, wanted, f"with {new_lines} new lines")
                self.assertEqual(got.counters["lines"], new_lines)
        self.for_stored(QUERIES, check)

    def test_the_state_of_a_report_resumes(self):
        def check(name, stored):
            command, log = REPORTS[name], REPORTS[name][-1]
            self.write("state", (stored / f"{name}.state").read_bytes())
            self.append(log, later_lines(log))
            wanted = Page(self.answer(*command).output.decode()).numbers()
            self.assertEqual(self.answer(*command, "--state", "state").counters["lines"], later_lines(log).count(b"\n"))
            self.write(log, b"")
            self.assertEqual(Page(self.answer(*command, "--state", "state").output.decode()).numbers(), wanted)
        self.for_stored(REPORTS, check)

    def test_a_state_without_totals_delivers_only_what_is_new(self):
        def check(name, stored):
            command, log = DELIVERIES[name], DELIVERIES[name][-1]
            self.write("stored", (stored / f"{name}.state").read_bytes())
            self.answer(*command, "--state", "fresh")
            self.append(log, later_lines(log))
            got = self.answer(*command, "--state", "stored")
            self.assert_same(got, self.answer(*command, "--state", "fresh"))
            self.assertEqual(got.counters["lines"], later_lines(log).count(b"\n"))
            self.assertGreater(got.counters["used"], 0)
            self.assertEqual(self.answer(*command, "--state", "stored").output, b"")
        self.for_stored(DELIVERIES, check)

    def test_a_stored_file_of_another_query_is_refused(self):
        def check(name, stored):
            command = [*QUERIES[name], "-w", "_line"]
            self.answer(*command, "--partial", "-o", "new.part")
            state = self.write("state", (stored / f"{name}.state").read_bytes())
            self.assertEqual(self.attempt("merge", stored / f"{name}.part", "new.part").returncode, 2)
            self.assertEqual(self.attempt(*command, "--state", state).returncode, 2)
        self.for_stored(("status", "logic", "pv_of_a_web_log", "wordcount"), check)

"""What all cores do together gives the same bytes as one thread does."""
import bz2
import collections
import gzip
import os
import subprocess
import time

from tests.support.binary import SECONDS_BEFORE_GIVING_UP, BinaryTest
from tests.support.ways import MANY_THREADS, pieces, zstd


def numbered_lines(rng, count):
    return b"".join(b"%d\t%x\n" % (number, rng.getrandbits(64)) for number in range(count))


def xz_in_blocks(content):
    return subprocess.run(["xz", "-0c", "-T2", "--block-size=100KiB"], input=content, capture_output=True,
                          check=True).stdout


ARCHIVES = {
    "bzip2 of many blocks": lambda rng, content: bz2.compress(content, 1),
    "bzip2 of four members": lambda rng, content: b"".join(bz2.compress(each, 2) for each in pieces(rng, content, 4)),
    "xz of many blocks": lambda rng, content: xz_in_blocks(content),
    "zstd of many frames": lambda rng, content: b"".join(map(zstd, pieces(rng, content, 12))),
}


class ManyCores(BinaryTest):
    def test_as_many_threads_start_as_the_other_tests_ask_for(self):
        process = self.start("wordcount", "-j", MANY_THREADS, env={"LOGMILL_CHUNK_BYTES": 64})
        process.stdin.write(b"word\n" * 100000)
        process.stdin.flush()
        limit = time.monotonic() + SECONDS_BEFORE_GIVING_UP
        while (threads := len(os.listdir(f"/proc/{process.pid}/task"))) < MANY_THREADS and time.monotonic() < limit:
            time.sleep(.01)
        self.assertGreaterEqual(threads, MANY_THREADS, "the machine may have too little memory for that many")
        self.assertEqual(self.finish(process).stdout, b"word\t100000\n")

    def test_an_archive_whole_cut_padded_or_damaged(self):
        def check(rng):
            content = numbered_lines(rng, 40000)
            for kind, compress in ARCHIVES.items():
                archive = compress(rng, content)
                place = rng.randrange(len(archive) * 3 // 4, len(archive) - 20)
                flipped = archive[:place] + bytes([archive[place] ^ 16]) + archive[place + 1:]
                for state, stored in [("whole", archive), ("padded", archive + bytes(9)), ("cut", archive[:place]),
                                      ("followed by text", archive + b"some text\n"), ("damaged", flipped)]:
                    with self.subTest(kind=kind, state=state):
                        one, four = (self.attempt("clean", "--keep-going", "--format", "text", "-j", threads,
                                                  self.write("archive", stored)) for threads in (1, 4))
                        self.assertEqual([one.returncode, four.returncode], [state not in ("whole", "padded")] * 2)
                        if state in ("whole", "padded", "followed by text"):
                            self.assert_same_output(four.stdout, content)
                        self.assert_same_output(four.stdout, one.stdout)
                        if state == "cut":
                            self.assertTrue(four.stdout and content.startswith(four.stdout))
        self.for_seeds(2, check)

    def test_an_archive_that_a_thread_decodes_ahead(self):
        def check(rng):
            content = numbered_lines(rng, 120000)
            archive = gzip.compress(content, 1)
            place = rng.randrange(len(archive) * 3 // 4, len(archive) - 20)
            for stored, code in [(archive, 0), (archive[:place], 1), (archive[:-5] + b"wrong", 1)]:
                one, four = (self.attempt("clean", "--keep-going", "--format", "text", "-j", threads,
                                          self.write("archive", stored), env={"LOGMILL_CHUNK_BYTES": 3000})
                             for threads in (1, 4))
                self.assertEqual([one.returncode, four.returncode], [code] * 2)
                self.assert_same_output(four.stdout, one.stdout if code else content)
        self.for_seeds(2, check)

    def test_clean_and_rejects_keep_the_order_of_many_files(self):
        def check(rng):
            names, kept, rejected = [], b"", []
            for number in range(rng.randint(2, 12)):
                lines = [b"%d\tx" % line if rng.random() < .99 or line < 9 else b"%d" % line
                         for line in range(rng.choice([0, 10, 3000, 20000]))]
                content = b"".join(line + b"\n" for line in lines)
                names.append(self.write(f"{number}.gz", gzip.compress(content, 1)))
                kept += b"".join(line + b"\n" for line in lines if b"\t" in line)
                rejected += [b"%d.gz\t%d\ttoo_few_fields\t%s\n" % (number, place, line)
                             for place, line in enumerate(lines, 1) if b"\t" not in line]
            output = self.output("clean", "--format", "tsv", "--no-header", "--fields", "1,2", "--rejects", "rejects",
                                 "-j", rng.choice([2, 8, MANY_THREADS]), *names,
                                 env={"LOGMILL_CHUNK_BYTES": rng.choice([50, 5000])})
            self.assert_same_output(output, kept)
            self.assert_same_output(self.read("rejects"), b"".join(rejected))
        self.for_seeds(8, check)

    def test_clean_prints_all_that_stands_before_an_error(self):
        first = b"n\tword\n" + b"".join(b"%d\tx\n" % number for number in range(200000))
        for second, code in [(gzip.compress(b"n\tword\n1\tx\n")[:-9], 1), (bytes(range(256)) * 9, 1),
                             (b"m\tother\n1\tx\n2\ty\n", None)]:
            arguments = ["--fields", "n,word", self.write("a.gz", gzip.compress(first, 1)), self.write("b", second),
                         "a.gz"]
            one, four = (self.attempt("clean", "-j", threads, *arguments, env={"LOGMILL_CHUNK_BYTES": 5000})
                         for threads in (1, 4))
            self.assertEqual(four.returncode, code or one.returncode)
            self.assertEqual(four.stdout.count(b"\n") // 1000, 200 if four.returncode else 400)
            self.assert_same_output(four.stdout, one.stdout)

    def test_many_rows_come_sorted_from_memory_disk_and_a_stored_part(self):
        def check(rng):
            start = "k" * rng.choice([0, 20, 600])
            keys = [f"{start}{rng.randrange(30000)}" for _ in range(40000)]
            counts = dict.fromkeys(keys, 0)
            for key in keys:
                counts[key] += 1
            wanted = "".join(f"{key}\t{count}\n" for key, count in sorted(counts.items(), key=lambda r: (-r[1], r[0])))
            query = ["wordcount", "-j", 4, self.write("keys", "\n".join(keys).encode())]
            self.assert_same_output(self.output(*query), wanted.encode())
            self.assert_same_output(self.output(*query, env={"LOGMILL_TABLE_BYTES": 3000000}), wanted.encode())
            self.output(*query, "--partial", "-o", "part")
            self.assert_same_output(self.output("merge", "-j", 4, "part"), wanted.encode())
        self.for_seeds(4, check)

    def test_percentiles_of_groups_whose_values_differ_repeat_or_are_huge(self):
        def check(rng):
            draws = {"differ": lambda: rng.randrange(-10**6, 10**6), "repeat": lambda: rng.randrange(5),
                     "huge": lambda: rng.randrange(10**rng.choice([3, 3, 3, 12]))}
            values = {}
            for _ in range(30000):
                kind = rng.choice(list(draws))
                values.setdefault(f"{kind}{int(rng.paretovariate(.5))}", []).append(draws[kind]())
            rows = [f"{key}\t{value}\n" for key, each in values.items() for value in each]
            rng.shuffle(rows)
            wanted = "".join("\t".join([key, *(str(sorted(each)[(len(each) * p - 1) // 100]) for p in (1, 50, 99))])
                             + "\n" for key, each in sorted(values.items()))
            query = ["query", "--no-header", "--by", "1", "--agg", "p1(2),median(2),p99(2)", "--sort", "c1", "-j", 3,
                     self.write("log", "".join(rows).encode())]
            for memory in (10**9, 3000000, 600000):
                output = self.output(*query, env={"LOGMILL_TABLE_BYTES": memory, "LOGMILL_CHUNK_BYTES": 9000})
                self.assert_same_output(output, wanted.encode(), memory)
        self.for_seeds(4, check)

    def test_many_keys_in_shared_tables_with_and_without_a_spill(self):
        """Each thread meets more keys than its own table takes. Some are frequent, and some are long."""
        def check(rng):
            counts, last, lines = collections.Counter(), {}, ["time,key,value"]
            for number in range(400_000):
                key = f"k{rng.randrange(rng.choice([20, 10**6]))}"
                key *= 1 + int(key[1:]) % 7
                counts[key] += 1
                last[key] = f"v{number}"
                lines.append(f"{1700000000 + number},{key},{last[key]}")
            self.write("a.csv", "\n".join([*lines, ""]).encode())
            wanted = sorted(f"{key}\t{count}\t{last[key]}\t{count}".encode() for key, count in counts.items())
            for memory in ("4GB", "300MB", "160MB"):
                done = self.attempt("query", "--by", "key", "--agg", "count,last(value),distinct(value)", "-j", 6,
                                    "--max-memory", memory, "a.csv", env={"LOGMILL_CHUNK_BYTES": 50000})
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertTrue(sorted(done.stdout.splitlines()) == wanted, memory)
        self.for_seeds(1, check)

    def test_records_that_are_sorted_and_compressed_on_all_threads(self):
        def check(rng):
            rows = [(rng.randrange(500), f"{number}-{rng.getrandbits(160):x}") for number in range(90_000)]
            self.write("a.csv", "".join(["n,text\n", *(f"{n},{text}\n" for n, text in rows)]).encode())
            wanted = "".join(["n,text\n", *(f"{n},{text}\n" for n, text in sorted(rows, key=lambda row: row[0]))])
            done = self.attempt("clean", "--sort", "n asc", "-j", MANY_THREADS, "-o", "b.csv.gz", "-O", "tsv", "a.csv",
                                env={"LOGMILL_CHUNK_BYTES": 20000})
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assert_same_output(gzip.decompress(self.read("b.csv.gz")), wanted.encode())
        self.for_seeds(1, check)

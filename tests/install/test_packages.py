"""`cmake --install`, the tarball and the .deb each hold a whole, working logmill."""
import gzip
import os
import shutil
import subprocess

from .stranger import BINARY, BUILD, ROOT, StrangerTest

LICENCES = """abseil bzip2 cli11 fmt gcc-runtime glibc highway icu isa-l pcre2 re2 simdjson spdlog uap-core utf8proc
              xxhash xz zstd common-licenses/Apache-2.0 common-licenses/LGPL-2.1""".split()
TEXT_IN_ENCODINGS = {
    "gbk": "日志镕", "GB2312": "日志", "GB18030": "日志𠀀", "Big5": "日誌", "Big5-HKSCS": "日誌嘅", "cp950": "日誌€",
    "Shift_JIS": "ログ", "EUC-JP": "ログ", "EUC-KR": "로그", "cp949": "로그똠", "UTF-16LE": "日志", "UTF-32BE": "日志",
    "Windows-1250": "łódź", "Windows-1251": "журнал", "Windows-1252": "€œ", "Windows-1253": "αρχείο",
    "Windows-1254": "ğış", "Windows-1255": "יומן", "Windows-1256": "سجل", "Windows-1257": "ųėį", "Windows-1258": "đơư",
    "Latin-1": "café", "ISO-8859-2": "łódź", "ISO-8859-15": "€œ", "KOI8-R": "журнал", "cp437": "café", "cp850": "søn",
    "cp866": "журнал",
}


def newest(pattern):
    return max(BUILD.glob(pattern), key=os.path.getmtime)


class PackagesTest(StrangerTest):
    def check_prefix(self, prefix, man="logmill.1", zsh="site-functions", licence="LICENSE"):
        binary, share = prefix / "bin/logmill", prefix / "share"
        self.assert_is_respsize_of_sample(self.run_as_stranger(binary, "respsize", "access.log"))

        generated = {"man": f"man/man1/{man}", "bash": "bash-completion/completions/logmill",
                     "zsh": f"zsh/{zsh}/_logmill", "fish": "fish/vendor_completions.d/logmill.fish"}
        for kind, name in generated.items():
            with (gzip.open if name.endswith(".gz") else open)(share / name, "rb") as file:
                text = file.read()
            self.assertIn(b"respsize", text, name)
            self.assertEqual(text, self.run_ok(BINARY, "generate", kind), name)

        copies = {f"doc/logmill/{licence}": "LICENSE", "logmill/logmill_spark.py": "spark/logmill_spark.py"}
        copies |= {f"logmill/logmill_driver/{module.name}": module for module in ROOT.glob("spark/logmill_driver/*.py")}
        self.assertIn("logmill/logmill_driver/__init__.py", copies)
        for name, original in copies.items():
            self.assertEqual((share / name).read_bytes(), (ROOT / original).read_bytes())
        for name in LICENCES:
            self.assertRegex((share / "doc/logmill/licences" / name).read_bytes(), rb"(?i)licen[sc]e|copyright", name)

    def test_cmake_install(self):
        self.run_ok("cmake", "--install", BUILD, "--prefix", self.home / "prefix")
        self.check_prefix(self.home / "prefix")

    def test_tarball(self):
        self.run_ok("tar", "-xf", newest("logmill-*.tar.gz"), "--strip-components=1", "-C", self.home)
        self.check_prefix(self.home)

    def test_deb(self):
        package = newest("logmill_*.deb")
        self.assertEqual(self.run_ok("dpkg-deb", "--field", package, "Depends").strip(), b"")
        self.run_ok("dpkg-deb", "--extract", package, self.home / "root")
        self.check_prefix(self.home / "root/usr", man="logmill.1.gz", zsh="vendor-completions", licence="copyright")

    def run_in_empty_chroot(self, *arguments):
        enter = ["unshare", *(["--map-root-user"] if os.geteuid() else [])]
        if subprocess.run([*enter, "--root=/", "true"], capture_output=True).returncode:
            self.skipTest("this user may not change the root folder")
        shutil.copy(BINARY, self.home)
        return self.run_ok(*enter, f"--root={self.home}", "/logmill", *arguments)

    def test_binary_runs_in_an_empty_chroot(self):
        self.assert_is_respsize_of_sample(self.run_in_empty_chroot("respsize", "/access.log"))

    def test_binary_holds_its_encodings(self):
        for encoding, text in TEXT_IN_ENCODINGS.items():
            with self.subTest(encoding=encoding):
                (self.home / "encoded").write_bytes(f"word {text}\n".encode(encoding))
                output = self.run_in_empty_chroot("query", "--by", "2", "--encoding", encoding, "/encoded")
                self.assertEqual(output.decode(), f"{text}\t1\n")

    def test_binary_leaves_out_the_rest_of_icus_data(self):
        self.run_ok("strip", "-o", self.home / "stripped", BINARY)
        self.assertLess((self.home / "stripped").stat().st_size, 25 << 20)

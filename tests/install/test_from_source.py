"""The two ways to build from a fresh clone. They test what is committed, not the working tree."""
import os
import unittest

from .stranger import ROOT, StrangerTest


@unittest.skipUnless((ROOT / ".git").exists(), "not a git checkout")
class FromSourceTest(StrangerTest):
    def setUp(self):
        super().setUp()
        self.clone = self.home / "logmill"
        self.run_ok("git", "clone", "--quiet", ROOT.as_uri(), self.clone)
        # No build type, as packagers have it. Without optimisation it also builds in half the time.
        self.variables = {"CMAKE_BUILD_TYPE": "None", "LOGMILL_WERROR": os.environ.get("LOGMILL_WERROR", "OFF")}

    def test_dev_run_prints_only_the_result(self):
        output = self.run_as_stranger(self.clone / "dev", "run", "respsize", "access.log", **self.variables)
        self.assert_is_respsize_of_sample(output)

    def test_plain_cmake_links_shared_libraries_and_passes_the_cases(self):
        build = self.clone / "build"
        # With no optimisation, as a distribution's tools start from, it builds in half the time and has its assertions.
        self.run_as_stranger("cmake", "-S", self.clone, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
                             f"-DLOGMILL_WERROR={self.variables['LOGMILL_WERROR']}", **self.variables)
        self.run_as_stranger("cmake", "--build", build, "--target", "logmill", **self.variables)
        libraries = self.run_as_stranger("ldd", build / "logmill")
        for library in (b"libre2.so", b"libisal.so", b"libsimdjson.so", b"libicuuc.so"):
            self.assertIn(library, libraries)
        self.run_as_stranger("ctest", "--test-dir", build, "-R", "^cases/", "-E", "limits|memory",
                             "--no-tests=error", "--output-on-failure", "--parallel", str(os.cpu_count()))

"""The package installs with pip, and then passes usage.py."""

import os
import unittest
from pathlib import Path

from python_package import install_wheel, pip, python

import harness


class Package(harness.TestCase):
    def test_the_wheel_does_all_that_the_manual_says(self):
        path = os.pathsep.join([str(install_wheel(self.dir)), os.environ["PYTHONPATH"]])
        usage = Path(__file__).with_name("usage.py")
        self.run_program(python(), usage, env=os.environ | {"PYTHONPATH": path})

    @unittest.skipUnless((harness.ROOT / ".git").exists(), "this is no git checkout")
    def test_it_installs_from_a_git_url(self):
        url = f"git+{harness.ROOT.as_uri()}#subdirectory=python"
        pip("install", "--target", self.dir, url, CMAKE_GENERATOR="Ninja")  # For CI's ccache.
        script = "import jfrkit, sys; print(sum(jfrkit.open(sys.argv[1]).profile('cpu').values()))"
        printed = self.run_program(python(), "-c", script, harness.TESTDATA / "jdk17.jfr.gz").out
        self.assertEqual(printed, "110\n")


if __name__ == "__main__":
    harness.main()

"""What the end-to-end tests share: where things are, and how to run them."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("JFRKIT_BIN", ROOT / "build/dev/bin"))
LIB = Path(os.environ.get("JFRKIT_LIB", BIN.parent / "lib"))
TESTDATA = ROOT / "testdata"
CORPUS = Path(os.environ.get("JFRKIT_CORPUS", ROOT.parent / "shared/recordings"))
SANITIZED = bool(os.environ.get("JFRKIT_SANITIZE"))
EMULATOR = os.environ.get("JFRKIT_EMULATOR", "").split()  # For a build for another processor.
SKIPPED = 77


def jdk(version=None):
    """The home of a JDK: the one in $JDK<version>_HOME, or with no version the one on PATH."""
    if version is not None:
        home = os.environ.get(f"JDK{version}_HOME")
        if not home:
            raise unittest.SkipTest(f"JDK{version}_HOME is not set")
        return Path(home)
    javac = shutil.which("javac")
    if not javac:
        raise unittest.SkipTest("no JDK on PATH")
    return Path(javac).resolve().parent.parent


def tool(name):
    """The path of a program on PATH; the test is skipped without it."""
    path = shutil.which(name)
    if not path:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


def corpus():
    """The folder of public recordings; the test is skipped without it."""
    if not CORPUS.is_dir():
        raise unittest.SkipTest("no corpus of recordings (JFRKIT_CORPUS)")
    return CORPUS


def unpacked(path):
    """The bytes of a recording, gunzipped if need be."""
    data = Path(path).read_bytes()
    return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data


class TestCase(unittest.TestCase):
    """Gives each test an empty folder, self.dir, in which its commands run."""

    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="jfrkit-test-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def run_program(self, *command, status=0, stdin=b"", timeout=240, **options):
        """Runs a command and checks its status. The result has .out and .err as text."""
        options.setdefault("cwd", self.dir)
        words = [str(word) for word in command]
        result = subprocess.run(
            words, input=stdin, capture_output=True, timeout=timeout, check=False, **options
        )
        result.out = result.stdout.decode(errors="replace")
        result.err = result.stderr.decode(errors="replace")
        if status is not None:
            self.assertEqual(result.returncode, status, f"{' '.join(words)}\n{result.err}")
        return result

    def jfr2flame(self, *arguments, **options):
        return self.run_program(BIN / "jfr2flame", *arguments, **options)

    def jfrkit(self, *arguments, **options):
        return self.run_program(BIN / "jfrkit", *arguments, **options)

    def collapsed(self, *arguments, **options):
        """jfr2flame's collapsed output as {stack: value}."""
        text = self.jfr2flame("-o", "collapsed", "--out", "-", *arguments, **options).out
        return parse_collapsed(text)

    def write(self, name, data):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path


def parse_collapsed(text):
    stacks = {}
    for line in text.split("\n"):
        if line:
            stack, _, value = line.rpartition(" ")
            stacks[stack] = stacks.get(stack, 0) + int(value)
    return stacks


def main():
    """Runs a file's tests. If any was skipped and none failed, CTest shows the file as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0)

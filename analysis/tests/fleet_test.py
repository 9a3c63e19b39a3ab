"""One command takes a directory of 5,000 recordings, and a bad file does not stop the rest."""

import json
import re
import resource
import tempfile
from collections import Counter
from pathlib import Path

from fleet import by_leaf, make_fleet

import harness

FILES = 5000
OPEN_FILES = 48


def limit_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))


class FleetTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="jfrkit-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.fleet = Path(folder.name) / "fleet"
        cls.samples, cls.cut, cls.foreign = make_fleet(cls.fleet, FILES)

    def on_fleet(self, program, *arguments):
        command = (harness.BIN / program, *arguments, "--jobs", 8, self.fleet)
        result = self.run_program(*command, status=3, preexec_fn=limit_open_files)
        named = set(re.findall(r"host-\d+\.jfr", result.err))
        self.assertEqual(named, {*self.cut, *self.foreign})
        return result.out

    def test_they_are_merged(self):
        text = self.on_fleet("jfr2flame", "-o", "collapsed", "--out", "-")
        self.assertEqual(by_leaf(harness.parse_collapsed(text)), self.samples)

    def test_each_is_converted_alone(self):
        (self.dir / "out").mkdir()
        self.on_fleet("jfr2flame", "-o", "collapsed", "--out", "out")
        outputs = list((self.dir / "out").iterdir())
        self.assertEqual(len(outputs), FILES - len(self.foreign))
        total = Counter()
        for output in outputs:
            total.update(by_leaf(harness.parse_collapsed(output.read_text())))
        self.assertEqual(total, self.samples)

    def test_the_reports_take_them_all(self):
        events = sum(self.samples.values())
        summary = json.loads(self.on_fleet("jfrkit", "summary", "--json"))
        self.assertEqual(
            (summary["files"], summary["eventCount"]), (FILES - len(self.foreign), events)
        )
        rows = self.on_fleet("jfrkit", "table", "--event", "ExecutionSample", "--fields", "file")
        self.assertEqual(rows.count("\n"), 1 + events)
        self.assertEqual(rows.split("\n")[1:-1], sorted(rows.split("\n")[1:-1]))

    def peak_kb(self, fleet, *options):
        measured = (harness.tool("time"), "-q", "-f", "%M", "-o", "peak")
        command = (harness.BIN / "jfr2flame", *options, "--jobs", 2, "--out", "all.html", fleet)
        self.run_program(*measured, *command, status=3)
        return int((self.dir / "peak").read_text())

    def test_memory_hardly_follows_the_number_of_files(self):
        make_fleet(self.dir / "few", FILES // 10)
        # A JVM takes about 3 kB, and more with the Overview's rows. Peaks vary by huge pages.
        for options, allowed_kb_per_file in ((["--cpu"], 4), ([], 8)):
            growth = self.peak_kb(self.fleet, *options) - self.peak_kb(self.dir / "few", *options)
            self.assertLess(growth, FILES * allowed_kb_per_file, options)


if __name__ == "__main__":
    harness.main()

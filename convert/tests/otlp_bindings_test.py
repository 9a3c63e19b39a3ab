"""OTLP output as the official Python bindings read it. $JFRKIT_OTLP_PYTHON has them."""

import json
import os
import unittest
from pathlib import Path

from fleet import make_busy_fleet
from otlp_rules import collapse, compare_with_collapsed, read_profiles

import harness
from harness import TESTDATA

INPUTS = [TESTDATA / "async-profiler.jfr.gz", TESTDATA / "jdk25.jfr.gz"]
PYTHON = os.environ.get("JFRKIT_OTLP_PYTHON")


@unittest.skipUnless(PYTHON, "JFRKIT_OTLP_PYTHON is not set")
class Bindings(harness.TestCase):
    def decode(self, name):
        script = Path(__file__).with_name("otlp_decode.py")
        return json.loads(self.run_program(PYTHON, script, name).out)

    def test_both_forms_decode_to_the_stacks_of_collapsed_output(self):
        for options in ([], ["--timestamps"]):
            self.jfr2flame(*options, *INPUTS, "out.otlp")
            self.jfr2flame(*options, *INPUTS, "out.json")
            body = self.decode("out.otlp")
            self.assertTrue(body == self.decode("out.json"))
            self.assertTrue(body == json.loads((self.dir / "out.json").read_bytes()))
            compare_with_collapsed(self, read_profiles(body), *INPUTS)

    def test_a_body_that_is_written_in_batches_decodes_as_one(self):
        make_busy_fleet(self.dir / "fleet")
        options = ["-I", ".*Last.*", "-I", ".*step0.*", "fleet"]
        self.jfr2flame(*options, "out.otlp")
        expected = self.collapsed("--lines", "--no-suffix", *options)
        self.assertEqual(sorted(expected.values()), [40, 140 * 40])
        self.assertEqual(collapse(read_profiles(self.decode("out.otlp")), "cpu_samples"), expected)

    def test_split_bodies_decode_and_add_up(self):
        self.jfr2flame("--split", "--body-limit", "30k", "--timestamps", *INPUTS, "out.otlp")
        paths = list(self.dir.glob("out*.otlp"))
        self.assertGreater(len(paths), 1)
        self.assertLessEqual(max(path.stat().st_size for path in paths), 30 * 1024)
        profiles = [profile for path in paths for profile in read_profiles(self.decode(path))]
        compare_with_collapsed(self, profiles, *INPUTS)


if __name__ == "__main__":
    harness.main()

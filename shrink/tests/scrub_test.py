"""The filters choose what JDK 25's jfr scrub chooses, and its other tools read the result."""

from judging import ShrinkCase

import harness

FILTERS = [
    ["--include-events", "jdk.Thread*,Order"],
    ["--exclude-events", "ActiveSetting", "--exclude-categories", "GC"],
    ["--include-categories", "Java Application,Profiling"],
    ["--include-threads", "main,*bold*"],
    ["--exclude-threads", "ma?n"],
]


class ScrubTest(ShrinkCase):
    def setUp(self):
        super().setUp()
        self.jfr = harness.jdk(25) / "bin/jfr"
        self.source = self.sample("jdk25")

    def test_the_filters_agree_with_jfr_scrub(self):
        for index, options in enumerate(FILTERS):
            with self.subTest(options=options):
                self.run_program(self.jfr, "scrub", *options, self.source, f"theirs{index}.jfr")
                self.shrink(*options, self.source, f"ours{index}.jfr")
                expected = self.event_counts(f"theirs{index}.jfr")
                self.assertTrue(expected)
                self.assertEqual(self.event_counts(f"ours{index}.jfr"), expected)

    def test_jfr_view_shows_the_same(self):
        self.shrink(self.source, "small.jfr")
        for view in ("gc", "active-settings", "memory-leaks-by-site"):
            before, after = (
                self.run_program(self.jfr, "view", view, file).out
                for file in (self.source, "small.jfr")
            )
            self.assertEqual(sorted(after.splitlines()), sorted(before.splitlines()))

    def test_jdk_25_reads_a_killed_jvms_chunk_afterwards(self):
        killed = self.sample("jdk25-killed")
        self.shrink(killed, "mended.jfr")
        digests = self.digests([killed, "mended.jfr"], version=25)
        self.assertIsNone(digests[killed])
        self.assertTrue(digests["mended.jfr"])


if __name__ == "__main__":
    harness.main()

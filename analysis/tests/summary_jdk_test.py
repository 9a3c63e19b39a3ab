"""The JDK's own tool is the judge of the counts and bytes."""

import json
import re

import harness


class SummaryLikeTheJdkTest(harness.TestCase):
    def test_counts_and_bytes_of_each_event_type(self):
        for name in ("jdk11", "jdk25", "async-profiler"):
            with self.subTest(name):
                path = self.write("a.jfr", harness.unpacked(harness.TESTDATA / f"{name}.jfr.gz"))
                text = self.run_program(harness.jdk() / "bin/jfr", "summary", path).out
                rows = re.findall(r"^ (\S+) +([1-9]\d*) +(\d+)$", text, re.MULTILINE)
                theirs = {
                    row[0].replace("Point", "point"): (int(row[1]), int(row[2])) for row in rows
                }
                found = json.loads(self.jfrkit("summary", "--json", path).out)
                parts = {
                    event["name"].replace("Point", "point"): event for event in found["events"]
                }
                parts |= {"jdk.Checkpoint": found["checkpoints"], "jdk.Metadata": found["metadata"]}
                self.assertEqual({k: (v["count"], v["bytes"]) for k, v in parts.items()}, theirs)


if __name__ == "__main__":
    harness.main()

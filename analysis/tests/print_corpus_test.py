"""print --json beside the JDK's, and every report, on recordings of many producers."""

import json

from jdk_json import JdkComparison

import harness

COMPARED = (
    "made/jdk25-odd-names.jfr.gz",
    "public/9u0.jfr",
    "public/char_attribute.jfr",
    "public/dd-trace-java.jfr.gz",
    "public/nativemem.jfr.gz",
    "public/new_spancontext.jfr.gz",
    "public/openjdk8u292.jfr",
)


class CorpusTest(JdkComparison):
    def test_json_equals_the_jdks(self):
        corpus = harness.corpus()
        for name in COMPARED:
            with self.subTest(name):
                self.assertGreater(
                    self.compare(harness.unpacked(corpus / name), "--stack-depth", 1), 0
                )

    def test_the_reports_agree_on_every_recording(self):
        for path in sorted(harness.corpus().glob("*/*.jfr*")):
            with self.subTest(path.name):
                summary = json.loads(self.jfrkit("summary", "--json", "--pools", path).out)
                counts = {event["name"]: event["count"] for event in summary["events"]}
                self.jfrkit("print", "--out", "/dev/null", path)
                json.loads(self.jfrkit("metadata", "--json", path).out)
                json.loads(self.jfrkit("leaks", "--json", path).out)
                folder = self.dir / "tables"
                self.jfrkit("table", "--all", folder, "--jsonl", path)
                rows = 0
                for table in folder.iterdir():
                    rows += table.read_bytes().count(b"\n") if table.stem != "stacks" else 0
                    table.unlink()
                self.assertEqual(rows, sum(counts.values()))


if __name__ == "__main__":
    harness.main()

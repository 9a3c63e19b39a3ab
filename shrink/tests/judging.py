"""What the tests of shrink share: its table, and the JDK's verdict on many files at once."""

import re
from pathlib import Path

import harness

SAMPLES = sorted(harness.TESTDATA.glob("*.jfr.gz"))
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def parse_table(text):
    """{name: [bytes before, bytes after, count before, count after]}; the counts may be absent."""
    rows = re.findall(r"^ *(\S.*?) +([\d,]+) +([\d,]+) +(?:[\d.]+%|-)((?: +[\d,]+)*)$", text, re.M)
    return {
        name: [int(number.replace(",", "")) for number in [before, after, *counts.split()]]
        for name, before, after, counts in rows
    }


def chunks_of(data):
    chunks = []
    while data:
        size = int.from_bytes(data[8:16], "big")
        chunks.append(data[:size])
        data = data[size:]
    return chunks


def add_digests(digests):
    total = {}
    for digest in digests:
        for event, (count, value) in digest.items():
            earlier = total.get(event, (0, 0))
            total[event] = (earlier[0] + count, (earlier[1] + value) % 2**64)
    return total


class ShrinkCase(harness.TestCase):
    def sample(self, name):
        return self.write(name + ".jfr", harness.unpacked(harness.TESTDATA / f"{name}.jfr.gz"))

    def shrink(self, *arguments, **options):
        return self.jfrkit("shrink", *arguments, **options)

    def event_counts(self, path):
        """Of the events in a file, by type."""
        text = self.shrink("--dry-run", "--all-types", path).out
        rows = parse_table(text[: text.index("Constant pools")])
        return {name: row[2] for name, row in rows.items() if name != "Events"}

    def with_one_clock(self, path):
        """A file's chunks as files of their own, with the first's clock, as JDK 25 takes them."""
        chunks = chunks_of(path.read_bytes())
        return [
            self.write(f"{path.name}.{index}", chunk[:32] + chunks[0][32:64] + chunk[64:])
            for index, chunk in enumerate(chunks)
        ]

    def digests(self, files, version=None):
        """{file: {event type: (count, hash)}}, with None for a file that the JDK cannot read."""
        classes = self.dir / "classes"
        if not classes.exists():
            sources = [Path(__file__).with_name("Digests.java")]
            sources.append(harness.TESTDATA / "programs/JfrOracle.java")
            quick = [f"-J{option}" for option in QUICK_JVM]
            javac = harness.jdk() / "bin/javac"
            self.run_program(javac, *quick, "--release", "17", "-d", classes, *sources)
        java = harness.jdk(version) / "bin/java"
        text = self.run_program(java, *QUICK_JVM, "-cp", classes, "Digests", *files).out
        results = {}
        for file, section in zip(files, text.split("== ")[1:], strict=True):
            rows = [line.split() for line in section.splitlines()[1:]]
            failed = "FAILED" in section
            results[file] = None if failed else {n: (int(c), int(h, 16)) for n, c, h in rows}
        return results

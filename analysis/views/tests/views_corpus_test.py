"""Every view beside that of JDK 25's jfr tool, which runs once for each recording."""

import re
from pathlib import Path

import harness

CORPUS = (
    "made/jdk25-profile.jfr.gz",
    "public/dd-trace-java.jfr.gz",
    "public/hotmethods.jfr",
    "public/jdk21.jfr",
    "public/object-allocation-sample.jfr.gz",
    "public/openjdk8u292.jfr",
    "public/profiler-multichunk.jfr",
)
UNITS = {"": 1, "%": 1, "Hz": 1, "ms": 1e-3, "s": 1, "byte": 1, "bytes": 1, "bps": 1, "bits/s": 1}
for power, prefix in enumerate("kMGTPE", 1):
    UNITS |= {prefix + unit: 1024**power for unit in ("B", "bps", "bit/s")}
QUANTITY = re.compile(r"(-?[\d,]+)(?:\.(\d+))? ?(\S*)")
SPELLINGS = {
    "Indefinite": "N/A",
    "1 m 0 s": "60.0 s",
    "null-bootstrap": "bootstrap",
    "State Syncronization": "State Synchronization",
    "OutSide TLAB Minimum Size": "Outside TLAB Minimum Size",
}
NOISE = re.compile(
    r"^(No events found|Missing event|Can't find|Use 'SHOW|  There are|  This view).*", re.M
)
LIMIT = 25


def parse(text):
    """{title: [row]}, with the headings as the first row. A form is a table of one row."""
    views = {}
    lines = [*NOISE.sub("", text).split("\n"), "", ""]
    at = 0
    while at < len(lines) - 3:
        title, rest = lines[at].strip().removesuffix(" (Experimental)"), lines[at + 1 : at + 4]
        if title and rest[0] == "" and re.fullmatch(r"-[- ]*", rest[2]):
            spans = [match.span() for match in re.finditer("-+", rest[2])]
            end = lines.index("", at + 4)
            rows = [[line[a:b].strip() for a, b in spans] for line in lines[at + 2 : end]]
            views[title] = [rows[0], *(row for row in rows[2:] if row[0] or not row[-1])]
            at = end
        elif (
            title
            and ": " not in title
            and re.fullmatch("-*", rest[0])
            and ": " in rest[1 + bool(rest[0])]
        ):
            pairs = []
            at += 2
            while at < len(lines) - 1 and not re.fullmatch("-+", lines[at + 1]):
                name, colon, value = lines[at].partition(": ")
                if colon and name[0] != " ":
                    pairs.append([name, value])
                elif name[:1] == " " and lines[at - 1]:
                    pairs[-1][1] += lines[at]
                elif name:
                    break
                at += 1
            views[title] = [list(part) for part in zip(*pairs, strict=True)]
        else:
            at += 1
    return views


def same(ours, theirs):
    """Equal, or quantities that differ by a step of the last digit."""
    ours, theirs = SPELLINGS.get(ours, ours), SPELLINGS.get(theirs, theirs)
    parts = [QUANTITY.fullmatch(text) for text in (ours, theirs)]
    if not all(part and part[3] in UNITS for part in parts):
        ours, theirs = "".join(ours.split()), "".join(theirs.split())
        if theirs.endswith("..."):
            return ours.startswith(theirs[:-3])
        return ours.endswith(theirs[3:]) if theirs.startswith("...") else ours == theirs
    values = [float(f"{p[1].replace(',', '')}.{p[2] or 0}") * UNITS[p[3]] for p in parts]
    step = max(UNITS[p[3]] / 10 ** len(p[2] or "") if p[2] or p[3] else 0 for p in parts)
    return abs(values[0] - values[1]) <= step * 1.001 + 1e-15 * abs(values[0])


def unmatched(ours, theirs, columns):
    """The rows of each side that the other lacks."""
    ours, missing = list(ours), []
    for row in theirs:
        found = next((o for o in ours if all(same(o[at], row[at]) for at in columns)), None)
        if found:
            ours.remove(found)
        else:
            missing.append(row)
    return ours, missing


def differences(ours, theirs):
    columns = range(len(theirs[0]))
    if len(ours[0]) != len(columns):
        return ours[:1], theirs[:1]
    extra, missing = unmatched(ours[1:], theirs[1:], columns)
    if len(ours) == len(theirs) == LIMIT + 1:  # Either may keep any of the rows that tie for last.
        extra, missing = unmatched(extra, missing, columns[-1:])
    return extra, missing


def unsigned(ours, theirs):
    return int(ours[1]) == int(theirs[1].replace(",", "")) + 2**64


def in_all_but(*columns):
    return lambda ours, theirs: all(
        same(ours[at], theirs[at]) for at in range(len(ours)) if at not in columns
    )


def thrice(ours, theirs):
    return ours[0] == theirs[0] and 3 * int(ours[1]) == int(theirs[1])


def bridged_or_native(ours, theirs):
    """The JDK splits a method from its bridge, and gives C functions a class and parentheses."""
    return ours[0] == theirs[0] or (theirs[0].endswith(ours[0] + "()") and ours[1:] == theirs[1:])


# The manual lists these corrections. Each of the JDK's rows that we lack must stand in this
# relation to one of ours.
CORRECTED = {
    "Command Line Flags": unsigned,
    "Contention by Monitor Address": in_all_but(0, 2),
    "Event Types by Count": in_all_but(0),
    "Event Types by Name": in_all_but(0),
    "Exceptions by Message": thrice,
    "Exceptions by Site": thrice,
    "Exceptions by Type": thrice,
    "JDK Agents": in_all_but(3),
    "Java Methods that Execute the Most": bridged_or_native,
    "Java Methods that Execute the Most from CPU Time Sampler": bridged_or_native,
    "Recording Information": in_all_but(1, 2, 3),
}


class CorpusTest(harness.TestCase):
    def theirs(self, path):
        jfr = harness.jdk(25) / "bin/jfr"
        quick = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Duser.language=en")
        return parse(self.run_program(jfr, *quick, "view", "--width", 500, "all-views", path).out)

    def compare(self, path, has_our_headings=False):
        """Gives the titles of the views that the JDK had rows for."""
        ours = parse(self.jfrkit("view", "--width", 9999, "all-views", path).out)
        theirs = self.theirs(path)
        for title, rows in theirs.items():
            with self.subTest(recording=path.name, view=title):
                if has_our_headings:
                    self.assertEqual(ours[title][0], [SPELLINGS.get(n, n) for n in rows[0]])
                if not title.startswith("Allocation by"):
                    self.check_rows(title, ours[title], rows)
        return set(theirs)

    def check_rows(self, title, ours, theirs):
        extra, missing = differences(ours, theirs)
        if title in CORRECTED:
            related = CORRECTED[title]
            self.assertEqual([r for r in missing if not any(related(o, r) for o in extra)], [])
        elif title == "Active Settings":  # Of a JDK 11's settings, the JDK shows one type's.
            self.assertEqual(missing, [])
        else:  # The JDK has a row of nothing for a safepoint that began before the recording.
            self.assertEqual((extra, [r for r in missing if r[0] != "N/A"]), ([], []))

    def test_the_corpus(self):
        titles = set()
        for name in CORPUS:
            data = harness.unpacked(harness.corpus() / name)
            titles |= self.compare(self.write(Path(name).stem + ".jfr", data))
        self.assertGreater(len(titles), 55)

    def test_a_fresh_recording_of_everything(self):
        home, source = harness.jdk(25), Path(__file__).with_name("Everything.java")
        self.run_program(home / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", source)
        flags = ("-XX:+UseG1GC", "-Xmx48m", "-XX:NativeMemoryTracking=summary")
        self.run_program(
            home / "bin/java",
            *flags,
            "-XX:StartFlightRecording",
            "Everything",
            "all.jfr",
            env={"GREETING": "hello"},
        )
        self.assertGreater(len(self.compare(self.dir / "all.jfr", has_our_headings=True)), 65)

    def test_allocation_is_the_jdks_where_first_samples_weigh_little(self):
        path = self.write("a.jfr", harness.unpacked(harness.corpus() / CORPUS[0]))
        ours, theirs = parse(self.jfrkit("view", "all-views", path).out), self.theirs(path)
        for title in ("Allocation by Class", "Allocation by Site", "Allocation by Thread"):
            for mine, row in zip(ours[title][1:4], theirs[title][1:4], strict=True):
                self.assertEqual(mine[0], row[0])
                self.assertAlmostEqual(float(mine[1][:-1]), float(row[1][:-1]), delta=0.5)


if __name__ == "__main__":
    harness.main()

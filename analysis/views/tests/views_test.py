"""jfrkit view on its own. views_corpus_test.py holds it to the JDK's figures."""

import json
import os
from collections import Counter

from synthetic import DURATION, STACK, THREAD, Chunk

import harness

JDK11 = harness.TESTDATA / "jdk11.jfr.gz"
JDK25 = harness.TESTDATA / "jdk25.jfr.gz"
PROFILER = harness.TESTDATA / "async-profiler.jfr.gz"
QUERIES = harness.ROOT / "analysis/views/queries"


class ViewsTest(harness.TestCase):
    def rows(self, name, *arguments, **options):
        return json.loads(self.jfrkit("view", "--json", name, *arguments, **options).out)["rows"]

    def test_every_view_runs_on_every_input_and_gives_alone_what_it_gives_among_all(self):
        names = {path.stem for path in QUERIES.glob("*.sql")} - {"types"}
        text = self.write("a.collapsed", b"a;b 1\n")
        for path in (text, PROFILER, JDK11, JDK25):
            views = json.loads(self.jfrkit("view", "--json", "all-views", path).out)["views"]
            self.assertEqual({view["view"] for view in views}, names)
        for view in (view for view in views if view["rows"]):
            with self.subTest(view["view"]):
                self.assertEqual(self.rows(view["view"], JDK25), view["rows"])
        self.assertLessEqual(names, set(self.jfrkit("view", "--help").out.split()))

    def test_an_event_type_is_a_view_with_labels_and_units(self):
        chunk = Chunk()
        more = ("size:long@DataAmount=BYTES", "full:float@Percentage", "note:java.lang.String")
        chunk.declare_event("a.Copy", DURATION, THREAD, STACK, *more)
        thread, stack = chunk.thread("main", 7), chunk.stack("a.B.inner:7")
        chunk.event("a.Copy", 0, 4_280_000, thread, stack, 1536, 0.25, "one\ntwo " + "o" * 90)
        options = {"stdin": bytes(chunk), "env": {**os.environ, "TZ": "UTC-2"}}
        lines = self.jfrkit("view", "--width", 100, "Copy", "-", **options).out.splitlines()
        row = ["00:13:20", "4.28", "ms", "main", "1.5", "kB", "25.00%", "one", "a.B.inner()"]
        self.assertEqual(lines[4].split(), row)
        self.assertRegex(lines[5], r"^ +two o+\.\.\.$")
        self.assertEqual(max(map(len, lines)), 100)
        everything = json.loads(self.jfrkit("view", "--json", "all-events", JDK25).out)["views"]
        summary = json.loads(self.jfrkit("summary", "--json", JDK25).out)
        self.assertEqual(sum(len(view["rows"]) for view in everything), summary["eventCount"])

    def test_allocation_is_that_of_jfr2flame(self):
        for path, source in ((JDK25, "ObjectAllocationSample"), (JDK11, None), (PROFILER, None)):
            chosen = ("--source", source) if source else ()
            totals = Counter()
            for stack, size in self.collapsed("--alloc", "--total", "--dot", *chosen, path).items():
                totals[stack.rpartition(";")[2].split("_[")[0]] += size
            rows = self.rows("allocation-by-class", path)
            self.assertGreater(len(rows), 0)
            for row in rows:
                share = totals[row["Object Type"]] / totals.total()
                self.assertAlmostEqual(row["Allocation Pressure_fraction"], share)

    def test_many_jvms_are_kept_apart_and_samples_added(self):
        both = self.rows("gc", JDK11, JDK25)
        apart = self.rows("gc", JDK11) + [{**row, "jvm": 1} for row in self.rows("gc", JDK25)]
        self.assertEqual(both, apart)
        for paths, heading in (([JDK11, JDK25], "jvm"), ([JDK11], "Start")):
            self.assertEqual(self.jfrkit("view", "gc", *paths).out.split()[2], heading)
        pauses = [self.rows("gc-pauses", *paths)[0] for paths in ([JDK11], [JDK25], [JDK11, JDK25])]
        counts = [row["Number of Pauses"] for row in pauses]
        self.assertEqual(counts[0] + counts[1], counts[2])

    def test_a_time_range_cuts_events_and_keeps_the_configuration(self):
        collections = self.rows("gc", JDK25)
        later = ("--from", collections[-1]["Start_utc"], JDK25)
        self.assertEqual(
            [row["GC ID"] for row in self.rows("gc", *later)], [collections[-1]["GC ID"]]
        )
        self.assertEqual(self.rows("ActiveSetting", *later), self.rows("ActiveSetting", JDK25))

    def test_hot_methods_of_collapsed_text(self):
        rows = self.rows("hot-methods", self.write("a.txt", b"a;b 3\nc;b 3\na 2\n"))
        self.assertEqual([tuple(row.values()) for row in rows], [("b", 6, 0.75), ("a", 2, 0.25)])

    def test_an_empty_view_names_the_setting(self):
        self.assertIn(
            "jdk.ClassLoad#enabled=true", self.jfrkit("view", "longest-class-loading", JDK25).out
        )
        self.assertIn(
            "NativeMemoryTracking", self.jfrkit("view", "native-memory-reserved", JDK25).out
        )
        self.assertIn("no such type", self.jfrkit("view", "--csv", "pinned-threads", JDK11).err)

    def test_the_sql_that_verbose_shows_gives_the_same_rows(self):
        view = json.loads(self.jfrkit("view", "--json", "--verbose", "gc", JDK25).out)
        self.assertEqual(
            json.loads(self.jfrkit("sql", "--json", view["sql"], JDK25).out), view["rows"]
        )
        sql = self.jfrkit("view", "--verbose", "allocation-by-site", JDK25).out.split("\n\n")[0]
        rows = json.loads(self.jfrkit("sql", "--json", sql, JDK25).out)
        self.assertEqual(rows, self.rows("allocation-by-site", JDK25))

    def test_a_wrong_name_gets_the_nearest(self):
        self.assertIn("hot-methods", self.jfrkit("view", "hot-method", JDK25, status=2).err)
        self.assertIn("GCPhasePause", self.jfrkit("view", "GCPhasePuase", JDK25, status=2).err)


if __name__ == "__main__":
    harness.main()

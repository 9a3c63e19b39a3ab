"""jfrkit sql, judged by Python's own SQLite on the output of `table`, and by jfr2flame."""

import csv
import io
import json
import os
import pty
import sqlite3
import statistics
import subprocess
from collections import Counter

from synthetic import DURATION, SECOND, STACK, THREAD, Chunk

import harness

JDK11 = harness.TESTDATA / "jdk11.jfr.gz"
JDK25 = harness.TESTDATA / "jdk25.jfr.gz"
PROFILER = harness.TESTDATA / "async-profiler.jfr.gz"


def values(field, items, name="a.Value", **options):
    chunk = Chunk(**options)
    chunk.declare_event(name, "number:int", field)
    for number, value in enumerate(items):
        chunk.event(name, chunk.start + number, number, value)
    return bytes(chunk)


def calls():
    chunk = Chunk(duration=10 * SECOND)
    chunk.declare_event("a.Call", DURATION, THREAD, STACK, "size:long@DataAmount=BYTES")
    main, other = chunk.thread("main", 1), chunk.thread("other", 2)
    put = chunk.stack("java.util.HashMap.put:7", "a.Cache.add:9", "a.Main.run:3")
    idle = chunk.stack("java.lang.Thread.run:1")
    for second in range(6):
        chunk.event("a.Call", second * SECOND, 10, (main, other)[second % 2], put, 100 + second)
    chunk.event("a.Call", 7 * SECOND, 20, main, idle, 1)
    chunk.event("a.Call", 8 * SECOND, 30, main, 0, 2)
    return bytes(chunk)


class SqlTest(harness.TestCase):
    def objects(self, query, *arguments, **options):
        return json.loads(self.jfrkit("sql", "--json", query, *arguments, **options).out)

    def rows(self, query, *arguments, **options):
        return [tuple(row.values()) for row in self.objects(query, *arguments, **options)]

    def on(self, data, query, *arguments):
        return self.rows(query, *arguments, "-", stdin=data)

    def table(self, event, path):
        lines = self.jfrkit("table", "--jsonl", "--event", event, path).out.splitlines()
        return [json.loads(line) for line in lines]

    def test_a_table_has_the_rows_and_columns_of_jfrkit_table(self):
        for event in ("ExecutionSample", "OldObjectSample", "ThreadPark"):
            for path in (JDK11, JDK25):
                with self.subTest(event=event, path=path.name):
                    found = self.objects(f"SELECT * FROM {event}", path)
                    rows = self.table(event, path)
                    self.assertGreater(len(rows), 0)
                    for row in found:  # SQL has a structure as the text of its JSON.
                        if row.get("root"):
                            row["root"] = json.loads(row["root"])
                    self.assertEqual(found, rows)
        query = ("--no-formula-guard", "--csv", "select * from gcphasepause", JDK25)
        table = self.jfrkit("table", "--event", "GCPhasePause", JDK25).out
        ours = self.jfrkit("sql", *query).out
        self.assertEqual(*(list(csv.reader(io.StringIO(text))) for text in (ours, table)))
        self.assertGreater(table.count("\n"), 2)

    def test_joins_give_what_sqlites_own_tables_give(self):
        numbers = [(n * 7) % 23 - 5 for n in range(60)]
        texts = [None if n % 11 == 0 else str(n % 13) for n in range(40)]
        reals = [n / 2 for n in range(-9, 30)]
        self.write("in/a.jfr", values("value:long", numbers, "a.A"))
        self.write("in/b.jfr", values("value:java.lang.String", texts, "a.B", start=SECOND))
        self.write("in/c.jfr", values("value:double", reals, "a.C", start=2 * SECOND))
        judge = sqlite3.connect(":memory:")
        self.addCleanup(judge.close)
        for name, kind, items in (
            ("A", "INT", numbers),
            ("B", "TEXT", texts),
            ("C", "REAL", reals),
        ):
            judge.execute(f"CREATE TABLE {name}(number INT, value {kind})")
            judge.executemany(f"INSERT INTO {name} VALUES (?, ?)", enumerate(items))
        for x, y in ("AA", "AB", "BA", "BB", "AC", "CA"):
            for condition in (
                "y.value = x.value",
                "y.value = x.value AND y.number > x.number",
                "y.value BETWEEN x.value AND x.value + 2",
                "y.value < x.value AND y.number IN (3, 4, 5, 6)",
            ):
                query = (
                    f"SELECT x.number AS a, y.number AS b FROM {x} x LEFT JOIN {y} y "
                    f"ON {condition} ORDER BY 1, 2"
                )
                with self.subTest(query):
                    self.assertEqual(self.rows(query, "in"), judge.execute(query).fetchall())

    def test_statistics_are_pythons(self):
        items = [(n * n * 31) % 1009 for n in range(101)]
        data = values("value:long", items)
        query = """SELECT percentile(value, 90), percentile_exclusive(value, 90), median(value),
                   stddev(value), slope(value, startTime_ns - 1700000000000000000),
                   first(value, -number), last(value, -number) FROM Value"""
        expected = (
            statistics.quantiles(items, n=10, method="inclusive")[8],
            statistics.quantiles(items, n=10, method="exclusive")[8],
            statistics.median(items),
            statistics.stdev(items),
            statistics.linear_regression(range(101), items).slope,
            items[-1],
            items[0],
        )
        for found, wanted in zip(self.on(data, query)[0], expected, strict=True):
            self.assertAlmostEqual(found, wanted, places=6)
        moving = "SELECT median(value) OVER (ORDER BY number ROWS 4 PRECEDING) FROM Value"
        medians = [(statistics.median(items[max(0, n - 4) : n + 1]),) for n in range(101)]
        self.assertEqual(self.on(data, moving), medians)

    def test_stacks_paths_and_times(self):
        query = """SELECT top_frame(stackId), app_frame(stackId), app_line(stackId), stackTrace,
                   caller_of(stackId, 'java.*'), stack_has(stackId, '*.Cache.*'),
                   frame_at(stackId, -1), "eventThread.javaName", endTime_ns - startTime_ns
                   FROM Call WHERE size_bytes IN (100, 1, 2) ORDER BY startTime"""
        put, run = "java.util.HashMap.put", "java.lang.Thread.run"
        whole = f"a.Main.run:3;a.Cache.add:9;{put}:7"
        self.assertEqual(
            self.on(calls(), query),
            [
                (put, "a.Cache.add", 9, whole, "a.Cache.add", 1, "a.Main.run", "main", 10),
                (run, None, None, run + ":1", None, 0, run, "main", 20),
                (None, None, None, None, None, 0, None, "main", 30),
            ],
        )
        frames = """SELECT depth, class, line, count(*) FROM Call JOIN frames USING (stackId)
                    WHERE method REGEXP 'a[.].*' GROUP BY method ORDER BY depth"""
        self.assertEqual(self.on(calls(), frames), [(1, "a.Cache", 9, 6), (2, "a.Main", 3, 6)])

    def test_sums_merge_events_and_keep_the_time_range(self):
        query = "SELECT eventThread, count, sum_size_bytes FROM Call_sums"
        self.assertEqual(self.on(calls(), query), [("main", 5, 309), ("other", 3, 309)])
        ranged = self.on(calls(), query, "--from", "2s", "--to", "4s")
        self.assertEqual(ranged, [("main", 2, 206), ("other", 1, 103)])

    def test_samples_are_those_of_jfr2flame_from_recordings_text_and_pages(self):
        query = (
            "SELECT stackTrace, sum(count) FROM samples WHERE kind IN ('cpu', 'samples') GROUP BY 1"
        )
        expected = Counter()
        for stack, count in self.collapsed("--cpu", "--dot", PROFILER).items():
            expected[";".join(frame.split("_[")[0] for frame in stack.split(";"))] += count
        self.jfr2flame("--cpu", PROFILER, "a.collapsed")
        self.jfr2flame("--cpu", PROFILER, "a.html")
        for source in (PROFILER, "a.collapsed", "a.html"):
            with self.subTest(source):
                self.assertEqual(dict(self.rows(query, source)), dict(expected))

    def test_each_row_knows_its_jvm_whatever_the_jobs(self):
        query = """SELECT jvm, min(file), count(*) FROM GCPhasePause JOIN jvms USING (jvm)
                   GROUP BY jvm"""
        rows = self.rows(query, "-j1", JDK11, JDK25)
        self.assertEqual(rows, self.rows(query, "-j4", JDK11, JDK25))
        for (_, file, count), path in zip(rows, (JDK11, JDK25), strict=True):
            self.assertEqual(file, str(path))
            self.assertEqual(count, len(self.table("GCPhasePause", path)))

    def test_what_an_older_jdk_lacks_is_empty_with_a_note(self):
        result = self.jfrkit("sql", "--csv", "SELECT pinnedReason FROM VirtualThreadPinned", JDK11)
        self.assertEqual(result.out, '"pinnedReason"\n')
        self.assertIn("has no such type", result.err)
        chunk = Chunk()
        chunk.declare_event("jdk.CompilerConfiguration", "threadCount:int")
        chunk.event("jdk.CompilerConfiguration", 0, 4)
        query = "SELECT threadCount, tieredCompilation FROM CompilerConfiguration"
        result = self.jfrkit("sql", "--csv", query, "-", stdin=bytes(chunk))
        self.assertEqual(result.out.split()[1], "4,")
        self.assertIn("has no tieredCompilation", result.err)
        off = self.jfrkit("sql", "SELECT 1 FROM ClassDefine", JDK25).err
        self.assertIn("jdk.ClassDefine#enabled=true", off)

    def test_a_wrong_name_gets_the_nearest(self):
        for query, advice in (
            ("SELECT 1 FROM GCPhasePuase", "did you mean GCPhasePause"),
            ("SELECT 1 FROM sampels", "did you mean samples"),
            ("SELECT duration FROM GCPhasePause", "did you mean duration_ns"),
            ("SELECT durtion FROM GCPhasePause", "did you mean duration_ns"),
            ('SELECT 1 FROM GCPhasePause WHERE name = "GC Pause"', "single quotes"),
            ("SELECT percentle(1, 2)", "did you mean percentile"),
            ("SELECT percentile(1, 101)", "from 0 to 100"),
            ("SELECT 1; SELECT 2", "one query at a time"),
        ):
            with self.subTest(query):
                self.assertIn(advice, self.jfrkit("sql", query, JDK25, status=2).err)

    def test_without_a_query_it_lists_tables_and_columns(self):
        tables = {row["table"]: row for row in json.loads(self.jfrkit("sql", "--json", JDK25).out)}
        self.assertEqual(tables["GCPhasePause"]["events"], len(self.table("GCPhasePause", JDK25)))
        self.assertIn("duration_ns", tables["GCPhasePause"]["columns"])
        self.assertIn("stackId", tables["samples"]["columns"])

    def test_a_query_only_reads(self):
        for query in (
            "ATTACH 'new.db' AS other",
            "VACUUM INTO 'new.db'",
            "CREATE TEMP TABLE t(a)",
            "DELETE FROM GCPhasePause",
            "PRAGMA temp_store_directory = '.'",
            "SELECT load_extension('new')",
            "SELECT fts3_tokenizer('simple')",
            "SELECT writefile('new.db', 'x')",
        ):
            with self.subTest(query):
                self.assertEqual(self.jfrkit("sql", query, JDK25, status=2).out, "")
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_past_the_memory_limit_a_sort_spills_and_the_rest_is_refused(self):
        data = values("value:java.lang.String", [f"{n:0100}" for n in range(2000)], "a.Line")
        small = ("--memory", "100k", "-")
        self.assertEqual(self.rows("SELECT max(number) FROM Line", *small, stdin=data), [(1999,)])
        refused = self.jfrkit("sql", "SELECT value FROM Line", *small, stdin=data, status=1)
        self.assertEqual(refused.out, "")
        self.assertIn("--memory", refused.err)
        wide = "SELECT printf('%09999d', number) AS text FROM Line"
        spills = f"SELECT count(DISTINCT text) FROM ({wide})"
        self.assertEqual(self.rows(spills, *small, stdin=data), [(2000,)])
        held = f"SELECT group_concat(text) FROM ({wide})"
        self.assertIn("--memory", self.jfrkit("sql", held, *small, stdin=data, status=1).err)

    def test_numbers_past_sqlites_keep_their_digits(self):
        data = values("value:long@Unsigned", [2**64 - 1, 5])
        query = "SELECT value FROM Value WHERE value > 1e19"
        self.assertEqual(self.on(data, query), [(str(2**64 - 1),)])

    def test_text_stays_text(self):
        text = '=1+"a",\x1b[2J\n\u202e'
        path = self.write("a.jfr", values("value:java.lang.String", [text]))
        query = "SELECT value FROM Value"
        self.assertEqual(self.rows(query, path), [(text,)])
        cells = list(csv.reader(io.StringIO(self.jfrkit("sql", "--csv", query, path).out)))
        self.assertEqual(cells[1], ["'" + text])
        self.assertIn("\\u001b[2J\\n\\u202e", self.jfrkit("sql", query, path).out)
        for words in (("sql", "--csv", query), ("table", "--event", "Value"), ("view", "Value")):
            ours, theirs = pty.openpty()
            subprocess.run([harness.BIN / "jfrkit", *words, path], stdout=theirs, check=True)
            os.write(theirs, b"\0")
            shown = b""
            while not shown.endswith(b"\0"):
                shown += os.read(ours, 4096)
            os.close(ours)
            os.close(theirs)
            self.assertNotIn(b"\x1b", shown)
            self.assertIn(b"\\u202e", shown)

    def test_the_outputs_name_chooses_the_format(self):
        self.jfrkit("sql", "--out", "a.tsv", "SELECT 1 AS a, 'x' AS a", JDK25)
        self.assertEqual((self.dir / "a.tsv").read_text(), '"a"\t"a_2"\n1\t"x"\n')
        self.jfrkit("table", "--event", "CPULoad", "--out", "b.tsv", JDK25)
        self.assertIn('"startTime"\t', (self.dir / "b.tsv").read_text())
        self.jfrkit("table", "--event", "CPULoad", "--out", "b.json", JDK25, status=2)


if __name__ == "__main__":
    harness.main()

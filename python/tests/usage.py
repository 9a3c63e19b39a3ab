"""The installed package, with pyarrow, pandas, Polars and DuckDB as its consumers."""

import csv
import io
import json
import os
import re
import warnings
from collections import Counter
from datetime import datetime, timedelta, timezone

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
from synthetic import EPOCH_NS, STACK, Chunk

import harness
import jfrkit
from harness import TESTDATA

JDK, PROFILER = TESTDATA / "jdk25.jfr.gz", TESTDATA / "async-profiler.jfr.gz"
ALL = sorted(set(TESTDATA.glob("*.jfr.gz")) - {TESTDATA / "jdk25-killed.jfr.gz"})


def table_of(*arguments, event, **options):
    table = pyarrow.table(jfrkit.open(*arguments, **options).events(event))
    table.validate(full=True)
    return table


def recording_with(field, *values, start=0):
    chunk = Chunk(start)
    chunk.declare_event("test.Thing", field)
    for value in values:
        chunk.event("test.Thing", start, value)
    return bytes(chunk)


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("error", jfrkit.DamageWarning)
        warnings.simplefilter("ignore", jfrkit.Note)


class Events(Case):
    def test_every_type_has_the_rows_and_values_of_table(self):
        for path in ALL:
            for entry in jfrkit.open(path).summary()["events"]:
                with self.subTest(path=path.name, event=entry["name"]):
                    table = table_of(path, event=entry["name"])
                    self.assertEqual(table.num_rows, entry["count"])
                    self.check_values(table, path, entry["name"])

    def check_values(self, table, path, event):
        text = self.jfrkit("table", "--no-formula-guard", "--event", event, path).out
        rows = list(csv.DictReader(io.StringIO(text, newline="")))
        for name in rows[0]:
            column, expected = table[name], [row[name] for row in rows]
            if pyarrow.types.is_duration(column.type):
                column = column.cast("int64")
            if pyarrow.types.is_timestamp(column.type):
                self.assertEqual(
                    column.to_pylist()[:9],
                    [pandas.Timestamp(t) if t else None for t in expected[:9]],
                    name,
                )
            elif pyarrow.types.is_integer(column.type) or pyarrow.types.is_dictionary(column.type):
                self.assertEqual(
                    ["" if v is None else str(v) for v in column.to_pylist()], expected, name
                )

    def test_times_and_constants_have_arrows_types(self):
        schema = table_of(JDK, event="ThreadPark").schema
        text = pyarrow.dictionary(pyarrow.int32(), pyarrow.utf8())
        self.assertEqual(schema.field("startTime").type, pyarrow.timestamp("ns", "UTC"))
        self.assertEqual(schema.field("duration_ns").type, pyarrow.duration("ns"))
        self.assertEqual(
            [schema.field(name).type for name in ("eventThread", "stackTrace")], [text] * 2
        )

    def test_each_consumer_finds_the_stacks_of_the_profile(self):
        recordings = jfrkit.open(ALL)
        events = recordings.events("jdk.JavaMonitorEnter")
        query = "select stackTrace, count(*) from events where stackTrace is not null group by all"
        rows = duckdb.sql(query).fetchall()
        self.assertEqual(Counter(polars.DataFrame(events)["stackTrace"].drop_nulls()), dict(rows))
        self.assertEqual(
            Counter(pandas.DataFrame.from_arrow(events)["stackTrace"].dropna()), dict(rows)
        )
        samples = table_of(TESTDATA / "jdk17.jfr.gz", event="ExecutionSample")[
            "stackTrace"
        ].to_pylist()
        profile = jfrkit.open(TESTDATA / "jdk17.jfr.gz").profile(
            "cpu", lines=True, dot=True, no_suffix=True
        )
        self.assertEqual(Counter(samples), profile)

    def test_parquet_is_one_line(self):
        table = table_of(JDK, event="ThreadPark")
        pyarrow.parquet.write_table(table, self.dir / "parks.parquet")
        self.assertEqual(
            pyarrow.parquet.read_table(self.dir / "parks.parquet").to_pydict(), table.to_pydict()
        )

    def test_fields_and_a_range_select(self):
        chosen = pyarrow.table(
            jfrkit.open(JDK).events("ThreadPark", ["eventThread.osThreadId", "stackTrace"])
        )
        self.assertEqual(chosen.column_names, ["eventThread_osThreadId", "stackTrace"])
        data = b"".join(recording_with("n:int", n, start=n * 10**9) for n in range(4))
        second = datetime.fromtimestamp(EPOCH_NS // 10**9 + 1, timezone.utc)
        table = table_of(data, event="Thing", start=second, end=timedelta(seconds=-1.5))
        self.assertEqual(table["n"].to_pylist(), [1, 2])

    def test_a_large_chunk_comes_in_batches(self):
        events = jfrkit.open(recording_with("n:int", *range(70_000))).events("Thing")
        batches = list(pyarrow.RecordBatchReader.from_stream(events))
        self.assertEqual(len(batches), 2)
        self.assertEqual([n for batch in batches for n in batch["n"].to_pylist()], [*range(70_000)])

    def test_a_type_with_no_events_or_no_stacks_is_still_a_table(self):
        self.assertEqual(
            table_of(recording_with("n:int"), event="Thing").column_names,
            ["startTime", "n", "file"],
        )
        events = jfrkit.open(recording_with(STACK, 0)).events("Thing")
        self.assertEqual(polars.DataFrame(events)["stackTrace"].to_list(), [None])

    def test_a_field_that_differs_between_recordings_is_null_and_said(self):
        first = recording_with("n:java.lang.String", "one")
        with self.assertWarnsRegex(jfrkit.Note, "has the column m here"):
            table = table_of([first, recording_with("m:int", 2, 3, start=10**9)], event="Thing")
        self.assertEqual(table["n"].to_pylist(), ["one", None, None])
        with self.assertWarnsRegex(jfrkit.DamageWarning, "n has another type"):
            table = table_of([first, recording_with("n:int", 2, start=10**9)], event="Thing")
        self.assertEqual(table["n"].to_pylist(), ["one", None])

    def test_streams_that_nobody_reads_do_not_pile_up(self):
        events = jfrkit.open(ALL).events("ExecutionSample")
        before = len(os.listdir("/proc/self/task"))
        for _ in range(50):
            events.__arrow_c_stream__()
        self.assertLess(len(os.listdir("/proc/self/task")), before + 10)


class Reports(Case):
    def test_they_are_the_commands(self):
        recordings = jfrkit.open(JDK)
        self.assertEqual(
            recordings.summary(), json.loads(self.jfrkit("summary", "--json", JDK).out)
        )
        self.assertEqual(
            recordings.analysis(), json.loads(self.jfrkit("analyze", "--json", JDK).out)
        )
        self.assertEqual(recordings.findings(), recordings.analysis()["findings"])
        leaks = self.jfrkit("leaks", "--json", "--top", 0, "--stack-depth", 9999, JDK).out
        self.assertEqual(recordings.leaks(), json.loads(leaks))

    def test_a_profile_takes_the_options_of_a_conversion(self):
        profile = jfrkit.open(PROFILER).profile(
            "alloc", total=True, threads=True, include=".*Sampler.*"
        )
        self.assertGreater(len(profile), 1)
        self.assertEqual(
            profile, self.collapsed("--alloc", "--total", "-t", "-I", ".*Sampler.*", PROFILER)
        )
        jfrkit.open(PROFILER).convert(self.dir / "cpu.html", kinds="cpu", title="Monday")
        self.assertEqual(self.collapsed("cpu.html"), self.collapsed("--cpu", PROFILER))

    def test_the_flags_and_fields_are_the_headers(self):
        header = (harness.ROOT / "convert/include/jfrkit/convert.h").read_text()
        header = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
        flags = re.findall(r"JFR_CONVERT_(\w+) = 1 << (\d+)", header)
        self.assertLessEqual(
            jfrkit._library.CONVERT_FLAGS.items(),
            {name.lower(): 1 << int(bit) for name, bit in flags}.items(),
        )
        fields = [field[0] for field in jfrkit._library.ConvertOpts._fields_]
        declared = re.findall(
            r"(\w+)[,;]", header[header.index("struct {") : header.index("} jfr_convert_opts")]
        )
        self.assertEqual(fields, declared)


class BadInput(Case):
    def test_damage_warns_or_raises(self):
        cut = harness.unpacked(JDK)[:-5000]
        with self.assertWarns(jfrkit.DamageWarning):
            self.assertGreater(table_of(cut, event="ExecutionSample").num_rows, 0)
        with self.assertWarns(jfrkit.DamageWarning):
            self.assertTrue(jfrkit.open(cut).profile("cpu"))
        with self.assertRaisesRegex(OSError, "<bytes>: chunk"):  # The warning is an error here.
            table_of(cut, event="ExecutionSample")
        warnings.simplefilter("ignore")
        with self.assertRaisesRegex(OSError, "<bytes>: chunk"):
            table_of(cut, event="ExecutionSample", damage="raise")
        with self.assertRaises(jfrkit.DamageError):
            jfrkit.open(cut, damage="raise").profile("cpu")

    def test_each_mistake_has_its_exception(self):
        recordings, copy = jfrkit.open(JDK), self.write("copy.jfr", JDK.read_bytes())
        for kind, text, mistake in (
            (FileNotFoundError, "gone.jfr", lambda: jfrkit.open("gone.jfr")),
            (jfrkit.Error, "not a JFR recording", lambda: jfrkit.open(b"hello").summary()),
            (jfrkit.Error, "empty", lambda: jfrkit.open(b"").events("ThreadPark")),
            (ValueError, "did you mean ThreadPark", lambda: recordings.events("ThreadPrk")),
            (ValueError, "names both", lambda: recordings.events("Thread*")),
            (ValueError, "eventThread", lambda: recordings.events("ThreadPark", ["thread"])),
            (ValueError, "kind of profile", lambda: recordings.profile("gpu")),
            (TypeError, "totl", lambda: recordings.profile("cpu", totl=True)),
            (ValueError, "overwrite", lambda: jfrkit.open(copy).convert(copy)),
        ):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                mistake()


if __name__ == "__main__":
    harness.main()

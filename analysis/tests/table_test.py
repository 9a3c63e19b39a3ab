"""jfrkit table, read back with Python's csv and json modules."""

import csv
import io
import json
import random
import resource

from synthetic import DURATION, SECOND, STACK, THREAD, Chunk

import harness

JDK17 = harness.TESTDATA / "jdk17.jfr.gz"
TEXT = "java.lang.String"


def parse(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def single_field(field, values, name="a.Value", **options):
    chunk = Chunk(**options)
    chunk.declare_event(name, "number:int", field)
    for number, value in enumerate(values):
        chunk.event(name, chunk.start + number, number, value)
    return bytes(chunk)


class TableTest(harness.TestCase):
    def rows(self, data, *options, event="Value"):
        lines = self.jfrkit("table", "--event", event, "--jsonl", *options, "-", stdin=data).out
        return [json.loads(line) for line in lines.split("\n") if line]

    def values(self, data, *options):
        return [row["value"] for row in self.rows(data, *options)]

    def copies(self):
        chunk = Chunk(gmt_offset_ms=3600_000)
        chunk.declare("a.Space", "used:long@DataAmount=BYTES", "full:float@Percentage")
        more = ("space:a.Space", "wait:long@Timespan=MILLISECONDS", "kind:*java.lang.Class")
        chunk.declare_event("a.Copy", DURATION, THREAD, STACK, *more, "ids:int[]", "count:int")
        thread, stack = chunk.thread('say "hi"', 7), chunk.stack("a.B.inner:7", "a.B.outer:9")
        chunk.event(
            "a.Copy", 5, 60, thread, stack, (1024, 0.25), 3, chunk.java_class("[[I"), [1, 2], 4
        )
        chunk.event("a.Copy", SECOND, 0, 0, 0, (0, float("nan")), -(2**63), 0, [], -(2**31))
        return bytes(chunk)

    def test_a_row_is_flat_with_units_in_the_header_and_times_in_utc(self):
        self.write("a.jfr", self.copies())
        self.assertEqual(
            self.jfrkit("table", "--event", "Copy", "a.jfr").out,
            '"startTime","duration_ns","eventThread","eventThread_javaThreadId","space_used_bytes",'
            '"space_full_fraction","wait_ns","kind","ids","count","topFrame","topLine","file"\n'
            '2023-11-14T22:13:20.000000005Z,60,"say ""hi""",7,1024,0.25,3000000,"int[][]","[1,2]",'
            '4,"a.B.inner",7,"a.jfr"\n'
            '2023-11-14T22:13:21.000000000Z,0,,,0,,,,"[]",,,,"a.jfr"\n',
        )

    def test_fields_are_paths_or_headers(self):
        fields = "space.used,eventThread.osThreadId,stackTrace,topLine,wait_ns,ids,count,count"
        self.assertEqual(
            self.rows(self.copies(), "--fields", fields, event="a.Copy")[0],
            {
                "space_used_bytes": 1024,
                "eventThread_osThreadId": 1007,
                "stackTrace": "a.B.outer:9;a.B.inner:7",
                "topLine": 7,
                "wait_ns": 3_000_000,
                "ids": [1, 2],
                "count": 4,
                "count_8": 4,
            },
        )

    def test_c_and_kernel_functions_go_without_their_library(self):
        chunk = Chunk()
        chunk.declare_event("a.Value", STACK)
        library = chunk.java_class("libc.so.6")
        functions = (("schedule", "(Lk;)L;"), ("a;b", "()L;"))
        frames = [(chunk.constant("jdk.types.Method", library, *each), 0) for each in functions]
        chunk.event("a.Value", 0, chunk.constant("jdk.types.StackTrace", False, frames))
        self.assertEqual(
            self.rows(bytes(chunk), "--fields", "stackTrace,topLine"),
            [{"stackTrace": "a|b;schedule", "topLine": None}],
        )

    def test_wrong_usage_says_what_would_be_right(self):
        for options, message in (
            (("--event", "Order", "--fields", "prize"), "price"),
            (("--event", "Order", "--sort", "clerk.nothing"), "no field 'clerk.nothing'"),
            (("--event", "Order", "--sort", "price,size"), "several columns"),
            (("--event", "Order,ThreadPark", "--out", "two.csv"), "--all"),
            ((), "--event"),
            (("--all", "out", "--limit", "1"), "--limit"),
        ):
            with self.subTest(options):
                self.assertIn(message, self.jfrkit("table", *options, JDK17, status=2).err)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_formulas_stay_text_unless_the_guard_is_off(self):
        texts = ["=1+1", "+1", "-1", "@x", "\tx", " =1", "a=b", "", "line\r\nbreak"]
        data = single_field(f"value:{TEXT}", texts)
        for options, guarded in (((), 6), (("--no-formula-guard",), 0)):
            rows = parse(self.jfrkit("table", "--event", "Value", *options, "-", stdin=data).out)
            expected = ["'" + text for text in texts[:guarded]] + texts[guarded:]
            self.assertEqual([row["value"] for row in rows], expected)
        self.assertEqual(self.values(data), texts)
        negative = self.jfrkit(
            "table", "--event", "Value", "-", stdin=single_field("value:int", [-5])
        )
        self.assertEqual(parse(negative.out)[0]["value"], "-5")

    def test_sorting_knows_each_kind_of_value_and_puts_nulls_last(self):
        for field, values in (
            ("long", [2**63 - 1, 7, 0, -3, -(2**62)]),
            ("long@Unsigned", [2**64 - 1, 2**63, 1]),
            ("double", [1e300, 0.5, 0.0, -0.5, -2.0]),
            (TEXT, ["é", "b", "ab", "a", "", None]),
        ):
            with self.subTest(field):
                data = single_field(f"value:{field}", values[1::2] + values[::2])
                self.assertEqual(self.values(data, "--sort", "value"), values)
                present = [value for value in values if value is not None]
                rising = self.values(data, "--sort", "value", "--ascending")
                self.assertEqual(rising, present[::-1] + values[len(present) :])

    def test_sorting_is_stable_in_memory_and_through_a_file(self):
        values = random.Random(1).choices(range(300), k=6000)
        data = single_field("value:int", values)
        expected = sorted(range(len(values)), key=lambda number: -values[number])
        for memory in ("32m", "16k"):
            for limit in (0, 10, 1500, 9000):
                options = ("--sort", "value", "--sort-memory", memory, "--limit", limit)
                with self.subTest(options):
                    numbers = [row["number"] for row in self.rows(data, *options)]
                    self.assertEqual(numbers, expected[:limit])

    def test_a_sort_without_room_fails_clearly(self):
        data = single_field("value:int", range(1000))
        options = ("--event", "Value", "--sort", "value", "--sort-memory", "1k", "-")
        result = self.jfrkit("table", *options, stdin=data, env={"TMPDIR": "gone"}, status=1)
        self.assertIn("gone", result.err)

    def test_a_limit_or_a_time_range_takes_part_of_the_rows(self):
        data = b"".join(single_field("value:int", [at], start=at * SECOND) for at in range(5))
        self.assertEqual(self.values(data, "--limit", 2), [0, 1])
        self.assertEqual(self.values(data, "--from", "3s"), [3, 4])

    def test_later_recordings_are_converted_to_the_first_ones_columns(self):
        data = single_field("value:long@Timespan=MILLISECONDS", [2])
        data += single_field("value:long@Timespan=NANOSECONDS", [3], start=SECOND)
        data += single_field("value:long@DataAmount=BYTES", [4], start=2 * SECOND)
        result = self.jfrkit("table", "--event", "Value", "-", stdin=data)
        self.assertEqual([row["value_ns"] for row in parse(result.out)], ["2000000", "3", ""])
        self.assertIn("value_bytes", result.err)

    def test_a_type_without_events_gives_its_header(self):
        result = self.jfrkit("table", "--event", "Value", "-", stdin=single_field("value:int", []))
        self.assertEqual(result.out, '"startTime","number","value","file"\n')
        self.assertIn("no event was selected", result.err)

    def test_all_writes_every_type_and_each_stack_once(self):
        self.jfrkit("table", "--all", "out/tables", JDK17)
        tables = {p.stem: parse(p.read_bytes().decode()) for p in self.dir.glob("out/tables/*.csv")}
        stack_rows = tables.pop("stacks")
        stacks = {row["stackId"]: row["stackTrace"] for row in stack_rows}
        self.assertEqual(
            len({(row["stackTrace"], row["truncated"]) for row in stack_rows}), len(stacks)
        )
        summary = json.loads(self.jfrkit("summary", "--json", JDK17).out)
        counts = {event["name"]: event["count"] for event in summary["events"]}
        self.assertEqual({name: len(rows) for name, rows in tables.items()}, counts)
        whole = self.jfrkit("table", "--event", "ExecutionSample", "--fields", "stackTrace", JDK17)
        joined = [stacks[row["stackId"]] for row in tables["jdk.ExecutionSample"]]
        self.assertEqual(joined, [row["stackTrace"] for row in parse(whole.out)])
        self.assertIn("Sampler.fibonacci:", "".join(joined))

    def test_a_types_name_cannot_leave_the_folder_or_take_anothers_file(self):
        names = ("../up", "..:up", "stacks", "/root", "x" * 400)
        data = b"".join(
            single_field("value:int", [1], name, start=at * SECOND) for at, name in enumerate(names)
        )
        self.jfrkit("table", "--all", "out", "--jsonl", "-", stdin=data)
        self.assertEqual([path.name for path in self.dir.iterdir()], ["out"])
        sizes = [path.read_text().count("\n") for path in (self.dir / "out").iterdir()]
        self.assertEqual(sorted(sizes), [0, 1, 1, 1, 1, 1])

    def test_a_full_disk_leaves_no_table_that_lacks_rows(self):
        data = b""
        for second in range(2):
            chunk = Chunk(second * SECOND)
            chunk.declare_event("a.Small")
            chunk.declare_event("a.Large", f"text:{TEXT}")
            chunk.event("a.Small", chunk.start)
            chunk.event("a.Large", chunk.start, "x" * 20000)
            data += bytes(chunk)

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

        command = ("table", "--all", "out", "-")
        result = self.jfrkit(*command, stdin=data, status=1, preexec_fn=limit_file_size)
        self.assertIn("a.Large.csv", result.err)
        self.assertEqual(list((self.dir / "out").iterdir()), [])

    def test_a_timespan_with_a_fraction_is_in_nanoseconds_too(self):
        for field, expected in (
            ("double@Timespan=MILLISECONDS", 1_500_000),
            ("float@Timespan=SECONDS", 1_500_000_000),
            ("double@Timespan=TICKS", 1.5),
        ):
            (row,) = self.rows(single_field(f"value:{field}", [1.5]))
            self.assertEqual(row["value_ns"], expected)

    def test_whole_and_fractional_numbers_sort_together(self):
        whole, fractions = [3, -2, 2**62, 0], [2.5, -2.5, 1e300, -1e300, -0.25, 3.5]
        data = single_field("value:long", whole)
        data += single_field("value:double", fractions, start=SECOND)
        rows = self.rows(data, "--sort", "value", "--ascending")
        self.assertEqual([row["value"] for row in rows], sorted(whole + fractions))

    def test_too_many_fields_or_types_are_reported(self):
        chunk = Chunk()
        chunk.declare_event("a.Wide", *[f"f{at}:int" for at in range(1100)])
        chunk.event("a.Wide", 0, *range(1100))
        result = self.jfrkit("table", "--event", "Wide", "-", stdin=bytes(chunk), status=3)
        self.assertEqual(len(parse(result.out)[0]), 1024)
        for at in range(905):
            chunk.declare_event(f"a.T{at}")
            chunk.event(f"a.T{at}", 0)
        result = self.jfrkit("table", "--all", "out", "-", stdin=bytes(chunk), status=3)
        self.assertIn("more than 900 event types", result.err)
        self.assertEqual(len(list((self.dir / "out").iterdir())), 901)


if __name__ == "__main__":
    harness.main()

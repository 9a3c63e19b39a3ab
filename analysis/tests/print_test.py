"""jfrkit print, on recordings whose content is known exactly."""

import gzip
import json
import subprocess

from synthetic import DURATION, SECOND, STACK, THREAD, Chunk

import harness

JDK17 = harness.TESTDATA / "jdk17.jfr.gz"


def notes(*texts, **options):
    chunk = Chunk(**options)
    chunk.declare_event("a.Note", "text:java.lang.String")
    for number, text in enumerate(texts):
        chunk.event("a.Note", chunk.start + number * SECOND, text)
    return bytes(chunk)


class PrintTest(harness.TestCase):
    def events(self, *arguments, **options):
        lines = self.jfrkit("print", "--jsonl", *arguments, **options).out.split("\n")
        return [json.loads(line) for line in lines if line]

    def types(self, *arguments):
        return {event["type"] for event in self.events(*arguments, JDK17)}

    def test_text_is_laid_out_like_the_jdks_in_order_of_end_time(self):
        chunk = Chunk(gmt_offset_ms=3600_000)
        chunk.declare_event("a.Copy", DURATION, THREAD, STACK, "size:long@DataAmount=BYTES")
        stack = chunk.stack("a.B.inner:7", "a.B.outer:9", "a.B.main:1")
        chunk.event("a.Copy", 0, 61 * SECOND, chunk.thread("main"), stack, 1536)
        chunk.event("a.Copy", 1_500_000, 4278, 0, 0, -(2**63))
        text = self.jfrkit("print", "--stack-depth", 2, "-", stdin=bytes(chunk)).out
        self.assertEqual(
            text,
            "a.Copy {\n  startTime = 23:13:20.001 (2023-11-14)\n  duration = 0.00428 ms\n"
            "  size = N/A\n}\n\n"
            "a.Copy {\n  startTime = 23:13:20.000 (2023-11-14)\n  duration = 1 m 1 s\n"
            '  size = 1.5 kB\n  eventThread = "main" (javaThreadId = 1)\n  stackTrace = [\n'
            "    a.B.inner() line: 7\n    a.B.outer() line: 9\n    ...\n  ]\n}\n\n",
        )
        exact = self.jfrkit("print", "--exact", "-", stdin=bytes(chunk)).out
        for part in ("23:13:20.001500000", "= 0.000004278 s", "= 1536 bytes"):
            self.assertIn(part, exact)

    def test_text_shows_control_characters_escaped(self):
        text = self.jfrkit("print", "-", stdin=notes("a\x1b[2J\n\x9b\u202e😀")).out
        self.assertIn('text = "a\\u001b[2J\n    \\u009b\\u202e😀"', text)

    def test_json_and_json_lines_hold_the_same_events(self):
        document = json.loads(self.jfrkit("print", "--json", JDK17).out)
        self.assertGreater(len(document["recording"]["events"]), 100)
        self.assertEqual(document["recording"]["events"], self.events(JDK17))

    def test_characters_beyond_the_basic_plane_survive(self):
        starts = self.events("--events", "ThreadStart", JDK17)
        names = {
            event["values"]["thread"]["osName"] for event in starts if event["values"]["thread"]
        }
        self.assertIn('</script>;\n"😀"', names)

    def test_each_chunk_keeps_its_own_clock(self):
        later = bytearray(notes("b"))
        later[32:40] = (1_800_000_000 * SECOND).to_bytes(8, "big")
        times = [e["values"]["startTime"] for e in self.events("-", stdin=notes("a") + later)]
        self.assertEqual(times, ["2023-11-14T22:13:20Z", "2027-01-15T08:00Z"])

    def test_filters_take_names_patterns_and_initials(self):
        self.assertEqual(self.types("--events", "Order"), {"example.Order"})
        self.assertEqual(
            self.types("--events", " *.Ord?r , jdk.ThreadPark"), {"example.Order", "jdk.ThreadPark"}
        )
        self.assertEqual(self.types("--categories", "Shop"), {"example.Order"})
        by_initials = self.types("--categories", "JA")
        self.assertIn("jdk.ThreadPark", by_initials)
        self.assertEqual(by_initials, self.types("--categories", "Java Application"))
        self.assertEqual(self.types("--categories", "Shop", "--events", "ThreadPark"), set())

    def test_a_time_range_includes_both_ends(self):
        recording = notes(*"abcde", duration=5 * SECOND)
        for options in (("--from", "1s", "--to", "3s"), ("--from", "-4s", "--to", "-2s")):
            events = self.events(*options, "-", stdin=recording)
            self.assertEqual([event["values"]["text"] for event in events], ["b", "c", "d"])

    def test_an_empty_selection_is_valid_and_says_what_there_is(self):
        result = self.jfrkit("print", "--json", "--events", "Nothing", "-", stdin=notes("a", "b"))
        self.assertEqual(json.loads(result.out), {"recording": {"events": []}})
        self.assertIn("2 a.Note", result.err)

    def test_a_cut_file_gives_a_whole_document_and_status_3(self):
        cut = notes("a") + notes("b", start=SECOND)[:100]
        result = self.jfrkit("print", "--json", self.write("cut.jfr", cut), status=3)
        self.assertEqual(len(json.loads(result.out)["recording"]["events"]), 1)
        self.assertIn("cut.jfr", result.err)

    def test_an_output_file_is_compressed_by_its_name_and_is_never_an_input(self):
        recording = self.write("a.jfr", notes("a"))
        self.jfrkit("print", "--jsonl", "--out", "a.gz", recording)
        event = json.loads(gzip.decompress((self.dir / "a.gz").read_bytes()))
        self.assertEqual(event["values"]["text"], "a")
        self.jfrkit("print", "--out", recording, recording, status=2)
        self.assertEqual(recording.read_bytes(), notes("a"))

    def test_a_closed_pipe_ends_it_quietly(self):
        recording = self.write("long.jfr", notes(*["x" * 1000] * 2000))
        command = [harness.BIN / "jfrkit", "print", recording]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
            program.stdout.readline()
            program.stdout.close()
            self.assertEqual(program.stderr.read(), b"")
        self.assertEqual(program.returncode, 0)

    def test_a_full_disk_is_a_failure(self):
        result = self.jfrkit("print", "--out", "/dev/full", JDK17, status=1)
        self.assertIn("No space left", result.err)


class LimitsTest(harness.TestCase):
    COMMANDS = (("print",), ("print", "--jsonl"), ("table", "--event", "Tree", "--jsonl"))

    def tree(self, *nodes):
        chunk = Chunk()
        chunk.declare("a.Node", "number:int", "left:*a.Node", "right:*a.Node")
        chunk.declare_event("a.Tree", "root:*a.Node")
        for number, node in enumerate(nodes):
            chunk.constant("a.Node", number, *node)
        chunk.event("a.Tree", 0, 1)
        return chunk

    def check(self, chunk, message):
        outputs = []
        for command in self.COMMANDS:
            with self.subTest(command):
                result = self.jfrkit(*command, "-", stdin=bytes(chunk), status=3)
                self.assertIn(message, result.err)
                outputs.append(result.out)
        return outputs

    def test_a_circle_is_cut_where_it_closes(self):
        _, printed, row = self.check(self.tree((2, 0), (1, 2)), "contains itself")
        root = {"number": 0, "left": {"number": 1, "left": None, "right": None}, "right": None}
        self.assertEqual(json.loads(printed)["values"]["root"], root)
        self.assertEqual(json.loads(row)["root"], root)

    def test_a_very_long_chain_is_cut(self):
        self.check(self.tree(*[(at + 2, 0) for at in range(20_000)]), "levels deep")

    def test_constants_that_double_at_each_level_are_refused(self):
        outputs = self.check(self.tree(*[(at + 2, at + 2) for at in range(60)]), "limit on output")
        self.assertEqual(outputs, ["", "", ""])

    def test_the_chunks_after_a_refused_one_are_printed(self):
        bomb = bytes(self.tree(*[(at + 2, at + 2) for at in range(60)]))
        result = self.jfrkit(
            "print", "--json", "-", stdin=bomb + notes("a", start=SECOND), status=3
        )
        self.assertEqual(
            [e["type"] for e in json.loads(result.out)["recording"]["events"]], ["a.Note"]
        )

    def test_many_events_cannot_repeat_a_large_value_without_end(self):
        chunk = self.tree(*[(at + 2, at + 2) for at in range(15)])
        for _ in range(1000):
            chunk.event("a.Tree", 0, 1)
        result = self.jfrkit(
            "print", "--jsonl", "--out", "/dev/null", "-", stdin=bytes(chunk), status=3
        )
        self.assertIn("limit on output", result.err)


if __name__ == "__main__":
    harness.main()

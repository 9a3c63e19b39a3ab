"""jfrkit summary."""

import json

from synthetic import SECOND, Chunk, record

import harness

KINDS = "cpu cpu-time wall alloc live lock nativelock trace nativemem".split()


def ticks(count, name="a.Tick", **options):
    chunk = Chunk(**options)
    chunk.declare_event(name)
    chunk.thread("main")
    for _ in range(count):
        chunk.event(name, 1)
    return chunk


class SummaryTest(harness.TestCase):
    def summary(self, *arguments, **options):
        return json.loads(self.jfrkit("summary", "--json", *arguments, **options).out)

    def test_every_byte_is_accounted_for(self):
        for path in harness.TESTDATA.glob("jdk??.jfr.gz"):
            with self.subTest(path.name):
                found = self.summary("--pools", path)
                parts = [*found["events"], found["checkpoints"], found["metadata"]]
                total = sum(part["bytes"] for part in parts) + 68 * found["chunks"]
                self.assertEqual((total, found["bytes"]), (len(harness.unpacked(path)),) * 2)
                share = (
                    sum(pool["bytes"] for pool in found["pools"]) / found["checkpoints"]["bytes"]
                )
                self.assertTrue(0.8 < share < 1, share)

    def test_the_profiles_on_offer_are_those_that_jfr2flame_can_draw(self):
        for path in harness.TESTDATA.glob("*.jfr.gz"):
            with self.subTest(path.name):
                drawn = [kind for kind in KINDS if self.collapsed(f"--{kind}", path)]
                self.assertEqual(self.summary(path)["profiles"], drawn)

    def test_the_jvm_and_a_killed_ones_chunk_are_named(self):
        chunk = Chunk()
        texts = ("jvmName:java.lang.String", "jvmVersion:java.lang.String")
        chunk.declare_event("jdk.JVMInformation", *texts, "jvmStartTime:long", "pid:long")
        chunk.event("jdk.JVMInformation", 0, "A VM", "A VM (21.0.1)", 1000, 42)
        (jvm,) = self.summary("-", stdin=bytes(chunk))["jvms"]
        self.assertEqual((jvm["name"], jvm["version"], jvm["pid"]), ("A VM", "A VM (21.0.1)", 42))
        self.assertIn("A VM (21.0.1); pid 42", self.jfrkit("summary", "-", stdin=bytes(chunk)).out)
        self.assertIn(
            "1 unfinished", self.jfrkit("summary", harness.TESTDATA / "jdk25-killed.jfr.gz").out
        )

    def test_inputs_are_added_up(self):
        first, second = ticks(2), ticks(3, "a.\x1bTock", start=59 * SECOND)
        second.events.append(record(999, b"?"))
        files = self.write("a.jfr", bytes(first)), self.write("b.jfr", bytes(second))
        found = self.summary(*files)
        self.assertEqual(
            found["events"],
            [
                {"name": "a.\x1bTock", "count": 3, "bytes": 18},
                {"name": "a.Tick", "count": 2, "bytes": 12},
            ],
        )
        self.assertEqual((found["files"], found["durationNs"]), (2, 60 * SECOND))
        self.assertEqual(found["undeclared"], {"count": 1, "bytes": 7})
        text = self.jfrkit("summary", "--pools", *files).out
        for line in (
            r"Start: +2023-11-14T22:13:20Z",
            r"Duration: +1 m 0 s",
            r"Profiles: +none",
            r"a\.\\u001bTock +3 +18 ",
            r"java\.lang\.Thread +2 ",
        ):
            self.assertRegex(text, line)

    def test_a_chunk_met_twice_counts_once_in_its_longer_form(self):
        short, long = (
            self.write("short.jfr", bytes(ticks(2))),
            self.write("long.jfr", bytes(ticks(5))),
        )
        expected = self.summary(long)
        for order in ((short, long), (long, short)):
            self.assertEqual({**self.summary(*order), "files": 1}, expected)

    def test_what_is_no_recording_fails(self):
        self.assertIn(
            "a.txt", self.jfrkit("summary", self.write("a.txt", b"hello\n"), status=1).err
        )
        self.jfrkit("summary", status=2)


if __name__ == "__main__":
    harness.main()

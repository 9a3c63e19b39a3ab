"""Many chunks and many inputs: repeats, times, and results that do not depend on the workers."""

import os
import struct

from profiles import JdkChunk, ProfilerChunk, joined
from synthetic import EPOCH_NS

import harness


class WalkTest(harness.TestCase):
    def test_successive_dumps_count_each_chunk_once(self):
        one, two = JdkChunk(0).sample("a"), JdkChunk(1).sample("b")
        dumps = self.write("1.jfr", joined(one)), self.write("2.jfr", joined(one, two))
        result = self.jfr2flame("-o", "collapsed", *dumps, "-")
        self.assertEqual(result.out, "App.a 1\nApp.b 1\n")
        self.assertIn("1 duplicate chunk", result.err)
        self.assertEqual(self.collapsed("--keep-duplicates", *dumps), {"App.a": 2, "App.b": 1})

    def test_a_chunk_counts_in_its_longest_form_whichever_comes_first(self):
        later = harness.unpacked(harness.TESTDATA / "jdk25-killed.jfr.gz")
        flush = later.index(b"\1\1DFLR\0") + 3
        self.write("early.jfr", later[flush : flush + 68] + later[68 : flush + 68])
        self.write("late.jfr", later)
        expected = self.collapsed("--cpu", "late.jfr")
        self.assertNotEqual(self.collapsed("--cpu", "early.jfr"), expected)
        self.assertEqual(self.collapsed("--cpu", "early.jfr", "late.jfr"), expected)
        self.assertEqual(self.collapsed("--cpu", "late.jfr", "early.jfr"), expected)

    def test_times_count_from_the_whole_recording_also_on_a_pipe(self):
        data = joined(*(JdkChunk(n).sample(f"s{n}", ms=500) for n in range(4)))
        self.write("in.jfr", data)
        cases = {
            ("--from", "1s", "--to", "2500"): "12",
            ("--from", "-1s"): "3",
            ("--to", "-3s"): "0",
            ("--from", str(EPOCH_NS // 10**6 + 2000)): "23",
            ("--from", "22:13:21", "--to", "22:13:22"): "1",
        }
        for options, seconds in cases.items():
            expected = {f"App.s{n}": 1 for n in seconds}
            utc = {**os.environ, "TZ": "UTC"}
            self.assertEqual(self.collapsed(*options, "in.jfr", env=utc), expected)
            self.assertEqual(self.collapsed(*options, "-", stdin=data, env=utc), expected)

    def test_every_format_is_the_same_for_any_number_of_workers(self):
        inputs = sorted(harness.TESTDATA.glob("*.jfr.gz"))
        for output in ("collapsed", "html", "heatmap", "pprof", "otlp"):
            runs = [
                self.jfr2flame("-j", n, "-t", "-o", output, "--out", "-", *inputs) for n in "128"
            ]
            self.assertEqual(len({(run.stdout, run.stderr) for run in runs}), 1, output)

    def test_sums_that_outgrow_memory_come_back_whole_with_or_without_a_file(self):
        chunk = ProfilerChunk()
        for number in range(10_000):
            chunk.sample(f"m{number % 100}", thread=f"t{number // 100}" + "." * (number // 100))
        self.write("many.jfr", bytes(chunk) * 25)
        for folder in (self.dir, self.dir / "missing"):
            environment = {**os.environ, "TMPDIR": str(folder)}
            stacks = self.collapsed("-t", "--keep-duplicates", "many.jfr", env=environment)
            self.assertEqual((len(stacks), set(stacks.values())), (10_000, {25}))

    def test_a_very_large_chunk_is_shared_without_losing_an_event(self):
        chunk = ProfilerChunk()
        for number in range(50):
            chunk.sample(f"m{number}", "DEFAULT", ms=number)
        chunk.add("profiler.WallClockSample", "idle", 0, 3)
        repeats = (41 << 20) // len(b"".join(chunk.events))
        chunk.events *= repeats
        data = bytes(chunk)
        self.assertGreater(struct.unpack_from(">q", data, 8)[0], 40 << 20)
        self.write("large.jfr", data)
        for jobs in "13":
            expected = {f"App.m{number}": repeats for number in range(50)}
            self.assertEqual(self.collapsed("-j", jobs, "--cpu", "large.jfr"), expected)
        self.assertEqual(self.collapsed("--wall", "large.jfr"), {"App.idle": 3 * repeats})

    def test_a_lone_chunks_stacks_are_shared_without_changing_a_frame(self):
        # With few methods they are named beside the decoding, and with many after it.
        for method_count in (40, 4000):
            chunk, expected = ProfilerChunk(), {}
            for number in range(2500):
                frames = [
                    f"App.m{(number + 7 * depth) % method_count}:{1 + number + depth}"
                    for depth in range(12)
                ]
                chunk.event("jdk.ExecutionSample", chunk.start, 0, chunk.stack(*frames), 0)
                expected[";".join(reversed(frames))] = 1
            self.write("lone.jfr", bytes(chunk))
            self.assertEqual(self.collapsed("-j", "3", "--lines", "lone.jfr"), expected)
            pages = {self.jfr2flame("-j", jobs, "lone.jfr", "-").out for jobs in "13"}
            self.assertEqual(len(pages), 1)

    def test_the_largest_values_add_up_exactly_however_many_there_are(self):
        chunk, size, count = ProfilerChunk(), (1 << 28) - 1, 600_000
        chunk.add("jdk.ObjectAllocationInNewTLAB", "a", 0, size)
        chunk.events *= count
        self.write("many.jfr", bytes(chunk))
        self.assertEqual(self.collapsed("--alloc", "many.jfr"), {"App.a": count})
        self.assertEqual(self.collapsed("--alloc", "--total", "many.jfr"), {"App.a": size * count})


if __name__ == "__main__":
    harness.main()

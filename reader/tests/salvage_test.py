"""A damaged recording gives the most that can be trusted, and says what was lost."""

import gzip
import json
import struct

from profiles import ProfilerChunk, patched, split_chunks

import harness


def chunks_of(name):
    return split_chunks(harness.unpacked(harness.TESTDATA / f"{name}.jfr.gz"))


def header_field(chunk, offset):
    return struct.unpack_from(">q", chunk, offset)[0]


def flush_ends(chunk):
    """Each flush ends with a copy of the header."""
    at, ends = 0, []
    while (at := chunk.find(b"\1\1DFLR\0", at + 1)) > 0:
        ends.append(at + 3 + 68)
    return ends


KILLED = harness.unpacked(harness.TESTDATA / "jdk25-killed.jfr.gz")
NO_STACK = "[no stack]"


class SalvageTest(harness.TestCase):
    def read(self, *parts, status=3):
        """The stacks and the message, which are the same from a file and from a stream."""
        data = b"".join(parts)
        results = [
            self.jfr2flame(
                "-q", "--cpu", "-o", "collapsed", self.write("in.jfr", form), "-", status=status
            )
            for form in (data, gzip.compress(data, 1))
        ]
        self.assertEqual(results[0].out, results[1].out)
        self.assertEqual(results[0].err, results[1].err)
        return harness.parse_collapsed(results[0].out), results[0].err

    def whole(self, *parts):
        return self.read(*parts, status=0)[0]

    def test_junk_and_padding_between_chunks_lose_no_chunk(self):
        first, *rest = chunks_of("jdk17")
        for filler, words in ((bytes(300_000), "zero padding"), (b"\x01junk" * 9, "junk")):
            stacks, message = self.read(filler, first, filler, *rest, filler)
            self.assertEqual(stacks, self.whole(first, *rest))
            self.assertIn(f"{len(filler)} bytes of {words}", message)

    def test_chunks_around_a_damaged_one_are_whole(self):
        for name in ("jdk11", "jdk17", "jdk25"):
            first, middle, last = chunks_of(name)
            metadata = header_field(middle, 24)
            cases = {
                "no magic": patched(middle, 0, b"XXXX"),
                "unknown version": patched(middle, 4, b"\0\7"),
                "broken metadata": patched(middle, metadata + 30, b"\xff" * 60),
                "cut in its header": middle[:40],
            }
            for case, damaged in cases.items():
                with self.subTest(f"{name}: {case}"):
                    self.assertEqual(self.read(first, damaged, last)[0], self.whole(first, last))

    def test_a_chunk_after_a_cut_one_is_found_again(self):
        for name in ("jdk11", "jdk17", "async-profiler"):
            first, *_, last = chunks_of(name)
            expected = self.whole(last)
            for kept in (100, len(first) // 2, len(first) - 10, len(first) - 2):
                with self.subTest(f"{name}: {kept}"):
                    stacks, message = self.read(first[:kept], last)
                    self.assertIn(f"chunk 1 at offset 0: cut off after {kept} of its", message)
                    self.assertTrue(all(stacks.get(s, 0) >= n for s, n in expected.items()))

    def test_a_wrong_size_in_the_header_loses_nothing(self):
        chunks = chunks_of("jdk17")
        for size in (0, 100, len(chunks[0]) + 5, 1 << 50):
            stacks, _ = self.read(patched(chunks[0], 8, struct.pack(">q", size)), *chunks[1:])
            self.assertEqual(stacks, self.whole(*chunks))

    def test_a_cut_chunk_reads_up_to_its_last_flush(self):
        ends = flush_ends(KILLED)
        for end in ends[:-1]:
            as_it_was_then = KILLED[end - 68 : end] + KILLED[68:end]
            stacks, message = self.read(KILLED[: end + 500])
            self.assertEqual(stacks, self.whole(as_it_was_then))
            self.assertIn(f"{ends[-1] - end} bytes are lost", message)
        self.assertGreater(len(ends), 2)

    def test_a_stale_or_half_written_header_is_no_damage(self):
        first_flush = flush_ends(KILLED)[0]
        stale = KILLED[first_flush - 68 : first_flush]
        half_written = patched(patched(KILLED[:68], 16, bytes(16)), 64, b"\xff")
        for header in (stale, half_written):
            self.assertEqual(self.whole(header, KILLED[68:], b"\x0funflushed"), self.whole(KILLED))

    def test_a_killed_jdk_11_gives_its_events_without_stacks(self):
        first, second, last = chunks_of("jdk11")
        part = patched(last, 8, bytes(48))[: header_field(last, 24)]
        self.write("repository/1.jfr", first)
        self.write("repository/2.jfr", second)
        self.write("repository/3.part", part)
        result = self.jfr2flame("--cpu", "-o", "collapsed", "repository", "-", status=3)
        self.assertIn("3.part: chunk 1 at offset 0: its process was killed", result.err)
        total = sum(harness.parse_collapsed(result.out).values())
        self.assertEqual(total, sum(self.whole(first, second, last).values()))
        self.assertIn("lacks the metadata", self.read(part, status=1)[1])

    def test_a_killed_async_profiler_gives_its_events_without_stacks(self):
        first = chunks_of("async-profiler")[0]
        unfinished = patched(first, 8, struct.pack(">3q", 0x40000000, 0, 0))
        stacks, message = self.read(patched(unfinished, 40, bytes(8))[: header_field(first, 16)])
        self.assertEqual(list(stacks), [NO_STACK])
        self.assertGreaterEqual(stacks[NO_STACK], sum(self.whole(first).values()))
        self.assertIn("Stacks and names are written last", message)

    def test_a_bad_record_ends_its_chunk_only(self):
        one = ProfilerChunk().sample("a").sample("b")
        one.events.insert(1, b"\0")
        stacks, message = self.read(bytes(one), bytes(ProfilerChunk(1).sample("c")))
        self.assertEqual(stacks, {"App.a": 1, "App.c": 1})
        self.assertRegex(message, r"chunk 1 at offset \d+: a record has an impossible size")

    def test_a_header_inside_an_event_is_data(self):
        chunk = ProfilerChunk().sample("a")
        chunk.declare_event("example.Upload", "content:byte[]")
        chunk.event("example.Upload", 0, bytes(ProfilerChunk(5).sample("inner")))
        self.assertEqual(self.whole(bytes(chunk.sample("b"))), {"App.a": 1, "App.b": 1})

    def test_a_broken_chain_of_checkpoints_loses_no_stack(self):
        chunk = chunks_of("jdk17")[0]
        delta = chunk.index(b"\xff\xff\xff\xff", header_field(chunk, 16))
        stacks, message = self.read(patched(chunk, delta, b"\x80"))
        self.assertEqual(stacks, self.whole(chunk))
        self.assertIn("chain of constant records is broken", message)

    def test_summary_and_print_report_the_same_damage(self):
        self.write("cut.jfr", b"".join(chunks_of("jdk17"))[:-1000])
        self.assertIn("cut off", self.jfrkit("summary", "cut.jfr", status=3).err)
        printed = self.jfrkit("print", "--json", "--events", "Order", "cut.jfr", status=3)
        self.assertEqual(len(json.loads(printed.out)["recording"]["events"]), 10)


if __name__ == "__main__":
    harness.main()

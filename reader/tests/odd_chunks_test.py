"""What the format allows and few files do, and what no file should: each within a cap on memory
and processor time."""

import gzip
import json
import resource
import struct

import synthetic
from profiles import ProfilerChunk, patched
from synthetic import record, string, varint

import harness


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not harness.SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))


class RawChunk(ProfilerChunk):
    """With pools given as bytes: a list of checkpoints, each a list of (type, entries)."""

    def __init__(self):
        super().__init__()
        self.declare_event("example.Note", "text:java.lang.String")
        self.checkpoints = [[]]

    def note(self, encoded):
        self.events.append(record(self.types["example.Note"][0], b"\0" + encoded))

    def __bytes__(self):
        body, previous = self.metadata() + b"".join(self.events), None
        for pools in self.checkpoints:
            payload = (
                b"\0\0"
                + varint(previous - len(body) if previous else 0)
                + b"\0"
                + varint(len(pools))
            )
            for name, entries in pools:
                payload += varint(self.types[name][0]) + varint(len(entries))
                payload += b"".join(varint(number) + value for number, value in entries)
            previous = len(body)
            body += record(1, payload)
        return (
            patched(super().__bytes__()[:68], 8, struct.pack(">2q", 68 + len(body), 68 + previous))
            + body
        )


class OddChunksTest(harness.TestCase):
    def convert(self, data, status):
        self.write("in.jfr", bytes(data))
        arguments = ("-j", "1", "-o", "collapsed", "in.jfr", "-")
        return self.jfr2flame(*arguments, status=status, preexec_fn=capped)

    def printed(self, chunk, status=0):
        self.write("in.jfr", bytes(chunk))
        return self.jfrkit("print", "-j", "1", "--json", "in.jfr", status=status, preexec_fn=capped)

    def notes(self, chunk, status=0):
        events = json.loads(self.printed(chunk, status).out)["recording"]["events"]
        return [event["values"]["text"] for event in events]

    def test_all_six_encodings_of_a_string(self):
        chunk = RawChunk()
        chunk.checkpoints = [[("java.lang.String", [(1 << 63, string("pooled"))])]]
        surrogates = varint(0xD83D) + varint(0xDE00)
        for encoded in (b"\0", b"\1", b"\2" + varint(1 << 63), b"\4\2" + surrogates, b"\5\1\xe9"):
            chunk.note(encoded)
        chunk.note(b"\3\x08\xed\xa0\xbd\xed\xb8\x80\xc0\x80")
        self.assertEqual(self.notes(chunk), [None, "", "pooled", "😀", "é", "😀\0"])

    def test_a_repeated_id_means_what_it_does_to_the_jdk(self):
        chunk = RawChunk()
        first = [(1, string("overruled")), (1, string("last in its pool"))]
        chunk.checkpoints = [
            [("java.lang.Thread", []), ("java.lang.String", first)],
            [],
            [("java.lang.String", [(1, string("later checkpoint")), (0, string("zero"))])],
        ]
        for number in (1, 0, 7):
            chunk.note(b"\2" + varint(number))
        self.assertEqual(self.notes(chunk), ["last in its pool", "zero", None])

    def test_that_holds_among_very_many_ids_too(self):
        chunk = RawChunk()
        entries = [(number % 70_000, string(str(number))) for number in range(200_000)]
        chunk.checkpoints = [[("java.lang.String", entries)]]
        for number in (0, 59_999, 60_000, 69_999):
            chunk.note(b"\2" + varint(number))
        self.assertEqual(self.notes(chunk), ["140000", "199999", "130000", "139999"])

    def test_a_string_that_stands_for_itself_ends(self):
        chunk = RawChunk()
        chunk.checkpoints = [[("java.lang.String", [(1, b"\2\2"), (2, b"\2\1")])]]
        chunk.note(b"\2\1")
        self.assertEqual(self.notes(chunk, status=3), [None])

    def test_a_type_that_holds_itself_ends(self):
        chunk = RawChunk()
        chunk.declare("Knot", *(f"f{n}:Knot" for n in range(100)))
        chunk.declare_event("example.Knotted", "knot:Knot")
        chunk.events.append(record(chunk.types["example.Knotted"][0], bytes(50)))
        self.assertIn("damaged", self.printed(chunk, status=3).err)

    def test_ids_made_to_collide_take_linear_time(self):
        chunk = RawChunk()
        entries = [(number << 40, b"\1") for number in range(300_000)]
        chunk.checkpoints = [[("java.lang.String", entries)]]
        chunk.note(b"\2" + varint(299_999 << 40))
        self.assertEqual(self.notes(chunk), [""])

    def test_many_small_chunks_leave_no_memory_behind(self):
        thousands = 2 if harness.SANITIZED else 160
        member = gzip.compress(bytes(ProfilerChunk().sample("a")) * 1000)
        self.write("in.jfr.gz", member * thousands)
        arguments = ("-j", "1", "--keep-duplicates", "-o", "collapsed", "in.jfr.gz", "-")
        result = self.jfr2flame(*arguments, preexec_fn=capped)
        self.assertEqual(result.out, f"App.a {thousands}000\n")

    def test_no_count_sizes_an_allocation(self):
        huge = varint(1 << 40)
        chunk = ProfilerChunk().sample("a")
        for metadata in (b"\0\0\1" + huge, b"\0\0\1\1\1\0" + huge, b"\0\0\1\1\1\0\0" + huge):
            chunk.metadata = lambda payload=metadata: record(0, payload)
            self.assertIn("metadata", self.convert(chunk, status=1).err)
        chunk = ProfilerChunk().sample("a")
        stacks = varint(chunk.types["jdk.types.StackTrace"][0])
        for pool in (huge, b"\1\1\0" + huge):
            chunk.checkpoint = lambda entries=pool: record(1, b"\0\0\0\0\1" + stacks + entries)
            self.assertEqual(self.convert(chunk, status=3).out, "[no stack] 1\n")
        whole = bytes(ProfilerChunk().sample("a"))
        claims_much = patched(whole, 8, struct.pack(">q", 2_000_000_000))
        self.assertEqual(self.convert(gzip.compress(claims_much), status=3).out, "App.a 1\n")

    def test_a_chunk_that_claims_too_much_is_refused(self):
        whole = bytes(ProfilerChunk().sample("a"))
        too_large = patched(whole, 8, struct.pack(">2q", 3 << 30, (3 << 30) - 99))
        result = self.convert(too_large + bytes(ProfilerChunk(1).sample("b")), status=3)
        self.assertIn("larger than the limit of 2147483648 bytes", result.err)
        self.assertEqual(result.out, "App.b 1\n")

    def test_deeply_nested_metadata_is_refused(self):
        chunk = ProfilerChunk().sample("a")
        chunk.metadata = lambda: record(0, b"\0\0\1\1\1" + b"\0\0\1" * 100_000)
        self.assertIn("nest more than 16 deep", self.convert(chunk, status=1).err)

    def test_compression_within_compression_is_bounded(self):
        data = bytes(ProfilerChunk().sample("a"))
        for _ in range(6):
            data = gzip.compress(data)
        self.assertIn("compressed more than 4 times", self.convert(data, status=1).err)

    def test_too_deep_a_stack_is_refused(self):
        chunk = ProfilerChunk().sample("a")
        depth = (1 << 20) + 1
        chunk.pools["jdk.types.StackTrace"] = {b"\0" + varint(depth) + b"\1\1" * depth: 1}
        self.assertIn("the limit is 1048576", self.convert(chunk, status=1).err)

    def test_a_huge_name_is_cut_and_read_once(self):
        chunk = ProfilerChunk()
        owner = chunk.java_class("x" * 4_000_000)
        for number in range(20_000):
            method = chunk.constant("jdk.types.Method", owner, "m", f"({number})V")
            stack = chunk.constant("jdk.types.StackTrace", False, [(method, 1)])
            chunk.event("jdk.ExecutionSample", synthetic.SECOND // 2, 0, stack, 0)
        self.assertEqual(self.convert(chunk, status=0).out, "x" * 65536 + ".m 20000\n")

    def test_a_huge_shared_descriptor_or_blocker_is_read_once(self):
        chunk = ProfilerChunk()
        huge = b"\4" + varint(8_000_000) + b"x" * 7_999_996 + b"Lock"
        chunk.pools["java.lang.String"] = {huge: 1}
        chunk.pools["java.lang.Class"] = {b"\2\1": 1}
        methods = {b"\0" + string(f"m{n}") + b"\2\1": n for n in range(1, 60_001)}
        chunk.pools["jdk.types.Method"] = methods
        for method in methods.values():
            stack = chunk.constant("jdk.types.StackTrace", False, [(method, 1)])
            chunk.event("jdk.ThreadPark", synthetic.SECOND // 2, 1, 0, stack, 1)
        self.write("in.jfr", bytes(chunk))
        arguments = ("-j", "1", "--lock", "-I", "m7", "-o", "collapsed", "in.jfr", "-")
        result = self.jfr2flame(*arguments, preexec_fn=capped)
        self.assertEqual(result.out, "m7;" + "x" * 65536 + "_[i] 1\n")


if __name__ == "__main__":
    harness.main()

"""jfrkit shrink on odd values. What the reader calls damaged goes, so the output reads as whole."""

import struct

from synthetic import SECOND, Chunk, record, string, varint

import harness

POOLED = b"\2"


def chunk_with(*fields):
    chunk = Chunk()
    chunk.declare_event("test.Good", "number:int")
    chunk.declare_event("test.Odd", *fields)
    chunk.event("test.Good", 0, 7)
    return chunk


def add_raw_event(chunk, payload):
    chunk.events.append(record(chunk.types["test.Odd"][0], varint(0) + payload))


def nested(levels):
    chunk = chunk_with("value:test.Level1")
    value = "leaf"
    for level in range(1, levels + 1):
        inner = f"test.Level{level + 1}" if level < levels else "java.lang.String"
        chunk.declare(f"test.Level{level}", f"inner:{inner}")
        value = (value,)
    chunk.event("test.Odd", 0, value)
    return chunk


class OddValuesTest(harness.TestCase):
    def shrunk(self, chunk, status):
        """What print shows of the output, which it must find whole."""
        self.write("in.jfr", bytes(chunk))
        self.jfrkit("print", "in.jfr", status=status)
        result = self.jfrkit("shrink", "--force", "in.jfr", "out.jfr", status=status)
        self.assertEqual("in.jfr: chunk 1 at offset" in result.err, status == 3, result.err)
        text = self.jfrkit("print", "out.jfr").out
        self.assertIn("number = 7", text)
        return text

    def test_an_inline_object_with_no_fields_goes_with_its_event(self):
        for field, value in (("test.Empty", ()), ("test.Empty[]", [()])):
            with self.subTest(field=field):
                chunk = chunk_with(f"value:{field}", "after:int")
                chunk.declare("test.Empty")
                chunk.event("test.Odd", 0, value, 1)
                self.assertNotIn("test.Odd", self.shrunk(chunk, 3))

    def test_an_empty_array_of_such_objects_stays(self):
        chunk = chunk_with("value:test.Empty[]", "after:int")
        chunk.declare("test.Empty")
        chunk.event("test.Odd", 0, [], 1)
        self.assertIn("after = 1", self.shrunk(chunk, 0))

    def test_objects_nest_as_deeply_as_the_reader_follows(self):
        self.assertIn("test.Odd", self.shrunk(nested(32), 0))
        self.assertNotIn("test.Odd", self.shrunk(nested(33), 3))

    def test_a_constant_that_stands_for_itself_becomes_null(self):
        chunk = chunk_with("value:*test.Loop")
        chunk.declare("test.Loop", "next:*test.Loop", simpleType="true")
        chunk.event("test.Odd", 0, chunk.constant("test.Loop", 1))
        self.assertIn("value = N/A", self.shrunk(chunk, 3))

    def test_a_string_that_stands_for_itself_becomes_null(self):
        chunk = chunk_with("value:java.lang.String")
        chunk.pools["java.lang.String"] = {POOLED + varint(1): 1}
        add_raw_event(chunk, POOLED + varint(1))
        self.assertIn("value = N/A", self.shrunk(chunk, 3))

    def test_a_string_comes_from_the_pool_of_its_own_type(self):
        chunk = chunk_with("value:java.lang.StrinG")
        chunk.declare("java.lang.StrinG")
        chunk.pools["java.lang.String"] = {string("other"): 1}
        chunk.pools["java.lang.StrinG"] = {string("own"): 1}
        add_raw_event(chunk, POOLED + varint(1))
        self.assertIn('value = "own"', self.shrunk(bytes(chunk).replace(b"StrinG", b"String"), 0))

    def test_a_type_may_be_declared_twice_under_one_id(self):
        chunk = chunk_with("value:int")
        chunk.types["test.OdD"] = chunk.types["test.Odd"]
        chunk.types["inT"] = chunk.types["int"]
        chunk.event("test.Odd", 0, 5)
        data = bytes(chunk).replace(b"OdD", b"Odd").replace(b"inT", b"int")
        self.assertIn("value = 5", self.shrunk(data, 0))

    def test_a_chunk_that_needs_none_of_its_types_still_declares_one(self):
        chunk = Chunk()
        chunk.types = {"int": chunk.types["int"]}
        small = self.jfrkit("shrink", "-", "-", stdin=bytes(chunk)).stdout
        self.assertIn("class int", self.jfrkit("metadata", "-", stdin=small).out)

    def test_a_merge_refuses_ticks_that_it_cannot_convert(self):
        for field in ("int", "double"):
            chunk = chunk_with(f"pause:{field}@Timespan=TICKS")
            chunk.event("test.Odd", 0, 1000)
            data = bytes(chunk)
            self.write("ns.jfr", data)
            self.write("us.jfr", data[:48] + struct.pack(">qq", 5, 10**6) + data[64:])
            self.write("other.jfr", bytes(Chunk(100 * SECOND)))
            merge = ("shrink", "--force", "other.jfr")
            self.jfrkit(*merge, "ns.jfr", "out.jfr")
            result = self.jfrkit(*merge, "us.jfr", "out.jfr", status=1)
            self.assertIn("us.jfr: a field of test.Odd holds ticks but is not a long", result.err)
            self.jfrkit(*merge, "--exclude-events", "Odd", "us.jfr", "out.jfr")

    def test_the_table_shows_control_characters_in_a_name_escaped(self):
        chunk = Chunk()
        chunk.declare_event("a.\x1b\x9b")
        chunk.event("a.\x1b\x9b", 0)
        table = self.jfrkit("shrink", "--dry-run", "-", stdin=bytes(chunk)).out
        self.assertIn("a.\\u001b\\u009b ", table)


if __name__ == "__main__":
    harness.main()

"""Format 0.9, on a small chunk made here. The corpus tests read real ones."""

import json
import struct
from unittest import mock

import harness

BOOLEAN, U1, I2, U2, I4, U4, I8, U8, UTF8, UTF16, STRUCTS = 0, 2, 3, 4, 5, 6, 7, 8, 11, 12, 15
THREAD, JAVA_THREAD, STACK, CLASS, METHOD, SYMBOL, STATE, FRAME_TYPE = 7, 8, 9, 10, 32, 33, 34, 47
LAYOUTS = {
    "name": [("name", UTF8, 0)],
    "java thread": [("thread", U4, THREAD)],
    "symbol": [("utf8", UTF8, 0)],
    "class": [("loaderClass", U8, CLASS), ("name", U8, SYMBOL), ("modifiers", I2, 0)],
    "method": [("class", U8, CLASS), ("name", U8, SYMBOL), ("signature", U8, SYMBOL)],
    "frame": [("method", U8, METHOD), ("line", I4, 0), ("type", U1, FRAME_TYPE)],
    "stack": [("truncated", BOOLEAN, 0), ("frames", STRUCTS, 0)],
    "frame type": [("desc", UTF8, 0)],
    "sample": [("sampledThread", U4, THREAD), ("stackTrace", U8, STACK), ("state", U2, STATE)],
    "monitor": [("klass", U8, CLASS), ("previousOwner", I8, JAVA_THREAD), ("address", U8, 6)],
    "setting": [("period", I8, 3), ("path", UTF16, 0), ("id", I4, 0)],
}
POOLS = [
    (THREAD, "Thread", U4, "name"),
    (JAVA_THREAD, "JavaThread", U8, "java thread"),
    (STACK, "StackTrace", U8, "stack"),
    (CLASS, "Class", U8, "class"),
    (METHOD, "Method", U8, "method"),
    (SYMBOL, "UTFConstant", U8, "symbol"),
    (STATE, "ThreadState", U2, "name"),
    (FRAME_TYPE, "FrameType", U1, "frame type"),
]
EVENTS = [
    (60, "vm/prof/execution_sample", 0, "sample"),
    (61, "java/monitor_enter", 1, "monitor"),
    (62, "recordings/recording_setting", 0, "setting"),
]


def pack(layout, *values):
    return struct.pack(">" + layout, *values)


def utf(text):
    return pack("H", len(text)) + text.encode()


def listed(items):
    return pack("i", len(items)) + b"".join(items)


def record(kind, payload):
    return pack("ii", len(payload) + 8, kind) + payload


def metadata():
    number = list(LAYOUTS).index

    def field(name, data, content):
        return utf(name) + utf("") * 2 + pack("BBiii", 0, data, content, number("frame"), 0)

    producer = pack("i", 1) + utf("") * 3 + listed([])
    producer += listed([listed([field(*f) for f in fields]) for fields in LAYOUTS.values()])
    producer += listed(
        [
            pack("i", id_) + utf("") * 2 + utf(path) + pack("4Bii", *[flags] * 4, number(layout), 0)
            for id_, path, flags, layout in EVENTS
        ]
    )
    producer += listed(
        [
            pack("i", id_) + utf(name) * 2 + pack("Bi", key, number(layout))
            for id_, name, key, layout in POOLS
        ]
    )
    clock = pack("5q", 1_400_000_000_000, 1_400_000_001_000, 0, 1000, 0)
    return record(0, listed([producer]) + clock + utf("en") + pack("i", 0))


def checkpoint(ticks, pools):
    content = b"".join(pack("i", pool) + listed(entries) for pool, entries in pools.items())
    return record(1, pack("qq", ticks, 0) + content)


def stack(*methods):
    return pack("Q?", 1, False) + listed([pack("QiB", method, 7, 1) for method in methods])


def recording():
    symbols = ["App", "first", "second", "()V", "oracle/jrockit/jfr/events/Bits"]
    constants = {
        THREAD: [pack("I", 4242) + utf("worker")],
        JAVA_THREAD: [pack("QI", 11, 4242)],
        SYMBOL: [pack("Q", number) + utf(text) for number, text in enumerate(symbols, 1)],
        CLASS: [pack("QQQh", 1, 0, 1, 1), pack("QQQh", 2, 1, 5, 1)],
        METHOD: [pack("4Q", 1, 1, 2, 4), pack("4Q", 2, 1, 3, 4), pack("4Q", 3, 2, 2, 4)],
        STATE: [pack("H", 5) + utf("STATE_RUNNABLE")],
        FRAME_TYPE: [pack("B", 1) + utf("JIT compiled")],
        STACK: [stack(3, 1)],
    }
    body = b"".join(
        [
            record(62, pack("qqi", 0, 25, 1) + "é".encode("utf-16-be") + pack("i", 60)),
            record(60, pack("qIQH", 100, 4242, 1, 5)),
            checkpoint(200, constants),
            record(60, pack("qIQH", 300, 4242, 1, 5)),
            record(61, pack("qqIQQqQ", 450, 400, 4242, 1, 1, 11, 0)),
            checkpoint(500, {STACK: [stack(2, 1)]}),
        ]
    )
    return b"FLR\0" + pack("HHq", 0, 9, 16 + len(body)) + body + metadata()


class LegacyTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write("old.jfr", recording())

    def test_a_key_that_is_used_again_has_each_meaning_in_its_time(self):
        expected = {"App.first_[j]": 25_000_000, "App.first_[j];App.second_[j]": 25_000_000}
        self.assertEqual(self.collapsed("--cpu", "--total", "old.jfr"), expected)

    def test_events_have_their_modern_names_and_times(self):
        printed = self.jfrkit("print", "--json", "--events", "jdk.JavaMonitorEnter", "old.jfr")
        (event,) = json.loads(printed.out)["recording"]["events"]
        values = event["values"]
        self.assertEqual(values["startTime"], "2014-05-13T16:53:20.400Z")
        self.assertEqual(values["duration"], "PT0.05S")
        self.assertEqual(values["monitorClass"]["name"], "App")
        self.assertEqual(values["previousOwner"], values["eventThread"])
        self.assertEqual(values["eventThread"]["javaThreadId"], 11)

    def test_jrockit_has_other_names_for_a_samples_fields(self):
        fields = [("thread", U4, THREAD), ("stacktrace", U8, STACK), ("state", U2, STATE)]
        with mock.patch.dict(LAYOUTS, sample=fields):
            self.write("jrockit.jfr", recording())
        self.assertEqual(*(self.collapsed("--cpu", "-t", f) for f in ("old.jfr", "jrockit.jfr")))

    def test_shrink_writes_it_as_format_2(self):
        self.jfrkit("shrink", "old.jfr", "new.jfr")
        self.assertEqual((self.dir / "new.jfr").read_bytes()[:6], b"FLR\0\0\2")
        for kind in ("--cpu", "--lock"):
            self.assertEqual(
                *(self.collapsed(kind, "--total", "-t", f) for f in ("old.jfr", "new.jfr"))
            )

    def test_a_cut_chunk_is_lost_and_the_next_is_read(self):
        self.write("cut.jfr", recording()[:300] + recording())
        result = self.jfr2flame("--cpu", "-o", "collapsed", "cut.jfr", "-", status=3)
        self.assertIn("its 300 bytes are lost", result.err)
        self.assertEqual(harness.parse_collapsed(result.out), self.collapsed("--cpu", "old.jfr"))


if __name__ == "__main__":
    harness.main()

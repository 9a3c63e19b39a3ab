"""Builds recordings with exact, or impossible, content for the end-to-end tests.

A field is declared as "name:type". A * before the type makes it a constant, [] after it an array,
and each @Name or @Name=VALUE after that adds an annotation from jdk.jfr.
"""

import struct

EPOCH_NS = 1_700_000_000 * 10**9
SECOND = 10**9
START = "startTime:long@Timestamp=TICKS"
DURATION = "duration:long@Timespan=TICKS"
THREAD = "eventThread:*java.lang.Thread"
STACK = "stackTrace:*jdk.types.StackTrace"
PRIMITIVES = "boolean byte char short int long float double java.lang.String".split()
ANNOTATIONS = "Timestamp Timespan DataAmount Frequency Percentage Unsigned MemoryAddress".split()


def varint(value, bits=64):
    value &= (1 << bits) - 1
    out = bytearray()
    while value >= 0x80 and len(out) < 8:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def string(text):
    return b"\0" if text is None else b"\3" + varint(len(text.encode())) + text.encode()


def record(type_id, payload):
    body = varint(type_id) + payload
    size = len(body) + 4
    return bytes(size >> 7 * at & 0x7F | (0x80 if at < 3 else 0) for at in range(4)) + body


class Chunk:
    """Ticks are nanoseconds since EPOCH_NS, so that chunks continue one another."""

    def __init__(self, start=0, duration=SECOND, gmt_offset_ms=0):
        self.start, self.duration, self.gmt_offset_ms = start, duration, gmt_offset_ms
        self.types, self.pools, self.events = {}, {}, []
        for name in PRIMITIVES:
            self.declare(name)
        for name in ANNOTATIONS:
            fields = ["value:java.lang.String"] if name in ANNOTATIONS[:3] else []
            self.declare(f"jdk.jfr.{name}", *fields, superType="java.lang.annotation.Annotation")
        text = "java.lang.String"
        self.declare(
            "java.lang.Thread",
            *(f"osName:{text}", "osThreadId:long", f"javaName:{text}", "javaThreadId:long"),
        )
        self.declare("java.lang.Class", f"name:{text}")
        self.declare(
            "jdk.types.Method", "type:*java.lang.Class", f"name:{text}", f"descriptor:{text}"
        )
        self.declare("jdk.types.StackFrame", "method:*jdk.types.Method", "lineNumber:int")
        self.declare("jdk.types.StackTrace", "truncated:boolean", "frames:jdk.types.StackFrame[]")

    def declare(self, name, *fields, **attributes):
        self.types[name] = (len(self.types) + 2, [parse_field(f) for f in fields], attributes)

    def declare_event(self, name, *fields):
        self.declare(name, START, *fields, superType="jdk.jfr.Event")

    def constant(self, type_name, *values):
        """Gives its id. A pool's ids count from 1, so a constant may name one that comes later."""
        pool = self.pools.setdefault(type_name, {})
        return pool.setdefault(self.encode_fields(type_name, values), len(pool) + 1)

    def thread(self, name, number=1):
        return self.constant("java.lang.Thread", name, 1000 + number, name, number)

    def java_class(self, name):
        return self.constant("java.lang.Class", name.replace(".", "/"))

    def stack(self, *frames):
        """Of frames such as "a.B.run:7", the leaf first."""
        encoded = []
        for frame in frames:
            name, line = frame.split(":")
            owner, method = name.rsplit(".", 1)
            method_id = self.constant("jdk.types.Method", self.java_class(owner), method, "()V")
            encoded.append((method_id, int(line)))
        return self.constant("jdk.types.StackTrace", False, encoded)

    def event(self, type_name, *values):
        self.events.append(record(self.types[type_name][0], self.encode_fields(type_name, values)))

    def encode_fields(self, type_name, values):
        out = b""
        for field, value in zip(self.types[type_name][1], values, strict=True):
            items = value if field["array"] else [value]
            out += varint(len(items)) if field["array"] else b""
            out += b"".join(self.encode(field, item) for item in items)
        return out

    def encode(self, field, value):
        name = field["type"]
        if field["constant"] or name == "long":
            return varint(value)
        if name in ("int", "short", "char"):
            return varint(value, 32 if name == "int" else 16)
        if name in ("boolean", "byte"):
            return bytes([value & 0xFF])
        if name in ("float", "double"):
            return struct.pack(">" + name[0], value)
        return string(value) if name == "java.lang.String" else self.encode_fields(name, value)

    def field_element(self, field):
        attributes = {"name": field["name"], "class": self.types[field["type"]][0]}
        attributes |= {"constantPool": "true"} if field["constant"] else {}
        attributes |= {"dimension": 1} if field["array"] else {}
        notes = []
        for name, _, value in (note.partition("=") for note in field["annotations"]):
            members = {"value": value} if value else {}
            notes.append(("annotation", {"class": self.types[f"jdk.jfr.{name}"][0], **members}, []))
        return ("field", attributes, notes)

    def metadata(self):
        strings = {}

        def index(text):
            return varint(strings.setdefault(str(text), len(strings)))

        def element(name, attributes, children):
            pairs = b"".join(index(key) + index(value) for key, value in attributes.items())
            inner = b"".join(element(*child) for child in children)
            return index(name) + varint(len(attributes)) + pairs + varint(len(children)) + inner

        classes = [
            ("class", {"name": name, "id": number, **more}, [*map(self.field_element, fields)])
            for name, (number, fields, more) in self.types.items()
        ]
        region = {"locale": "en", "gmtOffset": self.gmt_offset_ms}
        root = element("root", {}, [("metadata", {}, classes), ("region", region, [])])
        return record(0, b"\0\0\1" + varint(len(strings)) + b"".join(map(string, strings)) + root)

    def checkpoint(self):
        body = b"\0\0\0\1" + varint(len(self.pools))
        for name, pool in self.pools.items():
            body += varint(self.types[name][0]) + varint(len(pool))
            body += b"".join(varint(number) + entry for entry, number in pool.items())
        return record(1, body)

    def __bytes__(self):
        metadata, checkpoint, events = self.metadata(), self.checkpoint(), b"".join(self.events)
        size = 68 + len(metadata) + len(checkpoint) + len(events)
        places = (size, 68 + len(metadata), 68)
        clock = (EPOCH_NS + self.start, self.duration, self.start, SECOND)
        header = struct.pack(">4sHH7qI", b"FLR\0", 2, 0, *places, *clock, 1)
        return header + metadata + checkpoint + events


def parse_field(text):
    name, _, rest = text.rpartition(":")
    held, *annotations = rest.split("@")
    return {
        "name": name,
        "type": held.lstrip("*").removesuffix("[]"),
        "constant": held.startswith("*"),
        "array": held.endswith("[]"),
        "annotations": annotations,
    }

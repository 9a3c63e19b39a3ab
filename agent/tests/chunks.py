"""A small JFR parser that shares nothing with the project's, and shows each chunk's pools.

As a program, it counts the stack traces and the faults in each chunk of a file.
"""

import struct
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path

PRIMITIVE_BITS = {"short": 16, "char": 16, "int": 32, "long": 64}
# Written whole, used or not: other tools go by which entries these have.
ENUMERATIONS = {"jdk.types.FrameType", "jdk.types.ThreadState"}


class Cursor:
    def __init__(self, data, at):
        self.data, self.at = data, at

    def take(self, size):
        self.at += size
        return self.data[self.at - size : self.at]

    def varint(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            if byte < 0x80 or shift == 56:
                return value | byte << shift
            value |= (byte & 0x7F) << shift
            shift += 7

    def string(self):
        tag = self.take(1)[0]
        return [None, ""][tag] if tag < 2 else self.take(self.varint()).decode()

    def element(self, strings):
        name = strings[self.varint()]
        attributes = {strings[self.varint()]: strings[self.varint()] for _ in range(self.varint())}
        return name, attributes, [self.element(strings) for _ in range(self.varint())]


class Record:
    """An event or a constant. An attribute is the field, with ids looked up."""

    def __init__(self, chunk, kind, values):
        self._chunk, self.kind, self._values = chunk, kind, values

    def __getattr__(self, name):
        value = self._values[name]
        if isinstance(value, tuple):
            value = self._chunk.pools.get(value[0], {}).get(value[1])
        if isinstance(value, Record) and len(value._values) == 1:
            return next(iter(value._values.values()))
        return value

    def references(self):
        for value in self._values.values():
            if isinstance(value, tuple):
                yield value
            elif isinstance(value, list):
                for item in value:
                    yield from item.references()

    @cached_property
    def stack(self):
        """(Class.method, line) for each frame, leaf first."""
        frames = self.stackTrace.frames
        return [(f"{f.method.type.name}.{f.method.name}", f.lineNumber) for f in frames]

    @property
    def leaf(self):
        method = self.stackTrace.frames[0].method
        return f"{method.type.name}.{method.name}"


class Chunk:
    def __init__(self, data):
        self.size, _, metadata_at, self.start_ns, self.duration_ns, self.start_ticks = (
            struct.unpack(">6q", data[8:56])
        )
        self.events, self.pools, self.definitions = [], {}, Counter()
        self._read_types(Cursor(data, metadata_at))
        at = 68
        while at < self.size:
            cursor = Cursor(data, at)
            at += cursor.varint()
            type_id = cursor.varint()
            if type_id == 1:
                self._read_pools(cursor)
            elif type_id > 1:
                self.events.append(self._read(cursor, type_id))

    def _read_types(self, cursor):
        for _ in range(5):
            cursor.varint()
        strings = [cursor.string() for _ in range(cursor.varint())]
        metadata = next(child for child in cursor.element(strings)[2] if child[0] == "metadata")
        self._types = {
            int(attributes["id"]): (attributes["name"], [c[1] for c in children if c[0] == "field"])
            for _, attributes, children in metadata[2]
        }

    def _read_pools(self, cursor):
        for _ in range(3):
            cursor.varint()
        cursor.take(1)
        for _ in range(cursor.varint()):
            type_id = cursor.varint()
            name = self._types[type_id][0]
            for _ in range(cursor.varint()):
                key = cursor.varint()
                self.pools.setdefault(name, {})[key] = self._read(cursor, type_id)
                self.definitions[name, key] += 1

    def _read_field(self, cursor, field):
        type_id = int(field["class"])
        if "constantPool" in field:
            return self._types[type_id][0], cursor.varint()
        if "dimension" in field:
            return [self._read(cursor, type_id) for _ in range(cursor.varint())]
        return self._read(cursor, type_id)

    def _read(self, cursor, type_id):
        name, fields = self._types[type_id]
        if name in PRIMITIVE_BITS:
            sign = 1 << PRIMITIVE_BITS[name] - 1
            return (cursor.varint() + sign) % (2 * sign) - sign
        if name == "boolean":
            return cursor.take(1) != b"\0"
        if name == "double":
            return struct.unpack(">d", cursor.take(8))[0]
        if name == "java.lang.String":
            return cursor.string()
        return Record(self, name, {f["name"]: self._read_field(cursor, f) for f in fields})

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]

    def faults(self):
        """Constants that are missing, that no event reaches, or that are written twice."""
        reached, pending = set(), list(self.events)
        while pending:
            for name, key in set(pending.pop().references()) - reached:
                reached.add((name, key))
                if key in self.pools.get(name, {}):
                    pending.append(self.pools[name][key])
        defined = {entry for entry in self.definitions if entry[0] not in ENUMERATIONS}
        return (
            [("missing", *e) for e in reached if e[1] and e not in self.definitions]
            + [("unreachable", *entry) for entry in defined - reached]
            + [("repeated", *entry) for entry, count in self.definitions.items() if count > 1]
        )


def parse(data):
    chunks, at = [], 0
    while at < len(data):
        if data[at : at + 4] != b"FLR\0":
            raise ValueError(f"no chunk at byte {at}")
        size = struct.unpack_from(">q", data, at + 8)[0]
        chunks.append(Chunk(data[at : at + size]))
        at += size
    return chunks


if __name__ == "__main__":
    for chunk in parse(Path(sys.argv[1]).read_bytes()):
        print(len(chunk.pools.get("jdk.types.StackTrace", ())), len(chunk.faults()))

"""Synthetic chunks that look like a JDK's or a profiler's, and ways to cut real ones apart."""

import struct

from synthetic import DURATION, SECOND, STACK, THREAD, Chunk

CLASS = "*java.lang.Class"
TEXT = "java.lang.String"
SAMPLE = ("sampledThread:*java.lang.Thread", STACK, "state:*jdk.types.ThreadState")
EVENTS = {
    "jdk.ExecutionSample": SAMPLE,
    "profiler.WallClockSample": (*SAMPLE, "samples:int"),
    "jdk.ObjectAllocationSample": (THREAD, STACK, f"objectClass:{CLASS}", "weight:long"),
    "jdk.ObjectAllocationInNewTLAB": (THREAD, STACK, f"objectClass:{CLASS}", "tlabSize:long"),
    "jdk.OldObjectSample": (THREAD, STACK, "objectSize:long"),
    "jdk.ThreadPark": (DURATION, THREAD, STACK, f"parkedClass:{CLASS}"),
    "jdk.MethodTrace": (DURATION, THREAD, STACK, "method:*jdk.types.Method"),
    "jdk.ThreadStart": ("thread:*java.lang.Thread",),
    "jdk.ActiveSetting": ("id:long", f"name:{TEXT}", f"value:{TEXT}"),
    "jdk.JVMInformation": ("jvmStartTime:long", "pid:long"),
    "profiler.Malloc": (THREAD, STACK, "address:long", "size:long"),
    "profiler.Free": (THREAD, STACK, "address:long"),
    "profiler.Span": (DURATION, THREAD, f"tag:{TEXT}"),
}


class ProfilerChunk(Chunk):
    """Its events are at the chunk's start, on the thread "main", unless they say otherwise."""

    def __init__(self, second=0, seconds=1):
        super().__init__(int(second * SECOND), int(seconds * SECOND))
        self.declare("jdk.types.ThreadState", f"name:{TEXT}", simpleType="true")
        for name, fields in EVENTS.items():
            self.declare_event(name, *fields)

    def add(self, event, method, *values, ms=0, thread="main", duration=None):
        """An event with a thread and a stack of the one frame App.method."""
        lead = [] if duration is None else [duration]
        who = self.thread(thread, sum(thread.encode()))
        self.event(event, self.at(ms), *lead, who, self.stack(f"App.{method}:1"), *values)
        return self

    def sample(self, method, state="RUNNABLE", **options):
        state = self.constant("jdk.types.ThreadState", f"STATE_{state}")
        return self.add("jdk.ExecutionSample", method, state, **options)

    def setting(self, name, value, event="jdk.ExecutionSample"):
        self.event("jdk.ActiveSetting", self.start, self.types[event][0], name, value)
        return self

    def jvm(self, pid):
        self.event("jdk.JVMInformation", self.start, 1_700_000_000_000, pid)
        return self

    def at(self, ms):
        return self.start + ms * 10**6


class JdkChunk(ProfilerChunk):
    """What tells the two apart is that the JDK's threads have groups."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        number, fields, attributes = self.types["java.lang.Thread"]
        self.types["java.lang.Thread"] = (
            number,
            [*fields, {**fields[1], "name": "group"}],
            attributes,
        )

    def thread(self, name, number=1):
        return self.constant("java.lang.Thread", name, 1000 + number, name, number, 0)


def joined(*chunks):
    return b"".join(map(bytes, chunks))


def split_chunks(data):
    chunks = []
    while data:
        size = struct.unpack_from(">q", data, 8)[0]
        chunks.append(data[:size])
        data = data[size:]
    return chunks


def patched(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]

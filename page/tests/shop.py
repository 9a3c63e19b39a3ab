"""Writes a recording of 20 s whose every figure can be worked out by eye: shop.py FILE"""

import sys
from pathlib import Path

from profiles import TEXT, JdkChunk
from synthetic import DURATION, THREAD

MS = 10**6
MIB = 1 << 20
chunk = JdkChunk(0, 20).jvm(42)

# 10 samples in the 2nd second, 9 in the 6th, 30 from the 12th to the 14th, and 1 in the 19th.
for method, thread, times in (
    ("search", "pool-1-thread-1", range(1000, 2000, 100)),
    ("report", "pool-1-thread-2", range(5000, 5900, 100)),
    ("order", "pool-2-thread-1", range(11000, 14000, 100)),
    ("odd", "abc\u202edef", [18000]),
):
    for ms in times:
        chunk.sample(method, ms=ms, thread=thread)

# The first request holds 5 of the samples of search, and the second all those of order.
chunk.declare_event("acme.Request", DURATION, THREAD, f"endpoint:{TEXT}")
for endpoint, thread, start, length in (
    ("/search", "pool-1-thread-1", 990, 450),
    ("/order<b>", "pool-2-thread-1", 10990, 3000),
):
    who = chunk.thread(thread, sum(thread.encode()))
    chunk.event("acme.Request", start * MS, length * MS, who, endpoint)

# 10 MiB a second, in the second half.
for ms in range(10000, 20000, 100):
    chunk.add("jdk.ObjectAllocationInNewTLAB", "order", chunk.java_class("Cart"), MIB, ms=ms)

# Snapshots of 2 objects after 5 s, and of 3 after 15 s.
for ms, count in ((5000, 2), (15000, 3)):
    for _ in range(count):
        chunk.add("jdk.OldObjectSample", f"keep{count}", 100, ms=ms)

shares = (f"{name}:float@Percentage" for name in ("jvmUser", "jvmSystem", "machineTotal"))
chunk.declare_event("jdk.CPULoad", *shares)
chunk.declare_event("jdk.JavaThreadStatistics", "activeCount:long")
chunk.declare_event(
    "jdk.GCHeapSummary", "gcId:int", f"when:{TEXT}", "heapUsed:long@DataAmount=BYTES"
)
chunk.declare_event("jdk.GCPhasePause", DURATION, THREAD, "gcId:int", f"name:{TEXT}")
for second in range(20):
    at = (second * 1000 + 500) * MS
    chunk.event("jdk.CPULoad", at, 0.1 if second < 10 else 0.5, 0.1, 0.75)
    chunk.event("jdk.JavaThreadStatistics", at, 30 + second)
    chunk.event("jdk.GCHeapSummary", at, second, "Before GC", 500 * MIB)
    chunk.event("jdk.GCHeapSummary", at, second, "After GC", (100 + second) * MIB)
    chunk.event("jdk.GCPhasePause", at, 10 * MS, chunk.thread("VM"), second, "GC Pause")

chunk.declare_event("jdk.InitialSystemProperty", f"key:{TEXT}", f"value:{TEXT}")
chunk.event("jdk.InitialSystemProperty", 0, "db.password", "Tr0ub4dor3xq")

Path(sys.argv[1]).write_bytes(bytes(chunk))

"""Prints corpus/reader/every-kind.jfr: two tiny chunks with every kind of profile and of value.

PYTHONPATH=testing python3 fuzz/tests/make_seed.py > fuzz/corpus/reader/every-kind.jfr
"""

import sys

from synthetic import DURATION, SECOND, STACK, START, THREAD, Chunk

TEXT = "java.lang.String"
CLASS = "*java.lang.Class"
BYTES = "long@DataAmount=BYTES"
TYPES = {
    "jdk.types.ThreadState": [f"name:{TEXT}"],
    "jdk.types.OldObjectField": [f"name:{TEXT}", "modifiers:short"],
    "jdk.types.OldObjectGcRoot": [f"description:{TEXT}", f"system:{TEXT}", f"type:{TEXT}"],
    "jdk.types.OldObject": [
        f"type:{CLASS}",
        f"description:{TEXT}",
        "referrer:*jdk.types.Reference",
    ],
    "jdk.types.Reference": ["field:*jdk.types.OldObjectField", "object:*jdk.types.OldObject"],
}


def fill(chunk, second):
    for name, fields in TYPES.items():
        chunk.declare(name, *fields)
    new = chunk.constant
    holder = new("jdk.types.OldObject", chunk.java_class("app.Shop"), None, 0)
    path = new("jdk.types.Reference", new("jdk.types.OldObjectField", "orders", 8), holder)
    array, lock = chunk.java_class("[B"), chunk.java_class("java.util.concurrent.Semaphore$Sync")
    now = second * SECOND
    where = {
        THREAD: chunk.thread("worker-é;1"),
        STACK: chunk.stack("app.Shop.add:7", "app.Shop$$Lambda$1/0x01.run:1", "app.Main.main:3"),
    }
    allocated = {f"objectClass:{CLASS}": array}
    events = {
        "jdk.JVMInformation": {f"jvmName:{TEXT}": "VM", "jvmStartTime:long": 1000, "pid:long": 7},
        "jdk.ExecutionSample": {
            "sampledThread:*java.lang.Thread": where[THREAD],
            STACK: chunk.stack("app.Main.spin:9", "app.Main.main:4"),
            "state:*jdk.types.ThreadState": new("jdk.types.ThreadState", "STATE_RUNNABLE"),
        },
        "jdk.ObjectAllocationInNewTLAB": where
        | allocated
        | {f"allocationSize:{BYTES}": 16, f"tlabSize:{BYTES}": 4096},
        "jdk.ObjectAllocationSample": where | allocated | {f"weight:{BYTES}": 1 << 20},
        "jdk.ThreadPark": {DURATION: 5000} | where | {f"parkedClass:{CLASS}": lock},
        "jdk.GCPhasePause": {DURATION: 70000, f"name:{TEXT}": "GC Pause"},
        "jdk.OldObjectSample": where
        | {
            START.replace("startTime", "allocationTime"): now // 2,
            f"objectSize:{BYTES}": 100,
            "object:*jdk.types.OldObject": new("jdk.types.OldObject", array, "é", path),
            "root:*jdk.types.OldObjectGcRoot": new("jdk.types.OldObjectGcRoot", "a", "b", "c"),
        },
        "profiler.Malloc": where | {"address:long@MemoryAddress": second + 1, "size:long": 64},
        "profiler.Free": where | {"address:long@MemoryAddress": second},
        "app.Values": {
            **{"flag:boolean": 1, "tiny:byte": -1, "letter:char": 65, "few:short@Unsigned": 9},
            **{"share:float@Percentage": 0.5, "real:double": -1e300, "list:int[]": [1, -2]},
            f"text:{TEXT}": '=1,"\n',
        },
    }
    for name, fields in events.items():
        chunk.declare_event(name, *fields)
        chunk.event(name, now + len(name), *fields.values())
    chunk.declare_event("jdk.ActiveSetting", "id:long", f"name:{TEXT}", f"value:{TEXT}")
    chunk.event("jdk.ActiveSetting", now, chunk.types["jdk.ExecutionSample"][0], "period", "20 ms")
    return bytes(chunk)


sys.stdout.buffer.write(b"".join(fill(Chunk(second * SECOND), second) for second in range(2)))

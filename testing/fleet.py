"""Makes a directory of many recordings, among them some that no tool can read in full."""

import gzip
import io
import zipfile
from collections import Counter

from synthetic import SECOND, STACK, Chunk


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr("recording.jfr", data)
    return archive.getvalue()


def service_chunk(service):
    chunk = Chunk()
    chunk.declare_event("jdk.ExecutionSample", "sampledThread:*java.lang.Thread", STACK)
    stack = chunk.stack(f"app.Service{service}.work:2", "app.Main.main:1")
    for _ in range(service + 1):
        chunk.event("jdk.ExecutionSample", 0, chunk.thread("main"), stack)
    return bytes(chunk)


def started_at(chunk, hours):
    start_ns = int.from_bytes(chunk[32:40], "big") + hours * 3600 * SECOND
    return chunk[:32] + start_ns.to_bytes(8, "big") + chunk[40:]


def make_fleet(folder, count):
    """Gives the samples that can be read by leaf frame, the names of the files that are cut after
    one whole chunk, and the names of those that are no recordings."""
    folder.mkdir()
    chunks = [service_chunk(service) for service in range(7)]
    samples, cut, foreign = Counter(), [], []
    for number in range(count):
        name, service = f"host-{number:05}.jfr", number % len(chunks)
        data = started_at(chunks[service], 2 * number)
        if number % 100 == 17:
            (folder / name).write_bytes(b"\x7fELF\0" + bytes(range(256)))
            foreign.append(name)
            continue
        if number % 100 == 31:
            data += started_at(chunks[service], 2 * number + 1)[:100]
            cut.append(name)
        (folder / name).write_bytes((bytes, gzip.compress, zipped)[number % 3](data))
        samples[f"app/Service{service}.work"] += service + 1
    return dict(samples), cut, foreign


def busy_jvm(service):
    """1,000 distinct samples: 40 threads on 25 stacks, of which the first is the service's own."""
    chunk = Chunk()
    chunk.declare_event("jdk.ExecutionSample", "sampledThread:*java.lang.Thread", STACK)
    leaves = [f"app.{service}.work:1", *(f"app.Shared.step{n}:1" for n in range(24))]
    stacks = [chunk.stack(leaf, "app.Main.main:1") for leaf in leaves]
    for number in range(1, 41):
        thread = chunk.thread(f"worker-{number}", number)
        for stack in stacks:
            chunk.event("jdk.ExecutionSample", 0, thread, stack)
    return bytes(chunk)


def make_busy_fleet(folder):
    """140 JVMs, with more distinct samples than OTLP output holds in memory at a time."""
    folder.mkdir()
    first, usual, last = map(busy_jvm, ("First", "Usual", "Last"))
    for number, data in enumerate([first, *[usual] * 138, last]):
        (folder / f"{number:03}.jfr").write_bytes(started_at(data, 2 * number))


def by_leaf(stacks):
    return {stack.split(";")[-1].split("_[")[0]: value for stack, value in stacks.items()}

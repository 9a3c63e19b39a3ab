"""Each output format of jfr2flame for --alloc, beside its HTML and the jfrconv in $JFRCONV."""

import gzip
import subprocess
from pathlib import Path

import harness
from harness import CHUNK_SIZE_FIELD, CHUNK_START_FIELD, Command

FORMATS = ["html", "pprof", "pb.gz", "otlp", "otlp --timestamps", "otlp-json", "collapsed"]
FLEET_JVMS = 10_000
HOUR_NS = 3600 * 10**9


def count_events(source: Path) -> int:
    words = [
        str(harness.program("jfr2flame")),
        "-q",
        "--alloc",
        "-o",
        "collapsed",
        str(source),
        "-",
    ]
    lines = subprocess.run(words, capture_output=True, check=True).stdout.splitlines()
    return sum(int(line.rpartition(b" ")[2]) for line in lines)


def compare_formats(name: str, runs: int) -> None:
    source = harness.recording(name)
    ours: list[str | Path] = [harness.program("jfr2flame"), "--alloc", "--jobs", "2", source, "-"]
    commands = [Command(label, [*ours, "-o", *label.split()]) for label in FORMATS]
    with harness.scratch() as folder:
        if jfrconv := harness.peer("JFRCONV"):
            peer: list[str | Path] = [jfrconv, "--alloc", "-t", "--lines", source]
            commands.append(Command("jfrconv pprof", [*peer, folder / "peer.pprof"], runs=1))
        title = f"{source.name}, {source.stat().st_size / 1e6:.0f} MB"
        results = {result.label: result for result in harness.compare(title, commands, runs)}
    if name == "events":
        events = count_events(source)
        extra = (results["otlp --timestamps"].peak_mb - results["otlp"].peak_mb) * 1e6
        print(f"\n--timestamps adds {extra / events:.1f} bytes for each of {events:,} events.")


def fleet() -> None:
    """One short recording, given another start each time, so that it counts as another JVM."""
    chunk = bytearray(gzip.decompress((harness.ROOT / "testdata/jdk17.jfr.gz").read_bytes()))
    del chunk[int.from_bytes(chunk[CHUNK_SIZE_FIELD], "big") :]
    start_ns = int.from_bytes(chunk[CHUNK_START_FIELD], "big")
    rest = gzip.compress(chunk[CHUNK_START_FIELD.stop :])
    with harness.scratch() as folder:
        for number in range(FLEET_JVMS):
            head = chunk[: CHUNK_START_FIELD.start] + (start_ns + number * HOUR_NS).to_bytes(
                8, "big"
            )
            (folder / f"{number}.jfr.gz").write_bytes(gzip.compress(head) + rest)
        words: list[str | Path] = ["-o", "otlp", "--jobs", "2", folder, "-"]
        commands = [Command("otlp", [harness.program("jfr2flame"), *words])]
        if release := harness.peer("JFRKIT_RELEASE_BIN"):
            commands.append(Command("the release", [release / "jfr2flame", *words]))
        harness.compare(f"{FLEET_JVMS:,} JVMs of {len(chunk) / 1e3:.0f} kB", commands, 1)


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks", "events", "fleet"])
    for name in arguments.cases:
        if name == "fleet":
            fleet()
        else:
            compare_formats(name, arguments.runs)


if __name__ == "__main__":
    main()

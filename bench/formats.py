"""Each output format of jfr2flame for --alloc, beside its HTML and the jfrconv in $JFRCONV."""

import subprocess
from pathlib import Path

import harness
from harness import Command

FORMATS = ["html", "pprof", "pb.gz", "otlp", "otlp --timestamps", "otlp-json", "collapsed"]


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


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks", "events"])
    for name in arguments.cases:
        compare_formats(name, arguments.runs)


if __name__ == "__main__":
    main()

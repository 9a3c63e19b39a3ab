"""Compares jfrkit shrink with JDK 25's jfr scrub: time, memory and the size of the output."""

import subprocess
from functools import partial
from pathlib import Path

import harness
from harness import Command

SLOW_PEER_BYTES = 100_000_000


def compare(case: str, folder: Path, runs: int) -> list[str]:
    """Prints the timings for one recording, and gives its row of sizes."""
    source = harness.recording(case)
    size = source.stat().st_size
    ours, theirs = folder / "shrunk.jfr", folder / "scrubbed.jfr"
    commands = [
        Command(
            "jfrkit shrink",
            [harness.program("jfrkit"), "shrink", source, ours],
            before=partial(ours.unlink, missing_ok=True),
        ),
        Command(
            "jfr scrub",
            [harness.jdk(25) / "bin/jfr", "scrub", source, theirs],
            runs=1 if size > SLOW_PEER_BYTES else None,
            before=partial(theirs.unlink, missing_ok=True),
        ),
    ]
    harness.compare(source.name, commands, runs)
    sizes = [output.stat().st_size for output in (ours, theirs)]
    return [source.name, f"{size:,}", *(f"{left:,} ({left / size:.1%})" for left in sizes)]


def compressed_sizes(folder: Path) -> None:
    source = harness.recording("typical")
    sizes = {"The original under xz": len(subprocess.check_output(["xz", "--stdout", source]))}
    for ending in ("gz", "zst", "xz"):
        output = folder / f"shrunk.jfr.{ending}"
        subprocess.run([harness.program("jfrkit"), "shrink", "-q", source, output], check=True)
        sizes[f"Shrunk to .{ending}"] = output.stat().st_size
    rows = [[label, f"{size:,}"] for label, size in sizes.items()]
    harness.print_table(f"{source.name}, compressed", ["", "Bytes"], rows)


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks", "events"])
    with harness.scratch() as folder:
        rows = [compare(case, folder, arguments.runs) for case in arguments.cases]
        compressed_sizes(folder)
    harness.print_table("Bytes", ["Recording", "Input", "jfrkit shrink", "jfr scrub"], rows)


if __name__ == "__main__":
    main()

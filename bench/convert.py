"""jfr2flame --alloc to HTML, beside the jfrconv in $JFRCONV or else the JDK's parser."""

import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
from harness import CHUNK_SIZE_FIELD, Command

TLAB_EVENTS = "jdk.ObjectAllocationInNewTLAB,jdk.ObjectAllocationOutsideTLAB"
PEER_RUNS = 3


def ours(label: str, source: Path, folder: Path, *options: str) -> Command:
    page = folder / "ours.html"
    return Command(label, [harness.program("jfr2flame"), "--alloc", *options, source, page])


def peer(source: Path, folder: Path, runs: int) -> Command:
    runs = min(runs, PEER_RUNS)
    jfrconv = harness.peer("JFRCONV")
    if jfrconv:
        return Command("jfrconv", [jfrconv, "--alloc", source, folder / "peer.html"], runs)
    tools = harness.jdk() / "bin"
    subprocess.run([tools / "javac", "-d", folder, harness.PROGRAMS / "JfrOracle.java"], check=True)
    events = "jdk.ObjectAllocationSample" if source.stem == "typical" else TLAB_EVENTS
    words = ["-cp", str(folder), "JfrOracle", "collapsed", events, "1", str(source)]
    return Command("the JDK's parser, to text", [tools / "java", *words], runs)


def title(source: Path) -> str:
    return f"{source.name}, {source.stat().st_size / 1e6:.0f} MB"


def side_by_side(source: Path, folder: Path, runs: int) -> None:
    commands = [
        ours("jfr2flame, 2 workers", source, folder, "--jobs", "2"),
        ours("jfr2flame, 1 worker", source, folder, "--jobs", "1"),
        Command(
            "jfr2flame, the default page",
            [harness.program("jfr2flame"), "--jobs", "2", source, folder / "default.html"],
        ),
        Command("bare read", ["dd", f"if={source}", "bs=256k", "status=none"]),
        peer(source, folder, runs),
    ]
    harness.compare(title(source), commands, runs)


def whole_recording(name: str, folder: Path, runs: int) -> None:
    side_by_side(harness.recording(name), folder, runs)


def one_chunk(folder: Path, runs: int) -> None:
    source = folder / "one-chunk.jfr"
    with harness.recording("big-chunk").open("rb") as file:
        size = int.from_bytes(file.read(CHUNK_SIZE_FIELD.stop)[CHUNK_SIZE_FIELD], "big")
        file.seek(0)
        source.write_bytes(file.read(size))
    side_by_side(source, folder, runs)


def ten_copies(folder: Path, runs: int) -> None:
    once = harness.recording("events")
    source = folder / "ten-copies.jfr"
    with source.open("wb") as file:
        subprocess.run(["cat", *[once] * 10], stdout=file, check=True)
    options = ("--keep-duplicates", "--jobs", "2")
    commands = [ours("once", once, folder, *options), ours("ten times", source, folder, *options)]
    harness.compare(title(source), commands, runs)


def gzipped(folder: Path, runs: int) -> None:
    plain = harness.recording("events")
    source = plain.with_suffix(".jfr.gz")
    if not source.exists() or source.stat().st_mtime < plain.stat().st_mtime:
        subprocess.run(["gzip", "--keep", "--force", plain], check=True)
    commands = [
        ours("jfr2flame", source, folder, "--jobs", "2"),
        ours("jfr2flame, uncompressed", plain, folder, "--jobs", "2"),
    ]
    for tool in filter(shutil.which, ("igzip", "gzip")):
        commands.append(Command(f"{tool} -t", [tool, "-t", source]))
    harness.compare(title(source), commands, runs)


def heatmap(folder: Path, runs: int) -> None:
    source = harness.recording("events")
    commands = [ours("jfr2flame -o heatmap", source, folder, "-o", "heatmap")]
    if jfrconv := harness.peer("JFRCONV"):
        words: list[str | Path] = [jfrconv, "--alloc", "-o", "heatmap", source, folder / "p.html"]
        commands.append(Command("jfrconv -o heatmap", words, min(runs, PEER_RUNS)))
    harness.compare(title(source), commands, runs)


CASES: dict[str, Callable[[Path, int], None]] = {
    **{name: partial(whole_recording, name) for name in ("typical", "stacks", "events")},
    "one-chunk": one_chunk,
    "ten-copies": ten_copies,
    "gzip": gzipped,
    "heatmap": heatmap,
}


def main() -> None:
    arguments = harness.arguments(__doc__, list(CASES))
    for case in arguments.cases:
        with harness.scratch() as folder:
            CASES[case](folder, arguments.runs)


if __name__ == "__main__":
    main()

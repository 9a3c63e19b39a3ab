"""Checks, option by option, that jfr2flame gives the stacks and sums of the jfrconv in $JFRCONV.

Takes recordings by async-profiler, or else the one in testdata/. What
docs/from-async-profiler.md lists is avoided where it can be: suffixes, events with no stack, times
from the end.
"""

import gzip
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import harness

KINDS = ["--cpu", "--wall", "--alloc", "--live", "--lock", "--nativelock", "--trace", "--nativemem"]
VALUES = [
    *KINDS,
    *(f"{kind} --total" for kind in KINDS[2:] if kind != "--trace"),
    "--nativemem --leak",
    "--nativemem --leak --tail 0 --total",
    "--nativemem --leak --tail 40%",
    "--wall -s runnable",
    "--wall -s S",
    "--wall --state r,s",
    "--cpu -s default",
    "--cpu --latency 5",
    "--wall --latency 20",
    "--wall --tag order",
    "--alloc --tag order --latency 10",
]
SHAPES = [
    "-t",
    "--lines",
    "--bci",
    "--lines --bci",
    "--simple",
    "--dot",
    "--norm",
    "--norm --simple --dot",
    "--classify",
    "--classify -t",
    "--skip 3",
    "--skip 2 -t",
    "-r",
    "-r -t",
    "-r --skip 2",
    "--minwidth 0.5",
    "--minwidth 2 -r",
    "-I 'java/util/.*'",
    "-X '.*[Mm]ap.*|.*\\[\\]'",
    "-t -I '\\[[a-m].*' -X '.*::\\p{Lower}+_\\w+'",
    "--from 1000",
    "--to 1500",
    "--from 500 --to 2500",
]
CASES = [*VALUES, *(f"{kind} {shape}" for kind in ("--cpu", "--alloc") for shape in SHAPES)]


def stacks(program: Path, options: str, source: Path, folder: Path) -> Counter[str] | None:
    """None if the program fails."""
    output = folder / "out.collapsed"
    words = [str(program), *shlex.split(options), str(source), str(output)]
    if subprocess.run(words, capture_output=True, check=False).returncode != 0:
        return None
    sums: Counter[str] = Counter()
    for line in output.read_text(errors="replace").split("\n"):
        stack, _, value = line.rpartition(" ")
        if stack and "[no stack]" not in stack:
            sums[re.sub(r"_\[[01ijk]\](?=;|$)", "", stack)] += int(value)
    return sums


def describe(ours: Counter[str], theirs: Counter[str]) -> str:
    """The sums, and a frame from each side that the other lacks."""
    own, other = (
        {frame for stack in side for frame in stack.split(";")} for side in (ours, theirs)
    )
    frames = f"{min(own - other, default='-')} and {min(other - own, default='-')}"
    return f"{ours.total()} and {theirs.total()}, {(ours - theirs).total()} only ours; {frames}"


def check(jfrconv: Path, recording: Path, folder: Path) -> int:
    """Prints each case that differs, and gives their number."""
    data = recording.read_bytes()
    source = folder / "in.jfr"
    source.write_bytes(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    # jfrconv takes all samples of an older profiler for wall-clock ones.
    is_old_cpu_profile = not stacks(jfrconv, "--cpu", source, folder) and bool(
        stacks(harness.program("jfr2flame"), "--cpu", source, folder)
    )
    outcomes: Counter[str] = Counter()
    for options in CASES:
        if is_old_cpu_profile and (options.startswith("--wall") or "default" in options):
            continue
        their_options = options.replace("--cpu", "--wall") if is_old_cpu_profile else options
        theirs = stacks(jfrconv, their_options, source, folder)
        ours = stacks(harness.program("jfr2flame"), options, source, folder)
        if theirs is None:
            outcomes["failed in jfrconv"] += 1
        elif ours == theirs:
            outcomes["equal" if ours else "both empty"] += 1
        else:
            outcomes["different"] += 1
            print(f"  {options}: {'failed' if ours is None else describe(ours, theirs)}")
    print(f"{recording.name}: {', '.join(f'{n} {what}' for what, n in sorted(outcomes.items()))}")
    return outcomes["different"]


def main() -> None:
    jfrconv = harness.peer("JFRCONV")
    if not jfrconv or "--help" in sys.argv:
        print(__doc__)
        return
    paths = [*map(Path, sys.argv[1:])] or [harness.ROOT / "testdata/async-profiler.jfr.gz"]
    with harness.scratch() as folder:
        sys.exit(1 if sum(check(jfrconv, path, folder) for path in paths) else 0)


if __name__ == "__main__":
    main()

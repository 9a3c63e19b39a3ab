"""Runs commands side by side and prints their median times, ratios and peak memory."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("JFRKIT_BIN", ROOT / "build/release/bin"))
LIB = Path(os.environ.get("JFRKIT_LIB", BIN.parent / "lib"))
RECORDINGS = Path(os.environ.get("JFRKIT_BENCH_DIR", ROOT / "build/bench"))
PROGRAMS = ROOT / "testdata/programs"
# In a chunk's header, big-endian.
CHUNK_SIZE_FIELD, CHUNK_START_FIELD = slice(8, 16), slice(32, 40)

# GNU time adds about a millisecond, so a run under it counts as a timing only from this length.
LONG_RUN_SECONDS = 1.0


@dataclass(frozen=True)
class Command:
    """A program to time. Its standard output is dropped unless keep_output is set."""

    label: str
    words: Sequence[str | Path]
    runs: int | None = None  # Overrides the comparison's number: fewer for a slow peer.
    keep_output: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] | None = None  # Called ahead of each run, off the clock.


@dataclass
class Result:
    label: str
    times: list[float] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    peak_mb: float = 0.0

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def arguments(description: str | None, cases: Sequence[str] = ()) -> argparse.Namespace:
    """The common command line: .runs, and .cases, which holds them all if none is named."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=5, help="runs of each command (default: 5)")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="any of: " + ", ".join(cases))
    parsed = parser.parse_args()
    if parsed.runs < 1:
        parser.error("--runs must be at least 1")
    for case in parsed.cases:
        if case not in cases:
            parser.error(f"no case is called {case}")
    parsed.cases = parsed.cases or list(cases)
    return parsed


def program(name: str) -> Path:
    """One of our programs, from the release build or from $JFRKIT_BIN."""
    if not (BIN / name).exists():
        sys.exit(f"{BIN / name} is missing: run bench/run, or set JFRKIT_BIN")
    return BIN / name


def peer(variable: str) -> Path | None:
    """The program or library that a variable such as JFRCONV names, if it is set."""
    value = os.environ.get(variable)
    if value and not Path(value).exists():
        sys.exit(f"{variable} names {value}, which does not exist")
    return Path(value) if value else None


def jdk(version: int | None = None) -> Path:
    """The home in $JDK<version>_HOME if that is set, or else that of the JDK on PATH."""
    home = peer(f"JDK{version}_HOME") if version else None
    if home:
        return home
    javac = shutil.which("javac")
    if not javac:
        sys.exit("this benchmark needs a JDK on PATH")
    return Path(javac).resolve().parent.parent


def recording(name: str) -> Path:
    """The benchmark input typical, stacks or events, read once so that it is in the page cache."""
    path = RECORDINGS / f"{name}.jfr"
    if not path.exists():
        sys.exit(f"{path} is missing: run bench/make-recordings {RECORDINGS}")
    with path.open("rb", buffering=0) as file:
        block = bytearray(1 << 20)
        while file.readinto(block):
            pass
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for outputs, removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="jfrkit-bench-") as folder:
        yield Path(folder)


def _run(command: Command, wrapper: Sequence[str] = ()) -> tuple[float, str]:
    if command.before:
        command.before()
    words = [*wrapper, *map(str, command.words)]
    environment = {**os.environ, **command.environment}
    output = subprocess.PIPE if command.keep_output else subprocess.DEVNULL
    start = time.perf_counter()
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, env=environment
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        reason = done.stderr.decode(errors="replace")
        sys.exit(f"{' '.join(words)}\nended with status {done.returncode}:\n{reason}")
    return seconds, (done.stdout or b"").decode(errors="replace")


def _first_run(command: Command) -> Result:
    """Warms up and finds the peak memory. A direct child's peak would include Python's own."""
    gnu_time = shutil.which("time") or sys.exit("GNU time is missing (Debian's package: time)")
    with tempfile.NamedTemporaryFile("r") as report:
        seconds, output = _run(command, [gnu_time, "-f", "%M", "-o", report.name])
        result = Result(command.label, peak_mb=int(report.read()) * 1024 / 1e6)
    if seconds >= LONG_RUN_SECONDS:
        result.times.append(seconds)
        result.outputs.append(output)
    return result


def measure(commands: Sequence[Command], runs: int = 5) -> list[Result]:
    """Runs the commands in turn, round after round, so that any drift hits them all."""
    results = [_first_run(command) for command in commands]
    wanted = [command.runs or runs for command in commands]
    for _ in range(max(wanted)):
        for command, result, count in zip(commands, results, wanted, strict=True):
            if len(result.times) < count:
                seconds, output = _run(command)
                result.times.append(seconds)
                result.outputs.append(output)
    return results


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, with the first column to the left and the others to the right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n{title}\n")
    for row in (header, rule, *rows):
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        print(f"| {' | '.join(cells)} |", flush=True)


def compare(title: str, commands: Sequence[Command], runs: int = 5) -> list[Result]:
    """Measures the commands and prints a table, with each time as a multiple of the first one."""
    results = measure(commands, runs)
    rows = [
        [
            result.label,
            f"{result.seconds:.4f}",
            f"{min(result.times):.4f} to {max(result.times):.4f}",
            str(len(result.times)),
            f"{result.seconds / results[0].seconds:.2f}",
            f"{result.peak_mb:.0f}",
        ]
        for result in results
    ]
    print_table(title, ["Command", "Median s", "Range s", "Runs", "Ratio", "Peak MB"], rows)
    return results

"""What the benchmarks share that run the agent on several JDKs."""

import os
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import harness

AGENT = harness.LIB / "libjfrkit-agent.so"


def run(*words: object) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class JdkBench:
    """One JDK, and a folder for its classes and its recording."""

    def __init__(self, folder: Path, release: int, runs: int) -> None:
        self.folder, self.release, self.runs = folder, release, runs
        self.file = folder / "out.jfr"
        self.jdk = harness.jdk(release)
        self.compile()

    def compile(self) -> None:
        raise NotImplementedError

    def table(self, title: str, header: list[str], rows: list[list[str]]) -> None:
        harness.print_table(f"{title}, JDK {self.release}", header, rows)


B = TypeVar("B", bound=JdkBench)


def main(
    description: str | None, kind: type[B], cases: Mapping[str, Callable[[B], None]], releases: str
) -> None:
    """Runs the chosen cases on each release in $JFRKIT_BENCH_JDKS, or else in `releases`."""
    arguments = harness.arguments(description, list(cases))
    for release in os.environ.get("JFRKIT_BENCH_JDKS", releases).split():
        with harness.scratch() as folder:
            bench = kind(folder, int(release), arguments.runs)
            for case in arguments.cases:
                cases[case](bench)

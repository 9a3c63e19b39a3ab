"""All of jfrkit analyze, beside one view of the JDK's jfr tool (that of $JDK25_HOME, if set)."""

from pathlib import Path

import harness
from harness import Command

CASES = ("typical", "events", "stacks")


def main() -> None:
    args = harness.arguments(__doc__, CASES)
    for case in args.cases:
        recording = harness.recording(case)
        view: list[str | Path] = [harness.jdk(25) / "bin/jfr", "view", "hot-methods", recording]
        commands = [
            Command("jfrkit analyze", [harness.program("jfrkit"), "analyze", recording]),
            Command("jfr view hot-methods", view, runs=None if case == "typical" else 1),
        ]
        harness.compare(f"analyze {case}.jfr", commands, args.runs)


if __name__ == "__main__":
    main()

"""Opens the --alloc page of each input in headless Chromium, beside the page of $JFRCONV.

Needs chromium, node and `npm ci`."""

import json
import statistics
import subprocess
from pathlib import Path

import harness

STEPS = {
    "draw": "Open and draw, s",
    "search": "Search, s",
    "zoom": "Zoom, s",
    "total": "Samples to bytes, s",
    "table": "Table of methods, s",
    "reverse": "Reverse, s",
    "fold": "Fold recursion, s",
}


def measure_page(maker: str, page: Path, runs: int) -> dict[str, float]:
    """The median seconds of each step, with a new browser for each run, and the page's MB."""
    command = ["node", str(Path(__file__).with_suffix(".js")), maker, str(page)]
    timings = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    medians = {step: statistics.median(run[step] for run in timings) for step in timings[0]}
    return {"size": page.stat().st_size / 1e6, **medians}


def row(label: str, ours: float, theirs: float | None) -> list[str]:
    if theirs is None:
        return [label, f"{ours:.3f}", "", ""]
    return [label, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}"]


def compare(case: str, runs: int) -> None:
    converters = {"ours": harness.program("jfr2flame"), "jfrconv": harness.peer("JFRCONV")}
    figures: dict[str, dict[str, float]] = {"jfrconv": {}}
    with harness.scratch() as folder:
        for maker, converter in converters.items():
            if converter:
                page = folder / f"{maker}.html"
                words = [converter, Path("--alloc"), harness.recording(case), page]
                subprocess.run(words, check=True, capture_output=True)
                # jfrconv's page of stacks.jfr takes most of a minute.
                is_slow = maker == "jfrconv" and case == "stacks"
                figures[maker] = measure_page(maker, page, 1 if is_slow else runs)
    rows = [
        row(label, figures["ours"][step], figures["jfrconv"].get(step))
        for step, label in {"size": "Size, MB", **STEPS}.items()
    ]
    harness.print_table(f"The page of {case}.jfr", ["", "jfr2flame", "jfrconv", "Ratio"], rows)


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks"])
    for case in arguments.cases:
        compare(case, arguments.runs)


if __name__ == "__main__":
    main()

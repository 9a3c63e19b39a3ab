"""Opens each input's default page in headless Chromium, and its --alloc page beside $JFRCONV's.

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
DEFAULT_STEPS = {
    "size": "Size, MB",
    "overview": "Open and draw the Overview, s",
    "tab": "Open the Allocation tab, s",
    "range": "Change the range, s",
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


def default_page(case: str, runs: int) -> None:
    with harness.scratch() as folder:
        page = folder / "default.html"
        words = [harness.program("jfr2flame"), harness.recording(case), page]
        subprocess.run(words, check=True, capture_output=True)
        figures = measure_page("default", page, runs)
    rows = [[label, f"{figures[step]:.3f}"] for step, label in DEFAULT_STEPS.items()]
    harness.print_table(f"The default page of {case}.jfr", ["", "jfr2flame"], rows)


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks"])
    for case in arguments.cases:
        default_page(case, arguments.runs)
        compare(case, arguments.runs)


if __name__ == "__main__":
    main()

"""jfrkit's reports beside the JDK's jfr tool (that of $JDK25_HOME, if it is set)."""

import json
import subprocess
from pathlib import Path

import harness
from harness import CHUNK_SIZE_FIELD, Command

CASES = ("print", "summary", "table", "view", "leaks", "memory")
EVENT = "jdk.ObjectAllocationInNewTLAB"


def first_chunks(source: Path, count: int, folder: Path) -> Path:
    part = folder / f"{source.stem}-{count}.jfr"
    with source.open("rb") as whole, part.open("wb") as out:
        for _ in range(count):
            if header := whole.read(CHUNK_SIZE_FIELD.stop):
                size = int.from_bytes(header[CHUNK_SIZE_FIELD], "big")
                out.write(header + whole.read(size - len(header)))
    return part


def jfrkit(label: str, *words: str | Path) -> Command:
    return Command(label, [harness.program("jfrkit"), *words])


def beside_the_jdk(title: str, words: list[str | Path], runs: int, peer_runs: int) -> None:
    peer = Command("jfr", [harness.jdk(25) / "bin/jfr", *words], runs=peer_runs)
    harness.compare(title, [jfrkit("jfrkit", *words), peer], runs)


def print_events(runs: int) -> None:
    typical = harness.recording("typical")
    beside_the_jdk("print --json typical.jfr", ["print", "--json", typical], runs, 1)
    beside_the_jdk("print typical.jfr", ["print", typical], runs, 1)
    with harness.scratch() as folder:
        part = first_chunks(harness.recording("events"), 2, folder)
        commands = [jfrkit(f"--jobs {n}", "print", "--jsonl", "--jobs", n, part) for n in "21"]
        harness.compare("print --jsonl of two chunks of events.jfr", commands, min(runs, 3))


def summary(runs: int) -> None:
    for name in ("typical", "stacks", "events"):
        beside_the_jdk(f"summary {name}.jfr", ["summary", harness.recording(name)], runs, runs)


def table(runs: int) -> None:
    events = harness.recording("events")
    found = subprocess.check_output([harness.program("jfrkit"), "summary", "--json", events])
    count = next(each["count"] for each in json.loads(found)["events"] if each["name"] == EVENT)
    forms: tuple[list[str], ...] = (
        [],
        ["--jobs", "1"],
        ["--jsonl"],
        ["--sort", "allocationSize", "--limit", "10"],
    )
    commands = [
        jfrkit(" ".join(form) or "CSV", "table", "--event", EVENT, *form, events) for form in forms
    ]
    rows = [
        [
            each.label,
            f"{each.seconds:.2f}",
            f"{count / each.seconds / 1e6:.1f}",
            f"{each.peak_mb:.0f}",
        ]
        for each in harness.measure(commands, runs)
    ]
    header = ["Form", "Median s", "Million rows/s", "Peak MB"]
    harness.print_table(f"table of the {count:,} TLAB events in events.jfr", header, rows)


def view(runs: int) -> None:
    for name in ("typical", "events"):
        words: list[str | Path] = ["view", "hot-methods", harness.recording(name)]
        beside_the_jdk(f"view hot-methods {name}.jfr", words, runs, 1)
    # JDK 25's all-views ends in an exception on this recording.
    every = jfrkit("jfrkit", "view", "all-views", harness.recording("typical"))
    harness.compare("all views of typical.jfr", [every], runs)


def leaks(runs: int) -> None:
    typical = harness.recording("typical")
    view: list[str | Path] = [harness.jdk(25) / "bin/jfr", "view", "memory-leaks-by-site", typical]
    commands = [jfrkit("jfrkit leaks", "leaks", typical), Command("jfr view", view, runs=1)]
    harness.compare("leaks typical.jfr", commands, runs)


def memory(_runs: int) -> None:
    reports = (["summary"], ["print", "--jsonl", "--stack-depth", "1"], ["table", "--event", EVENT])
    with harness.scratch() as folder:
        parts = [first_chunks(harness.recording("events"), count, folder) for count in (4, 12)]
        rows = []
        for words in reports:
            results = harness.measure([jfrkit("", *words, part) for part in parts], 1)
            rows.append([" ".join(words[:2]), *(f"{result.peak_mb:.0f}" for result in results)])
        sizes = [f"{part.stat().st_size / 1e6:.0f} MB in" for part in parts]
    harness.print_table("Peak MB on the first chunks of events.jfr", ["Command", *sizes], rows)


def main() -> None:
    args = harness.arguments(__doc__, CASES)
    cases = dict(zip(CASES, (print_events, summary, table, view, leaks, memory), strict=True))
    for case in args.cases:
        cases[case](args.runs)


if __name__ == "__main__":
    main()

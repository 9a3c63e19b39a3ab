"""How often `jfrkit compare` raises a false alarm, and how often it names a planted regression.

Real JVMs run bench/programs/Orders.java under our agent, unchanged and regressed in turn. Each
comparison draws five runs a side from that pool, so the comparisons share runs. The pool is kept
in the folder of the inputs; remove `compare-pool` there to record it anew.
"""

import json
import random
import shutil
import subprocess
from pathlib import Path
from typing import Any

import harness

POOL = harness.RECORDINGS / "compare-pool"
RUNS_IN_POOL = 15  # Of each program.
RUNS_A_SIDE = 5
COMPARISONS = 40
ORDERS = "30000"
PLANTED_SHARE = 0.05
PLANTED_METHOD = "Orders.checksum"
GATE_PERCENT = "2"


def record(name: str, extra: float) -> Path:
    path = POOL / f"{name}.jfr"
    if not path.exists():
        agent = f"{harness.LIB}/libjfrkit-agent.so=start,event=cpu-clock,interval=500us"
        java: list[str | Path] = [harness.jdk() / "bin/java", "-XX:+UseSerialGC", "-Xmx128m"]
        java += [f"-agentpath:{agent},file={POOL}/unfinished", "-cp", POOL]
        subprocess.run([*java, "Orders", ORDERS, str(extra)], capture_output=True, check=True)
        (POOL / "unfinished").rename(path)
    return path


def share_of_planted_method(runs: list[Path]) -> float:
    words: list[str | Path] = [
        harness.program("jfr2flame"),
        "-q",
        "--cpu",
        "-o",
        "collapsed",
        "--out",
        "-",
    ]
    text = subprocess.run([*words, *runs], capture_output=True, text=True, check=True).stdout
    counts = [(PLANTED_METHOD in line, int(line.split()[-1])) for line in text.splitlines()]
    return sum(count for is_planted, count in counts if is_planted) / sum(n for _, n in counts)


def record_pool() -> tuple[list[Path], list[Path]]:
    if not (POOL / "Orders.class").exists():
        source = harness.ROOT / "bench/programs/Orders.java"
        subprocess.run([harness.jdk() / "bin/javac", "-d", POOL, source], check=True)
    extra = PLANTED_SHARE / share_of_planted_method([record(f"same-{n}", 0) for n in range(3)])
    pairs = [(record(f"same-{n}", 0), record(f"slow-{n}", extra)) for n in range(RUNS_IN_POOL)]
    return [same for same, _ in pairs], [slow for _, slow in pairs]


def compare(base: list[Path], new: list[Path]) -> Any:
    with harness.scratch() as folder:
        for side, runs in {"base": base, "new": new}.items():
            (folder / side).mkdir()
            for run in runs:
                shutil.copy(run, folder / side)
        words: list[str | Path] = [
            harness.program("jfrkit"),
            "compare",
            "--json",
            "--fail-above",
            GATE_PERCENT,
        ]
        done = subprocess.run([*words, "base", "new"], cwd=folder, capture_output=True, check=False)
    if done.returncode not in (0, 4):
        raise SystemExit(done.stderr.decode(errors="replace"))
    return json.loads(done.stdout)


def summarize(label: str, reports: list[Any]) -> list[str]:
    found = [[c for c in report["changes"] if c["significant"]] for report in reports]
    planted = [[c["name"] == PLANTED_METHOD and c["change"] > 0 for c in each] for each in found]
    counts = [
        sum(report["gate"]["failed"] for report in reports),
        sum(any(each) for each in planted),
        sum(not all(each) for each in planted),
    ]
    return [label, *(f"{count} of {len(reports)}" for count in counts)]


def main() -> None:
    harness.arguments(__doc__)
    same, slow = record_pool()
    choose = random.Random(1).sample
    twice = [choose(same, 2 * RUNS_A_SIDE) for _ in range(COMPARISONS)]
    itself = [compare(runs[:RUNS_A_SIDE], runs[RUNS_A_SIDE:]) for runs in twice]
    regressed = [compare(runs[:RUNS_A_SIDE], choose(slow, RUNS_A_SIDE)) for runs in twice]
    harness.print_table(
        f"{RUNS_A_SIDE} runs a side from a pool of {len(same)} and {len(slow)}",
        ["NEW is", "Gate failed", f"{PLANTED_METHOD} named", "Another named"],
        [summarize("the same", itself), summarize(f"{PLANTED_SHARE:.0%} slower", regressed)],
    )


if __name__ == "__main__":
    main()

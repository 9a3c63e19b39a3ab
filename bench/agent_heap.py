"""The heap profiler's accuracy, file size, memory and cost, beside async-profiler's if that is set.

$JFRKIT_BENCH_JDKS lists the releases to run on (default: 25).
"""

import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import harness

MIB, GIB = 1 << 20, 1 << 30
OURS, PEER = "jfrkit", "async-profiler"
AGENTS = {OURS: harness.LIB / "libjfrkit-agent.so"}
if peer := harness.peer("ASYNC_PROFILER"):
    AGENTS[PEER] = peer


class Bench:
    def __init__(self, folder: Path, release: int, runs: int) -> None:
        self.folder, self.release, self.runs = folder, release, runs
        self.file = folder / "out.jfr"
        self.jdk = harness.jdk(release)
        sources = [harness.PROGRAMS / f"{name}.java" for name in ("CompileLoad", "ServerLoad")]
        sources += (Path(__file__).parent / "programs").glob("Heap*.java")
        run(self.jdk / "bin/javac", "-d", folder, *sources)

    def java(self, agent: str | None, options: str, *words: object) -> list[str]:
        loading = [f"-agentpath:{AGENTS[agent]}=start,{options},file={self.file}"] if agent else []
        return [str(w) for w in (self.jdk / "bin/java", "-cp", self.folder, *loading, *words)]

    def bytes_by_method(self, kind: str) -> Counter[str]:
        convert = [harness.program("jfr2flame"), kind, "--total", "--no-suffix", "-o", "collapsed"]
        totals: Counter[str] = Counter()
        for line in run(*convert, "--out", "-", self.file).splitlines():
            stack, _, value = line.rpartition(" ")
            totals[stack.split(";")[-2].removeprefix("HeapLoad.")] += int(value)
        return totals

    def table(self, title: str, header: list[str], rows: list[list[str]]) -> None:
        harness.print_table(f"{title}, JDK {self.release}", header, rows)

    def allocated(self) -> None:
        sites = ["size64", "size4k", "size512k", "size4m", "mixed128", "mixed200k"]
        rows = []
        for agent in AGENTS:
            run(*self.java(agent, "alloc=512k", "-Xmx256m", "HeapLoad", "sites", 8 * GIB))
            totals = self.bytes_by_method("--alloc")
            rows.append([agent, *(f"{totals[site] / (8 * GIB):.2f}" for site in sites)])
        self.table("Reported / allocated bytes", ["Agent", *sites], rows)

    def live(self) -> None:
        leaks = {"64 MiB at 64k": ("64k", 64 * MIB), "2 GiB at 512k": ("512k", 2 * GIB)}
        rows = []
        for agent in AGENTS:
            row = [agent]
            for interval, size in leaks.values():
                options = f"live={interval}" if agent == OURS else f"alloc={interval},live"
                run(*self.java(agent, options, "-Xmx2600m", "HeapLoad", "leak", size))
                row.append(f"{self.bytes_by_method('--live')['leak'] / size:.3f}")
            rows.append(row)
        self.table("Reported / leaked bytes", ["Agent", *leaks], rows)

    def size(self) -> None:
        rows, sizes = [], []
        for options in ("live=64k", "alloc=64k"):
            run(*self.java(OURS, f"{options},chunktime=30s", "-Xmx512m", "CompileLoad", 120))
            sizes.append(self.file.stat().st_size)
            checker = harness.ROOT / "agent/tests/chunks.py"
            counted = options.startswith("live")
            lines = run(sys.executable, checker, self.file).splitlines() if counted else []
            traces, faults = (", ".join(line.split()[n] for line in lines) for n in (0, 1))
            rows.append([options, str(sizes[-1]), f"{sizes[-1] / sizes[0]:.1f}", traces, faults])
        header = ["Options", "Bytes", "Ratio", "Traces per chunk", "Unreachable or missing"]
        self.table("CompileLoad for 120 s", header, rows)

    def memory(self) -> None:
        heap = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"]
        command = self.java(OURS, "live=64k", *heap, "ServerLoad", 605, 1)
        row = []
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as jvm:
            for _ in range(10):
                time.sleep(60)
                pages = int(Path(f"/proc/{jvm.pid}/statm").read_text().split()[1])
                row.append(f"{pages * os.sysconf('SC_PAGESIZE') / 1e6:.1f}")
        header = ["Minute", *(str(minute) for minute in range(1, 11))]
        self.table("ServerLoad under live=64k", header, [["Resident MB", *row]])

    def cost(self) -> None:
        settings = [
            (agent, f"{event}={interval}")
            for interval in ("512k", "4k")
            for agent, event in ((OURS, "alloc"), (OURS, "live"), (PEER, "alloc"))
            if agent in AGENTS
        ]
        agents = [f"{AGENTS[agent]}={options},file={self.file}" for agent, options in settings]
        flags = ["-Xms256m", "-Xmx256m", "-Djdk.attach.allowAttachSelf"]
        flags += ["-XX:+EnableDynamicAgentLoading"]
        output = run(*self.java(None, "", *flags, "HeapCost", 5 * self.runs, *agents))
        lines = [line.split() for line in output.splitlines()]
        rounds = [[int(n) for n in line[1:]] for line in lines if line[:1] == ["served"]]
        rows = []
        for column, (agent, options) in enumerate(settings, 1):
            low, median, high = statistics.quantiles(row[column] / row[0] for row in rounds)
            rows.append([agent, options, f"{median:.3f}", f"{low:.3f} to {high:.3f}"])
        header = ["Agent", "Options", "Median", "Quartiles"]
        self.table("ServerLoad's throughput in one thread / that with no agent", header, rows)

    def stalls(self) -> None:
        flags = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC", "-Xmx128m", "-Xlog:gc"]
        rows = []
        for pause_us in (2000, 0):
            for options in ("", "live"):
                load = ["HeapLoad", "stalls", pause_us]
                log = run(*self.java(OURS if options else None, options, *flags, *load))
                mib = next(line for line in log.splitlines() if line.isdigit())
                stalls = str(log.count("Allocation Stall ("))
                rows.append(["paced" if pause_us else "flat out", options or "none", mib, stalls])
        self.table("ZGC with 128 MiB for 4 s", ["Load", "Options", "MiB allocated", "Stalls"], rows)

    def roots(self) -> None:
        rows = []
        for count in (1_000_000, 10_000_000):
            load = ["-Xmx2g", "-Xlog:safepoint", "HeapLoad", "map", count]
            log = run(*self.java(OURS, "live,roots", *load))
            pause = re.search(r'"HeapWalkOperation".*Total: (\d+) ns', log)
            printed = run(self.jdk / "bin/jfr", "print", "--events", "OldObjectSample", self.file)
            found = f"{printed.count('root = {')} of {printed.count('root = ')}"
            rows.append([str(count), f"{int(pause[1]) / 1e9:.2f}" if pause else "?", found])
        self.table("The search for roots in a HashMap", ["Entries", "Pause s", "Paths"], rows)


def run(*words: object) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


CASES = {
    "allocated": Bench.allocated,
    "live": Bench.live,
    "cost": Bench.cost,
    "roots": Bench.roots,
    "stalls": Bench.stalls,
    "size": Bench.size,
    "memory": Bench.memory,
}


def main() -> None:
    arguments = harness.arguments(__doc__, list(CASES))
    for release in os.environ.get("JFRKIT_BENCH_JDKS", "25").split():
        with harness.scratch() as folder:
            bench = Bench(folder, int(release), arguments.runs)
            for case in arguments.cases:
                CASES[case](bench)


if __name__ == "__main__":
    main()

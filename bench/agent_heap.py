"""The heap profiler's accuracy, file size, memory and cost, beside async-profiler's if that is set.

$JFRKIT_BENCH_JDKS lists the releases to run on (default: 25).
"""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import harness
from agent_bench import AGENT, JdkBench, main, run

MIB, GIB = 1 << 20, 1 << 30
WIDE_BUDGET = ("--rootspause", "60s", "--rootsmemory", "512m")
SEARCH_COLUMNS = ["Pause s", "CPU s", "Extra MiB", "File bytes", "First group"]
OURS, PEER = "jfrkit", "async-profiler"
AGENTS = {OURS: AGENT}
if peer := harness.peer("ASYNC_PROFILER"):
    AGENTS[PEER] = peer


class Bench(JdkBench):
    def compile(self) -> None:
        sources = [harness.PROGRAMS / f"{name}.java" for name in ("CompileLoad", "ServerLoad")]
        sources += (Path(__file__).parent / "programs").glob("Heap*.java")
        run(self.jdk / "bin/javac", "-d", self.folder, *sources)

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

    @contextmanager
    def holding(self, shape: str, count: int, *flags: str) -> Iterator[int]:
        """The pid of a JVM that keeps so many strings."""
        logging = f"-Xlog:safepoint:file={self.folder}/safepoints.log::filecount=0"
        command = self.java(None, "", "-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch", logging, *flags)
        command += ["-XX:+EnableDynamicAgentLoading"] * (self.release >= 21)
        command += ["HeapLoad", shape, str(count)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
            assert jvm.stdout
            next(line for line in jvm.stdout if line == b"ready\n")
            try:
                yield jvm.pid
            finally:
                jvm.kill()

    def pause_and_memory(self, pid: int, operation: str, *command: object) -> list[str]:
        """During a command: the longest such safepoint, the JVM's CPU time, and how far its
        resident size rose. jfrkit searches twice, at the start and at the stop."""

        def kilobytes(name: str) -> int:
            status = Path(f"/proc/{pid}/status").read_text()
            return int(status.partition(f"{name}:")[2].split()[0])

        def cpu_seconds() -> float:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Resets the peak.
        before, cpu_before = kilobytes("VmRSS"), cpu_seconds()
        run(*command)
        log = (self.folder / "safepoints.log").read_text()
        pauses = [int(ns) for ns in re.findall(rf'"{operation}".*Total: (\d+) ns', log)]
        cpu, extra = cpu_seconds() - cpu_before, (kilobytes("VmHWM") - before) / 1024
        return [f"{max(pauses) / 1e9:.2f}", f"{cpu:.1f}", f"{extra:.0f}"]

    def search(self, pid: int, *budget: str) -> list[str]:
        jfrkit = harness.program("jfrkit")
        record = [jfrkit, "record", "-q", "-d", "1s", "--existing", *budget]
        record += ["--agent", AGENTS[OURS], "-f", self.file, pid]
        costs = self.pause_and_memory(pid, "HeapWalkOperation", *record)
        groups = json.loads(run(jfrkit, "leaks", "--json", "--top", 0, "-q", self.file))["groups"]
        held = sum(group["estimatedBytes"] for group in groups if group["holder"])
        share = held / sum(group["estimatedBytes"] for group in groups)
        found = f"{groups[0]['name']}, {groups[0]['estimatedBytes'] / MIB:.0f} MiB"
        return [*costs, str(self.file.stat().st_size), f"{found}; {share:.1%} held"]

    def roots(self) -> None:
        rows, jcmd = [], self.jdk / "bin/jcmd"
        for name, budget in (("the default budget", ()), ("60s and 512m", WIDE_BUDGET)):
            with self.holding("map", 10**7, "-XX:+UseG1GC") as pid:
                rows.append([f"existing, {name}", *self.search(pid, *budget)])
        with self.holding("map", 10**7, "-XX:+UseG1GC") as pid:
            dump = self.folder / "heap.hprof"
            costs = self.pause_and_memory(pid, "HeapDumper", jcmd, pid, "GC.heap_dump", dump)
            rows.append(["GC.heap_dump", *costs, str(dump.stat().st_size), ""])
            dump.unlink()
        with self.holding("map", 10**7, "-XX:+UseG1GC", "-XX:StartFlightRecording") as pid:
            words = ["JFR.dump", "name=1", "path-to-gc-roots=true", f"filename={self.file}"]
            costs = self.pause_and_memory(pid, "JFROldObject", jcmd, pid, *words)
            rows.append(["JFR.dump path-to-gc-roots", *costs, str(self.file.stat().st_size), ""])
        self.table("A HashMap of 10 million strings under G1", ["Tool", *SEARCH_COLUMNS], rows)

    def collectors(self) -> None:
        rows = []
        for collector in ("G1", "Parallel", "Serial", "Z", "Shenandoah"):
            for shape, count in (("map", 10**7), ("list", 5 * 10**6)):
                with self.holding(shape, count, f"-XX:+Use{collector}GC") as pid:
                    rows.append([collector, f"{shape} of {count}", *self.search(pid, *WIDE_BUDGET)])
        self.table("existing, 60s and 512m", ["Collector", "Strings", *SEARCH_COLUMNS], rows)


CASES = {
    "allocated": Bench.allocated,
    "live": Bench.live,
    "cost": Bench.cost,
    "roots": Bench.roots,
    "collectors": Bench.collectors,
    "stalls": Bench.stalls,
    "size": Bench.size,
    "memory": Bench.memory,
}


if __name__ == "__main__":
    main(__doc__, Bench, CASES, releases="25")

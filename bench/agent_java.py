"""What a label costs, how many stacks of virtual threads are whole, and what an allocation sample
costs, beside async-profiler's if that is set. All times are CPU time.

$JFRKIT_BENCH_JDKS lists the releases to run on, from 21 up (default: 21 25).
"""

import statistics
from pathlib import Path

import harness
from agent_bench import AGENT, JdkBench, main, run

JAR = harness.LIB.parent / "share/jfrkit/jfrkit.jar"
PROGRAMS = Path(__file__).parent / "programs"


class Bench(JdkBench):
    def compile(self) -> None:
        sources = [PROGRAMS / f"{name}.java" for name in ("LabelCost", "SampleCost", "Virt")]
        sources.append(harness.PROGRAMS / "ServerLoad.java")
        run(self.jdk / "bin/javac", "-cp", JAR, "-d", self.folder, *sources)

    def java(self, *words: object) -> str:
        return run(self.jdk / "bin/java", "-cp", f"{self.folder}:{JAR}", *words)

    def recording(self, options: str) -> str:
        return f"-agentpath:{AGENT}=start,{options},file={self.file}"

    def labels(self) -> None:
        lines = self.java(self.recording("event=cpu"), "LabelCost").splitlines()
        rows = [line.split("\t") for line in lines]
        self.table("Opening and closing a label", ["Thread and value", "ns", "Bytes"], rows)

    def virtual(self) -> None:
        rows = []
        for collector in ("G1", "Parallel", "Serial", "Shenandoah", "Z"):
            flags = [f"-XX:+Use{collector}GC", self.recording("event=cpu,interval=1ms")]
            self.java(*flags, "Virt", 30000, "deep")
            convert = [harness.program("jfr2flame"), "--cpu", "--no-suffix", "-o", "collapsed"]
            lines = run(*convert, "--out", "-", self.file).splitlines()
            counts = [(line, int(line.rpartition(" ")[2])) for line in lines]
            tasks = [(line, n) for line, n in counts if "Virt.down" in line or "Virt.task" in line]
            row = [collector]
            for samples in (counts, tasks):
                total = sum(n for _, n in samples)
                whole = sum(n for line, n in samples if not line.startswith("[incomplete"))
                row += [str(total), f"{whole / total:.1%}"]
            rows.append(row)
        header = ["Collector", "Samples", "Whole", "In the tasks", "Whole"]
        self.table("Virt 30000 deep", header, rows)

    def alloc(self) -> None:
        empty = self.folder / "libempty.so"
        includes = [f"-I{self.jdk}/include", f"-I{self.jdk}/include/linux"]
        run("cc", "-O2", "-shared", "-fPIC", *includes, "-o", empty, PROGRAMS / "empty_sampler.c")
        agents = {"An empty callback": empty, "jfrkit": AGENT}
        if peer := harness.peer("ASYNC_PROFILER"):
            agents["async-profiler"] = peer
        settings = [(name, interval) for interval in (512 << 10, 16 << 10) for name in agents]
        loads = [f"{agents[name]}=alloc={size},file={self.file}" for name, size in settings]
        flags = ["-Xms256m", "-Xmx256m", "-Djdk.attach.allowAttachSelf"]
        flags += ["-XX:+EnableDynamicAgentLoading"]
        lines = self.java(*flags, "SampleCost", 5 * self.runs, *loads).splitlines()
        rounds = [[int(n) for n in line.split()[1:]] for line in lines if line.startswith("round")]
        rows = []
        for column, (name, interval) in enumerate(settings, 2):
            costs = [(row[column] - row[1]) / (row[0] / interval) / 1000 for row in rounds]
            low, median, high = statistics.quantiles(costs)
            rows.append([f"{interval >> 10}k", name, f"{median:.2f}", f"{low:.2f} to {high:.2f}"])
        header = ["Interval", "Agent", "Median", "Quartiles"]
        self.table("Microseconds for an allocation sample of ServerLoad", header, rows)


CASES = {"labels": Bench.labels, "virtual": Bench.virtual, "alloc": Bench.alloc}


if __name__ == "__main__":
    main(__doc__, Bench, CASES, releases="21 25")

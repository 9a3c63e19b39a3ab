"""What sampling costs and how complete its stacks are, beside async-profiler if that is set.

$JFRKIT_BENCH_JDKS lists the releases to run on (default: 25). --runs counts rounds of 0.2 s.
"""

import os
import random
import socket
import statistics
import subprocess
from pathlib import Path

import harness

OURS, PEER = "jfrkit", "async-profiler"
AGENTS = {OURS: harness.LIB / "libjfrkit-agent.so"}
if peer := harness.peer("ASYNC_PROFILER"):
    AGENTS[PEER] = peer

# The peer's event=cpu means perf events where they are allowed.
SETTINGS = {
    "throughput": ["event=ctimer,interval=10ms", "event=ctimer,interval=1ms"],
    "perf": ["event=cpu-clock,interval=1ms", "event=cpu-clock,interval=100us"],
    "alloc": ["alloc=512k", "event=ctimer,alloc=512k", "alloc=4k", "event=ctimer,alloc=4k"],
}

Words = list[str | Path]


class Bench:
    def __init__(self, folder: Path, release: int, rounds: int) -> None:
        self.release, self.rounds, self.file = release, rounds, folder / "out.jfr"
        jdk = harness.jdk(release)
        self.java: Words = [jdk / "bin/java", "-cp", folder]
        sources = [harness.PROGRAMS / f"{name}.java" for name in ("CompileLoad", "ServerLoad")]
        paced = Path(__file__).parent / "programs/PacedLoad.java"
        subprocess.run([jdk / "bin/javac", "-d", folder, paced, *sources], check=True)

    def cpu_stacks(self) -> dict[str, int]:
        convert: Words = [
            harness.program("jfr2flame"),
            "--cpu",
            "--threads",
            "-q",
            "-o",
            "collapsed",
        ]
        text = subprocess.check_output([*convert, self.file, "-"], text=True)
        lines = (line.rpartition(" ") for line in text.splitlines())
        return {stack: int(count) for stack, _, count in lines}

    def stacks(self) -> None:
        rows = []
        for name, library in AGENTS.items():
            agent = f"-agentpath:{library}=start,event=cpu-clock,interval=1ms,file={self.file}"
            subprocess.check_output([*self.java, agent, "CompileLoad", "10"])
            counts = self.cpu_stacks()
            own = {stack: n for stack, n in counts.items() if stack.startswith("[compiler-")}
            whole = sum(
                n for s, n in own.items() if s.split(";")[1].startswith("java/lang/Thread.")
            )
            samples, size = sum(counts.values()), self.file.stat().st_size
            complete = f"{whole / sum(own.values()):.2%}"
            rows.append([name, str(samples), complete, f"{size / samples:.0f}"])
        header = ["Agent", "Samples", "Complete, of its own threads", "Bytes a sample"]
        harness.print_table(f"CompileLoad at 1 ms, JDK {self.release}", header, rows)

    def throughput(self, settings: list[str]) -> None:
        """Runs differ by more than sampling costs, so one JVM takes each agent in turn."""
        flags = ["-XX:+StartAttachListener", "-XX:+UseSerialGC", "-Xms128m", "-Xmx128m"]
        flags += ["-XX:+EnableDynamicAgentLoading"] if self.release >= 21 else []
        rates: dict[tuple[str, str], list[float]] = {(o, a): [] for o in settings for a in AGENTS}
        rates["", ""] = []
        command = [*self.java, *flags, "PacedLoad"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
            rate(jvm, 2500)
            for _ in range(self.rounds):
                # In a fixed order, whatever recurs in the JVM would always hit the same agent.
                for options, agent in random.sample(list(rates), len(rates)):
                    load_agent(jvm.pid, agent, f"start,{options},file={self.file}")
                    rate(jvm, 100)
                    rates[options, agent].append(rate(jvm, 200))
                    load_agent(jvm.pid, agent, "stop")
        alone = statistics.median(rates["", ""])
        rows = [[o, *(summary(rates[o, agent], alone) for agent in AGENTS)] for o in settings]
        title = f"Share of throughput kept, with quartiles, JDK {self.release}"
        harness.print_table(title, ["Options", *AGENTS], rows)


def summary(rates: list[float], alone: float) -> str:
    low, middle, high = (value / alone for value in statistics.quantiles(rates * 2))
    return f"{middle:.3f} ({low:.2f} to {high:.2f})"


def rate(jvm: subprocess.Popen[bytes], milliseconds: int) -> float:
    assert jvm.stdin and jvm.stdout
    jvm.stdin.write(b"%d\n" % milliseconds)
    jvm.stdin.flush()
    return float(jvm.stdout.readline())


def load_agent(pid: int, agent: str, options: str) -> None:
    if not agent:
        return
    options += ",quiet" if agent == PEER else ""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.connect(f"/tmp/.java_pid{pid}")
        listener.sendall(f"1\0load\0{AGENTS[agent]}\0true\0{options}\0".encode())
        reply = listener.makefile().read()
    if reply.split()[-1] != "0":
        raise RuntimeError(f"{agent} {options}: {reply}")


def main() -> None:
    args = harness.arguments(__doc__, ["stacks", *SETTINGS])
    for release in map(int, os.environ.get("JFRKIT_BENCH_JDKS", "25").split()):
        with harness.scratch() as folder:
            bench = Bench(folder, release, args.runs)
            for case in args.cases:
                if case == "stacks":
                    bench.stacks()
                elif case != "alloc" or release >= 11:
                    bench.throughput(SETTINGS[case])


if __name__ == "__main__":
    main()

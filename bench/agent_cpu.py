"""What sampling costs and how complete its stacks are, beside async-profiler if that is set.

$JFRKIT_BENCH_JDKS lists the releases to run on (default: 25). --runs counts rounds, of which a
narrow interval takes 20 or more.
"""

import math
import os
import random
import socket
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import agent_soak

import harness

OURS, PEER, RELEASED = "jfrkit", "async-profiler", "the release"
AGENTS = {OURS: harness.LIB / "libjfrkit-agent.so"}
if peer := harness.peer("ASYNC_PROFILER"):
    AGENTS[PEER] = peer
LIBRARIES = dict(AGENTS)
if released := harness.peer("JFRKIT_RELEASE_BIN"):
    LIBRARIES[RELEASED] = released.parent / "lib/libjfrkit-agent.so"

# The peer's event=cpu means perf events where they are allowed.
TIMERS = ["event=ctimer,interval=10ms", "event=ctimer,interval=1ms"]
PERF = "event=cpu-clock,interval=1ms"
HEAVY = "event=cpu-clock,interval=100us"
ALLOCATIONS = ["event=ctimer,alloc=512k", "event=ctimer,alloc=4k"]

# Long enough for the work that either agent does once a second.
SETTLE_MS, TURN_MS = 1100, 2000
STACK_RUNS = 3

Words = list[str | Path]


class Setup(NamedTuple):
    agent: str = ""
    options: str = ""

    def __str__(self) -> str:
        return f"{self.agent} {self.options}" if self.agent else "no agent"


class Jvm:
    """A PacedLoad that agents are attached to."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self.process, self.file = process, folder / f"{process.pid}.jfr"

    def tell(self, work: str, milliseconds: int) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{work} {milliseconds}\n".encode())
        self.process.stdin.flush()

    def answer(self) -> int:
        assert self.process.stdout
        return int(self.process.stdout.readline())

    def ask(self, work: str, milliseconds: int) -> int:
        self.tell(work, milliseconds)
        return self.answer()

    def cpu_ns(self) -> int:
        """Of the whole process, by the clock that clock_getcpuclockid gives."""
        return time.clock_gettime_ns(~self.process.pid << 3 | 2)

    def cpu_ns_by_thread(self) -> dict[str, int]:
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return {task.name: int((task / "schedstat").read_text().split()[0]) for task in tasks}

    def start(self, setup: Setup) -> None:
        self.command(setup.agent, f"start,{setup.options},file={self.file}")

    def stop(self, setup: Setup) -> None:
        self.command(setup.agent, "stop")

    def command(self, agent: str, options: str) -> None:
        if not agent:
            return
        options += ",quiet" if agent == PEER else ""
        with socket.socket(socket.AF_UNIX) as listener:
            listener.connect(f"/tmp/.java_pid{self.process.pid}")
            listener.sendall(f"1\0load\0{LIBRARIES[agent]}\0true\0{options}\0".encode())
            reply = listener.makefile().read()
        if reply.split()[-1] != "0":
            raise RuntimeError(f"{agent} {options}: {reply}")


def estimate(values: Sequence[float], sign: str = "", digits: int = 2) -> str:
    """The mean and its 95% confidence interval, with Student's t to within 3%."""
    mean, freedom = statistics.fmean(values), len(values) - 1
    if freedom < 1:
        return f"{mean:{sign}.{digits}f}"
    t = 1.96 + 2.4 / freedom + 3 / freedom**2 + 5.3 / freedom**4
    margin = t * statistics.stdev(values) / math.sqrt(len(values))
    return f"{mean:{sign}.{digits}f} ± {margin:.{digits}f}"


def serve_together(jvms: Sequence[Jvm], setups: Sequence[Setup]) -> list[float]:
    """Each one's requests per CPU time."""
    for jvm, setup in zip(jvms, setups, strict=True):
        jvm.start(setup)
    for milliseconds in (SETTLE_MS, TURN_MS):
        before = [jvm.cpu_ns() for jvm in jvms]
        for jvm in random.sample(jvms, len(jvms)):
            jvm.tell("serve", milliseconds)
        served = [jvm.answer() for jvm in jvms]
    spent = [jvm.cpu_ns() - began for jvm, began in zip(jvms, before, strict=True)]
    for jvm, setup in zip(jvms, setups, strict=True):
        jvm.stop(setup)
    return [count / ns for count, ns in zip(served, spent, strict=True)]


def lead_percent(jvms: Sequence[Jvm], first: Setup, second: Setup) -> float:
    """Each JVM takes each setup once, which cancels the difference between their compiled code."""
    lead = 0.0
    for order in random.sample([1, -1], 2):
        rates = serve_together(jvms[::order], [first, second])
        lead += math.log(rates[0] / rates[1]) / 2
    return 100 * math.expm1(lead)


class Cost(NamedTuple):
    """In microseconds for each second of the load, and for the two commands."""

    interruptions: float
    own_threads: float
    start_and_stop: float

    @property
    def running(self) -> float:
        return self.interruptions + self.own_threads


def watch(jvm: Jvm, setup: Setup) -> Cost:
    older, idle = jvm.cpu_ns_by_thread(), jvm.cpu_ns()
    jvm.start(setup)
    commands = jvm.cpu_ns() - idle
    jvm.ask("watch", SETTLE_MS)
    before = jvm.cpu_ns_by_thread()
    interrupted = jvm.ask("watch", TURN_MS)
    after, idle = jvm.cpu_ns_by_thread(), jvm.cpu_ns()
    jvm.stop(setup)
    commands += jvm.cpu_ns() - idle
    own = sum(after[tid] - before.get(tid, 0) for tid in after.keys() - older.keys())
    return Cost(interrupted / TURN_MS, own / TURN_MS, commands / 1000)


class Bench:
    def __init__(self, folder: Path, release: int, rounds: int) -> None:
        self.folder, self.release, self.rounds = folder, release, rounds
        jdk = harness.jdk(release)
        self.java: Words = [jdk / "bin/java", "-cp", folder]
        sources = [harness.PROGRAMS / f"{name}.java" for name in ("CompileLoad", "ServerLoad")]
        sources += [agent_soak.PROGRAMS / f"{name}.java" for name in ("Native", "Split")]
        paced = Path(__file__).parent / "programs/PacedLoad.java"
        subprocess.run([jdk / "bin/javac", "-d", folder, paced, *sources], check=True)

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        harness.print_table(f"JDK {self.release}: {title}", header, rows)

    def agentpath(self, agent: str, options: str) -> str:
        return f"-agentpath:{AGENTS[agent]}=start,{options},file={self.folder / agent}.jfr"

    def cpu_stacks(self, agent: str) -> dict[str, int]:
        options = ["--cpu", "--threads", "--no-suffix", "-q", "-o", "collapsed"]
        file = self.folder / f"{agent}.jfr"
        text = subprocess.check_output([harness.program("jfr2flame"), *options, file, "-"])
        lines = (line.rpartition(" ") for line in text.decode().splitlines())
        return {stack: int(count) for stack, _, count in lines}

    def tally(self, agent: str) -> Counter[str]:
        sums = Counter(bytes=(self.folder / f"{agent}.jfr").stat().st_size)
        for stack, count in self.cpu_stacks(agent).items():
            thread, *frames = stack.split(";")
            sums.update(samples=count, frames=count * len(frames))
            if thread.startswith("[compiler-"):
                sums.update(own=count, whole=count * frames[0].startswith("java/lang/Thread."))
        return sums

    def stacks(self) -> None:
        """The agents share one JVM, since two runs differ in how deep their stacks are."""
        totals: dict[Setup, Counter[str]] = {}
        for options in [TIMERS[0], PERF] * STACK_RUNS:
            agents = [self.agentpath(agent, options) for agent in AGENTS]
            command = [*self.java, *random.sample(agents, len(agents)), "CompileLoad", "10"]
            subprocess.run(command, capture_output=True, check=True)
            for agent in AGENTS:
                totals.setdefault(Setup(agent, options), Counter()).update(self.tally(agent))
        rows = [
            [
                str(setup),
                str(sums["samples"]),
                f"{sums['whole'] / sums['own']:.2%}",
                f"{sums['bytes'] / sums['samples']:.1f}",
                f"{sums['bytes'] / sums['frames']:.2f}",
            ]
            for setup, sums in totals.items()
        ]
        header = ["Agent", "Samples", "Complete, of its own threads", "Bytes a sample", "A frame"]
        self.table("CompileLoad", header, rows)

    def split(self) -> None:
        """Split spends 70, 20 and 10% of its CPU time in three methods."""
        flags = [
            "-Xbatch",
            "-XX:CompileCommand=dontinline,Split::plain",
            "-XX:CompileCommand=inline,Split::inlined",
        ]
        flags += [
            f"-Dworkload={agent_soak.compile_workload(self.folder)}",
            self.agentpath(OURS, TIMERS[1]),
        ]
        subprocess.run([*self.java, *flags, "Split", "3000"], capture_output=True, check=True)
        leaves: Counter[str] = Counter()
        for stack, count in self.cpu_stacks(OURS).items():
            leaves[stack.rpartition(";")[2]] += count * stack.startswith("[measured")
        names = ["Split.plain", "Split.inlined", "burn"]
        self.table("Split", names, [[f"{leaves[name] / leaves.total():.1%}" for name in names]])

    @contextmanager
    def paced_load(self, agents: Iterable[str]) -> Iterator[Jvm]:
        flags = ["-XX:+StartAttachListener", "-XX:+UseSerialGC", "-Xms128m", "-Xmx128m"]
        flags += ["-XX:+EnableDynamicAgentLoading"] if self.release >= 21 else []
        command = [*self.java, *flags, "PacedLoad"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            jvm = Jvm(process, self.folder)
            jvm.ask("serve", 1)
            # An agent's first start reads symbols, and changes what the compilers emit.
            for agent in agents:
                jvm.start(Setup(agent, PERF))
                jvm.ask("serve", 1000)
                jvm.ask("watch", 500)
                jvm.stop(Setup(agent))
            yield jvm

    def compare(self, pairs: Sequence[tuple[Setup, Setup]], lives: int = 1) -> None:
        """A machine's speed varies by more than sampling costs. Two JVMs that share one processor
        take turns every few milliseconds, and so meet the same speed. The rounds are shared among
        `lives` such pairs."""
        leads: dict[tuple[Setup, Setup], list[float]] = {pair: [] for pair in pairs}
        processor = {max(os.sched_getaffinity(0))}
        agents = sorted({setup.agent for pair in pairs for setup in pair} - {""})
        for life in range(lives):
            with self.paced_load(agents) as one, self.paced_load(agents) as other:
                for jvm in (one, other):
                    for tid in jvm.cpu_ns_by_thread():
                        os.sched_setaffinity(int(tid), processor)
                for _ in range(life, self.rounds, lives):
                    for pair in random.sample(pairs, len(pairs)):
                        leads[pair].append(lead_percent([one, other], *pair))
        rows = [[str(a), str(b), estimate(leads[a, b], "+")] for a, b in pairs]
        self.table("requests per CPU second of the process", ["With", "Against", "Lead, %"], rows)

    def compare_with_peer(self, settings: Sequence[str]) -> None:
        self.compare([(Setup(OURS, o), Setup(PEER, o) if peer else Setup()) for o in settings])

    def throughput(self) -> None:
        self.compare_with_peer(TIMERS)

    def alloc(self) -> None:
        if self.release >= 11:
            self.compare_with_peer(ALLOCATIONS)

    def released(self) -> None:
        """Each round has new JVMs: ours refuses to start once the first release, which does not
        recognize it, has replaced its fault handlers too often."""
        if released:
            settings = [*TIMERS, ALLOCATIONS[0]]
            pairs = [(Setup(OURS, each), Setup(RELEASED, each)) for each in settings]
            self.compare(pairs, lives=self.rounds)

    def control(self) -> None:
        """Whether the comparison finds no difference where there is none, and a real one."""
        self.compare([(Setup(), Setup()), (Setup(OURS, HEAVY), Setup())])

    def cost(self) -> None:
        """Finer than throughput, but blind to what the load pays for the caches' lost lines."""
        settings = [*TIMERS, PERF]
        setups = [Setup(), *(Setup(agent, options) for options in settings for agent in AGENTS)]
        costs: dict[Setup, list[Cost]] = {setup: [] for setup in setups}
        with self.paced_load(AGENTS) as jvm:
            for _ in range(self.rounds):
                for setup in random.sample(setups, len(setups)):
                    costs[setup].append(watch(jvm, setup))

        def excess(setup: Setup, other: Setup) -> str:
            rounds = zip(costs[setup], costs[other], strict=True)
            return estimate([a.running - b.running for a, b in rounds], "+", 0)

        rows = [
            [
                str(setup),
                *(f"{statistics.fmean(part):.0f}" for part in zip(*costs[setup], strict=True)),
                excess(setup, Setup()),
                excess(setup, Setup(PEER, setup.options)) if peer and setup.agent == OURS else "",
            ]
            for setup in setups
        ]
        header = [
            "Agent",
            "Interruptions",
            "Own threads",
            "Start and stop",
            "Over none",
            "Over the peer",
        ]
        self.table("CPU microseconds a second, and for the commands", header, rows)


CASES = ["stacks", "split", "throughput", "control", "cost", "alloc", "released"]


def main() -> None:
    args = harness.arguments(__doc__, CASES)
    for release in map(int, os.environ.get("JFRKIT_BENCH_JDKS", "25").split()):
        with harness.scratch() as folder:
            bench = Bench(folder, release, args.runs)
            for case in args.cases:
                getattr(bench, case)()


if __name__ == "__main__":
    main()

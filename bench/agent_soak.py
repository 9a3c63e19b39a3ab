"""Runs JVMs under every event at 1 ms, and fails on a crash, a hang or a file that is not whole.

Each JDK that $JDK<release>_HOME names is tried, side by side; without any, the one on PATH.
It takes long, so it runs only the cases that are named.
"""

import argparse
import contextlib
import csv
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import harness

PROGRAMS = harness.ROOT / "agent/cpu/tests/programs"
AGENT = harness.LIB / "libjfrkit-agent.so"
JAR = harness.LIB.parent / "share/jfrkit/jfrkit.jar"
RING_SECONDS = 10
RELEASES = (8, 11, 17, 21, 25)
WAYS_OUT = ("return", "exit", "halt", "native")
PATIENCE_SECONDS = 300
# So that the heap's growth does not pass for the agent's.
TOUCH_HEAP = ["-Xms256m", "-XX:+AlwaysPreTouch"]
TRACK_MEMORY = "-XX:NativeMemoryTracking=summary"
MEMORY_COLUMNS = ("committed by the JVM", "from malloc, not by the JVM", "free, kept by malloc")

Words = list[str | Path]


class SoakError(Exception):
    pass


@dataclass
class Jvm:
    release: int
    home: Path
    classes: Path
    folder: Path
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    resident_mb: list[float] = field(default_factory=list)  # Of the latest run, as it went.

    @property
    def events(self) -> str:
        heap = ",alloc=64k,live=64k" if self.release >= 11 else ""
        return f"event=cpu,interval=1ms,wall=1ms,lock=0,nativemem=64k,cstack=vmx{heap},file=out.jfr"

    def stress(
        self,
        options: str | None,
        arguments: Sequence[object],
        seconds: float,
        program: Sequence[str] = ("Stress",),
        watch: Callable[[int], None] | None = None,
    ) -> str:
        """Runs the program, which must end in time, with status 0 and nothing on standard error.

        None for `options` leaves the agent out. `watch` gets the JVM's id now and then.
        """
        native = ["--enable-native-access=ALL-UNNAMED"] if self.release >= 24 else []
        command: Words = [
            self.home / "bin/java",
            "-Xmx256m",
            *(TOUCH_HEAP if seconds >= 60 else []),
            *native,
            *([] if options is None else [f"-agentpath:{AGENT}={options}"]),
        ]
        command += [
            f"-Dworkload={self.classes}/workload.so",
            "-cp",
            f"{self.classes}:{JAR}",
            *program,
            *map(str, arguments),
        ]
        out, err = self.folder / "out.txt", self.folder / "err.txt"
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(command, cwd=self.folder, stdout=stdout, stderr=stderr)
        deadline = time.monotonic() + seconds + PATIENCE_SECONDS
        self.resident_mb = []
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if time.monotonic() > deadline:
                process.kill()
                raise SoakError(f"hung in {arguments}")
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            self.resident_mb.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
            if watch:
                watch(process.pid)
            time.sleep(0.2 if watch else 0.02)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        self.cpu_seconds += ended[2].ru_utime + ended[2].ru_stime
        self.peak_mb = max(self.peak_mb, ended[2].ru_maxrss * 1024 / 1e6)
        if process.returncode != 0 or err.read_text():
            raise SoakError(f"status {process.returncode} in {arguments}: {err.read_text()[:2000]}")
        return out.read_text().strip()

    def count_samples(self) -> int:
        """Decodes the whole file. Any damage gives a status other than 0."""
        command: Words = [
            harness.program("jfr2flame"),
            "--cpu",
            "-q",
            "-o",
            "collapsed",
            "out.jfr",
            "-",
        ]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        if done.returncode != 0:
            raise SoakError(done.stderr.decode(errors="replace"))
        return sum(int(count) for count in re.findall(rb" (\d+)$", done.stdout, re.MULTILINE))


def by_tenths(values: Sequence[float], decimals: int = 0) -> str:
    size = len(values) // 10
    tenths = (statistics.median(values[at * size : (at + 1) * size]) for at in range(10))
    return " ".join(f"{value:.{decimals}f}" for value in tenths)


def memory_by_owner(jvm: Jvm) -> str:
    """After a run of MeasuredStress."""
    memory = f"MB by tenths, resident: {by_tenths(jvm.resident_mb)}"
    # Older JDKs do not say how much of their memory is from malloc.
    if rows := [line.split() for line in (jvm.folder / "memory.txt").read_text().splitlines()]:
        for column, name in enumerate(MEMORY_COLUMNS):
            memory += f"; {name}: {by_tenths([int(row[column]) / 1e6 for row in rows], 1)}"
    return memory


def long_run(jvm: Jvm, seconds: int) -> str:
    program = [TRACK_MEMORY, "MeasuredStress"]
    rounds = jvm.stress(f"start,{jvm.events},chunktime=30s", ["run", seconds], seconds, program)
    return f"{jvm.count_samples()} CPU samples, {rounds}; {memory_by_owner(jvm)}"


def control(jvm: Jvm, seconds: int) -> str:
    """The load of `ring` without the agent, so that the JVM's own growth is known."""
    rounds = jvm.stress(None, ["run", seconds], seconds, [TRACK_MEMORY, "LabelledStress"])
    return f"{rounds}; {memory_by_owner(jvm)}"


def cycles(jvm: Jvm, count: int) -> str:
    rounds = jvm.stress("", ["cycle", count, jvm.events], count * 5)
    jvm.count_samples()
    return f"{count} recordings, {rounds}"


def exits(jvm: Jvm, count: int) -> str:
    for number in range(count):
        jvm.stress(f"start,{jvm.events}", ["exit", number * 7 % 100, WAYS_OUT[number % 4]], 0)
        jvm.count_samples()
    return f"{count} exits"


def table_of(jvm: Jvm, event: str, fields: str, files: Sequence[Path]) -> list[list[str]]:
    command: Words = [harness.program("jfrkit"), "table", "-q", "--event", event]
    done = subprocess.run(
        [*command, "--fields", fields, *files], capture_output=True, text=True, check=False
    )
    if done.returncode != 0 and "no event" not in done.stderr:
        raise SoakError(f"JDK {jvm.release}: {done.stderr}")
    return list(csv.reader(done.stdout.splitlines()[1:]))


def check_series(name: str, numbers: list[int]) -> str:
    if not numbers:
        raise SoakError(f"no {name}")
    missing, doubled = (
        max(numbers) - min(numbers) + 1 - len(set(numbers)),
        len(numbers) - len(set(numbers)),
    )
    if missing or doubled:
        raise SoakError(f"of {len(numbers)} {name}, {missing} are missing and {doubled} doubled")
    return f"{len(numbers)} {name}"


def ring(jvm: Jvm, seconds: int, flags: Sequence[str] = ()) -> str:
    """A second link to each file keeps it for the check after the ring has deleted it."""
    (kept := jvm.folder / "kept").mkdir()
    (ring_folder := jvm.folder / "ring").mkdir()
    (temporary := jvm.folder / "tmp").mkdir()
    descriptors: list[float] = []
    disk_mb: list[float] = []

    def watch(pid: int) -> None:
        with contextlib.suppress(FileNotFoundError):
            for path in ring_folder.iterdir():
                if not (kept / path.name).exists():
                    os.link(path, kept / path.name)
            files = [*ring_folder.iterdir(), *temporary.rglob("*.jfr")]
            disk_mb.append(sum(path.stat().st_size for path in files) / 1e6)
            descriptors.append(len(os.listdir(f"/proc/{pid}/fd")))

    options = f"start,{jvm.events},jfrsync,loop=1s,maxage={RING_SECONDS}s,file=ring/%n.jfr"
    program = [*flags, TRACK_MEMORY, "-Djava.io.tmpdir=tmp", "LabelledStress"]
    rounds = jvm.stress(options, ["run", seconds], seconds, program, watch)
    watch(os.getpid())
    files = sorted(kept.iterdir(), key=lambda path: int(path.stem))
    parks = table_of(jvm, "jdk.ThreadPark", "eventThread,timeout", files)
    labels = table_of(jvm, "jfrkit.Label", "key,value", files)
    collections = table_of(jvm, "jdk.GarbageCollection", "gcId", files)
    series = [
        check_series("waits", [int(ns) for thread, ns in parks if thread == "numbered"]),
        check_series("labels", sorted({int(value) for key, value in labels if key == "wait"})),
        check_series("collections", [int(row[0]) for row in collections]),
    ]
    losses: Counter[str] = Counter()
    for kind, reason, count in table_of(jvm, "jfrkit.Lost", "kind,reason,count", files):
        losses[f"{kind} ({reason})"] += int(count)
    return (
        f"{len(files)} files with {', '.join(series)}, none missing or doubled; counted as lost: "
        f"{dict(losses) or 'nothing'}; {rounds}; {memory_by_owner(jvm)}; "
        f"descriptors: {by_tenths(descriptors)}; disk MB: {by_tenths(disk_mb)}"
    )


CASES: dict[str, tuple[Callable[[Jvm, int], str], int]] = {
    "run": (long_run, 600),
    "ring": (ring, 600),
    "ring-steady": (partial(ring, flags=["-DkeepClasses=true"]), 600),
    "control": (control, 600),
    "cycles": (cycles, 200),
    "exits": (exits, 200),
}


def soak(jvm: Jvm, case: str, amount: int | None) -> list[str]:
    run, default_amount = CASES[case]
    try:
        outcome = run(jvm, amount or default_amount)
    except SoakError as error:
        outcome = f"FAILED, see {jvm.folder}: {error}"
    else:
        shutil.rmtree(jvm.folder)
    return [str(jvm.release), f"{jvm.cpu_seconds:.0f}", f"{jvm.peak_mb:.0f}", outcome]


def jdk_homes() -> dict[int, Path]:
    named = {n: home for n in RELEASES if (home := harness.peer(f"JDK{n}_HOME"))}
    if named:
        return named
    version = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', (harness.jdk() / "release").read_text())
    return {int(version[1]) if version else 0: harness.jdk()}


def compile_workload(folder: Path) -> Path:
    """The library with the programs' native methods."""
    jdk = harness.jdk()
    headers = [jdk / "include", jdk / "include/linux"]
    headers += [harness.ROOT / "agent/include", harness.ROOT / "base/include"]
    cc = ["cc", "-O2", "-shared", "-fPIC", f'-DPLUGIN_PATH="{folder}/plugin.so"']
    cc += [f"-I{path}" for path in headers]
    for name in ("plugin", "workload"):
        subprocess.run([*cc, f"{PROGRAMS}/{name}.c", "-o", f"{folder}/{name}.so"], check=True)
    return folder / "workload.so"


def compile_programs(folder: Path) -> None:
    javac: Words = [harness.jdk() / "bin/javac", "-nowarn", "--release", "8", "-d", folder]
    sources = [*PROGRAMS.glob("*.java"), *harness.ROOT.glob("bench/programs/*Stress.java")]

    subprocess.run([*javac, "-cp", JAR, *sources], check=True)
    compile_workload(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="any of: " + ", ".join(CASES))
    parser.add_argument("--amount", type=int, help="seconds (600), or cycles and exits (200)")
    args = parser.parse_args()
    if set(args.cases) - set(CASES):
        parser.error("the cases are " + ", ".join(CASES))
    if not args.cases:
        print("\nagent_soak runs only the cases that are named: " + ", ".join(CASES))
        return
    homes = jdk_homes()
    failed = False
    with harness.scratch() as classes, ThreadPoolExecutor(len(homes)) as pool:
        compile_programs(classes)
        for case in args.cases:
            jvms = [
                Jvm(release, home, classes, Path(tempfile.mkdtemp(prefix="jfrkit-soak-")))
                for release, home in homes.items()
            ]
            rows = list(pool.map(soak, jvms, [case] * len(jvms), [args.amount] * len(jvms)))
            harness.print_table(case, ["JDK", "CPU s", "Peak MB", "Outcome"], rows)
            failed |= any(row[-1].startswith("FAILED") for row in rows)
    sys.exit(failed)


if __name__ == "__main__":
    main()

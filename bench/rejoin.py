"""How right and how fast --rejoin is. Whole stacks are cut to a depth, rejoined and compared.

`goland` needs goland-multichunk.jfr.gz from the test data of grafana/jfr-parser, in the folder
$JFRKIT_CORPUS/public. `tomcat` needs Debian's libtomcat10-embed-java.
"""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import harness
from harness import Command

Stack = tuple[str, ...]  # The thread, and then the frames from the root.
Profile = Counter[Stack]

DEPTHS = [32, 64, 96]
SECONDS = "20"
TRUNCATED = "[truncated]"
OTHER_KIND = "[other kind]"


def convert(*arguments: str | Path, text: str | None = None) -> Profile:
    words: list[str | Path] = [
        harness.program("jfr2flame"),
        "-q",
        "-o",
        "collapsed",
        "--no-suffix",
        "--out",
        "-",
    ]
    done = subprocess.run(
        [*words, *arguments], input=text, capture_output=True, text=True, check=True
    )
    lines = (line.rpartition(" ") for line in done.stdout.splitlines())
    return Counter({tuple(stack.split(";")): int(count) for stack, _, count in lines})


def whole_stacks(source: Path, kind: str) -> Profile:
    stacks = convert(kind, "--threads", "--mark-truncated", source)
    return Counter({stack: count for stack, count in stacks.items() if stack[1] != TRUNCATED})


def cut(stack: Stack, depth: int) -> Stack:
    return (stack[0], TRUNCATED, *stack[-depth:]) if len(stack) - 1 > depth else stack


def rejoined(truth: Profile, others: Profile, depth: int) -> Profile:
    """Text has one kind, so the other's stacks get a leaf by which they are filtered out after."""
    lines = [f"{';'.join(cut(stack, depth))} {count}\n" for stack, count in truth.items()]
    lines += [f"{';'.join(cut(s[:-1], depth))};{OTHER_KIND} {n}\n" for s, n in others.items()]
    return convert("--rejoin", "-X", re.escape(OTHER_KIND), "-", text="".join(lines))


def method_totals(profile: Profile) -> Counter[str]:
    totals: Counter[str] = Counter()
    for stack, count in profile.items():
        for method in set(stack[1:]):
            totals[method] += count
    return totals


def roots_by_recorded_part(profile: Profile, depth: int) -> Profile:
    roots: Profile = Counter()
    for stack, count in profile.items():
        roots[(stack[0], stack[1], *stack[1:][-depth:])] += count
    return roots


def score(truth: Profile, got: Profile, depth: int) -> list[str]:
    """The weight with the right root, and the mean and worst error of the 100 widest methods."""
    total = truth.total()
    if got.total() != total:
        raise SystemExit(f"the total changed from {total} to {got.total()}")
    right = roots_by_recorded_part(truth, depth) & roots_by_recorded_part(got, depth)
    totals = method_totals(got)
    widest = method_totals(truth).most_common(100)
    errors = [abs(totals[method] - count) / total * 100 for method, count in widest]
    return [
        f"{right.total() / total:.1%}",
        f"{sum(errors) / len(errors):.2f}",
        f"{max(errors):.1f}",
    ]


def print_accuracy(name: str, source: Path) -> None:
    truth, allocations = whole_stacks(source, "--cpu"), whole_stacks(source, "--alloc")
    rows = []
    for depth in DEPTHS:
        as_cut: Profile = Counter()
        for stack, count in truth.items():
            as_cut[cut(stack, depth)] += count
        results = {
            "cut": as_cut,
            "rejoined alone": rejoined(truth, Counter(), depth),
            "with allocations": rejoined(truth, allocations, depth),
        }
        rows += [[f"{depth}, {how}", *score(truth, got, depth)] for how, got in results.items()]
    header = ["Depth", "Right root", "Mean error", "Worst error"]
    harness.print_table(f"{name}, {truth.total():,} CPU samples", header, rows)


def record(name: str, source: Path, class_path: str, *arguments: str | Path) -> Path:
    """Records whole stacks, once: the file is kept beside the other inputs."""
    output = harness.RECORDINGS / f"whole-{name}.jfr"
    if output.exists():
        return output
    with harness.scratch() as folder:
        options = f"settings=profile,jdk.ExecutionSample#period=5ms,filename={output}"
        java: list[str | Path] = [harness.jdk() / "bin/java", "-Xmx512m", "-cp", class_path]
        java += ["-XX:FlightRecorderOptions=stackdepth=2048", f"-XX:StartFlightRecording={options}"]
        subprocess.run([*java, source, *arguments], cwd=folder, capture_output=True, check=True)
    return output


def find_input(name: str) -> Path | None:
    if name == "compile":
        return record(name, harness.PROGRAMS / "CompileLoad.java", ".", SECONDS)
    if name == "tomcat":
        patterns = ["tomcat10-embed-core.jar", "tomcat10-annotations-api.jar"]
        jars = [Path("/usr/share/java", pattern) for pattern in patterns]
        if not all(jar.exists() for jar in jars):
            return None
        source = harness.ROOT / "bench/programs/TomcatLoad.java"
        return record(name, source, ":".join(map(str, jars)), SECONDS, ".")
    corpus = Path(os.environ.get("JFRKIT_CORPUS", harness.ROOT.parent / "shared/recordings"))
    return next(corpus.glob("public/goland-multichunk.jfr.gz"), None)


def print_speed(runs: int) -> None:
    for name in ["typical", "stacks"]:
        for options in [[], ["--cpu", "-o", "collapsed"], ["--alloc", "-o", "pprof"]]:
            words: list[str | Path] = [harness.program("jfr2flame"), *options]
            words += [harness.recording(name), "-"]
            commands = [Command("plain", words), Command("--rejoin", [*words, "--rejoin"])]
            harness.compare(" ".join([f"{name}.jfr", *options]), commands, runs)


def main() -> None:
    arguments = harness.arguments(__doc__, ["compile", "tomcat", "goland", "speed"])
    for name in arguments.cases:
        if name == "speed":
            print_speed(arguments.runs)
        elif source := find_input(name):
            print_accuracy(name, source)
        else:
            print(f"\n{name} is skipped: --help says what it needs")


if __name__ == "__main__":
    main()

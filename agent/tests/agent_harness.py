"""Runs the programs in programs/ under the agent, and reads what it records."""

import os
import re
import subprocess
import time
from collections import Counter
from functools import cache
from pathlib import Path

import chunks

import harness

AGENT = harness.LIB / "libjfrkit-agent.so"
BUILT = harness.LIB.parent / "tests"
PROGRAMS = Path(__file__).resolve().parent / "programs"
ALLOCATION, OLD_OBJECT = "jdk.ObjectAllocationSample", "jdk.OldObjectSample"
KIB, MIB = 1 << 10, 1 << 20
COLLECTORS = {
    "Serial": ["-XX:+UseSerialGC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "G1": ["-XX:+UseG1GC"],
    "ZGC": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
}


def chosen_jdk():
    """The one that $JFRKIT_TEST_JDK names by its release, or else the one on PATH."""
    return harness.jdk(os.environ.get("JFRKIT_TEST_JDK"))


@cache
def release_of(home):
    banner = subprocess.run([home / "bin/java", "-version"], capture_output=True, check=True).stderr
    return int(re.search(rb'version "(?:1\.)?(\d+)', banner)[1])


@cache
def collectors():
    """Those above, and Shenandoah if the chosen JDK has it."""
    flags = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC"]
    trial = subprocess.run(java_command(*flags, "-version"), capture_output=True, check=False)
    return COLLECTORS | ({} if trial.returncode else {"Shenandoah": flags})


def java_command(*words, jdk=None):
    home = jdk or chosen_jdk()
    quiet = ["--enable-native-access=ALL-UNNAMED"] if release_of(home) >= 24 else []
    control = BUILT / "libagent_control.so"
    paths = ["-cp", BUILT / "agent-programs", f"-Dagent={AGENT}", f"-Dcontrol={control}"]
    return [str(word) for word in (home / "bin/java", "-Xmx256m", *quiet, *paths, *words)]


def agentpath(options):
    return f"-agentpath:{AGENT}={options}"


def line_of(program, marker):
    lines = (PROGRAMS / f"{program}.java").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// line: {marker}"))


def events_of(recording, kind):
    return [event for chunk in recording for event in chunk.of(kind)]


def snapshots_of(recording):
    """Each jfrkit.Snapshot with its samples."""
    return [
        (snapshot, [s for s in chunk.of(OLD_OBJECT) if s.startTime == snapshot.startTime])
        for chunk in recording
        for snapshot in chunk.of("jfrkit.Snapshot")
    ]


def bytes_by_leaf(events):
    totals = Counter()
    for event in events:
        totals[event.leaf] += event.weight
    return totals


class Jvm:
    """A JVM that runs on while the test talks to it."""

    def __init__(self, test, command, **options):
        self.errors = test.dir / f"errors-{id(self)}.txt"
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                command,
                cwd=test.dir,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                **options,
            )
        self.pid = self.process.pid
        test.addCleanup(self.kill)

    def read(self):
        return self.process.stdout.readline().rstrip("\n")

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.read()

    def finish(self):
        """Lets it end by itself, and gives its status and its standard error."""
        self.process.communicate(timeout=120)
        return self.process.returncode, self.errors.read_text()

    def kill(self):
        if self.process.returncode is None:
            with self.process:
                self.process.kill()


class TestCase(harness.TestCase):
    def java(self, *words, jdk=None, **options):
        return self.run_program(*java_command(*words, jdk=jdk), **options)

    def java_quietly(self, *words, **options):
        """Runs under -Xcheck:jni, and allows no word from it or from the agent."""
        result = self.java("-Xcheck:jni", *words, **options)
        self.assertEqual(result.err, "")
        self.assertNotRegex(result.out, "(?i)warning")
        return result

    def obey(self, *flags, drips=False, jdk=None, **options):
        words = [*flags, "Obey", *(["drip"] if drips else [])]
        jvm = Jvm(self, java_command(*words, jdk=jdk), **options)
        self.assertEqual(jvm.read(), "ready")
        return jvm

    def read(self, name, lossless=True):
        """The file's chunks, having checked what must hold in every recording."""
        recording = chunks.parse(harness.unpacked(self.dir / name))
        self.assertTrue(recording)
        for chunk in recording:
            self.assertEqual(chunk.faults(), [])
            settings = {setting.name: setting.value for setting in chunk.of("jdk.ActiveSetting")}
            self.assertTrue(settings)
            has_existing = settings.get("existing") == "true"
            for event in chunk.of(ALLOCATION) + chunk.of(OLD_OBJECT):
                is_existing = has_existing and event.kind == OLD_OBJECT and not event.stackTrace
                self.assertTrue(is_existing or (event.stackTrace.frames and event.eventThread))
                self.assertGreater(event.weight, 0)
        for snapshot, samples in snapshots_of(recording):
            self.assertEqual(snapshot.survivors, len(samples))
        if lossless:
            self.assertEqual([e.reason for e in events_of(recording, "jfrkit.Lost")], [])
        return recording

    def jfr(self, *arguments, jdk=None):
        """The output of the JDK's own tool."""
        tool = (jdk or chosen_jdk()) / "bin/jfr"
        return self.run_program(tool, "-J-XX:TieredStopAtLevel=1", *arguments).out

    def assert_near(self, value, expected, share):
        self.assertAlmostEqual(value / expected, 1, delta=share, msg=f"{value}, not {expected}")

    def assert_estimates(self, value, true_bytes, interval):
        """Within five and a half standard deviations, beyond the bias of the JVM's own sampler."""
        bias = 0.07 if release_of(chosen_jdk()) == 11 else 0.04
        self.assert_near(value, true_bytes, bias + 5.5 * (interval / true_bytes) ** 0.5)

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the condition never came true")
            time.sleep(0.05)

"""Runs the programs in programs/ under the agent, and reads the result with the JDK's parser."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
BUILT = harness.LIB.parent / "tests/profiled"
AGENT = harness.LIB / "libjfrkit-agent.so"
WORKLOAD = f"-Dworkload={BUILT / 'libprofiled_workload.so'}"
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]

Frame = namedtuple("Frame", "name line type")


@functools.cache
def classes():
    """The folder of compiled programs, which is kept in the build for as long as they are equal."""
    programs = [
        *sorted(HERE.glob("programs/*.java")),
        harness.TESTDATA / "programs/CompileLoad.java",
    ]
    reader = HERE / "Events.java"
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [*programs, reader]))
    folder = BUILT / f"classes-{digest.hexdigest()[:12]}"
    if not folder.is_dir():
        fresh = tempfile.mkdtemp(dir=BUILT)
        javac = [harness.jdk() / "bin/javac", "-nowarn", *("-J" + flag for flag in QUICK)]
        subprocess.run([*javac, "--release", "8", "-d", fresh, *programs], check=True)
        subprocess.run([*javac, "-d", fresh, reader], check=True)
        try:
            os.rename(fresh, folder)
        except OSError:  # Another test was faster.
            shutil.rmtree(fresh)
    return folder


@functools.cache
def release_of(jdk):
    version = subprocess.run([jdk / "bin/java", "-fullversion"], capture_output=True, check=True)
    return int(re.search(rb'"(?:1\.)?(\d+)', version.stderr)[1])


class Event:
    def __init__(self, line):
        self.__dict__.update(field.split("=", 1) for field in line.split("\t"))
        stack = getattr(self, "stackTrace", "")
        parts = (frame.rsplit("|", 2) for frame in stack.split(";") if frame)
        self.frames = [Frame(name, int(number), kind) for name, number, kind in parts]
        self.names = [frame.name for frame in self.frames]

    def has(self, *names):
        """Whether the stack holds these frames, in this order from the root."""
        rest = iter(self.names)
        return all(name in rest for name in names)


class Recording:
    def __init__(self, events):
        self.events = events
        self.cpu = self.of("jdk.ExecutionSample")
        self.wall = self.of("profiler.WallClockSample")
        self.mallocs = self.of("profiler.Malloc")

    def of(self, event_type):
        return [event for event in self.events if event.type == event_type]

    def leaks(self):
        live = {}
        for event in sorted(self.events, key=lambda event: int(event.startTime)):
            if event.type == "profiler.Malloc":
                live[event.address] = event
            elif event.type == "profiler.Free":
                del live[event.address]  # Only sampled blocks have their frees written.
        return list(live.values())


def having(events, *names):
    return [event for event in events if event.has(*names)]


def total(events, field):
    return sum(int(getattr(event, field)) for event in events)


def signals_of(samples):
    """One sample for each signal: on a busy machine a signal stands for many periods."""
    return list({(sample.startTime, sample.thread): sample for sample in samples}.values())


def weights_of(samples):
    """How many of a thread's CPU samples each of its signals stands for, in their order."""
    by_time = Counter(int(sample.startTime) for sample in samples)
    return [by_time[time] for time in sorted(by_time)]


class TestCase(harness.TestCase):
    """Java programs run on the JDK that $PROFILED_JDK numbers, or else the one on PATH."""

    def setUp(self):
        super().setUp()
        self.jdk = harness.jdk(os.environ.get("PROFILED_JDK"))
        self.release = release_of(self.jdk)

    def read(self, name="out.jfr"):
        java = harness.jdk() / "bin/java"
        text = self.run_program(java, *QUICK, "-cp", classes(), "Events", name).out
        return Recording([Event(line) for line in text.splitlines()])

    def java(self, options, *arguments, flags=(), **run_options):
        agent = f"-agentpath:{AGENT}" + (f"=start,file=out.jfr,{options}" if options else "")
        native = ["--enable-native-access=ALL-UNNAMED"] if self.release >= 24 else []
        command = [self.jdk / "bin/java", *native, *flags, agent, WORKLOAD, "-cp", classes()]
        return self.run_program(*command, *arguments, **run_options)

    def profile_java(self, options, *arguments, flags=()):
        return self.recording_of(self.java(options, *arguments, flags=flags))

    def recording_of(self, result):
        """The recording, with the program's output as .out. Nothing may go to standard error."""
        self.assertEqual(result.err, "")
        recording = self.read()
        recording.out = result.out
        return recording

    def preloaded(self, options, *command, **run_options):
        variables = {"LD_PRELOAD": str(AGENT), "JFRKIT_AGENT": f"start,file=out.jfr,{options}"}
        command = (*harness.EMULATOR, *command)
        return self.run_program(*command, env={**os.environ, **variables}, **run_options)

    def profile_c(self, options, *arguments, program="profiled_plain"):
        return self.recording_of(self.preloaded(options, BUILT / program, *arguments))

    def assert_near(self, value, expected, share):
        self.assertAlmostEqual(value, expected, delta=expected * share)

    def assert_cpu_ms(self, samples, expected):
        """For the samples, at 1 ms, of one call of burn_for or Native.runFor.

        A signal stands for all the time since the one before, however many ticks were missed. The
        work ends with a signal, so together they cover it. The first also covers what ran before,
        and the last two may come after the time was up."""
        weights = weights_of(samples)
        self.assertGreater(sum(weights), 0.8 * expected, weights)
        self.assertLess(sum(weights[1:-2]), 1.2 * expected, weights)

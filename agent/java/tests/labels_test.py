"""jfrkit.jar in real JVMs, judged by the JDK's parser."""

import functools
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "cpu/tests"))

import profiled
from profiled import AGENT, QUICK, WORKLOAD

import harness

JAR = harness.LIB.parent / "share/jfrkit/jfrkit.jar"
TENANT = "Zoë 😀"
EXPECTED = {
    "Requests.none": {},
    "Requests.cart": {"endpoint": "/cart"},
    "Requests.cartOfTenant": {"endpoint": "/cart", "tenant": TENANT},
    "Requests.payOfTenant": {"endpoint": "/pay", "tenant": TENANT},
}
KINDS = [
    "jdk.ExecutionSample",
    "profiler.WallClockSample",
    "jdk.ObjectAllocationSample",
    "jdk.OldObjectSample",
    "jdk.JavaMonitorEnter",
    "profiler.Malloc",
]
EVERYTHING = "event=cpu,interval=1ms,wall=2ms,alloc=64k,live=64k,lock=0,nativemem=256k"
MARKS = "start,nativemem=16k,file=out.jfr"


@functools.cache
def compiled():
    folder = tempfile.TemporaryDirectory()
    javac = [harness.jdk() / "bin/javac", "-nowarn", *("-J" + flag for flag in QUICK)]
    sources = [Path(__file__).parent / f"programs/{name}.java" for name in ["Requests", "Scopes"]]
    paths = ["-cp", f"{JAR}:{profiled.classes()}", "-d", folder.name]
    subprocess.run([*javac, "--release", "8", *paths, *sources], check=True)
    return folder


def command(release, *words):
    native = ["--enable-native-access=ALL-UNNAMED"] if release >= 24 else []
    path = f"{JAR}:{profiled.classes()}:{compiled().name}"
    java = harness.jdk(release) / "bin/java"
    return [java, *native, WORKLOAD, f"-Djar={JAR}", "-cp", path, *words]


def labelled(recording):
    """Gives each event the labels that were written for it."""
    labels = defaultdict(dict)
    for label in recording.of("jfrkit.Label"):
        labels[label.javaThreadId, label.startTime][label.key] = label.value
    for kind in [*KINDS, "jdk.ThreadPark"]:
        for event in recording.of(kind):
            time = getattr(event, "allocationTime", event.startTime)
            event.labels = labels[getattr(event, "javaThreadId", None), time]
    return recording


class Labels(profiled.TestCase):
    def marks(self):
        mallocs = labelled(self.read()).mallocs
        marks = profiled.having(mallocs, "Scopes.mark", "Java_Native_churn")
        return {int(event.size) >> 20: event.labels for event in marks}

    def check_requests(self, release, threads, options, kinds):
        words = [f"-agentpath:{AGENT}", "Requests", f"{options},file=out.jfr", threads]
        result = self.run_program(*command(release, "-Xcheck:jni", *words))
        # The JVM's warning about the SIGSEGV handler may come in the middle of a line.
        self.assertEqual((result.out.count("true"), result.err), (3, ""), result.out)
        self.assertNotRegex(
            result.out, "in native method(?!.*CallStaticObjectMethod)|JNI local refs"
        )
        recording = labelled(self.read())
        for kind in kinds:
            seen = set()
            for event in recording.of(kind):
                for method in EXPECTED.keys() & event.names:
                    self.assertEqual(event.labels, EXPECTED[method], (kind, event.names))
                    seen.add(method)
            self.assertGreaterEqual(len(seen), 2, kind)

    def test_every_kind_on_platform_threads(self):
        self.check_requests(17, "platform", EVERYTHING, [*KINDS, "jdk.ThreadPark"])

    def test_every_kind_on_virtual_threads(self):
        self.check_requests(25, "virtual", EVERYTHING, KINDS)
        for kind in ["cpu", "wall", "alloc", "live", "lock", "nativemem"]:
            stacks = self.collapsed(f"--{kind}", "--no-suffix", "--by-label", "endpoint", "out.jfr")
            for frames in (stack.split(";") for stack in stacks):
                for method in EXPECTED.keys() & frames:
                    endpoint = EXPECTED[method].get("endpoint")
                    root = f"[endpoint={endpoint}]" if endpoint else "[no endpoint]"
                    self.assertEqual(frames[0], root, (kind, frames))

    def test_java_8(self):
        self.check_requests(8, "platform", "event=cpu,interval=1ms", KINDS[:1])

    def test_nothing_happens_without_the_agent(self):
        result = self.run_program(*command(25, "Requests", "event=cpu,file=out.jfr", "virtual"))
        self.assertEqual((result.out.split(), result.err), (["false"] * 3, ""))
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_misuse_gives_no_wrong_label(self):
        result = self.run_program(*command(17, f"-agentpath:{AGENT}={MARKS}", "Scopes", "misuse"))
        self.assertIn("evnt", result.out)
        cut = {"k" * 63 + "…": "😀" * 127 + "…"}
        expected = {1: {"a": "1", "b": ""}, 2: {}, 3: {}, 4: {}, 5: cut, 6: {}, 7: {"a": "next"}}
        self.assertEqual(self.marks(), expected)
        lost = {event.reason for event in self.read().of("jfrkit.Lost") if event.kind == "label"}
        self.assertEqual(lost, {"a thread's labels are too long"})

    def check_loaders(self):
        both = {"own": "1", "early": "other"}
        self.assertEqual(self.marks(), {1: {**both, "own": "other"}, 2: both, 3: {}})

    def test_an_agent_that_is_attached_later_reaches_every_loader(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command(17, "Scopes", "loaders"), cwd=self.dir, **pipes) as jvm:
            self.assertEqual(jvm.stdout.readline(), "false\n")
            jcmd = harness.jdk(17) / "bin/jcmd"
            self.run_program(jcmd, str(jvm.pid), "JVMTI.agent_load", AGENT, f'"{MARKS}"')
            self.assertEqual(jvm.communicate("\n")[0], "true\n")
        self.check_loaders()

    def test_a_preloaded_agent_reaches_every_loader(self):
        environment = {**os.environ, "LD_PRELOAD": str(AGENT), "JFRKIT_AGENT": MARKS}
        self.run_program(*command(17, "Scopes", "loaders"), env=environment, stdin=b"\n")
        self.check_loaders()

    def test_scopes_without_a_sample_cost_no_memory_and_no_file(self):
        agent = f"-agentpath:{AGENT}=start,event=cpu,file=out.jfr"
        result = self.run_program(*command(21, agent, "Scopes", "many"))
        self.assertLess(int(result.out), 10_000)
        recording = self.read()
        self.assertLessEqual(len(recording.of("jfrkit.Label")), len(recording.cpu))
        self.assertEqual([e.reason for e in recording.of("jfrkit.Lost") if e.kind == "label"], [])


if __name__ == "__main__":
    harness.main()

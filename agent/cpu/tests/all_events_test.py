"""Every engine at once, under the work that is hardest on them."""

import re
import subprocess
from subprocess import PIPE

import profiled
from profiled import having, signals_of

import harness

EVERYTHING = "event=cpu,interval=1ms,wall=5ms,lock=0,nativemem=64k,alloc=64k,live=64k,cstack=vmx"
TYPES = [
    "jdk.ExecutionSample",
    "profiler.WallClockSample",
    "profiler.Malloc",
    "jdk.JavaMonitorEnter",
    "jdk.ThreadPark",
    "jdk.ObjectAllocationSample",
    "jdk.OldObjectSample",
]


class AllEvents(profiled.TestCase):
    def test_they_share_one_file_of_several_chunks(self):
        options = f"{EVERYTHING},chunktime=1s,jstackdepth=64"
        recording = self.profile_java(options, "Stress", "run", "3")
        for event_type in TYPES:
            self.assertTrue([e for e in recording.of(event_type) if e.frames], event_type)
        self.assertEqual(having(recording.events, "[unknown]"), [])
        self.assertTrue(having(recording.cpu, "Stress$Plugin.descend"))
        allocations = having(recording.of("jdk.ObjectAllocationSample"), "Stress.contend")
        arrays = [event for event in allocations if event.objectClass == "[B"]
        self.assertEqual(len({event.frames[-1][:2] for event in arrays}), 1)
        jfr = harness.jdk() / "bin/jfr"
        self.run_program(jfr, "print", "--stack-depth", "1", "--events", "Wall*,Free", "out.jfr")

    def test_jfr2flame_finds_the_c_leak(self):
        self.java(EVERYTHING, "Mixed")
        leaks = self.collapsed("--nativemem", "--leak", "--tail", "0", "--total", "out.jfr")
        in_c = {s: size for s, size in leaks.items() if re.search("Java_Native_(leak|churn)", s)}
        self.assertEqual({stack.rsplit(";", 1)[1] for stack in in_c}, {"forget_to_free"})
        self.assert_near(sum(in_c.values()), 800 * 20_000, 0.35)
        for kind in ["--cpu", "--wall"]:
            self.assertTrue([s for s in self.collapsed(kind, "out.jfr") if "Mixed.inner" in s])

    def test_jfrkit_record_attaches_to_a_jvm_that_is_at_work(self):
        java = [self.jdk / "bin/java", profiled.WORKLOAD, "-cp", profiled.classes()]
        with subprocess.Popen([*java, "Stress", "serve", "0"], stdin=PIPE, stdout=PIPE) as jvm:
            jvm.stdout.readline()
            events = [
                "-e",
                "cpu",
                "-i",
                "1ms",
                "--wall",
                "5ms",
                "--lock",
                "0",
                "--nativemem",
                "16k",
            ]
            self.jfrkit("record", "-d", "2", *events, "--cstack", "vmx", "-f", "out.jfr", jvm.pid)
        recording = self.read()
        for event_type in TYPES[:5]:
            self.assertTrue(recording.of(event_type), event_type)
        self.assertEqual({e.thread for e in having(recording.wall, "Stress.main")}, {"main"})
        self.assertTrue(having(recording.mallocs, "Stress.goNative", "Java_Native_churn"))

    def test_nearly_all_stacks_of_a_real_program_are_complete(self):
        cpu = self.profile_java("event=cpu,interval=1ms", "CompileLoad", "3").cpu
        samples = signals_of(event for event in cpu if event.thread.startswith("compiler-"))
        unfinished = [event for event in samples if event.names[0].startswith("[")]
        self.assertLess(len(unfinished), 0.005 * len(samples) + 8)
        whole = having(samples, "java.lang.Thread.run")
        self.assertGreater(len(whole), max(0.98 * len(samples) - 8, 0))

    def test_recordings_come_and_go(self):
        result = self.java("", "Stress", "cycle", "15", f"{EVERYTHING},file=out.jfr")
        self.assertEqual(result.err, "")
        self.assertTrue(self.read().of("jdk.ActiveSetting"))

    def test_every_way_out_of_the_jvm_leaves_a_whole_file(self):
        for how in ["return", "exit", "halt", "native"]:
            with self.subTest(how):
                recording = self.profile_java(
                    f"{EVERYTHING},jstackdepth=32", "Stress", "exit", "200", how
                )
                self.assertTrue(recording.wall)


if __name__ == "__main__":
    harness.main()

"""The agent harms no JVM, and its names and files outlast what goes away."""

import os
import platform
import re
import resource
import shutil
import time
import unittest
from pathlib import Path

import agent_harness
from agent_harness import AGENT, ALLOCATION, agentpath, events_of, snapshots_of

import harness


class Refusals(agent_harness.TestCase):
    def test_a_refusal_at_launch_is_one_line_and_no_file_and_the_jvm_runs(self):
        for options, message in {
            "start,alloc=lots,file=a.jfr": "alloc= takes a size from 0 to 1g",
            "start,alloc,file=none/a.jfr": f"cannot write {self.dir}/none/a.jfr: No such file",
            "start,alloc,file=/dev/full": "/dev/full: No space left on device",
        }.items():
            with self.subTest(options):
                result = self.java(agentpath(options), "Obey")
                self.assertEqual(result.out, "ready\n")
                self.assertRegex(result.err, r"\Ajfrkit: .*\n\Z")
                self.assertIn(message, result.err)
                self.assertEqual(list(self.dir.iterdir()), [])

    def test_two_copies_take_turns_with_the_sampler(self):
        second = shutil.copy(AGENT, self.dir / "second.so")
        kept = self.write("kept.jfr", b"precious")
        jvm = self.obey("-Xcheck:jni")
        self.assertRegex(jvm.ask(f"{AGENT} start,alloc=16k,file=first.jfr"), "^ok")
        self.assertEqual(
            jvm.ask(f"{second} start,live,file=kept.jfr"),
            "error: alloc and live need the JVM's heap sampler, which another agent is using",
        )
        self.assertEqual(kept.read_bytes(), b"precious")
        jvm.ask("leak")
        self.assertRegex(jvm.ask(f"{AGENT} stop"), "^ok")
        self.assertRegex(jvm.ask(f"{second} start,alloc=32k,file=second.jfr"), "^ok")
        jvm.ask("leak")
        self.assertEqual(jvm.finish(), (0, ""))
        for name in ("first.jfr", "second.jfr"):
            leaked = agent_harness.bytes_by_leaf(events_of(self.read(name), ALLOCATION))
            self.assert_near(leaked["Obey.leak"], 8 << 20, 0.45)

    def test_only_the_entry_points_are_exported(self):
        listing = self.run_program(harness.tool("nm"), "-D", "--defined-only", AGENT).out
        names = {line.split()[-1] for line in listing.splitlines()}
        own = {f"jfr_agent_{n}" for n in ("execute", "start", "dump", "stop", "is_recording")}
        natives = {name for name in names if name.startswith("Java_jfrkit_Agent_")}
        self.assertEqual(names - natives, own | {"Agent_OnLoad", "Agent_OnAttach"})


class Disasters(agent_harness.TestCase):
    def test_a_full_disk_ends_the_recording_and_not_the_jvm(self):
        jvm = self.obey(agentpath("start,alloc=4k,live,file=a.jfr"), drips=True)
        limit = (self.dir / "a.jfr").stat().st_size + 100_000
        resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (limit, limit))
        self.wait_until(lambda: jvm.ask(f"{AGENT} status").startswith("ok: not recording"))
        self.assertRegex(jvm.ask(f"{AGENT} stop"), "^error: .*a.jfr: File too large")
        self.assertRegex(jvm.ask(f"{AGENT} start,alloc,file=b.jfr"), "^ok")
        status, errors = jvm.finish()
        self.assertEqual(status, 0)
        self.assertRegex(errors, r"\Ajfrkit: the recording has ended: .*File too large\n\Z")
        self.read("a.jfr")

    def test_a_stalled_disk_holds_up_no_thread_and_the_loss_is_counted(self):
        os.mkfifo(self.dir / "pipe")
        with open(os.open(self.dir / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            jvm = self.obey(agentpath("start,alloc=0,chunksize=16k,file=pipe"))
            self.assertEqual([jvm.ask("flood"), jvm.ask("flood")], ["done", "done"])
            jvm.process.stdin.close()
            os.set_blocking(pipe.fileno(), True)
            self.write("a.jfr", pipe.read())
        printed = self.jfr("print", "--events", "jfrkit.Lost", "a.jfr")
        self.assertIn('reason = "queue full"', printed)
        lost = sum(int(count) for count in re.findall(r"count = (\d+)", printed))
        counts = dict(re.findall(r"(\S+) +(\d+) +\d+\n", self.jfr("summary", "a.jfr")))
        sampled = lost + int(counts[ALLOCATION])
        if int(counts.get("jfrkit.Backoff", 0)):  # On a slow machine.
            self.assertLess(sampled, 606_000)
        else:
            self.assert_near(sampled, 600_000, 0.01)

    def test_samples_reach_the_file_unasked_and_outlast_sigkill(self):
        jvm = self.obey(agentpath("start,alloc=256k,file=a.jfr"), drips=True)

        def is_flushed(name):
            data = (self.dir / "a.jfr").read_bytes()
            return name in data[: int.from_bytes(data[8:16], "big")]  # The chunk's size.

        self.wait_until(lambda: is_flushed(b"dripper"))
        jvm.ask("leak")
        self.wait_until(lambda: is_flushed(b"leaker"))
        jvm.kill()
        (chunk,) = self.read("a.jfr")
        events = chunk.of(ALLOCATION)
        self.assertLessEqual({"dripper", "leaker"}, {e.eventThread.javaName for e in events})
        printed = self.jfr("print", "--events", "ObjectAllocationSample", "a.jfr")
        self.assertEqual(printed.count("stackTrace = ["), len(events))


@unittest.skipUnless(platform.machine() == "x86_64", "event=cpu needs x86-64")
class Quiet(agent_harness.TestCase):
    def test_for_cpu_samples_the_recorder_wakes_only_to_bring_the_file_up_to_date(self):
        jvm = self.obey(agentpath("start,event=cpu,interval=1ms,file=a.jfr"), drips=True)
        statuses = Path(f"/proc/{jvm.pid}/task").glob("*/status")
        status = next(path for path in statuses if "jfrkit recorder" in path.read_text())

        def sleeps():
            return int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", status.read_text())[1])

        def is_quiet_for_a_second():
            before, end = sleeps(), time.monotonic() + 1
            while time.monotonic() < end:
                jvm.ask("flood")
            return sleeps() - before < 8

        # Polling would wake it 20 times in every second. A busy machine can spoil only some.
        self.wait_until(is_quiet_for_a_second)


class Races(agent_harness.TestCase):
    def test_recordings_start_and_stop_while_24_threads_allocate(self):
        self.java_quietly("Churn", 12, "alloc=256k,live=64k")
        names = [f"cycle-{n}.jfr" for n in range(12)] + ["exit.jfr"]
        events = [e for name in names for e in events_of(self.read(name), ALLOCATION)]
        threads = {event.eventThread.javaName for event in events if event.leaf == "Churn.work"}
        self.assertGreater(len(threads), 12)

    def test_a_thread_that_is_attaching_keeps_its_samples(self):
        # The launcher attaches anew to end the JVM, and without TLABs every object is sampled.
        self.java("-XX:-UseTLAB", agentpath("start,alloc=0,live=0,file=a.jfr"), "Obey")
        events = events_of(self.read("a.jfr"), ALLOCATION)
        launcher = [e for e in events if e.eventThread.javaName in (None, "DestroyJavaVM")]
        self.assertIn("DestroyJavaVM", {event.eventThread.javaName for event in launcher})
        made = [e.leaf for e in launcher if e.objectClass.name == "java/lang/Thread"]
        release = agent_harness.release_of(agent_harness.chosen_jdk())
        # The other releases do not report the Thread object of a thread that is attaching.
        self.assertEqual(made, [".[no Java frames]"] if release in (11, 21) else [])

    def test_names_outlast_classes_and_threads(self):
        result = self.java_quietly("Unload", "alloc=0,live=0,oldobjects=20000,file=a.jfr")
        self.assertEqual(result.out, "13\n", "every loader is gone")
        recording = self.read("a.jfr")
        _, samples = snapshots_of(recording)[-1]
        kept = [sample for sample in samples if sample.object.type.name == "[D"]
        self.assertEqual(
            {(sample.eventThread.javaName, sample.stack[0]) for sample in kept},
            {
                (f"plugin-{n}", ("Unload$Plugin.get", agent_harness.line_of("Unload", "plugin")))
                for n in range(12)
            },
        )
        classes = {event.objectClass.name for event in events_of(recording, ALLOCATION)}
        self.assertIn("Unload$Plugin", classes)


if __name__ == "__main__":
    harness.main()

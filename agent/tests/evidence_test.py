"""existing, large heaps, direct buffers, and the snapshots before a JVM's end."""

import signal

import agent_harness
from agent_harness import KIB, MIB, agentpath, events_of, snapshots_of
from holders import bytes_by_step, path_of

import harness

EXIT = "-XX:+ExitOnOutOfMemoryError"
CRASH = ["-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash"]


class TestCase(agent_harness.TestCase):
    def fill(self, *flags, steps=(), options=None, jdk=None):
        loading = [agentpath(f"start,{options},file=a.jfr")] if options else []
        words = ["-XX:TieredStopAtLevel=1", "-Xlog:disable", *flags, *loading, "Fill"]
        jvm = agent_harness.Jvm(self, agent_harness.java_command(*words, jdk=jdk))
        for step in steps:
            self.assertEqual(jvm.ask(step), "done")
        return jvm

    def snapshots(self):
        return snapshots_of(self.read("a.jfr"))

    def reasons(self):
        return [snapshot.reason for snapshot, _ in self.snapshots()]

    def settings(self):
        return {e.name: e.value for e in events_of(self.read("a.jfr"), "jdk.ActiveSetting")}


class Existing(TestCase):
    def test_old_and_new_objects_count_once_and_only_the_new_have_stacks(self):
        start = "agent start,existing,live=32k,file=a.jfr"
        steps = ["keep 40", "churn 5000", start, "agent status", "keep 20", "agent stop"]
        self.assertEqual(self.fill("-Xcheck:jni", steps=steps).finish(), (0, ""))
        (first, before), (last, after) = self.snapshots()
        self.assertEqual((first.reason, first.searchEnd), ("existing", "complete"))
        self.assertEqual({(s.stackTrace, s.eventThread) for s in before}, {(None, None)})
        self.assert_near(sum(s.weight for s in before), first.reachedBytes, 0.02)
        self.assert_near(bytes_by_step(before)["Fill::KEPT"], 40 * MIB, 0.02)
        self.assert_near(bytes_by_step(after)["Fill::KEPT"], 60 * MIB, 0.10)
        self.assert_near(last.reachedBytes - first.reachedBytes, 20 * MIB, 0.02)
        self.assertIn("KEPT : java.lang.Class", self.jfr("print", "a.jfr"))

    def test_later_chunks_repeat_the_paths(self):
        start = "agent start,existing,chunktime=100ms,file=a.jfr"
        jvm = self.fill(steps=["keep 20", start])
        self.wait_until(lambda: (self.dir / "a.jfr").read_bytes().count(b"rotation") >= 3)
        jvm.kill()
        (first, _), *_, (last, samples) = self.snapshots()
        self.assertEqual((last.reason, last.searchTime), ("rotation", first.startTime))
        self.assert_near(bytes_by_step(samples)["Fill::KEPT"], 20 * MIB, 0.02)

    def test_a_large_map_and_a_long_list_need_little_memory_under_each_collector(self):
        start = "agent start,existing,rootsmemory=16m,rootspause=60s,file=a.jfr"
        for name, flags in agent_harness.collectors().items():
            with self.subTest(name):
                jvm = self.fill(*flags, steps=["map 200000", "list 200000", start, "agent status"])
                jvm.ask("agent status")
                jvm.kill()
                snapshot, samples = self.snapshots()[0]
                held = bytes_by_step(samples)
                self.assertEqual((snapshot.searchEnd, held[None]), ("complete", 0))
                self.assertLess(snapshot.searchMemory, 16 * MIB)
                self.assertGreater(min(held["Fill::MAP"], held["Fill::LIST"]), 200_000 * 72 * 0.95)
                self.assertLess(max(len(path_of(sample)) for sample in samples), 60)
                self.assertEqual(self.settings()["collector"], name)

    def test_a_parked_virtual_thread_holds_its_locals(self):
        steps = ["virtual 20", "agent start,existing,file=a.jfr", "agent stop"]
        self.assertEqual(self.fill(steps=steps, jdk=harness.jdk(25)).finish(), (0, ""))
        snapshot, samples = self.snapshots()[0]
        self.assertEqual(snapshot.searchEnd, "complete")
        self.assert_near(bytes_by_step(samples)["java/lang/VirtualThread.<local>"], 40 * MIB, 0.02)


class DirectBuffers(TestCase):
    def test_their_native_bytes_count_once_under_their_holder(self):
        steps = ["direct 600", "agent start,live,roots,oldobjects=100,file=a.jfr", "agent stop"]
        self.assertEqual(self.fill("-Xcheck:jni", steps=steps).finish(), (0, ""))
        recording = self.read("a.jfr")
        buffers = events_of(recording, "jfrkit.DirectBuffer")
        self.assertLessEqual(len(buffers), 100)
        self.assert_near(bytes_by_step(buffers)["Fill::BUFFERS"], 600 * 64 * KIB, 0.02)
        self.assert_near(snapshots_of(recording)[0][0].directUsed, 600 * 64 * KIB, 0.02)

    def test_a_snapshot_is_taken_near_their_limit(self):
        jvm = self.fill("-XX:MaxDirectMemorySize=32m", options="live,roots", steps=["direct 490"])
        jvm.ask("gc 1")
        self.wait_until(lambda: b"direct memory nearly" in (self.dir / "a.jfr").read_bytes())
        self.assertEqual(jvm.finish(), (0, ""))
        self.assertEqual(self.reasons(), ["direct memory nearly full", "stop"])


class BeforeTheEnd(TestCase):
    def exhaust(self, *flags, options="live=64k,roots", garbage=0, jdk=None):
        jvm = self.fill("-Xmx64m", *flags, options=options, jdk=jdk)
        self.assertNotEqual(jvm.ask(f"exhaust {garbage}"), "done")
        self.assertNotEqual(jvm.finish()[0], 0)

    def check_holder(self, snapshot, samples):
        self.assertEqual(
            (snapshot.searchTime, snapshot.searchEnd), (snapshot.startTime, "complete")
        )
        self.assertGreater(snapshot.searchPause, 0)
        self.assertGreater(snapshot.reachedBytes, 0.15 * snapshot.heapMax)
        self.assert_near(bytes_by_step(samples)["Fill::KEPT"], snapshot.reachedBytes, 0.25)

    def test_a_jvm_that_exits_at_once_leaves_paths_under_each_collector(self):
        for name, flags in agent_harness.collectors().items():
            for garbage in (0, 3):
                with self.subTest(name, garbage=garbage):
                    self.exhaust(EXIT, *flags, garbage=garbage)
                    self.assertEqual(set(self.reasons()), {"heap nearly full"})
                    self.assertLessEqual(len(self.reasons()), 6)
                    self.check_holder(*self.snapshots()[-1])
        self.assertEqual(self.settings()["onOutOfMemoryError"], "exit")

    def test_an_exit_that_allows_no_safepoint_is_not_held_up_by_a_search(self):
        flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
        flags += [EXIT, *agent_harness.COLLECTORS["Serial"]]
        self.exhaust(*flags, options="live=64k,roots,evidence=none", jdk=harness.jdk(17))
        [(snapshot, samples)] = self.snapshots()
        self.assertEqual((snapshot.reason, snapshot.searchPause), ("stop", 0))
        self.assertGreater(len(samples), 100)

    def test_a_jvm_that_crashes_leaves_paths(self):
        self.exhaust(*CRASH)
        self.check_holder(*self.snapshots()[-1])
        self.assertEqual(self.settings()["onOutOfMemoryError"], "crash")

    def test_a_plain_error_leaves_paths(self):
        self.exhaust(options="live=64k,roots,evidence=oom")
        self.assertEqual(self.reasons()[0], "exhaustion")
        self.check_holder(*self.snapshots()[0])

    def test_it_can_be_switched_off(self):
        self.exhaust(options="live=64k,roots,evidence=none")
        self.assertLessEqual(set(self.reasons()), {"stop"})

    def test_garbage_alone_raises_no_alarm(self):
        for name in ("Serial", "Parallel", "G1"):
            with self.subTest(name):
                flags = ["-Xmx64m", EXIT, *agent_harness.COLLECTORS[name]]
                jvm = self.fill(*flags, options="live,roots", steps=["keep 16", "churn 100000"])
                self.assertEqual(jvm.finish(), (0, ""))
                self.assertEqual(self.reasons(), ["stop"])

    def test_sigterm_is_recorded_before_the_hooks_let_go(self):
        jvm = self.fill(options="live=16k,roots", steps=["keep 20"])
        jvm.process.send_signal(signal.SIGTERM)
        self.assertEqual(jvm.process.wait(120), 128 + signal.SIGTERM)
        jvm.finish()
        (before, samples), (stop, _) = self.snapshots()
        self.assertEqual((before.reason, stop.searchTime), ("signal", before.startTime))
        self.assert_near(bytes_by_step(samples)["Fill::KEPT"], 20 * MIB, 0.20)


if __name__ == "__main__":
    harness.main()

"""live: the survivors, their weights, and the stack traces that reach the file."""

import contextlib
import gzip

import agent_harness
from agent_harness import ALLOCATION, KIB, MIB, agentpath, bytes_by_leaf, events_of, snapshots_of

import harness

# With a young generation this large, the only collections are those that the programs ask for.
ROOMY = ["-Xms512m", "-Xmx512m", "-Xmn300m"]


class Shares(agent_harness.TestCase):
    def check_shares(self, samples):
        # Before C2 compiles a method, the JVM makes its class's strings under that method's frame.
        live = bytes_by_leaf(sample for sample in samples if sample.arrayElements == 112)
        self.assertEqual(live["Keep.none"], 0)
        self.assert_estimates(live["Keep.tenth"], 2.4 * MIB, 8 * KIB)
        self.assert_estimates(live["Keep.half"], 12 * MIB, 8 * KIB)
        self.assert_estimates(live["Keep.all"], 24 * MIB, 8 * KIB)

    def test_the_share_that_is_kept_is_reported_live_under_each_collector(self):
        for name, flags in agent_harness.COLLECTORS.items():
            with self.subTest(name):
                # Not under -Xcheck:jni, whose look at a weak reference keeps the object alive.
                self.java(*flags, "Keep", "live=8k,file=a.jfr")
                (dump, samples), _ = snapshots_of(self.read("a.jfr"))
                self.assertEqual((dump.reason, dump.survivors), ("dump", 1024))
                self.assertGreater(dump.heapUsed, 38 * MIB)
                self.check_shares(samples)

    def test_alloc_and_live_do_not_inflate_each_other(self):
        self.java(*ROOMY, "-XX:+UseSerialGC", "Keep", "alloc=4k,live=8k,oldobjects=9999,file=a.jfr")
        recording = self.read("a.jfr")
        _, (stop, samples) = snapshots_of(recording)
        self.check_shares(samples)
        self.assert_estimates(stop.survivors * 8256, 38.4 * MIB, 8 * KIB)
        allocated = bytes_by_leaf(events_of(recording, ALLOCATION))
        for site in ("none", "tenth", "half", "all"):
            self.assert_estimates(allocated[f"Keep.{site}"], 24 * MIB, 4 * KIB)
        self.assertGreater(allocated["Keep.afterTheCollection"], 0)
        self.assertNotIn("Keep.afterTheCollection", bytes_by_leaf(samples))

    def test_a_full_nursery_is_thinned_without_bias(self):
        self.java(*ROOMY, "-XX:+UseSerialGC", "Keep", "live=2k,file=a.jfr")
        (dump, samples), _ = snapshots_of(self.read("a.jfr"))
        self.check_shares(samples)
        self.assertTrue(0 < dump.admissionProbability < 0.6)


class Snapshots(agent_harness.TestCase):
    def test_a_late_leak_is_seen_in_a_full_table_and_only_survivors_leave_traces(self):
        self.java_quietly("Phases", "live=16k,oldobjects=64,file=a.jfr")
        recording = self.read("a.jfr")
        (_, first), (_, second), (_, third), _ = snapshots_of(recording)
        self.assertEqual((len(first), len(second)), (64, 64))
        self.assert_near(bytes_by_leaf(first)["Phases.early"], 16 * MIB, 0.20)
        self.assert_near(bytes_by_leaf(second)["Phases.early"], 16 * MIB, 0.20)
        self.assert_near(bytes_by_leaf(second)["Phases.late"], 16 * MIB, 0.20)
        self.assertEqual(bytes_by_leaf(third)["Phases.early"], 0)

        born = {sample.sampleId: sample.allocationTime for sample in first}
        for sample in second:
            self.assertEqual(sample.objectAge, sample.startTime - sample.allocationTime)
            if sample.leaf == "Phases.early":
                self.assertEqual(born[sample.sampleId], sample.allocationTime)
                self.assertEqual((sample.objectSize, sample.arrayElements), (1024, 1008))
                self.assertEqual(sample.object.type.name, "[B")

        methods = [{m.name for m in c.pools["jdk.types.Method"].values()} for c in recording]
        self.assertEqual(
            [names & {"early", "late", "garbage"} for names in methods],
            [{"early"}, {"early", "late"}, {"late"}, {"late"}],
        )

    def test_every_chunk_ends_with_a_snapshot_and_stands_alone(self):
        jvm = self.obey(agentpath("start,alloc=64k,live,chunktime=100ms,file=a.jfr"), drips=True)
        jvm.ask("leak")
        self.wait_until(lambda: (self.dir / "a.jfr").read_bytes().count(b"leaker") >= 4)
        self.assertEqual(jvm.finish(), (0, ""))
        recording = self.read("a.jfr")
        reasons = [chunk.of("jfrkit.Snapshot")[-1].reason for chunk in recording]
        self.assertEqual(reasons, ["rotation"] * (len(recording) - 1) + ["stop"])
        for chunk in recording:
            self.assertEqual([e.pid for e in chunk.of("jdk.JVMInformation")], [jvm.pid])
        printed = self.jfr("print", "--events", "OldObjectSample,ObjectAllocationSample", "a.jfr")
        samples = events_of(recording, ALLOCATION) + events_of(recording, agent_harness.OLD_OBJECT)
        self.assertEqual(printed.count("stackTrace = ["), len(samples))
        self.assertEqual(
            printed.count("Obey.leak(int)"), sum(e.leaf == "Obey.leak" for e in samples)
        )

    def test_periodic_snapshots_outlast_sigkill_also_when_compressed(self):
        for name in ("a.jfr", "a.jfr.gz"):
            with self.subTest(name):
                jvm = self.obey(agentpath(f"start,live=16k,snapshot=200ms,file={name}"))
                jvm.ask("leak")
                for _ in range(2):  # The first may have been taken in the middle of the leak.
                    self.await_snapshot(name)
                jvm.ask(f"{agent_harness.AGENT} status")
                jvm.kill()
                snapshot, samples = snapshots_of(self.read(name))[-1]
                self.assertEqual(snapshot.reason, "periodic")
                self.assert_near(bytes_by_leaf(samples)["Obey.leak"], 8 * MIB, 0.25)

    def await_snapshot(self, name):
        def count():
            data = (self.dir / name).read_bytes()
            if name.endswith(".gz"):
                with contextlib.suppress(EOFError):  # It is being written.
                    data = gzip.decompress(data)
            return data.count(b"periodic")

        before = count()
        self.wait_until(lambda: count() > before)

    def test_an_exhausted_heap_is_recorded_before_the_stack_unwinds(self):
        words = [
            "-Xmx32m",
            "-Xlog:disable",
            agentpath("start,live=32k,evidence=oom,file=a.jfr"),
            "Exhaust",
        ]
        jvm = agent_harness.Jvm(self, agent_harness.java_command(*words))
        self.assertEqual(jvm.read(), "exhausted")
        jvm.kill()
        ((snapshot, samples),) = snapshots_of(self.read("a.jfr"))
        self.assertEqual(snapshot.reason, "exhaustion")
        self.assert_near(bytes_by_leaf(samples)["Exhaust.fill"], 28 * MIB, 0.25)


if __name__ == "__main__":
    harness.main()

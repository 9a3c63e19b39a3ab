"""alloc: exact stacks, and counts and weights that follow the sampler's law."""

from collections import Counter

import agent_harness
from agent_harness import ALLOCATION, KIB, MIB, OLD_OBJECT, events_of, line_of

import harness


class Frames(agent_harness.TestCase):
    def check_sites(self, *flags):
        result = self.java_quietly(*flags, "Sites", "alloc=0,file=a.jfr")
        allocations = events_of(self.read("a.jfr"), ALLOCATION)
        events = [event for event in allocations if event.leaf == "Sites.leaf"]
        callers = [(f"Sites.{name}", line_of("Sites", name)) for name in ("middle", "repeat")]
        for event in events:
            self.assertEqual(event.stack[1:3], callers)
            self.assertEqual(event.stack[-1][0], "java/lang/Thread.run")
            self.assertEqual(event.eventThread.javaName, "worker \u00e9\U0001f600")
        self.assertEqual(
            Counter((e.objectClass.name, e.stack[0][1]) for e in events),
            {
                ("Sites$Point", line_of("Sites", "object")): 100,
                ("[J", line_of("Sites", "array")): 100,
                ("[[S", line_of("Sites", "matrix")): 100,
                ("[S", line_of("Sites", "matrix")): 300,
            },
        )
        (deep,) = [e for e in allocations if e.leaf == "Sites.descend"]
        self.assertEqual([name for name, _ in deep.stack].count("Sites.descend"), 301)
        self.assertEqual({e.weight for e in events if e.objectClass.name == "Sites$Point"}, {32})
        return result.out

    def test_interpreter(self):
        self.check_sites("-Xint")

    def test_c1(self):
        log = self.check_sites("-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:+PrintCompilation")
        self.assertIn("Sites::leaf", log)

    def test_c2(self):
        log = self.check_sites("-Xbatch", "-XX:-TieredCompilation", "-XX:+PrintCompilation")
        self.assertIn("Sites::leaf", log)

    def test_a_stack_that_comes_again_is_known_by_its_key(self):
        """Not under -Xcheck:jni, where every stack is left to JVMTI."""
        agent = f"-agentpath:{harness.LIB}/libjfrkit-agent.so=start,alloc=0,live=0,file=a.jfr"
        self.java(agent, "-Xbatch", "Paths")
        events = events_of(self.read("a.jfr"), ALLOCATION)
        arrays = [e for e in events if e.leaf == "Paths.next" and e.objectClass.name == "[J"]
        self.assertGreater(len(arrays), 10_000)
        bits = {"Paths.left": "0", "Paths.right": "1"}
        for event in arrays:
            path = int("1" + "".join(bits.get(name, "") for name, _ in reversed(event.stack)), 2)
            self.assertEqual(event.weight, 16 + 8 * path)

    def test_each_collector(self):
        for name, flags in agent_harness.COLLECTORS.items():
            with self.subTest(name):
                self.check_sites(*flags)

    def test_a_deep_stack_keeps_its_top_and_says_that_it_is_truncated(self):
        self.java_quietly("Sites", "alloc=0,jstackdepth=50,file=a.jfr")
        events = events_of(self.read("a.jfr"), ALLOCATION)
        (deep,) = [event for event in events if event.leaf == "Sites.descend"]
        self.assertEqual([name for name, _ in deep.stack], ["Sites.descend"] * 50)
        self.assertTrue(deep.stackTrace.truncated)
        self.assertFalse(any(e.stackTrace.truncated for e in events if e.leaf == "Sites.leaf"))


class Weights(agent_harness.TestCase):
    def record(self, *runs):
        """For each (options, bytes, object size), the recording and its samples of those bytes."""
        arguments = [f"{o},file={n}.jfr:{total}:{size}" for n, (o, total, size) in enumerate(runs)]
        self.java("-Xms256m", "Volume", *arguments)
        for number in range(len(runs)):
            recording = self.read(f"{number}.jfr")
            events = events_of(recording, ALLOCATION)
            self.assertNotIn("Volume.whileStopped", {event.leaf for event in events})
            yield recording, [event for event in events if event.leaf == "Volume.allocate"]

    def test_there_is_a_sample_for_each_interval_of_bytes(self):
        intervals = [KIB, 16 * KIB, 512 * KIB]
        runs = [(f"alloc={interval}", 3000 * interval, 32) for interval in intervals]
        for interval, (_, events) in zip(intervals, self.record(*runs), strict=True):
            with self.subTest(interval):
                self.assert_estimates(len(events) * interval, 3000 * interval, interval)
                self.assert_estimates(sum(e.weight for e in events), 3000 * interval, interval)

    def test_objects_as_large_as_the_interval_are_not_undercounted(self):
        ((_, events),) = self.record(("alloc=16k", 96 * MIB, 16 * KIB))
        # JDK 11 itself samples these too often.
        share = 0.35 if agent_harness.release_of(agent_harness.chosen_jdk()) == 11 else 0.06
        self.assert_near(sum(event.weight for event in events), 96 * MIB, share)

    def test_a_finer_interval_for_live_does_not_inflate_alloc(self):
        ((_, events),) = self.record(("alloc=32k,live=8k", 96 * MIB, 64))
        self.assert_estimates(len(events) * 32 * KIB, 96 * MIB, 32 * KIB)
        self.assert_estimates(sum(event.weight for event in events), 96 * MIB, 32 * KIB)

    def test_each_option_writes_only_its_own_events(self):
        live, alloc = self.record(("live=4k", 8 * MIB, 64), ("alloc=4k", 8 * MIB, 64))
        self.assertEqual(events_of(live[0], ALLOCATION), [])
        self.assertEqual(
            events_of(alloc[0], OLD_OBJECT) + events_of(alloc[0], "jfrkit.Snapshot"), []
        )
        self.assertTrue(alloc[1] and events_of(live[0], "jfrkit.Snapshot"))


if __name__ == "__main__":
    harness.main()

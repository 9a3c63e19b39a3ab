"""CPU samples add up to the time that was used, or the recording says that they do not."""

import json
import sys

import profiled

import harness

SPIN_WITH_SIGNALS_BLOCKED = """
import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
end = time.thread_time() + 0.6
while time.thread_time() < end:
    pass
"""


class BriefCase(profiled.TestCase):
    def summary(self):
        return json.loads(self.jfrkit("summary", "--json", "out.jfr").out)

    def profile_brief_threads(self, event):
        """The samples of 2 s in threads of a millisecond: with their stacks, without, and as
        many as the ticks that found those threads at work stand for."""
        ticked_ms = int(self.java(f"event={event}", "Brief", 2000, flags=profiled.QUICK).out)
        stacks = self.collapsed("--cpu", "--threads", "out.jfr")

        def count(text):
            return sum(samples for stack, samples in stacks.items() if text in stack)

        # Starting and ending the threads takes time too.
        self.assertGreater(count("[short-lived"), 0.85 * 200)
        summary = self.summary()
        self.assert_near(summary["cpuSampledNs"], summary["cpuUsedNs"], 0.1)
        return count("Brief.brief"), count("[no stack: thread ended]"), ticked_ms / 10


class CpuTime(BriefCase):
    def test_threads_shorter_than_a_tick_get_their_share(self):
        """On a crowded processor many of them run between two ticks, and so have no stack."""
        with_stack, without, ticked = self.profile_brief_threads("cpu")
        self.assertGreater(with_stack + without, 0.85 * 200)
        self.assertGreaterEqual(with_stack, 0.9 * ticked - 5 * ticked**0.5)
        self.assertLess(with_stack, 1.5 * max(ticked, 200))

    def test_a_thread_that_ends_unsampled_is_under_a_named_frame(self):
        used_ms = int(self.preloaded("event=cpu", profiled.BUILT / "profiled_plain", "block").out)
        stacks = self.collapsed("--cpu", "out.jfr")
        self.assert_near(stacks["[no stack: thread ended]"], used_ms / 10, 0.2)

    def test_time_that_no_sample_stands_for_is_told(self):
        self.preloaded("event=cpu,interval=1ms", sys.executable, "-c", SPIN_WITH_SIGNALS_BLOCKED)
        summary = self.summary()
        self.assert_near(summary["cpuUsedNs"] - summary["cpuSampledNs"], 0.6e9, 0.25)
        self.assertIn("the CPU samples miss", summary["notes"][0])
        self.assertIn(summary["notes"][0], self.jfr2flame("--cpu", "out.jfr", "out.html").err)
        self.assertTrue(self.read().of("jfrkit.CpuCheck"))


if __name__ == "__main__":
    harness.main()

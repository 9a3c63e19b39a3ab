"""The ceiling and short-lived threads with event=cpu-clock, where the kernel allows it."""

import unittest

import ceiling_test
import cpu_time_test
import profiled

import harness


class CpuClockTime(ceiling_test.CostlyCase, cpu_time_test.BriefCase):
    def setUp(self):
        super().setUp()
        result = self.preloaded("event=cpu-clock", profiled.BUILT / "profiled_plain", "keep")
        if "needs perf events" in result.err:
            raise unittest.SkipTest(result.err)

    def test_samples_that_take_longer_than_the_interval_back_off(self):
        options = "event=cpu-clock,interval=10us,jstackdepth=4000"
        used_ms = self.assert_backs_off("cpu", options, "spin", 50_000_000)
        self.assert_near(self.total_in("main", "--cpu", "--total"), used_ms * 10**6, 0.25)

    def test_threads_shorter_than_the_interval_get_their_share(self):
        with_stack, without, _ = self.profile_brief_threads("cpu-clock")
        self.assertGreater(with_stack + without, 0.85 * 200)
        self.assertTrue(100 < with_stack < 300, with_stack)


if __name__ == "__main__":
    harness.main()

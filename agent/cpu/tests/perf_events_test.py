"""event=cpu-clock, where the kernel allows it."""

import unittest

import profiled

import harness


class PerfEvents(profiled.TestCase):
    def test_samples_come_faster_than_the_kernels_tick(self):
        options = "event=cpu-clock,interval=500us"
        result = self.preloaded(options, profiled.BUILT / "profiled_plain", "spin")
        if "needs perf events" in result.err:
            raise unittest.SkipTest(result.err)
        in_worker = profiled.having(self.read().cpu, "worker", "burn_for")
        self.assert_near(len({event.startTime for event in in_worker}), 2 * int(result.out), 0.25)


if __name__ == "__main__":
    harness.main()

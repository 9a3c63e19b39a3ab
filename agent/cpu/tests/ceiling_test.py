"""A thread whose samples are costly backs off, says so, and keeps its totals."""

import json

import profiled

import harness

MS = 10**6
BURST_MS = 1000


class CostlyCase(profiled.TestCase):
    def run_costly(self, options, work, times):
        """The milliseconds of CPU time that the work took."""
        flags = ["--add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED", "-Xss8m"]
        return int(self.java(options, "Costly", work, times, flags=flags).out)

    def total_in(self, method, *options):
        return sum(self.collapsed(*options, "-I", rf"Costly\.{method}", "out.jfr").values())

    def assert_bounded(self, options, work, times, burst_ms=0):
        """The bound is loose, as CPU times vary on a shared machine. With no ceiling, each of these
        takes many times as long."""
        alone = self.run_costly("", work, times)
        profiled_ms = self.run_costly(options, work, times)
        self.assertLess(profiled_ms, 4 * alone + 2 * burst_ms + 500)
        return profiled_ms

    def assert_backs_off(self, kind, *run):
        profiled_ms = self.assert_bounded(*run)
        notes = json.loads(self.jfrkit("summary", "--json", "out.jfr").out)["notes"]
        self.assertRegex("\n".join(notes), f"sampled {kind} up to \\d+ times less often")
        return profiled_ms


class Ceiling(CostlyCase):
    def test_wall(self):
        """On a crowded processor the signals come too seldom for it to need to back off."""
        used_ms = self.assert_bounded("wall=10us,jstackdepth=4000", "spin", 50_000_000)
        self.assertGreater(self.total_in("main", "--wall", "--total"), 0.7 * used_ms * MS)

    def test_alloc(self):
        self.assert_backs_off("alloc", "alloc=0,jstackdepth=300", "allocate", 50_000_000, BURST_MS)
        self.assert_near(self.total_in("allocate", "--alloc", "--total"), 64 * 50_000_000, 0.3)

    def test_nativemem(self):
        options = "nativemem=0,jstackdepth=300"
        self.assert_backs_off("nativemem", options, "malloc", 4_000_000, BURST_MS)
        self.assert_near(self.total_in("malloc", "--nativemem", "--total"), 64 * 4_000_000, 0.3)

    def test_lock(self):
        self.assert_backs_off("lock", "lock=0,jstackdepth=300", "park", 2_000_000, BURST_MS)
        self.assert_near(self.total_in("park", "--lock"), 2_000_000, 0.3)

    def test_threads_too_short_for_a_review_back_off_together(self):
        calls = int(self.preloaded("nativemem=0", profiled.BUILT / "profiled_brief_mallocs").out)
        self.assertIn("sampled nativemem up to", self.jfrkit("summary", "out.jfr").out)
        stacks = self.collapsed("--nativemem", "--total", "-I", "allocate_deep", "out.jfr")
        self.assertLess(sum(stacks.values()), 1.2 * 64 * calls)
        self.assertGreater(sum(stacks.values()), 0.6 * 64 * calls)  # The queue may overflow.

    def test_nothing_backs_off_at_the_default_intervals(self):
        self.run_costly("event=cpu,wall,alloc,lock,nativemem,jstackdepth=64", "spin", 50_000_000)
        self.assertGreater(self.total_in("spin", "--cpu"), 0)
        self.assertNotIn("jfrkit.Backoff", self.jfrkit("summary", "out.jfr").out)


if __name__ == "__main__":
    harness.main()

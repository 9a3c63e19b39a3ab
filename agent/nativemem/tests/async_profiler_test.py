"""nativemem in a JVM that also runs async-profiler, whose library $ASYNC_PROFILER names."""

import os

import leak_totals
from leak_totals import AGENT

import harness

OURS = f"-agentpath:{AGENT}=start,nativemem=4k,file=out.jfr"


class AsyncProfiler(leak_totals.TestCase):
    def peer(self, event):
        if not os.environ.get("ASYNC_PROFILER"):
            self.skipTest("ASYNC_PROFILER is not set")
        return f"-agentpath:{os.environ['ASYNC_PROFILER']}=start,{event},file=peer.jfr"

    def test_a_leak_is_found_beside_its_cpu_profile(self):
        peer = self.peer("event=itimer")
        for order in [(peer, OURS), (OURS, peer)]:
            with self.subTest(order):
                self.java(harness.jdk(), "UnsafeLeak", *order)
                self.assertAlmostEqual(self.leaked_in("UnsafeLeak.leak"), 100e6, delta=3e6)

    def test_we_say_so_when_it_hooks_the_allocator_too(self):
        peer = self.peer("nativemem=1m")
        for order in [(peer, OURS), (OURS, peer)]:
            with self.subTest(order):
                result = self.java(harness.jdk(), "UnsafeLeak", *order)
                self.assertIn("libasyncProfiler.so has hooked the allocator", result.err)


if __name__ == "__main__":
    harness.main()

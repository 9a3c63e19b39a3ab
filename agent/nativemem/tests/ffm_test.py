"""Java code that calls the allocator through java.lang.foreign."""

import leak_totals
from leak_totals import AGENT

import harness


class Ffm(leak_totals.TestCase):
    def test_its_mallocs_and_frees_are_seen(self):
        agent = f"-agentpath:{AGENT}=start,nativemem=4k,file=out.jfr"
        self.java(harness.jdk(25), "FfmMalloc", agent, "--enable-native-access=ALL-UNNAMED")
        self.assertAlmostEqual(self.leaked_in("FfmMalloc.leak"), 100e6, delta=3e6)
        self.assertGreater(self.allocated_in("FfmMalloc.tidy"), 100e6)
        self.assertLess(self.leaked_in("FfmMalloc.tidy"), 3e6)


if __name__ == "__main__":
    harness.main()
